"""A tracker's folder of results: SEQUENCE.txt, times/SEQUENCE_time.txt as in got10k, and runs/SEQUENCE.json."""

from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.storage import files
from uuct_sim.storage.box_files import read_rows
from uuct_sim.storage.clips import Clip, digest
from uuct_sim.storage.info import MOST_FRAMES
from uuct_sim.storage.json_files import read_json, write_json
from uuct_sim.storage.text import read_lines

RUNS, TIMES = "runs", "times"
DECIMALS = 3
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Failure(BaseModel):
    frame: int  # counted from 1; it and those after it have no box
    cause: str
    traceback: str = ""

    def __str__(self) -> str:
        return f"frame {self.frame}: {self.cause}"


class Run(BaseModel):
    """What made one file of boxes, and how it went."""

    settings: dict[str, Any]  # the tracker, its options, and digests of its code and weights
    first_box: list[float]
    sample_digest: str
    sizes_digest: str
    boxes_digest: str
    timed_frames: int = Field(ge=0, le=MOST_FRAMES)
    seconds: Seconds  # inside init and update
    cpu_seconds: Seconds
    failure: Failure | None = None

    def describes(self, rows: Array) -> bool:
        """False once something else has written the boxes."""
        return self.boxes_digest == boxes_digest(rows)

    def other_input(self, clip: Clip) -> str | None:
        """What shows that the run was not on this clip as it is now."""
        if clip.folder.is_dir() and self.sample_digest != clip.sample_digest:
            return "other frames"
        return "another first box" if self.first_box != clip.truth[0].tolist() else None


class Result(NamedTuple):
    path: Path
    rows: Array  # x, y, w, h, counted from 1
    run: Run | None  # None for a file that `uuct track` did not write


def boxes_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.txt"


def run_path(folder: Path, name: str) -> Path:
    return folder / RUNS / f"{name}.json"


def _times_path(folder: Path, name: str) -> Path:
    return folder / TIMES / f"{name}_time.txt"


def boxes_digest(rows: Array) -> str:
    """Of the values, so that other line ends or separators do not part a file from its record."""
    return digest((np.nan_to_num(rows, nan=-1) + 0.0).astype("<f8").tobytes())


def find_boxes(folder: Path, clip: Clip) -> list[Path]:
    return [path for name in (clip.name, *clip.other_names) if (path := boxes_path(folder, name)).is_file()]


def read_run(path: Path) -> Run | None:
    """The record that was written with the boxes in `path`."""
    record = run_path(path.parent, path.stem)
    return read_json(record, Run, "Run uuct track with --again.") if record.exists() else None


def read_result(folder: Path, clip: Clip) -> Result:
    found = find_boxes(folder, clip)
    if not found:
        raise UuctError(f"{boxes_path(folder, clip.name)} is missing. Track that sequence too: all must be scored.")
    if len(found) > 1:
        raise UuctError(f"{found[0]} and {found[1]} are both results for {clip.name}. Remove one.")
    rows = read_rows(found[0], len(clip))
    run = read_run(found[0])
    if run is None or not run.describes(rows):
        return Result(found[0], rows, None)
    if other := run.other_input(clip):
        raise UuctError(f"{found[0]} was tracked with {other} than {clip.name} has now. Run uuct track with --again.")
    return Result(found[0], rows, run)


def read_times(path: Path) -> Array:
    """Each frame's seconds, where got10k or pytracking left them for the boxes in `path`. Else none."""
    for times in (_times_path(path.parent, path.stem), path.with_name(f"{path.stem}_time.txt")):
        if times.is_file():
            try:
                seconds = np.fromiter((float(cell) for line in read_lines(times) for cell in line.split()), float)
            except ValueError:
                raise UuctError(f"{times} must hold one number of seconds a line. Mend or remove it.") from None
            return seconds[np.isfinite(seconds) & (seconds > 0)]
    return np.zeros(0)


def write_result(folder: Path, name: str, rows: Array, seconds: Array, run: Run) -> None:
    """`rows` are rounded to DECIMALS. They go last, so that they are never there without their record."""
    boxes_path(folder, name).unlink(missing_ok=True)
    for part in (RUNS, TIMES):
        (folder / part).mkdir(parents=True, exist_ok=True)
    write_json(run_path(folder, name), run)
    with files.replacing(_times_path(folder, name)) as draft:
        np.savetxt(draft, seconds, "%.8f")
    with files.replacing(boxes_path(folder, name)) as draft:
        np.savetxt(draft, rows, "%.15g", ",")


def find_trackers(results: Path, clips: list[Clip]) -> dict[str, Path]:
    """Each tracker's folder under `results`, which may also be one tracker's own."""
    if not results.is_dir():
        raise UuctError(f"{results} is not a folder. Give the --out of uuct track.")
    if any(find_boxes(results, clip) for clip in clips):
        return {results.resolve().name: results}
    folders = [one for one in sorted(results.glob("[!.]*/")) if (one / RUNS).is_dir() or any(one.glob("[!.]*.txt"))]
    if not folders:
        raise UuctError(f"{results} holds no results. They belong in {boxes_path(results / 'TRACKER', clips[0].name)}.")
    return {folder.name: folder for folder in folders}
