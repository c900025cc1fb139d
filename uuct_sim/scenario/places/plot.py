"""One cell of a place's endless plan, while things are being put on it."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.scenario.motion import facing
from uuct_sim.scenario.places.layouts import GroundStyle, lawn_and_road
from uuct_sim.scenario.places.things import KIND_NAMES, KINDS, OBSTACLE, THING

AISLE = 1.3  # metres between footprints, so that people can pass between any two
OPEN_START = 8.0  # metres around the crowd's start in which nothing is scattered
Where = Callable[[Array], Array]


class Plot:
    """Points count from the plot's corner. `clutter` scales how many things are scattered or left to chance."""

    def __init__(
        self,
        style: GroundStyle,
        corner: complex,
        size: complex,
        start: complex,
        clutter: float,
        rng: np.random.Generator,
    ) -> None:
        self.rng, self.corner = rng, corner
        self._style, self._size, self._start, self._clutter = style, size, start - corner, clutter
        self._things: list[tuple[object, ...]] = []
        self._obstacles: list[tuple[complex, complex, float, float]] = []

    @property
    def contents(self) -> tuple[Array, Array]:
        """Its things and obstacles, in the world."""
        things, obstacles = np.array(self._things, THING), np.array(self._obstacles, OBSTACLE)
        things["place"] += self.corner
        obstacles["place"] += self.corner
        return things, obstacles

    def lawn(self, points: Array) -> Array:
        """Metres into a lawn; negative outside."""
        return lawn_and_road(self._style, points + self.corner)[0]

    def block(self, middle: complex, half_x: float, half_y: float) -> None:
        self._obstacles.append((middle, 1, half_x, half_y))

    def put(self, name: str, point: complex, degrees: float = 0, solid: bool = True) -> None:
        kind = KINDS[name]
        turn, scale = round(degrees / 360 * kind.turns) % kind.turns, self.rng.uniform(*kind.scales)
        variant = self.rng.integers(kind.variants)
        self._things.append((point, scale, self.rng.random(), KIND_NAMES.index(name), variant, turn))
        if solid:
            ahead = facing(math.tau * turn / kind.turns)
            self._obstacles.append((point, ahead, scale * kind.half_length, scale * kind.half_width))

    def perhaps(self, chance: float, name: str, point: complex, degrees: float = 0) -> None:
        if self.rng.random() < chance * self._clutter:
            self.put(name, point, degrees)

    def scatter(self, name: str, tries: int, where: Where, apart: float = 0, degrees: float | None = None) -> None:
        """Try random points, and keep those that `where` accepts and that have room, `apart` from each other."""
        points = self._random_points(tries)
        points = points[where(points)]
        for index in self._with_room(name, points, apart):
            self.put(name, complex(points[index]), self.rng.uniform(0, 360) if degrees is None else degrees)

    def line_lawns(self, name: str, tries: int, into: float, apart: float) -> None:
        """Along the lawns' edges, `into` metres inside them, facing out."""
        points = self._random_points(tries)
        for _ in range(3):  # Newton's method, since the distances are only roughly true
            depths = self.lawn(points)
            slopes = (self.lawn(points + 0.01) - depths + 1j * (self.lawn(points + 0.01j) - depths)) / 0.01
            points = points + (into - depths) * slopes / (np.abs(slopes) ** 2 + 1e-6)
        on_edge = np.abs(self.lawn(points) - into) < 0.1
        points, outwards = points[on_edge], np.angle(-slopes[on_edge], deg=True)
        for index in self._with_room(name, points, apart):
            self.put(name, complex(points[index]), outwards[index])

    def _with_room(self, name: str, points: Array, apart: float) -> Iterator[int]:
        """One at a time, since what is put on each takes room from the rest."""
        kept = list[complex]()
        for index, point in enumerate(points.tolist()):
            if all(abs(point - other) >= apart for other in kept) and self._has_room(name, point):
                kept.append(point)
                yield index

    def _random_points(self, tries: int) -> Array:
        x, y = self.rng.random((2, round(tries * self._clutter)))
        return x * self._size.real + 1j * y * self._size.imag

    def _has_room(self, name: str, point: complex) -> bool:
        kind = KINDS[name]
        radius = kind.scales[1] * math.hypot(kind.half_length, kind.half_width)
        to_far_corner = self._size - point
        from_border = min(point.real, point.imag, to_far_corner.real, to_far_corner.imag)
        if from_border < radius + AISLE / 2 or abs(point - self._start) < OPEN_START + radius:
            return False
        for place, ahead, half_length, half_width in self._obstacles:
            local = (point - place) / ahead
            if max(abs(local.real) - half_length, abs(local.imag) - half_width) < radius + AISLE:
                return False
        return True
