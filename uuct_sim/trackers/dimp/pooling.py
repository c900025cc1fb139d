"""Box pooling that is differentiable in the box. It is separable, so two matrix products do it."""

import torch
from torch import Tensor


def _shares(centres: Tensor, sides: Tensor, bins: int, cells: int) -> Tensor:
    """How much of each bin's mean comes from each cell: the integral of the cell's tent over the bin."""
    edges = centres[..., None] + sides[..., None] * torch.linspace(-0.5, 0.5, bins + 1, device=centres.device) - 0.5
    reach = (edges[..., None] - torch.arange(cells, device=centres.device)).clamp(-1, 1)
    return (reach - reach * reach.abs() / 2).diff(dim=-2) * (bins / sides)[..., None, None]


def pool(maps: Tensor, boxes: Tensor, bins: int, stride: int) -> Tensor:
    """The mean of the bilinearly interpolated map over each bin of each box.

    Maps are image, channel, row, column; boxes are image, box, 4. The result is image, box, channel, bin, bin.
    """
    images, channels, rows, columns = maps.shape
    x, y, width, height = (boxes / stride).unbind(-1)
    down, across = _shares(y, height, bins, rows), _shares(x, width, bins, columns)
    strips = down.flatten(1, 2) @ maps.permute(0, 2, 3, 1).flatten(2)
    pooled = across[:, :, None] @ strips.reshape(images, boxes.shape[1], bins, columns, channels)
    return pooled.permute(0, 1, 4, 2, 3)
