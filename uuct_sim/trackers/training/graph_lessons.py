"""Teaches HyMP's graph. DiMP and the detector stay as they are, so any gain over DiMP is the graph's own."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from annotation import iou
from uuct_sim.compiled import Array
from uuct_sim.trackers.dimp.crops import centred
from uuct_sim.trackers.dimp.network import CHANNELS, DimpNet
from uuct_sim.trackers.dimp.optimiser import Samples
from uuct_sim.trackers.hymp.graph import HybridPooling, build_graph
from uuct_sim.trackers.hymp.nodes import PLACE_VALUES, REACH, Seen, describe, people_near, to_nodes
from uuct_sim.trackers.members.finder import Finder
from uuct_sim.trackers.resnet import ResNet
from uuct_sim.trackers.training.dimp_lessons import UNROLLED, shaken_crop
from uuct_sim.trackers.training.footage import Shot
from uuct_sim.trackers.training.losses import hymp_loss

FRAMES = 10  # remembered, and as many tested
SPLIT_OVERLAP = 0.6  # the IoU of the target with the whole crowd, under which that has split
MOST_DRIFT, SIZE_DRIFT = 0.24, 0.12  # deviations: of the centre, in the box's sides, and of the size's log


class Glimpse(NamedTuple):
    shot: Shot
    believed: Array  # the box that a tracker holds there


class Sample(NamedTuple):
    features: Tensor
    believed: Array
    target: Array
    people: Seen


def plan_takes(shots: list[Shot], count: int, random: np.random.Generator) -> list[list[Glimpse]]:
    """One take of a clip follows the target. If the crowd splits, another stays on all of it, as DiMP tends to."""
    first = random.integers(max(len(shots) - count, 0) + 1)
    takes = [[Glimpse(shot, centred(shot.target)) for shot in shots[first:][:count]]]
    apart = np.flatnonzero([iou(shot.target, shot.crowd) < SPLIT_OVERLAP for shot in shots])
    if len(apart) >= FRAMES:
        around_split = shots[max(apart[0] - FRAMES, 0) : apart[-1] + 1]
        takes.append([Glimpse(shot, centred(shot.crowd)) for shot in around_split[:count]])
    return takes


@torch.no_grad()
def observe(glimpse: Glimpse, resnet: ResNet, dimp: DimpNet, finder: Finder, random: np.random.Generator) -> Sample:
    """What the tracker would remember of this frame, with the people whom a drifted box might reach."""
    shot, believed = glimpse
    picture, crop, finder.person_side = shot.picture(), shaken_crop(believed, random), shot.person_side
    _, fine, coarse = (maps.float() for maps in resnet.stages(crop.cut(picture)[None], 3))
    people = describe(fine, crop, people_near(believed, picture, finder, 1.5 * REACH).boxes)
    return Sample(dimp.features(coarse)[0], crop.from_frame(believed), crop.from_frame(centred(shot.target)), people)


def drifted(boxes: Array, random: np.random.Generator) -> Array:
    """All wrong in the same way, as a tracker's own answers are. The graph learns to undo that."""
    shift, growth = random.normal(0, random.uniform(0, MOST_DRIFT), 2), np.exp(random.normal(0, SIZE_DRIFT, 2))
    return np.hstack([boxes[:, :2] + shift * boxes[:, 2:], growth * boxes[:, 2:]])


class GraphLessons(nn.Module):
    def __init__(self, takes: list[list[Sample]], dimp: DimpNet) -> None:
        super().__init__()
        self.takes, self.first_filters, self.optimise = takes, dimp.first_filters, dimp.optimiser.forward
        self.pooling = HybridPooling(takes[0][0].people.features.shape[1] + PLACE_VALUES, CHANNELS)

    def losses(self, random: np.random.Generator, steps: int) -> Iterator[Tensor]:
        for take in (self.takes[index] for index in random.integers(len(self.takes), size=steps)):
            first = random.integers(max(len(take) - 2 * FRAMES, 0) + 1)
            episode = [take[(first + index) % len(take)] for index in range(2 * FRAMES)]
            # They alternate, since the video is slow, and in tracking the filter is never more than a second old.
            yield self._loss(episode[::2], episode[1::2], random)

    def _loss(self, remembered: list[Sample], tested: list[Sample], random: np.random.Generator) -> Tensor:
        features, test_features = (torch.stack([one.features for one in some])[None] for some in (remembered, tested))
        believed = drifted(np.stack([one.believed for one in remembered]), random)
        targets = np.stack([one.target for one in tested])
        boxes, test_boxes = (torch.from_numpy(some).to(features)[None] for some in (believed, targets))
        samples = Samples(features, boxes[..., :2], boxes.new_full((1, FRAMES), 1 / FRAMES))
        filters = self.optimise(self.first_filters(features, boxes), samples, UNROLLED)
        graph = build_graph([to_nodes(one.people, box) for one, box in zip(remembered, believed, strict=True)])
        pooled = self.pooling(torch.cat(filters), self.pooling.motion(graph))
        return hymp_loss(list(pooled.split(1)), test_features, test_boxes[..., :2])
