"""Resolves a tile's blocks of samples into a list of pixels, and writes depth and shaded pixels to the picture."""

import numpy as np

from uuct_sim.compiled import Array, f32, i32, inlined, lean_kernel, u32, u64
from uuct_sim.frame import FARTHEST_DEPTH_CM
from uuct_sim.simulators.builtin.light import blend
from uuct_sim.simulators.builtin.raster import CENTRE, SAMPLES, coverage_weight
from uuct_sim.simulators.builtin.scenery.blocks import (
    AREA,
    BLOCK_X,
    BLOCK_Y,
    BLOCKS,
    SAMPLE_X,
    SAMPLE_Y,
    SIDE,
    TILE_HEIGHT,
    TILE_WIDTH,
    take_first,
)

LEAST_NEARNESS = 1e-4  # 10 km away, which stands for nothing
_MOST = BLOCKS * AREA
# Listed block by block. As fields of one record, the compiler knows that the arrays do not overlap.
PIXELS = np.dtype(
    [
        ("block", u64, BLOCKS),  # the number of each listed block
        ("samples", u32, _MOST),  # how many are covered
        ("sums", u32, (3, _MOST)),  # their blue, green and red: lit in the low half, and shaded in the high one
        # Of the one sample that stands for them:
        *((name, f32, _MOST) for name in ("column", "row", "nearness")),
        ("surface", u32, _MOST),
        # What `shading` works out:
        *((name, f32, _MOST) for name in ("depth", "across", "up", "gain", "sun")),
        ("point", f32, (3, _MOST)),
        *((name, u64, _MOST) for name in ("lower_grain", "upper_grain")),
        *((name, u32, _MOST) for name in ("grain", "colour")),
        # Row by row, on the way to the picture:
        ("centres", f32, (TILE_HEIGHT, TILE_WIDTH)),
        ("overlay", u32, (TILE_HEIGHT, TILE_WIDTH)),
    ],
    align=True,
)


@inlined
def _sum_channel(block: np.void, pixel: int, channel: int) -> int:
    total = u32(0)
    for sample in range(SAMPLES):
        at = sample * AREA + pixel
        both = u32(block["lit"][at] >> 8 * channel & 255 | (block["shaded"][at] >> 8 * channel & 255) << 16)
        total = u32(total + (both if block["nearness"][at] > 0 else u32(0)))
    return total


@inlined
def _resolve(block: np.void, x: float, y: float, first: int, pixels: np.void) -> None:
    """A solid's sample stands for a pixel rather than a leaf's, and the centre rather than any other."""
    for pixel in range(AREA):
        samples, best, chosen = u32(0), u32(0), (f32(0), u32(0), f32(0), f32(0))
        for turn in range(SAMPLES):
            at = (CENTRE + turn) % SAMPLES * AREA + pixel
            nearness, surface, _, _ = own = block["nearness"][at], block["surface"][at], SAMPLE_X[at], SAMPLE_Y[at]
            merit = (u32(2) if surface else u32(1)) if nearness > 0 else u32(0)
            samples, best, chosen = u32(samples + (merit > 0)), max(best, merit), own if merit > best else chosen
        i = u64(first + pixel)
        pixels["samples"][i], pixels["nearness"][i], pixels["surface"][i] = samples, chosen[0], chosen[1]
        pixels["column"][i], pixels["row"][i] = x + chosen[2], y + chosen[3]
        for channel in range(3):
            pixels["sums"][channel, i] = _sum_channel(block, pixel, channel)


@lean_kernel
def list_pixels(blocks: Array, wanted: int, left: int, top: int, count: int, pixels: np.void) -> int:
    """Add those of a set of blocks. Returns the new count."""
    while wanted:
        number, wanted = take_first(wanted)
        _resolve(blocks[number], f32(i32(left)) + BLOCK_X[number], f32(i32(top)) + BLOCK_Y[number], count, pixels)
        pixels["block"][count // AREA], count = number, count + AREA
    return count


@inlined
def _put_block(values: Array, first: int, number: int, tile: Array) -> None:
    top, left = u64(i32(BLOCK_Y[number])), u64(i32(BLOCK_X[number]))
    for row in range(SIDE):
        for column in range(SIDE):
            tile[top + u64(row), left + u64(column)] = values[u64(first + row * SIDE + column)]


@lean_kernel
def write_depth(blocks: Array, drawn: int, left: int, top: int, pixels: np.void, depth: Array) -> None:
    centres = pixels["centres"]
    centres.fill(0)
    while drawn:
        number, drawn = take_first(drawn)
        _put_block(blocks[number]["nearness"], CENTRE * AREA, number, centres)
    for row in range(min(TILE_HEIGHT, len(depth) - top)):
        line = depth[top + row, left : left + TILE_WIDTH]
        for column in range(len(line)):
            nearness = centres[row, column]
            centimetres = max(i32(f32(100) / max(nearness, f32(LEAST_NEARNESS)) + f32(0.5)), i32(1))
            own = centimetres if centimetres <= FARTHEST_DEPTH_CM else i32(0)
            line[column] = own if nearness > 0 else i32(line[column])


@lean_kernel
def write_colour(count: int, left: int, top: int, pixels: np.void, colour: Array) -> None:
    for i in range(count):
        pixels["colour"][i] |= pixels["samples"][i] << 24
    overlay = pixels["overlay"]
    overlay.fill(0)
    for listed in range(count // AREA):
        _put_block(pixels["colour"], listed * AREA, pixels["block"][listed], overlay)
    for row in range(min(TILE_HEIGHT, len(colour) - top)):
        line = colour[top + row, left : left + TILE_WIDTH]
        for column in range(len(line)):
            own, samples = u32(overlay[row, column] & 0xFFFFFF), overlay[row, column] >> 24
            line[column] = blend(line[column], own, u32(coverage_weight(samples)))
