import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import uuct_sim
from tests.helpers import contents
from uuct_sim.cli.options import read_settings
from uuct_sim.simulators.airsim.rpc import Client

ROOT = Path(__file__).parents[1]
UUCT = [sys.executable, "-m", "uuct_sim.cli"]
TINY = ["--size", "160x90", "--people", "4"]


def uuct(folder, *arguments):
    return subprocess.run([*UUCT, *arguments], cwd=folder, capture_output=True, text=True, timeout=300)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *UUCT[1:], "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "capture" in result.stdout
    assert "...\n" not in result.stdout.split("Commands:")[1]
    assert [name for name in ("numpy", "numba", "cv2", "pandas", "pydantic") if name in result.stderr] == []


def test_a_printed_level_can_be_captured_annotated_and_exported(tmp_path):
    assert len(uuct(tmp_path, "levels").stdout.splitlines()) == len(uuct_sim.levels() | uuct_sim.suites())
    (tmp_path / "my level.toml").write_text(uuct(tmp_path, "levels", "follow").stdout)
    options = ["--seed", "3", "--frames", "5", "--set", "ground.kind=park", "--set", "uav.altitude = [3, 3.5]"]
    result = uuct(tmp_path, "capture", "my level.toml", *TINY, *options)
    assert result.stdout.startswith(f"{Path('out/my-level-3')}: 5 frames")
    assert "5/5" in result.stderr
    flown = -np.median([pose.position[2] for pose in uuct_sim.Sequence(tmp_path / "out/my-level-3").cameras()])
    assert flown > 5
    assert f"my-level-3 at {flown:.1f} m, not 3." in result.stderr
    level = uuct_sim.Sequence(tmp_path / "out/my-level-3").info.level
    assert (level["ground"]["kind"], level["uav"]["altitude"] // 1) == ("park", 3)
    assert uuct(tmp_path, "annotate", "out", "--target", "80,45").returncode == 0
    assert uuct(tmp_path, "export", "out", "--format", "uuct", "--out", "set").returncode == 0
    assert contents(tmp_path / "set/my-level-3") == contents(tmp_path / "out/my-level-3")


def test_values_are_read_as_people_type_them():
    values = {"False": False, ".5": 0.5, "1e-4": 1e-4, "[1, 2]": [1, 2], "park": "park", "17:30:00": "17:30:00"}
    assert read_settings([f"{text}={text}" for text in values]) == values


def test_a_tilde_that_the_shell_left_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    assert uuct(tmp_path, "settings", "follow", "--out=~/settings.json").returncode == 0
    assert list(contents(tmp_path)) == ["home/settings.json"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("capture folow", "Did you mean 'follow'?"),
        ("capture follow --set uav.hieght=3", "unknown key 'hieght'"),
        ("capture follow --set altitude", "KEY=VALUE"),
        ("capture follow --size 100000x100000", "camera.width should be less than or equal to 4096"),
        ("capture follow --size big", "WIDTHxHEIGHT"),
        ("capture follow --people 1000000", "crowd.people should be less than or equal to 5000"),
        ("capture follow --frames 0", "--frames must be from 1 to 1860"),
        ("capture follow --seed -1", "seed must be from 0"),
        ("capture follow --jobs 0", "--jobs must be from 1"),
        ("capture follow --layers rgb,dept", "Did you mean 'depth'?"),
        ("capture follow --sim unreal", "airsim://HOST:PORT"),
        ("capture follow --sim airsim://127.0.0.1:{port}", "No simulator at"),
        ("capture unreal-example", "Give --sim airsim://"),
        ("capture follow --set uav.flight=real", "uav.flight"),
        ("capture smoke", "Make it with uuct generate"),
        ("generate follow", "Make it with uuct capture"),
        ("generate smoke --cluster nonsense://", "No Dask scheduler"),
        ("check .", "holds no UUCT sequence"),
        ("annotate . --out labels", "no PNG, PPM, BMP or TIFF masks"),
        ("annotate . --color red", "--color takes R,G,B"),
        ("annotate . --color 1,2,300", "from 0 to 255"),
        ("import . --out here", "airsim_rec.txt is missing"),
        ("annotate nowhere", "no such folder"),
        ("export . --format cocoa --out set", "Unknown format"),
        ("serve follow --crowd pose", "Did you mean 'posed'?"),
    ],
)
def test_a_mistake_ends_in_one_line_and_leaves_nothing(tmp_path, arguments, message):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = uuct(tmp_path, *arguments.format(port=deaf.getsockname()[1]).split())
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_capture_leaves_the_simulator_running(tmp_path, stop):
    command = [*UUCT, "serve", "follow", "--port", "0", *TINY]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            command = [*UUCT, "capture", "unreal-example", "--sim", url, "--set", "uav.flight=real", *TINY]
            # A shell that runs the tests in the background hands down an ignored SIGINT.
            listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
            capture = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=listen)
            while not (tmp_path / "out/unreal-example-0/img/000003.jpg").exists():
                assert capture.poll() is None
                time.sleep(0.02)
            capture.send_signal(stop)
            assert "Traceback" not in capture.communicate(timeout=60)[1]
            with closing(Client(url)) as client:
                assert client.call_all([("simIsPaused",), ("isApiControlEnabled", "")]) == [False, False]
        finally:
            server.terminate()
    assert capture.returncode == 130
    assert not uuct_sim.Sequence(tmp_path / "out/unreal-example-0").info.complete


@pytest.mark.slow
def test_settings_are_printed_and_the_doctor_exits_by_what_it_finds(tmp_path):
    assert json.loads(uuct(tmp_path, "settings", "follow").stdout)["LocalHostIp"] == "127.0.0.1"
    with uuct_sim.serve("follow", port=0, size=(160, 90), people=4, progress=False) as server:
        well, ill = (uuct(tmp_path, "doctor", "--sim", server.url, "unreal-example", *more) for more in (TINY, []))
    assert (well.returncode, ill.returncode) == (0, 1)
    assert "ok       trial frames" in well.stdout
    assert "failed   vehicle and camera: The simulator's scene image is 160x90" in ill.stdout


def make(*arguments):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    return subprocess.run(["make", *arguments], cwd=ROOT, env=environment, capture_output=True, text=True)


def test_make_refuses_a_name_that_it_would_ignore():
    assert "No target takes SUIT=" in make("--dry-run", "dataset", "SUIT=smoke").stderr


@pytest.mark.parametrize(
    ("arguments", "name"), [("capture", "LEVEL"), ("annotate", "SEQ"), ("export OUT=b", "SEQ"), ("export SEQ=a", "OUT")]
)
def test_make_asks_for_what_is_missing_before_it_installs(tmp_path, arguments, name):
    result = make("--dry-run", f"VENV={tmp_path}", *arguments.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert f"Give {name}=" in result.stderr


@pytest.mark.slow
def test_make_passes_awkward_names_as_text(tmp_path):
    out = tmp_path / 'it\'s $(touch x) `é` "here"'
    for arguments in (
        ["capture", "LEVEL=wander", "SEED=2", "FRAMES=2", "SIM=builtin", f"OUT={out}"],
        ["annotate", f"SEQ={out}"],
        ["export", f"SEQ={out}", "FORMAT=uuct", f"OUT={tmp_path / 'set'}"],
    ):
        assert make(*arguments).returncode == 0
    exported = uuct_sim.Sequence(tmp_path / "set" / out.name)
    assert (exported.info.seed, len(exported)) == (2, 2)
