"""The whole ground-truth rule: from each frame's sightings to its groups and its target."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from annotation.anonymous import anonymous_rosters
from annotation.boxes import Array, Box
from annotation.departures import Departures
from annotation.fit import FITS
from annotation.grouping import find_groups
from annotation.identified import identified_rosters
from annotation.lineage import Lineage
from annotation.roster import with_next
from annotation.sightings import Sightings


@dataclass(frozen=True)
class Rule:
    fit: str = "cover"
    split_gap: float = 3.0  # person sizes
    merge_gap: float = 2.0
    target: tuple[float, float] | None = None  # a point in the first frame; None takes the largest group
    bystanders: tuple[int, ...] = ()  # ids that never join the target

    def __post_init__(self) -> None:
        if self.fit not in FITS:
            raise ValueError(f"The fit must be {' or '.join(FITS)}, not '{self.fit}'.")
        if not 0 < self.merge_gap <= self.split_gap < math.inf:
            raise ValueError(
                f"The merge gap ({self.merge_gap:g}) must be above 0, and no more than the split gap "
                f"({self.split_gap:g})."
            )


class Group(NamedTuple):
    number: int
    box: Box
    members: int  # visible people, or contours
    is_target: bool


@dataclass(frozen=True, eq=False)
class FrameLabels:
    people: Sightings
    group_numbers: Array  # for each of `people`
    groups: list[Group]  # those with anybody visible, by rising number
    target_ids: Array  # the target's members, hidden ones too
    part_rejoined: bool  # by this frame, a large part has split from the target and merged with it again
    part_left_view: bool  # by this frame, such a part has left the view while the target stayed

    @property
    def target(self) -> Box | None:
        return next((group.box for group in self.groups if group.is_target), None)


def label_frames(
    frames: Iterable[Sightings], shape: tuple[int, int], fps: float, *, has_ids: bool, rule: Rule | None = None
) -> Iterator[FrameLabels]:
    """Label frames from `find_people` (`has_ids`) or `find_contours`. `shape` is height, width.

    At most a few seconds of frames are held at a time, but `frames` is read twice, so it cannot be an iterator.
    """
    if isinstance(frames, Iterator):
        raise TypeError("frames is read twice: pass a list, or another iterable that can start again.")
    rule = rule or Rule()
    half_second = int(fps / 2)
    bystanders = rule.bystanders if has_ids else ()
    rosters = identified_rosters(frames, shape) if has_ids else anonymous_rosters(frames, shape, half_second)
    lineage, departures = Lineage(rule.target, bystanders, has_ids), Departures(shape, half_second)
    grouped = find_groups(rosters, rule.split_gap, rule.merge_gap, half_second, bystanders)
    for (roster, groups), ahead in with_next(grouped, 0 if has_ids else 2 * half_second):
        lineage.advance(roster, groups, ahead)
        in_target = lineage.numbers == lineage.target
        departures.advance(roster, lineage.numbers, in_target)
        numbers, drawn = lineage.numbers[roster.visible], []
        for number in sorted(set(numbers.tolist())):
            boxes = roster.seen.boxes.compress(numbers == number, 0)
            drawn.append(Group(number, FITS[rule.fit](boxes), len(boxes), number == lineage.target))
        yield FrameLabels(roster.seen, numbers, drawn, roster.ids[in_target], departures.rejoined, departures.left_view)
