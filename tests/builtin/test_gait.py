import numpy as np
import pytest

from uuct_sim import load_level
from uuct_sim.scenario import Scenario
from uuct_sim.simulators.builtin.people import gait, skeleton

TIMELINE = [
    {"at": 0, "do": "walk"},
    {"at": 4, "do": "jog", "speed": 3.2},
    {"at": 10, "do": "stop"},
    {"at": 16, "do": "wander", "speed": 1.2},
]


@pytest.fixture(scope="module")
def motion():
    """Walkers, and a function from a point on a bone to its path as [frame][person][x, y, z]."""
    level = load_level("follow", people=12, overrides={"crowd.timeline": TIMELINE, "crowd.meander": 70})
    walkers = np.array([state.walkers for state in Scenario(level).states(0, 900)])
    joints, rng = skeleton.rest_joints(False, 0.2), np.random.default_rng(0)
    manners = np.array([gait.draw_manner(rng, child=False) for _ in range(12)], gait.MANNER)
    bones = np.array([gait.pose_people(frame, 0j, np.tile(joints, (12, 1, 1)), manners) for frame in walkers])
    return walkers, lambda bone, offset=(0, 0, 0): bones[:, :, bone] @ np.append(joints[bone] + offset, 1)


@pytest.mark.parametrize("foot", [skeleton.LEFT_FOOT, skeleton.RIGHT_FOOT])
def test_feet_neither_slide_nor_sink_while_starting_turning_and_stopping(motion, foot):
    walkers, path = motion
    side = int(foot == skeleton.RIGHT_FOOT)
    planted = (walkers["phase"] + side / 2) % 1 <= walkers["toe_off"][..., side]
    slides, heights = [], []
    for along in (skeleton.HEEL, skeleton.BALL):
        sole = path(foot, (along, 0, -skeleton.ANKLE_HEIGHT))
        touching = planted & (sole[..., 2] < 0.001)
        slides.append(np.linalg.norm(np.diff(sole, axis=0), axis=-1)[touching[1:] & touching[:-1]])
        heights.append(sole[..., 2])
    lowest, slides = np.minimum(*heights), np.concatenate(slides)
    assert lowest.min() > -0.001
    assert (lowest[planted] < 0.002).mean() > 0.999
    assert len(slides) > 4000
    assert np.percentile(slides, 99.9) < 0.002


def test_no_joint_pops(motion):
    _, path = motion
    assert np.abs(np.diff(path(skeleton.HEAD)[..., 2], axis=0)).max() < 0.07
    for bone in (skeleton.LEFT_FOOT, skeleton.RIGHT_HAND):
        assert np.linalg.norm(np.diff(path(bone), axis=0), axis=-1).max() * 30 < 10


def test_cadence_is_human_and_people_are_out_of_step(motion):
    walkers, _ = motion
    steps_a_minute = np.diff(walkers["phase"], axis=0) % 1 * 30 * 120
    assert 105 < steps_a_minute[:100].mean() < 125
    assert 155 < steps_a_minute[240:290].mean() < 170
    assert np.median(steps_a_minute[440:470]) == 0
    assert abs(np.exp(2j * np.pi * walkers["phase"][0]).mean()) < 0.5
