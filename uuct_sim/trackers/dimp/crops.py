"""The square that DiMP looks at, and the variations on the first one."""

from typing import NamedTuple

import cv2
import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.trackers.patches import Pyramid

SIDE = 288
CONTEXT = 5  # a crop's side, in the target's mean sides
FINE_STRIDE, STRIDE = 8, 16  # of the ResNet's stages 2 and 3


class Crop(NamedTuple):
    centre: Array
    step: float  # pixels of the frame for each of its own

    @classmethod
    def around(cls, box: Array) -> "Crop":
        return cls(box[:2], CONTEXT * mean_side(box) / SIDE)

    def cut(self, frame: Pyramid, side: int = SIDE) -> Array:
        return frame.patch(self.centre, np.full(2, side * self.step), (side, side))

    def from_frame(self, boxes: Array) -> Array:
        return (boxes - [*self.centre, 0, 0]) / self.step + [SIDE / 2, SIDE / 2, 0, 0]

    def to_frame(self, boxes: Array) -> Array:
        return (boxes - [SIDE / 2, SIDE / 2, 0, 0]) * self.step + [*self.centre, 0, 0]


def mean_side(box: Array) -> float:
    return float(np.sqrt(box[2] * box[3]))


def centred(edges: Array) -> Array:
    """From left, top, right and bottom."""
    return np.concatenate([(edges[..., :2] + edges[..., 2:]) / 2, edges[..., 2:] - edges[..., :2]], axis=-1)


def edges_of(boxes: Array) -> Array:
    return np.concatenate([boxes[..., :2] - boxes[..., 2:] / 2, boxes[..., :2] + boxes[..., 2:] / 2], axis=-1)


class Variation(NamedTuple):
    shift: tuple[float, float] | None = None  # in crops; None draws one of up to a sixth
    mirrored: bool = False
    blur: tuple[float, float] | None = None
    degrees: float = 0
    dropout: float = 0  # the share of the features' channels that are silenced


ORIGINAL = Variation((0, 0))
SHIFTS = tuple(Variation((x, y)) for x in (-0.3, 0.3) for y in (-0.3, 0.3))
MIRROR = Variation(mirrored=True)
BLURS = tuple(Variation(blur=sigmas) for sigmas in ((3, 1), (1, 3), (2, 2)))
TURNS = tuple(Variation(degrees=degrees) for degrees in (10, -10, 45, -45))
DROPOUT = Variation((0, 0), dropout=0.2)


def vary(frame: Pyramid, box: Array, variation: Variation, random: np.random.Generator) -> tuple[Array, Array]:
    """A crop, and the target's box in it."""
    crop = Crop.around(box)
    wide = crop.cut(frame, 2 * SIDE)
    if variation.blur:
        wide = cv2.GaussianBlur(wide, (0, 0), sigmaX=variation.blur[0], sigmaY=variation.blur[1])
    shift = np.round(SIDE * (np.array(variation.shift) if variation.shift else random.uniform(-1 / 6, 1 / 6, 2)))
    turn = cv2.getRotationMatrix2D((0, 0), variation.degrees, 1)[:, :2] * [-1 if variation.mirrored else 1, 1]
    # OpenCV puts pixels' centres on whole numbers.
    offset = SIDE / 2 - 0.5 + shift - turn @ np.full(2, SIDE - 0.5)
    image = cv2.warpAffine(wide, np.column_stack([turn, offset]), (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
    return image, crop.from_frame(box) + np.append(shift, [0, 0])
