"""What a format must say about itself, and what formats share."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from annotation import Box
from uuct_sim.errors import UuctError
from uuct_sim.exporters.ledger import LEDGER, Entry
from uuct_sim.exporters.staging import Stage
from uuct_sim.storage import files
from uuct_sim.storage.info import Split
from uuct_sim.storage.sequence import Sequence

GLOB_CHARACTERS = "*?["  # the toolkits pass a sequence's path to glob unescaped


class Options(NamedTuple):
    split: Split | None
    masks: bool
    copy: bool
    jobs: int


class Format(ABC):
    """Paths are within the dataset, with `/`."""

    name: str
    ledger_name = LEDGER
    forbidden = ""  # characters that the format's readers cannot take in a sequence's name
    reserved: tuple[str, ...] = ()  # names that the format uses itself

    def __init__(self, options: Options) -> None:
        self.options = options

    @abstractmethod
    def folder(self, entry: Entry) -> str:
        """Where the sequence goes."""

    @abstractmethod
    def frame(self, entry: Entry, index: int) -> str:
        """Where an RGB frame goes. `index` counts from 0."""

    @abstractmethod
    def write_sequence(self, sequence: Sequence, entry: Entry, stage: Stage, bar: tqdm) -> None:
        """Write the sequence's frames and labels under `stage.data`."""

    @abstractmethod
    def write_index(self, entries: list[Entry], stage: Stage) -> None:
        """Write under `stage.index` the files that list all sequences, earlier exports' too."""

    @abstractmethod
    def how_to_load(self, out: Path, split: Split) -> str:
        """What to tell the format's toolkit."""

    def needs(self, sequence: Sequence) -> list[str]:
        """The sequence's files that the export reads. Refuses a sequence that the format cannot hold."""
        if "rgb" not in sequence.info.layers:
            raise UuctError(f"{sequence.path} was captured without the rgb layer, which {self.name} needs.")
        return [files.frame_name("rgb", index) for index in range(len(sequence))]

    def cannot_mix(self, one: Entry, other: Entry) -> str:
        """Why the two cannot be in one dataset, with the remedy, or nothing."""
        return ""

    def tripwires(self, arriving: list[Entry]) -> set[str]:
        """For a format without an index: files that make its loader fail, and are there while sequences move in."""
        return set()

    def is_taken(self, entry: Entry, out: Path) -> bool:
        """Whether the dataset has anything where this sequence goes."""
        return not files.is_vacant(out / self.folder(entry))

    def present(self, stage: Stage) -> list[Entry]:
        """What the dataset holds. Deleting a sequence's folder takes it out."""
        return [entry for entry in stage.before.sequences if self.is_taken(entry, stage.out)]

    def place_frames(self, sequence: Sequence, entry: Entry, frames: range, stage: Stage, bar: tqdm) -> None:
        (stage.data / self.frame(entry, 0)).parent.mkdir(parents=True, exist_ok=True)
        for index in frames:
            self.place(sequence.path / files.frame_name("rgb", index), stage.data / self.frame(entry, index))
            bar.update()

    def place(self, source: Path, destination: Path) -> None:
        """A hard link, or a copy where there can be none: across file systems, or on one that has no links."""
        if not self.options.copy:
            try:
                return destination.hardlink_to(source.resolve() if source.is_symlink() else source)
            except OSError:
                pass  # any other cause stops the copy too
        shutil.copyfile(source, destination)


class FlatFormat(Format):
    """A format whose sequences share one folder of frames, and one of label files."""

    @abstractmethod
    def labels(self, entry: Entry, index: int) -> str:
        """Where a frame's labels go."""

    def is_taken(self, entry: Entry, out: Path) -> bool:
        return any(
            (out / name(entry, index)).exists()
            for name in (self.frame, self.labels)
            if (out / name(entry, 0)).parent.is_dir()
            for index in range(entry.info.frames)
        )


class TargetFormat(Format):
    """A format for single-target trackers."""

    def needs(self, sequence: Sequence) -> list[str]:
        if len(sequence) < 2:
            raise UuctError(f"{sequence.path} has one frame, so there is nothing to track. Capture more --frames.")
        if sequence.boxes()[0] is None:
            raise UuctError(
                f"The target of {sequence.path} is absent in frame 1, so a {self.name} tracker has no box to start "
                "from. Leave that sequence out."
            )
        return super().needs(sequence)

    def write_sequence(self, sequence: Sequence, entry: Entry, stage: Stage, bar: tqdm) -> None:
        self.place_frames(sequence, entry, range(len(sequence)), stage, bar)
        self.write_target(sequence.boxes(), entry, stage.data / self.folder(entry))

    @abstractmethod
    def write_target(self, boxes: list[Box | None], entry: Entry, folder: Path) -> None:
        """Write the label files into the sequence's folder."""


def box_lines(boxes: list[Box | None], *, origin: int = 1, absent: str = "0,0,0,0") -> Iterator[str]:
    """As OTB writes them, unless told otherwise."""
    for box in boxes:
        yield absent if box is None else f"{box.left + origin},{box.top + origin},{box.width},{box.height}"


def split_prefix(split: Split) -> str:
    """For formats that know no splits: the dataset's folder is the test set, with the others in folders inside."""
    return "" if split == "test" else f"{split}/"
