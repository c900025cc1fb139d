"""Colour as a feature, and as a mask that favours the target's colours over those around it."""

import cv2
import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.trackers.spcf.hog import CELL

LEVELS = 32  # of each of red, green and blue
RATE = 0.01
MARGIN = 0.2  # of the box's mean side, taken off to leave the foreground
MASK_FLOOR, WEAKEST_MASK = 0.1, 0.01
NAMED_COLOURS = {
    "black": (20, 20, 20),
    "grey": (128, 128, 128),
    "white": (235, 235, 235),
    "brown": (120, 80, 45),
    "red": (190, 35, 35),
    "orange": (235, 135, 35),
    "yellow": (230, 215, 60),
    "green": (70, 135, 60),
    "blue": (50, 85, 175),
    "purple": (120, 60, 150),
    "pink": (235, 150, 175),
}
NAME_WIDTH = 20  # in CIELAB


def _name_shares() -> Array:
    """For each bin, how far it belongs to each name."""
    bins = (np.indices((LEVELS,) * 3).reshape(3, -1).T + 0.5) / LEVELS
    names = np.array(list(NAMED_COLOURS.values())) / 255
    bins, names = (cv2.cvtColor(rgb[:, None].astype(np.float32), cv2.COLOR_RGB2Lab) for rgb in (bins, names))
    nearness = np.exp(-((bins - names[:, 0]) ** 2).sum(axis=2) / (2 * NAME_WIDTH**2))
    return nearness / nearness.sum(axis=1, keepdims=True)


_NAME_SHARES = _name_shares()


def _bins(patch: Array) -> Array:
    levels = (patch // (256 // LEVELS)).astype(np.uint16)
    return (levels[..., 0] * LEVELS + levels[..., 1]) * LEVELS + levels[..., 2]


def _shrunk(values: Array, factor: int) -> Array:
    return cv2.resize(values, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def colour_names(patch: Array) -> Array:
    """Names x rows x columns of cells, each name less its mean."""
    shares = _NAME_SHARES.take(_bins(_shrunk(patch, CELL // 2)), axis=0)
    cells = shares[::2, ::2] + shares[::2, 1::2] + shares[1::2, ::2] + shares[1::2, 1::2]
    cells = np.ascontiguousarray(cells.transpose(2, 0, 1))
    return cells - cells.mean(axis=(1, 2), keepdims=True)


class ColourMask:
    def __init__(self, patch: Array, size: Array) -> None:
        """The target is in the middle of this and every later patch, and is `size` of its pixels wide and high."""
        self.box, self.core = (_middle(patch, one) for one in (size, size - MARGIN * size.mean()))
        self.histograms = self._histograms(patch)

    def _histograms(self, patch: Array) -> Array:
        bins = _bins(patch)
        inside, box, whole = (np.bincount(bins[part].ravel(), None, LEVELS**3) for part in (self.core, self.box, ...))
        return np.array([counts / np.float32(max(counts.sum(), 1)) for counts in (inside, whole - box)], np.float32)

    def learn(self, patch: Array) -> None:
        self.histograms += RATE * (self._histograms(patch) - self.histograms)

    def __call__(self, patch: Array) -> Array:
        """A weight for each cell."""
        inside, outside = self.histograms
        mask = _shrunk((inside / (inside + outside + 1e-12)).take(_bins(patch)), CELL)
        return np.ones_like(mask) if mask.mean() < WEAKEST_MASK else np.maximum(mask / mask.max(), MASK_FLOOR)


def _middle(patch: Array, size: Array) -> tuple[slice, ...]:
    halves = [max(round(side / 2), 1) for side in size[::-1]]
    return tuple(slice(whole // 2 - half, whole // 2 + half) for whole, half in zip(patch.shape, halves, strict=False))
