"""One tracker's pass over one sequence. It runs in a worker process, which the tracker may bring down."""

import reprlib
import time
import traceback
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from uuct_sim.compiled import Array
from uuct_sim.storage.decoding import open_image
from uuct_sim.storage.results import DECIMALS, Failure
from uuct_sim.trackers.catalogue import Recipe

# A row a frame, in a file that outlives the worker.
LOG = np.dtype([("box", float, 4), ("seconds", float), ("cpu_seconds", float), ("begun", bool), ("done", bool)])
LARGEST_VALUE = 1e9


class NoBoxError(ValueError):
    """What `update` returned cannot be a box."""


def _picture(path: Path) -> Image.Image:
    """Pixels alone: a name or metadata could lead a tracker to the labels."""
    image = open_image(path).convert("RGB")
    image.info = {}
    return image


def _as_box(answer: Any) -> Array:
    try:
        box = np.array(answer.tolist() if hasattr(answer, "tolist") else answer, float).reshape(4)
    except (TypeError, ValueError):
        box = np.full(4, np.nan)
    if not ((abs(box) < LARGEST_VALUE).all() and (box[2:] >= 0).all()):
        raise NoBoxError(f"update returned {reprlib.repr(answer)}, which is not x, y, w, h")
    return box


def describe(error: BaseException) -> str:
    """One line."""
    text = str(error) if isinstance(error, NoBoxError) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())[:300].rstrip(":")


def _failure(index: int, error: BaseException) -> Failure:
    return Failure(frame=index + 1, cause=describe(error), traceback=traceback.format_exc())


def run_pass(recipe: Recipe, frames: list[Path], first_box: Array, log_path: Path) -> Failure | None:
    """A frame that cannot be read raises, since that is no fault of the tracker's."""
    log = np.memmap(log_path, LOG)
    np.empty(30 << 20, np.uint8)  # as in work_through: glibc then reuses the memory of freed images
    try:
        tracker = recipe.make()
    except BaseException as error:  # sys.exit too
        return _failure(0, error)
    for index, path in enumerate(frames):
        image, box = _picture(path), first_box
        log["begun"][index] = True
        start, cpu_start = time.perf_counter(), time.process_time()
        try:
            if index == 0:
                tracker.init(image, first_box.copy())
            else:
                box = _as_box(tracker.update(image))
        except BaseException as error:
            return _failure(index, error)
        log[index] = box.round(DECIMALS), time.perf_counter() - start, time.process_time() - cpu_start, True, True
    return None
