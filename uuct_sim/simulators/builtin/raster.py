"""The picture, and the small patch of samples that holds one mesh before it goes there.

A pixel has five samples. One is its centre, which alone gives id and depth, so those are exact. All
five give the colour.

A sample is one integer, nearness << TAG_BITS | tag, or 0 where nothing is drawn. The depth test is
therefore a maximum. The tag names the face and the cell of its colour grid.
"""

import math
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, f32, i32, inlined, kernel, lean_kernel, u64
from uuct_sim.simulators.builtin.vectors import CACHE_LINE, LANES, prefetch

# Within a pixel. No two share an x or a y, which smooths edges at every angle.
SAMPLE_PLACES = ((0.7, 0.1), (0.1, 0.3), (0.5, 0.5), (0.9, 0.7), (0.3, 0.9))
SAMPLE_MARGIN = 0.09  # no sample lies this near its pixel's edge
SAMPLES = len(SAMPLE_PLACES)
CENTRE = SAMPLE_PLACES.index((0.5, 0.5))
EDGE = 1e-4  # faces overlap by this share, so that rounding opens no cracks between them
GRID = 4  # a face's colours are a GRID x GRID table over its barycentric coordinates u and v
TAG_BITS = 16
CELLS = GRID * GRID
TAG_MASK = (1 << TAG_BITS) - 1
MOST_FACES = (1 << TAG_BITS) // CELLS
LEAST_NEARNESS, MOST_NEARNESS = 100, 32000  # as stored; the slack absorbs rounding
NEAR_PLANE = 0.1  # metres


class Picture(NamedTuple):
    colour: Array  # packed pixels
    ids: Array
    depth: Array  # centimetres; 0 is no surface


class Patch(NamedTuple):
    """Where a mesh fell, and how to read its samples: true nearness is offset + scale x stored nearness."""

    left: int
    top: int
    width: int
    height: int
    stride: int  # samples from one row to the next
    offset: float
    scale: float


def new_samples(height: int, width: int) -> Array:
    """Room for a patch that fills the picture. Only the part that is used takes up memory."""
    return np.zeros(height * (SAMPLES * width + LANES), np.int32)


@inlined
def along_row(matrix: Array, row: int, x: float, y: float, z: float) -> float:
    return matrix[row, 0] * x + matrix[row, 1] * y + matrix[row, 2] * z + matrix[row, 3]


@inlined
def widen(box: Array, left: int, top: int, right: int, bottom: int) -> None:
    box[0], box[1], box[2], box[3] = min(box[0], left), min(box[1], top), max(box[2], right), max(box[3], bottom)


@lean_kernel
def touches_view(projection: Array, shape: tuple[int, int], centre: tuple[float, float, float], radius: float) -> bool:
    """Whether a sphere reaches inside all four side planes of the view."""
    for axis in range(2):
        for sign, edge in ((1, 0), (-1, shape[1 - axis])):
            a = sign * (projection[axis, 0] - edge * projection[2, 0])
            b = sign * (projection[axis, 1] - edge * projection[2, 1])
            c = sign * (projection[axis, 2] - edge * projection[2, 2])
            d = sign * (projection[axis, 3] - edge * projection[2, 3])
            if a * centre[0] + b * centre[1] + c * centre[2] + d < -radius * math.sqrt(a * a + b * b + c * c):
                return False
    return True


@kernel
def project(points: Array, projection: Array) -> Array:
    """Rows of column, row and 1 / depth, for points given as rows of x, y and z."""
    screen = np.empty((3, points.shape[1]), f32)
    for i in range(points.shape[1]):
        x, y, z = points[0, i], points[1, i], points[2, i]
        inverse_depth = f32(1) / max(along_row(projection, 2, x, y, z), f32(NEAR_PLANE / 2))
        screen[0, i] = along_row(projection, 0, x, y, z) * inverse_depth
        screen[1, i] = along_row(projection, 1, x, y, z) * inverse_depth
        screen[2, i] = inverse_depth
    return screen


@inlined
def extent(values: Array) -> tuple[float, float]:
    low = high = values[0]
    for i in range(len(values)):
        low, high = min(low, values[i]), max(high, values[i])
    return low, high


@lean_kernel
def patch_under(screen: Array, nearness: Array, shape: tuple[int, int]) -> Patch:
    """The part of a picture that a mesh covers, which may be empty."""
    (min_x, max_x), (min_y, max_y) = extent(screen[0]), extent(screen[1])
    left, top = max(int(min_x), 0), max(int(min_y), 0)
    width, height = min(int(max_x) + 1, shape[1]) - left, min(int(max_y) + 1, shape[0]) - top
    if width <= 0 or height <= 0:
        left = top = width = height = 0
    farthest, nearest = extent(nearness)
    scale = (nearest - farthest + f32(1e-7)) / f32(MOST_NEARNESS - LEAST_NEARNESS)
    return Patch(left, top, width, height, SAMPLES * width + LANES, farthest - f32(LEAST_NEARNESS) * scale, scale)


@inlined
def prefetch_patch(image: Array, patch: Patch) -> None:
    """So that it has come from memory by the time that the mesh is rasterised."""
    step = CACHE_LINE // image.itemsize
    for row in range(patch.top, patch.top + patch.height):
        for column in range(patch.left, patch.left + patch.width + step - 1, step):
            prefetch(image, row * image.shape[1] + column)


@inlined
def sample_at(samples: Array, patch: Patch, row: int, column: int, which: int) -> int:
    return samples[u64(row * patch.stride + SAMPLES * column + which)]


@inlined
def nearness_of(sample: int, patch: Patch) -> float:
    return patch.offset + patch.scale * f32(i32(sample) >> i32(TAG_BITS))


@inlined
def coverage_weight(count: int) -> int:
    """The weight for `blend` of a pixel with `count` of its five samples covered."""
    return count * 205 >> 2
