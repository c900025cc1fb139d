"""A sequence as trackers and scores need it, whoever made it: frames, one true box each, and attributes."""

import hashlib
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError

SAMPLED_FRAMES = 5
_FRAME_NAME = re.compile(r"(?!\.).*?(\d+)\.(jpe?g|png|bmp)", re.IGNORECASE)


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    truth: Array  # x, y, w, h as on disk, counted from 1; NaN while the target is absent
    folder: Path  # of the frames, which scoring can do without
    numbers: range | None = None  # of its frames, where the folder is known to hold others too
    attributes: tuple[str, ...] = ()
    other_names: tuple[str, ...] = ()  # that toolkits give its results
    split: str = "test"

    def __len__(self) -> int:
        return len(self.truth)

    @cached_property
    def frame_names(self) -> list[str]:
        """One for each true box, or an error: never a guess at which frames the boxes belong to."""
        if not self.folder.is_dir():
            raise UuctError(f"{self.name} has no RGB frames: {self.folder} is missing.")
        names: dict[int, str] = {}
        with os.scandir(self.folder) as entries:
            for match in filter(None, (_FRAME_NAME.fullmatch(entry.name) for entry in entries)):
                if (other := names.setdefault(int(match[1]), match[0])) != match[0]:
                    raise UuctError(f"{self.folder} has one frame twice, as {other} and {match[0]}. Remove one.")
        if self.numbers is not None and len(self.numbers) == len(self) and all(n in names for n in self.numbers):
            return [names[number] for number in self.numbers]
        if len(names) == len(self) and len(set(np.diff(sorted(names)))) <= 1:
            return [names[number] for number in sorted(names)]
        known = f"frames {self.numbers[0]} to {self.numbers[-1]}" if self.numbers else "one frame a box, with no gaps"
        raise UuctError(f"{self.name} has {len(self)} boxes, and {self.folder} {len(names)} frames. It needs {known}.")

    def frames(self) -> list[Path]:
        return [self.folder / name for name in self.frame_names]

    @cached_property
    def sample_digest(self) -> str:
        """Of a few frames: a quick way to tell one video from another."""
        chosen = np.linspace(0, len(self) - 1, SAMPLED_FRAMES).astype(int)
        return digest(*((self.folder / self.frame_names[index]).read_bytes() for index in chosen))

    @cached_property
    def sizes_digest(self) -> str:
        """Of every frame's size, which notices a changed frame without reading them all."""
        return digest(np.array([path.stat().st_size for path in self.frames()], "<i8").tobytes())
