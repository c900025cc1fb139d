"""Plays a level forward, and hands out one small `State` a frame."""

import copy
import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.geometry import Pose
from uuct_sim.level import Level
from uuct_sim.scenario import footsteps
from uuct_sim.scenario.bystanders import Bystanders, Route
from uuct_sim.scenario.cast import Person, draw_cast
from uuct_sim.scenario.crowd import Crowd
from uuct_sim.scenario.flight import Uav
from uuct_sim.scenario.places.surroundings import FirstView, Surroundings

LEAD_IN_SECONDS = 2  # played before frame 0, so that it shows people in mid-stride
BUILT_REACH = 250  # metres, and more from higher up
STEPS_PER_SECOND = 30  # at least


@dataclass(frozen=True)
class State:
    """All that a frame shows."""

    index: int
    camera: Pose
    walkers: Array  # of `footsteps.WALKER`; person n has id n + 1
    sweep: tuple[Pose, Pose] | None = None  # the camera as the shutter opens and as it closes, unless that is instant

    @property
    def positions(self) -> Array:
        """x, y, z of the ground under each person."""
        places = self.walkers["place"]
        return np.column_stack([places.real, places.imag, np.zeros(len(places))])


def _rehearse(crowd: Crowd, seconds: float) -> Array:
    """Places that outline all the ground that the crowd will cover."""
    compass, outline = np.exp(1j * np.linspace(0, math.tau, 16, endpoint=False)), []
    while crowd.time < seconds + 1:
        places = crowd.as_subject().places
        outline.append(places[np.outer(compass, places).real.argmax(axis=1)])
        for _ in range(15):
            crowd.step(1 / 15)
    return np.concatenate(outline)


def _walk_route(crowd: Crowd, seconds: float, dt: float) -> Route:
    """Exactly where a crowd with no bystanders goes."""
    times, centres, headings, half_width = [], [], [], crowd.half_width
    while crowd.time < seconds + 1:
        times.append(crowd.time)
        centres.append(crowd.places[crowd.main].mean())
        headings.append(crowd.guide.heading)
        for _ in range(15):
            crowd.step(dt)
    return Route(np.array(times), np.array(centres), np.array(headings), half_width)


class _Playhead:
    def __init__(self, level: Level, cast: list[Person], surroundings: Surroundings, index: int) -> None:
        self.index = index
        self._frame_seconds = 1 / level.camera.fps
        self._substeps = math.ceil(STEPS_PER_SECOND / level.camera.fps)
        self._shutter = min(level.camera.shutter, self._frame_seconds)
        self._crowd = Crowd(level, surroundings, start_time=index * self._frame_seconds)
        self.route = np.zeros(0, complex)
        if level.bystander_ids or not surroundings.is_open:
            route = _walk_route(copy.deepcopy(self._crowd), level.duration, self._frame_seconds / self._substeps)
            self.route = route.centres
            if level.bystander_ids:
                self._crowd.add(Bystanders(level, route, surroundings))
        subject = self._crowd.as_subject()
        if level.uav.mode == "fixed" and level.uav.position is None:
            subject = subject._replace(places=_rehearse(copy.deepcopy(self._crowd), level.duration))
        self._uav = Uav(level, subject)
        self._walkers = footsteps.new_walkers([person.stature for person in cast])
        self._follow_with_feet()

    def advance_to(self, index: int) -> None:
        while self.index < index:
            for _ in range(self._substeps):
                self._crowd.step(self._frame_seconds / self._substeps)
                self._uav.step(self._crowd.as_subject(), self._frame_seconds / self._substeps)
            self._follow_with_feet()
            self.index += 1

    def play(self, stop: int) -> Iterator[State]:
        for index in range(self.index, stop):
            self.advance_to(index)
            time, half = index * self._frame_seconds, self._shutter / 2
            sweep = (self._uav.camera(time, -half), self._uav.camera(time, half)) if half else None
            yield State(index, self._uav.camera(time), self._walkers.copy(), sweep)

    def _follow_with_feet(self) -> None:
        footsteps.walk(self._walkers, self._crowd.places, self._crowd.headings, self._frame_seconds)


class Scenario:
    """A level in motion. Frames count from 0; the lead-in has negative numbers, from `first_index`."""

    def __init__(self, level: Level) -> None:
        self.cast = draw_cast(level)
        self._level = level
        self.first_index = -LEAD_IN_SECONDS * level.camera.fps
        self._surroundings = Surroundings(level, self._first_view() if level.place.kind != "none" else None)
        self._beginning = _Playhead(level, self.cast, self._surroundings, self.first_index)
        self._bookmark = copy.deepcopy(self._beginning)
        self._lock = threading.Lock()

    def _first_view(self) -> FirstView:
        """As it is on bare ground, which is near enough."""
        alone = self._level.model_copy(update={"bystanders": []})
        playhead = _Playhead(alone, self.cast[: alone.people], Surroundings(alone, bare=True), self.first_index)
        playhead.advance_to(0)
        (state,) = playhead.play(1)
        x, y, z = state.camera.position
        return FirstView(complex(x, y), -z, state.walkers["place"])

    def things(self) -> list[Array]:
        """What stands anywhere near the crowd's walk or the UAV's own points, plot by plot."""
        uav = self._level.uav
        corners = np.array([complex(point) for point in (*uav.waypoints, uav.position) if point], np.complex128)
        legs = [np.linspace(start, end, int(abs(end - start) / 50) + 2) for start, end in pairwise(corners)]
        highest = max(uav.altitude, *(change.altitude or 0 for change in uav.timeline), 0)
        route = np.concatenate([self._beginning.route, corners, *legs])
        return self._surroundings.things_near(route, BUILT_REACH + highest)

    def states(self, start: int, stop: int) -> Iterator[State]:
        """The same states for any split into ranges. Asking in rising order plays the gaps only once."""
        with self._lock:
            if start < self._bookmark.index:
                self._bookmark = copy.deepcopy(self._beginning)
            self._bookmark.advance_to(start)
            return copy.deepcopy(self._bookmark).play(stop)
