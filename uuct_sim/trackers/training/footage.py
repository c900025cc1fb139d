"""Stored sequences as training needs them."""

from typing import NamedTuple

import numpy as np

from annotation.boxes import as_array, longer_sides
from uuct_sim.compiled import Array
from uuct_sim.storage.sequence import Sequence
from uuct_sim.trackers.members.people import around
from uuct_sim.trackers.patches import Pyramid


class Shot(NamedTuple):
    """One frame in which the target is visible. Boxes are left, top, right, bottom."""

    sequence: Sequence
    frame: int
    target: Array
    crowd: Array  # around the target and those who have split from it
    boxes: Array  # of every visible person
    ids: Array
    pixels: Array
    person_side: float  # the median in the target

    def picture(self) -> Pyramid:
        return Pyramid(self.sequence.rgb(self.frame))


def read_shots(sequence: Sequence) -> list[Shot]:
    targets, groups, shots = as_array(sequence.boxes()).astype(float), sequence.groups(), []
    target_groups = dict(groups.loc[groups["target"] == 1, ["frame", "group"]].to_numpy())
    bystanders = [person.id for person in sequence.info.people if person.role == "bystander"]
    for frame, people in sequence.people().groupby("frame"):
        if frame in target_groups:
            boxes = people[["left", "top", "right", "bottom"]].to_numpy(float)
            side = float(np.median(longer_sides(boxes[people["group"] == target_groups[frame]])))
            ids, pixels = people["id"].to_numpy(), people["pixels"].to_numpy()
            crowd = around(boxes[~np.isin(ids, bystanders)])
            shots.append(Shot(sequence, frame, targets[frame], crowd, boxes, ids, pixels, side))
    return shots
