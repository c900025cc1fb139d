"""Opens an image file, or names what is wrong with it."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from isal import isal_zlib
from PIL import Image, ImageFile

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError

MOST_PIXELS = 8192 * 8192
_IsalError: Any = isal_zlib.error  # its stub does not call it an exception
_STORED_BLOCK = 65535  # bytes; deflate's limit


@contextmanager
def _opened(path: Path) -> Iterator[tuple[ImageFile.ImageFile, memoryview | None]]:
    """The image, not yet decoded, with its inflated rows if it is a plain PNG."""
    try:
        data = path.read_bytes()
        image = Image.open(BytesIO(data))
        if image.width * image.height > MOST_PIXELS:
            raise UuctError(f"{path} is {image.width}x{image.height}. The limit is {MOST_PIXELS:,} pixels.")
        if getattr(image, "n_frames", 1) > 1:
            raise UuctError(f"{path} holds several images. Save each frame as a file of its own.")
        yield image, _inflate(image, data) if image.format == "PNG" and "interlace" not in image.info else None
    except FileNotFoundError:
        raise UuctError(f"{path} is missing.") from None
    except PermissionError:
        raise
    except Image.UnidentifiedImageError:
        raise UuctError(f"{path} is damaged: it is not an image.") from None
    except (OSError, SyntaxError, ValueError, struct.error, _IsalError, Image.DecompressionBombError) as error:
        raise UuctError(f"{path} is damaged ({error}).") from None


def open_image(path: Path) -> Image.Image:
    """Decoded. `format` is the file's."""
    with _opened(path) as (image, rows):
        return _decode(image, rows)


def open_values(path: Path) -> tuple[Image.Image, Array]:
    """The image, for its size, mode and format, and its stored values: a palette image gives its indices."""
    with _opened(path) as (image, rows):
        if rows is not None and image.tile[0].args in ("P", "L") and len(rows) == (image.width + 1) * image.height:
            lines = np.frombuffer(rows, np.uint8).reshape(image.height, -1)
            if not lines[:, 0].any():  # unfiltered, as our masks are, so the bytes are the values already
                return image, lines[:, 1:].copy()
        return image, np.array(_decode(image, rows))


def _inflate(header: ImageFile.ImageFile, data: bytes) -> memoryview:
    """zlib is five times slower than ISA-L on a mask's long runs. So ISA-L inflates, and Pillow does the rest."""
    pieces, start = [], 8
    header.verify()  # decoding alone skips the checksums, and a flipped bit could make a person
    while data[start + 4 : start + 8] not in (b"IEND", b""):
        length, kind = struct.unpack_from(">I4s", data, start)
        pieces += [data[start + 8 : start + 8 + length]] * (kind == b"IDAT")
        start += 12 + length
    inflater = isal_zlib.decompressobj()
    rows = memoryview(inflater.decompress(b"".join(pieces), (8 * header.width + 2) * header.height))
    if not inflater.eof or not rows or len(rows) % header.height:
        raise ValueError("its pixels are cut short, or run on")
    return rows


def _decode(header: ImageFile.ImageFile, rows: memoryview | None) -> Image.Image:
    if rows is None:
        header.load()
        return header
    raw_mode, stride = header.tile[0].args, len(rows) // header.height
    if any(rows[::stride]):  # the byte before each row names its filter
        image = Image.frombytes(header.mode, header.size, _as_zlib_stream(rows), "zip", raw_mode)
    else:
        image = Image.frombytes(header.mode, header.size, rows[1:], "raw", raw_mode, stride)
    if header.palette is not None:
        image.putpalette(header.palette)
    image.format = "PNG"
    return image


def _as_zlib_stream(rows: memoryview) -> bytes:
    """Uncompressed, since Pillow undoes filters only as part of inflating."""
    stream: list[bytes | memoryview] = [b"\x78\x01"]
    for first in range(0, len(rows), _STORED_BLOCK):
        block = rows[first : first + _STORED_BLOCK]
        stream += [struct.pack("<BHH", 0, len(block), len(block) ^ 0xFFFF), block]
    return b"".join(stream)
