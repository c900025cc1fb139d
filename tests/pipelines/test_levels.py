"""Each shipped level, at full length, shows what it is named for."""

import numpy as np
import pytest

import uuct_sim
from annotation import iou

# Attributes that must hold, and must not. SV may come with any level in which the crowd nears the camera.
EXPECTED = {
    "split-merge": "CSMO MUMC",
    "split-leave": "CSDOV MUMC",
    "static-camera": "SUMC",
    "follow": "MUMC",
    "stop-resume": "MUMC CSSRM",
    "jitter": "MUMC JCM",
    "scale-change": "MUMC SV",
    "wander": "MUMC",
}
WIDTH, HEIGHT = 384, 216


@pytest.mark.parametrize(
    ("seed", "names"),
    [(6, ["split-merge", "stop-resume"]), *(pytest.param(seed, EXPECTED, marks=pytest.mark.slow) for seed in range(6))],
)
def test_each_level_shows_its_attribute_and_defeats_a_still_box(tmp_path, seed, names):
    still_box_scores = []
    for name in names:
        codes = EXPECTED[name]
        sequence = uuct_sim.capture(
            name, tmp_path / name, seed=seed, size=(WIDTH, HEIGHT), layers=["seg"], progress=False
        )
        assert set(codes.split()) <= set(sequence.info.attributes) <= {*codes.split(), "SV"}, name

        assert None not in sequence.boxes(), name
        boxes = np.array(sequence.boxes())
        assert (boxes[:, :2] > 0).all(), name
        assert (boxes[:, 2:] < (WIDTH, HEIGHT)).all(), name
        still_box_scores.append(iou(boxes[0], boxes).mean())

        people = sequence.people()
        heights = (people["bottom"] - people["top"]) * 720 / HEIGHT
        assert heights.between(25, 120).mean() > 0.8, name
    assert np.mean(still_box_scores) < 0.35
