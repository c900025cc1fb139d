import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import uuct_sim
from tests.evaluation.datasets import write_clip, write_rows
from tests.helpers import contents
from tests.trackers.scenes import read, scene, walk, write_walk
from uuct_sim import UuctError
from uuct_sim.storage.layouts import find_clips
from uuct_sim.trackers.catalogue import find_recipe
from uuct_sim.trackers.one_pass import LOG, run_pass
from uuct_sim.trackers.resuming import needs_tracking

UUCT = [sys.executable, "-P", "-m", "uuct_sim.cli"]  # -P: like the installed command, without the current folder
ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(uuct_sim.__file__).parents[1])}
# It misbehaves in the third frame of the sequences that start at these x.
MINE = """
import os, time
from helper import STEP

class Mine:
    def __init__(self, slow=0):
        self.slow = slow

    def init(self, image, box):
        self.box, self.start, self.frame = box, box[0], 1

    def update(self, image):
        self.frame += 1
        time.sleep(self.slow)
        if self.frame == 3:
            if self.start == 11: raise ValueError("lost\\nit")
            if self.start == 12: os._exit(3)
            if self.start == 13: time.sleep(600)
        self.box[:2] += STEP
        return self.box
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "helper.py").write_text("STEP = 2, 1\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def track(tracker="mine:Mine", **options):
    return uuct_sim.track("data", "out", tracker=tracker, progress=False, **{"jobs": 1} | options)


def one_pass(folder, tracker):
    """In this process, which is quicker than starting a worker."""
    (clip,) = find_clips(folder)
    log = np.memmap(folder / "log", LOG, "w+", shape=len(clip))
    return run_pass(find_recipe(tracker, {}), clip.frames(), clip.truth[0], folder / "log"), log["box"]


def test_a_users_tracker_that_raises_or_dies_spoils_only_that_sequence(project):
    for name, start in (("raises", 11), ("dies", 12), ("well", 42)):
        write_walk(project / "data" / name, start=start)
    command = [*UUCT, "track", "data", "--tracker", "mine:Mine", "--out", "out", "--jobs", "2"]
    result = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT)
    assert "1 tracked, 0 already done, 2 failed" in result.stdout, result.stderr
    assert (project / "out/Mine/well.txt").read_text().startswith("42,51,40,32\n44,52,40,32\n")
    assert "mine.py" in json.loads((project / "out/Mine/runs/raises.json").read_text())["failure"]["traceback"]
    for protocol in ("got10k", "pytracking"):
        uuct_sim.evaluate("data", "out", protocol=protocol, json="scores.json")
        scores = json.loads((project / "scores.json").read_text())["Mine"]
        precisions = {name: one["precision"] for name, one in scores["sequences"].items()}
        assert precisions == {"dies": 0.4, "raises": 0.4, "well": 1}
    assert scores["failures"]["raises"] == "frame 3: ValueError: lost it"
    assert scores["failures"]["dies"].startswith("frame 3: its process died")
    assert scores["fps"] > 0 and scores["cpu_fps"] > 0
    settings = json.loads((project / "out/Mine/runs/well.json").read_text())["settings"]
    retried = [clip.name for clip in find_clips("data") if needs_tracking(project / "out/Mine", clip, settings, False)]
    assert retried == ["dies", "raises"]


@pytest.mark.slow
def test_a_tracker_that_hangs_is_stopped(project):
    write_walk(project / "data/hangs", start=13)
    write_walk(project / "data/well")
    failures = track(timeout=1).failures
    assert {name: str(failure) for name, failure in failures.items()} == {
        "hangs": "frame 3: it gave no answer for 1 s (--timeout)"
    }


@pytest.mark.slow
def test_an_interrupted_run_keeps_only_whole_sequences_and_resumes(project):
    write_walk(project / "data/a", 12)
    write_walk(project / "data/b", 11)
    command = [*UUCT, "track", "data", "--tracker=mine:Mine", "--out=out", "--jobs=1", "--set=slow=0.1"]
    with subprocess.Popen(command, env=ENVIRONMENT, start_new_session=True) as process:
        while not (project / "out/Mine/a.txt").exists() and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    assert process.returncode != 0
    with pytest.raises(UuctError, match=r"b\.txt is missing"):
        uuct_sim.evaluate("data", "out")
    resumed = track(options={"slow": 0.1})
    assert (resumed.kept, list(resumed.runs), resumed.failures) == (["a"], ["b"], {})


@pytest.mark.slow
def test_other_options_or_code_are_never_mixed_with_earlier_results(project):
    write_walk(project / "data/a")
    track()
    with pytest.raises(UuctError, match="other options"):
        track(options={"slow": 0.001})
    (project / "helper.py").write_text("STEP = 20, 10\n")
    with pytest.raises(UuctError, match="other code"):
        track()
    write_walk(project / "data/b")
    uuct_sim.track("data/b", "out", tracker="mine.py:Mine", progress=False)
    with pytest.raises(UuctError, match="different settings"):
        uuct_sim.evaluate("data", "out")
    assert list(track(again=True).runs) == ["a", "b"]
    assert read(project / "out/Mine/a.txt")[1].tolist() == [61, 61, 40, 32]


@pytest.mark.slow
def test_a_tracker_made_in_python_is_told_apart_by_its_state(project):
    class Shifted:
        def __init__(self, shift):
            self.shift = shift

        def init(self, image, box):
            self.box = box

        def update(self, image):
            return self.box + self.shift

    write_walk(project / "data/a")
    track(Shifted(1))
    assert read(project / "out/Shifted/a.txt")[-1].tolist() == [42, 52, 41, 33]
    assert track(Shifted(1)).kept == ["a"]
    with pytest.raises(UuctError, match="other code"):
        track(Shifted(2))


@pytest.mark.slow
def test_only_deep_spcf_needs_torch(project, monkeypatch):
    (project / "torch.py").write_text("raise ModuleNotFoundError(name='torch')")
    monkeypatch.syspath_prepend(project)
    write_walk(project / "data/a")
    assert not track("spcf").failures
    with pytest.raises(UuctError, match=r'spcf-deep needs torch\. In a clone: pip install "\.\[trackers\]"'):
        track("spcf-deep")


def test_results_stand_only_for_the_data_that_they_were_made_on(project):
    folder, boxes = write_walk(project / "data/a", 9), project / "out/static/a.txt"
    settings = track("static").runs["a"].settings
    data, results = contents(folder), contents(boxes.parent)

    def restore_and_ask(again=False):
        try:
            return needs_tracking(boxes.parent, find_clips(folder)[0], settings, again)
        finally:
            for root, saved in ((folder, data), (boxes.parent, results)):
                for name, content in saved.items():
                    (root / name).write_bytes(content)

    assert (restore_and_ask(), restore_and_ask(again=True)) == (False, True)
    boxes.write_text("41,51,40,32\n41,5")
    assert restore_and_ask()
    for change, cause, stops_scoring in [
        (lambda: write_rows(folder / "groundtruth_rect.txt", walk(9, 42)), "another first box", True),
        (lambda: write_clip(folder, walk(9), scene(walk(9, 42))), "other frames", True),
        (lambda: Image.new("RGB", (200, 150)).save(folder / "img/0002.png"), "other frames", False),
        (lambda: write_rows(boxes, walk(9)), "changed since", False),
        (lambda: (boxes.parent / "runs/a.json").unlink(), "not written by uuct track", False),
    ]:
        change()
        if stops_scoring:
            with pytest.raises(UuctError, match=cause):
                uuct_sim.evaluate("data", "out")
        with pytest.raises(UuctError, match=cause):
            restore_and_ask()


def test_a_tracker_sees_pixels_and_a_box_counted_from_one_and_nothing_else(tmp_path):
    seen = []

    class Finder:
        def init(self, image, box):
            seen.extend([image, box.tolist()])

        def update(self, image):
            left, top, right, bottom = image.getchannel("R").getbbox()
            return left + 1, top + 1, right - left, bottom - top

    pictures = np.zeros((2, 6, 8, 3), np.uint8)
    pictures[0, 0, 0, 0] = pictures[1, 2:5, 6:8, 0] = 255
    truth = [[1, 1, 1, 1], [7, 3, 2, 3]]
    failure, boxes = one_pass(write_clip(tmp_path, truth, pictures), Finder)
    assert (failure, boxes.tolist(), seen[1]) == (None, truth, truth[0])
    assert (type(seen[0]), seen[0].mode, seen[0].info) == (Image.Image, "RGB", {})
    assert tmp_path.name not in repr(vars(seen[0]))


@pytest.mark.parametrize(
    "answer", [None, "1,2,3,4", [1, 2, 3], (True, (1, 2, 3, 4)), [1, 2, -3, 4], [np.nan] * 4, [1, 2, np.inf, 4], {}]
)
def test_an_answer_that_is_no_box_is_a_failure(tmp_path, answer):
    odd = type("Odd", (), {"init": lambda *_: None, "update": lambda *_: answer})
    failure, _ = one_pass(write_walk(tmp_path, 2), odd)
    assert failure.frame == 2 and "is not x, y, w, h" in failure.cause


def test_a_damaged_frame_is_not_blamed_on_the_tracker(tmp_path):
    (write_walk(tmp_path) / "img/0003.png").write_text("")
    with pytest.raises(UuctError, match=r"0003\.png is damaged"):
        one_pass(tmp_path, "static")


@pytest.mark.parametrize(
    ("tracker", "options", "message"),
    [
        ("csrtt", {}, "Did you mean 'csrt'"),
        ("nowhere:Mine", {}, "There is no module nowhere"),
        ("uuct_sim.trackers.baselines:static", {}, "Did you mean 'Static'"),
        ("collections:Counter", {}, "Counter is not a tracker"),
        ("spcf", {"gamma": 1}, "it takes cooperation, purification, kernel"),
        ("spcf", {"kernel": "cubic"}, "kernel must be one of linear"),
    ],
)
def test_a_tracker_that_cannot_be_made_is_explained(tracker, options, message, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    with pytest.raises(UuctError, match=message):
        find_recipe(tracker, options).make()


def test_the_trivial_baselines_are_not_a_pixel_off(tmp_path):
    write_walk(tmp_path, 2)
    assert one_pass(tmp_path, "static")[1][1].tolist() == [41, 51, 40, 32]
    assert one_pass(tmp_path, "centred")[1][1].tolist() == [81, 60, 40, 32]  # 80 and 59 pixels on either side


@pytest.mark.parametrize("name", ["kcf", "csrt", "mosse", "mil"])
def test_opencvs_trackers_follow_a_target(tmp_path, name):
    failure, boxes = one_pass(write_walk(tmp_path, 7), name)
    assert failure is None
    assert boxes[-1] == pytest.approx(walk(7)[-1], abs=4)


@pytest.mark.parametrize("name", ["kcf", "mosse", "spcf"])
def test_a_still_target_keeps_its_very_box(tmp_path, name):
    truth = [[41, 51, 40, 32]] * 3
    assert one_pass(write_clip(tmp_path, truth, scene(truth)), name)[1] == pytest.approx(np.array(truth), abs=0.3)
