import logging
import random

import numpy as np
import pandas as pd
import pytest

from tests.airsim.served import POSED, capture, heights, intercept, record, serving, tamper, target_is_whole
from uuct_sim import UuctError

REAL = POSED | {"uav.flight": "real", "uav.jitter": 0.03}


def stretch_steps(server, factor):
    def answer(name, arguments, real):
        return real(name, [arguments[0] * factor()] if name == "simContinueForTime" else arguments)

    intercept(server, answer)


def test_the_drone_is_armed_flown_and_released(tmp_path):
    with serving() as server:
        calls = record(server)
        flown = capture(server, tmp_path / "flown", REAL, frames=240)
        world = server.api.world
        assert (world.paused, world.drone.api_control) == (False, False)
        assert np.linalg.norm(world.drone.velocity) < 0.05
        assert world.cameras["0"].on_socket.rotation.magnitude() < 1e-5
    steps = ("enableApiControl", "armDisarm", "takeoff", "moveByVelocity", "hover")
    names = [name for name, _ in calls if name in steps]
    assert [name for name, after in zip(names, [*names[1:], ""], strict=True) if name != after] == [*steps, steps[0]]
    assert [name for name, _ in calls].count("simSetVehiclePose") < 6

    planned = capture(None, tmp_path / "planned", REAL | {"uav.flight": "posed"}, frames=240)
    lags = [np.linalg.norm(a.position - b.position) for a, b in zip(flown.cameras(), planned.cameras(), strict=True)]
    assert 0.01 < max(lags) < 0.7
    assert target_is_whole(flown)
    assert flown.info.attributes == ["MUMC"]
    assert np.nanmax(np.abs(heights(flown, 200)[flown.ids(200) == 0])) < 0.03


def test_uneven_steps_become_exactly_30_fps_with_the_repeats_counted(tmp_path, caplog):
    caplog.set_level(logging.INFO, "uuct_sim")
    rng = random.Random(1)
    with serving() as server:
        stretch_steps(server, lambda: 2.4 if rng.random() < 0.04 else rng.uniform(0.1, 1))
        sequence = capture(server, tmp_path, REAL, frames=150)
    times = pd.read_csv(tmp_path / "camera.csv")["time"].to_numpy()
    repeats = np.flatnonzero(np.diff(times) == 0)
    assert (len(times), times[0]) == (150, 0)
    assert np.abs(times * 30 - np.arange(150)).max() < 1.5
    assert np.abs(times * 30 - np.arange(150)).mean() > 0.1  # the simulator's times, not made-up ones
    assert sequence.info.repeated_frames == len(repeats) > 0
    assert f"{len(repeats)} of 150 frames repeat" in caplog.text
    assert all(np.array_equal(sequence.rgb(index), sequence.rgb(index + 1)) for index in repeats)


@pytest.mark.parametrize(("factor", "message"), [(3, "too slow for 30 FPS"), (None, "clock hardly advances")])
def test_a_capture_too_slow_to_be_video_fails(tmp_path, factor, message):
    def stop_the_clock(name, arguments, real):
        started = (tmp_path / "seg/000001.png").exists()
        return (None, None) if started and name == "simContinueForTime" else real(name, arguments)

    with serving() as server:
        stretch_steps(server, lambda: factor) if factor else intercept(server, stop_the_clock)
        with pytest.raises(UuctError, match=message):
            capture(server, tmp_path, REAL, frames=900)
        assert not server.api.world.drone.api_control
    assert len(list(tmp_path.glob("seg/*"))) < 100


def test_a_drone_that_cannot_fly_is_named(tmp_path):
    with serving(mode="ComputerVision") as server, pytest.raises(UuctError, match="needs a drone"):
        capture(server, tmp_path, REAL)
    with serving() as server:
        tamper(server, "armDisarm", lambda *_: setattr(server.api.world.drone, "armed", False))
        with pytest.raises(UuctError, match="did not take off"):
            capture(server, tmp_path, REAL)
