"""`people.csv` and `groups.csv`, a stretch of frames at a time, so that memory does not grow with a sequence."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.storage import files, tables
from uuct_sim.storage.info import SequenceInfo
from uuct_sim.storage.sequence import Sequence

TABLES = [files.PEOPLE, files.GROUPS]
RESTORE = "Run uuct annotate to restore it."
_BLOCK_ROWS, _USUAL_PEOPLE = 50_000, 100


class Block(NamedTuple):
    """The tables have their files' columns, but `frame`, `x` and `y` count from 0."""

    frames: range
    people: pd.DataFrame
    groups: pd.DataFrame


def _stretches(sequence: Sequence) -> list[range]:
    step = max(_BLOCK_ROWS // max(len(sequence.info.people), _USUAL_PEOPLE), 1)
    return [range(len(sequence))[start : start + step] for start in range(0, len(sequence), step)]


def read_blocks(sequence: Sequence) -> Iterator[Block]:
    stretches = _stretches(sequence)
    people, groups = (_rows_of(stretches, _checked_chunks(sequence.path / name, sequence.info)) for name in TABLES)
    for block in map(Block._make, zip(stretches, people, groups, strict=True)):
        counted = block.people.groupby(["frame", "group"]).size()
        stated = block.groups.groupby(["frame", "group"])["members"].sum()
        odd = counted.sub(stated, fill_value=0).loc[lambda surplus: surplus != 0]
        if len(odd):  # as when one of them is cut short
            raise UuctError(
                f"{sequence.path / files.PEOPLE} and {files.GROUPS} disagree in frame {odd.index[0][0] + 1}. {RESTORE}"
            )
        yield block


def with_extents(sequence: Sequence) -> Iterator[tuple[Block, pd.DataFrame | None]]:
    """Each block, whose people gain `EXTENT_COLUMNS`, with those columns for everybody in view, hidden or not.

    Where the simulator gave none, or people have no ids, each block is as it was, and comes with None.
    """
    if not sequence.info.has_whole_people:
        yield from ((block, None) for block in read_blocks(sequence))
        return
    path = sequence.path / files.POSITIONS
    for block, extents in zip(
        read_blocks(sequence), _rows_of(_stretches(sequence), tables.read_extents(path)), strict=True
    ):
        people = block.people.merge(extents, on=["frame", "id"])
        if len(people) != len(block.people):
            raise UuctError(f"{path} lacks people whom {files.PEOPLE} has. Run uuct check.")
        yield block._replace(people=people), extents[extents["truncated"] != 1]


def _rows_of(stretches: list[range], chunks: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    waiting = next(chunks)
    for frames in stretches:
        while (waiting.empty or waiting["frame"].iat[-1] < frames.stop) and (more := next(chunks, None)) is not None:
            waiting = pd.concat([waiting, more], ignore_index=True)
        end = waiting["frame"].searchsorted(frames.stop)
        yield waiting.iloc[:end]
        waiting = waiting.iloc[end:]


def _checked_chunks(path: Path, info: SequenceInfo) -> Iterator[pd.DataFrame]:
    last = 0
    for chunk in tables.read_chunks(path):
        frame, x, y, w, h = (chunk[column].to_numpy() for column in ("frame", *"xywh"))
        if (np.diff(frame, prepend=last) < 0).any() or (frame >= info.frames).any():
            raise UuctError(f"{path} is not in the order of frames 1 to {info.frames}. {RESTORE}")
        odd = (x < 0) | (y < 0) | (w < 1) | (h < 1) | (x + w > info.width) | (y + h > info.height)
        if odd.any():
            raise UuctError(f"{path} has a box outside the image in frame {frame[odd][0] + 1}. {RESTORE}")
        last = frame.max(initial=last)
        yield chunk


def each_frame(frames: range, table: pd.DataFrame) -> list[slice]:
    """Which rows belong to each frame."""
    starts = table["frame"].searchsorted(np.arange(frames.start, frames.stop + 1)).tolist()
    return list(map(slice, starts[:-1], starts[1:]))


def format_rows(pattern: str, columns: list[pd.Series] | list[Array]) -> list[str]:
    """`pattern % row` for each row."""
    return [pattern % row for row in zip(*(column.tolist() for column in columns), strict=True)]
