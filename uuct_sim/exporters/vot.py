"""The VOT toolkit's layout."""

from pathlib import Path

from annotation import Box
from uuct_sim.exporters.base import GLOB_CHARACTERS, TargetFormat, box_lines, split_prefix
from uuct_sim.exporters.ledger import Entry, by_split
from uuct_sim.exporters.staging import Stage, write_lines
from uuct_sim.storage.info import Split

_FRAMES = "color/%08d.jpg"


class Vot(TargetFormat):
    name = "vot"
    forbidden = f"{GLOB_CHARACTERS}%"  # the toolkit applies % to a frame's whole path
    reserved = ("train", "val", "list.txt")

    def folder(self, entry: Entry) -> str:
        return split_prefix(entry.split) + entry.name

    def frame(self, entry: Entry, index: int) -> str:
        return f"{self.folder(entry)}/{_FRAMES % (index + 1)}"

    def write_target(self, boxes: list[Box | None], entry: Entry, folder: Path) -> None:
        properties = {
            "name": entry.name,
            "format": "default",
            "channels.color": _FRAMES,
            "fps": max(round(entry.info.fps), 1),  # the toolkit reads any fraction as no rate at all
            "width": entry.info.width,
            "height": entry.info.height,
            "length": entry.info.frames,
            "attributes": ",".join(entry.info.attributes),
        }
        write_lines(folder / "sequence", (f"{key}={value}" for key, value in properties.items()))
        # No file here may be called groundtruth_*.txt: the toolkit would take it in place of this one.
        write_lines(folder / "groundtruth.txt", box_lines(boxes, origin=0, absent="nan,nan,nan,nan"))
        write_lines(folder / "absent.tag", (int(box is None) for box in boxes))

    def write_index(self, entries: list[Entry], stage: Stage) -> None:
        for split, members in by_split(entries).items():
            write_lines(stage.index / split_prefix(split) / "list.txt", (entry.name for entry in members))

    def how_to_load(self, out: Path, split: Split) -> str:
        return f"vot.dataset.load_dataset, with path {out / split_prefix(split)}"
