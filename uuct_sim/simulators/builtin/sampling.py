"""Bilinear texture lookups for a block of pixels, in passes that each vectorise."""

from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, f32, i32, lean_kernel, u32, u64
from uuct_sim.simulators.builtin.light import blend

FRACTION_BITS = 8
Row = tuple[float, float, float]
# From a block's (column, row, 1), counted from its first pixel, to (u w, v w, w). Texel centres are whole.
Mapping = tuple[Row, Row, Row]


class Taps(NamedTuple):
    """Scratch memory, one entry a pixel."""

    u: Array  # fixed point
    v: Array
    pages: Array  # which piece of the texture
    offsets: Array  # within it, of the texel to the upper left
    upper: Array  # that texel and its right neighbour
    lower: Array
    texels: Array  # the memory of those two, texel by texel: a loop over 64-bit values has half the lanes


def new_taps(count: int) -> Taps:
    (u, v), (pages, offsets) = np.zeros((2, count), np.int32), np.zeros((2, count), np.uint32)
    pairs = np.zeros((2, count), np.uint64)
    return Taps(u, v, pages, offsets, pairs[0], pairs[1], pairs.view(np.uint32))


def texel_pairs(texels: Array) -> Array:
    """A view in which entry n holds texels n and n + 1, so that one load fetches both."""
    return np.ndarray(texels.size - 1, f"u{2 * texels.itemsize}", texels, strides=(texels.itemsize,))


@lean_kernel
def locate(mapping: Mapping, width: int, count: int, taps: Taps) -> None:
    """Fill `taps.u` and `taps.v` for `count` pixels in rows of `width`. Both must come out positive."""
    one = 1 << FRACTION_BITS
    u_x, u_y, u_0 = f32(mapping[0][0] * one), f32(mapping[0][1] * one), f32(mapping[0][2] * one)
    v_x, v_y, v_0 = f32(mapping[1][0] * one), f32(mapping[1][1] * one), f32(mapping[1][2] * one)
    w_x, w_y, w_0 = f32(mapping[2][0]), f32(mapping[2][1]), f32(mapping[2][2])
    us, vs, per_width = taps.u, taps.v, f32(1 / width)
    for i in range(count):
        row = np.floor((f32(i32(i)) + f32(0.5)) * per_width)
        column = f32(i32(i)) - row * f32(width)
        inverse = f32(1) / (w_x * column + w_y * row + w_0)
        us[i] = i32((u_x * column + u_y * row + u_0) * inverse)
        vs[i] = i32((v_x * column + v_y * row + v_0) * inverse)


@lean_kernel
def interpolate(pairs: Array, page_starts: Array, stride: int, taps: Taps, out: Array) -> None:
    """Fill `out` with packed texels, once the caller has turned `taps.u` and `taps.v` into pages and offsets."""
    us, vs, pages, offsets, upper, lower, texels = taps
    count, pairs_below = len(out), pairs[stride:]
    for i in range(count):
        at = u64(page_starts[pages[i]]) + offsets[i]
        upper[i], lower[i] = pairs[at], pairs_below[at]
    fraction = (1 << FRACTION_BITS) - 1
    for i in range(count):
        across, down = u32(us[i] & fraction), u32(vs[i] & fraction)
        above = blend(texels[0, 2 * i], texels[0, 2 * i + 1], across)
        below = blend(texels[1, 2 * i], texels[1, 2 * i + 1], across)
        out[i] = blend(above, below, down)
