"""`dataset.json`: what a dataset holds, so that a later export can add to it."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

from pydantic import BaseModel, ConfigDict

from uuct_sim.errors import UuctError
from uuct_sim.storage import files
from uuct_sim.storage.info import FORMAT_VERSION, SequenceInfo, Split
from uuct_sim.storage.sequence import Sequence

LEDGER, HIDDEN_LEDGER = "dataset.json", ".dataset.json"
SPLITS: tuple[Split, ...] = get_args(Split)


class Entry(BaseModel):
    """A sequence in a dataset."""

    name: str
    split: Split
    masks: bool = True
    first_image: int = 1  # the frames of a dataset are numbered through, and keep their numbers as it grows
    first_picture: str | None = None  # a digest, since AirSim makes other frames from the same recipe each time
    info: SequenceInfo

    @classmethod
    def of(cls, sequence: Sequence, split: Split | None = None, masks: bool = True) -> "Entry":
        info, picture = sequence.info, sequence.path / files.frame_name("rgb", 0)
        entry = cls(
            name=sequence.name,
            split=split or info.split or "test",
            masks=masks,
            info=info.model_copy(update={"people": []}),
        )
        if info.simulator != "builtin" and picture.is_file():
            entry.first_picture = hashlib.sha256(picture.read_bytes()).hexdigest()[:16]
        return entry


class Ledger(BaseModel):
    model_config = ConfigDict(extra="allow")  # what users add survives an export

    format: str
    format_version: int = FORMAT_VERSION
    complete: bool = True
    unfinished: list[str] = []  # the sequences that an interrupted export was moving in
    index_files: list[str] = ["list.txt", "attributes.csv"]  # those of the first release, which did not name them
    sequences: list[Entry] = []

    def encoded(self) -> bytes:
        return self.model_dump_json(indent=2).encode() + b"\n"


def by_split(entries: Iterable[Entry]) -> dict[Split, list[Entry]]:
    """Only the splits that have sequences."""
    splits: dict[Split, list[Entry]] = {split: [] for split in SPLITS}
    for entry in entries:
        splits[entry.split].append(entry)
    return {split: members for split, members in splits.items() if members}


def read_ledger(folder: Path, format: str) -> Ledger:
    """An empty one for a vacant folder. A folder that holds anything but a dataset in this format is refused."""
    if files.is_vacant(folder):
        return Ledger(format=format, index_files=[])
    path = folder / (HIDDEN_LEDGER if (folder / HIDDEN_LEDGER).exists() else LEDGER)
    try:
        ledger = Ledger.model_validate_json(path.read_text("utf-8-sig"))
    except (OSError, ValueError):
        raise UuctError(
            f"{folder} already holds something that is not a {format} dataset. Choose another --out."
        ) from None
    if ledger.format != format:
        raise UuctError(f"{folder} holds a {ledger.format} dataset, not a {format} one. Choose another --out.")
    if ledger.format_version != FORMAT_VERSION:
        raise UuctError(f"{folder} is in format version {ledger.format_version}. Upgrade uuct-sim.")
    # A dataset may come from anybody, and these names decide which files are read and replaced.
    for name in [*ledger.index_files, *(entry.name for entry in ledger.sequences)]:
        if Path(name).anchor or ".." in Path(name).parts:
            raise UuctError(f"{path} names {name!r}, which is outside the dataset. Choose another --out.")
    return ledger
