"""Bilinear texture lookups for a block of pixels, a vector of them at a time.

One pass finds each pixel's texels, and a second blends them. Apart, neither waits for the other.
"""

from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, inlined
from uuct_sim.simulators.builtin.light import blend
from uuct_sim.simulators.builtin.vectors import LANES, Lanes, every, load, load_pairs, store, truncate

FRACTION_BITS = 8
Row = tuple[float, float, float]
# From a block's (column, row, 1), counted from its first pixel, to (u w, v w, w). Texel centres are whole.
Mapping = tuple[Row, Row, Row]
_LANE_NUMBERS = np.arange(LANES, dtype=np.float32)


class Taps(NamedTuple):
    """Scratch memory, one entry a pixel."""

    starts: Array  # of the texel to the upper left
    across: Array  # the weight of the texels to the right
    down: Array


def room_for(count: int) -> int:
    """Rows are written in whole vectors, which run over into the next row. So the last needs room too."""
    return count + LANES


def new_taps(count: int) -> Taps:
    return Taps(*np.zeros((3, room_for(count)), np.uint32))


def texel_pairs(texels: Array) -> Array:
    """A view in which entry n holds texels n and n + 1, so that one load fetches both."""
    return np.ndarray(texels.size - 1, f"u{2 * texels.itemsize}", texels, strides=(texels.itemsize,))


@inlined
def locate(mapping: Mapping, width: int, row: int, left: int, taps: Taps) -> tuple[Lanes, Lanes]:
    """The column and row of the upper left texel, for the pixels of one row from `left` on.

    Both must come out positive. The caller turns them into `taps.starts`; the weights are filled in here.
    """
    column, first = min(load(_LANE_NUMBERS, 0, LANES) + left, width - 1), row * width + left
    (u_x, u_y, u_0), (v_x, v_y, v_0), (w_x, w_y, w_0) = mapping
    scale = (1 << FRACTION_BITS) / (w_x * column + (w_y * row + w_0))
    u, v = truncate((u_x * column + (u_y * row + u_0)) * scale), truncate((v_x * column + (v_y * row + v_0)) * scale)
    fraction = (1 << FRACTION_BITS) - 1
    store(taps.across, first, u & fraction)
    store(taps.down, first, v & fraction)
    return u >> FRACTION_BITS, v >> FRACTION_BITS


@inlined
def interpolate(texels: Array, stride: int, taps: Taps, first: int) -> Lanes:
    """The packed colours of the pixels from `first` on."""
    upper, lower = load_pairs(texels, 0, taps.starts, first), load_pairs(texels, stride, taps.starts, first)
    across = load(taps.across, first, LANES)
    above = blend(every(upper, 2, 0), every(upper, 2, 1), across)
    below = blend(every(lower, 2, 0), every(lower, 2, 1), across)
    return blend(above, below, load(taps.down, first, LANES))
