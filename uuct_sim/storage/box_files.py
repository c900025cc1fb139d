"""Reads other people's files of one box a frame: x, y, w, h, counted from 1."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.storage.text import read_lines, to_number

FARTHEST_PIXEL = 1_000_000  # of a true box
_NUMBER = re.compile(r"[-+\u2212\d.,]+(e[-+]?\d+)?|-?(nan|inf)", re.IGNORECASE)
_COLUMNS = {"x": 0, "left": 0, "y": 1, "top": 1, "w": 2, "width": 2, "h": 3, "height": 3}
_OTHER_COLUMN = re.compile(r"[xy]_?([12]|min|max|center|centre)|c[xy]|right|bottom")


def _cells(line: str, count: int) -> list[str]:
    """Split at whichever separator gives `count` cells, or else the most."""
    splits = []
    for separator in "\t;, ":
        cells = [cell.strip() for cell in next(csv.reader([line.strip()], delimiter=separator, skipinitialspace=True))]
        while len(cells) > count and not cells[-1]:
            cells.pop()
        if len(cells) == count:
            return cells
        splits.append(cells)
    mixed = re.split(r"[\s,]+", line.strip(" \t,"))  # as in OTB's own files
    return mixed if len(mixed) == count else max([*splits, mixed], key=len)


def _box_cells(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The number of each line that holds a box, with its x, y, w and h as written."""
    columns, count, started = [0, 1, 2, 3], 4, False
    frame_column, last_frame = None, -1
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip(' \t,;"\xa0') or line.lstrip().startswith("# "):
            continue
        cells = _cells(line, count)
        if not started and sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) <= len(cells) / 2:
            names = [re.sub(r"\W|\(.*", "", cell.lower()) for cell in cells]
            if named := _columns_in_header(names, path):
                columns, count, frame_column = named, len(cells), names.index("frame") if "frame" in names else None
            continue
        started = True
        if len(cells) != count:
            raise UuctError(f"{path}, line {number}: {len(cells)} values where x, y, w, h are expected.")
        if frame_column is not None and (frame := cells[frame_column][:20]).isdecimal():
            if int(frame) <= last_frame:
                raise UuctError(f"{path}, line {number}: frame {frame} follows {last_frame}. Sort the rows by frame.")
            last_frame = int(frame)
        yield number, [cells[column] for column in columns]


def _columns_in_header(names: list[str], path: Path) -> list[int] | None:
    """Where x, y, w and h are. None for a title, which names no column."""
    meanings = [_COLUMNS.get(name, -1) for name in names]
    if all(meanings.count(meaning) == 1 for meaning in range(4)):
        return [meanings.index(meaning) for meaning in range(4)]
    if sum(meaning >= 0 for meaning in meanings) > 1 or any(map(_OTHER_COLUMN.fullmatch, names)):
        raise UuctError(f"{path} has the columns {', '.join(names)}. Give x, y, w, h, from the top-left corner.")
    return None


def _refuse_thousands(lines: list[tuple[int, list[str]]], path: Path) -> None:
    """1,130 may be a whole number. It is taken as a fraction only where other values show the mark to be decimal."""
    for mark in ",.":
        marked = [(number, cell) for number, cells in lines for cell in cells if mark in cell]
        if marked and all(re.fullmatch(r"[1-9][.,]\d{3}([.,]\d+)?", cell) for _, cell in marked):
            number, cell = marked[0]
            raise UuctError(f"{path}, line {number}: {cell} may have a thousands separator. Save numbers without one.")


def _plain_rows(lines: list[str]) -> Array | None:
    """Four numbers a line and nothing else, as programs write them, are read far faster."""
    text = "\n".join(lines)
    if not re.search(r"\d", text):
        return None
    try:
        rows = np.loadtxt((line.replace(",", " ") for line in lines), comments=None, ndmin=2)
    except ValueError:
        return None
    # Where points mark thousands, commas do not part the cells.
    points_are_decimal = "." not in text or text.count(",") == 3 * len(rows) or re.search(r"\d\d\.", text)
    return rows if rows.shape[1] == 4 and points_are_decimal else None


def _no_box(path: Path, number: int, cells: list[str]) -> UuctError:
    return UuctError(f"{path}, line {number}: {cells} is no box. For absence, write zeros or NaN.")


def _typed_rows(path: Path) -> Array:
    lines, rows = list(_box_cells(path)), []
    _refuse_thousands(lines, path)
    for number, cells in lines:
        try:
            rows.append([to_number(cell) for cell in cells])
        except ValueError:
            raise _no_box(path, number, cells) from None
    return np.array(rows, float).reshape(-1, 4)


def read_rows(path: Path, frames: int | None = None) -> Array:
    """x, y, w, h as written, whether or not they make boxes: a tracker's answers may be anything."""
    rows = _plain_rows(read_lines(path))
    if rows is None:
        rows = _typed_rows(path)
    if frames is not None and len(rows) != frames:
        raise UuctError(f"{path} has {len(rows)} boxes for {frames} frames. Empty lines do not count: write 0,0,0,0.")
    if 0 < np.nan_to_num(rows[:, 2:]).max(initial=0) < 1:
        raise UuctError(f"{path} seems to hold shares of the image. Give x, y, w, h in pixels.")
    return rows


def read_truth(path: Path, frames: int | None = None) -> Array:
    """x, y, w, h as written. An absent target is four NaNs, however the file marks it."""
    rows = read_rows(path, frames)
    absent = np.isnan(rows).all(axis=1) | (rows[:, 2:] == 0).all(axis=1)
    present = are_boxes(rows) & (np.abs(rows) <= FARTHEST_PIXEL).all(axis=1)
    if len(wrong := np.flatnonzero(~absent & ~present)):
        raise _no_box(path, *list(_box_cells(path))[wrong[0]])
    rows[absent] = np.nan
    return rows


def are_boxes(rows: Array) -> Array:
    return np.logical_and(np.isfinite(rows).all(axis=1), (rows[:, 2:] > 0).all(axis=1))


def to_corners(rows: Array) -> Array:
    """Left, top, right, bottom, counted from 0. A row that is no box gives four zeros."""
    boxes = np.where(are_boxes(rows)[:, None], rows, [1, 1, 0, 0])
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]) - 1


def read_box_file(path: Path, frames: int) -> Array:
    """Rows of left, top, right, bottom, counted from 0. An absent target is four zeros."""
    return to_corners(read_truth(path, frames))
