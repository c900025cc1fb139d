"""MOTChallenge's layout: a track for each person."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from uuct_sim.errors import UuctError
from uuct_sim.exporters.base import Format
from uuct_sim.exporters.blocks import RESTORE, TABLES, with_extents
from uuct_sim.exporters.ledger import Entry, by_split
from uuct_sim.exporters.staging import Stage, create, write_lines
from uuct_sim.frame import EXTENT_COLUMNS
from uuct_sim.storage import files, numbers, tables
from uuct_sim.storage.info import Split
from uuct_sim.storage.sequence import Sequence

BENCHMARK = "UUCT"


def _rows(people: pd.DataFrame) -> str:
    """After the box: scored, class pedestrian, and the share of the person that shows, or 1 if that is not known."""
    boxes = people[["frame", "id", *"xywh"]].to_numpy() + np.array([1, 0, 1, 1, 0, 0])
    ones = np.ones(len(people))
    if "visible" not in people:
        return numbers.as_lines(np.column_stack([boxes, ones, ones, ones]))
    showing = people["visible"] * (1 - people["truncated"].fillna(0))
    return numbers.as_lines(np.column_stack([boxes, ones, ones, showing]), [0] * 8 + [4])


class Mot(Format):
    name = "mot"
    forbidden = ',"%'  # a seqmap is CSV, and configparser expands %
    reserved = ("COMBINED_SEQ",)  # trackeval's name for its totals

    def folder(self, entry: Entry) -> str:
        return f"{BENCHMARK}-{entry.split}/{entry.name}"

    def frame(self, entry: Entry, index: int) -> str:
        return f"{self.folder(entry)}/img1/{index + 1:06d}.jpg"

    def needs(self, sequence: Sequence) -> list[str]:
        if not sequence.info.has_ids:
            raise UuctError(
                f"The people of {sequence.path} share a colour, so they have no identities for mot to score. "
                "Export its groups with --format coco."
            )
        return [*super().needs(sequence), *TABLES]

    def write_sequence(self, sequence: Sequence, entry: Entry, stage: Stage, bar: tqdm) -> None:
        folder, info = stage.data / self.folder(entry), entry.info
        with ExitStack() as opened:
            text = opened.enter_context(create(folder / "gt" / "gt.txt"))
            if info.has_whole_people:
                whole = opened.enter_context(create(folder / "gt" / "people.csv"))
                whole.write(f"frame,id,{tables.EXTENTS_HEADER}")
            for block, extents in with_extents(sequence):
                if block.people.duplicated(["frame", "id"]).any():
                    raise UuctError(f"{sequence.path / files.PEOPLE} has one id twice in a frame. {RESTORE}")
                text.write(_rows(block.people))
                if extents is not None:
                    who = extents[["frame", "id"]].to_numpy() + np.array([1, 0])
                    whole.write(tables.extent_rows(who, [0, 0], extents[list(EXTENT_COLUMNS)].to_numpy(float)))
                self.place_frames(sequence, entry, block.frames, stage, bar)
        facts = {
            "name": entry.name,
            "imDir": "img1",
            "frameRate": f"{info.fps:g}",
            "seqLength": info.frames,
            "imWidth": info.width,
            "imHeight": info.height,
            "imExt": ".jpg",
        }
        write_lines(folder / "seqinfo.ini", ["[Sequence]", *(f"{key}={value}" for key, value in facts.items())])

    def write_index(self, entries: list[Entry], stage: Stage) -> None:
        for split, members in by_split(entries).items():
            names = [entry.name for entry in members]
            write_lines(stage.index / "seqmaps" / f"{BENCHMARK}-{split}.txt", ["name", *names])  # line 1 is skipped

    def how_to_load(self, out: Path, split: Split) -> str:
        return f"trackeval, with GT_FOLDER {out}, BENCHMARK '{BENCHMARK}' and SPLIT_TO_EVAL '{split}'"
