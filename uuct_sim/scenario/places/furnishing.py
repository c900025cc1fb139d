"""What stands where in each place. Where the ground repeats, a plot is one period of it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.scenario.places import layouts
from uuct_sim.scenario.places.plot import Plot

NORTH, EAST, SOUTH, WEST = 0, 90, 180, 270


class Place(NamedTuple):
    plot_size: complex
    furnish: Callable[[Plot], None]
    tallest: float  # metres


def _plaza(plot: Plot) -> None:
    def paved(by: float) -> Callable[[Array], Array]:
        return lambda points: plot.lawn(points) < -by

    plot.scatter("fountain", 1, paved(6))
    plot.scatter("tree", 60, lambda points: plot.lawn(points) > 1.2, apart=5.5)
    plot.scatter("bush", 40, lambda points: plot.lawn(points) > 1.3)
    plot.line_lawns("bench", 20, into=-0.7, apart=5)
    plot.line_lawns("lamp", 16, into=-0.4, apart=13)
    plot.line_lawns("bin", 6, into=-0.5, apart=12)
    plot.scatter("stall", 12, paved(3), apart=8)
    plot.scatter("tree", 16, paved(4), apart=11)
    plot.scatter("lamp", 10, paved(4), apart=14)
    cafes = plot.rng.uniform(8, 50, (2, 2)) @ [1, 1j]
    plot.scatter("parasol", 200, lambda points: paved(1.5)(points) & (np.abs(points[:, None] - cafes).min(axis=1) < 6))


def _park(plot: Plot) -> None:
    plot.line_lawns("bench", 12, into=0.5, apart=11)
    plot.line_lawns("lamp", 24, into=0.3, apart=17)
    plot.line_lawns("bin", 4, into=0.5, apart=20)
    plot.scatter("tree", 40, lambda points: plot.lawn(points) > 1.5, apart=7)
    plot.scatter("bush", 24, lambda points: plot.lawn(points) > 1.5)


def _snow(plot: Plot) -> None:
    plot.scatter("cabin", 2, lambda points: plot.lawn(points) > 5, apart=25)
    plot.line_lawns("bench", 6, into=0.5, apart=15)
    plot.line_lawns("lamp", 18, into=0.3, apart=19)
    plot.scatter("conifer", 64, lambda points: plot.lawn(points) > 2.5)
    plot.scatter("snowman", 3, lambda points: plot.lawn(points) > 1)


def _street(plot: Plot) -> None:
    """A block of eight houses, with a wide pavement before it and cars along both kerbs."""
    first, front, road = layouts.BLOCK_X, layouts.BLOCK_Y, layouts.ROAD_Y
    plot.block(complex(first + 28, front + 12), 28, 12.15)  # one obstacle, so that nobody tries between houses
    for x in np.arange(first + 7, first + 56, 14):
        plot.put("house", complex(x, front + 6), WEST, solid=False)
        plot.put("house", complex(x, front + 18), EAST, solid=False)
    from_kerb = layouts.BAY_WIDTH / 2
    for x in np.arange(layouts.FIRST_BAY + layouts.BAY_LENGTH / 2, first + 54, layouts.BAY_LENGTH):
        plot.perhaps(0.7, "car", complex(x + plot.rng.uniform(-0.15, 0.15), road[0] + from_kerb), SOUTH)
        plot.perhaps(0.7, "car", complex(x + plot.rng.uniform(-0.15, 0.15), road[1] - from_kerb), NORTH)
    for y in np.arange(front - 2, front + 22, layouts.BAY_LENGTH):
        plot.perhaps(0.5, "car", complex(layouts.ROAD_X[1] - from_kerb, y), WEST)
    for number, x in enumerate(np.arange(first + 3, first + 56, 10.0)):
        plot.perhaps(0.75, "tree", complex(x, road[1] + 1.6))
        if number % 2:
            plot.put("lamp", complex(x + 5, road[1] + 1.3), WEST)
            plot.put("lamp", complex(x - 5, layouts.STREET.imag - 0.9), EAST)
        else:
            plot.perhaps(0.7, "bench", complex(x + 4, road[1] + 1.7), EAST)
            plot.perhaps(0.6, "bin", complex(x + 6.8, road[1] + 1.5))


def _sports_field(plot: Plot) -> None:
    middle, (half_length, half_width) = layouts.GROUNDS / 2, layouts.HALF_PITCH
    for end, looking in ((-1, NORTH), (1, SOUTH)):
        plot.put("goal", middle + end * (half_length + 0.75), looking)
        plot.put("shelter", middle + complex(end * 8, half_width + 1.9), WEST)
        for side, across in ((-1, EAST), (1, WEST)):
            plot.put("floodlight", middle + complex(end * 21, side * (half_width + 9.5)), across)
    plot.put("stand", middle + 1j * (half_width + 12), WEST)
    plot.perhaps(0.6, "stand", middle - 1j * (half_width + 12), EAST)

    def outside_track(points: Array) -> Array:
        return np.array([layouts.past_pitch(offset.real, offset.imag) for offset in points - middle]) > 9.5

    plot.scatter("tree", 130, outside_track, apart=7)
    plot.scatter("bench", 30, outside_track, apart=12, degrees=WEST)


def _beach(plot: Plot) -> None:
    def between(near: float, far: float) -> Callable[[Array], Array]:
        return lambda points: (near < (points + plot.corner).imag) & ((points + plot.corner).imag < far)

    walk_near, walk_far = layouts.BOARDWALK
    if 0 < (behind_walk := walk_far - plot.corner.imag) < 50:
        for x in np.arange(4, 58, 4.6):
            plot.perhaps(0.7 * (x < 30), "hut", complex(x, behind_walk + 2.2), WEST)  # in half of each plot
        for x in (10, 30, 50):
            plot.put("lamp", complex(x, behind_walk - 3.3), WEST)
    plot.scatter("sunbeds", 75, between(layouts.SHORE + 7, walk_near - 2), apart=5.5, degrees=WEST)
    plot.scatter("stall", 10, between(walk_near - 5, walk_near - 2), apart=15, degrees=WEST)
    plot.scatter("palm", 16, between(2, walk_near - 1), apart=6)
    plot.scatter("palm", 40, between(walk_far + 1, np.inf), apart=6)
    plot.scatter("bush", 24, between(walk_far + 2, np.inf))


PLACES = {
    "plaza": Place(57.6 + 57.6j, _plaza, tallest=10.5),
    "park": Place(60 + 60j, _park, tallest=10.5),
    "street": Place(layouts.STREET, _street, tallest=14),
    "sports-field": Place(layouts.GROUNDS, _sports_field, tallest=12.5),
    "beach": Place(60 + 60j, _beach, tallest=10.5),
    "snow": Place(60 + 60j, _snow, tallest=10.5),
}
