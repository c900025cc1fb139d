"""Splits, merges and absences, read back from a sequence's label files.

A group number that starts or ends proves nothing, as the group may only have entered or left the view.
So events are found from people who change group.
"""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from annotation import Box
from annotation.boxes import longer_sides
from uuct_sim.compiled import Array
from uuct_sim.reports.labels import EDGES

BRIEFLY_HIDDEN = 0.5  # seconds; after longer, nothing shows when or whether somebody walked away from their group


class Event(NamedTuple):
    first: int  # frames count from 0
    last: int  # the same as `first`, except for an absence
    kind: Literal["split", "merge", "absence"]
    of_target: bool = True
    group: int | None = None  # the one that carries on
    part: int | None = None  # the one that left it, or joined it
    people: int | None = None  # visible in that part; unknown where people share a colour


class _Move(NamedTuple):
    """Somebody was seen in one group, and next seen in another."""

    frame: int
    before: int  # the frame of the earlier sighting
    old: int
    new: int


def find_events(
    boxes: list[Box | None], groups: pd.DataFrame, people: pd.DataFrame, fps: float, has_ids: bool
) -> list[Event]:
    """In order of time. The first three arguments are what `Sequence` reads."""
    members = groups.set_index(["frame", "group"])["members"].to_dict()
    first_seen, last_seen = (groups.groupby("group")["frame"].agg(end).to_dict() for end in ("min", "max"))
    targets = set(groups["group"][groups["target"] == 1])
    events: dict[tuple[str, int, int], Event] = {}
    merged: set[int] = set()

    def add(kind: Literal["split", "merge"], frame: int, group: int, part: int, counted_in: int) -> None:
        count = members.get((counted_in, part)) if has_ids else None
        events.setdefault(
            (kind, frame, part), Event(frame, frame, kind, bool({group, part} & targets), group, part, count)
        )

    for frame, before, old, new in sorted(_moves_by_id(people) if has_ids else _moves_by_place(groups, people)):
        is_new, watched = first_seen.get(new) == frame, before == frame - 1
        if (frame, old) in members and (watched or (is_new and frame - before <= BRIEFLY_HIDDEN * fps)):
            add("split", frame, old, new, frame)
        # Somebody who was hidden during a merge turns up in the new group later. That is not a second merge.
        has_ended = last_seen.get(old, frame) < frame
        if not is_new and (watched or (has_ended and old not in merged)):
            add("merge", frame, new, old, last_seen[old] if has_ended else before)
            merged.add(old)
    return sorted([*events.values(), *_absences(boxes)], key=lambda event: event.first)


def _absences(boxes: list[Box | None]) -> list[Event]:
    changes = np.flatnonzero(np.diff([False, *(box is None for box in boxes), False]))
    return [Event(start, stop - 1, "absence") for start, stop in changes.reshape(-1, 2).tolist()]


def _moves_by_id(people: pd.DataFrame) -> set[_Move]:
    ids, frames, groups = people[["id", "frame", "group"]].sort_values(["id", "frame"]).to_numpy().T
    rows = np.flatnonzero((ids[1:] == ids[:-1]) & (groups[1:] != groups[:-1]))
    moves = np.column_stack([frames[rows + 1], frames[rows], groups[rows], groups[rows + 1]])
    return set(map(_Move._make, moves.tolist()))


def _moves_by_place(groups: pd.DataFrame, people: pd.DataFrame) -> set[_Move]:
    """Contours have no ids, so they are matched across each frame in which a group appears or vanishes."""
    shown = set(zip(groups["frame"].tolist(), groups["group"].tolist(), strict=True))
    changes = {frame for frame, group in shown if (frame - 1, group) not in shown}
    changes |= {frame + 1 for frame, group in shown if (frame + 1, group) not in shown}
    rows, boxes, numbers = people.groupby("frame").indices, people[EDGES].to_numpy(), people["group"].to_numpy()
    moves = set()
    for frame in changes:
        if frame in rows and frame - 1 in rows:
            earlier, later = rows[frame - 1], rows[frame]
            old, new = _same_contours(boxes[earlier], boxes[later])
            pairs = zip(numbers[earlier[old]].tolist(), numbers[later[new]].tolist(), strict=True)
            moves |= {_Move(frame, frame - 1, *pair) for pair in pairs if pair[0] != pair[1]}
    return moves


def _same_contours(earlier: Array, later: Array) -> tuple[Array, Array]:
    """The rows of boxes that are each other's nearest, and have moved by less than their own length."""
    distances, new = KDTree(later).query(earlier, p=1)  # the sum of how far the four edges moved
    old, lengths = np.arange(len(earlier)), np.maximum(longer_sides(earlier), longer_sides(later)[new])
    same = (KDTree(earlier).query(later, p=1)[1][new] == old) & (distances / 4 <= lengths)
    return old[same], new[same]
