"""GOT-10k's layout."""

from pathlib import Path

from annotation import Box
from uuct_sim.exporters.base import GLOB_CHARACTERS, TargetFormat, box_lines
from uuct_sim.exporters.ledger import Entry, by_split
from uuct_sim.exporters.staging import Stage, write_lines
from uuct_sim.storage.info import SequenceInfo, Split

# got10k scores only a subset called `val`; it zips results on `test` for its server. So each scored split needs a root.
_SUBSETS: dict[Split, str] = {"train": "train", "val": "tuning/val", "test": "val"}
_IN_FULL_VIEW = 8


def _cover(box: Box | None, info: SequenceInfo) -> int:
    """0 keeps a frame from being scored.

    got10k clips these 1-based boxes as if they were 0-based. That leaves nothing of a box in the last column or
    row, where even the truth would score 0.
    """
    return 0 if box is None or box.left + 1 >= info.width or box.top + 1 >= info.height else _IN_FULL_VIEW


def _touches_edge(box: Box | None, info: SequenceInfo) -> bool:
    return box is not None and min(box.left, box.top, info.width - box.right, info.height - box.bottom) <= 0


class Got10k(TargetFormat):
    name = "got10k"
    forbidden = GLOB_CHARACTERS
    reserved = ("list.txt",)

    def folder(self, entry: Entry) -> str:
        return f"{_SUBSETS[entry.split]}/{entry.name}"

    def frame(self, entry: Entry, index: int) -> str:
        return f"{self.folder(entry)}/{index + 1:08d}.jpg"

    def write_target(self, boxes: list[Box | None], entry: Entry, folder: Path) -> None:
        info = entry.info
        write_lines(folder / "groundtruth.txt", box_lines(boxes))
        write_lines(folder / "absence.label", (int(box is None) for box in boxes))
        write_lines(folder / "cover.label", (_cover(box, info) for box in boxes))
        write_lines(folder / "cut_by_image.label", (int(_touches_edge(box, info)) for box in boxes))
        facts = {  # pytracking reads the five from object_class on by their line numbers
            "url": "none",
            "begin": "00:00:00",
            "end": _clock(info.frames / info.fps),
            "anno_fps": f"{info.fps:g}Hz",
            "object_class": "crowd",
            "motion_class": "unknown",
            "major_class": "person",
            "root_class": "person",
            "motion_adverb": "unknown",
            "resolution": f"({info.width}, {info.height})",
            "split": entry.split,
        }
        write_lines(folder / "meta_info.ini", ["[METAINFO]", *(f"{key}: {value}" for key, value in facts.items())])

    def write_index(self, entries: list[Entry], stage: Stage) -> None:
        for split, members in by_split(entries).items():
            write_lines(stage.index / _SUBSETS[split] / "list.txt", (entry.name for entry in members))

    def how_to_load(self, out: Path, split: Split) -> str:
        subset = out / _SUBSETS[split]
        return f"got10k, with root_dir {subset.parent} and subset '{subset.name}'"


def _clock(seconds: float) -> str:
    whole = round(seconds)
    return f"{whole // 3600:02d}:{whole // 60 % 60:02d}:{whole % 60:02d}"
