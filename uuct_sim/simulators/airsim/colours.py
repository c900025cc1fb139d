"""Turns segmentation colours into ids. The colours differ between AirSim builds, so they are measured."""

from collections.abc import Callable

import numpy as np

from uuct_sim.compiled import Array, i32, inlined, kernel
from uuct_sim.errors import UuctError
from uuct_sim.simulators.airsim.images import BadFrame


@inlined
def _code(pixels: Array, i: int) -> int:
    """A pixel of blue, green and red bytes as 0xRRGGBB."""
    return i32(pixels[i, 0]) | i32(pixels[i, 1]) << 8 | i32(pixels[i, 2]) << 16


@kernel
def _codes(image: Array) -> Array:
    """The distinct colours of an image."""
    pixels = image.reshape(-1, 3)
    found = {_code(pixels, 0)}
    for i in range(1, len(pixels)):
        if _code(pixels, i) != _code(pixels, i - 1):
            found.add(_code(pixels, i))
    return np.array(list(found))


def _name(code: int) -> str:
    return f"{code >> 16},{code >> 8 & 255},{code & 255}"


class ColourTable:
    def __init__(self, highest_id: int, paint_everything: Callable[[int], Array]) -> None:
        """`paint_everything(id)` gives every mesh that id, and returns the segmentation image."""
        background = _codes(paint_everything(0))
        if len(background) != 1:
            raise UuctError(
                f"With every id set to 0, the segmentation still has {len(background)} colours. "
                "Turn off anti-aliasing and post-processing for the segmentation camera."
            )
        codes = background.tolist()
        for number in range(1, highest_id + 1):
            # Brushes and the like take no id and stay in the background's colour.
            new = np.setdiff1d(_codes(paint_everything(number)), background).tolist()
            if len(new) != 1 or new[0] in codes:
                raise UuctError(
                    f"Segmentation id {number} has no colour of its own in this simulator (it showed "
                    f"{'; '.join(map(_name, new[:3])) or 'only the background'}), so people could not be told apart."
                )
            codes += new
        self._ids = np.argsort(codes).astype(np.uint8)
        self._codes = np.sort(codes)

    def ids(self, image: Array) -> Array:
        ids = np.empty(image.shape[:2], np.uint8)
        unknown = _look_up(image.reshape(-1, 3), self._codes, self._ids, ids.reshape(-1))
        if unknown >= 0:
            raise BadFrame(f"the segmentation has the colour {_name(unknown)}, which belongs to no id in use")
        return ids


@kernel
def _look_up(pixels: Array, codes: Array, ids: Array, out: Array) -> int:
    """Returns the first colour that is not among `codes`, or -1."""
    last_code, last_id = -1, ids[0]
    for i in range(len(pixels)):
        code = _code(pixels, i)
        if code != last_code:
            place = np.searchsorted(codes[:-1], code)
            if codes[place] != code:
                return code
            last_code, last_id = code, ids[place]
        out[i] = last_id
    return -1
