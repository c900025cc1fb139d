"""Rosters for people who each have an id. Step 5 of the rule: hidden people keep a box."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

import numpy as np

from annotation.boxes import Array, from_edge, longer_sides, near_pairs
from annotation.roster import NOBODY, Roster, local_quartile
from annotation.sightings import Sightings


def _find_returns(frames: Iterable[Sightings]) -> dict[int, deque[list[int]]]:
    """For each id, the frame and box of its first sighting and of each one that ends a hidden spell."""
    returns: dict[int, deque[list[int]]] = defaultdict(deque)
    before: set[int] = set()
    for index, seen in enumerate(frames):
        now = set(seen.ids.tolist())
        for person in now - before:
            returns[person].append([index, *seen.boxes[np.searchsorted(seen.ids, person)].tolist()])
        before = now
    return returns


def person_sizes(boxes: Array, remembered: Array, shape: tuple[int, int]) -> Array:
    """Hiding only shrinks a box, so the larger boxes around a person show the size of a whole one there."""
    sides = longer_sides(boxes)
    uncut = from_edge(boxes, shape) > 0
    sizes = local_quartile(sides, uncut, near_pairs(boxes, sides, 1), True)
    return np.where(sizes > 0, sizes, np.maximum(sides, remembered))


def identified_rosters(frames: Iterable[Sightings], shape: tuple[int, int]) -> Iterator[Roster]:
    """Goes through `frames` twice."""
    returns = _find_returns(frames)
    return _rosters(frames, shape, np.array(sorted(returns), np.int32), returns)


def live_rosters(frames: Iterable[Sightings], shape: tuple[int, int], highest_id: int) -> Iterator[Roster]:
    """With no knowledge of later frames, so a hidden person's box stays where it was."""
    return _rosters(frames, shape, np.arange(1, highest_id + 1, dtype=np.int32), defaultdict(deque))


def _rosters(
    frames: Iterable[Sightings], shape: tuple[int, int], ids: Array, returns: dict[int, deque[list[int]]]
) -> Iterator[Roster]:
    boxes, drift, sizes = np.zeros((len(ids), 4)), np.zeros((len(ids), 4)), np.zeros(len(ids))
    was_visible, rows = np.zeros(len(ids), bool), np.zeros(0, int)
    row_of = np.full(len(ids), NOBODY)  # NOBODY until first seen

    for index, seen in enumerate(frames):
        slots = ids.searchsorted(seen.ids)
        visible = np.zeros(len(ids), bool)
        visible[slots] = True
        for slot in (visible != was_visible).nonzero()[0]:
            coming = returns[ids[slot]]
            if not coming:  # with no next sighting, stay
                drift[slot] = 0
            elif visible[slot]:
                coming.popleft()
            else:  # glide to it
                drift[slot] = (coming[0][1:] - boxes[slot]) / (coming[0][0] - index + 1)
        boxes += drift
        boxes[slots] = seen.boxes
        sizes[slots] = person_sizes(seen.boxes, sizes[slots], shape)

        rows_before, rows = rows, ((row_of != NOBODY) | visible).nonzero()[0]
        previous = row_of[rows]
        row_of[rows] = np.arange(len(rows))
        people = np.ones(len(rows))
        yield Roster(
            seen, ids[rows], boxes.take(rows, 0), visible[rows], sizes[rows], people, previous, row_of[rows_before]
        )
        was_visible = visible
