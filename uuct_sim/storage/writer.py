"""Writes a capture's frames, and guards the folder that they go into."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from isal import isal_zlib

from uuct_sim.errors import UuctError
from uuct_sim.frame import Frame
from uuct_sim.storage import files, images, tables
from uuct_sim.storage.info import SequenceInfo, read_info, write_info
from uuct_sim.storage.journal import Journal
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
    detail = f"{_spelt(stored)} before, {_spelt(wanted)} now"
    return f"{key[1:]}: {detail if len(detail) < 80 else 'changed'}"


def _spelt(value: Any) -> str:
    """As in a level's file."""
    return "not set" if value is None else json.dumps(value, ensure_ascii=False, default=str)


def begin(folder: Path, info: SequenceInfo) -> None:
    """Mark the folder as an unfinished sequence, without labels or tables that a loader might trust."""
    write_info(folder, info)
    for stale in (*info.label_files, *info.tables):
        (folder / stale).unlink(missing_ok=True)
    for layer in info.layers:
        (folder / files.LAYERS[layer][0]).mkdir(exist_ok=True)


def encode(frame: Frame, layers: list[files.Layer]) -> list[bytes]:
    return [_ENCODERS[layer](frame) for layer in layers]


def checksum(data: bytes) -> int:
    return isal_zlib.crc32(data)


def write_frame(folder: Path, index: int, layers: list[files.Layer], encoded: list[bytes]) -> None:
    for layer, data in zip(layers, encoded, strict=True):
        path = folder / files.frame_name(layer, index)
        path.unlink(missing_ok=True)  # an export may hold a hard link to the old file
        try:
            path.write_bytes(data)
        except OSError as error:
            error.filename = str(path)  # a full disk names no file by itself
            raise


def put_back(folder: Path, name: str, data: bytes) -> None:
    """A frame of a finished sequence. Nothing would mark it as torn, so it comes whole or not at all."""
    draft, path = files.beside(folder / Path(name).name), folder / name
    draft.write_bytes(data)
    path.parent.mkdir(exist_ok=True)
    draft.replace(path)


def forget_damaged(folder: Path, layers: list[files.Layer], journal: Journal) -> None:
    """After a power cut, the journal may have reached the disk where a frame did not."""
    for entry in journal.entries():
        paths = [folder / files.frame_name(layer, entry.frame) for layer in layers]
        if [checksum(path.read_bytes()) for path in paths if path.exists()] != entry.checksums:
            journal.forget(entry.frame)


def write_tables(folder: Path, info: SequenceInfo, journal: Journal) -> None:
    with ExitStack() as opened:
        texts = {}
        for name in info.tables:
            draft = opened.enter_context(files.replacing(folder / name))
            texts[name] = opened.enter_context(draft.open("w", encoding="ascii", newline="\n"))
            texts[name].write(tables.header(name, info.layers, info.has_extents))
        for entry in journal.entries():
            for name, text in texts.items():
                text.write(entry.rows[name])


def has_all_but_labels(folder: Path) -> bool:
    """The tables are a capture's last files."""
    return all((folder / name).exists() for name in read_info(folder).tables)


def leftovers(folder: Path) -> list[Path]:
    """What unfinished runs left behind."""
    return [path for path in folder.glob(f"{files.UNFINISHED_PREFIX}*") if path.is_file()]


def tidy(folder: Path) -> None:
    """Only for the holder of the folder's lock."""
    for path in leftovers(folder):
        if path.name != files.LOCK:
            path.unlink()
