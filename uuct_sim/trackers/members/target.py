"""Groups the members with the ground truth's own code, and picks the group to box."""

from collections import deque

import numpy as np

from annotation import Rule, Sightings
from annotation.fit import FITS
from annotation.grouping import find_groups
from annotation.identified import person_sizes
from annotation.roster import NOBODY, Roster
from annotation.sightings import COLUMNS
from uuct_sim.compiled import Array

LOYALTY_TIME = 4.0  # seconds
LEAST_LOYALTY = 0.3  # so a part that has left needs over three times the target's people to be taken for it
_NO_MASK = Sightings(np.zeros((0, COLUMNS), np.int32))


def _rows_in(ids: Array, known: Array) -> Array:
    return np.where(np.isin(ids, known), np.searchsorted(known, ids), NOBODY)


class Target:
    """At a split the rule follows the part with most founders, for good. Tracks do not last so long, so we follow
    the group with most people, counting those for more who were in the target lately."""

    def __init__(self, rule: Rule, shape: tuple[int, int]) -> None:
        self._fit, self._shape = FITS[rule.fit], shape
        self._waiting: deque[Roster] = deque()
        self._groups = find_groups(iter(self._waiting.popleft, None), rule.split_gap, rule.merge_gap, 0, ())
        self._ids, self._loyalties = np.zeros(0, int), np.zeros(0)

    def see(self, ids: Array, boxes: Array, visible: Array, side: float, seconds: float) -> Array | None:
        """The target's box, given every member by rising id. If none of it is visible, where it should be."""
        if len(ids) == 0:
            return None
        previous, sizes = _rows_in(ids, self._ids), np.full(len(ids), side)
        if visible.any():
            sizes[visible] = person_sizes(boxes[visible], sizes[visible], self._shape)
        people, successors = np.ones(len(ids)), _rows_in(self._ids, ids)
        self._waiting.append(Roster(_NO_MASK, ids, boxes, visible, sizes, people, previous, successors))
        _, groups = next(self._groups)
        loyalties = np.append(self._loyalties, LEAST_LOYALTY if len(self._ids) else 1)[previous]
        chosen = groups == np.bincount(groups, loyalties * np.where(visible, 1, 0.5)).argmax()
        loyalties += min(seconds / LOYALTY_TIME, 1) * (np.where(chosen, 1, LEAST_LOYALTY) - loyalties)
        self._ids, self._loyalties = ids, loyalties
        drawn = np.rint(boxes[chosen & visible if (chosen & visible).any() else chosen]).astype(int)
        drawn[:, 2:] = np.maximum(drawn[:, 2:], drawn[:, :2] + 1)
        return np.array(self._fit(drawn), float)
