import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from annotation import measure_attributes
from annotation.attributes import jitter_degrees

STEADY = np.tile([0, 0, 10, 10], (90, 1))


def measure(boxes=STEADY, part_rejoined=False, part_left_view=False, **evidence):
    return measure_attributes(
        30, np.array(boxes), part_rejoined=part_rejoined, part_left_view=part_left_view, **evidence
    )


def yawing(degrees):
    return Rotation.from_euler("z", np.asarray(degrees)[:, None], degrees=True).as_quat(
        canonical=True, scalar_first=True
    )


def test_without_evidence_nothing_is_claimed():
    assert measure() == []
    assert measure(camera_positions=np.zeros((90, 3))) == []
    assert measure(camera_positions=np.zeros((90, 3)), target_speeds=np.full(90, np.nan)) == []


def test_parts_give_csmo_and_csdov():
    assert (measure(part_rejoined=True), measure(part_left_view=True)) == (["CSMO"], ["CSDOV"])


@pytest.mark.parametrize(("metres", "speed", "codes"), [(0.49, 1, ["SUMC"]), (0.51, 1, ["MUMC"]), (9, 0.1, [])])
def test_a_moving_crowd_is_sumc_or_mumc(metres, speed, codes):
    out_and_back = np.outer(np.sin(np.linspace(0, np.pi, 91)), [0, 0, metres])
    assert measure(camera_positions=out_and_back, target_speeds=np.full(91, speed)) == codes


@pytest.mark.parametrize(
    ("speeds", "holds"),
    [
        ([1] * 9 + [0.1] * 30 + [1] * 9, True),
        ([1] * 9 + [0.1] * 29 + [1] * 9, False),
        ([1] * 9 + [0.3] * 60 + [1] * 9, False),
        ([1] * 9 + [0.1] * 60 + [0.4] * 9, False),
        ([0.1] * 60 + [1] * 40, False),
        ([1] * 9 + [np.nan] * 60 + [1] * 9, False),
    ],
)
def test_cssrm_needs_a_still_second_between_walks(speeds, holds):
    assert measure(target_speeds=np.array(speeds)) == ["CSSRM"] * holds


def test_jitter_is_the_rms_of_shaking_and_not_of_panning():
    frames = np.arange(314)
    shake, pan = np.sqrt(2) * np.sin(2 * np.pi * frames / 5), 2.0 * frames
    assert jitter_degrees(yawing(pan), 30) < 1e-4
    assert jitter_degrees(yawing(pan + 0.7 * shake), 30) == pytest.approx(0.7, rel=0.01)
    assert measure(camera_quaternions=yawing(0.31 * shake)) == ["JCM"]
    assert measure(camera_quaternions=yawing(0.29 * shake)) == []


@pytest.mark.parametrize(("height", "holds"), [(20, False), (21, True), (5, False), (4, True), (0, False)])
def test_sv_compares_visible_areas_with_the_first(height, holds):
    assert measure([[0, 0, 10, 10], [0, 0, 10, height]]) == ["SV"] * holds
