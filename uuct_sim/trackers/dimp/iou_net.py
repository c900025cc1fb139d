"""ATOM's IoU-Net, which judges how well a box fits the target, and the refinement that climbs its judgement."""

import numpy as np
import torch
from torch import Tensor, nn

from uuct_sim.compiled import Array
from uuct_sim.trackers.dimp.crops import FINE_STRIDE, STRIDE, mean_side
from uuct_sim.trackers.dimp.pooling import pool
from uuct_sim.trackers.layers import convolution

WIDTH, HIDDEN = 64, 128
CANDIDATES, CLIMBS = 10, 5
MOST_ASPECT = 6
SMALLEST_SIDE = 2  # pixels of the crop
Stages = tuple[Tensor, Tensor]  # maps at strides 8 and 16


def _dense(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU(True))


class IouNet(nn.Module):
    def __init__(self, fine_channels: int, coarse_channels: int) -> None:
        super().__init__()
        self.reference_fine = convolution(fine_channels, WIDTH, 1)
        self.reference_coarse = convolution(coarse_channels, WIDTH, 1)
        self.reference_summary = _dense(9 * WIDTH, WIDTH)
        self.reference_out = nn.Sequential(nn.Linear(2 * WIDTH, 2 * WIDTH), nn.ReLU())
        nn.init.ones_(self.reference_out.get_parameter("0.bias"))
        self.test_fine = nn.Sequential(convolution(fine_channels, WIDTH, 1), convolution(WIDTH, WIDTH))
        self.test_coarse = nn.Sequential(convolution(coarse_channels, WIDTH, 1), convolution(WIDTH, WIDTH))
        self.box_fine, self.box_coarse = _dense(25 * WIDTH, HIDDEN), _dense(9 * WIDTH, HIDDEN)
        self.out = nn.Linear(2 * HIDDEN, 1)

    def reference_maps(self, stages: Stages) -> Stages:
        return self.reference_fine(stages[0]).float(), self.reference_coarse(stages[1]).float()

    def test_maps(self, stages: Stages) -> Stages:
        return self.test_fine(stages[0]).float(), self.test_coarse(stages[1]).float()

    def modulation(self, maps: Stages, boxes: Tensor) -> Tensor:
        """What the target is like, from reference maps and one box in each."""
        fine = self.reference_summary(pool(maps[0], boxes[:, None], 3, FINE_STRIDE).flatten(1))
        return self.reference_out(torch.cat([fine, pool(maps[1], boxes[:, None], 1, STRIDE).flatten(1)], 1))

    def forward(self, maps: Stages, modulation: Tensor, boxes: Tensor) -> Tensor:
        """2 IoU - 1 for each image and box. Pooling is linear, so it may come before the modulation."""
        fine_gains, coarse_gains = modulation[:, None, :, None, None].chunk(2, 2)
        fine = (pool(maps[0], boxes, 5, FINE_STRIDE) * fine_gains).flatten(2).flatten(0, 1)
        coarse = (pool(maps[1], boxes, 3, STRIDE) * coarse_gains).flatten(2).flatten(0, 1)
        return self.out(torch.cat([self.box_fine(fine), self.box_coarse(coarse)], 1)).view(boxes.shape[:2])

    def climb(self, maps: Stages, modulation: Tensor, boxes: Tensor) -> tuple[Tensor, Tensor]:
        """The boxes of one image after gradient ascent, and the output from which each took its last step."""
        for _ in range(CLIMBS):
            with torch.enable_grad():
                outputs = self(maps, modulation, boxes.requires_grad_()[None])[0]
                (slopes,) = torch.autograd.grad(outputs.sum(), boxes)
            centres, sides = boxes.detach().chunk(2, 1)
            # As the paper steps in left, top, width and height: a wider box also has its centre further right.
            by_corner, by_side = slopes[:, :2], slopes[:, 2:] + slopes[:, :2] / 2
            centres = centres + sides * (by_corner + by_side / 2)
            boxes = torch.cat([centres, (sides * (1 + by_side)).clamp(min=SMALLEST_SIDE)], 1)
        return boxes, outputs.detach()


def candidates(box: Array, random: np.random.Generator) -> Array:
    """The box itself, and shaken copies."""
    boxes = box + mean_side(box) * random.uniform(-1, 1, (CANDIDATES, 4)) * [0.05, 0.05, 0.25, 0.25]
    boxes[:, 2:] = boxes[:, 2:].clip(box[2:].min() / 3)
    boxes[0] = box
    return boxes


def best_of(boxes: Array, outputs: Array, count: int) -> Array | None:
    """The mean of the best few, among those of a likely shape."""
    ranked = boxes[np.argsort(-outputs, kind="stable")]
    ranked = ranked[ranked[:, 2:].max(axis=1) < MOST_ASPECT * ranked[:, 2:].min(axis=1)]
    return ranked[:count].mean(axis=0) if len(ranked) else None
