"""The three layers as files."""

import colorsys
from pathlib import Path

import cv2
import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.storage.decoding import open_pixels
from uuct_sim.storage.png import encode_16_bits, encode_indices

JPEG_QUALITY = 90


def _id_colour(number: int) -> list[int]:
    """Neighbouring ids get hues far apart, and no two of the 255 get the same colour."""
    shade = colorsys.hsv_to_rgb(number * 0.618034 % 1, 0.55 + 0.15 * (number % 4), 1 - 0.12 * (number % 3))
    return [round(255 * part) for part in shade]


ID_COLOURS = np.array([[0, 0, 0], *map(_id_colour, range(1, 256))], np.uint8)
PALETTE = ID_COLOURS.tobytes()
_ID_OF_COLOUR = {colour.tobytes(): number for number, colour in enumerate(ID_COLOURS) if number}


def encode_colour(colour: Array) -> bytes:
    return cv2.imencode(".jpg", colour, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def encode_ids(ids: Array) -> bytes:
    return encode_16_bits(ids) if ids.dtype == np.uint16 else encode_indices(ids, PALETTE)


def _is_renumbered(palette: bytes) -> bool:
    """Whether it has one of our colours in another id's place, as after a PNG optimiser."""
    colours = (palette[start : start + 3] for start in range(0, len(palette), 3))
    return palette != PALETTE and any(_ID_OF_COLOUR.get(colour, n) != n for n, colour in enumerate(colours))


def read_image(path: Path, modes: tuple[str, ...], width: int, height: int) -> Array:
    """The stored values: a palette image gives its indices. `modes` are the Pillow modes to accept."""
    pixels = open_pixels(path)
    if pixels.shape != (height, width):
        raise UuctError(f"{path} is {pixels.shape[1]}x{pixels.shape[0]}, but its sequence is {width}x{height}.")
    if pixels.mode not in modes or (pixels.is_jpeg and path.suffix != ".jpg"):
        kind = f"{pixels.mode} {'JPEG' if pixels.is_jpeg else path.suffix[1:].upper()}"
        raise UuctError(f"{path} was saved again as {kind}, which changes its values. Restore it.")
    if _is_renumbered(pixels.palette):
        raise UuctError(f"{path} was saved again with its palette in another order, which changes its ids. Restore it.")
    return pixels.values
