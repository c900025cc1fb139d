"""Repeating patterns of light and dark that give large surfaces their material."""

from enum import IntEnum
from functools import cache

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from uuct_sim.compiled import Array, clamp, f32, i32, inlined, u32, u64
from uuct_sim.simulators.builtin import noise
from uuct_sim.simulators.builtin.light import blend
from uuct_sim.simulators.builtin.sampling import texel_pairs

SIZE, TEXEL = 256, 0.02
STRIDE = SIZE + 1  # the first row and column are repeated at the end
BLURS = (0.5, 1.0, 2.0, 4.5)  # texels; each byte of a texel holds one, for ever more distant surfaces
NEUTRAL = 128


class Grain(IntEnum):
    PLAIN = 0
    PLASTER = 1
    BRICK = 2
    TILES = 3
    GRAVEL = 4
    BOARDS = 5


def _courses(length: int, height: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """In running bond: a random number for each texel's block, and how far along and up the block it is."""
    rows, columns = np.indices((SIZE, SIZE))
    columns = (columns + rows // height % 2 * length // 2) % SIZE
    blocks = rng.normal(size=(SIZE // height, SIZE // length))[rows // height, columns // length]
    return blocks, columns % length, rows % height


@cache
def grain_textures() -> Array:
    """[grain][row][column], as `texel_pairs`."""
    rng = np.random.default_rng(2)
    shrunk = cv2.resize(noise.general_noise(), (SIZE, SIZE), interpolation=cv2.INTER_AREA)
    soft, cloudy, rough, grit = np.moveaxis(shrunk / 127.5 - 1, -1, 0)
    brick, along_brick, up_brick = _courses(16, 4, rng)
    tile, along_tile, up_tile = _courses(16, 16, rng)
    board, along_board, up_board = _courses(128, 8, rng)
    changes = {
        Grain.PLAIN: 0 * soft,
        Grain.PLASTER: 0.045 * soft + 0.04 * rough + 0.04 * grit,
        Grain.BRICK: np.where((along_brick == 0) | (up_brick == 0), 0.13, 0.08 * brick - 0.04) + 0.06 * cloudy,
        Grain.TILES: 0.045 * tile
        + 0.07 * cloudy
        + 0.008 * (up_tile - 5)
        - 0.3 * (up_tile < 2)
        - 0.14 * (along_tile < 2),
        Grain.GRAVEL: 0.09 * cloudy + 0.05 * rough + 0.09 * grit,
        Grain.BOARDS: 0.05 * board + 0.06 * rough - 0.35 * ((up_board == 0) | (along_board == 0)) + 0.04,
    }
    blurred = [np.dstack([gaussian_filter(changes[grain], blur, mode="wrap") for blur in BLURS]) for grain in Grain]
    texels = np.round(NEUTRAL * (1 + np.array(blurred))).clip(0, 255).astype(np.uint8)
    return texel_pairs(np.pad(texels, [(0, 0), (0, 1), (0, 1), (0, 0)], "wrap").view(np.uint32))


@inlined
def grain_offset(grain: int, across: float, up: float) -> int:
    """In `grain_textures`, of the texel to the lower left of a point given in texels."""
    column, row = i32(np.floor(across)) & i32(SIZE - 1), i32(np.floor(up)) & i32(SIZE - 1)
    return u32((i32(grain) * i32(STRIDE) + row) * i32(STRIDE) + column)


@inlined
def grain_gain(lower: int, upper: int, across: float, up: float, pixel_size: float) -> float:
    """From the pairs of texels around a point, for a pixel that covers `pixel_size` metres of the surface."""
    right = u32(i32(f32(256) * (across - np.floor(across))))
    below, above = blend(u32(lower), u32(lower >> u64(32)), right), blend(u32(upper), u32(upper >> u64(32)), right)
    blurs = blend(below, above, u32(i32(f32(256) * (up - np.floor(up)))))
    level = clamp(np.sqrt(pixel_size * f32(3 / TEXEL)) - f32(1.7), f32(0), f32(len(BLURS) - 1.01))
    from_sharper = u32(blurs >> u32(u32(8) * u32(i32(level))))
    sharper, softer = f32(i32(from_sharper & u32(255))), f32(i32(from_sharper >> u32(8) & u32(255)))
    return (sharper + (level - np.floor(level)) * (softer - sharper)) * f32(1 / NEUTRAL)
