"""Reads somebody's mask as one value a pixel, with 0 for the background."""

import threading
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from uuct_sim.colours import Colour, ColourTable, spell
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.storage.decoding import open_image
from uuct_sim.storage.mask_files import LOSSY

HIGHEST_ID = 65535
LISTED_COLOURS = 10


class MaskReader:
    """With `colours`, colour n has the value n + 1. Without, the values are the stored ones. Safe in threads."""

    def __init__(self, paths: Sequence[Path], colours: Sequence[Colour]) -> None:
        self.paths, self.colours = paths, colours
        self._table = ColourTable({colour: number for number, colour in enumerate(colours, 1)}) if colours else None
        first = open_image(paths[0])
        self.shape, self._indexed = (first.height, first.width), first.mode == "P"
        self._palette, self._lock = np.full((256, 3), -1), threading.Lock()

    def read(self, index: int) -> Array:
        path = self.paths[index]
        image = open_image(path)
        if image.format in ("JPEG", "MPO") or "jpeg" in str(image.info.get("compression")):
            raise UuctError(f"{path} {LOSSY}")
        if (image.height, image.width) != self.shape:
            first = f"{self.paths[0].name} is {self.shape[1]}x{self.shape[0]}"
            raise UuctError(f"{path} is {image.width}x{image.height}, but {first}.")
        if self._table is not None:
            return self._table.look_up(np.asarray(image if image.mode in ("RGB", "RGBA") else image.convert("RGB")))[0]
        if (image.mode == "P") != self._indexed:
            raise UuctError(
                f"Only one of {path} and {self.paths[0].name} has a palette, so their ids may differ. {self.advice()}"
            )
        return self._indices(image, path) if self._indexed else self._greys(image, path)

    def sample(self, count: int) -> list[int]:
        """Frames spread evenly over the sequence."""
        return np.unique(np.linspace(0, len(self.paths) - 1, count).astype(int)).tolist()

    def found_colours(self) -> Counter[Colour]:
        """Pixels of each colour, in some of the frames."""
        found: Counter[Colour] = Counter()
        for index in self.sample(12):
            image = open_image(self.paths[index]).convert("RGB")
            counts: Any = image.getcolors(image.width * image.height)
            found.update({colour: count for count, colour in counts})
        return found

    def advice(self) -> str:
        found = self.found_colours()
        listed = [
            f"{spell(colour)} ({count / found.total():.2%})" for colour, count in found.most_common(LISTED_COLOURS)
        ]
        more = f", and {len(found) - len(listed)} more" if len(found) > len(listed) else ""
        return f"Name the people's colours with --color R,G,B. Found: {'; '.join(listed)}{more}."

    def _indices(self, image: Image.Image, path: Path) -> Array:
        """Optimisers renumber each file's palette, after which an index is no longer a person."""
        indices, palette = np.asarray(image), np.resize(np.array(image.getpalette() or [0, 0, 0]), (256, 3))
        used = np.flatnonzero(image.histogram())
        with self._lock:
            known = self._palette[used]
            agrees = ((known == palette[used]) | (known < 0)).all()
            self._palette[used] = palette[used]
        if not agrees:
            raise UuctError(
                f"The palette changes from frame to frame, as at {path}, so indices are not ids. {self.advice()}"
            )
        return indices

    def _greys(self, image: Image.Image, path: Path) -> Array:
        if image.mode == "F":
            raise UuctError(f"{path} holds fractions, not whole ids. Is it a depth image?")
        if image.mode.startswith("I"):
            values = np.asarray(image)
            if values.min() < 0 or values.max() > HIGHEST_ID:
                raise UuctError(
                    f"{path} has ids from {values.min()} to {values.max()}. They must be 0 to {HIGHEST_ID}."
                )
            return values.astype(np.uint16)
        if image.mode in ("1", "L", "LA"):
            return np.asarray(image if image.mode == "L" else image.convert("L"))
        red, green, blue = map(np.asarray, image.convert("RGB").split())
        if not (np.array_equal(red, green) and np.array_equal(red, blue)):
            raise UuctError(f"The masks in {path.parent} are in colour. {self.advice()}")
        return red
