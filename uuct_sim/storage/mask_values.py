"""Reads somebody's mask as one value a pixel, with 0 for the background."""

import threading
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from annotation import find_people
from uuct_sim.colours import Colour, ColourTable, spell
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.storage.decoding import Pixels, open_image, open_pixels
from uuct_sim.storage.images import PALETTE
from uuct_sim.storage.mask_files import LOSSY

HIGHEST_ID = 65535
VOID = 255  # in the palettes of DAVIS and PASCAL VOC, pixels that nobody labelled
LISTED_COLOURS = 10


class MaskReader:
    """With `colours`, colour n has the value n + 1. Without, the values are the stored ones. Safe in threads.

    While `drops_void` holds, the palette index `VOID` reads as 0, and `met_void` says whether any mask had it.
    """

    def __init__(self, paths: Sequence[Path], colours: Sequence[Colour]) -> None:
        self.paths, self.colours = paths, colours
        self._table = ColourTable({colour: number for number, colour in enumerate(colours, 1)}) if colours else None
        first = open_pixels(paths[0])
        self.shape, self._indexed = first.shape, first.mode == "P"
        self.drops_void, self.met_void = first.palette != PALETTE, False  # in our own masks it is a person
        self._palette, self._lock = np.full((256, 3), -1), threading.Lock()

    def read(self, index: int) -> Array:
        path = self.paths[index]
        pixels = open_pixels(path)
        if pixels.is_jpeg:
            raise UuctError(f"{path} {LOSSY}")
        if pixels.shape != self.shape:
            first = f"{self.paths[0].name} is {self.shape[1]}x{self.shape[0]}"
            raise UuctError(f"{path} is {pixels.shape[1]}x{pixels.shape[0]}, but {first}.")
        if self._table is not None:
            return self._table.look_up(pixels.colours())[0]
        if (pixels.mode == "P") != self._indexed:
            raise UuctError(
                f"Only one of {path} and {self.paths[0].name} has a palette, so their ids may differ. {self.advice()}"
            )
        return self._indices(pixels, path) if self._indexed else self._greys(pixels, path)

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

    def _indices(self, pixels: Pixels, path: Path) -> Array:
        """Optimisers renumber each file's palette, after which an index is no longer a person."""
        indices, palette = pixels.values, np.frombuffer(pixels.palette.ljust(768, b"\0"), np.uint8, 768).reshape(-1, 3)
        seen = find_people(indices)
        used = np.append(0, seen.ids)
        with self._lock:
            known = self._palette[used]
            agrees = ((known == palette[used]) | (known < 0)).all()
            self._palette[used] = palette[used]
        if not agrees:
            raise UuctError(
                f"The palette changes from frame to frame, as at {path}, so indices are not ids. {self.advice()}"
            )
        if self.drops_void and used[-1] == VOID:
            if len(seen) > 1 and seen.pixels[-1] > indices.size / 2:  # then 0 may well be a person
                raise UuctError(f"The index {VOID} fills most of {path}, but the background must be 0. {self.advice()}")
            indices[indices == VOID], self.met_void = 0, True
        return indices

    def _greys(self, pixels: Pixels, path: Path) -> Array:
        values = pixels.values
        if pixels.mode == "F":
            raise UuctError(f"{path} holds fractions, not whole ids. Is it a depth image?")
        if pixels.is_narrowed:
            raise UuctError(f"{path} has several channels of 16 bits. Save ids as one grey channel. {self.advice()}")
        if values.ndim == 3:
            red, green, blue, *_ = cv2.split(values)
            if not (np.array_equal(red, green) and np.array_equal(red, blue)):
                raise UuctError(f"The masks in {path.parent} are in colour. {self.advice()}")
            return red
        if pixels.mode == "1":
            return values * np.uint8(255)
        if pixels.mode == "I" and (values.min() < 0 or values.max() > HIGHEST_ID):
            raise UuctError(f"{path} has ids from {values.min()} to {values.max()}. They must be 0 to {HIGHEST_ID}.")
        return values if pixels.mode == "L" else values.astype(np.uint16, copy=False)
