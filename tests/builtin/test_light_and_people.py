import datetime

import cv2
import numpy as np
import pytest

from uuct_sim import load_level
from uuct_sim.scenario import Scenario
from uuct_sim.scenario.cast import draw_cast
from uuct_sim.simulators.builtin.light import sun_position
from uuct_sim.simulators.builtin.people.figures import build_figures
from uuct_sim.simulators.builtin.people.wardrobe import SHADES, Material
from uuct_sim.simulators.builtin.simulator import BuiltinSimulator


def level_with(**keys):
    overrides = {key.replace("__", "."): value for key, value in keys.items()}
    return load_level("jitter", seed=2, size=(320, 180), people=6, overrides={"uav.altitude": 9} | overrides)


def frame_with(index=20, **keys):
    return next(BuiltinSimulator(level_with(**keys)).frames(index, index + 1))


def grey(frame):
    return cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2GRAY).astype(float)


@pytest.fixture(scope="module")
def plain():
    return frame_with()


@pytest.mark.parametrize(
    "key",
    [
        "light__time=17",
        "light__overcast=1",
        "light__fog=0.6",
        "camera__shutter=0.02",
        "camera__noise=6",
        "camera__exposure_drift=2",
    ],
)
def test_light_and_camera_change_the_colour_and_nothing_else(plain, key):
    name, value = key.split("=")
    frame = frame_with(**{name: float(value)})
    assert np.abs(grey(frame) - grey(plain)).mean() > 0.5
    assert np.array_equal(frame.ids, plain.ids)
    assert np.array_equal(frame.depth_cm, plain.depth_cm)
    assert np.array_equal(frame.extents, plain.extents, equal_nan=True)
    assert np.array_equal(frame.camera.quaternion, plain.camera.quaternion)


@pytest.mark.parametrize("written", [17.5, "17:30", datetime.time(17, 30)])
def test_a_time_may_be_written_as_on_a_clock(written):
    assert level_with(light__time=written).light.time == 17.5


def test_the_sun_rises_in_the_east_and_stands_in_the_south_at_noon():
    positions = [sun_position(level_with(light__time=time).light) for time in (6, "Noon", 18)]
    assert np.abs(np.array(positions)) == pytest.approx(np.array([[0, 90], [42.36, 180], [0, 90]]), abs=0.01)
    assert positions[0][1] > 0 > positions[2][1]


def test_dusk_is_dark_and_fog_thickens_with_distance(plain):
    assert grey(frame_with(light__time="dusk")).mean() < 0.5 * grey(plain).mean()
    foggy = grey(frame_with(light__fog=0.8, uav__pitch=25))
    assert foggy[:20].std() < 0.5 * foggy[-20:].std()


def test_noise_has_the_stated_strength_and_is_new_in_each_frame():
    noises = [
        grey(frame_with(index, camera__noise=6, ground__kind="beach")) - grey(frame_with(index, ground__kind="beach"))
        for index in (3, 4)
    ]
    assert noises[0].std() == pytest.approx(6 * 0.92, rel=0.05)  # grey averages away some of the channels' own noise
    assert abs(noises[0].mean()) < 0.1
    assert abs(np.corrcoef(noises[0].ravel(), noises[1].ravel())[0, 1]) < 0.02


@pytest.mark.parametrize("index", [5, 33])
def test_blur_is_the_mean_of_the_pictures_taken_while_the_shutter_is_open(index):
    keys = {"uav__jitter": 3, "ground__kind": "plaza"}
    simulator, shutter = BuiltinSimulator(level_with(**keys)), 1 / 40
    (state,) = simulator._scenario.states(index, index + 1)
    instants = []
    for moment in np.linspace(-0.47, 0.47, 15) * shutter:
        sweep = next(
            Scenario(level_with(camera__shutter=2 * abs(moment) or 1e-9, **keys)).states(index, index + 1)
        ).sweep
        moved = type(state)(index, sweep[int(moment > 0)], state.walkers)
        instants.append(grey(next(simulator._render([moved], True))))
    truth, inner = np.mean(instants, axis=0), np.s_[10:-10, 10:-10]
    blurred, sharp = grey(frame_with(index, camera__shutter=shutter, **keys)), grey(frame_with(index, **keys))
    assert np.abs(blurred - truth)[inner].mean() < 0.4 * np.abs(sharp - truth)[inner].mean()


def test_children_are_short_and_leave_the_adults_as_they_were():
    adults, mixed = (draw_cast(level_with(crowd__children=share), at_least=200) for share in (0, 0.3))
    children = [person for person in mixed if person.child]
    assert 45 < len(children) < 75
    assert max(child.stature for child in children) < 1.5
    assert all(person == adult for person, adult in zip(mixed, adults, strict=True) if not person.child)


def test_a_uniform_is_one_colour_and_lookalikes_copy_the_crowd():
    level = level_with(bystanders=[{"people": 4, "lookalike": True}, {"people": 3, "uniform": "red"}])
    figures = build_figures(level.seed, draw_cast(level), level.ground_kind)
    tops = figures.palettes[:, Material.TOP * len(SHADES) + 10]
    assert np.array_equal(figures.palettes[6:10], figures.palettes[:4])
    assert np.array_equal(figures.spans[6:10], figures.spans[:4])
    assert (len(set(tops[:6])), len(set(tops[10:]))) == (6, 1)
    assert tops[10] & 0xFFFF > 3 * (tops[10] >> 16 & 0xFFFF)
