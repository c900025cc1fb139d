"""Parked cars: a hatchback, a saloon, an estate and a van."""

from itertools import product
from typing import NamedTuple

import numpy as np

from uuct_sim.simulators.builtin.scenery.sketch import BLACK, GLASS, OWN, STEEL, Paint, Sketch

HEADLAMP, TAIL_LAMP = Paint((0.6, 0.62, 0.62)), Paint((0.3, 0.012, 0.012))


class _Shape(NamedTuple):
    half_length: float
    waist: float  # the height of the bonnet
    roof: float
    cabin: tuple[float, float, float, float]  # x of the rear window's foot and top, and the windscreen's top and foot


_SHAPES = (
    _Shape(2.0, 0.92, 1.46, (-1.86, -1.4, 0.25, 1.05)),
    _Shape(2.28, 0.9, 1.42, (-1.62, -0.92, 0.3, 1.12)),
    _Shape(2.25, 1.02, 1.64, (-2.13, -1.78, 0.38, 1.1)),
    _Shape(2.3, 1.1, 1.95, (-2.2, -2.14, 0.9, 1.55)),
)
HALF_WIDTH = 0.88


def _mirrored(points: list[tuple[float, float, float]]) -> list[tuple[float, float, float]]:
    return [(x, side * y, z) for (x, y, z), side in product(points, (-1, 1))]


def car(variant: int, rng: np.random.Generator) -> Sketch:
    sketch, (half, waist, roof, (rear_foot, rear_top, front_top, front_foot)) = Sketch(), _SHAPES[variant]
    body = []
    for x, width, top in (
        (-half, 0.72, waist - 0.14),
        (-half + 0.12, 0.92, waist - 0.02),
        (-half + 0.55, 1, waist),
        (front_foot, 1, waist),
        (half - 0.45, 0.97, waist - 0.09),
        (half - 0.12, 0.85, waist - 0.18),
        (half, 0.6, waist - 0.3),
    ):
        y = width * HALF_WIDTH
        body += [
            (x, y - 0.05, 0.22),
            (x, y, 0.42),
            (x, y, top - 0.18),
            (x, y - 0.09, top - 0.03),
            (x, 0.45 * y, top + 0.01),
        ]
    sketch.hull(_mirrored(body), OWN)

    sill, eaves = HALF_WIDTH - 0.08, HALF_WIDTH - 0.25
    feet = [(rear_foot, sill - 0.05, waist - 0.04), (front_foot - 0.14, sill, waist - 0.04)]
    tops = [(rear_top, eaves, roof - 0.05), (front_top, eaves, roof - 0.05)]
    sketch.hull(_mirrored([*feet, *tops, (front_foot, 0.4, waist - 0.02)]), GLASS, top=GLASS.times(1.9))
    crown = [(rear_top + 0.25, eaves - 0.2, roof), (front_top - 0.25, eaves - 0.2, roof)]
    sketch.hull(_mirrored([*((x, y + 0.02, z - 0.01) for x, y, z in tops), *crown]), OWN)
    if variant == 3:  # a van has no windows behind its doors
        hold = [(-2.24, sill + 0.02, waist - 0.1), (0.1, sill + 0.03, waist - 0.1)]
        sketch.hull(_mirrored([*hold, (-2.2, eaves + 0.06, roof - 0.03), (0.1, eaves + 0.06, roof - 0.03)]), OWN)

    middle = (rear_top + front_top) / 2 + 0.1
    pillars = [*zip(feet, tops, strict=True), ((middle, sill, waist - 0.04), (middle, eaves, roof - 0.05))]
    for side in (-1, 1):
        flip = np.array([1, side, 1])
        for foot, head in pillars:
            sketch.pole(foot * flip, head * flip, 0.05, OWN, sides=4)
        for x in (-half + 0.78, half - 0.85):
            sketch.pole((x, side * 0.62, 0.34), (x, side * 0.9, 0.34), 0.35, BLACK, sides=12)
            sketch.pole((x, side * 0.88, 0.34), (x, side * 0.915, 0.34), 0.21, STEEL, sides=10)
        sketch.box((front_foot - 0.36, side * 0.82, waist), (front_foot - 0.26, side * 0.99, waist + 0.11), OWN)
        sketch.box((half - 0.34, side * 0.42, waist - 0.3), (half - 0.07, side * 0.75, waist - 0.16), HEADLAMP)
        sketch.box((-half - 0.005, side * 0.4, waist - 0.25), (-half + 0.16, side * 0.76, waist - 0.1), TAIL_LAMP)
    sketch.box((half - 0.1, -0.4, 0.3), (half + 0.015, 0.4, waist - 0.36), BLACK)
    sketch.box((-half - 0.015, -0.25, 0.48), (-half + 0.1, 0.25, 0.6), HEADLAMP)
    return sketch
