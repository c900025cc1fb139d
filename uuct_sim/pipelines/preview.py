"""`preview.jpg`: a few frames of each layer, with their boxes."""

import cv2
import numpy as np

from annotation import FrameLabels
from uuct_sim import drawing
from uuct_sim.compiled import Array
from uuct_sim.storage import images
from uuct_sim.storage.sequence import Sequence

ROWS = 5
CELL_SIDE = 560  # pixels along the longer side


def preview_frames(frames: int) -> set[int]:
    return set(np.linspace(0, frames - 1, ROWS).astype(int).tolist())


def contact_sheet(sequence: Sequence, labels_by_frame: dict[int, FrameLabels]) -> bytes:
    info = sequence.info
    scale = CELL_SIDE / max(info.width, info.height)
    size = max(round(info.width * scale), 1), max(round(info.height * scale), 1)

    def cell(layer: str, index: int) -> Array:
        if layer == "rgb":
            return cv2.resize(sequence.rgb(index), size, interpolation=cv2.INTER_AREA)
        if layer == "seg":
            ids = cv2.resize(sequence.ids(index), size, interpolation=cv2.INTER_NEAREST_EXACT)
            return drawing.colour_ids(ids, images.ID_COLOURS)
        return drawing.colour_depth(cv2.resize(sequence.depth(index), size, interpolation=cv2.INTER_NEAREST_EXACT))

    rows = []
    for index, labels in labels_by_frame.items():
        row = [drawing.with_boxes(cell(layer, index), labels, scale) for layer in info.layers]
        rows.append([drawing.with_caption(row[0], f"frame {index + 1}"), *row[1:]])
    return images.encode_colour(cv2.cvtColor(drawing.sheet(rows), cv2.COLOR_RGB2BGR))
