"""The text files of a sequence. Only here do frames and boxes turn from 0-based to 1-based and back."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from annotation import Box, FrameLabels, Sightings
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.frame import EXTENT_COLUMNS, Frame
from uuct_sim.storage import files
from uuct_sim.storage.numbers import as_lines

if TYPE_CHECKING:
    import pandas as pd  # on first use only, since labelling a sequence would wait longer for it than for its tables

HEADERS = {
    files.CAMERA: "frame,time,x,y,z,qw,qx,qy,qz\n",
    files.POSITIONS: "frame,id,x,y,z\n",
    files.TARGET: "",
    files.PEOPLE: "frame,id,x,y,w,h,pixels,group\n",
    files.ABSENCE: "frame,reason\n",
    files.GROUPS: "frame,group,x,y,w,h,members,target\n",
}
# Further columns of positions.csv, with their decimals.
_STORED_EXTENTS = {"full_x": 0, "full_y": 0, "full_w": 0, "full_h": 0, "visible": 4, "truncated": 4, "screened": 4}
_STORED_EXTENTS |= {"head_x": 2, "head_y": 2, "head_visible": 0}
EXTENTS_HEADER = ",".join(_STORED_EXTENTS) + "\n"
_MAY_BE_EMPTY = {"full_x", "full_y", "full_w", "full_h", "truncated", "head_x", "head_y"}
_CHUNK_ROWS = 200_000
_LARGEST_VALUE = 1e12


def _stored(box: Box | None) -> str:
    return f"{box.left + 1},{box.top + 1},{box.width},{box.height}" if box else "0,0,0,0"


def header(name: str, layers: list[files.Layer], has_extents: bool = False) -> str:
    if name == files.POSITIONS and has_extents:
        return f"{HEADERS[name].strip()},{EXTENTS_HEADER}"
    return f"frame,{','.join(layers)}\n" if name == files.CHECKSUMS else HEADERS[name]


def frame_rows(frame: Frame, checksums: list[int]) -> dict[str, str]:
    """One frame's lines for each table that a capture writes."""
    number = frame.index + 1
    camera = np.array([[number, frame.time, *frame.camera.position, *frame.camera.quaternion]])
    people, decimals = np.column_stack([np.full(len(frame.positions), number), frame.positions]), [0, 0, 4, 4, 4]
    return {
        files.CAMERA: as_lines(camera, [0, 6, 5, 5, 5, 9, 9, 9, 9]),
        files.POSITIONS: as_lines(people, decimals)
        if frame.extents is None
        else extent_rows(people, decimals, frame.extents),
        files.CHECKSUMS: f"{number},{','.join(map(str, checksums))}\n",
    }


def extent_rows(first_columns: Array, decimals: list[int], extents: Array) -> str:
    corners, shares, heads = extents[:, :4], extents[:, 4:7], extents[:, 7:]
    stored = [corners[:, :2] + 1, corners[:, 2:] - corners[:, :2], shares, heads + np.array([0.5, 0.5, 0])]
    return as_lines(np.column_stack([first_columns, *stored]), [*decimals, *_STORED_EXTENTS.values()])


def label_rows(first_index: int, *frames: FrameLabels) -> dict[str, str]:
    """The lines of consecutive frames for each label file. Many frames at once are much quicker."""
    seen = Sightings(np.concatenate([labels.people.table for labels in frames]))
    numbers = range(first_index + 1, first_index + 1 + len(frames))
    people = [
        np.repeat(numbers, [len(labels.people) for labels in frames]),
        seen.ids,
        seen.boxes[:, :2] + 1,
        seen.boxes[:, 2:] - seen.boxes[:, :2],
        seen.pixels,
        np.concatenate([labels.group_numbers for labels in frames]),
    ]
    return {
        files.TARGET: "".join(f"{_stored(labels.target)}\n" for labels in frames),
        files.PEOPLE: as_lines(np.column_stack(people)),
        files.GROUPS: "".join(
            f"{number},{group.number},{_stored(group.box)},{group.members},{group.is_target:d}\n"
            for number, labels in zip(numbers, frames, strict=True)
            for group in labels.groups
        ),
    }


def absence_row(index: int, reason: str) -> str:
    return f"{index + 1},{reason}\n"


@contextmanager
def _reading(path: Path, expected: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise UuctError(f"{path} is missing.") from None
    except (ValueError, OverflowError) as error:
        cause = str(error).strip().splitlines()[0].partition(" at row")[0]  # numpy counts from the start of a chunk
        raise UuctError(f"{path} is not a comma-separated table of {expected} ({cause}).") from None


def _require_numbers(rows: Array, columns: list[str]) -> None:
    if np.isnan(rows)[:, [name not in _MAY_BE_EMPTY for name in columns]].any():
        raise ValueError("a value is missing")
    if (abs(rows) > _LARGEST_VALUE).any():
        raise ValueError(f"a value is over {_LARGEST_VALUE:g}")


def read_chunks(path: Path, dtype: type, title: str = "") -> Iterator["pd.DataFrame"]:
    """The format's columns, or those of `title`, found by name, with no value missing."""
    import pandas as pd

    expected = (title or HEADERS[path.name]).strip()
    columns = expected.split(",")
    with _reading(path, expected), pd.read_csv(path, dtype=dtype, usecols=columns, chunksize=_CHUNK_ROWS) as chunks:
        for chunk in chunks:
            chunk = chunk.dropna(how="all")[columns]
            _require_numbers(chunk.to_numpy(), columns)
            chunk["frame"] = chunk["frame"].astype(int) - 1
            yield chunk


@lru_cache
def _number_or_nan(cell: str) -> float:
    return float(cell or "nan")


def _read_arrays(path: Path, title: str) -> Iterator[Array]:
    """As `read_chunks`, without pandas. The first column is the frame."""
    columns = title.strip().split(",")
    with _reading(path, title.strip()), path.open(encoding="utf-8-sig") as file:
        names = [name.strip(' "\n') for name in next(filter(str.strip, file), "").split(",")]
        if lacking := [name for name in columns if name not in names]:
            raise ValueError(f"it has no column {lacking[0]}")
        places = list(map(names.index, columns))
        converters: Any = {names.index(name): _number_or_nan for name in _MAY_BE_EMPTY.intersection(columns)}
        rows = filter(methodcaller("strip", ", \n"), file)
        while lines := list(islice(rows, _CHUNK_ROWS)):
            chunk = np.loadtxt(
                lines, comments=None, delimiter=",", converters=converters, usecols=places, ndmin=2, quotechar='"'
            )
            _require_numbers(chunk, columns)
            chunk[:, 0] -= 1
            yield chunk


def _row_a_frame(path: Path, frames: int, title: str) -> Array:
    """The columns after the frame's."""
    table = np.concatenate(list(_read_arrays(path, title)) or [np.zeros((0, 1))])
    if not np.array_equal(table[:, 0], np.arange(frames)):
        raise UuctError(f"{path} should have one row for each of {frames} frames, in order.")
    return table[:, 1:]


def read_checksums(path: Path, frames: int, layers: list[files.Layer]) -> Array:
    """[frame][layer]."""
    return _row_a_frame(path, frames, header(files.CHECKSUMS, layers)).astype(np.int64)


def read_camera(path: Path, frames: int) -> tuple[Array, Array, Array]:
    """Each frame's time, place and quaternion."""
    table = _row_a_frame(path, frames, HEADERS[files.CAMERA])
    for frame in np.flatnonzero(abs(np.linalg.norm(table[:, 4:], axis=1) - 1) > 0.1):
        raise UuctError(f"{path}: the quaternion of frame {frame + 1} is no rotation. Restore the file.")
    return table[:, 0], table[:, 1:4], table[:, 4:]


def verify(path: Path) -> None:
    """Raises if the table cannot be read. It is never in memory whole."""
    for _ in read_chunks(path, int):
        pass


def read_boxes(path: Path) -> "pd.DataFrame":
    """`people.csv` or `groups.csv`, with left, top, right and bottom in place of x, y, w and h."""
    import pandas as pd

    table = pd.concat(read_chunks(path, int), ignore_index=True)
    table[["x", "y"]] -= 1
    table[["w", "h"]] += table[["x", "y"]].to_numpy()
    return table.rename(columns={"x": "left", "y": "top", "w": "right", "h": "bottom"})


def read_target(path: Path, frames: int) -> list[Box | None]:
    import pandas as pd

    with _reading(path, "x,y,w,h"):
        rows = pd.read_csv(path, header=None, dtype=int).to_numpy().tolist()
        if any(min(row[2:], default=0) < 0 for row in rows):
            raise ValueError("a size is negative")
        boxes = [Box(x - 1, y - 1, x - 1 + w, y - 1 + h) if w and h else None for x, y, w, h in rows]
    if len(boxes) != frames:
        raise UuctError(f"{path} has {len(boxes)} lines for {frames} frames. Run uuct annotate to restore it.")
    return boxes


def read_extents(path: Path) -> Iterator["pd.DataFrame"]:
    """Pieces of `positions.csv`, with the columns frame, id and `EXTENT_COLUMNS`."""
    for chunk in read_chunks(path, float, f"frame,id,{EXTENTS_HEADER}"):
        chunk.columns = ["frame", "id", *EXTENT_COLUMNS]
        chunk[["left", "top"]] -= 1
        chunk[["right", "bottom"]] += chunk[["left", "top"]].to_numpy()
        chunk[["head_x", "head_y"]] -= 0.5
        yield chunk.astype({"id": int, "head_visible": bool})


def read_positions(path: Path, frames: int, more: tuple[str, ...] = ()) -> Iterator[Array]:
    """For each frame, rows of id, x, y, z and any `more` columns. The file is never in memory whole."""
    index, waiting = 0, np.zeros((0, 5 + len(more)))
    for chunk in _read_arrays(path, ",".join([HEADERS[files.POSITIONS].strip(), *more])):
        waiting = np.vstack([waiting, chunk])
        numbers = np.ascontiguousarray(waiting[:, 0])
        if (np.diff(numbers, prepend=index) < 0).any():
            raise UuctError(f"{path} is not in the order of its frames.")
        start = 0
        while len(numbers) and index < min(numbers[-1], frames):  # the last frame may go on in the next chunk
            end = int(numbers.searchsorted(index, "right"))
            yield waiting[start:end, 1:]
            start, index = end, index + 1
        waiting = waiting[start:]
    for rest in range(index, frames):
        yield waiting[waiting[:, 0] == rest, 1:]
