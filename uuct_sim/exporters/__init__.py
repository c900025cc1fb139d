"""Exports sequences as a dataset. One file a format."""

from pathlib import Path

from uuct_sim.errors import UuctError, suggest
from uuct_sim.exporters import uuct
from uuct_sim.storage.sequence import PathLike, find_sequences

FORMATS = {"uuct": uuct.write}


def export(path: PathLike, out: PathLike, *, format: str = "uuct", progress: bool = True) -> Path:
    """Export a sequence, or each sequence in a folder, into the dataset folder `out`."""
    if format.lower() not in FORMATS:
        raise UuctError(f"Unknown format '{format}'. {suggest(format, FORMATS)}")
    sequences, folder = find_sequences(path), Path(out)
    for sequence in sequences:
        sequence.require_complete()
        if (
            folder.resolve().is_relative_to(sequence.path.resolve())
            or folder.resolve() == sequence.path.resolve().parent
        ):
            raise UuctError(
                f"{sequence.path} cannot be exported into {folder}, where it already is. Choose another --out."
            )
    FORMATS[format.lower()](sequences, folder, progress)
    return folder
