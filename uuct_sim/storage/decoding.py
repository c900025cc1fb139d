"""Opens an image file, or names what is wrong with it."""

import struct
from io import BytesIO, FileIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from isal import isal_zlib
from PIL import Image

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.storage import png

MOST_PIXELS = 8192 * 8192
LARGEST_BYTES = 600_000_000  # above that many pixels of eight bytes each
_IsalError: Any = isal_zlib.error  # its stub does not call it an exception


class Pixels(NamedTuple):
    """What an image file stores."""

    values: Array  # indices, if there is a palette
    mode: str  # as Pillow names them
    palette: bytes = b""
    is_jpeg: bool = False
    is_narrowed: bool = False  # Pillow keeps only the high byte of 16-bit colour

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[:2]

    def image(self) -> Image.Image:
        image = Image.fromarray(self.values)
        if self.mode == "P":
            image.putpalette(self.palette)
        return image

    def colours(self) -> Array:
        """Red, green, blue, and perhaps alpha."""
        return self.values if self.mode in ("RGB", "RGBA") else np.array(self.image().convert("RGB"))


def open_image(path: Path) -> Image.Image:
    decoded = _decode(path)
    return decoded.image() if isinstance(decoded, Pixels) else decoded


def open_pixels(path: Path) -> Pixels:
    image = _decode(path)
    if isinstance(image, Pixels):
        return image
    is_jpeg = image.format in ("JPEG", "MPO") or "jpeg" in str(image.info.get("compression"))
    # An array alone would not say that its channels are CMYK, for one.
    values = np.array(image.convert("RGB") if len(image.getbands()) > 1 and image.mode != "RGB" else image)
    return Pixels(values, image.mode, bytes(image.getpalette() or ()), is_jpeg, image.info["narrowed"])


def _decode(path: Path) -> Pixels | Image.Image:
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise UuctError(f"{path} is too large: the limit is {LARGEST_BYTES:,} bytes.")
        with FileIO(path) as opened:  # half the system calls of a buffered file, and each hands the GIL on
            data = opened.readall()
        if data.startswith(png.SIGNATURE):
            file = png.Png(data)
            _check_size(path, file.width, file.height)
            if file.mode is not None:
                return Pixels(file.values(), file.mode, file.palette)
            file.verify_length()
        image = Image.open(BytesIO(data))
        _check_size(path, image.width, image.height)
        if getattr(image, "n_frames", 1) > 1:
            raise UuctError(f"{path} holds several images. Save each frame as a file of its own.")
        image.info["narrowed"] = len(image.getbands()) > 1 and ";16" in str(image.tile)  # loading forgets the tiles
        image.load()
        return image
    except FileNotFoundError:
        raise UuctError(f"{path} is missing.") from None
    except PermissionError:
        raise
    except Image.UnidentifiedImageError:
        raise UuctError(f"{path} is damaged: it is not an image.") from None
    except Image.DecompressionBombError:
        raise UuctError(f"{path} is too large: the limit is {MOST_PIXELS:,} pixels.") from None
    except (OSError, SyntaxError, ValueError, struct.error, _IsalError) as error:
        raise UuctError(f"{path} is damaged ({error}).") from None


def _check_size(path: Path, width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise UuctError(f"{path} is {width}x{height}. The limit is {MOST_PIXELS:,} pixels.")
