"""DiMP's inner loss, and the steepest descent that fits a filter to it.

Features are episode, sample, channel, row, column. Filters are episode, channel, TAPS, TAPS.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from uuct_sim.trackers.dimp.crops import STRIDE

TAPS = 4
LABEL_SIGMA = 0.9  # cells
BACKGROUND = 0.05  # a label at or under this is no part of the target
KNOTS, KNOT_GAP = 100, 0.1
LEAST_REGULARISER = 1e-3


class Samples(NamedTuple):
    features: Tensor
    centres: Tensor  # of the target, in pixels of the crop
    weights: Tensor  # of each episode, summing to 1


def correlate(features: Tensor, filters: Tensor) -> Tensor:
    """Scores, padded by 2, so that row i and column j lie at pixel 16j, 16i.

    A convolution to one channel is slow, so each tap is applied everywhere and the results are shifted together.
    """
    episodes, samples, _, rows, columns = features.shape
    by_tap = filters.flip(2, 3).flatten(2).mT[:, None] @ features.flatten(3)
    scores = functional.fold(by_tap.flatten(0, 1), (rows + 1, columns + 1), TAPS, padding=1)
    return scores.view(episodes, samples, rows + 1, columns + 1)


def adjoint(features: Tensor, scores: Tensor) -> Tensor:
    """Of `correlate` as a function of the filter, summed over the samples."""
    by_tap = functional.unfold(scores.flatten(0, 1)[:, None], TAPS, padding=1).unflatten(0, scores.shape[:2])
    return (features.flatten(3) @ by_tap.mT).sum(1).unflatten(2, (TAPS, TAPS)).flip(2, 3)


def distances(centres: Tensor, cells: int) -> Tensor:
    """From each cell of a score map to its target, in cells."""
    across, down = (torch.arange(cells, device=centres.device) - centres[..., None] / STRIDE).unbind(-2)
    return torch.hypot(across[..., None, :], down[..., None])


def gaussian(distance: Tensor) -> Tensor:
    return (-0.5 * (distance / LABEL_SIGMA).square().clamp(max=60)).exp()  # tinier numbers slow a processor down


def hinge(scores: Tensor, labels: Tensor) -> Tensor:
    """The residual that training squares: background may score as far below 0 as it likes."""
    return torch.where(labels > BACKGROUND, scores - labels, scores.relu())


def normalise(features: Tensor) -> Tensor:
    """So that the values under a filter have a length of about 1."""
    mean_square = features.square().mean((-3, -2, -1), keepdim=True)
    return features * (mean_square * TAPS**2 * features.shape[-3] + 1e-8).rsqrt()


class Optimiser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        knots = KNOT_GAP * torch.arange(KNOTS)
        self.curves = nn.Parameter(torch.cat([gaussian(knots), 3 * (2 - knots).tanh(), torch.ones(KNOTS)]))
        self.regulariser = nn.Parameter(torch.tensor(0.1))
        self.log_step = nn.Parameter(torch.tensor(math.log(0.9)))

    def shapes(self, distance: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The label, the target mask and the weight at these distances."""
        place = (distance / KNOT_GAP).clamp(max=KNOTS - 1)
        below, curves = place.long().clamp(max=KNOTS - 2), self.curves.view(3, KNOTS)
        low, high = (curves.index_select(1, knot.flatten()).view(3, *place.shape) for knot in (below, below + 1))
        label, mask, weight = torch.lerp(low, high, place - below)
        return label, mask.sigmoid(), weight

    def forward(self, filters: Tensor, samples: Samples, steps: int) -> list[Tensor]:
        """The filters before any step, and after each."""
        features = samples.features
        label, mask, weight = self.shapes(distances(samples.centres, features.shape[-1] + 1))
        importance = samples.weights[..., None, None] * weight.square()
        penalty, history = self.regulariser.clamp(min=LEAST_REGULARISER).square(), [filters]
        scores = correlate(features, filters)
        for _ in range(steps):
            slope = mask + (1 - mask) * (scores > 0)
            gradient = adjoint(features, importance * slope * (slope * scores - label)) + penalty * filters
            change, length = correlate(features, gradient), gradient.square().sum((1, 2, 3), keepdim=True)
            curvature = (importance * (slope * change).square()).sum((1, 2, 3), keepdim=True) + penalty * length
            step = self.log_step.exp() * length / curvature.clamp(min=1e-12)
            filters, scores = filters - step * gradient, scores - step * change
            history.append(filters)
        return history
