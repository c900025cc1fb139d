"""Teaches HyMP's graph. DiMP and the detector stay as they are, so any gain over DiMP is the graph's own."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from uuct_sim.trackers.dimp.crops import centred
from uuct_sim.trackers.dimp.network import CHANNELS, DimpNet
from uuct_sim.trackers.dimp.optimiser import Samples
from uuct_sim.trackers.hymp.graph import HybridPooling, Nodes, build_graph, find_nodes
from uuct_sim.trackers.hymp.tracker import people_in
from uuct_sim.trackers.members.finder import Finder
from uuct_sim.trackers.resnet import ResNet
from uuct_sim.trackers.training.dimp_lessons import UNROLLED, shaken_crop
from uuct_sim.trackers.training.footage import Shot
from uuct_sim.trackers.training.losses import hymp_loss

FRAMES = 10  # remembered, and as many tested


class Sample(NamedTuple):
    features: Tensor
    box: Tensor
    first_filter: Tensor
    nodes: Nodes


@torch.no_grad()
def observe(shot: Shot, resnet: ResNet, dimp: DimpNet, finder: Finder, random: np.random.Generator) -> Sample:
    """What the tracker would remember of this frame."""
    picture, crop, finder.person_side = shot.picture(), shaken_crop(shot, random), shot.person_side
    _, fine, coarse = (maps.float() for maps in resnet.stages(crop.cut(picture)[None], 3))
    features, box = dimp.features(coarse), torch.from_numpy(crop.from_frame(centred(shot.target))).to(fine)
    nodes = find_nodes(fine, crop, people_in(crop, picture, finder).boxes)
    return Sample(features[0], box, dimp.first_filters(features[None], box[None, None])[0], nodes)


class GraphLessons(nn.Module):
    def __init__(self, clips: list[list[Sample]], dimp: DimpNet) -> None:
        super().__init__()
        self.clips, self.optimise = clips, dimp.optimiser.forward
        self.pooling = HybridPooling(clips[0][0].nodes.features.shape[1], CHANNELS)

    def losses(self, random: np.random.Generator, steps: int) -> Iterator[Tensor]:
        for clip in (self.clips[index] for index in random.integers(len(self.clips), size=steps)):
            first = random.integers(max(len(clip) - 2 * FRAMES, 0) + 1)
            episode = [clip[(first + index) % len(clip)] for index in range(2 * FRAMES)][:: random.choice([1, -1])]
            features, boxes, first_filters, nodes = zip(*episode, strict=True)
            remembered, tested = torch.stack(features)[None].chunk(2, 1)
            centres, test_centres = torch.stack(boxes)[None, :, :2].chunk(2, 1)
            samples = Samples(remembered, centres, centres.new_full((1, FRAMES), 1 / FRAMES))
            filters = self.optimise(torch.stack(first_filters[:FRAMES]).mean(0, keepdim=True), samples, UNROLLED)
            pooled = self.pooling(torch.cat(filters), self.pooling.motion(build_graph(nodes[:FRAMES])))
            yield hymp_loss(list(pooled.split(1)), tested, test_centres)
