import numpy as np
import pytest

from annotation.attributes import jitter_degrees
from uuct_sim import load_level
from uuct_sim.geometry import Intrinsics
from uuct_sim.scenario import Scenario


def fly(name="follow", seconds=None, **arguments):
    level = load_level(name, **arguments)
    states = list(Scenario(level).states(0, level.frames if seconds is None else seconds * 30))
    return level, states, np.array([state.camera.position for state in states])


def share_in_view(level, state):
    camera = level.camera
    projection = Intrinsics.from_fov(camera.width, camera.height, camera.fov).projection(state.camera)
    feet_and_heads = np.vstack([state.positions, state.positions - [0, 0, 1.8]])
    x, y, depth = projection[:, :3] @ feet_and_heads.T + projection[:, 3:]
    return np.mean((x > 0) & (x < camera.width * depth) & (y > 0) & (y < camera.height * depth))


@pytest.mark.parametrize(
    ("name", "people", "overrides"),
    [
        ("follow", 1, {"uav.altitude": 3}),
        ("follow", 400, {}),
        ("follow", 30, {"uav.pitch": 90, "uav.altitude": 8}),
        ("follow", 30, {"uav.pitch": 8, "uav.altitude": 4}),
        ("follow", 30, {"camera.width": 360, "uav.roll": 30, "camera.fov": 30}),
        ("stop-resume", 60, {"uav.altitude": 5}),
        ("jitter", 150, {}),
        ("scale-change", 100, {}),
        ("split-merge", 120, {}),
        ("wander", 200, {}),
        ("static-camera", 150, {}),
    ],
)
def test_the_crowd_stays_in_view(name, people, overrides):
    level, states, _ = fly(name, seed=people, people=people, overrides=overrides)
    assert min(share_in_view(level, state) for state in states[::5]) == 1


@pytest.mark.parametrize("name", ["follow", "scale-change", "split-leave", "wander"])
def test_the_uav_has_inertia(name):
    _, _, places = fly(name, seed=11)
    assert 1 < np.linalg.norm(np.diff(places, axis=0), axis=1).max() * 30 < 16
    assert np.linalg.norm(np.diff(places, 2, axis=0), axis=1).max() * 900 < 8


def test_a_fixed_camera_has_exactly_the_pose_that_it_was_given():
    uav = {"mode": "fixed", "position": {"x": -9, "y": 4}, "altitude": 12, "pitch": 30, "yaw": 90, "jitter": 0}
    _, states, places = fly(seconds=2, overrides={"uav": uav, "crowd.meander": 0})
    assert (places == [-9, 4, -12]).all()
    assert states[-1].camera.rotation.apply([1, 0, 0]) == pytest.approx([0, np.sqrt(3) / 2, 0.5])


def test_an_orbit_turns_at_its_rate():
    _, states, places = fly("wander", 30, overrides={"uav.orbit_rate": -6, "uav.drift": 0})
    from_crowd = places - [state.positions.mean(axis=0) for state in states]
    angles = np.unwrap(np.arctan2(from_crowd[:, 1], from_crowd[:, 0]))
    assert np.degrees(angles[-1] - angles[0]) == pytest.approx(-180, abs=8)


def test_waypoints_and_altitudes_are_flown_while_looking_at_the_crowd():
    route = [{"x": -20, "y": 0}, {"x": 0, "y": 25}, {"x": 40, "y": 20}]
    uav = {
        "mode": "waypoints",
        "waypoints": route,
        "speed": 4,
        "altitude": 15,
        "timeline": [{"at": 10, "altitude": 30}],
    }
    level, states, places = fly(seconds=30, people=10, overrides={"uav": uav})
    assert np.linalg.norm(places[:, :2] - [0, 25], axis=1).min() < 3
    assert places[[0, -1]] == pytest.approx(np.array([[-20, 0, -15], [40, 20, -30]]), abs=0.1)
    assert np.linalg.norm(np.diff(places[:, :2], axis=0), axis=1).max() * 30 <= 4.001
    assert min(share_in_view(level, state) for state in states[::5]) == 1


@pytest.mark.parametrize("jitter", [0.5, 2])
def test_jitter_measures_as_about_what_was_asked(jitter):
    _, states, _ = fly(seconds=20, people=3, overrides={"uav.jitter": jitter})
    measured = jitter_degrees(np.array([state.camera.quaternion for state in states]), 30)
    assert measured == pytest.approx(jitter, rel=0.2)
