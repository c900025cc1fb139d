"""Overlaps and gaps between boxes."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: Any) -> Function:
    """numba notices edits only to a kernel's own file, so no kernel in this package calls one in another file."""
    try:
        return numba.njit(function, cache=True, nogil=True, **options)
    except RuntimeError:  # it can write neither here nor in the user's home
        return numba.njit(function, nogil=True, **options)


def lean_kernel(function: Function) -> Function:
    """For one that makes no arrays. It is spared counting references to each row that it takes."""
    return kernel(function, _nrt=False)


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top


class Pairs(NamedTuple):
    first: Array
    second: Array
    gaps: Array  # in person sizes


def as_array(boxes: Iterable[Box | None]) -> Array:
    """An absent box is all zeros."""
    return np.array([box or (0, 0, 0, 0) for box in boxes])


def areas(boxes: Array) -> Array:
    return (boxes[..., 2:] - boxes[..., :2]).clip(0).prod(axis=-1)


def longer_sides(boxes: Array) -> Array:
    return np.maximum(boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1]).astype(float)


def iou(first: ArrayLike, second: ArrayLike) -> Array:
    """Intersection over union of boxes, or of arrays of them. 0 where both are empty."""
    a, b = np.asarray(first, float), np.asarray(second, float)
    common = areas(np.concatenate([np.maximum(a[..., :2], b[..., :2]), np.minimum(a[..., 2:], b[..., 2:])], -1))
    return common / np.maximum(areas(a) + areas(b) - common, 1e-12)


def distances(boxes: Array, other: ArrayLike) -> Array:
    """Pixels between the nearest points of each box and `other`."""
    other = np.asarray(other)
    return np.hypot(*np.maximum(boxes[:, :2] - other[2:], other[:2] - boxes[:, 2:]).clip(0).T)


def from_edge(boxes: Array, shape: tuple[int, int]) -> Array:
    """Pixels between each box and the nearest edge of the image."""
    return np.minimum(np.minimum(boxes[:, 0], boxes[:, 1]), np.minimum(shape[1] - boxes[:, 2], shape[0] - boxes[:, 3]))


def near_pairs(boxes: Array, sizes: Array, reach: float) -> Pairs:
    """The pairs whose gap is at most `reach`. A pair's person size is the larger of its two."""
    order = boxes[:, 0].argsort()
    return Pairs(*_sweep(np.ascontiguousarray(boxes, float), order, np.ascontiguousarray(sizes, float), float(reach)))


@kernel
def _sweep(boxes: Array, left_to_right: Array, sizes: Array, reach: float) -> tuple[Array, Array, Array]:
    count, farthest = len(boxes), reach * sizes.max() if len(boxes) else 0.0
    ends, room = np.empty(count, np.int64), 0
    for rank in range(count):  # no box after `ends[rank]` can be near this one
        end = rank + 1
        while end < count and boxes[left_to_right[end], 0] - boxes[left_to_right[rank], 2] <= farthest:
            end += 1
        ends[rank] = end
        room += end - rank - 1

    first, second, gaps, found = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room), 0
    for rank in range(count):
        a = left_to_right[rank]
        for b in left_to_right[rank + 1 : ends[rank]]:
            across = max(boxes[b, 0] - boxes[a, 2], 0.0)
            down = max(boxes[a, 1] - boxes[b, 3], boxes[b, 1] - boxes[a, 3], 0.0)
            gap = math.sqrt(across * across + down * down) / max(sizes[a], sizes[b])
            first[found], second[found], gaps[found] = a, b, gap
            found += gap <= reach
    return first[:found].copy(), second[:found].copy(), gaps[:found].copy()
