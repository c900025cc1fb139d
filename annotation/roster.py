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
    return np.append(values, missing)[rows]


def with_next(items: Iterable[Item], count: int) -> Iterator[tuple[Item, deque[Item]]]:
    """Each item, with up to `count` of those after it."""
    rest = iter(items)
    ahead = deque(islice(rest, count))
    for item in rest:
        ahead.append(item)
        yield ahead.popleft(), ahead
    while ahead:
        yield ahead.popleft(), ahead


@kernel
def local_quartile(values: Array, usable: Array, neighbours: Pairs, upper: bool) -> Array:
    """For each row, a quartile of the usable values among itself and its neighbours. 0 where there is none."""
    counts = usable.astype(np.int64)
    for pair in range(len(neighbours.first)):
        a, b = neighbours.first[pair], neighbours.second[pair]
        counts[a] += usable[b]
        counts[b] += usable[a]
    ends = np.cumsum(counts)
    gathered, free = np.empty(counts.sum()), ends - counts
    for row in range(len(values)):
        if usable[row]:
            gathered[free[row]] = values[row]
            free[row] += 1
    for pair in range(len(neighbours.first)):
        a, b = neighbours.first[pair], neighbours.second[pair]
        for row, other in ((a, b), (b, a)):
            if usable[other]:
                gathered[free[row]] = values[other]
                free[row] += 1

    quartiles = np.zeros(len(values))
    for row in range(len(values)):
        if counts[row]:
            around = gathered[ends[row] - counts[row] : ends[row]]
            around.sort()
            rank = (counts[row] - 1) // 4
            quartiles[row] = around[-1 - rank] if upper else around[rank]
    return quartiles
