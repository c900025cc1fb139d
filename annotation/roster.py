"""The form in which grouping sees a frame, whether its people have ids or not."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import numpy as np

from annotation.boxes import Array, Pairs, kernel
from annotation.sightings import Sightings

NOBODY = -1
Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Roster:
    """Everybody who counts in one frame, hidden people too, by rising id."""

    seen: Sightings  # the visible rows
    ids: Array
    boxes: Array
    visible: Array
    sizes: Array  # the person size there, in pixels
    people: Array  # how many people each row stands for
    previous: Array  # the row of the frame before that each row continues, or NOBODY
    successors: Array  # for each row of the frame before, the row here that continues it, or NOBODY


def follow(values: Array, rows: Array, missing: float) -> Array:
    """`values[rows]`, with `missing` where a row is NOBODY."""
    return np.concatenate((values, [missing]))[rows]


def with_next(items: Iterable[Item], count: int) -> Iterator[tuple[Item, deque[Item]]]:
    """Each item, with up to `count` of those after it."""
    rest = iter(items)
    ahead = deque(islice(rest, count))
    for item in rest:
        ahead.append(item)
        yield ahead.popleft(), ahead
    while ahead:
        yield ahead.popleft(), ahead


def local_quartile(values: Array, usable: Array, neighbours: Pairs, upper: bool) -> Array:
    """For each row, a quartile of the usable values among itself and its neighbours. 0 where there is none."""
    in_order = (-values if upper else values).argsort()
    return _first_quartile(values, in_order[usable[in_order]], neighbours.first, neighbours.second)


@kernel
def _first_quartile(values: Array, in_order: Array, first: Array, second: Array) -> Array:
    """The rows `in_order` offer their values to those around them, and each takes the one that is a quarter in."""
    starts, around = _neighbourhoods(len(values), first, second)
    offers = np.zeros(len(values), np.int64)
    for row in in_order:
        for place in range(starts[row], starts[row + 1]):
            offers[around[place]] += 1
    to_pass, quartiles = (offers - 1) // 4, np.zeros(len(values))
    for row in in_order:
        for place in range(starts[row], starts[row + 1]):
            if to_pass[around[place]] == 0:
                quartiles[around[place]] = values[row]
            to_pass[around[place]] -= 1
    return quartiles


@kernel
def _neighbourhoods(rows: int, first: Array, second: Array) -> tuple[Array, Array]:
    """Row r and its neighbours are `around[starts[r] : starts[r + 1]]`."""
    counts = np.ones(rows, np.int64)
    for pair in range(len(first)):
        counts[first[pair]] += 1
        counts[second[pair]] += 1
    starts, around = np.zeros(rows + 1, np.int64), np.empty(counts.sum(), np.int32)
    for row in range(rows):
        starts[row + 1], around[starts[row]] = starts[row] + counts[row], row
    for pair in range(len(first)):
        for row, other in ((first[pair], second[pair]), (second[pair], first[pair])):
            counts[row] -= 1
            around[starts[row] + counts[row]] = other
    return starts, around
