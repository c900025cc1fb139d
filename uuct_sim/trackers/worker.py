"""A fresh process for each task, so that a tracker's crash, hang or global state touches one sequence and no more."""

import os
import signal
from collections.abc import Callable
from concurrent.futures import wait
from typing import Any, TypeVar

# Unlike multiprocessing, loky needs no `__main__` guard in a user's script, and can send a class defined there.
from joblib.externals.loky import ProcessPoolExecutor
from joblib.externals.loky.process_executor import TerminatedWorkerError

Value = TypeVar("Value")
POLL_SECONDS = 0.2
IDLE_SECONDS = 10  # so that a worker does not linger after its parent was killed
_DEFAULTS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM", "PYTHONUNBUFFERED")


class WorkerLostError(Exception):
    """The process died, or had to be stopped."""


def call_apart(task: Callable[..., Value], *arguments: Any, watch: Callable[[], None] = lambda: None) -> Value:
    """`task(*arguments)`, on one thread unless the environment says otherwise. `watch` may raise to stop it."""
    pool = ProcessPoolExecutor(
        1,
        timeout=IDLE_SECONDS,
        initializer=signal.signal,  # Ctrl-C is for the parent; in the worker it would pass for a failure
        initargs=(signal.SIGINT, signal.SIG_IGN),
        env={name: os.environ.get(name, "1") for name in _DEFAULTS},
    )
    try:
        job = pool.submit(task, *arguments)
        while not wait([job], POLL_SECONDS).done:
            watch()
        return job.result()
    except TerminatedWorkerError:
        raise WorkerLostError("its process died: it crashed, exited or ran out of memory") from None
    finally:
        pool.shutdown(kill_workers=True)
