"""Looks at every frame of a stored sequence for files that are missing, damaged, or whole but odd."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from annotation import Sightings, find_sightings
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.storage import files, tables, writer
from uuct_sim.storage.sequence import Sequence

NOTICEABLE_PIXELS = 100  # of people; fewer might move without changing a picture
NOTICEABLE_MOVE = 0.02  # metres
SURELY_IN_RANGE = 50_000  # centimetres; depth ends at 655 m
_FOLDER = -1  # in place of a frame


class FrameInspector:
    """Threads may `inspect` its `frames` in any order. `problems` then also compares each frame with its neighbour."""

    def __init__(self, sequence: Sequence) -> None:
        self._sequence, self._info = sequence, sequence.info
        frames, layers = len(sequence), sequence.info.layers
        self._found: list[tuple[int, str]] = []
        self._present = {layer: self._list(layer) for layer in layers}
        self.frames = sorted(set[int]().union(*self._present.values()))  # those with any file
        self._checksums = {layer: np.full(frames, np.nan) for layer in files.LAYERS}
        self._pixels, self._farthest = np.zeros(frames), np.full(frames, np.nan)
        self._stored: dict[files.Layer, Array] = {}
        whole = [layer for layer in layers if len(self._present[layer]) == frames]
        self.read_every_mask, self.read_every_file = "seg" in whole, whole == layers
        with suppress(UuctError):  # a damaged table is reported with the tables
            if self._info.has_checksums:
                columns = tables.read_checksums(sequence.path / files.CHECKSUMS, frames, layers).T
                self._stored = dict(zip(layers, columns, strict=True))

    def inspect(self, keep: Callable[[Sightings], None], index: int) -> None:
        rgb, ids, depth = (self._read(layer, index) for layer in files.LAYERS)
        if ids is None:
            self.read_every_mask = False
        else:
            keep(seen := find_sightings(ids, self._info.has_ids))
            self._pixels[index] = seen.pixels.sum()
            highest = len(self._info.people) if self._info.has_ids else 1
            if highest and ids.max() > highest:
                self._note("seg", index, f"holds the id {ids.max()}, which is nobody's.")
        if rgb is not None and self._pixels[index] > NOTICEABLE_PIXELS and cv2.meanStdDev(rgb[::4])[1].max() < 0.5:
            self._note("rgb", index, "is one flat colour, although its mask shows people.")
        if depth is not None and ids is not None and self._pixels[index]:
            self._farthest[index] = depth[ids > 0].max()

    def problems(self) -> list[str]:
        if 0 < np.nanmax(self._farthest, initial=0) < SURELY_IN_RANGE:
            for index in np.flatnonzero(self._farthest == 0).tolist():
                self._note("depth", index, "has no depth where its mask shows people.")
        for index in self._frozen():
            self._note("rgb", index, "is the same picture as the frame before, although the scene moved.")
        return [problem for _, problem in sorted(self._found)]

    def _path(self, layer: files.Layer, index: int) -> Path:
        return self._sequence.path / files.frame_name(layer, index)

    def _note(self, layer: files.Layer, index: int, problem: str) -> None:
        self._found.append((index, f"{self._path(layer, index)} {problem}"))

    def _read(self, layer: files.Layer, index: int) -> Array | None:
        if index not in self._present.get(layer, ()):
            return None
        try:
            image = self._sequence.stored(layer, index)
        except UuctError as error:
            self._found.append((index, str(error)))
            self.read_every_file = False
            return None
        self._checksums[layer][index] = checksum = writer.checksum(self._path(layer, index).read_bytes())
        if self._stored and checksum != self._stored[layer][index]:
            self._note(layer, index, f"has changed since the capture: it does not match {files.CHECKSUMS}.")
        return image

    def _frozen(self) -> list[int]:
        """Frames that repeat a picture while the masks changed, or the camera did."""
        moved = np.abs(np.diff(self._checksums["seg"])) > 0
        with suppress(UuctError):
            _, places, _ = tables.read_camera(self._sequence.path / files.CAMERA, len(self._sequence))
            moved |= np.linalg.norm(np.diff(places, axis=0), axis=1) > NOTICEABLE_MOVE
        same = np.diff(self._checksums["rgb"]) == 0
        return (np.flatnonzero(same & moved & (self._pixels[1:] > NOTICEABLE_PIXELS)) + 1).tolist()

    def _list(self, layer: files.Layer) -> set[int]:
        """The frames that have this layer's file. Notes the others by stretches, and any stray file."""
        name, extension = files.LAYERS[layer]
        folder, present, frames = self._sequence.path / name, set[int](), len(self._sequence)
        if not folder.is_dir():
            self._found.append((_FOLDER, f"{folder} is missing."))
            return present
        for path in folder.glob(f"[!.]*.{extension}"):
            if re.fullmatch("[0-9]{6}", path.stem) and 1 <= int(path.stem) <= frames:
                present.add(int(path.stem) - 1)
            else:
                self._found.append((_FOLDER, f"{path} is not one of the frames, but loaders would take it for one."))
        for before, after in pairwise([-1, *sorted(present), frames]):
            if after - before > 1:
                several = f"to {self._path(layer, after - 1).name} are" if after - before > 2 else "is"
                self._note(layer, before + 1, f"{several} missing.")
        return present
