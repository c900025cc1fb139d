"""The people of one frame, as nodes of HyMP's graph."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from annotation import iou
from uuct_sim.compiled import Array
from uuct_sim.trackers.dimp.crops import FINE_STRIDE, Crop, centred, edges_of
from uuct_sim.trackers.dimp.pooling import pool
from uuct_sim.trackers.members.finder import SURE, Finder
from uuct_sim.trackers.members.people import People, widened
from uuct_sim.trackers.patches import Pyramid

MOST_PEOPLE = 50
REACH = 1.6  # people count who stand in the target's box, enlarged so many times
PLACE_VALUES, PLACE_GAIN = 8, 2  # the gain makes them about as large as the ResNet's features


class Seen(NamedTuple):
    """People in a crop, best first."""

    features: Tensor  # a row each
    boxes: Array  # centre and size


class Nodes(NamedTuple):
    features: Tensor  # a row each
    overlaps: Tensor  # the IoU of each pair


def people_near(box: Array, frame: Pyramid, finder: Finder, reach: float = REACH) -> People:
    people = finder.find(frame, widened(edges_of(box * [1, 1, reach, reach]), finder.person_side / 2))
    return people.only(people.scores > SURE)


def describe(fine: Tensor, crop: Crop, people: Array) -> Seen:
    """From the ResNet's stage 2 on the crop, and boxes in the frame."""
    boxes = crop.from_frame(centred(people))
    if len(boxes) == 0:
        return Seen(fine.new_zeros(0, fine.shape[1]), boxes)
    return Seen(pool(fine, torch.from_numpy(boxes).to(fine)[None], 1, FINE_STRIDE)[0].flatten(1), boxes)


def to_nodes(seen: Seen, target: Array) -> Nodes:
    """Each has a person's features, and their place and size in the target. Nobody at all is one node of zeros."""
    offsets = (seen.boxes[:, :2] - target[:2]) / (target[2:] / 2)  # 1 on the box's edge
    chosen = np.flatnonzero((abs(offsets) <= REACH).all(axis=1))[:MOST_PEOPLE]
    if len(chosen) == 0:
        return Nodes(seen.features.new_zeros(1, seen.features.shape[1] + PLACE_VALUES), seen.features.new_ones(1, 1))
    offsets, sizes, edges = offsets[chosen], seen.boxes[chosen, 2:] / (target[2:] / 2), edges_of(seen.boxes[chosen])
    places = PLACE_GAIN * np.hstack([offsets, abs(offsets), offsets * abs(offsets), sizes])
    in_place, overlaps = (torch.from_numpy(one).to(seen.features) for one in (places, iou(edges[:, None], edges)))
    return Nodes(torch.cat([seen.features[torch.from_numpy(chosen)], in_place], 1), overlaps)
