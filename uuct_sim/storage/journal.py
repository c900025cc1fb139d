"""Notes each frame once its files are written, so that an interrupted capture can continue.

A record is its length, its CRC-32 and an `Entry`. Records come in any order, and a torn one ends the journal.
"""

import struct
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgpack
import numpy as np
from isal import isal_zlib

from annotation import Sightings
from uuct_sim.storage import files

_HEADER = struct.Struct("<II")
_UNWRITTEN = -1


class Entry(NamedTuple):
    frame: int
    time: float
    checksums: list[int]  # of each layer's file
    rows: dict[str, str]  # of each table
    sightings: bytes


class Journal:
    """Iterating gives each frame's sightings, in order. Threads may `add` at once."""

    def __init__(self, folder: Path, frames: int) -> None:
        self._path = folder / files.JOURNAL
        self._offsets = np.full(frames, _UNWRITTEN)
        self._end = 0
        self._adding = threading.Lock()
        if self._path.is_symlink():  # in a folder from somebody else, it could lead to any file
            self._path.unlink()
        if self._path.exists():
            self._recover()

    @property
    def written(self) -> list[int]:
        return np.flatnonzero(self._offsets != _UNWRITTEN).tolist()

    @property
    def missing(self) -> list[int]:
        return np.flatnonzero(self._offsets == _UNWRITTEN).tolist()

    def add(self, entry: Entry) -> None:
        body = msgpack.packb(entry)
        with self._adding, self._path.open("r+b" if self._end else "wb") as file:
            file.seek(self._end)
            file.write(_HEADER.pack(len(body), isal_zlib.crc32(body)) + body)
            file.flush()
            self._offsets[entry.frame], self._end = self._end, file.tell()

    def entries(self, frames: list[int] | None = None) -> Iterator[Entry]:
        """Of these frames, or of all that are written."""
        if offsets := self._offsets[self.written if frames is None else frames].tolist():
            with self._path.open("rb") as file:
                for offset in offsets:
                    file.seek(offset)
                    length, _ = _HEADER.unpack(file.read(_HEADER.size))
                    yield Entry(*msgpack.unpackb(file.read(length)))

    def __iter__(self) -> Iterator[Sightings]:
        return (Sightings.from_bytes(entry.sightings) for entry in self.entries())

    def forget(self, frame: int) -> None:
        self._offsets[frame] = _UNWRITTEN

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)
        self._offsets[:], self._end = _UNWRITTEN, 0

    def _recover(self) -> None:
        size = self._path.stat().st_size
        with self._path.open("r+b") as file:
            while len(header := file.read(_HEADER.size)) == _HEADER.size:
                length, checksum = _HEADER.unpack(header)
                if not 0 < length <= size or isal_zlib.crc32(body := file.read(length)) != checksum:
                    break
                if (frame := Entry(*msgpack.unpackb(body)).frame) < len(self._offsets):  # or the capture was longer
                    self._offsets[frame] = self._end
                self._end = file.tell()
            file.truncate(self._end)
