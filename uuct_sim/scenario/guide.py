"""The point that leads the crowd: along the level's path, or on a gently bending heading."""

import cmath
import math

import numpy as np

from uuct_sim.errors import UuctError
from uuct_sim.level.schema import Crowd
from uuct_sim.scenario import routing
from uuct_sim.scenario.motion import Wobble, at_most, facing, shortest_turn
from uuct_sim.scenario.places.surroundings import Surroundings, large_ones

ACCELERATION, BRAKING = 1.0, 1.8  # m/s²
TURNING_RADIUS = 3.5  # metres


def _is_clear(start: complex, way: complex, surroundings: Surroundings) -> bool:
    """Of buildings and other large obstacles."""
    points = start + way * np.linspace(0, 1, 8)
    return bool(routing.clearances(points, large_ones(surroundings.obstacles_near(points, 1))).min() > 0)


def _check_path(path: list[complex], surroundings: Surroundings) -> None:
    for number, point in enumerate(path):
        if not surroundings.is_open and not _is_clear(point, 0j, surroundings):
            raise UuctError(f"crowd.path.{number} lies inside a building or in water, for this seed. Move the point.")


class Guide:
    def __init__(self, crowd: Crowd, surroundings: Surroundings, rng: np.random.Generator) -> None:
        self._surroundings = surroundings
        self._path = [complex(point) for point in crowd.path]
        _check_path(self._path, surroundings)
        self._loop = crowd.loop
        self._next = 1
        self._course = math.radians(crowd.heading)
        self._meander = math.radians(crowd.meander)
        self._bends = Wobble(rng, 1, shortest=25, longest=70)
        self.start = self._path[0] if self._path else 0j
        self.position = self.start
        if self._path:
            self.heading = cmath.phase(next(point for point in self._path if point != self.start) - self.start)
        else:
            self.heading = self._free_heading(0)
        self.speed = 0.0
        self.wanted_speed = 0.0

    @property
    def velocity(self) -> complex:
        return self.speed * facing(self.heading)

    def step(self, time: float, dt: float) -> None:
        wanted_speed = self.wanted_speed
        if time >= 0:  # before the first frame the crowd only gets into its stride
            heading = self._path_heading() if self._path else self._free_heading(time)
            if heading is None:
                wanted_speed = 0.0
            else:
                heading += self._detour(heading)
                self.heading += at_most(shortest_turn(heading - self.heading), self.speed * dt / TURNING_RADIUS)
        self.speed += min(max(wanted_speed - self.speed, -BRAKING * dt), ACCELERATION * dt)
        self.position += self.velocity * dt

    def _detour(self, heading: float) -> float:
        """The turn that leads past a building in the way."""
        if self._surroundings.is_open:
            return 0.0
        if self._path:
            way = self._path[min(self._next, len(self._path) - 1)] - self.position
            if abs(way) < routing.PARTY_FORESIGHT and _is_clear(self.position, way, self._surroundings):
                return 0.0  # any building lies beyond the next point
        wish = facing(heading)
        return cmath.phase(routing.lead_round(self._surroundings, self.position, self.velocity, wish) / wish)

    def _free_heading(self, time: float) -> float:
        return self._course + self._meander * float(self._bends(time)[0])

    def _path_heading(self) -> float | None:
        """Towards the next point, or None at the end of the path."""
        if self._next == len(self._path):
            return None
        to_point = self._path[self._next] - self.position
        is_end = self._next == len(self._path) - 1 and not self._loop
        # A point inside the turning circle can only be circled, so passing it counts as reaching it.
        passed = abs(to_point) < 2 * TURNING_RADIUS and (to_point / facing(self.heading)).real < 0
        if passed or abs(to_point) < (0.5 if is_end else TURNING_RADIUS):
            self._next = (self._next + 1) % len(self._path) if self._loop else self._next + 1
            return self.heading
        return cmath.phase(to_point)
