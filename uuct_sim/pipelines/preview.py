"""`preview.jpg`: a few frames of each layer, with their boxes."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import cv2
import numpy as np

from annotation import FrameLabels
from uuct_sim import drawing
from uuct_sim.compiled import Array
from uuct_sim.storage import images
from uuct_sim.storage.files import Layer

ROWS = 5
CELL_SIDE = 560  # pixels along the longer side


Layers = Mapping[Layer, Callable[[int], Array]]


def preview_frames(frames: int) -> set[int]:
    return set(np.linspace(0, frames - 1, ROWS).astype(int).tolist())


def _scale(shape: tuple[int, int]) -> float:
    return CELL_SIDE / max(shape)


def thumbnails(layers: Layers, shape: tuple[int, int], frames: Iterable[int]) -> dict[int, list[Array]]:
    """For each frame, a small picture of each layer."""
    height, width = (max(round(side * _scale(shape)), 1) for side in shape)
    picture = partial(drawing.layer_picture, size=(width, height), palette=images.ID_COLOURS)
    return {index: [picture(layer, read(index)) for layer, read in layers.items()] for index in frames}


def contact_sheet(pictures: dict[int, list[Array]], shape: tuple[int, int], labels: dict[int, FrameLabels]) -> bytes:
    rows = []
    for index in sorted(pictures):
        first, *others = (drawing.with_boxes(picture, labels[index], _scale(shape)) for picture in pictures[index])
        rows.append([drawing.with_caption(first, f"frame {index + 1}"), *others])
    return images.encode_colour(cv2.cvtColor(drawing.sheet(rows), cv2.COLOR_RGB2BGR))
