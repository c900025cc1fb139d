"""A cache of lit ground, in square tiles at many scales, each baked when it is first seen.

A tile's content depends only on its place and scale, so the cache's history never shows in a picture.
"""

import math
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, inlined, lean_kernel, u32, u64
from uuct_sim.scenario.places.layouts import BEACH, SNOW, SPORTS, GroundStyle
from uuct_sim.simulators.builtin import noise
from uuct_sim.simulators.builtin.ground.landscapes import landscape_albedo
from uuct_sim.simulators.builtin.ground.materials import GRAIN_LAYERS, Grain, albedo
from uuct_sim.simulators.builtin.light import Sunlight, to_pixel
from uuct_sim.simulators.builtin.sampling import Taps, new_taps, room_for
from uuct_sim.simulators.builtin.scenery.layout import Scenery
from uuct_sim.simulators.builtin.scenery.shade import shade_square

LANDSCAPES = (BEACH, SNOW, SPORTS)
FINEST_TEXEL = 1 / 160  # metres
# Each level doubles a texel's area, not its side. Painting waits on memory, and with scales this close
# a picture needs little more than one texel a pixel.
LEVELS = 48
TILE_BITS = 6
TILE = 1 << TILE_BITS
STRIDE = TILE + 1  # a tile repeats its neighbours' first row and column, for bilinear lookups
AREA = STRIDE * STRIDE
WRAP = 256  # the table of slots wraps around after this many tiles
TEXELS_PER_PIXEL = 7  # room for about three pictures
STALE_AFTER = 60  # fetches; a tile unused for longer has probably left the processor's cache


class TileCache(NamedTuple):
    texels: Array  # [slot x AREA + row x STRIDE + column]
    contents: Array  # [slot]: the level, x and y of the tile in it
    clock: Array  # one number: how often tiles have been fetched
    last_used: Array  # [slot]
    # A picture needs its tiles in much the same order as the one before, which tells what to fetch from memory early.
    followers: Array  # [slot]: the next slot that was stale when needed
    latest: Array  # one number: the last slot that was
    slots: Array  # [level][y][x]: the slot that last took this tile, or one a whole wrap away
    style: GroundStyle
    light: Sunlight
    scenery: Scenery
    textures: Array
    taps: Taps  # scratch memory for baking
    grains: Array
    shading: Array  # points in the sun's axes, then their shares of sun and of sky


def new_cache(style: GroundStyle, light: Sunlight, scenery: Scenery, pixels: int) -> TileCache:
    count = TEXELS_PER_PIXEL * pixels // TILE**2 + 512
    return TileCache(
        texels=np.zeros(count * AREA, np.uint32),
        contents=np.full((count, 3), -1),
        clock=np.zeros(1, np.int64),
        last_used=np.zeros(count, np.int64),
        followers=np.zeros(count, np.int64),
        latest=np.zeros(1, np.int64),
        slots=np.zeros((LEVELS, WRAP, WRAP), np.int32),
        style=style,
        light=light,
        scenery=scenery,
        textures=noise.noise_textures(),
        taps=new_taps(AREA),
        grains=np.zeros((len(GRAIN_LAYERS), room_for(AREA)), np.uint32),
        shading=np.zeros((5, AREA), np.float32),
    )


@inlined
def texel_size(level: int) -> float:
    return FINEST_TEXEL * 2 ** (level / 2)


@inlined
def _shaded_pixel(colour: tuple[float, float, float], light: Sunlight, sun: float, sky: float) -> int:
    """Its fourth byte says how much of the sun is gone, so that a person's shadow does not take it again."""
    direct = sun * (0.6 + 0.4 * sky) * light.direction[2]
    red = colour[0] * (sky * light.sky[0] + direct * light.sun[0])
    green = colour[1] * (sky * light.sky[1] + direct * light.sun[1])
    blue = colour[2] * (sky * light.sky[2] + direct * light.sun[2])
    return u32(to_pixel(red, green, blue) | u32(255 * (1 - sun)) << 24)


@lean_kernel
def _bake(cache: TileCache, level: int, tile_x: int, tile_y: int, out: Array) -> None:
    style, grains, (red_light, green_light, blue_light) = cache.style, cache.grains, cache.light.on_ground
    texel = texel_size(level)
    first_x, first_y = ((tile_x * TILE + 0.5) * texel + style.shift_x, (tile_y * TILE + 0.5) * texel + style.shift_y)
    for layer, (period, angle) in enumerate(GRAIN_LAYERS):
        cos, sin = math.cos(angle) / period, math.sin(angle) / period
        u = cos * texel, -sin * texel, cos * first_x - sin * first_y
        v = sin * texel, cos * texel, sin * first_x + cos * first_y
        texture = noise.GENERAL if layer < 3 else noise.BLADES
        repeats = u, v, (0.0, 0.0, 1.0)
        noise.sample(cache.textures, texture, repeats, texel / period, STRIDE, cache.taps, grains[layer, :AREA])
    has_scenery, sun, sky = len(cache.scenery.things) > 0, cache.shading[3], cache.shading[4]
    if has_scenery:
        corner = first_x - style.shift_x, style.shift_y - first_y
        shade_square(cache.scenery, corner, texel, STRIDE, cache.shading, sun, sky)
    for row in range(STRIDE):
        for column in range(STRIDE):
            i = u64(row * STRIDE + column)
            grain = Grain(grains[0, i], grains[1, i], grains[2, i], grains[3, i], grains[4, i])
            x, y = first_x + column * texel, first_y + row * texel
            if style.kind in LANDSCAPES:
                red, green, blue = landscape_albedo(style, x, y, texel, grain)
            else:
                red, green, blue = albedo(style, x, y, texel, grain)
            if has_scenery:
                out[i] = _shaded_pixel((red, green, blue), cache.light, sun[i], sky[i])
            else:
                out[i] = to_pixel(red * red_light, green * green_light, blue * blue_light)


@lean_kernel
def fetch(cache: TileCache, level: int, tiles_x: range, tiles_y: range, offsets: Array) -> None:
    """Make sure that these tiles are baked. `offsets[y][x]` receives where each begins in `cache.texels`."""
    contents, last_used, slots = cache.contents, cache.last_used, cache.slots
    now = cache.clock[0] = cache.clock[0] + 1
    for row, y in enumerate(tiles_y):
        for column, x in enumerate(tiles_x):
            slot = slots[level, y % WRAP, x % WRAP]
            if (contents[slot, 0], contents[slot, 1], contents[slot, 2]) != (level, x, y):
                slot = slots[level, y % WRAP, x % WRAP] = np.argmin(last_used)
                contents[slot, 0], contents[slot, 1], contents[slot, 2] = level, x, y
                _bake(cache, level, x, y, cache.texels[slot * AREA :])
            if now - last_used[slot] > STALE_AFTER:
                cache.followers[cache.latest[0]] = slot
                cache.latest[0] = slot
            last_used[slot] = now
            offsets[row, column] = slot * AREA


@inlined
def expected(cache: TileCache) -> tuple[int, int]:
    """Where the two tiles begin that will probably have to come from memory next."""
    slot = cache.followers[cache.latest[0]]
    return slot * AREA, cache.followers[slot] * AREA
