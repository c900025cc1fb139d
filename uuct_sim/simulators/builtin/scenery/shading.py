"""Gives a tile's pixels their grain, shadows and haze, in passes that each vectorise."""

import numpy as np

from uuct_sim.compiled import Array, f32, i32, inlined, kernel, lean_kernel, lerp, u32, u64
from uuct_sim.simulators.builtin.ground.sky import haze_weight
from uuct_sim.simulators.builtin.light import blend
from uuct_sim.simulators.builtin.people.rotations import dot, single, vector_at
from uuct_sim.simulators.builtin.scenery import grain
from uuct_sim.simulators.builtin.scenery.layout import SPRITE_TEXEL, Scenery
from uuct_sim.simulators.builtin.scenery.lighting import grain_of, normal_of
from uuct_sim.simulators.builtin.scenery.pixels import LEAST_NEARNESS
from uuct_sim.simulators.builtin.scenery.shade import take_sun
from uuct_sim.simulators.builtin.scenery.triangles import Viewpoint

NORMAL_OFFSET = 1.6 * SPRITE_TEXEL  # a surface looks for shadow this far out, so that it does not shade itself
SLANT = 1.3  # how much more of a surface a pixel typically covers than if it faced the camera


@lean_kernel
def _start(count: int, pixels: np.void) -> None:
    """An empty pixel takes the depth of the nearest, so that it widens no search for shadows."""
    nearest = f32(LEAST_NEARNESS)
    for i in range(count):
        nearest = max(nearest, pixels["nearness"][i])
    for i in range(count):
        pixels["depth"][i] = f32(1) / (pixels["nearness"][i] if pixels["samples"][i] else nearest)
        pixels["gain"][i] = pixels["sun"][i] = 1


@lean_kernel
def _needs(count: int, pixels: np.void) -> tuple[bool, bool]:
    """Whether any pixel faces the sun, and whether any has a grain."""
    differences = surfaces = u32(0)
    for i in range(count):
        total = u32(pixels["sums"][0, i] + pixels["sums"][1, i] + pixels["sums"][2, i])
        differences = u32(differences | (total >> 16) ^ (total & 0xFFFF))
        surfaces = u32(surfaces | pixels["surface"][i])
    return differences != 0, grain_of(surfaces) != 0


@lean_kernel
def _locate(view: Viewpoint, count: int, pixels: np.void) -> None:
    for axis in range(3):
        (right, down, start), camera = single(vector_at(view.rays, axis)), f32(view.place[axis])
        for i in range(count):
            ray = right * pixels["column"][i] + down * pixels["row"][i] + start
            pixels["point"][axis, i] = camera + pixels["depth"][i] * ray


@lean_kernel
def _add_grain(grains: Array, focal: float, count: int, pixels: np.void) -> None:
    per_texel, per_pixel = f32(1 / grain.TEXEL), f32(SLANT / focal)
    for i in range(count):
        x, y, z = pixels["point"][0, i], pixels["point"][1, i], pixels["point"][2, i]
        is_level = normal_of(pixels["surface"][i], 2) > f32(0.5)
        across, up = per_texel * (x if is_level else x + y), per_texel * (y if is_level else z)
        pixels["across"][i], pixels["up"][i] = across, up
        pixels["grain"][i] = grain.grain_offset(grain_of(pixels["surface"][i]), across, up)
    for i in range(count):
        at = u64(pixels["grain"][i])
        pixels["lower_grain"][i], pixels["upper_grain"][i] = grains[at], grains[at + u64(grain.STRIDE)]
    for i in range(count):
        lower, upper, size = pixels["lower_grain"][i], pixels["upper_grain"][i], per_pixel * pixels["depth"][i]
        pixels["gain"][i] = grain.grain_gain(lower, upper, pixels["across"][i], pixels["up"][i], size)


@lean_kernel
def _turn_to_sun(axes: Array, count: int, pixels: np.void) -> None:
    u, v, w = single(vector_at(axes, 0)), single(vector_at(axes, 1)), single(vector_at(axes, 2))
    for i in range(count):
        x = pixels["point"][0, i] + f32(NORMAL_OFFSET) * normal_of(pixels["surface"][i], 0)
        y = pixels["point"][1, i] + f32(NORMAL_OFFSET) * normal_of(pixels["surface"][i], 1)
        z = pixels["point"][2, i] + f32(NORMAL_OFFSET) * normal_of(pixels["surface"][i], 2)
        pixels["point"][0, i], pixels["point"][1, i] = dot(u, (x, y, z)), dot(v, (x, y, z))
        pixels["point"][2, i] = dot(w, (x, y, z))


@inlined
def _channel(pixels: np.void, i: int, channel: int, scale: float) -> int:
    lit, shaded = f32(i32(pixels["sums"][channel, i] & 0xFFFF)), f32(i32(pixels["sums"][channel, i] >> 16))
    return u32(i32(min(lerp(shaded, lit, pixels["sun"][i]) * scale + f32(0.5), f32(255))) << 8 * channel)


@lean_kernel
def _mix(haze: int, count: int, pixels: np.void) -> None:
    for i in range(count):
        scale = pixels["gain"][i] / max(f32(i32(pixels["samples"][i])), f32(1))
        own = u32(_channel(pixels, i, 0, scale) | _channel(pixels, i, 1, scale) | _channel(pixels, i, 2, scale))
        pixels["colour"][i] = blend(own, u32(haze), haze_weight(pixels["depth"][i]))


@kernel
def shade_pixels(
    scenery: Scenery, view: Viewpoint, grains: Array, haze: int, solids: int, count: int, pixels: np.void
) -> None:
    """Fill in `count` colours. Past the first `solids` there are only leaves, which have their shadows already."""
    _start(count, pixels)
    needs_sun, needs_grain = _needs(solids, pixels)
    if needs_sun or needs_grain:
        _locate(view, solids, pixels)
    if needs_grain:
        _add_grain(grains, view.focal, solids, pixels)
    if needs_sun:
        _turn_to_sun(scenery.sun_axes, solids, pixels)
        take_sun(scenery, pixels["point"], pixels["sun"][:solids])
    _mix(haze, count, pixels)
