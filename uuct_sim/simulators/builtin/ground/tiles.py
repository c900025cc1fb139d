"""A cache of lit ground, in square tiles at many scales, each baked when it is first seen.

A tile's content depends only on its place and scale, so the cache's history never shows in a picture.
"""

import math
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, inlined, lean_kernel, u32, u64
from uuct_sim.simulators.builtin import noise
from uuct_sim.simulators.builtin.ground.layouts import GroundStyle
from uuct_sim.simulators.builtin.ground.materials import GRAIN_LAYERS, Grain, albedo
from uuct_sim.simulators.builtin.light import Sunlight, to_pixel
from uuct_sim.simulators.builtin.sampling import Taps, new_taps, texel_pairs

FINEST_TEXEL = 1 / 160  # metres
# Each level doubles a texel's area, not its side. Painting waits on memory, and with scales this close
# a picture needs little more than one texel a pixel.
LEVELS = 48
TILE_BITS = 6
TILE = 1 << TILE_BITS
STRIDE = TILE + 1  # a tile repeats its neighbours' first row and column, for bilinear lookups
WRAP = 256  # the table of slots wraps around after this many tiles
TEXELS_PER_PIXEL = 7  # room for about three pictures
TEXELS_PER_CACHE_LINE = 16
STALE_AFTER = 60  # blocks; a tile unused for longer has probably left the processor's cache


class TileCache(NamedTuple):
    texels: Array  # [slot][row x STRIDE + column]
    pairs: Array  # the same memory, as `texel_pairs`
    contents: Array  # [slot]: the level, x and y of the tile in it
    last_used: Array  # [slot]
    slots: Array  # [level][y][x]: the slot that last took this tile, or one a whole wrap away
    style: GroundStyle
    light: tuple[float, float, float]
    textures: Array
    taps: Taps  # scratch memory for baking
    grains: Array


def new_cache(style: GroundStyle, light: Sunlight, pixels: int) -> TileCache:
    count = TEXELS_PER_PIXEL * pixels // TILE**2 + 512
    texels = np.zeros((count, STRIDE * STRIDE), np.uint32)
    return TileCache(
        texels,
        texel_pairs(texels),
        contents=np.full((count, 3), -1),
        last_used=np.zeros(count, np.int64),
        slots=np.zeros((LEVELS, WRAP, WRAP), np.int32),
        style=style,
        light=light.on_ground,
        textures=noise.noise_textures(),
        taps=new_taps(STRIDE * STRIDE),
        grains=np.zeros((len(GRAIN_LAYERS), STRIDE * STRIDE), np.uint32),
    )


@inlined
def texel_size(level: int) -> float:
    return FINEST_TEXEL * 2 ** (level / 2)


@inlined
def _read_ahead(cache: TileCache, slot: int) -> None:
    """Reading a tile in order brings it in from memory much faster than scattered lookups would."""
    texels, checksum = cache.texels[slot], u32(0)
    for i in range(0, len(texels), TEXELS_PER_CACHE_LINE):
        checksum ^= texels[u64(i)]
    cache.grains[0, 0] = checksum  # stored only so that the compiler keeps the reads


@lean_kernel
def _bake(cache: TileCache, level: int, tile_x: int, tile_y: int, out: Array) -> None:
    style, grains, (red_light, green_light, blue_light) = cache.style, cache.grains, cache.light
    texel = texel_size(level)
    first_x, first_y = ((tile_x * TILE + 0.5) * texel + style.shift_x, (tile_y * TILE + 0.5) * texel + style.shift_y)
    for layer, (period, angle) in enumerate(GRAIN_LAYERS):
        cos, sin = math.cos(angle) / period, math.sin(angle) / period
        u = cos * texel, -sin * texel, cos * first_x - sin * first_y
        v = sin * texel, cos * texel, sin * first_x + cos * first_y
        texture = noise.GENERAL if layer < 3 else noise.BLADES
        noise.sample(
            cache.textures, texture, (u, v, (0.0, 0.0, 1.0)), texel / period, STRIDE, cache.taps, grains[layer]
        )
    for row in range(STRIDE):
        for column in range(STRIDE):
            i = u64(row * STRIDE + column)
            grain = Grain(grains[0, i], grains[1, i], grains[2, i], grains[3, i], grains[4, i])
            red, green, blue = albedo(style, first_x + column * texel, first_y + row * texel, texel, grain)
            out[i] = to_pixel(red * red_light, green * green_light, blue * blue_light)


@lean_kernel
def fetch(cache: TileCache, level: int, tiles_x: range, tiles_y: range, now: int, offsets: Array) -> None:
    """Make sure that these tiles are baked. `offsets[y][x]` receives where each begins in `cache.pairs`."""
    contents, last_used, slots = cache.contents, cache.last_used, cache.slots
    for row, y in enumerate(tiles_y):
        for column, x in enumerate(tiles_x):
            slot = slots[level, y % WRAP, x % WRAP]
            if (contents[slot, 0], contents[slot, 1], contents[slot, 2]) != (level, x, y):
                slot = slots[level, y % WRAP, x % WRAP] = np.argmin(last_used)
                contents[slot, 0], contents[slot, 1], contents[slot, 2] = level, x, y
                _bake(cache, level, x, y, cache.texels[slot])
            elif now - last_used[slot] > STALE_AFTER:
                _read_ahead(cache, slot)
            last_used[slot] = now
            offsets[row, column] = slot * STRIDE * STRIDE
