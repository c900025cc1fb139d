"""Keeps track of the target from pictures, as a `Subject` for the UAV to follow."""

import cmath
import math
from collections import deque

import numpy as np
from scipy.spatial import cKDTree

from annotation import LiveTarget, find_sightings
from uuct_sim.frame import chests
from uuct_sim.geometry import Floats
from uuct_sim.level import Level
from uuct_sim.scenario.flight import NEAR_PART_METRES, Subject
from uuct_sim.scenario.motion import shortest_turn
from uuct_sim.simulators.airsim.locating import Picture
from uuct_sim.simulators.airsim.wire import MOST_IDS

VELOCITY_SPAN = 0.3  # seconds
SLOWEST_WALK = 0.5  # m/s; a slower crowd has no heading of its own
COASTING_SECONDS = 4.0  # for about this long, a target that has vanished is taken to walk on


def _as_complex(rows: Floats) -> Floats:
    return rows[:, 1] + 1j * rows[:, 2]


class Pilot:
    def __init__(self, level: Level, has_ids: bool, centre: complex, ground_z: float) -> None:
        self._shape, self._has_ids = (level.camera.height, level.camera.width), has_ids
        self.subject = Subject(0.0, centre, 0j, math.radians(level.crowd.heading), np.array([centre]))
        self.ground_z = ground_z
        self._recent: deque[tuple[float, Floats]] = deque()
        self.choose_again()

    def choose_again(self) -> None:
        """Take the largest group of the next picture as the target, as the ground truth does in frame 1."""
        self._target = LiveTarget(self._shape, MOST_IDS if self._has_ids else None)

    def see(self, picture: Picture, positions: Floats, time: float) -> None:
        box, last = self._target.see(find_sightings(picture.ids, self._has_ids)), self.subject
        points = chests(positions[:, 1:])
        members = positions[picture.intrinsics.shows_within(picture.camera, points, box)] if box else positions[:0]
        if len(members) == 0:
            seconds = max(time - last.time, 0)
            velocity, step = last.velocity * math.exp(-seconds / COASTING_SECONDS), last.velocity * seconds
            self.subject = Subject(time, last.centre + step, velocity, last.heading, last.places + step)
            return

        velocity, heading = self._velocity(members, time), last.heading
        if abs(velocity) > SLOWEST_WALK:
            heading += shortest_turn(cmath.phase(velocity) - heading)
        near = cKDTree(members[:, 1:3]).query(positions[:, 1:3])[0] < NEAR_PART_METRES
        centre = complex(_as_complex(members).mean())
        self.subject = Subject(time, centre, velocity, heading, _as_complex(positions[near]))
        self.ground_z = float(np.median(members[:, 3]))

    def _velocity(self, members: Floats, time: float) -> complex:
        """From the same people in two pictures, so that someone who joins or hides moves nothing."""
        while self._recent and not 0 < time - self._recent[0][0] <= VELOCITY_SPAN:
            if len(self._recent) == 1 and self._recent[0][0] < time:
                break
            self._recent.popleft()
        self._recent.append((time, members))
        then, before = self._recent[0]
        _, rows_before, rows_now = np.intersect1d(before[:, 0], members[:, 0], return_indices=True)
        if then == time or len(rows_now) == 0:
            return self.subject.velocity
        steps = _as_complex(members[rows_now]) - _as_complex(before[rows_before])
        return complex(np.median(steps.real), np.median(steps.imag)) / (time - then)
