"""Steps 4 and 6 of the rule: which group continues which, and so which one is the target."""

from collections.abc import Collection

import numpy as np

from annotation.boxes import Array, distances
from annotation.fit import cover
from annotation.roster import NOBODY, Roster, follow

NO_GROUP = 0
RETURN_REACH = 6  # person sizes from where a target without ids vanished, within which it may reappear
Ahead = Collection[tuple[Roster, Array]]  # the coming frames, with their groups


class Lineage:
    """Gives groups numbers that last until they merge or end. The target keeps one number throughout."""

    def __init__(self, start_point: tuple[float, float] | None, bystanders: Collection[int], has_ids: bool) -> None:
        self.target = NO_GROUP
        self.numbers = np.zeros(0, np.int64)  # of each row's group
        self._start_point, self._bystanders, self._has_ids = start_point, list(bystanders), has_ids
        self._groups, self._founders = np.zeros(0, np.int64), np.zeros(0, bool)
        self._last_boxes, self._last_size = np.zeros((0, 4)), 0.0
        self._highest_number = NO_GROUP

    def advance(self, roster: Roster, groups: Array, ahead: Ahead = ()) -> None:
        if self._has_ids and self.target != NO_GROUP and groups.tobytes() == self._groups.tobytes():
            return  # as in nearly every frame: the same groups, and the same people, since none with an id ever leaves
        inherited = follow(self.numbers, roster.previous, NO_GROUP)
        self._founders = follow(self._founders, roster.previous, False)
        names, self._groups = self._inherit(roster, groups, inherited), groups
        if self.target == NO_GROUP:
            if (first := self._first_target(roster, groups)) != NOBODY:
                self.target = names[first] = names.get(first) or self._new_number()
                self._founders = (groups == first) & self._has_ids
        elif self.target not in names.values():
            returned = self._returned_target(roster, groups, names, ahead)
            if returned != NOBODY:
                names[returned] = self.target

        by_group = np.zeros(len(groups), np.int64)
        for group in sorted(set(groups.tolist())):
            by_group[group] = names.get(group) or self._new_number()
        self.numbers = by_group[groups]
        in_target = self.numbers == self.target
        if not self._has_ids and in_target.any():
            self._last_boxes, self._last_size = roster.boxes[in_target], roster.sizes[in_target].max()

    def _new_number(self) -> int:
        self._highest_number += 1
        return self._highest_number

    def _inherit(self, roster: Roster, groups: Array, inherited: Array) -> dict[int, int]:
        """The old number that each group carries on, where it has one."""
        # A share is the people who go from one old group to one new group.
        _, first_rows, share_of = np.unique(inherited * len(groups) + groups, return_index=True, return_inverse=True)
        people = np.bincount(share_of, roster.people)
        founders = np.bincount(share_of, self._founders & (inherited == self.target))
        heirs: dict[int, int] = {}
        for share in np.lexsort((first_rows, -people, -founders)).tolist():
            heirs.setdefault(int(inherited[first_rows[share]]), int(groups[first_rows[share]]))
        heirs.pop(NO_GROUP, None)

        names = {heirs[self.target]: self.target} if self.target in heirs else {}
        for number, group in heirs.items():  # at a merge, the largest share keeps its number
            names.setdefault(group, number)
        return names

    def _first_target(self, roster: Roster, groups: Array) -> int:
        rows = np.flatnonzero(~np.isin(roster.ids, self._bystanders))
        if len(rows) == 0:
            return NOBODY
        if self._start_point is not None:
            return int(groups[rows[distances(roster.boxes[rows], np.tile(self._start_point, 2)).argmin()]])
        return int(np.bincount(groups[rows], roster.people[rows]).argmax())

    def _returned_target(self, roster: Roster, groups: Array, names: dict[int, int], ahead: Ahead) -> int:
        """The largest group to have newly appeared near where the target vanished."""
        known = set(groups[roster.previous != NOBODY].tolist()) | set(names)
        others = np.isin(groups, list(known))
        newcomers = sorted(set(groups.tolist()) - known)
        candidates = [group for group in newcomers if self._appears_near(roster, groups == group, others, ahead)]
        return max(candidates, key=lambda group: roster.people[groups == group].sum(), default=NOBODY)

    def _appears_near(self, roster: Roster, members: Array, others: Array, ahead: Ahead) -> bool:
        """A crowd comes into view a person at a time, so those who follow its first in the frames ahead count too."""
        if self._is_near(roster, members):
            return True
        for later, groups in ahead:
            members, others = (follow(rows, later.previous, False) for rows in (members, others))
            members = np.isin(groups, groups[members]) & ~others
            if self._is_near(later, members):
                return True
        return False

    def _is_near(self, roster: Roster, rows: Array) -> bool:
        reach = RETURN_REACH * np.maximum(roster.sizes[rows], self._last_size)
        return bool((distances(roster.boxes[rows], cover(self._last_boxes)) <= reach).any())
