"""Builds an export out of sight, and moves it into the dataset only when all of it is there."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from uuct_sim.errors import UuctError
from uuct_sim.exporters.ledger import Entry, Ledger, read_ledger
from uuct_sim.storage import files
from uuct_sim.storage.locking import claimed


def create(path: Path) -> TextIO:
    """A new text file with the same bytes on every system."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.open("w", encoding="utf-8", newline="\n")


def write_lines(path: Path, lines: Iterable[object]) -> None:
    with create(path) as text:
        text.writelines(f"{line}\n" for line in lines)


class Stage:
    """`data` and `index` mirror the dataset `out`: each sequence's own files, and the files that list them all."""

    def __init__(self, out: Path, workshop: Path, before: Ledger, ledger_name: str) -> None:
        self.out, self.before, self._ledger = out, before, out / ledger_name
        self.data, self.index, self.scratch = (workshop / part for part in ("data", "index", "scratch"))
        for folder in (self.data, self.index, self.scratch):
            folder.mkdir(parents=True)

    def find(self, name: str) -> Path:
        """A sequence's file: this export's if it made one, or else the dataset's."""
        return self.data / name if (self.data / name).exists() else self.out / name

    def index_files(self) -> list[str]:
        return sorted(path.relative_to(self.index).as_posix() for path in self.index.rglob("*") if path.is_file())

    def ledger(self, entries: list[Entry]) -> Ledger:
        """As it will be once the export is finished."""
        return self.before.model_copy(
            update={"complete": True, "unfinished": [], "index_files": self.index_files(), "sequences": entries}
        )

    def publish(self, entries: list[Entry], arriving: list[Entry], tripwires: set[str]) -> None:
        """While sequences move in, the dataset has no index, so that no toolkit takes it for finished."""
        after, old_index = self.ledger(entries), set(self.before.index_files)
        for name in set(after.index_files) - old_index:
            if (self.out / name).exists():
                raise UuctError(f"{self.out / name} was not written by export, which needs that name. Rename it.")
        meanwhile = {
            "complete": False,
            "unfinished": [entry.name for entry in arriving],
            "index_files": sorted(old_index.union(after.index_files, tripwires)),  # for the next export to clear
        }
        self._record(after.model_copy(update=meanwhile))
        for name in tripwires:
            write_lines(self.out / name, ["The export did not finish. Run it again."])
        self._remove(old_index - tripwires)
        _move_into(self.data, self.out)
        _move_into(self.index, self.out)
        self._remove(tripwires)
        self._record(after)

    def _remove(self, names: set[str]) -> None:
        for name in names:
            (self.out / name).unlink(missing_ok=True)
            with suppress(OSError):  # unless the folder holds more
                (self.out / name).parent.rmdir()

    def _record(self, ledger: Ledger) -> None:
        draft = self.scratch / self._ledger.name
        draft.write_bytes(ledger.encoded())
        draft.replace(self._ledger)


def _move_into(source: Path, folder: Path) -> None:
    """New folders move whole. Old ones are refreshed file by file, which keeps what users added."""
    for path in list(source.iterdir()):
        if path.is_dir() and (folder / path.name).is_dir():
            _move_into(path, folder / path.name)
        else:
            path.replace(folder / path.name)


@contextmanager
def staging(out: Path, format: str, ledger_name: str) -> Iterator[Stage]:
    read_ledger(out, format)  # refuses somebody else's folder before even the lock is put there
    workshop = out / f"{files.UNFINISHED_PREFIX}export"
    with claimed(out):
        try:
            shutil.rmtree(workshop, ignore_errors=True)  # a killed export's
            yield Stage(out, workshop, read_ledger(out, format), ledger_name)
        finally:
            shutil.rmtree(workshop, ignore_errors=True)
