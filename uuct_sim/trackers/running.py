"""`track`: one tracker over a dataset, several sequences at a time."""

import logging
import re
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor, wait
from pathlib import Path
from pickle import PicklingError
from typing import Any, NamedTuple

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.garbage import rare_collections
from uuct_sim.pipelines.running import count_jobs, progress_bar
from uuct_sim.storage.clips import Clip
from uuct_sim.storage.layouts import find_clips
from uuct_sim.storage.results import Failure, Run, boxes_digest, boxes_path, run_path, write_result
from uuct_sim.storage.sequence import PathLike
from uuct_sim.trackers.catalogue import Recipe, find_recipe
from uuct_sim.trackers.interface import Tracker
from uuct_sim.trackers.one_pass import LOG, run_pass
from uuct_sim.trackers.resuming import needs_tracking
from uuct_sim.trackers.settings import given_code, made_settings
from uuct_sim.trackers.worker import POLL_SECONDS, WorkerLostError, call_apart

INTERRUPT_SECONDS = 1  # Ctrl-C kills a worker that is still starting, perhaps before the main thread has heard of it
log = logging.getLogger(__name__)


class Tracked(NamedTuple):
    folder: Path
    runs: dict[str, Run]  # of the sequences tracked this time
    kept: list[str]  # those that an earlier run had finished

    @property
    def failures(self) -> dict[str, Failure]:
        return {name: run.failure for name, run in self.runs.items() if run.failure}


class _Job(NamedTuple):
    recipe: Recipe
    settings: dict[str, Any]
    folder: Path
    timeout: float


@rare_collections()
def track(
    path: PathLike,
    out: PathLike,
    *,
    tracker: str | type[Tracker] | Tracker,
    name: str | None = None,
    options: Mapping[str, Any] | None = None,
    again: bool = False,
    timeout: float = 600,
    jobs: int | None = None,
    progress: bool = True,
) -> Tracked:
    """Run a tracker on the sequences at `path`, and write `out/NAME/SEQUENCE.txt` for each.

    `tracker` is a built-in name, "module:Class", a class or a tracker. `options` go to its constructor. Finished
    sequences are kept unless `again`. A tracker that fails, or takes `timeout` seconds over a frame, spoils only that
    sequence: see `failures` in the result.
    """
    recipe, clips, jobs = find_recipe(tracker, dict(options or {})), find_clips(path), count_jobs(jobs)
    name = recipe.name if name is None else name
    if not re.fullmatch(r'[^.\s\\/:*?"<>|][^\x00-\x1f\\/:*?"<>|]{0,99}', name):
        raise UuctError(f"'{name}' cannot name a folder of results. Give a plain word with --name.")
    if not timeout > 0:
        raise UuctError(f"--timeout must be above 0, not {timeout:g}.")
    for clip in clips:
        _ = clip.sizes_digest  # missing frames are reported now, not hours into the run
    folder, settings = Path(out) / name, _try_out(recipe)
    waiting = [clip for clip in clips if needs_tracking(folder, clip, settings, again)]
    folder.mkdir(parents=True, exist_ok=True)
    for clip in waiting:  # so that, if this run is interrupted, what it was to replace is not scored
        boxes_path(folder, clip.name).unlink(missing_ok=True)
    runs = _track_all(_Job(recipe, settings, folder, timeout), waiting, jobs, progress and bool(waiting))
    return Tracked(folder, runs, [clip.name for clip in clips if clip.name not in runs])


def _try_out(recipe: Recipe) -> dict[str, Any]:
    """A tracker that cannot even be made is the user's mistake, not a failure on every sequence."""
    try:
        settings = call_apart(made_settings, recipe)
    except WorkerLostError as error:
        raise UuctError(f"{recipe.name} cannot be made: {error}.") from None
    except (PicklingError, BrokenExecutor) as error:
        raise UuctError(f"{recipe.name} cannot be sent to a worker process. Give it as MODULE:CLASS.") from error
    return settings if isinstance(recipe.source, str) else settings | {"code": given_code(recipe.source)}


def _track_all(job: _Job, clips: list[Clip], jobs: int, progress: bool) -> dict[str, Run]:
    stopping, counting = threading.Event(), threading.Lock()

    def count(frames: int) -> None:
        if stopping.is_set():
            raise CancelledError
        with counting:
            bar.update(frames)

    with progress_bar(job.folder.name, sum(map(len, clips)), progress) as bar, ThreadPoolExecutor(jobs) as pool:
        try:
            # The longest go first, so that no core waits long at the end.
            started = {clip: pool.submit(_track_one, job, clip, count) for clip in sorted(clips, key=len, reverse=True)}
            running = set(started.values())
            while running:  # in short waits, since Ctrl-C may be delivered to another thread and not end a long one
                finished, running = wait(running, POLL_SECONDS)
                for one in finished:
                    one.result()
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
    return {clip.name: started[clip].result() for clip in clips}


def _watch_pass(job: _Job, clip: Clip, count: Callable[[int], None]) -> tuple[Array, Failure | None]:
    """The log of the frames that the tracker finished."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        log_path = Path(scratch) / "log"
        frames = np.memmap(log_path, LOG, "w+", shape=len(clip))
        counted, waited = 0, 0.0

        def watch() -> None:
            nonlocal counted, waited
            begun = int(frames["begun"].sum())
            count(begun - counted)
            counted, waited = begun, waited + POLL_SECONDS if 0 < begun == counted else 0
            if waited > job.timeout:
                raise WorkerLostError(f"it gave no answer for {job.timeout:g} s (--timeout)")

        try:
            failure = call_apart(run_pass, job.recipe, clip.frames(), clip.truth[0], log_path, watch=watch)
        except WorkerLostError as error:
            time.sleep(INTERRUPT_SECONDS)
            failure = Failure(frame=min(int(frames["done"].sum()) + 1, len(clip)), cause=str(error))
        count(len(clip) - counted)  # raises after Ctrl-C, which must not be recorded as a failure
        return np.array(frames[frames["done"]]), failure


def _track_one(job: _Job, clip: Clip, count: Callable[[int], None]) -> Run:
    finished, failure = _watch_pass(job, clip, count)
    rows = np.full((len(clip), 4), np.nan)
    rows[: len(finished)] = finished["box"]
    run = Run(
        settings=job.settings,
        first_box=clip.truth[0].tolist(),
        sample_digest=clip.sample_digest,
        sizes_digest=clip.sizes_digest,
        boxes_digest=boxes_digest(rows),
        timed_frames=len(finished),
        seconds=finished["seconds"].sum(),
        cpu_seconds=finished["cpu_seconds"].sum(),
        failure=failure,
    )
    write_result(job.folder, clip.name, rows, finished["seconds"], run)
    if failure:
        log.warning(f"{job.folder.name} failed on {clip.name}, {failure}. See {run_path(job.folder, clip.name)}")
    return run
