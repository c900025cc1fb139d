"""What a tracker is: got10k's two methods."""

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from PIL.Image import Image

from uuct_sim.compiled import Array


class Tracker(Protocol):
    """Images are RGB. Boxes are x, y, w, h as in the files: the top-left pixel alone is 1, 1, 1, 1.

    A tracker is not told the video's rate, unless by a setting of its own.
    It may have a `fingerprint`: text that changes when its weights do, so that old results are not reused.
    """

    def init(self, image: Image, box: Array) -> None: ...

    def update(self, image: Image) -> ArrayLike: ...


def to_centre(box: Array) -> Array:
    """x and y, where the top-left pixel's centre is 0.5, 0.5."""
    return box[:2] - 1 + box[2:] / 2


def from_centre(centre: Array, size: Array) -> Array:
    return np.concatenate([centre - size / 2 + 1, size])
