"""Against the real got10k, which `make test-all` installs in an environment of its own."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import uuct_sim
from tests.evaluation.datasets import random_case, write_clip, write_rows
from uuct_sim.storage.frame_ranges import uav123_ranges

pytestmark = pytest.mark.slow
TOOLKITS = Path(__file__).parents[2] / ".venv-toolkits"
FOLLOWER = """
import numpy as np
from got10k.trackers import Tracker

class Follower(Tracker):
    def __init__(self):
        super().__init__("Follower")

    def init(self, image, box):
        self.box = box

    def update(self, image):
        x, y, w, h = self.box
        red, green, _ = np.mean(image.crop((x - 1, y - 1, x - 1 + w, y - 1 + h)), (0, 1))
        self.box = self.box + [red / 99, green / 199, 0, 0]
        return self.box
"""


def run_got10k(*arguments, cwd):
    environment = os.environ | {"MPLBACKEND": "Agg"}
    result = subprocess.run([TOOLKITS / "bin/python", *arguments], cwd=cwd, env=environment, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout


def test_scores_and_frames_equal_got10ks_on_all_of_uav123s_sequences(tmp_path):
    random, root = np.random.default_rng(0), tmp_path / "UAV123"
    (listed,) = TOOLKITS.glob("lib/*/site-packages/got10k/datasets/uav123.json")
    listed = json.loads(listed.read_text())
    for name, entry in [*listed["UAV123"].items(), *listed["UAV20L"].items()]:
        assert uav123_ranges()[name] == (entry["folder_name"], range(entry["start_frame"], entry["end_frame"] + 1))
    for index, (name, entry) in enumerate(listed["UAV123"].items()):
        truth, found = random_case(random, entry["end_frame"] - entry["start_frame"] + 1, whole=index % 2)
        write_rows(root / f"anno/UAV123/{name}.txt", truth)
        write_clip(tmp_path / "zeros" / name, np.nan_to_num(truth))
        write_rows(tmp_path / f"results/UAV123/noisy/{name}.txt", found)
    for folder in ("data_seq", "got10k wants", "four entries"):
        (root / folder).mkdir()

    theirs = json.loads(run_got10k(Path(__file__).with_name("got10k_script.py"), "noisy", cwd=tmp_path))
    expected = theirs["scores"]["noisy"]
    assert 0.2 < expected["overall"]["success_score"] < 0.8
    for dataset in (tmp_path / "zeros", root):
        ours = uuct_sim.evaluate(dataset, tmp_path / "results/UAV123")
        for measure, key in (("auc", "success"), ("precision", "precision")):
            assert ours.score("noisy", measure).value == pytest.approx(expected["overall"][f"{key}_score"], abs=1e-9)
            curves = [expected["seq_wise"][clip.name][f"{key}_curve"] for clip in ours.clips]
            assert ours.trackers["noisy"].curves[measure] == pytest.approx(np.array(curves), abs=1e-9)
    for clip in ours.clips:
        ends = [str(clip.folder / f"{clip.numbers[end]:06d}.jpg") for end in (0, -1)]
        assert ends == theirs["frames"][clip.name]


def test_a_got10k_tracker_gives_the_same_boxes_here_as_there(sequence, tmp_path, monkeypatch):
    (tmp_path / "follower.py").write_text(FOLLOWER)
    script = "import follower, got10k.experiments as e; e.ExperimentDTB70('sequences').run(follower.Follower())"
    run_got10k("-c", script, cwd=tmp_path)
    (packages,) = TOOLKITS.glob("lib/*/site-packages")
    for name in ("got10k", "six.py"):
        (tmp_path / name).symlink_to(packages / name)
    monkeypatch.chdir(tmp_path)
    uuct_sim.track("sequences", "results/DTB70", tracker="follower:Follower", name="here", progress=False)
    there, here = (np.loadtxt(f"results/DTB70/{name}/walk.txt", delimiter=",") for name in ("Follower", "here"))
    assert here == pytest.approx(there, abs=1e-9)
    assert len(np.unique(here[:, 0])) == len(sequence)
