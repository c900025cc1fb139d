"""Rasterises one mesh into a small patch of samples.

A pixel has five samples. One is its centre, which alone gives id and depth, so those are exact. All
five give the colour.

A sample is one integer, nearness << TAG_BITS | tag, or 0 where nothing is drawn. The depth test is
therefore a maximum. The tag names the face and the cell of its colour grid.
"""

import math
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, f32, i32, inlined, kernel, lean_kernel, u64
from uuct_sim.simulators.builtin.lanes import GRID, LANES, PIXELS, SAMPLE_PLACES, TAG_BITS, paint_lanes

SAMPLES = len(SAMPLE_PLACES)
CENTRE = SAMPLE_PLACES.index((0.5, 0.5))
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
def _extent(values: Array) -> tuple[float, float]:
    low = high = values[0]
    for i in range(len(values)):
        low, high = min(low, values[i]), max(high, values[i])
    return low, high


@kernel
def _front_faces(screen: Array, faces: Array) -> Array:
    """The faces that are turned to the camera. One that crosses the near plane is dropped whole."""
    columns, rows, inverse_depths = screen[0], screen[1], screen[2]
    front, count = np.empty(len(faces) + 1, np.uint32), 0
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        area = (rows[b] - rows[a]) * (columns[c] - columns[a]) - (columns[b] - columns[a]) * (rows[c] - rows[a])
        clear = max(inverse_depths[a], inverse_depths[b], inverse_depths[c]) < f32(1 / NEAR_PLANE)
        front[u64(count)] = face  # kept by counting it, since a branch here could not be predicted
        count += (area > f32(1e-5)) & clear
    return front[:count]


@kernel
def rasterise(screen: Array, nearness: Array, faces: Array, shape: tuple[int, int], samples: Array) -> Patch:
    """Fill `samples` for the part of a picture that the mesh covers. At each sample the nearest face wins."""
    (min_x, max_x), (min_y, max_y) = _extent(screen[0]), _extent(screen[1])
    left, top = max(int(min_x), 0), max(int(min_y), 0)
    width, height = min(int(max_x) + 1, shape[1]) - left, min(int(max_y) + 1, shape[0]) - top
    if width <= 0 or height <= 0:
        return Patch(0, 0, 0, 0, 0, f32(0), f32(0))
    farthest, nearest = _extent(nearness)
    scale = (nearest - farthest + f32(1e-7)) / f32(MOST_NEARNESS - LEAST_NEARNESS)
    stride = SAMPLES * width + LANES
    for i in range(height * stride):
        samples[i] = 0

    columns, rows = screen[0], screen[1]
    for face in _front_faces(screen, faces):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ax, bx, cx = columns[a] - f32(left), columns[b] - f32(left), columns[c] - f32(left)
        ay, by, cy = rows[a] - f32(top), rows[b] - f32(top), rows[c] - f32(top)
        near_a = (nearness[a] - farthest) / scale + f32(LEAST_NEARNESS)
        near_u, near_v = (nearness[b] - nearness[a]) / scale, (nearness[c] - nearness[a]) / scale

        # A point is a + u (b - a) + v (c - a). These are the slopes of u and v over the screen.
        inverse_area = f32(1) / ((bx - ax) * (cy - ay) - (by - ay) * (cx - ax))
        u_x, u_y = (cy - ay) * inverse_area, (ax - cx) * inverse_area
        v_x, v_y = (ay - by) * inverse_area, (bx - ax) * inverse_area
        rights = u_x, v_x, near_u * u_x + near_v * v_x
        downs = u_y, v_y, near_u * u_y + near_v * v_y

        # No sample lies within a tenth of its pixel's edge.
        first_row, end_row = (max(int(min(ay, by, cy) + f32(0.09)), 0), min(int(max(ay, by, cy) + f32(0.91)), height))
        column, end_column = (max(int(min(ax, bx, cx) + f32(0.09)), 0), min(int(max(ax, bx, cx) + f32(0.91)), width))
        while column < end_column:
            dx, dy = f32(column) - ax, f32(first_row) - ay
            u, v = u_x * dx + u_y * dy, v_x * dx + v_y * dy
            corners = u, v, near_a + near_u * u + near_v * v
            for row in range(end_row - first_row):
                at = (first_row + row) * stride + SAMPLES * column
                paint_lanes(samples, at, corners, rights, downs, i32(row), i32(face * CELLS))
            column += PIXELS
    return Patch(left, top, width, height, stride, farthest - f32(LEAST_NEARNESS - 0.5) * scale, scale)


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
