"""A level's place, plot by plot. A plot depends only on the seed and on where it is."""

from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.level import Level
from uuct_sim.randomness import generator
from uuct_sim.scenario.places import layouts
from uuct_sim.scenario.places.furnishing import PLACES
from uuct_sim.scenario.places.plot import Plot
from uuct_sim.scenario.places.things import KINDS, OBSTACLE

Cell = complex  # a plot's column and row
LARGE = 2.5  # metres from an obstacle's middle to its side; whole parties go round these together
NO_OBSTACLES = np.zeros(0, OBSTACLE)
MOST_SIGHT_LINES = 200
_HALF_SEA = 50_000.0


class FirstView(NamedTuple):
    """Where the camera and the crowd are in the first frame."""

    camera: complex
    altitude: float
    people: Array


def _in_the_way(things: Array, view: FirstView) -> Array:
    """Which things stand over a line of sight."""
    heights, radii = (np.array([kind.cover for kind in KINDS.values()])[things["kind"]] * things["scale"][:, None]).T
    people = view.people[:: len(view.people) // MOST_SIGHT_LINES + 1, None]
    under_top = (view.camera - people) * np.minimum(heights / view.altitude, 1) + 1e-9
    along = ((things["place"] - people) / under_top).real.clip(0, 1)
    return (np.abs(people + along * under_top - things["place"]) < radii).any(axis=0)


class Surroundings:
    def __init__(self, level: Level, first_view: FirstView | None = None, bare: bool = False) -> None:
        """Nothing that grows or is put up by chance hides the `first_view`, from which a tracker must start."""
        self._level, self._style, self._first_view = level, layouts.ground_style(level), first_view
        self._place = None if bare else PLACES.get(level.place.kind)
        self._origin = -complex(self._style.shift_x, self._style.shift_y)  # of the ground's pattern, in the world
        self._start = complex(level.crowd.path[0]) if level.crowd.path else 0j
        sea = (1j * (layouts.SHORE + 2 - _HALF_SEA), 1, _HALF_SEA, _HALF_SEA)
        self._everywhere = np.array([sea] * (level.place.kind == "beach"), OBSTACLE)
        self._plot = lru_cache(4096)(self._furnish)
        self._obstacles_in = lru_cache(256)(self._gather)

    def __deepcopy__(self, _: object) -> Self:
        return self  # it never changes

    @property
    def is_open(self) -> bool:
        return self._place is None

    def from_traffic(self, points: Array) -> Array:
        """Metres to the nearest road of a street; negative on one."""
        if self._style.kind != layouts.TOWN:
            return np.full(len(points), np.inf)
        return -layouts.lawn_and_road(self._style, points)[1]

    def obstacles_near(self, points: Array, reach: float) -> Array:
        """Those within `reach` of any point, and more. `reach` is less than half a plot."""
        if self._place is None:
            return NO_OBSTACLES
        corners = points[:, None] + reach * np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])
        return self._obstacles_in(tuple(np.unique(self._cells(corners)).tolist()))

    def things_near(self, points: Array, reach: float) -> list[Array]:
        """The things of each plot that has any, within `reach` of the points."""
        if self._place is None:
            return []
        size = self._place.plot_size
        columns, rows = (np.arange(-(count := int(reach / side) + 1), count + 1) for side in (size.real, size.imag))
        x, y = np.meshgrid(columns, rows)
        around = (x + 1j * y)[np.hypot(x * size.real, y * size.imag) < reach + abs(size)]
        cells = np.unique(np.unique(self._cells(points))[:, None] + around)
        return [things for things, _ in map(self._plot, cells.tolist()) if len(things)]

    def _cells(self, points: Array) -> Array:
        assert self._place is not None
        size, offsets = self._place.plot_size, points - self._origin
        return offsets.real // size.real + 1j * (offsets.imag // size.imag)

    def _furnish(self, cell: Cell) -> tuple[Array, Array]:
        assert self._place is not None
        size, rng = self._place.plot_size, generator(self._level.seed, "plot", int(cell.real), int(cell.imag))
        corner = self._origin + complex(cell.real * size.real, cell.imag * size.imag)
        plot = Plot(self._style, corner, size, self._start, self._level.place.clutter, rng)
        self._place.furnish(plot)
        things, obstacles = plot.contents
        if self._first_view is None:
            return things, obstacles
        removed = _in_the_way(things, self._first_view)
        return things[~removed], obstacles[~np.isin(obstacles["place"], things["place"][removed])]

    def _gather(self, cells: tuple[Cell, ...]) -> Array:
        return np.concatenate([self._everywhere, *(self._plot(cell)[1] for cell in cells)])


def large_ones(obstacles: Array) -> Array:
    return obstacles[np.minimum(obstacles["half_length"], obstacles["half_width"]) >= LARGE]
