"""Keeps every frame's sightings on disk, so that memory does not grow with the length of a sequence."""

from collections.abc import Iterator
from tempfile import TemporaryFile

from annotation import Sightings
from annotation.sightings import COLUMNS


class Spool:
    """One file for each range of frames, so that ranges can be added to at once. Reads back in order."""

    def __init__(self, ranges: int) -> None:
        self._files = [TemporaryFile() for _ in range(ranges)]  # noqa: SIM115

    def add(self, part: int, seen: Sightings) -> None:
        self._files[part].write(len(seen).to_bytes(4) + seen.table.tobytes())

    def __iter__(self) -> Iterator[Sightings]:
        for file in self._files:
            file.seek(0)
            while count := file.read(4):
                yield Sightings.from_bytes(file.read(4 * COLUMNS * int.from_bytes(count)))

    def close(self) -> None:
        for file in self._files:
            file.close()
