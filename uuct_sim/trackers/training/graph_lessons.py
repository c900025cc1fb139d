"""Teaches HyMP's graph. DiMP and the detector stay as they are, so any gain over DiMP is the graph's own."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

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
MOST_DRIFT, SIZE_DRIFT = 0.24, 0.12  # deviations: of the centre, in the box's sides, and of the size's log


class Sample(NamedTuple):
    features: Tensor
    box: Array
    people: Seen


@torch.no_grad()
def observe(shot: Shot, resnet: ResNet, dimp: DimpNet, finder: Finder, random: np.random.Generator) -> Sample:
    """What the tracker would remember of this frame, with the people whom a drifted box might reach."""
    picture, crop, finder.person_side = shot.picture(), shaken_crop(shot, random), shot.person_side
    _, fine, coarse = (maps.float() for maps in resnet.stages(crop.cut(picture)[None], 3))
    people = people_near(centred(shot.target), picture, finder, 1.5 * REACH)
    return Sample(dimp.features(coarse)[0], crop.from_frame(centred(shot.target)), describe(fine, crop, people.boxes))


def drifted(boxes: Array, random: np.random.Generator) -> Array:
    """All wrong in the same way, as a tracker's own answers are. The graph learns to undo that."""
    shift, growth = random.normal(0, random.uniform(0, MOST_DRIFT), 2), np.exp(random.normal(0, SIZE_DRIFT, 2))
    return np.hstack([boxes[:, :2] + shift * boxes[:, 2:], growth * boxes[:, 2:]])


class GraphLessons(nn.Module):
    def __init__(self, clips: list[list[Sample]], dimp: DimpNet) -> None:
        super().__init__()
        self.clips, self.first_filters, self.optimise = clips, dimp.first_filters, dimp.optimiser.forward
        self.pooling = HybridPooling(clips[0][0].people.features.shape[1] + PLACE_VALUES, CHANNELS)

    def losses(self, random: np.random.Generator, steps: int) -> Iterator[Tensor]:
        for clip in (self.clips[index] for index in random.integers(len(self.clips), size=steps)):
            first = random.integers(max(len(clip) - 2 * FRAMES, 0) + 1)
            episode = [clip[(first + index) % len(clip)] for index in range(2 * FRAMES)][:: random.choice([1, -1])]
            features, true_boxes, people = zip(*episode, strict=True)
            remembered, tested = torch.stack(features)[None].chunk(2, 1)
            believed = drifted(np.stack(true_boxes[:FRAMES]), random)
            boxes, test_boxes = (
                torch.from_numpy(np.stack(one)).to(tested)[None] for one in (believed, true_boxes[FRAMES:])
            )
            samples = Samples(remembered, boxes[..., :2], boxes.new_full((1, FRAMES), 1 / FRAMES))
            filters = self.optimise(self.first_filters(remembered, boxes), samples, UNROLLED)
            graph = build_graph(list(map(to_nodes, people[:FRAMES], believed)))
            pooled = self.pooling(torch.cat(filters), self.pooling.motion(graph))
            yield hymp_loss(list(pooled.split(1)), tested, test_boxes[..., :2])
