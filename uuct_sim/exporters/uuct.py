"""The `uuct` format: copies of the sequences, with a list and a table of their attributes."""

import csv
import json
import shutil
from pathlib import Path

from tqdm import tqdm

from annotation import ATTRIBUTES
from uuct_sim.errors import UuctError
from uuct_sim.storage import files
from uuct_sim.storage.info import FORMAT_VERSION
from uuct_sim.storage.sequence import Sequence, find_sequences
from uuct_sim.storage.writer import first_difference, recipe_of

MARKER, LIST, TABLE = "dataset.json", "list.txt", "attributes.csv"
_MARK = {"format": "uuct", "format_version": FORMAT_VERSION}


def write(sequences: list[Sequence], out: Path, progress: bool) -> None:
    """Add the sequences to the dataset in `out`, or refresh their copies there."""
    if not (files.is_vacant(out) or _is_dataset(out)):
        raise UuctError(f"{out} already holds something that is not a uuct dataset. Choose another --out.")
    for sequence in sequences:
        _check(sequence, out / sequence.name)
    out.mkdir(parents=True, exist_ok=True)
    if not _is_dataset(out):
        with files.replacing(out / MARKER) as draft:
            draft.write_text(json.dumps(_MARK) + "\n", "utf-8")
    total = sum(len(sequence.file_names()) for sequence in sequences)
    with tqdm(desc="exporting", total=total, unit=" files", disable=not progress) as bar:
        for sequence in sequences:
            _copy(sequence, out / sequence.name, bar)
    _write_index(find_sequences(out), out)


def _is_dataset(folder: Path) -> bool:
    try:
        return json.loads((folder / MARKER).read_bytes())["format"] == _MARK["format"]
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _check(sequence: Sequence, copy: Path) -> None:
    if not sequence.name.isprintable() or sequence.name.startswith(".") or sequence.name in (MARKER, LIST, TABLE):
        raise UuctError(f"{sequence.name!r} cannot be the name of a sequence in a dataset. Rename its folder.")
    for name in sequence.file_names():
        if not (sequence.path / name).is_file():
            remedy = "uuct annotate" if name in files.LABELS else "its capture"
            raise UuctError(f"{sequence.path / name} is missing. Run {remedy} again to restore it.")
    sequence.boxes()
    if not files.is_vacant(copy):
        there = Sequence(copy)
        difference = first_difference(recipe_of(there.info), recipe_of(sequence.info))
        if difference or len(there) > len(sequence):
            cause = difference or "it is longer"
            raise UuctError(f"{copy} is a different sequence of the same name ({cause}). Rename one of them.")


def _copy(sequence: Sequence, copy: Path, bar: tqdm) -> None:
    """A new copy appears only when whole. An old one is refreshed file by file, keeping what users added."""
    building = copy if copy.exists() else files.beside(copy)
    try:
        for layer in sequence.info.layers:
            (building / files.LAYERS[layer][0]).mkdir(parents=True, exist_ok=True)
        for name in sequence.file_names():
            with files.replacing(building / name) as draft:
                shutil.copyfile(sequence.path / name, draft)
            bar.update()
        building.replace(copy)
    finally:
        if building != copy:
            shutil.rmtree(building, ignore_errors=True)


def _write_index(sequences: list[Sequence], out: Path) -> None:
    with files.replacing(out / LIST) as draft:
        draft.write_text("".join(f"{sequence.name}\n" for sequence in sequences), "utf-8", newline="\n")
    with files.replacing(out / TABLE) as draft, draft.open("w", encoding="utf-8", newline="") as text:
        table = csv.writer(text, lineterminator="\n")
        table.writerow(["sequence", "frames", *ATTRIBUTES])
        for sequence in sequences:
            # A spreadsheet would run a name that starts like a formula.
            name = f"'{sequence.name}" if sequence.name.lstrip().startswith(tuple("=+-@")) else sequence.name
            table.writerow([name, len(sequence), *(int(code in sequence.info.attributes) for code in ATTRIBUTES)])
