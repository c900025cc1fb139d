"""Suites, through the command line where signals matter, and through real Dask and AirSim-protocol servers."""

import json
import os
import re
import resource
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import partial

import psutil
import pytest

import uuct_sim
from tests.airsim import served
from tests.helpers import contents
from uuct_sim import UuctError
from uuct_sim.storage.locking import claimed

SUITE = """
split = "val"
set = { camera.width = 240, camera.height = 136, crowd.people = 9, uav.altitude = 8 }
[[sequence]]
level = "jitter"
seeds = [1, 2, 3]
frames = [300, 260, 40]
"""
NAMES = ["jitter-1", "jitter-2", "jitter-3"]


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    path = tmp_path_factory.mktemp("suite") / "tiny.toml"
    path.write_text(SUITE)
    return path


@pytest.fixture(scope="module")
def generated(suite):
    uuct_sim.generate(suite, suite.parent / "whole", jobs=2, progress=False)
    return suite.parent / "whole"


def launch(suite, out, *options, before=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)):
    command = [sys.executable, "-m", "uuct_sim.cli", "generate", suite, "--out", out, "--jobs", "2", *options]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=before, start_new_session=True)


def wait_for(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.005)


def writer_of(folder, process):
    """The descendant of `process` that holds the folder's lock."""
    for child in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
        if any(file.path == str(folder / ".uuct-unfinished-lock") for file in child.open_files()):
            return child
    return None


def test_a_suite_s_sequences_are_what_capture_makes(generated, tmp_path):
    options = {"size": (240, 136), "people": 9, "overrides": {"uav.altitude": 8, "duration": 40 / 30}}
    alone = contents(uuct_sim.capture("jitter", tmp_path, seed=3, progress=False, **options).path)
    in_suite = contents(generated / "jitter-3")
    info, alone_info = json.loads(in_suite.pop("sequence.json")), json.loads(alone.pop("sequence.json"))
    assert (in_suite, info) == (alone, alone_info | {"suite": "tiny", "split": "val"})
    assert sorted(path.name for path in generated.iterdir()) == [*NAMES, "suite.json"]


@pytest.mark.parametrize(
    "stop",
    [
        lambda run: run.kill(),
        pytest.param(lambda run: os.killpg(run.pid, signal.SIGINT), marks=pytest.mark.slow),
        pytest.param(lambda run: os.killpg(run.pid, signal.SIGKILL), marks=pytest.mark.slow),
    ],
    ids=["kill-parent", "ctrl-c", "kill-all"],
)
def test_a_stopped_run_leaves_no_worker_and_continues_to_the_same_bytes(suite, generated, tmp_path, stop):
    run, early = launch(suite, tmp_path), tmp_path / "jitter-1/img/000002.jpg"
    wait_for((tmp_path / "jitter-1/img/000010.jpg").exists, run)
    stop(run)
    assert "Traceback" not in run.communicate(timeout=60)[1]  # stderr closes only when the workers have gone too
    assert "jitter-1 did not finish" in "".join(fault.problem for fault in uuct_sim.check(tmp_path, progress=False))
    written = early.stat().st_mtime_ns
    uuct_sim.generate(suite, tmp_path, jobs=1, progress=False)
    assert contents(tmp_path) == contents(generated)
    assert early.stat().st_mtime_ns == written


@pytest.mark.slow
def test_a_crashed_worker_spoils_only_its_sequence(suite, generated, tmp_path):
    run = launch(suite, tmp_path, "--jobs", "1")
    wait_for((tmp_path / "jitter-1/img/000002.jpg").exists, run)
    writer_of(tmp_path / "jitter-1", run).kill()
    assert "1 of 3 sequences are unfinished" in run.communicate(timeout=120)[1]
    assert run.returncode == 1
    assert all(contents(tmp_path / name) == contents(generated / name) for name in NAMES[1:])


@pytest.mark.slow
def test_a_write_that_the_system_cuts_short_is_continued(suite, generated, tmp_path):
    run = launch(suite, tmp_path, before=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100_000, 100_000)))
    said = run.communicate(timeout=120)[1]
    assert "3 of 3 sequences are unfinished" in said
    assert "File too large" in said
    uuct_sim.generate(suite, tmp_path, progress=False)
    assert contents(tmp_path) == contents(generated)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"people": 5}, "other settings .set.crowd.people: not set before, 5 now"),
        ({"frames": 20}, "frames: not set before, 20 now"),
        ({"seed": 2}, "seed: 0 before, 2 now"),
        ({"only": "jiter-1"}, "Did you mean 'jitter-1'"),
        ({"sim": ["builtin", "airsim://127.0.0.1:1"]}, "one kind of simulator"),
    ],
)
def test_other_settings_are_refused(suite, generated, changes, message):
    before = contents(generated)
    with pytest.raises(UuctError, match=message):
        uuct_sim.generate(suite, generated, **changes)
    assert contents(generated) == before


def test_an_edited_suite_a_foreign_folder_and_a_folder_in_use_are_refused(suite, generated, tmp_path):
    (tmp_path / "tiny.toml").write_text(SUITE.replace("altitude = 8", "altitude = 9"))
    with pytest.raises(UuctError, match=r"uav\.altitude: 8.0 before"):
        uuct_sim.generate(tmp_path / "tiny.toml", generated)
    with pytest.raises(UuctError, match="did not make"):
        uuct_sim.generate(suite, tmp_path)
    with claimed(generated), pytest.raises(UuctError, match="Another run"):
        uuct_sim.generate(suite, generated)


@pytest.mark.slow
def test_check_misses_a_whole_sequence_and_only_makes_it_again(suite, generated, tmp_path):
    copy = shutil.copytree(generated, tmp_path / "copy", ignore=shutil.ignore_patterns("jitter-3"))
    assert [fault.problem for fault in uuct_sim.check(copy)] == [f"{copy}/jitter-3 is missing, or was never started."]
    for use in (uuct_sim.export, uuct_sim.report, uuct_sim.evaluate):
        with pytest.raises(UuctError, match="lacks its sequence jitter-3"):
            use(copy, tmp_path / "out")
    assert uuct_sim.plan(suite, copy).frames_to_make == 40
    assert [sequence.name for sequence in uuct_sim.generate(suite, copy, only="*3")] == ["jitter-3"]
    assert contents(copy) == contents(generated)


def test_the_plan_foresees_the_disk_and_a_run_that_cannot_fit_is_refused(suite, generated, tmp_path):
    plan = uuct_sim.plan(suite, tmp_path / "new")
    assert plan.sequences == dict(zip(NAMES, (300, 260, 40), strict=True))
    assert plan.bytes == pytest.approx(sum(path.stat().st_blocks * 512 for path in generated.rglob("*")), rel=0.3)
    (tmp_path / "huge.toml").write_text('[[sequence]]\nlevel = "jitter"\ncount = 200\nframes = 100_000')
    with pytest.raises(UuctError, match=r"needs about [\d,.]+ GB"):
        uuct_sim.generate(tmp_path / "huge.toml", tmp_path / "new", people=2)
    assert not (tmp_path / "new").exists()


@pytest.mark.slow
def test_airsim_instances_share_a_suite_and_a_dead_one_is_passed_over(suite, tmp_path):
    with served.serving() as first, served.serving() as second, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        calls = [served.record(server) for server in (first, second)]
        sims = [f"airsim://127.0.0.1:{deaf.getsockname()[1]}", first.url, second.url, first.url]
        sequences = uuct_sim.generate(suite, tmp_path, sim=sims, frames=6, progress=False)
    assert [(len(sequence), sequence.info.simulator) for sequence in sequences] == [(6, "airsim")] * 3
    assert all(any(name == "simGetImages" for name, _ in some) for some in calls)
    assert uuct_sim.check(tmp_path, progress=False) == []


@contextmanager
def dask(folder, *arguments):
    command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", folder / "scheduler.json"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.slow
def test_a_dask_cluster_that_loses_a_worker_gives_the_same_bytes(suite, generated, tmp_path):
    out, contact = tmp_path / "shared", tmp_path / "scheduler.json"
    with ExitStack() as processes:
        scheduler = processes.enter_context(dask(tmp_path, "scheduler", "--port", "0"))
        wait_for(lambda: contact.exists() and contact.read_text().endswith("}"), scheduler)
        workers = [processes.enter_context(dask(tmp_path, "worker", "--nthreads", "1", "--no-nanny")) for _ in range(2)]
        run = launch(suite, out, "--cluster", json.loads(contact.read_text())["address"], "--jobs", "1")
        wait_for((out / "jitter-1/img/000020.jpg").exists, run)
        (victim,) = filter(partial(writer_of, out / "jitter-1"), workers)
        victim.kill()
        assert not uuct_sim.Sequence(out / "jitter-1").info.complete
        written = (out / "jitter-1/img/000002.jpg").stat().st_mtime_ns
        assert "Traceback" not in run.communicate(timeout=120)[1]
    assert run.returncode == 0
    assert contents(out) == contents(generated)
    assert (out / "jitter-1/img/000002.jpg").stat().st_mtime_ns == written


@pytest.mark.slow
def test_the_functions_warn_where_the_uav_flew_higher_than_asked(tmp_path, caplog):
    options = {"frames": 1, "size": (160, 90), "overrides": {"uav.altitude": 3}, "progress": False}
    uuct_sim.capture("follow", tmp_path / "low", **options)
    assert re.search(r"low at [\d.]+ m, not 3.0", caplog.text)
    (tmp_path / "one.toml").write_text('[[sequence]]\nlevel = "follow"\nseeds = [0]')
    uuct_sim.generate(tmp_path / "one.toml", tmp_path / "suite", **options)
    assert re.search(r"follow-0 at [\d.]+ m, not 3.0", caplog.text)
