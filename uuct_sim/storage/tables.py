"""The columns of a sequence's text files. Only here do frames and boxes turn from 0-based to 1-based and back."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from annotation import Box, FrameLabels, Sightings
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.frame import EXTENT_COLUMNS, Frame
from uuct_sim.storage import files
from uuct_sim.storage.csv_numbers import read_numbers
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


def _read_arrays(path: Path, title: str, whole: bool = False) -> Iterator[Array]:
    """The columns that `title` names, of which the first is the frame."""
    for chunk in read_numbers(path, title.strip().split(","), whole, _MAY_BE_EMPTY):
        chunk[:, 0] -= 1
        yield chunk


def read_chunks(path: Path) -> Iterator["pd.DataFrame"]:
    """Pieces of `people.csv` or `groups.csv`, with the file's columns. `frame`, `x` and `y` count from 0."""
    import pandas as pd

    for chunk in _read_arrays(path, HEADERS[path.name], whole=True):
        chunk[:, 2:4] -= 1
        yield pd.DataFrame(chunk, columns=HEADERS[path.name].strip().split(","))


def _row_a_frame(path: Path, frames: int, title: str) -> Array:
    """The columns after the frame's."""
    table = np.concatenate(list(_read_arrays(path, title)))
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
    for _ in _read_arrays(path, HEADERS[path.name], whole=True):
        pass


def read_boxes(path: Path) -> "pd.DataFrame":
    """`people.csv` or `groups.csv`, with left, top, right and bottom in place of x, y, w and h."""
    import pandas as pd

    table = pd.concat(read_chunks(path), ignore_index=True)
    table[["w", "h"]] += table[["x", "y"]].to_numpy()
    return table.rename(columns={"x": "left", "y": "top", "w": "right", "h": "bottom"})


def read_target(path: Path, frames: int) -> list[Box | None]:
    rows = np.concatenate(list(read_numbers(path, list("xywh"), whole=True, has_header=False)))
    if (rows[:, 2:] < 0).any():
        raise UuctError(f"In {path}, a size is negative. Run uuct annotate to restore it.")
    boxes = [Box(x - 1, y - 1, x - 1 + w, y - 1 + h) if w and h else None for x, y, w, h in rows.tolist()]
    if len(boxes) != frames:
        raise UuctError(f"{path} has {len(boxes)} lines for {frames} frames. Run uuct annotate to restore it.")
    return boxes


def read_extents(path: Path) -> Iterator["pd.DataFrame"]:
    """Pieces of `positions.csv`, with the columns frame, id and `EXTENT_COLUMNS`."""
    import pandas as pd

    for rows in _read_arrays(path, f"frame,id,{EXTENTS_HEADER}"):
        chunk = pd.DataFrame(rows, columns=["frame", "id", *EXTENT_COLUMNS])
        chunk[["left", "top"]] -= 1
        chunk[["right", "bottom"]] += chunk[["left", "top"]].to_numpy()
        chunk[["head_x", "head_y"]] -= 0.5
        yield chunk.astype({"frame": int, "id": int, "head_visible": bool})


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
