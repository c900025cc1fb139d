import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import uuct_sim
from annotation import iou
from tests.conftest import SMALL
from tests.helpers import back_project, contents
from uuct_sim import UuctError
from uuct_sim.storage import images


def capture(out, **changes):
    return uuct_sim.capture("jitter", out, **SMALL | changes)


def test_a_capture_has_the_documented_files(captured):
    frames = {
        f"{folder}/{n:06d}.{kind}"
        for folder, kind in (("img", "jpg"), ("seg", "png"), ("depth", "png"))
        for n in range(1, 41)
    }
    headers = {
        "camera.csv": b"frame,time,x,y,z,qw,qx,qy,qz\n1,0.000000,",
        "positions.csv": b"frame,id,x,y,z,full_x,full_y,full_w,full_h,visible,truncated,screened,head_x,head_y,",
        "people.csv": b"frame,id,x,y,w,h,pixels,group\n1,1,",
        "absence.csv": b"frame,reason\n",
        "checksums.csv": b"frame,rgb,seg,depth\n1,",
        "groups.csv": b"frame,group,x,y,w,h,members,target\n1,1,",
    }
    files = contents(captured.path)
    assert set(files) == frames | set(headers) | {"sequence.json", "groundtruth_rect.txt", "preview.jpg"}
    assert all(files[name].startswith(start) for name, start in headers.items())
    info = json.loads(files["sequence.json"])
    expected = {"format_version": 1, "complete": True, "frames": 40, "fps": 30, "width": 320, "height": 180, "seed": 5}
    assert {key: info[key] for key in expected} == expected
    assert info["attributes"] == ["MUMC", "JCM"]
    assert info["intrinsics"] == pytest.approx({"fx": 251.15, "fy": 251.15, "cx": 160, "cy": 90}, abs=0.01)


@pytest.mark.parametrize("people", [8, 300])
def test_stored_boxes_equal_the_stored_masks(tmp_path, people):
    folder = capture(tmp_path, people=people, frames=4, size=(640, 360)).path
    rows, targets = [], []
    for frame in range(1, 5):
        image = Image.open(folder / f"seg/{frame:06d}.png")
        assert image.mode == ("P" if people <= 255 else "I;16")
        mask = np.array(image)
        for person in np.unique(mask)[1:]:
            y, x = np.nonzero(mask == person)
            rows.append([frame, person, x.min() + 1, y.min() + 1, np.ptp(x) + 1, np.ptp(y) + 1, len(x), 1])
        y, x = np.nonzero(mask)
        targets.append(f"{x.min() + 1},{y.min() + 1},{np.ptp(x) + 1},{np.ptp(y) + 1}")
    assert rows[-1][1] == people
    assert pd.read_csv(folder / "people.csv").to_numpy().tolist() == rows
    assert (folder / "groundtruth_rect.txt").read_text().split() == targets


def test_depth_camera_and_positions_agree(captured):
    positions = pd.read_csv(captured.path / "positions.csv").set_index(["frame", "id"])[["x", "y", "z"]]
    for index, camera in enumerate(captured.cameras()):
        ids, world = (captured.ids(index), back_project(captured.depth(index), captured.info.intrinsics, camera))
        assert np.abs(world[ids == 0, 2]).max() < 0.01
        from_feet = world[ids > 0] - positions.loc[index + 1].loc[ids[ids > 0]].to_numpy()
        assert np.hypot(from_feet[:, 0], from_feet[:, 1]).max() < 0.8
        assert -2 < from_feet[:, 2].min() < -1.4


@pytest.mark.parametrize("jobs", [2, 3])
def test_the_bytes_do_not_depend_on_jobs(captured, tmp_path, jobs):
    assert contents(capture(tmp_path, jobs=jobs).path) == contents(captured.path)


def test_fewer_frames_are_the_start_of_more_and_can_be_extended(captured, tmp_path):
    short, whole = contents(capture(tmp_path, frames=7).path), contents(captured.path)
    assert all(
        whole[name].startswith(data) for name, data in short.items() if name not in ("sequence.json", "preview.jpg")
    )
    assert contents(capture(tmp_path).path) == whole


def test_another_seed_gives_another_sequence(captured, tmp_path):
    assert np.abs(capture(tmp_path, seed=6, frames=1).rgb(0).astype(int) - captured.rgb(0)).mean() > 3


def test_ground_truth_needs_no_stored_masks(captured, tmp_path):
    sequence = capture(tmp_path, layers=["RGB"])
    assert sorted(path.name for path in tmp_path.iterdir() if path.is_dir()) == ["img"]
    assert sequence.boxes() == captured.boxes()
    with pytest.raises(UuctError, match="without the seg layer"):
        uuct_sim.annotate(tmp_path)


def test_a_shared_colour_gives_the_same_target(captured, tmp_path):
    shared = capture(tmp_path, overrides={"crowd.ids": "shared"})
    assert shared.ids(0).max() == 1
    assert iou(shared.boxes(), captured.boxes()).min() > 0.95
    assert shared.info.attributes == captured.info.attributes


def test_running_again_keeps_a_finished_sequence_as_it_is(sequence):
    uuct_sim.annotate(sequence.path, fit="balanced", progress=False)
    before = contents(sequence.path)
    assert contents(capture(sequence.path).path) == before
    for name in ("img/000009.jpg", "groups.csv"):
        (sequence.path / name).unlink()
        assert contents(capture(sequence.path).path) == before


def test_a_failed_capture_is_marked_and_running_again_finishes_it(captured, tmp_path, monkeypatch):
    written = []

    def fill_the_disk(colour):
        written.append(colour)
        if len(written) > 10:
            raise OSError(28, "No space left on device")
        return b"half a file"

    monkeypatch.setattr(images, "encode_colour", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        capture(tmp_path / "walk", jobs=2)
    monkeypatch.undo()
    assert not (tmp_path / "walk/groundtruth_rect.txt").exists()
    with pytest.raises(UuctError, match="did not finish"):
        uuct_sim.annotate(tmp_path / "walk")
    with pytest.raises(UuctError, match="did not finish"):
        uuct_sim.export(tmp_path / "walk", tmp_path / "dataset")
    assert contents(capture(tmp_path / "walk").path) == contents(captured.path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seed": 6}, "seed: 5 before, 6 now"),
        ({"people": 9}, "crowd.people: 8 before, 9 now"),
        ({"frames": 10}, "40 frames, not 10"),
        ({"layers": ["seg"]}, "layers"),
        ({"sim": "airsim://127.0.0.1:1"}, 'simulator: "builtin" before'),
    ],
)
def test_another_capture_is_never_overwritten(sequence, changes, message):
    before = contents(sequence.path)
    with pytest.raises(UuctError, match=message):
        capture(sequence.path, **changes)
    assert contents(sequence.path) == before


@pytest.mark.parametrize("name", ["notes.txt", "img/000001.jpg", "sequence.json"])
def test_a_foreign_folder_is_never_touched(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    for out in (tmp_path, tmp_path / name):
        with pytest.raises(UuctError, match="UUCT sequence"):
            capture(out)
    assert contents(tmp_path) == {name: b"{}"}


def test_a_camera_that_sees_nobody_gets_a_warning(tmp_path, caplog):
    skywards = {"mode": "fixed", "position": {"x": 0, "y": 0}, "pitch": -60}
    sequence = capture(tmp_path, frames=3, overrides={"uav": skywards})
    assert (sequence.boxes(), sequence.info.attributes, len(sequence.people())) == ([None] * 3, [], 0)
    assert "nobody is visible in frame 1" in caplog.text


def test_stream_yields_what_capture_stores_and_writes_nothing(captured, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frames = list(uuct_sim.stream("jitter", **SMALL))
    assert [frame.box for frame in frames] == captured.boxes()
    assert np.array_equal(frames[9].ids, captured.ids(9))
    assert np.array_equal(frames[9].depth, captured.depth(9))
    assert np.abs(frames[9].rgb.astype(int) - captured.rgb(9)).mean(axis=(0, 1)).max() < 4
    assert list(tmp_path.iterdir()) == []
