"""OTB's layout, as DTB70 writes it."""

from pathlib import Path

from annotation import Box
from uuct_sim.exporters.base import GLOB_CHARACTERS, TargetFormat, box_lines, split_prefix
from uuct_sim.exporters.ledger import HIDDEN_LEDGER, Entry
from uuct_sim.exporters.staging import Stage, write_lines
from uuct_sim.storage.info import Split

_TRUTH, _UNFINISHED = "groundtruth_rect.txt", "0-unfinished-export"


class Otb(TargetFormat):
    name = "otb"
    ledger_name = HIDDEN_LEDGER  # got10k warns of any other file beside the sequences
    forbidden = GLOB_CHARACTERS
    reserved = ("train", "val", _UNFINISHED)

    def folder(self, entry: Entry) -> str:
        return split_prefix(entry.split) + entry.name

    def frame(self, entry: Entry, index: int) -> str:
        digits = max(4, len(str(entry.info.frames)))  # loaders sort the names as text
        return f"{self.folder(entry)}/img/{index + 1:0{digits}d}.jpg"

    def write_target(self, boxes: list[Box | None], entry: Entry, folder: Path) -> None:
        write_lines(folder / _TRUTH, box_lines(boxes))

    def write_index(self, entries: list[Entry], stage: Stage) -> None:
        """There is none: loaders list the folders."""

    def tripwires(self, arriving: list[Entry]) -> set[str]:
        return {f"{split_prefix(entry.split)}{_UNFINISHED}/{_TRUTH}" for entry in arriving}

    def how_to_load(self, out: Path, split: Split) -> str:
        return f"got10k's ExperimentDTB70, with root_dir {out / split_prefix(split)}"
