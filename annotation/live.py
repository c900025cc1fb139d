"""The rule without foresight, for a pilot who must know the target before later frames exist."""

from collections import deque

from annotation.anonymous import anonymous_rosters
from annotation.boxes import Box
from annotation.fit import cover
from annotation.grouping import find_groups
from annotation.identified import live_rosters
from annotation.lineage import Lineage
from annotation.rule import Rule
from annotation.sightings import Sightings


class LiveTarget:
    """Follows the same group as `label_frames`, except that splits, merges and returns are judged at once."""

    def __init__(self, shape: tuple[int, int], highest_id: int | None) -> None:
        """`highest_id` is None where people share a colour."""
        self._waiting: deque[Sightings] = deque()
        frames = iter(self._waiting.popleft, None)
        rosters = live_rosters(frames, shape, highest_id) if highest_id else anonymous_rosters(frames, shape, 0)
        self._groups = find_groups(rosters, Rule.split_gap, Rule.merge_gap, half_second=0, bystanders=())
        self._lineage = Lineage(None, (), has_ids=highest_id is not None)

    def see(self, seen: Sightings) -> Box | None:
        """The target's box in the next frame."""
        self._waiting.append(seen)
        roster, groups = next(self._groups)
        self._lineage.advance(roster, groups)
        members = (self._lineage.numbers == self._lineage.target)[roster.visible]
        return cover(roster.seen.boxes[members]) if members.any() else None
