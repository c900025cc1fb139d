"""Runs the detector on a part of a frame, zoomed so that its people are the size that the detector knows."""

import numpy as np
import torch

from annotation import iou
from annotation.boxes import areas, longer_sides
from uuct_sim.compiled import Array
from uuct_sim.trackers.hardware import DTYPES, Hardware, to_array
from uuct_sim.trackers.layers import fold_norms
from uuct_sim.trackers.members.detector import PERSON_SIDE, Detector, decode
from uuct_sim.trackers.members.people import People, centres, inside, widened
from uuct_sim.trackers.patches import Pyramid
from uuct_sim.trackers.weights import Weights

SMALLEST_PERSON = 10  # pixels
WIDEST_GROUP = 40  # person sizes; it bounds the zoom, and so the time of a frame
TRIALS = 8
SIDE_STEP = 32  # views come in few shapes, since each new one is slow the first time
FAINT, SURE = 0.12, 0.4  # scores
SAME_PERSON = 0.7  # IoU
ZOOM_RATE = 0.3


def smallest_person(box: Array) -> float:
    return max(*(box[2:] - box[:2]) / WIDEST_GROUP, SMALLEST_PERSON)


class Finder:
    def __init__(self, weights: Weights, hardware: Hardware) -> None:
        self.detector, self.device = weights.fill("detector", Detector()), hardware.device
        fold_norms(self.detector)
        self.detector.to(hardware.device, DTYPES[hardware.dtype])
        self.person_side = float(PERSON_SIDE)

    def focus(self, frame: Pyramid, box: Array) -> None:
        """Find how large the people in `box` are, by trying every zoom."""
        evidence = {}
        for self.person_side in np.geomspace(smallest_person(box), max(*box[2:] - box[:2], SMALLEST_PERSON), TRIALS):
            people = self.find(frame, widened(box, self.person_side))
            people = people.only(inside(centres(people.boxes), box))
            evidence[self.person_side] = (people.scores**4 * areas(people.boxes)).sum()
        self.person_side = max(evidence, key=evidence.__getitem__)
        for _ in range(2):
            self.adapt(self.find(frame, widened(box, self.person_side)), box, 1)

    def adapt(self, people: People, box: Array, rate: float = ZOOM_RATE) -> None:
        """Follow the size of the people in `box`."""
        sides = longer_sides(people.boxes[(people.scores > SURE) & inside(centres(people.boxes), box)])
        if len(sides):
            side = self.person_side + rate * (np.median(sides) - self.person_side)
            self.person_side = max(side, smallest_person(box))

    @torch.no_grad()
    def find(self, frame: Pyramid, region: Array) -> People:
        """The people in `region`, best first."""
        limits, step = np.tile(frame.levels[0].shape[1::-1], 2), self.person_side / PERSON_SIDE
        corner, end = region.clip(0, limits).reshape(2, 2)
        size = SIDE_STEP * np.ceil(np.maximum(end - corner, 1) / (step * SIDE_STEP))
        view = frame.patch(corner + step * size / 2, step * size, (int(size[0]), int(size[1])))
        maps = self.detector(torch.from_numpy(view[None]).to(self.device))
        boxes, scores, looks = map(to_array, decode(maps, FAINT))
        people = People((np.tile(corner, 2) + step * boxes).clip(0, limits), scores, looks).only(np.argsort(-scores))
        repeats = np.triu(iou(people.boxes[:, None], people.boxes) > SAME_PERSON, 1).any(axis=0)
        return people.only(~repeats & (areas(people.boxes) >= 1))
