"""Plays a level forward, and hands out one small `State` a frame."""

import copy
import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.geometry import Pose
from uuct_sim.level import Level
from uuct_sim.scenario import footsteps
from uuct_sim.scenario.cast import Person, draw_cast
from uuct_sim.scenario.crowd import Crowd
from uuct_sim.scenario.flight import Uav

LEAD_IN_SECONDS = 2  # played before frame 0, so that it shows people in mid-stride
STEPS_PER_SECOND = 30  # at least


@dataclass(frozen=True)
class State:
    """All that a frame shows."""

    index: int
    camera: Pose
    walkers: Array  # of `footsteps.WALKER`; person n has id n + 1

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


class _Playhead:
    def __init__(self, level: Level, cast: list[Person], index: int) -> None:
        self.index = index
        self._frame_seconds = 1 / level.camera.fps
        self._substeps = math.ceil(STEPS_PER_SECOND / level.camera.fps)
        self._crowd = Crowd(level, start_time=index * self._frame_seconds)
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
            yield State(index, self._uav.camera(index * self._frame_seconds), self._walkers.copy())

    def _follow_with_feet(self) -> None:
        footsteps.walk(self._walkers, self._crowd.places, self._crowd.headings, self._frame_seconds)


class Scenario:
    """A level in motion. Frames count from 0; the lead-in has negative numbers, from `first_index`."""

    def __init__(self, level: Level) -> None:
        self.cast = draw_cast(level.seed, level.crowd.people)
        self.first_index = -LEAD_IN_SECONDS * level.camera.fps
        self._beginning = _Playhead(level, self.cast, self.first_index)
        self._bookmark = copy.deepcopy(self._beginning)
        self._lock = threading.Lock()

    def states(self, start: int, stop: int) -> Iterator[State]:
        """The same states for any split into ranges. Asking in rising order plays the gaps only once."""
        with self._lock:
            if start < self._bookmark.index:
                self._bookmark = copy.deepcopy(self._beginning)
            self._bookmark.advance_to(start)
            return copy.deepcopy(self._bookmark).play(stop)
