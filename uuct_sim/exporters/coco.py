"""COCO's layout: a JSON file for each split, of people and groups with their masks."""

import json
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
from isal import igzip
from tqdm import tqdm

import uuct_sim
from uuct_sim.errors import UuctError
from uuct_sim.exporters.base import Format
from uuct_sim.exporters.blocks import RESTORE, TABLES, Block, each_frame, format_rows, with_extents
from uuct_sim.exporters.ledger import Entry, by_split
from uuct_sim.exporters.rle import frame_masks
from uuct_sim.exporters.staging import Stage, create
from uuct_sim.storage import files, numbers
from uuct_sim.storage.info import Split
from uuct_sim.storage.sequence import Sequence

PERSON, GROUP = 1, 2
CATEGORIES = [
    {"id": PERSON, "name": "person", "supercategory": "person"},
    {"id": GROUP, "name": "group", "supercategory": "group"},
]
_PARTS = "annotations/.parts"  # each sequence's annotations, a line each, so that adding to a split parses no JSON


def _annotations(table: pd.DataFrame, entry: Entry, category: int, crowd: bool, more: dict[str, str]) -> list[str]:
    """The members of a JSON object for each row. `more` maps further keys to columns of numbers."""
    pattern = f'"image_id":%d,"category_id":{category},"bbox":[%d,%d,%d,%d],"area":%d,"iscrowd":{crowd:d}'
    columns = [table[name] for name in (*"xywh", "pixels", *more.values())]
    pattern += "".join(f',"{key}":%s' for key in more)
    return format_rows(pattern, [table["frame"] + entry.first_image, *columns])


def _extents(people: pd.DataFrame) -> list[str]:
    """Further members for each person. Of somebody partly behind the camera, only the visible share is known."""
    sizes = people[["right", "bottom"]].to_numpy() - people[["left", "top"]].to_numpy()
    shares_and_head = people[["visible", "truncated", "head_x", "head_y", "head_visible"]].to_numpy(float)
    table = np.column_stack([people[["left", "top"]], sizes, shares_and_head])
    pattern = ',"full_bbox":[%s,%s,%s,%s],"visible":%s,"truncated":%s,"head":[%s,%s],"head_visible":%s'
    rows = (line.split(",") for line in numbers.as_lines(table, [0, 0, 0, 0, 4, 4, 2, 2, 0]).splitlines())
    return [pattern % tuple(row) if row[0] else f',"visible":{row[4]}' for row in rows]


def _people(block: Block, entry: Entry) -> list[str]:
    if entry.info.has_ids:
        lines = _annotations(block.people, entry, PERSON, False, {"person_id": "id", "group_id": "group"})
        return list(map(str.__add__, lines, _extents(block.people))) if entry.info.has_whole_people else lines
    # A contour may be a piece of one person or a stack of many: what COCO calls a crowd, and does not score.
    return _annotations(block.people, entry, PERSON, True, {"group_id": "group"})


def _groups(block: Block, entry: Entry) -> list[str]:
    groups = block.groups.join(block.people.groupby(["frame", "group"])["pixels"].sum(), on=["frame", "group"])
    return _annotations(groups, entry, GROUP, False, {"group_id": "group", "members": "members", "target": "target"})


def _write_list(text: TextIO, key: str, items: Iterable[str]) -> None:
    text.write(f',\n"{key}":[')
    text.writelines(f"{',' if number else ''}\n{item}" for number, item in enumerate(items))
    text.write("\n]")


class Coco(Format):
    name = "coco"

    def folder(self, entry: Entry) -> str:
        return f"images/{entry.split}/{entry.name}"

    def frame(self, entry: Entry, index: int) -> str:
        return f"{self.folder(entry)}/{index + 1:06d}.jpg"

    def _part(self, entry: Entry) -> str:
        return f"{_PARTS}/{entry.name}.gz"

    def needs(self, sequence: Sequence) -> list[str]:
        names = [*super().needs(sequence), *TABLES]
        if not self.options.masks:
            return names
        if "seg" not in sequence.info.layers:
            raise UuctError(f"{sequence.path} was captured without the seg layer. Give --no-masks for boxes alone.")
        return names + [files.frame_name("seg", index) for index in range(len(sequence))]

    def cannot_mix(self, one: Entry, other: Entry) -> str:
        return "" if one.masks == other.masks else "only one would have masks. Give --no-masks for both or neither."

    def write_sequence(self, sequence: Sequence, entry: Entry, stage: Stage, bar: tqdm) -> None:
        path = stage.data / self._part(entry)
        path.parent.mkdir(parents=True, exist_ok=True)
        with igzip.IGzipFile(path, "wb", compresslevel=1, mtime=0) as part:
            for block, _ in with_extents(sequence):
                people, groups = _people(block, entry), _groups(block, entry)
                people_rows, group_rows = each_frame(block.frames, block.people), each_frame(block.frames, block.groups)
                rows = list(zip(people_rows, group_rows, strict=True))
                if self.options.masks:
                    self._add_masks(sequence, block, rows, people, groups)
                lines = chain.from_iterable(people[persons] + groups[bunches] for persons, bunches in rows)
                part.write("\n".join([*lines, ""]).encode())
                self.place_frames(sequence, entry, block.frames, stage, bar)

    def _add_masks(
        self, sequence: Sequence, block: Block, rows: list[tuple[slice, slice]], people: list[str], groups: list[str]
    ) -> None:
        table = block.people[["id", *"xywh", "pixels", "group"]].to_numpy(copy=True)
        table[:, 3:5] += table[:, 1:3]
        group_numbers, info = block.groups["group"].tolist(), sequence.info

        def with_mask(line: str, counts: str) -> str:
            return f'{line},"segmentation":{{"size":[{info.height},{info.width}],"counts":{json.dumps(counts)}}}'

        def add(index: int, persons: slice, bunches: slice) -> None:
            masks = frame_masks(sequence.ids(index), info.has_ids, table[persons])
            if masks is None:
                mask = files.frame_name("seg", index)
                raise UuctError(f"{sequence.path / files.PEOPLE} does not match {mask}. {RESTORE}")
            people[persons] = map(with_mask, people[persons], masks[0])
            groups[bunches] = map(with_mask, groups[bunches], (masks[1][number] for number in group_numbers[bunches]))

        with ThreadPoolExecutor(self.options.jobs) as pool:
            list(pool.map(add, block.frames, *zip(*rows, strict=True)))

    def write_index(self, entries: list[Entry], stage: Stage) -> None:
        for split, members in by_split(entries).items():
            info = {"description": f"The {split} split, exported by uuct-sim {uuct_sim.__version__}"}
            with create(stage.index / "annotations" / f"instances_{split}.json") as text:
                text.write(f'{{"info":{json.dumps(info)},"licenses":[],"categories":{json.dumps(CATEGORIES)}')
                _write_list(text, "images", chain.from_iterable(map(self._images, members)))
                lines = chain.from_iterable(self._read_part(entry, stage) for entry in members)
                # From 1, since pycocotools takes a match with annotation 0 for no match.
                _write_list(text, "annotations", (f'{{"id":{n},{line[:-1]}}}' for n, line in enumerate(lines, 1)))
                text.write("}\n")
        # Else the labels of a sequence that was taken out would be published with the rest, in a hidden folder.
        held = {stage.out / self._part(entry) for entry in entries}
        for path in set(stage.out.glob(f"{_PARTS}/*.gz")) - held:
            path.unlink()

    def _images(self, entry: Entry) -> Iterator[str]:
        shared = {"width": entry.info.width, "height": entry.info.height, "sequence": entry.name}
        for index in range(entry.info.frames):
            name = self.frame(entry, index).removeprefix(f"images/{entry.split}/")
            yield json.dumps({"id": entry.first_image + index, "file_name": name, **shared, "frame": index + 1})

    def _read_part(self, entry: Entry, stage: Stage) -> Iterator[str]:
        path = stage.find(self._part(entry))
        try:
            with igzip.open(path, "rt", encoding="ascii") as part:
                yield from part
        except (FileNotFoundError, EOFError, igzip.BadGzipFile):
            raise UuctError(f"{path} is missing or damaged. Export {entry.name} again.") from None

    def how_to_load(self, out: Path, split: Split) -> str:
        return f"{out / 'annotations' / f'instances_{split}.json'}, with images in {out / 'images' / split}"
