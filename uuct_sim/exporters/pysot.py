"""pysot's layout: the frames, and a JSON file for each split."""

import json
from pathlib import Path

from annotation import Box
from uuct_sim.exporters.base import TargetFormat, box_lines
from uuct_sim.exporters.ledger import SPLITS, Entry, by_split
from uuct_sim.exporters.staging import Stage, create, write_lines
from uuct_sim.storage import files, tables
from uuct_sim.storage.info import Split


def _dataset_name(split: Split) -> str:
    return f"UAV-UUCT-{split}"  # pysot picks its loader by the name, and knows none for "UUCT"


class Pysot(TargetFormat):
    name = "pysot"
    reserved = tuple(f"{_dataset_name(split)}.json" for split in SPLITS)

    def folder(self, entry: Entry) -> str:
        return entry.name

    def frame(self, entry: Entry, index: int) -> str:
        return f"{entry.name}/{files.frame_name('rgb', index)}"

    def write_target(self, boxes: list[Box | None], entry: Entry, folder: Path) -> None:
        write_lines(folder / files.TARGET, box_lines(boxes))

    def write_index(self, entries: list[Entry], stage: Stage) -> None:
        for split, members in by_split(entries).items():
            with create(stage.index / f"{_dataset_name(split)}.json") as text:
                for number, entry in enumerate(members):
                    text.write(f"{',' if number else '{'}\n{json.dumps(entry.name)}: {self._video(entry, stage)}")
                text.write("\n}\n")

    def _video(self, entry: Entry, stage: Stage) -> str:
        boxes = tables.read_target(stage.find(f"{entry.name}/{files.TARGET}"), entry.info.frames)
        rects = [list(map(int, line.split(","))) for line in box_lines(boxes)]
        return json.dumps(
            {
                "video_dir": entry.name,
                "init_rect": rects[0],
                "img_names": [self.frame(entry, index) for index in range(entry.info.frames)],
                "gt_rect": rects,
                "attr": entry.info.attributes,
            }
        )

    def how_to_load(self, out: Path, split: Split) -> str:
        return f"pysot, with dataset_root {out} and name '{_dataset_name(split)}'"
