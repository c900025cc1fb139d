"""Reads what AirSim's own recorder leaves: `airsim_rec.txt`, and `images/` beside it."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.storage.decoding import MOST_PIXELS
from uuct_sim.storage.text import read_lines, require_file, to_number

LOG = "airsim_rec.txt"
SCENE, DEPTH_PLANAR, DEPTH_PERSPECTIVE, DEPTH_VIS, SEGMENTATION = 0, 1, 2, 3, 5
FARTHEST_METRES = 1_000_000
LARGEST_DEPTH_BYTES = 4 * MOST_PIXELS + 100  # with the header
_NUMBERS = ("timestamp", "pos_x", "pos_y", "pos_z", "q_w", "q_x", "q_y", "q_z")
# The camera's name may be empty or hold underscores, so a name is read from the right.
_IMAGE_NAME = re.compile(r"img_(?P<source>[^/\\\t]{0,200})_(?P<type>\d\d?)_\d{1,30}\.(?:png|ppm|pfm)", re.IGNORECASE)


class Row(NamedTuple):
    milliseconds: float
    pose: list[float]  # the vehicle's x, y, z, then qw, qx, qy, qz
    images: dict[int, Path]  # by AirSim's image type


class Track(NamedTuple):
    """The rows of one camera that have a segmentation image, in order of time."""

    vehicle: str
    camera: str
    rows: list[Row]


def read_tracks(log: Path) -> list[Track]:
    tracks: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for number, cells in _records(log):
        milliseconds, *pose = (_number(cells, name, f"{log}, line {number}") for name in _NUMBERS)
        if not 0.9 < math.hypot(*pose[3:]) < 1.1:
            raise UuctError(f"{log}, line {number}: Q_W to Q_Z are not a rotation.")
        if max(map(abs, pose[:3])) > FARTHEST_METRES:
            raise UuctError(f"{log}, line {number}: POS_X to POS_Z lie over {FARTHEST_METRES:,} m from the start.")
        vehicle, by_camera = cells.get("vehiclename", ""), defaultdict[str, dict[int, Path]](dict)
        for name in filter(None, map(str.strip, cells.get("imagefile", "").split(";"))):
            if not (parts := _IMAGE_NAME.fullmatch(name)):
                raise UuctError(f"{log}, line {number}: '{name[:80]}' is not the name of one of the recorder's images.")
            camera = parts["source"].removeprefix(f"{vehicle}_")
            by_camera[camera][int(parts["type"])] = log.parent / "images" / name
        for camera, images in by_camera.items():
            if SEGMENTATION in images:
                tracks[vehicle, camera].append(Row(milliseconds, pose, images))
    if not tracks:
        raise UuctError(f"{log} lists no segmentation images. Record again with ImageType 5 among the cameras.")
    return [Track(*source, sorted(rows, key=lambda row: row.milliseconds)) for source, rows in tracks.items()]


def _number(cells: dict[str, str], name: str, place: str) -> float:
    cell = cells.get(name, "")
    if name == "timestamp" and not re.fullmatch(r"\d{1,15}([.,]0+)?", cell):
        raise UuctError(f"{place}: TIMESTAMP is '{cell[:40]}', not whole milliseconds. Has a spreadsheet rounded it?")
    with suppress(ValueError):
        if math.isfinite(value := to_number(cell)):
            return value
    raise UuctError(f"{place}: {name.upper()} is '{cell[:40]}', not a number.")


def _records(log: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row by its line number, with its cells under the header's names in lower case."""
    lines = read_lines(log)
    start = next((index for index, line in enumerate(lines) if re.search("pos_x", line, re.IGNORECASE)), None)
    if start is None:
        raise UuctError(f"{log} has no header with TimeStamp, POS_X and so on, so it is not the recorder's log.")
    separator = max("\t,;| ", key=lambda one: lines[start].count(one) / (100 if one == " " else 1))
    rows = (  # a line at a time, or a stray quotation mark would swallow the rows after it
        [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
        for line in lines[start:]
    )
    header = next(rows)
    names = [name.lower() for name in header]
    if missing := [name for name in (*_NUMBERS, "imagefile") if names.count(name) != 1]:
        raise UuctError(f"{log} needs exactly one column named {missing[0].upper()}.")
    images = names.index("imagefile")
    for number, row in enumerate(rows, start + 2):
        if any(row) and row != header and not row[0].startswith("#"):
            if separator == ";" and not any(names[images + 1 :]):  # image names are joined by semicolons too
                row[images:] = [";".join(row[images:])]
            if any(row[len(names) :]):
                raise UuctError(f"{log}, line {number}: there are more cells than the header has columns.")
            yield number, dict(zip(names, row, strict=False))


def read_depth(path: Path) -> Array:
    """Metres. AirSim writes the top row first, against the PFM standard that OpenCV follows."""
    require_file(path, LARGEST_DEPTH_BYTES)
    try:
        metres = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    except cv2.error:
        metres = None
    if metres is None or metres.ndim != 2 or metres.dtype != np.float32:
        raise UuctError(f"{path} is damaged: it is not a PFM image of one channel.")
    return metres[::-1]
