"""`track`: one tracker over a dataset, several sequences at a time."""

import logging
import re
import tempfile
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

import numpy as np

from uuct_sim.errors import UuctError
from uuct_sim.pipelines.running import count_jobs, progress_bar
from uuct_sim.storage.clips import Clip
from uuct_sim.storage.layouts import find_clips
from uuct_sim.storage.results import Failure, Run, boxes_digest, run_path, write_result
from uuct_sim.storage.sequence import PathLike
from uuct_sim.trackers.catalogue import Recipe, find_recipe
from uuct_sim.trackers.interface import Tracker
from uuct_sim.trackers.one_pass import LOG, describe, run_pass
from uuct_sim.trackers.resuming import needs_tracking
from uuct_sim.trackers.settings import given_code, made_settings
from uuct_sim.trackers.worker import Worker, WorkerLostError

log = logging.getLogger(__name__)


class Tracked(NamedTuple):
    folder: Path
    runs: dict[str, Run]  # of the sequences tracked this time
    kept: list[str]  # those that an earlier run had finished

    @property
    def failures(self) -> dict[str, Failure]:
        return {name: run.failure for name, run in self.runs.items() if run.failure}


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
    folder, workers = Path(out) / name, [Worker(timeout) for _ in range(min(jobs, len(clips)))]
    try:
        settings = _try_out(recipe, workers[0])
        waiting = [clip for clip in clips if needs_tracking(folder, clip, settings, again)]
        folder.mkdir(parents=True, exist_ok=True)
        runs = _track_all(recipe, settings, waiting, folder, workers, progress) if waiting else {}
    finally:
        for worker in workers:
            worker.close()
    return Tracked(folder, runs, [clip.name for clip in clips if clip.name not in runs])


def _try_out(recipe: Recipe, worker: Worker) -> dict[str, Any]:
    """A tracker that cannot even be made is the user's mistake, not a failure on every sequence."""
    try:
        settings = worker.call(made_settings, recipe, advanced=lambda: True)  # weights may take long to download
    except UuctError as error:
        raise UuctError(str(error)) from None
    except (Exception, SystemExit) as error:
        cause = error if isinstance(error, WorkerLostError) else describe(error)
        raise UuctError(f"{recipe.name} cannot be made: {cause}") from error
    return settings if isinstance(recipe.source, str) else settings | {"code": given_code(recipe.source)}


def _track_all(
    recipe: Recipe, settings: dict[str, Any], clips: list[Clip], folder: Path, workers: list[Worker], progress: bool
) -> dict[str, Run]:
    idle: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)
    stopping, counting = threading.Event(), threading.Lock()

    def count(frames: int) -> None:
        if stopping.is_set():
            raise CancelledError
        with counting:
            bar.update(frames)

    def work(clip: Clip) -> Run:
        count(0)
        worker = idle.get()
        try:
            return _track_one(recipe, settings, clip, folder, worker, count)
        finally:
            idle.put(worker)

    with progress_bar(folder.name, sum(map(len, clips)), progress) as bar, ThreadPoolExecutor(len(workers)) as pool:
        try:
            # The longest go first, so that no core waits long at the end.
            started = {clip: pool.submit(work, clip) for clip in sorted(clips, key=len, reverse=True)}
            for job in as_completed(started.values()):
                job.result()
        finally:
            stopping.set()
    return {clip.name: started[clip].result() for clip in clips}


def _track_one(
    recipe: Recipe, settings: dict[str, Any], clip: Clip, folder: Path, worker: Worker, count: Callable[[int], None]
) -> Run:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        log_path, counted = Path(scratch) / "log", 0
        frames = np.memmap(log_path, LOG, "w+", shape=len(clip))

        def advanced() -> bool:
            nonlocal counted
            more = int(frames["done"].sum()) - counted
            count(more)
            counted += more
            return more > 0

        try:
            failure = worker.call(run_pass, recipe, clip.frames(), clip.truth[0], log_path, advanced=advanced)
        except WorkerLostError as error:
            failure = Failure(frame=min(int(frames["done"].sum()) + 1, len(clip)), cause=str(error))
        finished = np.array(frames[frames["done"]])
    rows = np.full((len(clip), 4), np.nan)
    rows[: len(finished)] = finished["box"]
    run = Run(
        settings=settings,
        first_box=clip.truth[0].tolist(),
        sample_digest=clip.sample_digest,
        sizes_digest=clip.sizes_digest,
        boxes_digest=boxes_digest(rows),
        timed_frames=len(finished),
        seconds=finished["seconds"].sum(),
        cpu_seconds=finished["cpu_seconds"].sum(),
        failure=failure,
    )
    write_result(folder, clip.name, rows, finished["seconds"], run)
    if failure:
        log.warning(f"{folder.name} failed on {clip.name}, {failure}. See {run_path(folder, clip.name)}")
    count(len(clip) - counted)
    return run
