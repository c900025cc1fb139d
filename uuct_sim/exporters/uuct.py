"""The `uuct` format: the sequences as they are, with lists, a table of attributes, a card and checksums."""

import csv
import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

from tqdm import tqdm

from annotation import ATTRIBUTES
from uuct_sim.errors import UuctError
from uuct_sim.exporters.base import Format
from uuct_sim.exporters.card import card_lines
from uuct_sim.exporters.ledger import LEDGER, SPLITS, Entry, by_split
from uuct_sim.exporters.staging import Stage, create, write_lines
from uuct_sim.storage import files, tables
from uuct_sim.storage.info import Split, write_info
from uuct_sim.storage.sequence import Sequence
from uuct_sim.storage.spreadsheets import as_text
from uuct_sim.storage.text import opened_text

LIST, TABLE, CARD = "list.txt", "attributes.csv", "DATASET_CARD.md"
# Masks are labels, which people retouch in place. Through a link, that would change the original too.
_LINKED = tuple(f"{files.LAYERS[layer][0]}/" for layer in files.LAYERS if layer != "seg")
_BATCH = 200  # files that a thread takes at a time


def _checksum(content: bytes, name: str) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"


def _owner(line: str) -> str:
    """The sequence that a line of checksums is about, or nothing for a file at the root."""
    folder, slash, _ = line[66:].partition("/")
    return folder if slash else ""


class Uuct(Format):
    name = "uuct"
    reserved = (LIST, TABLE, CARD, files.DATASET_CHECKSUMS, *(f"{split}.txt" for split in SPLITS))

    def folder(self, entry: Entry) -> str:
        return entry.name

    def frame(self, entry: Entry, index: int) -> str:
        return f"{entry.name}/{files.frame_name('rgb', index)}"

    def needs(self, sequence: Sequence) -> list[str]:
        return sequence.file_names()

    def present(self, stage: Stage) -> list[Entry]:
        """Its folders are sequences, which users may annotate or add to, so they know better than the ledger."""
        entries = {entry.name: entry for entry in super().present(stage)}
        for path in stage.out.glob(f"[!.]*/{files.INFO}"):
            try:
                sequence = Sequence(path.parent)
            except UuctError:
                if path.parent.name in entries:
                    continue  # exporting it again mends it
                raise
            sequence.require_complete()
            found = Entry.of(sequence)
            found.first_image = entries.get(found.name, found).first_image
            entries[found.name] = found
        return list(entries.values())

    def write_sequence(self, sequence: Sequence, entry: Entry, stage: Stage, bar: tqdm) -> None:
        sequence.boxes()  # refuses a damaged file
        names, copy, before = sequence.file_names(), stage.data / entry.name, bar.n
        for folder in {name.rpartition("/")[0] for name in names}:
            (copy / folder).mkdir(parents=True, exist_ok=True)

        def transfer(name: str) -> str:
            source, destination = sequence.path / name, copy / name
            if name == files.INFO and self.options.split is not None:
                write_info(copy, sequence.info.model_copy(update={"split": entry.split}))
            elif name.startswith(_LINKED):
                self.place(source, destination)
            else:
                shutil.copyfile(source, destination)
            return _checksum(destination.read_bytes(), f"{entry.name}/{name}")

        batches = [names[start : start + _BATCH] for start in range(0, len(names), _BATCH)]
        with ThreadPoolExecutor(self.options.jobs) as pool:
            checksums: list[str] = []
            for lines in pool.map(lambda batch: list(map(transfer, batch)), batches):
                checksums += lines
                bar.update(before + len(sequence) * len(checksums) // len(names) - bar.n)
        write_lines(stage.scratch / "checksums" / entry.name, checksums)

    def write_index(self, entries: list[Entry], stage: Stage) -> None:
        write_lines(stage.index / LIST, (entry.name for entry in entries))
        for split, members in by_split(entries).items():
            write_lines(stage.index / f"{split}.txt", (entry.name for entry in members))
        with create(stage.index / TABLE) as text:
            table = csv.writer(text, lineterminator="\n")
            table.writerow(["sequence", "frames", *ATTRIBUTES])
            for entry in entries:
                flags = (int(code in entry.info.attributes) for code in ATTRIBUTES)
                table.writerow([as_text(entry.name), entry.info.frames, *flags])
        targets = (tables.read_target(stage.find(f"{one.name}/{files.TARGET}"), one.info.frames) for one in entries)
        write_lines(stage.index / CARD, card_lines(entries, [boxes.count(None) for boxes in targets]))
        self._write_checksums(entries, stage)

    def _write_checksums(self, entries: list[Entry], stage: Stage) -> None:
        """Earlier exports keep theirs, so that damage done since is still found."""
        parts, earlier = stage.scratch / "checksums", stage.out / files.DATASET_CHECKSUMS
        kept = {entry.name for entry in entries if not (parts / entry.name).exists()}
        if earlier.exists():
            with opened_text(earlier) as old:
                for name, lines in groupby(old, _owner):
                    if name in kept:
                        with (parts / name).open("a", encoding="utf-8", newline="\n") as part:
                            part.writelines(f"{line.rstrip()}\n" for line in lines)
        for name in kept:
            if not (parts / name).exists():
                paths = (f"{name}/{file}" for file in Sequence(stage.out / name).file_names())
                write_lines(parts / name, (_checksum((stage.out / path).read_bytes(), path) for path in paths))

        index = [_checksum((stage.index / name).read_bytes(), name) for name in stage.index_files()]
        with create(stage.index / files.DATASET_CHECKSUMS) as text:  # it must exist for the ledger to name it
            text.writelines(f"{line}\n" for line in [_checksum(stage.ledger(entries).encoded(), LEDGER), *index])
            for entry in entries:
                text.write((parts / entry.name).read_text("utf-8"))

    def how_to_load(self, out: Path, split: Split) -> str:
        return f"listed in {out / f'{split}.txt'}"
