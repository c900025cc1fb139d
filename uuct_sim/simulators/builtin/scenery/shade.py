"""How much sun and sky the scenery takes from a point. The ground, the people and the scenery itself all ask here."""

import numpy as np

from uuct_sim.compiled import Array, clamp, f32, i32, inlined, kernel, lean_kernel, u32, u64
from uuct_sim.scenario.places.patterns import past_rectangle
from uuct_sim.simulators.builtin.people.rotations import Vector
from uuct_sim.simulators.builtin.scenery.layout import SPRITE_STEPS, SPRITE_TEXEL, SPRITE_ZERO, Scenery, in_model

Bounds = tuple[float, float, float, float, float]


@inlined
def store_in_sun(axes: Array, point: Vector, points: Array, index: int) -> None:
    """`points` is rows of u, v and w."""
    for axis in range(3):
        points[axis, index] = axes[axis, 0] * point[0] + axes[axis, 1] * point[1] + axes[axis, 2] * point[2]


@inlined
def _bounds(points: Array, count: int) -> Bounds:
    u_low = u_high = points[0, 0]
    v_low = v_high = points[1, 0]
    w_low = points[2, 0]
    for i in range(count):
        u_low, u_high = min(u_low, points[0, i]), max(u_high, points[0, i])
        v_low, v_high = min(v_low, points[1, i]), max(v_high, points[1, i])
        w_low = min(w_low, points[2, i])
    return u_low, u_high, v_low, v_high, w_low


@inlined
def _may_shade(shadow: Array, bounds: Bounds) -> bool:
    u_low, u_high, v_low, v_high, w_low = bounds
    return shadow[0] < u_high and u_low < shadow[1] and shadow[2] < v_high and v_low < shadow[3] and w_low < shadow[4]


@inlined
def _may_shade_any(shadow: Array, points: Array, count: int) -> bool:
    """Points along a slanting view lie far apart, so their bounds meet many shadows that none of them is in."""
    found = i32(0)
    for i in range(count):
        u, v, w = points[0, i], points[1, i], points[2, i]
        found = i32(found | (shadow[0] < u) & (u < shadow[1]) & (shadow[2] < v) & (v < shadow[3]) & (w < shadow[4]))
    return found != 0


@inlined
def _clear_share(pair: int, own: float, right: float) -> float:
    """Between two texels, each of which shades a point that is further from the sun than it."""
    first = f32(1) if f32(i32(pair & u32(0xFFFF))) <= own else f32(0)
    second = f32(1) if f32(i32(pair >> u32(16))) <= own else f32(0)
    return first + right * (second - first)


@lean_kernel
def _shade_by(thing: np.void, sprites: Array, points: Array, shares: Array, texels: Array) -> None:
    """In three passes, of which the first and the last vectorise. `texels` is scratch memory."""
    columns, rows = i32(thing["sprite"][1]), i32(thing["sprite"][2])
    per_texel, per_step = f32(1 / (SPRITE_TEXEL * thing["scale"])), f32(SPRITE_STEPS / thing["scale"])
    u_zero = f32(thing["in_sun"][0] + thing["scale"] * thing["sprite_corner"][0])
    v_zero = f32(thing["in_sun"][1] + thing["scale"] * thing["sprite_corner"][1])
    w_zero = f32(thing["in_sun"][2] - thing["scale"] * SPRITE_ZERO)
    us, vs, ws, lower, upper = points[0], points[1], points[2], texels[0], texels[1]
    last_column, last_row = f32(columns - 2), f32(rows - 2)
    for i in range(len(shares)):  # a sprite has an empty border, for the points beyond it
        column = i32(clamp((us[i] - u_zero) * per_texel, f32(0), last_column))
        lower[i] = i32(i32(clamp((vs[i] - v_zero) * per_texel, f32(0), last_row)) * columns) + column
    sprite = sprites[thing["sprite"][0] :]
    for i in range(len(shares)):
        lower[i], upper[i] = sprite[lower[i]], sprite[lower[i] + u32(columns)]
    for i in range(len(shares)):
        u, v = (us[i] - u_zero) * per_texel, (vs[i] - v_zero) * per_texel
        own, right = max((ws[i] - w_zero) * per_step, f32(0)) + f32(1), u - np.floor(u)
        below, above = _clear_share(lower[i], own, right), _clear_share(upper[i], own, right)
        shares[i] = min(shares[i], below + (v - np.floor(v)) * (above - below))


@kernel
def take_sun(scenery: Scenery, points: Array, shares: Array) -> None:
    """Lower each share of the sun by the shadows on its point. Points are in the sun's axes."""
    bounds, texels = _bounds(points, len(shares)), np.empty((2, len(shares)), np.uint32)
    for plot in scenery.plots:
        if _may_shade(plot["shadow"], bounds):
            for index in range(plot["things"][0], plot["things"][1]):
                shadow = scenery.things[index]["shadow"]
                if _may_shade(shadow, bounds) and _may_shade_any(shadow, points, len(shares)):
                    _shade_by(scenery.things[index], scenery.sprites, points, shares, texels)


@lean_kernel
def _hide_sky_by(thing: np.void, corner: tuple[float, float], texel: float, side: int, shares: Array) -> None:
    half_length, half_width, rounding, reach, strength = thing["contact"]
    for row in range(side):
        for column in range(side):
            x, y = corner[0] + column * texel - thing["place"][0], corner[1] - row * texel - thing["place"][1]
            ahead, aside, _ = in_model(thing, (x, y, 0.0))
            outside = max(past_rectangle(ahead, aside, half_length, half_width, rounding), 0.0)
            shares[u64(row * side + column)] *= 1 - strength * max(1 - outside / reach, 0.0) ** 2


@lean_kernel
def shade_square(
    scenery: Scenery, corner: tuple[float, float], texel: float, side: int, points: Array, sun: Array, sky: Array
) -> None:
    """The shares of sun and sky on a square of ground, whose columns run north and whose rows run east."""
    for row in range(side):
        for column in range(side):
            i = row * side + column
            store_in_sun(scenery.sun_axes, (corner[0] + column * texel, corner[1] - row * texel, 0.0), points, i)
            sun[i] = sky[i] = 1
    take_sun(scenery, points, sun)
    bounds = _bounds(points, side * side)
    for plot in scenery.plots:
        if _may_shade(plot["shadow"], bounds):
            for index in range(plot["things"][0], plot["things"][1]):
                if _may_shade(scenery.things[index]["shadow"], bounds):
                    _hide_sky_by(scenery.things[index], corner, texel, side, sky)
