"""The field's own toolkits load our exports, and the truth scores as well as each of them allows."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from tests.exporters.scenes import FORMATS, HEIGHT, ROUTE, TARGET, WIDTH, draw_route, export, pair_at

PYTHON = Path(__file__).parents[2] / ".venv-toolkits" / "bin" / "python"  # `make test-all` builds it
SEQUENCES = {"edges": ("test", 13), "caf\u00e9 in view": ("test", 8), "tune": ("val", 13), "learn": ("train", 5)}
CAFE = list(SEQUENCES)[1]
pytestmark = pytest.mark.slow


def people_at(place):
    ids, boxes = pair_at(place), {}
    for person in np.unique(ids[ids > 0]).tolist():
        rows, columns = np.nonzero(ids == person)
        boxes[person] = np.array([columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]).tolist()
    return boxes


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder, truth = tmp_path_factory.mktemp("toolkits"), {}
    boxes = np.array([box for box in TARGET if box])
    assert [*boxes[:, :2].min(0), *(boxes[:, :2] + boxes[:, 2:]).max(0)] == [0, 0, WIDTH, HEIGHT]
    for name, (split, frames) in SEQUENCES.items():
        sequence = draw_route(folder / "sequences" / name, ROUTE[:frames], split=split)
        truth[name] = {"split": split, "target": TARGET[:frames], "people": list(map(people_at, ROUTE[:frames]))}
        for format in FORMATS:
            export(sequence.path, folder / format, format=format)
    (folder / "truth.json").write_text(json.dumps(truth))

    def findings(toolkit):
        command = [PYTHON, Path(__file__).with_name("read_exports.py"), folder, toolkit]
        environment = os.environ | {"MPLBACKEND": "Agg"}
        result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=180)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout.splitlines()[-1])

    return findings


def test_got10k_scores_the_test_and_the_val_split(read):
    assert read("got10k") == {"test": approx({"edges": 1, CAFE: 1}), "val": approx({"tune": 1}), "train": [5]}


def test_got10k_scores_otb_folders(read):
    # Its success is IoU > t for 21 values up to 1, and OTB's protocol has no absence: those 3 frames are misses.
    with_absence = approx([20 / 21 * 10 / 13, 1])
    assert read("otb") == {"test": {"edges": with_absence, CAFE: approx([20 / 21, 1])}, "val": {"tune": with_absence}}


def test_the_vot_toolkit(read):
    whole = {"worst": 1, "absent": [8, 9, 10], "tagged": [8, 9, 10], "last frame": [HEIGHT, WIDTH, 3]}
    assert read("vot") == {"test/edges": whole, f"test/{CAFE}": whole | {"absent": [], "tagged": []}, "val/tune": whole}


def test_trackeval(read):
    assert read("mot") == {"test": approx([1, 1, 1]), "val": approx([1, 1, 1])}


def test_pycocotools(read):
    perfect = {"categories": ["person", "group"], "same counts": True, "bbox": approx(1), "segm": approx(1)}
    assert read("coco") == {"test": perfect, "val": perfect}


def test_supervision(read):
    perfect = {"classes": ["person", "group"], "frames": 21, "map": approx(1), "same boxes": True}
    assert read("supervision") == {"yolo": perfect | {"same masks": 0}, "coco": perfect | {"same masks": 18}}
