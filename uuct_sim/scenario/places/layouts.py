"""What lies where on each kind of ground: lawn, road or paving."""

import math
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, inlined, kernel, lerp
from uuct_sim.level import Level
from uuct_sim.randomness import generator
from uuct_sim.scenario.places.patterns import Rgb, cell_dice, fraction, from_middle, line, past_rectangle, stripes

KINDS = ("plaza", "promenade", "park", "asphalt", "street", "sports-field", "beach", "snow")
PLAZA, PROMENADE, PARK, ASPHALT, TOWN, SPORTS, BEACH, SNOW = range(len(KINDS))
FAR_OUTSIDE = -1e6

# One period of the street plan: where its two roads lie, and the corner of its block of houses.
STREET = 72 + 50j
ROAD_X, ROAD_Y, BLOCK_X, BLOCK_Y = (0.5, 8.5), (0.5, 10.5), 12.5, 22.0
FIRST_BAY, BAY_LENGTH, BAY_WIDTH = 13.45, 6.1, 2.3  # for parking; the first is the x at which they begin
# One period of the sports grounds, with a pitch in its middle and a track around that.
GROUNDS = 92 + 72j
HALF_PITCH = 30.0, 20.0
BEHIND_GOALS = 2.0  # metres past each goal line that count as pitch
TRACK = 3.5, 8.4  # metres past the pitch
SHORE, BOARDWALK = -13.0, (15.0, 18.6)  # y in the world
# Where a plan runs along x, the y of it on which the world's origin lies.
_STARTING_LINES = {"street": 16.8, "sports-field": 49.0, "beach": 30.0}
BEACH_LINE = _STARTING_LINES["beach"]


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
    kind = level.ground_kind
    if kind == "sports-field":  # start on a pitch, and not inside a goal
        shift_x = GROUNDS.real * round(shift_x / GROUNDS.real) + rng.uniform(24, 40)
    return GroundStyle(KINDS.index(kind), shift_x, _STARTING_LINES.get(kind, shift_y), stone, dryness)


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
    rounding = min(half_x, half_y) * (1.0 if shape > 0.8 else 0.2)
    outside = past_rectangle(from_middle(x, block), from_middle(y, block), half_x, half_y, rounding)
    return Site(-outside, FAR_OUTSIDE, 0.0)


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
    across, along = from_middle(y, row), from_middle(x, length)
    into_bays = min(5 - abs(across), 19.6 - abs(along))
    paint = max(stripes(along - 1.3, 2.6, 0.11, texel), line(across, 0.11, texel)) * (into_bays > 0)
    if cell_dice(x / length, y / row)[0] > 0.3:
        return Site(FAR_OUTSIDE, row, paint)
    into_island = min(1.5 - abs(across), 19.6 - abs(along))
    return Site(into_island - 0.1, -into_island, paint)


@inlined
def _street(x: float, y: float, texel: float) -> Site:
    along, across = fraction(x / STREET.real) * STREET.real, fraction(y / STREET.imag) * STREET.imag
    into_side, into_main = min(along - ROAD_X[0], ROAD_X[1] - along), min(across - ROAD_Y[0], ROAD_Y[1] - across)
    off_centre, paint = across - (ROAD_Y[0] + ROAD_Y[1]) / 2, 0.0
    if into_main > 0.5 and 9.2 < along < 12.2:
        paint = stripes(off_centre, 1.0, 0.5, texel)  # a crossing
    elif into_main > 0 and 13.5 < along < 68.5:
        dividers = stripes(along - FIRST_BAY, BAY_LENGTH, 0.1, texel) * (into_main < BAY_WIDTH)
        bays = max(line(into_main - BAY_WIDTH, 0.1, texel), dividers)
        paint = max(bays, line(off_centre, 0.12, texel) * stripes(along, 6.0, 3.0, texel))
    elif into_side > 0.5 and 14.5 < across < 19:
        paint = stripes(along - 4.5, 1.0, 0.5, texel)
    return Site(FAR_OUTSIDE, max(into_side, into_main), paint)


@kernel
def past_pitch(x: float, y: float) -> float:
    """Metres outside the pitch and its goals, from a point counted from its middle."""
    return past_rectangle(x, y, HALF_PITCH[0] + BEHIND_GOALS, HALF_PITCH[1], rounding=6.0)


@inlined
def _outline(x: float, y: float, half_x: float, half_y: float, texel: float) -> float:
    return line(max(abs(x) - half_x, abs(y) - half_y), 0.12, texel)


@inlined
def _sports_field(x: float, y: float, texel: float) -> Site:
    """The running track counts as its road."""
    x, y = from_middle(x, GROUNDS.real), from_middle(y, GROUNDS.imag)
    past, (half_length, half_width) = past_pitch(x, y), HALF_PITCH
    into_track = min(past - TRACK[0], TRACK[1] - past)
    if into_track > -0.3:
        return Site(-into_track - 0.15, into_track, stripes(past - TRACK[0] - 0.05, 1.2, 0.06, texel))
    paint = _outline(x, y, half_length, half_width, texel)
    if abs(x) < half_length and abs(y) < half_width:
        to_goal, from_spot = half_length - abs(x), math.sqrt(x * x + y * y)
        areas = max(_outline(to_goal, y, 10.0, 12.0, texel), _outline(to_goal, y, 3.5, 5.5, texel))
        paint = max(paint, areas, line(x, 0.12, texel), line(from_spot - 6, 0.12, texel))
    return Site(-into_track - 0.15, into_track, paint)


@inlined
def site_at(style: GroundStyle, x: float, y: float, texel: float) -> Site:
    """`x` and `y` include the style's shift."""
    if style.kind == PLAZA:
        return _plaza(x, y)
    if style.kind == PROMENADE:
        return _promenade(x, y - style.shift_y, texel)
    if style.kind in (PARK, SNOW):
        return _park(x, y)
    if style.kind == TOWN:
        return _street(x, y, texel)
    if style.kind == SPORTS:
        return _sports_field(x, y, texel)
    if style.kind == BEACH:
        return Site(y - BEACH_LINE - BOARDWALK[1] - 6, FAR_OUTSIDE, 0.0)
    return _car_park(x, y, texel)


@kernel
def lawn_and_road(style: GroundStyle, points: Array) -> tuple[Array, Array]:
    """How far into each these points of the world are."""
    lawn, road = np.empty(len(points)), np.empty(len(points))
    for i in range(len(points)):
        lawn[i], road[i], _ = site_at(style, points[i].real + style.shift_x, points[i].imag + style.shift_y, 0.1)
    return lawn, road


@inlined
def brick_band(style: GroundStyle, x: float, y: float, texel: float) -> float:
    """The share of a texel under the bands of brick that divide wide paving."""
    if style.kind in (PARK, SPORTS):
        return 0.0
    # Bands lie on whole slabs. Along the promenade they must also keep their place between its edges.
    across = y - np.floor(style.shift_y / 0.3) * 0.3 + 1.2 if style.kind == PROMENADE else y
    return max(stripes(x, 7.2, 0.6, texel), stripes(across, 7.2, 0.6, texel))
