"""Threads and progress for a pipeline. The heavy work is in kernels and codecs, which release the GIL."""

import operator
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numba.core import event
from tqdm import tqdm

from uuct_sim.errors import UuctError

Item = TypeVar("Item")
MOST_JOBS = 256
FRAMES_WORTH_PROCESSES = 8000
SHORTEST_RANGE = 12  # frames; fewer are not worth a thread's start-up


def count_jobs(jobs: int | None) -> int:
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not 1 <= operator.index(jobs) <= MOST_JOBS:
        raise UuctError(f"--jobs must be from 1 to {MOST_JOBS}, not {jobs}.")
    return jobs


def split_frames(frames: int, jobs: int) -> list[range]:
    count = max(min(jobs, frames // SHORTEST_RANGE), 1)
    return [range(start, stop) for start, stop in pairwise(frames * part // count for part in range(count + 1))]


def progress_bar(what: str, total: int, shown: bool, items: Iterable[Any] | None = None, done: int = 0) -> tqdm:
    # A log file gets a line now and then instead of ten a second.
    interval = 0.1 if sys.stderr.isatty() else 5
    return tqdm(
        items, what, total, unit=" frames", disable=not shown, initial=done, mininterval=interval, smoothing=0.1
    )


def keep_freed_memory() -> None:
    """Freeing one large block makes glibc keep freed images for reuse, instead of faulting in fresh pages for each."""
    np.empty(30 << 20, np.uint8)


def work_through(ranges: Iterable[tuple[Iterable[Item], Callable[[Item], None]]], bar: tqdm) -> None:
    """Each range's items go to its function, in a thread of their own. A failure or Ctrl-C stops them all."""
    keep_freed_memory()
    stopping, counting = threading.Event(), threading.Lock()

    def work(items: Iterable[Item], handle: Callable[[Item], None]) -> None:
        try:
            for item in items:
                if stopping.is_set():
                    return
                handle(item)
                del item  # so that the next is made in the same memory, which is still in the processor's cache
                with counting:
                    bar.update()
        except BaseException:
            stopping.set()
            raise

    with bar, ThreadPoolExecutor(MOST_JOBS) as pool:
        try:
            for job in [pool.submit(work, *one) for one in ranges]:
                job.result()
        finally:
            stopping.set()


def share_out(task: Callable[..., Item], plans: list[Any], frames: list[int], jobs: int, progress: bool) -> list[Item]:
    """`task(*plan)` for each plan, several at once. `frames` is the size of each."""
    import joblib  # only now, since it adds to every start-up

    # Much of labelling holds the GIL, so it needs processes, unless starting them would take longer.
    backend = "loky" if sum(frames) >= FRAMES_WORTH_PROCESSES else "threading"
    running = joblib.Parallel(min(jobs, len(plans)), backend, return_as="generator")
    with progress_bar(f"{len(plans)} sequences", sum(frames), progress) as bar:
        results = []
        for result, count in zip(running(joblib.delayed(task)(*plan) for plan in plans), frames, strict=True):
            results.append(result)
            bar.update(count)
    return results


def work_behind(items: Iterable[Item], handle: Callable[[Item], None], bar: tqdm) -> None:
    """Handle each item in another thread while this one waits for the next, where Ctrl-C can reach it."""
    with bar, ThreadPoolExecutor(1) as pool:
        job = pool.submit(lambda: None)
        for item in items:
            job.result()
            job = pool.submit(handle, item)
            bar.update()
        job.result()


class _CompileNotice(event.Listener):
    said = False

    def on_start(self, _: event.Event) -> None:
        if not self.said:
            self.said = True
            tqdm.write("Compiling for this machine. It happens once, and takes about a minute.", sys.stderr)

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def compile_notice(shown: bool) -> Iterator[None]:
    """Explain the wait if numba has to compile anything within the block."""
    notice = _CompileNotice()
    notice.said = not shown
    with event.install_listener("numba:compile", notice):
        yield
