"""Reads other people's files of one box a frame: x, y, w, h, counted from 1."""

import csv
import re
from pathlib import Path

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.storage.text import read_text, to_number

_COLUMNS = {"x": 0, "left": 0, "y": 1, "top": 1, "w": 2, "width": 2, "h": 3, "height": 3}


def _cells(line: str) -> list[str]:
    """Split at whichever separator gives four cells, or else the most."""
    splits = []
    for separator in "\t;, ":
        cells = [cell.strip() for cell in next(csv.reader([line.strip()], delimiter=separator, skipinitialspace=True))]
        while cells and not cells[-1]:
            cells.pop()
        splits.append(cells)
    splits.append(re.split(r"[\s,]+", line.strip(" \t,")))  # OTB's own files mix them
    return next((cells for cells in splits if len(cells) == 4), max(splits, key=len))


def read_box_file(path: Path, frames: int) -> Array:
    """Rows of left, top, right, bottom, counted from 0. An absent target is four zeros."""
    rows: list[list[float]] = []
    order = [0, 1, 2, 3]
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip(' \t,;"\xa0') or line.lstrip().startswith("#"):
            continue
        if len(line) > 1000:
            raise UuctError(f"{path}, line {number}: too long for x, y, w, h.")
        cells = _cells(line)
        try:
            row = [to_number(cell) for cell in cells]
        except ValueError:
            if rows:
                raise UuctError(f"{path}, line {number}: '{line.strip()[:60]}' is not x, y, w, h.") from None
            order = _order_in_header(cells, path) or order
            continue
        if len(row) != 4:
            raise UuctError(f"{path}, line {number}: {len(row)} numbers where x, y, w, h are expected.")
        row = [row[column] for column in order]
        absent = np.isnan(row).all() or row[2] == row[3] == 0
        if not absent and not (np.isfinite(row).all() and row[2] > 0 and row[3] > 0):
            raise UuctError(f"{path}, line {number}: '{line.strip()}' is no box. For absence, write zeros or NaN.")
        rows.append([1, 1, 0, 0] if absent else row)
    if len(rows) != frames:
        raise UuctError(f"{path} has {len(rows)} boxes for {frames} frames. Empty lines do not count: write 0,0,0,0.")
    boxes = np.array(rows, float)
    if 0 < boxes[:, 2:].max() < 1:
        raise UuctError(f"{path} seems to hold shares of the image. Give x, y, w, h in pixels.")
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]) - 1


def _order_in_header(cells: list[str], path: Path) -> list[int] | None:
    """Where x, y, w and h are. None for a title, which names no column."""
    names = [re.sub(r"\W|\(.*", "", cell.lower()) for cell in cells]
    meanings = [_COLUMNS.get(name, -1) for name in names]
    if sorted(meanings) == [0, 1, 2, 3]:
        return [meanings.index(meaning) for meaning in range(4)]
    if any(re.fullmatch(r"[xy]_?([12]|min|max|center|centre)|c[xy]|right|bottom", name) for name in names):
        raise UuctError(f"{path} has the columns {', '.join(cells)}. Give x, y, w, h, from the top-left corner.")
    return None
