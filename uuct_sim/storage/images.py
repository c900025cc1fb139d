"""The three layers as files. PNGs are written here because ISA-L deflates them several times faster."""

import colorsys
import struct
from pathlib import Path

import cv2
import numpy as np
from isal import isal_zlib

from uuct_sim.compiled import Array, kernel
from uuct_sim.errors import UuctError
from uuct_sim.storage.decoding import open_values

JPEG_QUALITY = 90
_GREY, _INDEXED = 0, 3  # PNG colour types
_NO_FILTER, _SUB_FILTER = 0, 1


def _id_colour(number: int) -> list[int]:
    """Neighbouring ids get hues far apart, and no two of the 255 get the same colour."""
    shade = colorsys.hsv_to_rgb(number * 0.618034 % 1, 0.55 + 0.15 * (number % 4), 1 - 0.12 * (number % 3))
    return [round(255 * part) for part in shade]


ID_COLOURS = np.array([[0, 0, 0], *map(_id_colour, range(1, 256))], np.uint8)


def _chunk(kind: bytes, body: bytes) -> bytes:
    checksum = isal_zlib.crc32(body, isal_zlib.crc32(kind))
    return b"".join([struct.pack(">I", len(body)), kind, body, struct.pack(">I", checksum)])


def _png(image: Array, colour_type: int, scanlines: Array, palette: bytes = b"") -> bytes:
    header = struct.pack(">IIBBBBB", image.shape[1], image.shape[0], 8 * image.itemsize, colour_type, 0, 0, 0)
    pixels = _chunk(b"IDAT", isal_zlib.compress(scanlines.reshape(-1).data, 1))
    return b"".join([b"\x89PNG\r\n\x1a\n", _chunk(b"IHDR", header), palette, pixels, _chunk(b"IEND", b"")])


@kernel
def _scanlines_16(image: Array) -> Array:
    """Big-endian rows, each byte less the one a pixel before it."""
    scanlines = np.empty((image.shape[0], 1 + 2 * image.shape[1]), np.uint8)
    for y in range(image.shape[0]):
        row, line = image[y], scanlines[y]
        line[0], line[1], line[2] = _SUB_FILTER, row[0] >> 8, row[0] & 255
        for x in range(image.shape[1] - 1):
            line[2 * x + 3], line[2 * x + 4] = (row[x + 1] >> 8) - (row[x] >> 8), row[x + 1] - row[x]
    return scanlines


_PALETTE = _chunk(b"PLTE", ID_COLOURS.tobytes())


def encode_colour(colour: Array) -> bytes:
    return cv2.imencode(".jpg", colour, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def encode_16_bits(image: Array) -> bytes:
    return _png(image, _GREY, _scanlines_16(image))


def encode_ids(ids: Array) -> bytes:
    if ids.dtype == np.uint16:
        return encode_16_bits(ids)
    return _png(ids, _INDEXED, cv2.copyMakeBorder(ids, 0, 0, 1, 0, cv2.BORDER_CONSTANT, value=_NO_FILTER), _PALETTE)


def read_image(path: Path, modes: tuple[str, ...], width: int, height: int) -> Array:
    """The stored values: a palette image gives its indices. `modes` are the Pillow modes to accept."""
    image, values = open_values(path)
    if image.size != (width, height):
        raise UuctError(f"{path} is {image.width}x{image.height}, but its sequence is {width}x{height}.")
    if image.mode not in modes or (image.format == "JPEG" and path.suffix != ".jpg"):
        raise UuctError(f"{path} was saved again as {image.mode} {image.format}, which changes its values. Restore it.")
    return values
