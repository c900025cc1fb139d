"""The small things of streets, parks, beaches and sports grounds."""

from itertools import pairwise, product

import numpy as np

from uuct_sim.simulators.builtin.scenery.grain import Grain
from uuct_sim.simulators.builtin.scenery.sketch import (
    BLACK,
    CONCRETE,
    IRON,
    OWN,
    SNOW,
    STEEL,
    WHITE,
    WOOD,
    Paint,
    Sketch,
    ring,
)

LAMP = Paint((0.7, 0.62, 0.45), glows=True)
WATER, NET = Paint((0.05, 0.15, 0.17), Grain.GRAVEL), Paint((0.5, 0.5, 0.48))
PRODUCE = ((0.5, 0.06, 0.03), (0.6, 0.27, 0.03), (0.12, 0.26, 0.04), (0.55, 0.45, 0.06), (0.16, 0.04, 0.1))
Rng = np.random.Generator


def lamp(variant: int, rng: Rng) -> Sketch:
    sketch = Sketch()
    sketch.pole((0, 0, 0), (0, 0, 0.9), 0.11, IRON, tip=0.085, sides=8)
    sketch.pole((0, 0, 0.9), (0, 0, 5.2), 0.065, IRON, tip=0.045, sides=8)
    sketch.pole((0, 0, 5.15), (0.75, 0, 5.55), 0.04, IRON)
    sketch.hull([*product((0.6, 1.4), (-0.16, 0.16), [5.52]), *product((0.7, 1.25), (-0.09, 0.09), [5.66])], STEEL)
    sketch.box((0.72, -0.15, 5.4), (1.36, 0.15, 5.52), LAMP)
    return sketch


def floodlight(variant: int, rng: Rng) -> Sketch:
    sketch = Sketch()
    sketch.pole((0, 0, 0), (0, 0, 11.6), 0.2, STEEL, tip=0.09, sides=8)
    for z in (11.0, 11.7):
        sketch.box((-0.05, -1.1, z), (0.05, 1.1, z + 0.1), STEEL)
        for y in (-0.95, -0.25, 0.45):
            sketch.box((0.05, y, z - 0.1), (0.35, y + 0.5, z + 0.35), IRON)
            sketch.pane(0.36, (y + 0.04, y + 0.46), (z - 0.06, z + 0.31), LAMP)
    return sketch


def bench(variant: int, rng: Rng) -> Sketch:
    sketch = Sketch()
    for x in (-0.16, -0.005, 0.15):
        sketch.box((x, -0.92, 0.43), (x + 0.13, 0.92, 0.47), WOOD.times(rng.uniform(0.85, 1.15)))
    for x, z in ((-0.24, 0.56), (-0.28, 0.73)):
        sketch.box((x, -0.92, z), (x + 0.04, 0.92, z + 0.13), WOOD.times(rng.uniform(0.85, 1.15)))
    for y in (-0.8, 0.74):
        sketch.box((0.18, y, 0), (0.25, y + 0.06, 0.64), IRON)
        sketch.box((-0.32, y, 0), (-0.25, y + 0.06, 0.86), IRON)
        sketch.box((-0.28, y, 0.6), (0.25, y + 0.06, 0.65), IRON)
    return sketch


def litter_bin(variant: int, rng: Rng) -> Sketch:
    sketch = Sketch()
    sketch.hull(np.vstack([ring(0.22, 0, 10), ring(0.26, 0.85, 10)]), Paint((0.03, 0.06, 0.045)), top=STEEL)
    sketch.panel(ring(0.18, 0.86, 10), BLACK)
    return sketch


def awning(
    sketch: Sketch,
    ys: tuple[float, float],
    ridge: tuple[float, float],
    edge: tuple[float, float],
    paints: tuple[Paint, Paint],
) -> None:
    """Striped cloth that slopes from `ridge` to `edge`, each an x and a z, and hangs down a little there."""
    for number, (left, right) in enumerate(pairwise(np.linspace(*ys, round((ys[1] - ys[0]) / 0.4) // 2 * 2 + 2))):
        for (x, z), (far_x, far_z) in pairwise([ridge, edge, (edge[0], edge[1] - 0.18)]):
            sketch.sheet([(x, left, z), (far_x, left, far_z), (far_x, right, far_z), (x, right, z)], paints[number % 2])


def stall(variant: int, rng: Rng) -> Sketch:
    sketch = Sketch()
    sketch.box((-0.65, -1.4, 0), (0.65, 1.4, 0.85), WOOD._replace(grain=Grain.BOARDS))
    for x, y in product((-0.6, 0.04), np.arange(-1.33, 1.2, 0.54)):
        produce = Paint(PRODUCE[rng.integers(len(PRODUCE))], Grain.GRAVEL)
        sketch.box((x, y, 0.85), (x + 0.56, y + 0.48, 1.0), WOOD.times(1.6), top=produce)
    for x, y in product((-0.68, 0.68), (-1.44, 1.44)):
        sketch.pole((x, y, 0), (x, y, 2.55), 0.03, STEEL, sides=4)
    for side in (-1, 1):
        awning(sketch, (-1.85, 1.85), (0, 2.9), (side * 1.55, 2.3), (OWN, WHITE if variant else OWN.times(0.9)))
    return sketch


def _umbrella(sketch: Sketch, radius: float, striped: bool) -> None:
    sketch.pole((0, 0, 0), (0, 0, 2.78), 0.028, STEEL, sides=4)
    rim, shoulder = ring(radius, 2.18, 10), ring(0.55 * radius, 2.5, 10)
    for number in range(10):
        paint = WHITE if striped and number % 2 else OWN
        sketch.sheet([(0, 0, 2.68), shoulder[number - 1], shoulder[number]], paint)
        sketch.sheet([shoulder[number - 1], rim[number - 1], rim[number], shoulder[number]], paint)


def parasol(variant: int, rng: Rng) -> Sketch:
    """Over a cafe's table and chairs."""
    sketch, chair = Sketch(), Sketch()
    _umbrella(sketch, 1.55, striped=False)
    sketch.hull(np.vstack([ring(0.42, 0.7, 12), ring(0.42, 0.74, 12)]), WHITE)
    chair.box((0.48, -0.2, 0.42), (0.86, 0.2, 0.46), WOOD.times(1.5))
    chair.box((0.83, -0.2, 0.55), (0.87, 0.2, 0.85), WOOD.times(1.5))
    for x, y in product((0.5, 0.84), (-0.18, 0.18)):
        chair.box((x - 0.015, y - 0.015, 0), (x + 0.015, y + 0.015, 0.42 if x < 0.6 else 0.8), IRON)
    for degrees in np.linspace(0, 360, 3 + variant, endpoint=False):
        sketch.add(chair, degrees + rng.uniform(-15, 15))
    return sketch


def sunbeds(variant: int, rng: Rng) -> Sketch:
    sketch = Sketch()
    _umbrella(sketch, 1.3, striped=bool(variant))
    for y in (-1.05, 0.4):
        towel = OWN.times(0.8) if rng.random() < 0.6 else WHITE
        sketch.box((-0.3, y, 0.22), (1.0, y + 0.65, 0.3), WHITE, top=towel)
        sketch.hull(
            [*product([-0.3], (y, y + 0.65), (0.22, 0.3)), *product([-0.95], (y, y + 0.65), (0.6, 0.68))], WHITE, towel
        )
        for x in (-0.5, 0.8):
            sketch.box((x, y, 0), (x + 0.06, y + 0.65, 0.3), WHITE.times(0.7))
    return sketch


def fountain(variant: int, rng: Rng) -> Sketch:
    sketch, outer, inner = Sketch(), ring(2.75, 0, 20), ring(2.35, 0, 20)
    for number in range(20):
        plan = np.array([outer[number - 1], outer[number], inner[number], inner[number - 1]])
        sketch.hull(np.vstack([plan, plan + np.array([0, 0, 0.55])]), CONCRETE.times(rng.uniform(1.1, 1.25)))
    sketch.panel(ring(2.4, 0.38, 20), WATER)
    sketch.pole((0, 0, 0.3), (0, 0, 2.5), 0.36, CONCRETE, tip=0.1, sides=10)
    for radius, z in ((1.2, 1.35), (0.6, 2.15)):
        sketch.hull(np.vstack([ring(0.25, z - 0.3, 14), ring(radius, z, 14)]), CONCRETE.times(1.2))
        sketch.panel(ring(0.86 * radius, z + 0.01, 14), WATER)
    return sketch


def goal(variant: int, rng: Rng) -> Sketch:
    sketch = Sketch()
    sketch.pole((0.72, -2.5, 2), (0.72, 2.5, 2), 0.06, WHITE)
    for y in (-2.5, 2.5):
        sketch.pole((0.72, y, 0), (0.72, y, 2.05), 0.06, WHITE)
        sketch.pole((0.72, y, 0.03), (-0.72, y, 0.03), 0.03, WHITE, sides=4)
    profile = [(0.72, 2.0), (0.1, 1.9), (-0.72, 0.03)]
    for y, (first, second) in product(np.linspace(-2.5, 2.5, 17), pairwise(profile)):
        sketch.pole((first[0], y, first[1]), (second[0], y, second[1]), 0.014, NET, sides=3)
    for x, z in np.linspace(profile[1], profile[2], 7):
        sketch.pole((x, -2.5, z), (x, 2.5, z), 0.014, NET, sides=3)
    return sketch


def shelter(variant: int, rng: Rng) -> Sketch:
    sketch, profile = Sketch(), [(-0.72, 0), (-0.72, 1.4), (-0.5, 1.95), (0, 2.2), (0.72, 2.2)]
    for (x, z), (next_x, next_z) in pairwise(profile):
        sketch.sheet([(x, -2, z), (x, 2, z), (next_x, 2, next_z), (next_x, -2, next_z)], Paint((0.25, 0.33, 0.38)))
        for y in (-2, -0.67, 0.67, 2):
            sketch.pole((x, y, z), (next_x, y, next_z), 0.04, WHITE, sides=4)
    for y in np.arange(-1.85, 1.6, 0.54):
        sketch.box((-0.6, y, 0.35), (-0.15, y + 0.45, 0.45), OWN)
    return sketch


def stand(variant: int, rng: Rng) -> Sketch:
    """Rows of seats under a roof."""
    sketch = Sketch()
    for row in range(6):
        x, z = 2.5 - 0.83 * row, 0.3 + 0.38 * row
        sketch.box((x - 0.83, -7, 0), (x, 7, z), CONCRETE)
        for y in (y for y in np.arange(-6.7, 6.5, 0.56) if abs(y + 0.22) > 0.6):
            sketch.box((x - 0.5, y, z), (x - 0.1, y + 0.44, z + 0.13), OWN)
            sketch.box((x - 0.56, y, z), (x - 0.5, y + 0.44, z + 0.45), OWN)
    for y in (-6.9, -2.3, 2.3, 6.9):
        sketch.box((-2.55, y - 0.08, 0), (-2.4, y + 0.08, 4.7), STEEL)
        sketch.pole((-2.5, y, 4.75), (0.6, y, 5.25), 0.08, STEEL, sides=4)
    sketch.sheet(
        [(-2.7, -7.2, 4.55), (0.7, -7.2, 5.1), (0.7, 7.2, 5.1), (-2.7, 7.2, 4.55)],
        Paint((0.36, 0.38, 0.4), Grain.BOARDS),
    )
    return sketch


def snowman(variant: int, rng: Rng) -> Sketch:
    sketch = Sketch()
    for radius, z in ((0.45, 0.36), (0.33, 0.98), (0.22, 1.44)):
        rings = [
            ring(radius * np.cos(rise), max(z + radius * np.sin(rise), 0), 10) for rise in np.linspace(-1.2, 1.3, 6)
        ]
        sketch.hull(np.vstack(rings), SNOW)
    sketch.pole((0, 0, 1.6), (0, 0, 1.82), 0.16, BLACK, tip=0.12, sides=8)
    sketch.pole((0, 0, 1.22), (0, 0, 1.31), 0.24, OWN, sides=8)
    sketch.pole((0.18, 0, 1.45), (0.42, 0, 1.43), 0.035, Paint((0.6, 0.2, 0.02)), tip=0.005)
    return sketch
