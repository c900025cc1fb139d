"""Teaches DiMP's heads. The ResNet is frozen, so each crop goes through it once and its maps are kept on disk."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from annotation import iou
from uuct_sim.compiled import Array
from uuct_sim.storage import files
from uuct_sim.trackers.dimp.crops import Crop, centred, edges_of, mean_side
from uuct_sim.trackers.dimp.iou_net import Stages
from uuct_sim.trackers.dimp.network import DimpNet
from uuct_sim.trackers.dimp.optimiser import Samples
from uuct_sim.trackers.hardware import Hardware
from uuct_sim.trackers.resnet import ResNet
from uuct_sim.trackers.training.footage import Shot
from uuct_sim.trackers.training.losses import box_loss, dimp_loss

EPISODES, FRAMES, UNROLLED = 4, 3, 5  # an episode has FRAMES to fit the filter to, and as many to test it on
SPAN = 8  # the crops that an episode is drawn from, which follow each other
SHIFT, RESCALE = 1.0, 0.22  # of a crop: the most, in the target's mean sides, and the deviation of its log
PROPOSALS = 16
PROPOSAL_DEVIATIONS = (0.01, 0.05, 0.1, 0.2, 0.3)
LEAST_OVERLAP = 0.1


def shaken_crop(box: Array, random: np.random.Generator) -> Crop:
    crop = Crop.around(box)
    shift = random.uniform(-SHIFT, SHIFT, 2) * mean_side(box)
    return Crop(crop.centre + shift, crop.step * np.exp(random.normal(0, RESCALE)))


def store_take(
    path: Path, shots: list[Shot], count: int, altered: bool, resnet: ResNet, random: np.random.Generator
) -> None:
    """`count` crops along a clip. An `altered` take is mirrored and has its colours swapped: a new crowd, in effect."""
    rows, colours = [], random.permutation(3)
    for shot in (shots[index * len(shots) // count] for index in range(count)):
        crop = shaken_crop(centred(shot.target), random)
        image, box = crop.cut(shot.picture()), crop.from_frame(centred(shot.target))
        if altered:
            image, box[0] = image[:, ::-1, colours].copy(), len(image) - box[0]
        fine, coarse = (maps[0].permute(1, 2, 0).half().cpu().numpy() for maps in resnet.stages(image[None], 3)[1:])
        rows.append((fine, coarse, box))
    kind = [("fine", "f2", fine.shape), ("coarse", "f2", coarse.shape), ("box", "f4", 4)]
    with files.replacing(path) as draft:
        np.save(draft, np.array(rows, kind))


def propose(box: Array, random: np.random.Generator) -> Array:
    """Boxes that overlap the true one, some closely and some loosely."""
    found = np.zeros((0, 4))
    while len(found) < PROPOSALS:
        deviations = mean_side(box) * random.choice(PROPOSAL_DEVIATIONS, (2 * PROPOSALS, 1))
        boxes = box + deviations * random.normal(size=(2 * PROPOSALS, 4))
        found = np.vstack([found, boxes[iou(edges_of(boxes), edges_of(box)) > LEAST_OVERLAP]])
    return found[:PROPOSALS]


class Batch(NamedTuple):
    fine: Tensor
    coarse: Tensor
    boxes: Array

    @property
    def stages(self) -> Stages:
        return self.fine, self.coarse


class DimpLessons(nn.Module):
    def __init__(self, paths: list[Path], hardware: Hardware) -> None:
        super().__init__()
        self.takes, self.hardware = [np.load(path, mmap_mode="r") for path in paths], hardware
        self.channels = [self.takes[0][stage].shape[-1] for stage in ("fine", "coarse")]
        self.network = DimpNet(*self.channels)

    def losses(self, random: np.random.Generator, steps: int) -> Iterator[Tensor]:
        for _ in range(steps):
            fitted, tested, references = [], [], []
            for take in (self.takes[index] for index in random.integers(len(self.takes), size=EPISODES)):
                first = random.integers(max(len(take) - SPAN, 0) + 1)
                rows = [take[(first + index) % len(take)] for index in random.permutation(SPAN)[: 2 * FRAMES]]
                fitted.extend(rows[:FRAMES])
                tested.extend(rows[FRAMES:])
                references.append(take[random.integers(len(take))])  # tracking keeps the first frame's for good
            fit, test, reference = map(self._batch, (fitted, tested, references))
            yield self._filter_loss(fit, test) + self._box_loss(reference, test, random)

    def _batch(self, rows: list[Array]) -> Batch:
        fine, coarse, boxes = (np.stack([row[field] for row in rows]) for field in ("fine", "coarse", "box"))
        maps = (torch.from_numpy(one).to(self.hardware.device).float().permute(0, 3, 1, 2) for one in (fine, coarse))
        return Batch(next(maps), next(maps), boxes)

    def _filter_loss(self, fit: Batch, test: Batch) -> Tensor:
        network, by_episode = self.network, (EPISODES, FRAMES)
        boxes, test_boxes = (self.hardware.tensor(one.boxes).unflatten(0, by_episode) for one in (fit, test))
        with self.hardware.mixed():
            features, test_features = (network.features(one.coarse).unflatten(0, by_episode) for one in (fit, test))
            first = network.first_filters(features, boxes).float()
        samples = Samples(features, boxes[..., :2], boxes.new_full(by_episode, 1 / FRAMES))
        return dimp_loss(network.optimiser(first, samples, UNROLLED), test_features, test_boxes[..., :2])

    def _box_loss(self, reference: Batch, test: Batch, random: np.random.Generator) -> Tensor:
        net, proposals = self.network.iou, np.stack([propose(box, random) for box in test.boxes])
        with self.hardware.mixed():
            reference_maps, maps = net.reference_maps(reference.stages), net.test_maps(test.stages)
        modulation = net.modulation(reference_maps, self.hardware.tensor(reference.boxes))
        outputs = net(maps, modulation.repeat_interleave(FRAMES, 0), self.hardware.tensor(proposals))
        return box_loss(outputs, self.hardware.tensor(iou(edges_of(proposals), edges_of(test.boxes)[:, None])))
