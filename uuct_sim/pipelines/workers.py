"""Where tasks run: in processes on this machine, or on a Dask cluster. Both give ordinary futures."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, Protocol

from joblib.externals import loky
from tqdm import tqdm

from uuct_sim.errors import UuctError

TIDYING_SECONDS = 20  # that an interrupted task may take to leave its simulator as it found it
CONNECTING_SECONDS = 10
_busy = threading.Lock()
log = logging.getLogger(__name__)


class Worker(Protocol):
    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]: ...

    def close(self) -> None: ...


def _end_with_parent(lifeline: Connection) -> None:
    """Runs in a new worker. However the parent ends, its end of `lifeline` closes."""

    def watch() -> None:
        lifeline.poll(None)
        if _busy.locked():
            os.kill(os.getpid(), signal.SIGTERM)
        _busy.acquire(timeout=TIDYING_SECONDS)
        os._exit(0)

    tqdm.set_lock(threading.RLock())  # its own would be a semaphore, which so sudden an exit leaks
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=watch, daemon=True).start()


def _while_busy(function: Callable[..., Any], *arguments: Any) -> Any:
    with _busy:
        return function(*arguments)


class LocalWorker:
    """One process, so that a crash spoils one task alone. It is started again for the next."""

    def __init__(self) -> None:
        self._far_end, self._lifeline = multiprocessing.Pipe(duplex=False)
        self._pool = self._start()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        try:
            return self._pool.submit(_while_busy, function, *arguments)
        except loky.BrokenProcessPool:
            self._pool = self._start()
            return self._pool.submit(_while_busy, function, *arguments)

    def close(self) -> None:
        self._lifeline.close()
        self._pool.shutdown()
        self._far_end.close()

    def _start(self) -> loky.ProcessPoolExecutor:
        # loky, unlike multiprocessing, needs no __main__ guard in a user's script.
        environment = {"OPENBLAS_NUM_THREADS": "1"}
        return loky.ProcessPoolExecutor(1, initializer=_end_with_parent, initargs=(self._far_end,), env=environment)


class Cluster:
    """Dask gives the task of a worker that dies to another, which continues the sequence."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise UuctError('--cluster needs Dask. In a clone, run: pip install ".[cluster]"') from None
        try:
            self._client = Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise UuctError(
                f"No Dask scheduler at {address} ({error}). Start `dask scheduler`, or mend the address."
            ) from None
        if not self._client.nthreads():
            log.info("The cluster has no workers yet. Waiting for some.")
        self._executor = self._client.get_executor(pure=False)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        # Bound, since Dask would search tuples for tasks of its own.
        return self._executor.submit(partial(function, *arguments))

    def close(self) -> None:
        self._client.close()
