"""Where a pixel's samples lie, and the rasterisers' test of three neighbouring pixels' samples at once."""

import numpy as np

from uuct_sim.compiled import Array, inlined
from uuct_sim.simulators.builtin.vectors import LANES, Lanes, load, store, where

# Within a pixel. No two share an x or a y, which smooths edges at every angle.
SAMPLE_PLACES = ((0.7, 0.1), (0.1, 0.3), (0.5, 0.5), (0.9, 0.7), (0.3, 0.9))
PIXELS = LANES // len(SAMPLE_PLACES)  # whole ones; the last lane is the first sample of the next pixel
_PLACES = [(pixel + x, y) for pixel in range(PIXELS + 1) for x, y in SAMPLE_PLACES][:LANES]
_XS, _YS = np.array(_PLACES, np.float32).T.copy()
GRID = 4  # a face's colours are a GRID x GRID table over its barycentric coordinates u and v
TAG_BITS = 16
EDGE = 1e-4  # faces overlap by this share, so that rounding opens no cracks between them


@inlined
def sample_places(left: float, top: float) -> tuple[Lanes, Lanes]:
    """x and y, for the pixels from the one with this corner on."""
    return load(_XS, 0, LANES) + left, load(_YS, 0, LANES) + top


@inlined
def is_inside(u: Lanes, v: Lanes, whole: Lanes) -> Lanes:
    """Where barycentric coordinates are positive, and together no more than `whole`."""
    return (u >= -EDGE * whole) & (v >= -EDGE * whole) & (u + v <= (1 + EDGE) * whole)


@inlined
def keep_nearest_lanes(
    nearnesses: Array, tags: Array, at: int, corners: Lanes, rights: Lanes, downs: Lanes, tag: int
) -> None:
    x, y = sample_places(0, 0)
    u = corners[0] + (rights[0] * x + downs[0] * y)
    v = corners[1] + (rights[1] * x + downs[1] * y)
    nearness = corners[2] + (rights[2] * x + downs[2] * y)
    nearest = load(nearnesses, at, LANES)
    wins = is_inside(u, v, nearness) & (nearness > nearest)
    store(nearnesses, at, where(wins, nearness, nearest))
    store(tags, at, where(wins, tag, load(tags, at, LANES)))
