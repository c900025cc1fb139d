"""Rosters for people who share a colour. A contour may be a piece of one person or a stack of many."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import scipy  # its parts load on first use, and only specks need one

from annotation.boxes import Array, from_edge, iou, longer_sides, near_pairs
from annotation.roster import NOBODY, Roster, follow, local_quartile, with_next
from annotation.sightings import Sightings

SPECK_PIXELS = 4
THICKNESS_TO_SIZE = 8  # a person is about this many times longer than their area over their outline
SHORTEST_WHOLE = 0.35  # a contour shorter than this share of the size that thickness gives is a piece
USUAL_FILL = 0.3  # a person's pixels over their size squared
NEIGHBOURHOOD = 2  # person sizes
LONGEST_MOVE = 2  # person sizes in one frame; a contour further from any before it is new


def _rough_sizes(seen: Sightings) -> Array:
    return np.minimum(longer_sides(seen.boxes), THICKNESS_TO_SIZE * seen.pixels / seen.outlines)


def _person_sizes(seen: Sightings, shape: tuple[int, int]) -> tuple[Array, Array]:
    """The size around each contour, and whether any contour there is clear of the image's edge."""
    neighbours = near_pairs(seen.boxes, _rough_sizes(seen), NEIGHBOURHOOD)

    def local_sum(values: Array) -> Array:
        from_second = np.bincount(neighbours.first, values[neighbours.second], len(seen))
        return values + from_second + np.bincount(neighbours.second, values[neighbours.first], len(seen))

    by_thickness = THICKNESS_TO_SIZE * local_sum(seen.pixels) / local_sum(seen.outlines)
    sides = longer_sides(seen.boxes)
    whole = (sides >= SHORTEST_WHOLE * by_thickness) & (from_edge(seen.boxes, shape) > 0)
    by_length = local_quartile(sides, whole, neighbours, False)
    return np.minimum(by_thickness, np.where(by_length > 0, by_length, sides)), by_length > 0


def _without_specks(seen: Sightings, shape: tuple[int, int]) -> Sightings:
    tiny = seen.pixels <= SPECK_PIXELS
    if not tiny.any():
        return seen
    sizes = longer_sides(seen.boxes)
    if not tiny.all():  # a speck says nothing about the size of people, so it borrows from the nearest
        centres = (seen.boxes[:, :2] + seen.boxes[:, 2:]) / 2
        real_sizes, _ = _person_sizes(Sightings(seen.table[~tiny]), shape)
        sizes = real_sizes[scipy.spatial.cKDTree(centres[~tiny]).query(centres)[1]]
    near, keep = near_pairs(seen.boxes, sizes, 1), ~tiny
    keep[near.first] = keep[near.second] = True
    return Sightings(seen.table[keep])


def _match(boxes_before: Array, sizes_before: Array, boxes: Array, sizes: Array) -> tuple[Array, Array]:
    """`previous` and `successors`: each contour's closest in the other frame."""
    count, both = len(boxes_before), np.vstack([boxes_before, boxes])
    pairs = near_pairs(both, np.concatenate([sizes_before, sizes]), LONGEST_MOVE)
    old, new = np.minimum(pairs.first, pairs.second), np.maximum(pairs.first, pairs.second)
    across = (old < count) & (new >= count)
    old, new = old[across], new[across]
    best_first = np.argsort(pairs.gaps[across] - iou(both[old], both[new]), kind="stable")
    old, new = old[best_first], new[best_first] - count

    def best(rows: Array, partners: Array, length: int) -> Array:
        chosen = np.full(length, NOBODY)
        present, first = np.unique(rows, return_index=True)
        chosen[present] = partners[first]
        return chosen

    return best(new, old, len(boxes)), best(old, new, count)


def _frame_by_frame(frames: Iterable[Sightings], shape: tuple[int, int]) -> Iterator[Roster]:
    boxes, sizes = np.zeros((0, 4)), np.zeros(0)
    for everything in frames:
        seen = _without_specks(everything, shape)
        own_sizes, trusted = _person_sizes(seen, shape)
        previous, successors = _match(boxes, sizes, seen.boxes, own_sizes)
        sizes = np.where(trusted, own_sizes, np.maximum(own_sizes, follow(sizes, previous, 0)))
        boxes, ones = seen.boxes.astype(float), np.ones(len(seen))
        yield Roster(seen, seen.ids, boxes, ones > 0, sizes, ones, previous, successors)


def _median_sizes(before: Iterable[Roster], roster: Roster, after: Iterable[Roster]) -> Array:
    """Each contour's sizes, followed through the frames on both sides. `before` runs backwards."""
    history, rows = [roster.sizes], roster.previous
    for other in before:
        history.append(follow(other.sizes, rows, np.nan))
        rows = follow(other.previous, rows, NOBODY)
    rows = np.arange(len(roster.sizes))
    for other in after:
        rows = follow(other.successors, rows, NOBODY)
        history.append(follow(other.sizes, rows, np.nan))
    ranked = np.sort(history, axis=0)  # NaN sorts last
    return ranked[np.isfinite(ranked).sum(axis=0) // 2, np.arange(len(roster.sizes))]


def anonymous_rosters(frames: Iterable[Sightings], shape: tuple[int, int], half_second: int) -> Iterator[Roster]:
    before: deque[Roster] = deque(maxlen=half_second)
    for roster, after in with_next(_frame_by_frame(frames, shape), half_second):
        sizes = _median_sizes(before, roster, after)
        fills = roster.seen.pixels / sizes**2
        alone = np.abs(longer_sides(roster.boxes) / sizes - 1) < 0.3
        one_person = np.median(fills[alone]) if alone.any() else USUAL_FILL
        yield replace(roster, sizes=sizes, people=fills / one_person)
        before.appendleft(roster)
