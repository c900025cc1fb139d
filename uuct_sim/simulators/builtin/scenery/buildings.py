"""Town houses with shops, beach huts and cabins."""

from itertools import product

import numpy as np

from uuct_sim.simulators.builtin.scenery.furniture import awning
from uuct_sim.simulators.builtin.scenery.grain import Grain
from uuct_sim.simulators.builtin.scenery.sketch import (
    CONCRETE,
    GLASS,
    IRON,
    OWN,
    SNOW,
    STEEL,
    WHITE,
    WOOD,
    Paint,
    Sketch,
)

HALF_DEPTH, HALF_FRONT = 6.0, 6.99  # a hair narrower than its plot, so that neighbours share no wall
SHOP_HEIGHT, STOREY = 3.7, 2.9
BRICKS = ((0.24, 0.095, 0.06), (0.17, 0.085, 0.06), (0.33, 0.24, 0.15))
ROOFS = ((0.27, 0.095, 0.05), (0.07, 0.075, 0.085), (0.19, 0.085, 0.055))
CLOTHS = ((0.3, 0.03, 0.03), (0.02, 0.12, 0.07), (0.03, 0.07, 0.2), (0.5, 0.27, 0.04), (0.04, 0.04, 0.045))
TRIM, BLIND = Paint((0.46, 0.44, 0.4), Grain.PLASTER), Paint((0.36, 0.34, 0.3))
Rng = np.random.Generator


def _window(wall: Sketch, y: float, z: float, half: float, height: float, rng: Rng) -> None:
    """On a wall that lies at x = 0."""
    glass = GLASS.times(rng.uniform(0.7, 2.0))._replace(glows=bool(rng.random() < 0.4))
    wall.pane(0.02, (y - half - 0.08, y + half + 0.08), (z, z + height + 0.08), WHITE)
    for left, right in ((y - half, y - 0.035), (y + 0.035, y + half)):
        wall.pane(0.035, (left, right), (z + 0.08, z + height), glass)
    if rng.random() < 0.35:
        wall.pane(0.045, (y - half, y + half), (z + height * rng.uniform(0.4, 0.8), z + height), BLIND)
    wall.box((0, y - half - 0.16, z - 0.08), (0.14, y + half + 0.16, z), TRIM)
    wall.box((0, y - half - 0.14, z + height + 0.08), (0.1, y + half + 0.14, z + height + 0.22), TRIM)


def _shop(wall: Sketch, left: float, right: float, rng: Rng) -> None:
    cloth = Paint(CLOTHS[rng.integers(len(CLOTHS))])
    wall.box((0, left, 0), (0.06, right, 2.95), cloth.times(0.5))
    wall.box((0, left, 2.95), (0.14, right, 3.45), cloth)
    for y in np.arange(left + 1.3, right - 1.3, 0.42)[: rng.integers(5, 9)]:  # its name, from afar
        wall.pane(0.15, (y, y + rng.uniform(0.18, 0.32)), (3.08, 3.32), WHITE)
    bay = (right - left - 0.2) / 4
    for number in range(4):
        glass, y = GLASS.times(rng.uniform(1, 2.2))._replace(glows=True), left + 0.1 + number * bay
        wall.pane(0.075, (y + 0.08, y + bay - 0.08), (0.1 if number == 1 else 0.55, 2.7), glass)
    if rng.random() < 0.7:
        awning(wall, (left, right), (0.06, 2.95), (2.5, 2.35), (cloth, WHITE if rng.random() < 0.6 else cloth))


def _wall(half: float, storeys: int, is_front: bool, rng: Rng) -> Sketch:
    wall, bays = Sketch(), np.linspace(-half, half, 11 if is_front else 7)[1::2]
    for storey, y in product(range(storeys), bays):
        z = SHOP_HEIGHT + STOREY * storey
        _window(wall, y, z + 0.75, 0.58, 1.55, rng)
        if is_front and storey == 0 and abs(y) > 4 and storeys > 1:
            wall.box((0, y - 0.9, z + 0.3), (0.6, y + 0.9, z + 0.42), TRIM)
            wall.box((0.55, y - 0.9, z + 1.22), (0.6, y + 0.9, z + 1.28), IRON)
            for bar in np.linspace(y - 0.88, y + 0.88, 9):
                wall.pane(0.58, (bar - 0.02, bar + 0.02), (z + 0.42, z + 1.22), IRON)
    if is_front:
        wall.box((0, -half, SHOP_HEIGHT - 0.1), (0.12, half, SHOP_HEIGHT + 0.12), TRIM)
        wall.pane(0.03, (-0.55, 0.55), (0, 2.3), WOOD.times(0.6))
        wall.box((0, half - 0.25, 0), (0.1, half - 0.15, SHOP_HEIGHT + STOREY * storeys), STEEL)
        _shop(wall, -half + 0.5, -0.9, rng)
        _shop(wall, 0.9, half - 0.5, rng)
    else:
        wall.pane(0.02, (-half, half), (0, 0.6), CONCRETE.times(0.7))
        for y in bays:
            _window(wall, y, 1.1, 0.58, 1.55, rng)
    return wall


def _gable(sketch: Sketch, half_x: float, half_y: float, eaves: float, rise: float, wall: Paint, roof: Paint) -> None:
    """A roof whose ridge runs along y."""
    sketch.hull(
        [*product((-half_x, half_x), (-half_y, half_y), [eaves]), *product([0], (-half_y, half_y), [eaves + rise])],
        wall,
    )
    for side in (-1, 1):
        edge = side * (half_x + 0.35), eaves - 0.35 * rise / half_x
        slab = [
            (x, y, z + lift)
            for (x, z), y, lift in product([edge, (0, eaves + rise)], (-half_y - 0.01, half_y + 0.01), (0.02, 0.16))
        ]
        sketch.hull(slab, roof.times(0.7), top=roof)


def _flat_roof(sketch: Sketch, z: float, rng: Rng) -> None:
    inner = 0.957 * HALF_FRONT
    for side in (-1, 1):  # parapets, which overhang at the front and the back
        sketch.box((side * 0.95 * HALF_DEPTH, -inner, z), (side * 1.02 * HALF_DEPTH, inner, z + 0.5), TRIM)
        sketch.box((-HALF_DEPTH, side * inner, z), (HALF_DEPTH, side * HALF_FRONT, z + 0.5), TRIM)
    # The head of the stairs, two fans, and solar panels.
    sketch.box((-4.6, -5.5, z), (-2, -2.6, z + 2.2), CONCRETE.times(1.2), top=Paint((0.1, 0.1, 0.1), Grain.GRAVEL))
    for y in rng.permutation([-1.0, 1.2, 3.4])[:2]:
        sketch.box((-4, y, z), (-3, y + 1.3, z + 0.85), WHITE.times(0.75))
        sketch.pole((-3.5, y + 0.65, z + 0.8), (-3.5, y + 0.65, z + 0.87), 0.38, IRON, sides=10)
    for x, y in product((0, 2.5), np.arange(-5, rng.uniform(-2, 5), 1.15)):
        panel = [(x, y, z + 0.6), (x + 1.6, y, z + 0.2), (x + 1.6, y + 1.05, z + 0.2), (x, y + 1.05, z + 0.6)]
        sketch.sheet(panel, Paint((0.02, 0.035, 0.085)))


def house(variant: int, rng: Rng) -> Sketch:
    sketch, storeys = Sketch(), (2, 1, 2, 2, 1, 2, 1)[variant]
    eaves = SHOP_HEIGHT + STOREY * storeys + 0.2
    walls = Paint(BRICKS[variant // 3], Grain.BRICK) if variant % 3 == 0 else OWN._replace(grain=Grain.PLASTER)
    felt = Paint((0.15, 0.148, 0.14), Grain.GRAVEL).times(rng.uniform(0.7, 1.3))
    sketch.box((-HALF_DEPTH, -HALF_FRONT, 0), (HALF_DEPTH, HALF_FRONT, eaves), walls, top=felt)
    sketch.add(_wall(HALF_FRONT, storeys, True, rng), 0, (HALF_DEPTH, 0, 0))
    for side in (-1, 1):
        sketch.add(_wall(HALF_DEPTH, storeys, False, rng), 90 * side, (0, side * (HALF_FRONT - 0.015), 0))
    if variant in (2, 3, 6):
        _flat_roof(sketch, eaves, rng)
        return sketch
    roof = Paint(ROOFS[variant % 3], Grain.TILES)
    _gable(sketch, HALF_DEPTH, HALF_FRONT - 0.01, eaves, 3.0, walls, roof)
    sketch.box((-0.14, -HALF_FRONT, eaves + 3.05), (0.14, HALF_FRONT, eaves + 3.22), roof._replace(grain=Grain.PLAIN))
    for y in (-5.2, 4.6):
        sketch.box((-1.7, y, eaves + 2), (-1.0, y + 0.9, eaves + 3.9), Paint(BRICKS[0], Grain.BRICK), top=IRON)
    for y in (-4.2, -0.5, 3.2):  # skylights
        outline = [
            (x, across, eaves + 3.24 - x / 2) for x, across in ((2.6, y), (3.9, y), (3.9, y + 0.9), (2.6, y + 0.9))
        ]
        sketch.panel(outline, GLASS.times(3))
    return sketch


def hut(variant: int, rng: Rng) -> Sketch:
    sketch, shed, boards = Sketch(), Sketch(), OWN._replace(grain=Grain.BOARDS)
    shed.box((-1.2, -1.5, 0), (1.2, 1.5, 2.3), boards)
    _gable(shed, 1.2, 1.5, 2.3, 0.75, boards, WHITE._replace(grain=Grain.PLASTER).times(0.8))
    sketch.add(shed, 90)
    sketch.pane(1.52, (-0.45, 0.45), (0.1, 2.0), WHITE._replace(grain=Grain.BOARDS))
    return sketch


def cabin(variant: int, rng: Rng) -> Sketch:
    sketch, wall, logs = Sketch(), Sketch(), OWN._replace(grain=Grain.BOARDS)
    sketch.box((-2.7, -3.5, 0), (2.7, 3.5, 2.7), logs)
    _gable(sketch, 2.7, 3.5, 2.7, 1.9, logs, SNOW)
    sketch.box((-1.1, 1.5, 3.5), (-0.5, 2.2, 5.2), Paint(BRICKS[1], Grain.BRICK), top=SNOW)
    for y in (-2.1, 2.1):
        _window(wall, y, 1.0, 0.5, 1.0, rng)
    wall.pane(0.03, (-0.5, 0.5), (0, 2.0), WOOD.times(0.5))
    sketch.add(wall, 0, (2.7, 0, 0))
    sketch.add(wall, 180, (-2.7, 0, 0))
    return sketch
