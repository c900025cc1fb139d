"""AirSim as a `Simulator`: a crowd and a vehicle, stepped together, with every frame checked."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from uuct_sim.errors import UuctError
from uuct_sim.frame import MOST_REPEATS, Frame
from uuct_sim.level import Level
from uuct_sim.simulators.abilities import require_able
from uuct_sim.simulators.airsim.camera import NoGoodFrame
from uuct_sim.simulators.airsim.images import ALL_LAYERS, Shot, StaleFrame
from uuct_sim.simulators.airsim.locating import Picture
from uuct_sim.simulators.airsim.posed_crowd import PosedCrowd
from uuct_sim.simulators.airsim.session import Session
from uuct_sim.simulators.airsim.stage import Stage
from uuct_sim.simulators.airsim.unreal_crowd import UnrealCrowd
from uuct_sim.simulators.airsim.weather import set_light
from uuct_sim.simulators.sensor import Sensor

NOTICEABLE_MOVE = 0.02  # metres
NOTICEABLE_PIXELS = 100  # of people; fewer might move without changing the picture
EXTRA_STEPS = 2
log = logging.getLogger(__name__)


@contextmanager
def visit(url: str, level: Level, timeout: float) -> Iterator[Session]:
    """The level's map, paused. However the block ends, the simulator is left running and as it was found."""
    require_able("airsim", level)
    with closing(Session(url, timeout)) as session:
        if level.unreal.map:
            session.load_map(level.unreal.map)
        session.pause()
        set_light(session, level.light)
        yield session


@contextmanager
def connect(url: str, level: Level, timeout: float) -> Iterator["AirSimSimulator"]:
    with visit(url, level, timeout) as session:
        yield AirSimSimulator(Stage(session, level))


class _Taken(NamedTuple):
    stamp: int
    picture: Picture


class AirSimSimulator:
    independent_frames = has_extents = False

    def __init__(self, stage: Stage) -> None:
        self._stage, self._fps = stage, stage.level.camera.fps
        self._crowd = (PosedCrowd if stage.level.crowd.driver == "posed" else UnrealCrowd)(stage)
        self.intrinsics, self.people = stage.camera.intrinsics, self._crowd.people
        self.has_ids, self.positions = self._crowd.has_ids, self._crowd.positions
        self.bystanders, self._sensor = stage.level.bystander_ids, Sensor(stage.level)
        self._last: _Taken | None = None

    def frames(self, start: int, stop: int) -> Iterator[Frame]:
        """Can be played once. Each slot gets the picture that is nearest to it in time."""
        repeats, last_time = 0, None
        for frame in islice(resample(self._pictures(), self._fps), stop):
            repeats += frame.time == last_time
            last_time = frame.time
            # A second's grace, unless the whole video is so short that it would be too much.
            if repeats > MOST_REPEATS * min(frame.index + 1 + 10 * self._fps, stop):
                raise UuctError(
                    f"The simulator is too slow for {self._fps} FPS: {repeats} of the first {frame.index + 1} frames "
                    'would be repeats. Lower camera.fps, keep "ClockSpeed" at 1, or use uav.flight = "posed".'
                )
            if frame.index >= start:
                yield replace(frame, colour=self._sensor.develop(frame.colour, frame.index))
        if self._stage.level.uav.flight == "real":
            log.info("%d of %d frames repeat the one before, to keep exactly %d FPS.", repeats, stop, self._fps)

    def _pictures(self) -> Iterator[Frame]:
        """Endless. A frame's index is its slot, and slots that the game ran past are missing."""
        crowd, vehicle, slot = self._crowd, self._stage.vehicle, self._crowd.first_slot
        while True:
            crowd.pose_people(slot)
            reached = vehicle.advance(crowd.camera_at(slot), slot)
            if reached != slot:
                crowd.pose_people(reached)
            if crowd.needs_picture(reached):
                crowd.greet_newcomers()
                picture = self._take()
                positions = crowd.observe(picture, reached, vehicle.time)
                if reached >= 0:
                    yield Frame(
                        reached, vehicle.time, picture.camera, picture.colour, picture.ids, picture.depth_cm, positions
                    )
            slot = reached + 1

    def _take(self) -> Picture:
        steps_left = EXTRA_STEPS
        while True:
            try:
                self._last = self._stage.camera.shoot(ALL_LAYERS, self._fresh)
                return self._last.picture
            except NoGoodFrame as error:
                if steps_left == 0 or not isinstance(error.__cause__, StaleFrame):
                    raise
                steps_left -= 1
                self._stage.vehicle.step_again()

    def _fresh(self, shot: Shot) -> _Taken:
        """A picture that equals the last may be a still scene. It is stale if time stood, or something moved."""
        picture = self._stage.decode(shot)
        if self._last is not None:
            stamp, last = self._last
            moved = np.linalg.norm(picture.camera.position - last.camera.position) > NOTICEABLE_MOVE
            if shot.stamp < stamp or (shot.stamp == stamp and np.array_equal(picture.ids, last.ids)):
                raise StaleFrame("time did not advance")
            must_differ = (moved or self._crowd.all_moving) and np.count_nonzero(picture.ids) > NOTICEABLE_PIXELS
            if must_differ and np.array_equal(picture.colour, last.colour):
                raise StaleFrame("the camera or the crowd was moved, but the picture is the same as before")
        return _Taken(shot.stamp, picture)


def resample(frames: Iterator[Frame], fps: int) -> Iterator[Frame]:
    """Fill each missing index with the frame before or after it, whichever is nearer in time."""
    last = next(frames)
    yield last
    for frame in frames:
        for index in range(last.index + 1, frame.index):
            yield replace(last if index / fps - last.time <= frame.time - index / fps else frame, index=index)
        yield (last := frame)
