"""Trackers with one part taken away or made perfect, which show where a score comes from.

Run one with `uuct track PATH --tracker benchmarks/ablations.py:NAME`. docs/tracker-results.md has their scores.
"""

from typing import Any

import numpy as np
import torch
from PIL.Image import Image
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from torch import Tensor

from annotation import iou
from annotation.boxes import near_pairs
from annotation.identified import person_sizes
from uuct_sim.compiled import Array
from uuct_sim.storage.layouts import find_clips
from uuct_sim.trackers.dimp.peaks import Verdict
from uuct_sim.trackers.dimp.tracker import Dimp, View
from uuct_sim.trackers.hymp.graph import Graph
from uuct_sim.trackers.hymp.tracker import Hymp
from uuct_sim.trackers.interface import to_centre
from uuct_sim.trackers.members.people import around, from_edges
from uuct_sim.trackers.members.tracker import Members
from uuct_sim.trackers.patches import Pyramid


class ShuffledEdges(Hymp):
    """Each frame's people change places in the graph, so every edge joins the wrong two."""

    def graph(self) -> Graph:
        graph = super().graph()
        for features, real in zip(graph.features, graph.real, strict=True):
            features[real] = features[real][torch.from_numpy(self.random.permutation(int(real.sum())))]
        return graph


class TruePeak(Dimp):
    """Reads the labels in `dataset`: its filter always peaks at the target's centre, and is never in doubt.

    HyMP's graph changes nothing but that filter, so this is as much as a perfect graph could give.
    """

    def __init__(self, dataset: str, **settings: Any) -> None:
        super().__init__(**settings)
        self.truths = [clip.truth for clip in find_clips(dataset)]

    def init(self, image: Image, box: Array) -> None:
        (truth,) = (truth for truth in self.truths if np.array_equal(truth[0], box))
        self.later = iter(truth[1:])
        super().init(image, box)

    def locate(self, view: View, features: Tensor, size: Array) -> tuple[Array, Verdict]:
        box = next(self.later)
        place = view.crop.from_frame(np.concatenate([to_centre(box), box[2:]]))[:2]
        return place, Verdict.NORMAL if box[2:].all() else Verdict.LOST


class NoIdentities(Members):
    """Groups each frame's detections by the rule, and takes the group that overlaps its last answer most."""

    def update(self, image: Image) -> Array:
        people = self.search(Pyramid(np.asarray(image)), self.group.box)
        boxes = people.boxes[people.scores >= self.threshold]
        if len(boxes):
            sizes = person_sizes(boxes, np.full(len(boxes), self.finder.person_side), (image.height, image.width))
            first, second, _ = near_pairs(boxes, sizes, self.rule.split_gap)
            count, groups = connected_components(coo_array((np.ones(len(first)), (first, second)), (len(boxes),) * 2))
            candidates = np.array([around(boxes[groups == group]) for group in range(count)])
            self.group.box = candidates[iou(candidates, self.group.box).argmax()]
            self.finder.adapt(people, self.group.box)
        return from_edges(self.group.box)
