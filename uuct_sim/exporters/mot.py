"""MOTChallenge's layout: a track for each person."""

from pathlib import Path

import pandas as pd
from tqdm import tqdm

from uuct_sim.errors import UuctError
from uuct_sim.exporters.base import Format
from uuct_sim.exporters.blocks import RESTORE, TABLES, as_lines, read_blocks
from uuct_sim.exporters.ledger import Entry, by_split
from uuct_sim.exporters.staging import Stage, create, write_lines
from uuct_sim.storage import files
from uuct_sim.storage.info import Split
from uuct_sim.storage.sequence import Sequence

BENCHMARK = "UUCT"


def _rows(people: pd.DataFrame) -> list[str]:
    """After the box: scored, class pedestrian, and wholly visible, since it is the box of what is seen."""
    columns = [people["frame"] + 1, people["id"], people["x"] + 1, people["y"] + 1, people["w"], people["h"]]
    return as_lines("%d,%d,%d,%d,%d,%d,1,1,1\n", columns)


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
        with create(folder / "gt" / "gt.txt") as text:
            for block in read_blocks(sequence):
                if block.people.duplicated(["frame", "id"]).any():
                    raise UuctError(f"{sequence.path / files.PEOPLE} has one id twice in a frame. {RESTORE}")
                text.writelines(_rows(block.people))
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
