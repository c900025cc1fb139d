"""Turns a tile's samples of scenery into pixels, in passes that each vectorise."""

from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, f32, i32, inlined, kernel, lean_kernel, u32, u64
from uuct_sim.simulators.builtin import raster
from uuct_sim.simulators.builtin.ground.sky import haze_weight
from uuct_sim.simulators.builtin.lanes import LANES, SAMPLE_PLACES
from uuct_sim.simulators.builtin.light import blend
from uuct_sim.simulators.builtin.scenery import grain
from uuct_sim.simulators.builtin.scenery.layout import SPRITE_TEXEL, Scenery
from uuct_sim.simulators.builtin.scenery.shade import take_sun
from uuct_sim.simulators.builtin.scenery.triangles import Viewpoint

TILE_WIDTH, TILE_HEIGHT = 48, 16
STRIDE = raster.SAMPLES * TILE_WIDTH + LANES
NORMAL_OFFSET = 1.6 * SPRITE_TEXEL  # a surface looks for shadow this far out, so that it does not shade itself
_SAMPLE_PLACES = np.array(SAMPLE_PLACES, np.float32)
_MOST = TILE_WIDTH * TILE_HEIGHT + LANES
# The covered pixels of a tile. As fields of one record, the compiler knows that the arrays do not overlap.
PIXELS = np.dtype(
    [
        *((name, np.int64, _MOST) for name in ("lit", "shaded")),  # summed over the pixel's samples
        *((name, np.uint64, _MOST) for name in ("lower_grain", "upper_grain")),
        *((name, np.float32, _MOST) for name in ("column", "row", "depth", "across", "up", "gain", "sun")),
        *((name, np.float32, (3, _MOST)) for name in ("normal", "point")),
        *((name, np.uint32, _MOST) for name in ("samples", "grain", "colour")),
        *((name, np.bool_) for name in ("any_sun", "any_grain")),
    ],
    align=True,
)


class Shader(NamedTuple):
    pixels: Array  # one of PIXELS
    grains: Array


def new_shader() -> Shader:
    return Shader(np.zeros(1, PIXELS), grain.grain_textures())


@inlined
def _mixed(tags: Array, at: int, surfaces: Array) -> tuple[int, int, int, int]:
    """The sums of a pixel's lit and shaded colours, how many samples they are of, and the one to stand for them."""
    lit = shaded = samples = chosen = best = 0
    for which in range(raster.SAMPLES):
        tag = tags[u64(at + which)]
        surface = surfaces[u32(tag)]
        lit, shaded, samples = lit + surface["lit"], shaded + surface["shaded"], samples + (tag != 0)
        merit = (tag != 0) + 2 * surface["solid"] + (surface["solid"] & (which == raster.CENTRE))
        chosen, best = which if merit > best else chosen, max(merit, best)
    return lit, shaded, samples, chosen


@lean_kernel
def gather(tags: Array, nearness: Array, surfaces: Array, area: tuple[int, int, int, int], shader: Shader) -> int:
    """List the covered pixels of a tile at left, top, width and height. Returns how many there are."""
    (left, top, width, height), pixels = area, shader.pixels[0]
    count, any_sun, any_grain = 0, False, False
    for row in range(height):
        for column in range(width):
            at = row * STRIDE + raster.SAMPLES * column
            tag, differences = tags[u64(at)], 0
            for which in range(1, raster.SAMPLES):
                differences |= tags[u64(at + which)] ^ tag
            if differences:
                lit, shaded, samples, chosen = _mixed(tags, at, surfaces)
            elif tag:
                lit, shaded = raster.SAMPLES * surfaces[u32(tag)]["lit"], raster.SAMPLES * surfaces[u32(tag)]["shaded"]
                samples, chosen = raster.SAMPLES, raster.CENTRE
            else:
                continue
            surface, i = surfaces[u32(tags[u64(at + chosen)])], u64(count)
            pixels["lit"][i], pixels["shaded"][i], pixels["samples"][i] = lit, shaded, samples
            pixels["column"][i] = f32(i32(left + column)) + _SAMPLE_PLACES[u64(chosen), 0]
            pixels["row"][i] = f32(i32(top + row)) + _SAMPLE_PLACES[u64(chosen), 1]
            pixels["depth"][i], pixels["grain"][i] = nearness[u64(at + chosen)], surface["grain"]
            for axis in range(3):
                pixels["normal"][axis, i] = surface["normal"][axis]
            count, any_sun, any_grain = count + 1, any_sun | (lit != shaded), any_grain | (surface["grain"] != 0)
    pixels["any_sun"], pixels["any_grain"] = any_sun, any_grain
    for i in range(count):
        pixels["depth"][i], pixels["gain"][i], pixels["sun"][i] = f32(1) / pixels["depth"][i], 1, 1
    return count


@lean_kernel
def _locate(view: Viewpoint, count: int, pixels: np.void) -> None:
    for axis in range(3):
        right, down, start = f32(view.rays[axis, 0]), f32(view.rays[axis, 1]), f32(view.rays[axis, 2])
        camera = f32(view.place[axis])
        for i in range(count):
            ray = right * pixels["column"][i] + down * pixels["row"][i] + start
            pixels["point"][axis, i] = camera + pixels["depth"][i] * ray


@lean_kernel
def _add_grain(grains: Array, focal: float, count: int, pixels: np.void) -> None:
    per_texel, per_pixel = f32(1 / grain.TEXEL), f32(1.3 / focal)
    for i in range(count):
        x, y, z = pixels["point"][0, i], pixels["point"][1, i], pixels["point"][2, i]
        is_level = pixels["normal"][2, i] > f32(0.5)
        across, up = per_texel * (x if is_level else x + y), per_texel * (y if is_level else z)
        pixels["across"][i], pixels["up"][i] = across, up
        pixels["grain"][i] = grain.grain_offset(pixels["grain"][i], across, up)
    for i in range(count):
        at = u64(pixels["grain"][i])
        pixels["lower_grain"][i], pixels["upper_grain"][i] = grains[at], grains[at + u64(grain.STRIDE)]
    for i in range(count):
        lower, upper, size = pixels["lower_grain"][i], pixels["upper_grain"][i], per_pixel * pixels["depth"][i]
        pixels["gain"][i] = grain.grain_gain(lower, upper, pixels["across"][i], pixels["up"][i], size)


@inlined
def _row_of(axes: Array, axis: int) -> tuple[float, float, float]:
    return f32(axes[axis, 0]), f32(axes[axis, 1]), f32(axes[axis, 2])


@lean_kernel
def _turn_to_sun(axes: Array, count: int, pixels: np.void) -> None:
    u, v, w, offset = _row_of(axes, 0), _row_of(axes, 1), _row_of(axes, 2), f32(NORMAL_OFFSET)
    for i in range(count):
        x = pixels["point"][0, i] + offset * pixels["normal"][0, i]
        y = pixels["point"][1, i] + offset * pixels["normal"][1, i]
        z = pixels["point"][2, i] + offset * pixels["normal"][2, i]
        pixels["point"][0, i] = u[0] * x + u[1] * y + u[2] * z
        pixels["point"][1, i] = v[0] * x + v[1] * y + v[2] * z
        pixels["point"][2, i] = w[0] * x + w[1] * y + w[2] * z


@inlined
def _channel(lit: int, shaded: int, which: int, sun: float, scale: float) -> int:
    in_sun, in_shade = f32(i32(lit >> 16 * which & 0xFFFF)), f32(i32(shaded >> 16 * which & 0xFFFF))
    return u32(u32(i32(min((in_shade + sun * (in_sun - in_shade)) * scale + f32(0.5), f32(255)))) << u32(8 * which))


@lean_kernel
def _write(haze: int, count: int, pixels: np.void, colour: Array) -> None:
    for i in range(count):
        lit, shaded, sun = pixels["lit"][i], pixels["shaded"][i], pixels["sun"][i]
        scale = pixels["gain"][i] / f32(i32(pixels["samples"][i]))
        blue, green = _channel(lit, shaded, 0, sun, scale), _channel(lit, shaded, 1, sun, scale)
        own = u32(blue | green | _channel(lit, shaded, 2, sun, scale))
        pixels["colour"][i] = blend(own, u32(haze), haze_weight(pixels["depth"][i]))
    for i in range(count):
        at, samples = (u32(i32(pixels["row"][i])), u32(i32(pixels["column"][i]))), i32(pixels["samples"][i])
        if samples == raster.SAMPLES:
            colour[at] = pixels["colour"][i]
        else:
            colour[at] = blend(colour[at], pixels["colour"][i], u32(raster.coverage_weight(samples)))


@kernel
def paint(scenery: Scenery, view: Viewpoint, haze: int, count: int, shader: Shader, colour: Array) -> None:
    pixels = shader.pixels[0]
    if pixels["any_sun"] or pixels["any_grain"]:
        _locate(view, count, pixels)
    if pixels["any_grain"]:
        _add_grain(shader.grains, view.focal, count, pixels)
    if pixels["any_sun"]:
        _turn_to_sun(scenery.sun_axes, count, pixels)
        take_sun(scenery, pixels["point"], pixels["sun"][:count])
    _write(haze, count, pixels, colour)
