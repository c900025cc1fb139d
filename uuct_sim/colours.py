"""Turns the exact colours of a segmentation image into ids."""

from collections.abc import Iterable, Mapping

import numpy as np

from uuct_sim.compiled import Array, i32, kernel, u64
from uuct_sim.errors import UuctError

Colour = tuple[int, int, int]
_BLOCK = 128  # pixels tested for sameness at once


def spell(colour: Colour) -> str:
    return ",".join(map(str, colour))


def checked_colours(colours: Iterable[Colour]) -> list[Colour]:
    """A user's colours, each once."""
    given = np.array(list(colours), object)
    if given.size and (given.shape[1:] != (3,) or not all(part in range(256) for part in given.flat)):
        raise UuctError(f"Colours are a list of R,G,B, each a whole number from 0 to 255, not {given.tolist()}.")
    return list(dict.fromkeys((int(red), int(green), int(blue)) for red, green, blue in given))


def distinct_colours(pixels: Array) -> list[Colour]:
    codes = np.unique(pixels.reshape(-1, 3) @ np.array([1, 1 << 8, 1 << 16], np.int32))
    return [_colour(code) for code in codes.tolist()]


def _colour(code: int) -> Colour:
    return code & 255, code >> 8 & 255, code >> 16


class ColourTable:
    """Colours are in the order of the image's own channels. A fourth channel is ignored."""

    def __init__(self, ids: Mapping[Colour, int]) -> None:
        by_code = sorted((first | second << 8 | third << 16, number) for (first, second, third), number in ids.items())
        self._codes, self._ids = np.array(by_code).T.copy()
        self._type = np.min_scalar_type(self._ids.max())

    def look_up(self, image: Array) -> tuple[Array, Colour | None]:
        """The ids, with 0 for a colour that is not in the table; and one such colour, if there is any."""
        ids = np.empty(image.shape[:2], self._type)
        unknown = _look_up(image.reshape(-1), image.shape[2], self._codes, self._ids, ids.reshape(-1))
        return ids, None if unknown < 0 else _colour(unknown)


@kernel
def _repeats(data: Array, start: int, length: int, channels: int) -> bool:
    """Whether each pixel in these bytes is the same as the one before it."""
    differences = 0
    for place in range(start, start + length):  # with no early exit, so that it vectorises
        differences |= data[u64(place)] ^ data[u64(place - channels)]
    return differences == 0


@kernel
def _look_up(data: Array, channels: int, codes: Array, ids: Array, out: Array) -> int:
    last_code, last_id, unknown = -1, 0, -1
    for start in range(0, len(out), _BLOCK):
        end = min(start + _BLOCK, len(out))
        if start and _repeats(data, start * channels, (end - start) * channels, channels):
            out[start:end] = last_id
            continue
        for pixel in range(start, end):
            first = u64(pixel * channels)
            code = i32(data[first]) | i32(data[first + u64(1)]) << 8 | i32(data[first + u64(2)]) << 16
            if code != last_code:
                place = np.searchsorted(codes[:-1], code)
                last_code, last_id = code, ids[place]
                if codes[place] != code:
                    last_id, unknown = 0, code
            out[u64(pixel)] = last_id
    return unknown
