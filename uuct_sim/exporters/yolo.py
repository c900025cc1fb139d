"""YOLO's layout: a text file of boxes for each frame."""

import logging
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from uuct_sim.exporters.base import FlatFormat
from uuct_sim.exporters.blocks import TABLES, each_frame, format_rows, read_blocks
from uuct_sim.exporters.ledger import SPLITS, Entry, by_split
from uuct_sim.exporters.staging import Stage, write_lines
from uuct_sim.storage.info import SequenceInfo, Split
from uuct_sim.storage.sequence import Sequence

log = logging.getLogger(__name__)
CLASSES = ("person", "group")


def _texts(kind: str, frames: range, table: pd.DataFrame, info: SequenceInfo) -> list[str]:
    """Each frame's lines."""
    x, y, w, h = table["x"] / info.width, table["y"] / info.height, table["w"] / info.width, table["h"] / info.height
    lines = format_rows(f"{CLASSES.index(kind)} %.6f %.6f %.6f %.6f\n", [x + w / 2, y + h / 2, w, h])
    return ["".join(lines[rows]) for rows in each_frame(frames, table)]


class Yolo(FlatFormat):
    name = "yolo"

    def folder(self, entry: Entry) -> str:
        return f"images/{entry.split}"  # shared, since supervision does not look into folders

    def frame(self, entry: Entry, index: int) -> str:
        return f"{self.folder(entry)}/{entry.name}_{index + 1:06d}.jpg"

    def labels(self, entry: Entry, index: int) -> str:
        return f"labels/{entry.split}/{entry.name}_{index + 1:06d}.txt"

    def needs(self, sequence: Sequence) -> list[str]:
        return [*super().needs(sequence), *TABLES]

    def cannot_mix(self, one: Entry, other: Entry) -> str:
        if one.info.has_ids == other.info.has_ids:
            return ""
        return "only one has boxes for people, so the other's would be learnt as background. Choose another --out."

    def write_sequence(self, sequence: Sequence, entry: Entry, stage: Stage, bar: tqdm) -> None:
        if not entry.info.has_ids:
            log.warning("%s: its people share a colour, so only its groups are labelled.", entry.name)
        (stage.data / self.labels(entry, 0)).parent.mkdir(parents=True, exist_ok=True)
        for block in read_blocks(sequence):
            # A contour may be a piece of one person or a stack of many.
            people = _texts(
                "person", block.frames, block.people if entry.info.has_ids else block.people[:0], entry.info
            )
            groups = _texts("group", block.frames, block.groups, entry.info)
            for index, *texts in zip(block.frames, people, groups, strict=True):
                (stage.data / self.labels(entry, index)).write_bytes("".join(texts).encode())
            self.place_frames(sequence, entry, block.frames, stage, bar)

    def write_index(self, entries: list[Entry], stage: Stage) -> None:
        # Ultralytics wants the keys train and val even when empty, and without `path` looks beside this file.
        filled = by_split(entries)
        folders = [f"{split}: {f'images/{split}' if split in filled else 'null'}" for split in SPLITS]
        names = [f"  {number}: {name}" for number, name in enumerate(CLASSES)]
        write_lines(stage.index / "data.yaml", [*folders, "names:", *names])
        for cache in stage.out.glob("labels/*.cache"):  # it notices only a change in the files' names or total size
            log.warning("Delete %s, or Ultralytics may go on using the old labels.", cache)

    def how_to_load(self, out: Path, split: Split) -> str:
        return f"{out / 'images' / split} and {out / 'labels' / split}, described by {out / 'data.yaml'}"
