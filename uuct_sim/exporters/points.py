"""Head points for crowd counting, laid out as DroneCrowd's and ShanghaiTech's are."""

import re
from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np
import scipy
from tqdm import tqdm

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.exporters.base import FlatFormat
from uuct_sim.exporters.blocks import TABLES, each_frame, with_extents
from uuct_sim.exporters.ledger import Entry
from uuct_sim.exporters.staging import Stage
from uuct_sim.storage import files
from uuct_sim.storage.info import Split
from uuct_sim.storage.sequence import Sequence

REPLACED = re.compile(r"img|images|\.jpg")  # loaders find a frame's points by replacing these all through its path
_DESCRIPTION = b"MATLAB 5.0 MAT-file".ljust(116)  # scipy's has the time in it, so no two exports would be alike


def _mat_file(points: Array) -> bytes:
    """A 1x1 cell that holds a struct."""
    cell, file = np.empty((1, 1), object), BytesIO()
    cell[0, 0] = {"location": points, "number": float(len(points))}
    scipy.io.savemat(file, {"image_info": cell})
    return _DESCRIPTION + file.getvalue()[len(_DESCRIPTION) :]


@cache
def _layout(count: int) -> tuple[bytes, bytes]:
    """What comes before and after the coordinates in the file of this many points. savemat is too slow for each."""
    marks = np.arange(2.0 * count).reshape(count, 2) + np.pi
    before, _, after = _mat_file(marks).partition(marks.tobytes("F")) if count else (_mat_file(marks), b"", b"")
    return before, after


class Points(FlatFormat):
    name = "points"

    def folder(self, entry: Entry) -> str:
        return f"{entry.split}_data/images"

    def frame(self, entry: Entry, index: int) -> str:
        return f"{self.folder(entry)}/img_{entry.name}_{index + 1:06d}.jpg"

    def labels(self, entry: Entry, index: int) -> str:
        return f"{entry.split}_data/ground_truth/GT_img_{entry.name}_{index + 1:06d}.mat"

    def needs(self, sequence: Sequence) -> list[str]:
        if not sequence.info.has_whole_people:
            raise UuctError(f"{sequence.path} has no head points. They need the built-in simulator, and an id each.")
        if word := REPLACED.search(sequence.name):
            raise UuctError(f"Loaders of points cannot take '{word[0]}' in a name, as in {sequence.path}. Rename it.")
        return [*super().needs(sequence), *TABLES, files.POSITIONS]

    def write_sequence(self, sequence: Sequence, entry: Entry, stage: Stage, bar: tqdm) -> None:
        (stage.data / self.labels(entry, 0)).parent.mkdir(parents=True, exist_ok=True)
        for block, _ in with_extents(sequence):
            heads = block.people[block.people["head_visible"]]
            # Rounding on disk must not put a head just outside the image, where loaders index with it.
            points = heads[["head_x", "head_y"]].to_numpy().clip(0, (entry.info.width - 0.01, entry.info.height - 0.01))
            for index, rows in zip(block.frames, each_frame(block.frames, heads), strict=True):
                before, after = _layout(len(points[rows]))
                (stage.data / self.labels(entry, index)).write_bytes(before + points[rows].tobytes("F") + after)
            self.place_frames(sequence, entry, block.frames, stage, bar)

    def write_index(self, entries: list[Entry], stage: Stage) -> None:
        """Its loaders list the folders."""

    def how_to_load(self, out: Path, split: Split) -> str:
        return f"{out / f'{split}_data'}, with images and ground_truth"
