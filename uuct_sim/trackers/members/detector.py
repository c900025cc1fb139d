"""A small network that finds people about PERSON_SIDE pixels tall, and describes how each looks."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from uuct_sim.trackers.layers import convolution

PERSON_SIDE = 32
STRIDE = 4
LOOK = 16  # values that tell one person from another
_RARE = -3.0  # the logit that every cell starts with


class Maps(NamedTuple):
    """Each is batch, values, rows, columns."""

    heat: Tensor  # the logit that a person's centre is in the cell
    edges: Tensor  # left, top, right and bottom, in person sides from the cell's middle
    looks: Tensor


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(convolution(3, 16, 4, 2), convolution(16, 32, 4, 2), convolution(32, 32))
        self.coarse = nn.Sequential(
            convolution(32, 64, 4, 2), convolution(64, 64), convolution(64, 64), convolution(64, 48, 1)
        )
        self.across = convolution(32, 48, 1)
        self.joined = convolution(48, 48)
        self.out = nn.Conv2d(48, 5 + LOOK, 1)
        with torch.no_grad():
            self.out.get_parameter("bias")[:5] = torch.tensor([_RARE, -0.2, -0.5, 0.2, 0.5])

    def forward(self, images: Tensor) -> Maps:
        """8-bit RGB, as batch, rows, columns, colours. Both sides are multiples of 8."""
        fine = self.fine((images.to(self.out.weight.dtype).permute(0, 3, 1, 2) - 112) / 64)
        joined = self.across(fine) + functional.interpolate(self.coarse(fine), scale_factor=2)
        return Maps(*self.out(self.joined(joined)).float().split([1, 4, LOOK], 1))


def decode(maps: Maps, least: float) -> tuple[Tensor, Tensor, Tensor]:
    """The boxes, scores and unit looks of the peaks that score above `least`, in the first image."""
    heat = maps.heat[0]
    peaks = (heat > math.log(least / (1 - least))) & (heat == functional.max_pool2d(heat, 3, 1, 1))
    _, rows, columns = peaks.nonzero().T
    middles = STRIDE * (torch.stack([columns, rows, columns, rows], 1) + 0.5)
    edges, looks = (values[0][:, rows, columns].T for values in maps[1:])
    return middles + PERSON_SIDE * edges, heat[0, rows, columns].sigmoid(), functional.normalize(looks)
