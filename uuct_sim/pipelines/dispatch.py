"""Hands a suite's tasks to workers, and carries on past the ones that fail."""

import logging
import os
from collections import Counter, deque
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from uuct_sim.pipelines.tasks import Outcome, Task, run_task
from uuct_sim.pipelines.workers import Worker
from uuct_sim.storage import files

PROGRESS_SECONDS = 2
MOST_LOST_SIMULATORS = 2  # to one sequence, which may be what crashes them
log = logging.getLogger(__name__)


class Slot(NamedTuple):
    """Room for one task at a time."""

    worker: Worker
    sim: str
    threads: int
    last_threads: int  # for a task that will still be running when others find no more to do


def frames_on_disk(task: Task) -> int:
    try:
        return min(len(os.listdir(task.folder / files.LAYERS[task.info.layers[0]][0])), task.info.frames)  # noqa: PTH208
    except FileNotFoundError:
        return 0


def dispatch(tasks: list[Task], slots: list[Slot], timeout: float, bar: tqdm) -> dict[Path, str]:
    """Returns why each unfinished sequence failed. The longest go first, so that the workers end together."""
    waiting = deque(sorted(tasks, key=lambda task: -task.info.frames))
    free, running = deque(slots), dict[Future[Outcome], tuple[Task, Slot]]()
    failures, lost_simulators = dict[Path, str](), Counter[Path]()
    counted = {task.folder: frames_on_disk(task) for task in tasks}
    why_not_started = "It was not started: no simulator was left."

    while running or (waiting and free):
        while waiting and free:
            task, slot = waiting.popleft(), free.popleft()
            threads = slot.threads if len(waiting) >= len(slots) else slot.last_threads
            speaks = slot is slots[0] and not bar.disable  # one worker is enough to explain a wait
            running[slot.worker.submit(run_task, task, slot.sim, threads, timeout, speaks)] = task, slot
        done, _ = wait(running, PROGRESS_SECONDS, FIRST_COMPLETED)
        for task, _ in running.values():
            before, counted[task.folder] = counted[task.folder], frames_on_disk(task)
            bar.update(counted[task.folder] - before)
        for future in done:
            (task, slot), outcome = running.pop(future), _outcome(future)
            for warning in outcome.warnings:
                log.warning("%s: %s", task.folder.name, warning.removeprefix(f"{task.folder.name}: "))
            failures.pop(task.folder, None)
            if outcome.failure:
                log.warning("%s failed: %s", task.folder.name, outcome.failure)
                failures[task.folder] = outcome.failure
            if outcome.simulator_gone:
                lost_simulators[task.folder] += 1
                if lost_simulators[task.folder] < MOST_LOST_SIMULATORS:
                    waiting.append(task)
            elif outcome.disk_full:
                why_not_started = "It was not started: the disk is full."
            else:
                free.append(slot)
    return failures | {task.folder: why_not_started for task in waiting if task.folder not in failures}


def _outcome(future: Future[Outcome]) -> Outcome:
    try:
        error = future.exception()
    except CancelledError:
        return Outcome("The connection to the cluster was lost.")
    if error is None:
        return future.result()
    first_line = str(error).strip().partition("\n")[0]
    return Outcome(f"Its worker stopped with {type(error).__name__}: {first_line}")
