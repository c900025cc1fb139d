"""The strip under a preview that says what each colour of box is."""

from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from uuct_sim.colours import Colour
from uuct_sim.compiled import Array
from uuct_sim.evaluation.tables import printable

BACKGROUND, INK = (16, 20, 26), (235, 238, 242)
LINE, MARGIN, SWATCH = 26, 10, 22  # pixels
LONGEST_NAME = 48  # characters
# OpenCV's own letters are ASCII alone, and names need more.
_FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")


def _one_line(text: str) -> str:
    text = printable(text)
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME // 2]}\u2026{text[1 - LONGEST_NAME // 2 :]}"


def legend(title: str, keys: list[tuple[str, Colour]], width: int) -> Array:
    """As many lines high as its keys need."""
    font, title = ImageFont.truetype(_FONT, 15), _one_line(title)
    places, x, line = [], 4 * MARGIN + font.getlength(title), 0
    for name, colour in keys:
        length = SWATCH + font.getlength(_one_line(name))
        if x + length > width - MARGIN:
            x, line = MARGIN, line + 1
        places.append((x, (MARGIN + LINE) // 2 + line * LINE, _one_line(name), colour))
        x += length + 2 * MARGIN

    strip = Image.new("RGB", (width, MARGIN + (line + 1) * LINE), BACKGROUND)
    pen = ImageDraw.Draw(strip)
    pen.text((MARGIN, (MARGIN + LINE) // 2), title, INK, font, "lm")
    for x, y, name, colour in places:
        pen.rectangle((x, y - 7, x + 14, y + 7), colour)
        pen.text((x + SWATCH, y), name, INK, font, "lm")
    return np.asarray(strip)
