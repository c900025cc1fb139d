"""What lies where on each kind of ground: lawn, road or paving."""

import math
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import inlined, lerp
from uuct_sim.level import Level
from uuct_sim.randomness import generator
from uuct_sim.simulators.builtin.ground.patterns import Rgb, cell_dice, fraction, line, stripes

KINDS = ("plaza", "promenade", "park", "asphalt")
PLAZA, PROMENADE, PARK, ASPHALT = range(4)
FAR_OUTSIDE = -1e6


class GroundStyle(NamedTuple):
    kind: int
    shift_x: float  # each seed sees its own part of the endless pattern
    shift_y: float
    stone: Rgb
    dryness: float  # of the grass, about -0.3..0.3


class Site(NamedTuple):
    """Where neither distance is positive, the ground is paved."""

    into_lawn: float  # metres
    into_road: float
    paint: float  # the share under road markings


def ground_style(level: Level) -> GroundStyle:
    rng = generator(level.seed, "ground")
    shift_x, shift_y = rng.uniform(-3000, 3000, 2).tolist()
    warmth, brightness, dryness = rng.uniform((0, 0.92, -0.3), (1, 1.1, 0.2)).tolist()
    stone = 0.27 * brightness, (0.258 - 0.014 * warmth) * brightness, (0.24 - 0.04 * warmth) * brightness
    return GroundStyle(KINDS.index(level.ground.kind), shift_x, shift_y, stone, dryness)


@inlined
def _from_winding_path(along: float, across: float, spacing: float, salt: float) -> float:
    """Metres from the middle of the nearest path. Each strip of `spacing` metres has one."""
    offset, rate, phase = cell_dice(across / spacing, salt)
    middle = spacing * (0.3 + 0.4 * offset) + 2.5 * math.sin(along * (0.07 + 0.06 * rate) + 6 * phase)
    return abs(fraction(across / spacing) * spacing - middle - 3 * math.sin(0.023 * along + 6 * rate))


@inlined
def _plaza(x: float, y: float) -> Site:
    """Paving with a lawn, square or round, in some of its blocks."""
    block = 28.8
    length, width, shape = cell_dice(x / block, y / block)
    if shape < 0.35:
        return Site(-block, FAR_OUTSIDE, 0.0)
    half_x, half_y = lerp(3.5, 10.0, length), lerp(3.0, 8.0, width)
    corner = min(half_x, half_y) * (1.0 if shape > 0.8 else 0.2)
    past_x = abs(fraction(x / block) - 0.5) * block - half_x + corner
    past_y = abs(fraction(y / block) - 0.5) * block - half_y + corner
    outside = math.sqrt(max(past_x, 0.0) ** 2 + max(past_y, 0.0) ** 2) + min(max(past_x, past_y), 0.0)
    return Site(corner - outside, FAR_OUTSIDE, 0.0)


@inlined
def _promenade(x: float, y: float, texel: float) -> Site:
    """A paved strip along x, with a park to its right and a road to its left."""
    if y > 0:
        return Site(min(y - 7, _from_winding_path(y, x, 48.0, 7.0) - 1.8), FAR_OUTSIDE, 0.0)
    into_road = min(-y - 8, y + 15.5)
    if abs(fraction(x / 71) * 71 - 35) < 2:
        paint = stripes(y + 0.25, 1.0, 0.5, texel) * (into_road > 0.6)  # a crossing
    else:
        paint = line(y + 11.75, 0.12, texel) * stripes(x, 6.0, 3.0, texel)
    return Site(-y - 19, into_road, max(paint, line(into_road - 0.35, 0.12, texel)))


@inlined
def _park(x: float, y: float) -> Site:
    across_x, across_y = _from_winding_path(x, y, 34.0, 3.0) - 2.0, _from_winding_path(y, x, 41.0, 5.0) - 1.4
    return Site(min(across_x, across_y), FAR_OUTSIDE, 0.0)


@inlined
def _car_park(x: float, y: float, texel: float) -> Site:
    """Double rows of bays between aisles. Some rows are planted."""
    row, length = 17.0, 46.8
    across, along = (fraction(y / row) - 0.5) * row, (fraction(x / length) - 0.5) * length
    into_bays = min(5 - abs(across), 19.6 - abs(along))
    paint = max(stripes(along - 1.3, 2.6, 0.11, texel), line(across, 0.11, texel)) * (into_bays > 0)
    if cell_dice(x / length, y / row)[0] > 0.3:
        return Site(FAR_OUTSIDE, row, paint)
    into_island = min(1.5 - abs(across), 19.6 - abs(along))
    return Site(into_island - 0.1, -into_island, paint)


@inlined
def site_at(style: GroundStyle, x: float, y: float, texel: float) -> Site:
    """`x` and `y` include the style's shift."""
    if style.kind == PLAZA:
        return _plaza(x, y)
    if style.kind == PROMENADE:
        return _promenade(x, y - style.shift_y, texel)
    if style.kind == PARK:
        return _park(x, y)
    return _car_park(x, y, texel)


@inlined
def brick_band(style: GroundStyle, x: float, y: float, texel: float) -> float:
    """The share of a texel under the bands of brick that divide wide paving."""
    if style.kind == PARK:
        return 0.0
    # Bands lie on whole slabs. Along the promenade they must also keep their place between its edges.
    across = y - np.floor(style.shift_y / 0.3) * 0.3 + 1.2 if style.kind == PROMENADE else y
    return max(stripes(x, 7.2, 0.6, texel), stripes(across, 7.2, 0.6, texel))
