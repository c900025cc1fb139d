"""The text files of a sequence. Only here do frames and boxes turn from 0-based to 1-based and back."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from annotation import Box, FrameLabels
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.frame import EXTENT_COLUMNS, Frame
from uuct_sim.storage import files
from uuct_sim.storage.numbers import as_lines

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


def _stored(box: Box) -> str:
    return f"{box.left + 1},{box.top + 1},{box.width},{box.height}"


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


def label_rows(index: int, labels: FrameLabels) -> dict[str, str]:
    """One frame's lines for each label file."""
    seen, boxes, target = labels.people, labels.people.boxes, labels.target
    people = np.column_stack(
        [
            np.full(len(seen), index + 1),
            seen.ids,
            boxes[:, :2] + 1,
            boxes[:, 2:] - boxes[:, :2],
            seen.pixels,
            labels.group_numbers,
        ]
    )
    return {
        files.TARGET: f"{_stored(target)}\n" if target else "0,0,0,0\n",
        files.PEOPLE: as_lines(people),
        files.GROUPS: "".join(
            f"{index + 1},{group.number},{_stored(group.box)},{group.members},{group.is_target:d}\n"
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
    except ValueError as error:
        cause = str(error).strip().splitlines()[0]
        raise UuctError(f"{path} is not a comma-separated table of {expected} ({cause}).") from None


def read_chunks(path: Path, dtype: type, title: str = "") -> Iterator[pd.DataFrame]:
    """The format's columns, or those of `title`, found by name, with no value missing."""
    expected = (title or HEADERS[path.name]).strip()
    columns = expected.split(",")
    with _reading(path, expected), pd.read_csv(path, dtype=dtype, usecols=columns, chunksize=_CHUNK_ROWS) as chunks:
        for chunk in chunks:
            chunk = chunk.dropna(how="all")[columns]
            if not np.isfinite(chunk.drop(columns=_MAY_BE_EMPTY, errors="ignore").to_numpy()).all():
                raise ValueError("a value is missing")
            chunk["frame"] = chunk["frame"].astype(int) - 1
            yield chunk


def _row_a_frame(path: Path, frames: int, title: str = "") -> pd.DataFrame:
    table = pd.concat(read_chunks(path, float, title), ignore_index=True)
    if not np.array_equal(table["frame"], np.arange(frames)):
        raise UuctError(f"{path} should have one row for each of {frames} frames, in order.")
    return table


def read_checksums(path: Path, frames: int, layers: list[files.Layer]) -> Array:
    """[frame][layer]."""
    return _row_a_frame(path, frames, header(files.CHECKSUMS, layers))[layers].to_numpy(np.int64)


def read_camera(path: Path, frames: int) -> tuple[Array, Array, Array]:
    """Each frame's time, place and quaternion."""
    table = _row_a_frame(path, frames)
    return table["time"].to_numpy(), table[["x", "y", "z"]].to_numpy(), table[["qw", "qx", "qy", "qz"]].to_numpy()


def verify(path: Path) -> None:
    """Raises if the table cannot be read. It is never in memory whole."""
    for _ in read_chunks(path, int):
        pass


def read_boxes(path: Path) -> pd.DataFrame:
    """`people.csv` or `groups.csv`, with left, top, right and bottom in place of x, y, w and h."""
    table = pd.concat(read_chunks(path, int), ignore_index=True)
    table[["x", "y"]] -= 1
    table[["w", "h"]] += table[["x", "y"]].to_numpy()
    return table.rename(columns={"x": "left", "y": "top", "w": "right", "h": "bottom"})


def read_target(path: Path, frames: int) -> list[Box | None]:
    with _reading(path, "x,y,w,h"):
        rows = pd.read_csv(path, header=None, dtype=int).to_numpy().tolist()
        boxes = [Box(x - 1, y - 1, x - 1 + w, y - 1 + h) if w and h else None for x, y, w, h in rows]
    if len(boxes) != frames:
        raise UuctError(f"{path} has {len(boxes)} lines for {frames} frames. Run uuct annotate to restore it.")
    return boxes


def read_extents(path: Path) -> Iterator[pd.DataFrame]:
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
    for chunk in read_chunks(path, float, ",".join([HEADERS[files.POSITIONS].strip(), *more])):
        waiting = np.vstack([waiting, chunk.to_numpy(float)])
        numbers = np.ascontiguousarray(waiting[:, 0])
        if (np.diff(numbers, prepend=index) < 0).any():
            raise UuctError(f"{path} is not in the order of its frames.")
        start = 0
        while len(numbers) and index < min(numbers[-1], frames):  # the last frame may go on in the next chunk
            end = int(np.searchsorted(numbers, index, "right"))
            yield waiting[start:end, 1:]
            start, index = end, index + 1
        waiting = waiting[start:]
    for rest in range(index, frames):
        yield waiting[waiting[:, 0] == rest, 1:]
