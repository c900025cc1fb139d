"""Step 2 of the rule: boxes chained by small gaps are a group, and brief splits and merges do not count."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from annotation.boxes import Array, kernel, near_pairs
from annotation.roster import NOBODY, Roster, follow, with_next


class _Linked(NamedTuple):
    """A roster with its links: the pairs whose gap is not wide enough to split a group."""

    roster: Roster
    first: Array
    second: Array
    can_merge: Array  # for each link


@kernel
def _root(parents: Array, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@kernel
def _join(groups: Array, first: Array, second: Array, chosen: Array) -> Array:
    """Unite the groups at the ends of the chosen links. A group is named by its first row."""
    parents = groups.copy()
    for link in range(len(first)):
        if chosen[link] and parents[first[link]] != parents[second[link]]:
            a, b = _root(parents, first[link]), _root(parents, second[link])
            parents[max(a, b)] = min(a, b)
    for row in range(len(parents)):
        parents[row] = _root(parents, row)
    return parents


@kernel
def _split(inherited: Array, first: Array, second: Array) -> Array:
    """The pieces that each group falls into. Newcomers start as one group, so up to the split gap joins them."""
    same_group = np.empty(len(first), np.bool_)
    for link in range(len(first)):
        same_group[link] = inherited[first[link]] == inherited[second[link]]
    return _join(np.arange(len(inherited)), first, second, same_group)


def _link(roster: Roster, split_gap: float, merge_gap: float, bystanders: Collection[int]) -> _Linked:
    first, second, gaps = near_pairs(roster.boxes, roster.sizes, split_gap)
    if bystanders:
        outside = np.isin(roster.ids, list(bystanders))
        alike = outside[first] == outside[second]
        first, second, gaps = first[alike], second[alike], gaps[alike]
    can_merge = gaps < merge_gap
    if not roster.visible.all():
        can_merge &= roster.visible[first] & roster.visible[second]
    return _Linked(roster, first, second, can_merge)


def _foresee(groups: Array, ahead: Iterable[_Linked]) -> Iterator[Array]:
    """For each coming frame, the group that each of today's rows would be in if every change counted."""
    rows = np.arange(len(groups))
    for frame in ahead:
        pieces = _split(follow(groups, frame.roster.previous, NOBODY), frame.first, frame.second)
        groups = _join(pieces, frame.first, frame.second, frame.can_merge)
        rows = follow(frame.roster.successors, rows, NOBODY)
        yield follow(groups, rows, NOBODY)


def _lasting(frame: _Linked, inherited: Array, pieces: Array, hasty: Array, ahead: Iterable[_Linked]) -> Array:
    """The groups after only those splits and merges that are not undone in the frames ahead."""
    groups, merges, old_hands = pieces, frame.can_merge.copy(), np.flatnonzero(inherited != NOBODY)
    for later in _foresee(hasty, ahead):
        one, other = later[frame.first], later[frame.second]
        merges &= (one == other) | (one == NOBODY) | (other == NOBODY)
        # People of one group who are together again never parted.
        present = old_hands[later[old_hands] != NOBODY]
        in_order = present[np.lexsort((later[present], inherited[present]))].astype(np.int32)
        a, b = in_order[:-1], in_order[1:]
        groups = _join(groups, a, b, (inherited[a] == inherited[b]) & (later[a] == later[b]))
    return _join(groups, frame.first, frame.second, merges)


def find_groups(
    rosters: Iterable[Roster], split_gap: float, merge_gap: float, half_second: int, bystanders: Collection[int]
) -> Iterator[tuple[Roster, Array]]:
    """Each roster with the group of each row, named by that group's first row."""
    groups = np.zeros(0, np.int64)
    frames = (_link(roster, split_gap, merge_gap, bystanders) for roster in rosters)
    for frame, ahead in with_next(frames, half_second):
        inherited = follow(groups, frame.roster.previous, NOBODY)
        pieces = _split(inherited, frame.first, frame.second)
        groups = _join(pieces, frame.first, frame.second, frame.can_merge)
        piece_count = len(set(pieces.tolist()))
        if piece_count > len(set(inherited.tolist())) or piece_count > len(set(groups.tolist())):
            groups = _lasting(frame, inherited, pieces, groups, ahead)
        yield frame.roster, groups
