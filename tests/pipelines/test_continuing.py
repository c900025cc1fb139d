"""However a capture ends, the same command continues it and ends with the same bytes."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import uuct_sim
from tests.airsim import served
from tests.conftest import SMALL
from tests.helpers import contents
from uuct_sim import UuctError
from uuct_sim.pipelines import record
from uuct_sim.scenario import crowd
from uuct_sim.storage import files, writer
from uuct_sim.storage.locking import claimed


def capture(out, **changes):
    return uuct_sim.capture("jitter", out, **SMALL | changes)


@pytest.fixture
def written(monkeypatch):
    """Fills with the index of each frame that is written."""
    indices, real = [], writer.write_frame
    monkeypatch.setattr(writer, "write_frame", lambda *given: (real(*given), indices.append(given[1])))
    return indices


def interrupted(monkeypatch, run, before_frame):
    real = writer.write_frame

    def write(folder, index, *rest):
        if index == before_frame:
            raise KeyboardInterrupt
        real(folder, index, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(writer, "write_frame", write)
        run()


def test_a_kill_between_any_two_changes_to_the_folder_loses_nothing(tmp_path, monkeypatch):
    live, snapshots = tmp_path / "live", []

    def after_a_snapshot(real):
        def change(path, *arguments, **options):
            if live.exists():
                snapshots.append(shutil.copytree(live, tmp_path / f"killed-{len(snapshots)}"))
            return real(path, *arguments, **options)

        return change

    with monkeypatch.context() as patch:
        for name in ("replace", "write_bytes", "unlink"):
            patch.setattr(Path, name, after_a_snapshot(getattr(Path, name)))
        capture(live, frames=2, jobs=1)
    distinct = {repr(sorted(contents(folder).items())): folder for folder in snapshots}
    assert len(distinct) > 15
    for folder in distinct.values():
        assert contents(capture(folder, frames=2).path) == contents(live), folder.name


def test_only_the_missing_frames_are_rendered(captured, tmp_path, monkeypatch, written):
    interrupted(monkeypatch, lambda: capture(tmp_path, jobs=1), before_frame=25)
    written.clear()
    assert contents(capture(tmp_path, jobs=2).path) == contents(captured.path)
    assert sorted(written) == list(range(25, 40))


@pytest.mark.parametrize("seed", range(4))
def test_files_that_a_power_cut_tore_are_made_again(captured, tmp_path, monkeypatch, seed):
    interrupted(monkeypatch, lambda: capture(tmp_path, jobs=2), before_frame=35)
    rng = np.random.default_rng(seed)
    for path in [tmp_path / files.JOURNAL, *rng.choice(sorted(tmp_path.glob("*/0*")), 4, replace=False)]:
        data = path.read_bytes()
        cut = rng.integers(len(data))
        path.write_bytes(data[:cut] + bytes(len(data) - cut) * (seed % 2))
    assert contents(capture(tmp_path, jobs=3).path) == contents(captured.path)


def test_a_machine_that_computes_another_crowd_starts_again(captured, tmp_path, monkeypatch, caplog):
    with monkeypatch.context() as other_machine:
        other_machine.setattr(crowd, "SETTLING_SECONDS", 3.9)
        interrupted(monkeypatch, lambda: capture(tmp_path, jobs=1), before_frame=25)
    assert contents(capture(tmp_path).path) == contents(captured.path)
    assert "starts again from frame 1" in caplog.text


def test_other_settings_are_refused_on_a_half_made_folder(tmp_path, monkeypatch):
    interrupted(monkeypatch, lambda: capture(tmp_path, jobs=1), before_frame=3)
    before = contents(tmp_path)
    with pytest.raises(UuctError, match=r"camera\.width: 320 before, 160 now"):
        capture(tmp_path, size=(160, 180))
    assert contents(tmp_path) == before


def test_a_folder_in_use_is_refused(sequence, tmp_path):
    with claimed(tmp_path / "new"), pytest.raises(UuctError, match="Another run is using"):
        capture(tmp_path / "new")
    with claimed(sequence.path), pytest.raises(UuctError, match="Another run is using"):
        uuct_sim.annotate(sequence.path)
    assert not (tmp_path / "new").exists()


def test_capturing_again_leaves_a_hard_link_s_file_alone(sequence, tmp_path):
    frame = sequence.path / "img/000002.jpg"
    (tmp_path / "linked.jpg").hardlink_to(frame)
    (sequence.path / "camera.csv").unlink()
    capture(sequence.path)
    assert not frame.samefile(tmp_path / "linked.jpg")


def test_a_finished_sequence_gets_back_only_the_frames_that_it_lost(captured, sequence):
    def files_changed():
        return {name for name in before if (sequence.path / name).stat().st_mtime_ns != before[name]}

    before = {name: (sequence.path / name).stat().st_mtime_ns for name in sequence.file_names()}
    for name in ("img/000009.jpg", "depth/000040.png"):
        (sequence.path / name).unlink()
    assert contents(capture(sequence.path).path) == contents(captured.path)
    assert {name.split("/")[-1][:6] for name in files_changed()} == {"000009", "000040"}


def test_a_lost_frame_that_comes_out_differently_is_not_put_among_the_others(sequence, monkeypatch, written):
    (sequence.path / "seg/000009.png").unlink()
    monkeypatch.setattr(crowd, "SETTLING_SECONDS", 3.9)
    assert uuct_sim.check(capture(sequence.path).path, progress=False) == []
    assert sorted(written) == list(range(40))


def test_airsim_starts_a_half_captured_sequence_again(tmp_path, monkeypatch, written):
    with served.serving() as server:
        interrupted(monkeypatch, lambda: served.capture(server, tmp_path), before_frame=4)
        served.capture(server, tmp_path)
    assert written == [0, 1, 2, 3, *range(6)]
    assert uuct_sim.check(tmp_path, progress=False) == []


def test_airsim_is_not_needed_again_once_every_frame_is_stored(tmp_path, monkeypatch):
    with served.serving() as server, monkeypatch.context() as patch:
        patch.setattr(record, "label_sequence", None)
        with pytest.raises(TypeError):
            served.capture(server, tmp_path)
    assert len(served.capture(server, tmp_path).info.people) == 9  # the server has closed
    assert uuct_sim.check(tmp_path, progress=False) == []
