"""`preview.jpg`: a few frames of each layer, with their boxes."""

from collections.abc import Callable, Mapping

import cv2
import numpy as np

from annotation import FrameLabels
from uuct_sim import drawing
from uuct_sim.compiled import Array
from uuct_sim.storage import images
from uuct_sim.storage.files import Layer

ROWS = 5
CELL_SIDE = 560  # pixels along the longer side


def preview_frames(frames: int) -> set[int]:
    return set(np.linspace(0, frames - 1, ROWS).astype(int).tolist())


def contact_sheet(
    layers: Mapping[Layer, Callable[[int], Array]], shape: tuple[int, int], labels_by_frame: dict[int, FrameLabels]
) -> bytes:
    scale = CELL_SIDE / max(shape)
    size = max(round(shape[1] * scale), 1), max(round(shape[0] * scale), 1)

    def cell(layer: Layer, index: int) -> Array:
        if layer == "rgb":
            return cv2.resize(layers[layer](index), size, interpolation=cv2.INTER_AREA)
        if layer == "seg":
            ids = cv2.resize(layers[layer](index), size, interpolation=cv2.INTER_NEAREST_EXACT)
            return drawing.colour_ids(ids, images.ID_COLOURS)
        return drawing.colour_depth(cv2.resize(layers[layer](index), size, interpolation=cv2.INTER_NEAREST_EXACT))

    rows = []
    for index, labels in labels_by_frame.items():
        row = [drawing.with_boxes(cell(layer, index), labels, scale) for layer in layers]
        rows.append([drawing.with_caption(row[0], f"frame {index + 1}"), *row[1:]])
    return images.encode_colour(cv2.cvtColor(drawing.sheet(rows), cv2.COLOR_RGB2BGR))
