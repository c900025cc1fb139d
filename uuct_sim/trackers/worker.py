"""A process for a tracker to run in, so that a crash or a hang costs one sequence and no more."""

import os
import signal
from collections.abc import Callable
from concurrent.futures import wait
from typing import Any, TypeVar

from joblib.externals.loky import ProcessPoolExecutor
from joblib.externals.loky.process_executor import TerminatedWorkerError

Value = TypeVar("Value")
POLL_SECONDS = 0.2
IDLE_SECONDS = 60  # so that a worker does not outlive a parent that was killed
_THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


class WorkerLostError(Exception):
    """The process died, or had to be stopped."""


class Worker:
    """loky needs no `__main__` guard in a user's script, and can send a class that was defined there."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.pool: Any = None

    def call(self, task: Callable[..., Value], *arguments: Any, advanced: Callable[[], bool]) -> Value:
        """`advanced` is asked several times a second whether the task has moved on. It may raise to give up."""
        if self.pool is None:
            self.pool = ProcessPoolExecutor(
                1,
                timeout=IDLE_SECONDS,
                initializer=signal.signal,  # Ctrl-C is for the parent; here it would pass for the tracker's failure
                initargs=(signal.SIGINT, signal.SIG_IGN),
                env={name: os.environ.get(name, "1") for name in _THREAD_LIMITS},
            )
        try:
            job, waited = self.pool.submit(task, *arguments), 0.0
            while not wait([job], POLL_SECONDS).done:
                waited = 0 if advanced() else waited + POLL_SECONDS
                if waited > self.timeout:
                    self.close()
                    raise WorkerLostError(f"it gave no answer for {self.timeout:g} s (--timeout)")
            return job.result()
        except TerminatedWorkerError:
            self.close()
            raise WorkerLostError("its process died: it crashed, exited or ran out of memory") from None

    def close(self) -> None:
        if self.pool is not None:
            self.pool.shutdown(kill_workers=True)
            self.pool = None
