"""Watches the parts that split from the target, to see them merge again or leave the view."""

from dataclasses import dataclass

import numpy as np

from annotation.boxes import Array, from_edge
from annotation.roster import Roster, follow

FEWEST_PEOPLE = 2
SMALLEST_SHARE = 1 / 5


@dataclass
class _Part:
    rows: Array  # a mask over the current roster
    people: float
    at_edge: bool = False  # when last seen
    frames_gone: int = 0


class Departures:
    def __init__(self, shape: tuple[int, int], half_second: int) -> None:
        self.rejoined = False
        self.left_view = False
        self._shape, self._half_second = shape, half_second
        self._parts: list[_Part] = []
        self._in_target = np.zeros(0, bool)

    def advance(self, roster: Roster, numbers: Array, in_target: Array) -> None:
        for part in self._parts:
            part.rows = follow(part.rows, roster.previous, False)
        was_in_target, self._in_target = follow(self._in_target, roster.previous, False), in_target
        leaving = was_in_target & ~in_target
        for number in set(numbers[leaving].tolist()):
            rows = leaving & (numbers == number)
            people = roster.people[rows].sum()
            large = (
                round(people) >= FEWEST_PEOPLE and people >= SMALLEST_SHARE * roster.people[was_in_target].sum() - 1e-9
            )
            # People who are mostly hidden part only by their guessed boxes, which is no evidence.
            if large and roster.people[rows & roster.visible].sum() >= people / 2:
                self._parts.append(_Part(rows, people))
        self._parts = [part for part in self._parts if self._watch(part, roster)]

    def _watch(self, part: _Part, roster: Roster) -> bool:
        """Whether the part is still worth watching."""
        if roster.people[part.rows & self._in_target].sum() > part.people / 2:
            self.rejoined = True
            return False
        visible = part.rows & roster.visible & ~self._in_target
        if visible.any():
            part.at_edge = bool((from_edge(roster.boxes[visible], self._shape) <= roster.sizes[visible]).all())
            part.frames_gone = 0
        elif part.at_edge and (self._in_target & roster.visible).any():
            part.frames_gone += 1
            self.left_view |= part.frames_gone > self._half_second
        # A part without ids has no rows once it is out of view, but its time away still counts.
        undecided = part.rows.any() or (part.at_edge and not self.left_view)
        return bool(undecided) and not (self.rejoined and self.left_view)
