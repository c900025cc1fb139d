"""Teaches the detector, on small patches of the training video."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from annotation.boxes import areas
from uuct_sim.compiled import Array
from uuct_sim.trackers.hardware import Hardware
from uuct_sim.trackers.members.detector import LOOK, PERSON_SIDE, STRIDE, Detector, Maps
from uuct_sim.trackers.members.people import centres, inside
from uuct_sim.trackers.patches import Pyramid
from uuct_sim.trackers.training.footage import Shot

PATCH = 96
BATCH = 16
MOST_PEOPLE = 32  # in a patch
ON_PEOPLE = 0.65  # the share of patches placed on somebody; the rest favour ground that is not plain
RECOLOURED = 0.3  # the share whose colours are swapped, which makes new grounds and clothes
FEWEST_PIXELS = 10  # in the patch; of somebody more hidden than this, nothing is asked
SPREAD = 0.11  # of a person's peak, in their box's sides
FAR = 40  # a squared distance, in spreads, at which a peak is as good as 0
EDGE_WEIGHT, LOOK_WEIGHT, LOOK_SHARPNESS = 12, 0.3, 12


class Patch(NamedTuple):
    image: Array
    boxes: Array  # MOST_PEOPLE rows; the spare ones are empty
    ids: Array  # 0 where the look is not to be learned
    clip: int


def draw_patch(shot: Shot, picture: Pyramid, clip: int, random: np.random.Generator) -> Patch:
    step = shot.person_side / PERSON_SIDE * np.exp(random.normal(0, 0.22)) * np.exp(random.normal(0, 0.04, 2))
    if random.random() < ON_PEOPLE:
        middle = centres(random.choice(shot.boxes)) + random.uniform(-0.45, 0.45, 2) * PATCH * step
    else:
        places = random.random((random.integers(1, 9), 2)) * picture.levels[0].shape[1::-1]
        middle = max(places, key=lambda place: picture.patch(place, PATCH * step, (24, 24))[..., 1].std())
    image = picture.patch(middle, PATCH * step, (PATCH, PATCH))
    boxes, ids = (shot.boxes - np.tile(middle, 2)) / np.tile(step, 2) + PATCH / 2, shot.ids
    near = inside(centres(boxes), np.array([-4, -4, PATCH + 4, PATCH + 4]))
    kept = np.flatnonzero(near & (shot.pixels > FEWEST_PIXELS * step.prod()) & (areas(boxes) > 0))[:MOST_PEOPLE]
    boxes, ids = boxes[kept], ids[kept]
    if random.random() < 0.5:
        image, boxes = cv2.flip(image, 1), boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [PATCH, 0, PATCH, 0]
    colours = np.diag(np.exp(random.normal(0, 0.15) + random.normal(0, 0.03, 3)))
    if random.random() < RECOLOURED:
        colours, ids = random.permutation(colours) * np.exp(random.normal(0, 0.25)), 0 * ids
    image = cv2.transform(image, np.column_stack([colours, np.full(3, random.normal(0, 8))]))
    all_boxes, all_ids = np.zeros((MOST_PEOPLE, 4), np.float32), np.zeros(MOST_PEOPLE, np.int64)
    all_boxes[: len(kept)], all_ids[: len(kept)] = boxes, ids
    return Patch(image, all_boxes, all_ids, clip)


def heat_targets(boxes: Tensor, middles: Tensor) -> tuple[Tensor, Tensor]:
    """For each patch and cell: a peak of 1 in the cell that holds a person's centre, and whose peak it is."""
    sides = boxes[..., 2:] - boxes[..., :2]
    homes = STRIDE * (((boxes[..., :2] + boxes[..., 2:]) / (2 * STRIDE)).floor() + 0.5)
    offsets = (middles - homes[..., None]) / (SPREAD * sides + 1)[..., None]
    across, down = (offsets.square() + FAR * (sides[..., None] == 0)).unbind(2)
    nearest, owners = (down[..., None] + across[..., None, :]).flatten(2).min(1)
    return (-0.5 * nearest.clamp(max=FAR)).exp(), owners


def focal_loss(logits: Tensor, heat: Tensor) -> Tensor:
    """Cells near a peak are blamed little for firing, and easy cells count little."""
    chance = logits.sigmoid()
    hits = (1 - chance).square() * functional.logsigmoid(logits)
    others = (1 - heat).square().square() * chance.square() * functional.logsigmoid(-logits)
    return -torch.where(heat == 1, hits, others).sum() / (heat == 1).sum().clamp(min=1)


class PersonLessons(nn.Module):
    """Looks are learned by naming each person among those of their own clip. The names are thrown away after."""

    def __init__(self, clips: list[list[Shot]], hardware: Hardware) -> None:
        super().__init__()
        self.clips, self.hardware = clips, hardware
        self.detector = Detector()
        most_ids = max(shot.ids.max() for shots in clips for shot in shots) + 1
        self.names = nn.Parameter(0.1 * torch.randn(len(clips), most_ids, LOOK))

    def losses(self, random: np.random.Generator, steps: int) -> Iterator[Tensor]:
        patches = []
        for clip in random.integers(len(self.clips), size=steps).tolist():  # decoding costs more than cutting
            shot = self.clips[clip][random.integers(len(self.clips[clip]))]
            picture = shot.picture()
            patches += [draw_patch(shot, picture, clip, random) for _ in range(BATCH)]
        for chosen in random.permutation(len(patches)).reshape(steps, BATCH):
            columns = zip(*(patches[one] for one in chosen), strict=True)
            images, boxes, ids, clips = (torch.from_numpy(np.stack(one)).to(self.hardware.device) for one in columns)
            with self.hardware.mixed():
                maps = self.detector(images)
            yield self._loss(maps, boxes, ids, clips)

    def _loss(self, maps: Maps, boxes: Tensor, ids: Tensor, clips: Tensor) -> Tensor:
        middles = torch.arange(STRIDE / 2, PATCH, STRIDE, device=boxes.device)
        cells = torch.cartesian_prod(middles, middles).flip(1)
        heat, owners = heat_targets(boxes, middles)
        logits, edges, looks = (values.flatten(2).mT for values in maps)
        patch, cell = (heat > 0.25).nonzero().T
        weights, owner = heat[patch, cell], owners[patch, cell]
        errors = edges[patch, cell] - (boxes[patch, owner] - cells[cell].repeat(1, 2)) / PERSON_SIDE
        likeness = torch.einsum(
            "nl,nil->ni",
            functional.normalize(looks[patch, cell]),
            functional.normalize(self.names, dim=2)[clips[patch]],
        )
        naming = functional.cross_entropy(
            LOOK_SHARPNESS * likeness, ids[patch, owner], ignore_index=0, reduction="none"
        )
        near_peaks = weights @ (EDGE_WEIGHT * errors.abs().mean(1) + LOOK_WEIGHT * naming) / weights.sum().clamp(min=1)
        return focal_loss(logits[..., 0], heat) + near_peaks
