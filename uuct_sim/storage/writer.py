"""Writes a capture's frames, and guards the folder that they go into."""

import shutil
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from uuct_sim.errors import UuctError
from uuct_sim.frame import Frame
from uuct_sim.storage import files, images, tables
from uuct_sim.storage.info import SequenceInfo, write_info
from uuct_sim.storage.sequence import Sequence

_ENCODERS: dict[files.Layer, Callable[[Frame], bytes]] = {
    "rgb": lambda frame: images.encode_colour(frame.colour),
    "seg": lambda frame: images.encode_ids(frame.ids),
    "depth": lambda frame: images.encode_16_bits(frame.depth_cm),
}


def earlier_capture(folder: Path, recipe: dict[str, Any]) -> Sequence | None:
    """The capture of the same recipe that is in `folder`, or None if it is vacant. Anything else is refused."""
    if files.is_vacant(folder):
        return None
    if not (folder / files.INFO).is_file():
        raise UuctError(f"{folder} already holds something that is not a UUCT sequence. Choose another --out.")
    earlier = Sequence(folder)
    if difference := first_difference(recipe_of(earlier.info), recipe):
        raise UuctError(f"{folder} holds a different sequence ({difference}). Choose another --out, or delete it.")
    return earlier


def recipe_of(info: SequenceInfo) -> dict[str, Any]:
    """All that decides a frame's content."""
    return {"version": info.versions.get("uuct-sim"), "simulator": info.simulator, "layers": info.layers, **info.level}


def first_difference(stored: Any, wanted: Any, key: str = "") -> str:
    if isinstance(stored, dict) and isinstance(wanted, dict):
        names = sorted(stored | wanted, key=lambda name: name not in ("name", "seed"))  # they explain the rest
        found = (first_difference(stored.get(name), wanted.get(name), f"{key}.{name}") for name in names)
        return next(filter(None, found), "")
    if stored == wanted:
        return ""
    detail = f"is {stored}, not {wanted}"
    return f"its {key[1:]} {detail if len(detail) < 80 else 'differs'}"


def begin(folder: Path, info: SequenceInfo) -> None:
    """Mark the folder as an unfinished sequence, without labels that a loader might trust."""
    folder.mkdir(parents=True, exist_ok=True)
    write_info(folder, info)
    for stale in [*(folder / name for name in files.LABELS), *folder.glob(f"{files.UNFINISHED_PREFIX}*")]:
        stale.unlink(missing_ok=True)
    for layer in info.layers:
        (folder / files.LAYERS[layer][0]).mkdir(exist_ok=True)


class RangeWriter:
    """Writes a range of frames. Their table rows wait in temporary files for `join_tables`."""

    def __init__(self, folder: Path, layers: Collection[files.Layer]) -> None:
        self._folder, self._layers = folder, layers
        self.rows = {name: TemporaryFile(dir=folder) for name in (files.CAMERA, files.POSITIONS)}  # noqa: SIM115

    def write(self, frame: Frame) -> None:
        for layer in self._layers:
            (self._folder / files.frame_name(layer, frame.index)).write_bytes(_ENCODERS[layer](frame))
        self.rows[files.CAMERA].write(tables.camera_row(frame).encode())
        self.rows[files.POSITIONS].write(tables.position_rows(frame).encode())

    def close(self) -> None:
        for rows in self.rows.values():
            rows.close()


def join_tables(folder: Path, names: list[str], writers: Iterable[RangeWriter]) -> None:
    for name in names:
        with files.replacing(folder / name) as draft, draft.open("wb") as table:
            table.write(tables.HEADERS[name].encode())
            for writer in writers:
                writer.rows[name].seek(0)
                shutil.copyfileobj(writer.rows[name], table)
