"""One layer of a stored sequence as pictures, with the stored boxes drawn."""

from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd
from PIL import Image

from annotation import Box
from uuct_sim import drawing
from uuct_sim.compiled import Array
from uuct_sim.reports.labels import EDGES, StoredLabels
from uuct_sim.storage import files
from uuct_sim.storage.images import ID_COLOURS
from uuct_sim.storage.sequence import Sequence

DEPTH_SAMPLES = 24  # frames from which a sequence's depth colours are set
Tracked = dict[str, list[Box | None]]  # each tracker's boxes


class _BoxesByFrame:
    def __init__(self, table: pd.DataFrame, frames: int) -> None:
        table = table[["frame", *EDGES]].sort_values("frame", kind="stable")
        self._boxes, self._starts = table[EDGES].to_numpy(), np.searchsorted(table["frame"], np.arange(frames + 1))

    def __getitem__(self, index: int) -> list[list[int]]:
        return self._boxes[self._starts[index] : self._starts[index + 1]].tolist()


class Painter:
    def __init__(
        self, sequence: Sequence, labels: StoredLabels, people: bool = False, tracked: Tracked | None = None
    ) -> None:
        self.sequence, self.targets, self.tracked = sequence, labels.targets, tracked or {}
        self.layers = [layer for layer in files.LAYERS if layer in sequence.info.layers]
        self._groups = _BoxesByFrame(labels.groups[labels.groups["target"] == 0], len(sequence))
        self._people = _BoxesByFrame(labels.people, len(sequence)) if people else None

    @cached_property
    def depth_span(self) -> drawing.Span:
        """One for the whole sequence, so that a distance keeps its colour."""
        samples = np.unique(np.linspace(0, len(self.sequence) - 1, DEPTH_SAMPLES).astype(int)).tolist()
        spans = (np.array(drawing.depth_span([depth])) for depth in map(self.sequence.depth, samples) if depth.any())
        return drawing.depth_span(spans)

    def size(self, scale: float) -> tuple[int, int]:
        return max(round(self.sequence.info.width * scale), 1), max(round(self.sequence.info.height * scale), 1)

    def picture(self, layer: files.Layer, index: int, scale: float) -> Array:
        size = self.size(scale)
        if layer == "rgb":
            image = self._reduced_rgb(index, size)
        else:
            image = self.sequence.ids(index) if layer == "seg" else self.sequence.depth(index)
        picture = drawing.layer_picture(layer, image, size, ID_COLOURS, self.depth_span if layer == "depth" else None)
        if self._people is not None and (layer != "depth" or len(self.layers) == 1):  # they would hide the outlines
            drawing.draw_boxes(picture, self._people[index], drawing.PERSON_COLOUR, 1, scale)
        drawing.draw_boxes(picture, self._groups[index], drawing.GROUP_COLOUR, 2, scale)
        trackers = list(self.tracked.values()) if layer == self.layers[0] else []
        if target := self.targets[index]:  # thick enough to show around a tracker that is exactly right
            drawing.draw_boxes(picture, [target], drawing.TARGET_COLOUR, 4 if trackers else 2, scale)
        for number, boxes in enumerate(trackers, 1):
            if box := boxes[index]:
                drawing.draw_tracker(picture, box, number, scale)
        return picture

    def _reduced_rgb(self, index: int, size: tuple[int, int]) -> Array:
        """No smaller than `size`. A JPEG decodes faster at a half, a quarter or an eighth of its own."""
        info, path = self.sequence.info, self.sequence.path / files.frame_name("rgb", index)
        with suppress(OSError, Image.DecompressionBombError), Image.open(path, formats=["JPEG"]) as image:
            if (image.size, image.mode) == ((info.width, info.height), "RGB"):
                image.draft("RGB", size)
                image.load()
                return np.asarray(image)
        return self.sequence.rgb(index)  # which names what is wrong with the file
