"""Rasterises one mesh into its patch of samples.

Most faces cover only a pixel or two, so preparing them and guessing their loops' ends would cost more than filling
them. They are therefore prepared a vector at a time, and filled in order of size.
"""

from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, f32, i32, inlined, kernel, lean_kernel, u32, u64
from uuct_sim.simulators.builtin.raster import (
    CELLS,
    EDGE,
    GRID,
    NEAR_PLANE,
    SAMPLE_MARGIN,
    SAMPLE_PLACES,
    SAMPLES,
    TAG_BITS,
    Patch,
)
from uuct_sim.simulators.builtin.vectors import LANES, Lanes, as_floats, every, load, store, truncate, where

# A face's point is a + (u (b - a) + v (c - a)) / WHOLE, so that u and v count cells and stop short of one too many.
WHOLE = f32(GRID - 0.01)
PIXELS = LANES // SAMPLES  # whose samples fit in a vector; the last lane is the first sample of the next pixel
_LANE_X = np.array([pixel + x for pixel in range(PIXELS + 1) for x, _ in SAMPLE_PLACES], f32)
_LANE_Y = np.array([y for _ in range(PIXELS + 1) for _, y in SAMPLE_PLACES], f32)
VERTEX = 4  # numbers: column and row in the patch, stored nearness, and 1 / depth
_VECTOR_OF_VERTICES = VERTEX * LANES
MOST_ROWS, MOST_STRIPS = 16, 4  # faces larger than this are not told apart by size


class Prepared(NamedTuple):
    """One entry a face. It is filled in strips of PIXELS columns, from the corner of its box."""

    u_x: Array  # slopes over the screen
    u_y: Array
    v_x: Array
    v_y: Array
    near_a: Array  # stored nearness at corner a, and its slopes over u and v
    near_u: Array
    near_v: Array
    left: Array  # the box's corner, from a
    top: Array
    start: Array  # the same, in the samples
    rows: Array
    strips: Array
    size: Array  # a class; 0 for a face that is not drawn


@kernel
def _corners(screen: Array, nearness: Array, faces: Array, patch: Patch) -> Array:
    """[a, b or c][face x VERTEX], for whole vectors of faces."""
    vertices = np.empty(VERTEX * len(nearness), f32)
    for i in range(len(nearness)):
        vertices[VERTEX * i] = screen[0, i] - f32(patch.left)
        vertices[VERTEX * i + 1] = screen[1, i] - f32(patch.top)
        vertices[VERTEX * i + 2] = (nearness[i] - patch.offset) / patch.scale + f32(0.5)
        vertices[VERTEX * i + 3] = screen[2, i]
    corners, indices = np.empty((3, VERTEX * LANES * -(-len(faces) // LANES)), f32), faces.reshape(-1)
    for face in range(len(faces)):
        for which in range(3):
            store(corners[which], VERTEX * face, load(vertices, VERTEX * indices[3 * face + which], VERTEX))
    return corners


@inlined
def _vertices(corners: Array, first: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    numbers = load(corners, VERTEX * first, _VECTOR_OF_VERTICES)
    return every(numbers, VERTEX, 0), every(numbers, VERTEX, 1), every(numbers, VERTEX, 2), every(numbers, VERTEX, 3)


@inlined
def _span(a: Lanes, b: Lanes, c: Lanes, limit: int) -> tuple[Lanes, Lanes]:
    """The first pixel and the count of pixels along one axis, where samples may lie between three corners."""
    first = max(truncate(min(min(a, b), c) + SAMPLE_MARGIN), 0)
    return first, min(truncate(max(max(a, b), c) + (1 - SAMPLE_MARGIN)), limit) - first


@kernel
def _prepare(corners: Array, patch: Patch) -> Prepared:
    count = corners.shape[1] // VERTEX
    f, i = np.empty((9, count), f32), np.empty((4, count), i32)
    faces = Prepared(f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8], i[0], i[1], i[2], i[3])
    for first in range(0, count, LANES):
        ax, ay, near_a, inverse_a = _vertices(corners[0], first)
        bx, by, near_b, inverse_b = _vertices(corners[1], first)
        cx, cy, near_c, inverse_c = _vertices(corners[2], first)
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)  # twice over, and negative where it faces the camera
        per_area = WHOLE / area
        store(faces.u_x, first, (cy - ay) * per_area)
        store(faces.u_y, first, (ax - cx) * per_area)
        store(faces.v_x, first, (ay - by) * per_area)
        store(faces.v_y, first, (bx - ax) * per_area)
        store(faces.near_a, first, near_a)
        store(faces.near_u, first, (near_b - near_a) * (1 / WHOLE))
        store(faces.near_v, first, (near_c - near_a) * (1 / WHOLE))

        (column, columns), (row, rows) = _span(ax, bx, cx, patch.width), _span(ay, by, cy, patch.height)
        strips = truncate((as_floats(columns) + (PIXELS - 0.5)) * (1 / PIXELS))
        store(faces.left, first, as_floats(column) - ax)
        store(faces.top, first, as_floats(row) - ay)
        store(faces.start, first, row * patch.stride + SAMPLES * column)
        store(faces.rows, first, rows)
        store(faces.strips, first, strips)

        is_clear = max(max(inverse_a, inverse_b), inverse_c) < 1 / NEAR_PLANE  # or it is dropped whole
        is_drawn = (area < -1e-5) & is_clear & (rows > 0) & (columns > 0)
        store(faces.size, first, where(is_drawn, (min(strips, MOST_STRIPS) - 1) * MOST_ROWS + min(rows, MOST_ROWS), 0))
    return faces


@kernel
def _in_order(sizes: Array) -> Array:
    """The faces that are drawn, by a counting sort."""
    drawn, count = np.empty(len(sizes) + 1, u32), 0
    for face in range(len(sizes)):
        drawn[u64(count)] = face  # kept by counting it, since a branch here could not be predicted
        count += sizes[face] > 0
    places, order = np.zeros(MOST_ROWS * MOST_STRIPS + 2, u32), np.empty(count, u32)
    for face in drawn[:count]:
        places[u64(sizes[face] + 1)] += 1
    for size in range(1, len(places)):
        places[size] += places[size - 1]
    for face in drawn[:count]:
        order[places[u64(sizes[face])]] = face
        places[u64(sizes[face])] += 1
    return order


@lean_kernel
def _fill(faces: Prepared, face: int, stride: int, samples: Array, tagged: bool) -> None:
    u_x, u_y, v_x, v_y = faces.u_x[face], faces.u_y[face], faces.v_x[face], faces.v_y[face]
    near_a, near_u, near_v = faces.near_a[face], faces.near_u[face], faces.near_v[face]
    x, top = load(_LANE_X, 0, LANES) + faces.left[face], load(_LANE_Y, 0, LANES) + faces.top[face]
    start, length, strips = faces.start[face], faces.rows[face] * stride, faces.strips[face]
    while strips:  # the compiler would unroll `for` loops, which are too short to gain by it
        y, at = top, start
        while at < start + length:
            u, v = u_y * y + u_x * x, v_y * y + v_x * x
            new, old = truncate(near_a + near_u * u + near_v * v) << TAG_BITS, load(samples, at, LANES)
            if tagged:
                new = new | face * CELLS | truncate(u) * GRID | truncate(v)
            is_inside = (u >= -EDGE * WHOLE) & (v >= -EDGE * WHOLE) & (u + v <= (1 + EDGE) * WHOLE)
            store(samples, at, where(is_inside & (new > old), new, old))
            y, at = y + 1, at + stride
        x, start, strips = x + PIXELS, start + SAMPLES * PIXELS, strips - 1


@kernel
def rasterise(screen: Array, nearness: Array, faces: Array, patch: Patch, samples: Array, tagged: bool) -> None:
    """At each sample the nearest face wins. Unless `tagged`, the samples hold only its nearness."""
    for i in range(patch.height * patch.stride):
        samples[i] = 0
    prepared = _prepare(_corners(screen, nearness, faces, patch), patch)
    for face in _in_order(prepared.size[: len(faces)]):
        _fill(prepared, face, patch.stride, samples, tagged)
