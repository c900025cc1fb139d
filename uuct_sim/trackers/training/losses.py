"""The offline losses of DiMP and HyMP."""

import torch
from torch import Tensor

from uuct_sim.trackers.dimp.optimiser import correlate, distances, gaussian, hinge

DIMP_WEIGHT = 100
HYMP_WEIGHT = 10  # the paper's eta


def _errors(filters: list[Tensor], features: Tensor, centres: Tensor) -> Tensor:
    """The mean squared residual for each filter, episode and test frame."""
    labels = gaussian(distances(centres, features.shape[-1] + 1))
    return hinge(torch.stack([correlate(features, one) for one in filters]), labels).square().mean((3, 4))


def dimp_loss(filters: list[Tensor], features: Tensor, centres: Tensor) -> Tensor:
    """Summed over the optimiser's filters."""
    return DIMP_WEIGHT * _errors(filters, features, centres).sum(0).mean()


def hymp_loss(filters: list[Tensor], features: Tensor, centres: Tensor) -> Tensor:
    """Eta times the paper's (8): averaged over the filters, and summed over the test frames."""
    return HYMP_WEIGHT * _errors(filters, features, centres).sum(2).mean()


def box_loss(outputs: Tensor, overlaps: Tensor) -> Tensor:
    """The other term of both totals. It reaches only IoU-Net, which the first term does not."""
    return (outputs - (2 * overlaps - 1)).square().mean()
