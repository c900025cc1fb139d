"""One sequence of a suite as a task. The same task runs in a local worker and on a cluster."""

import errno
import logging
import threading
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import uuct_sim
from uuct_sim.errors import UuctError
from uuct_sim.level import Level
from uuct_sim.pipelines.capture import capture_into
from uuct_sim.pipelines.running import compile_notice
from uuct_sim.simulators import simulator_kind
from uuct_sim.simulators.airsim.rpc import Client
from uuct_sim.storage import files
from uuct_sim.storage.info import SequenceInfo
from uuct_sim.storage.os_errors import describe_os_error

# A worker that its scheduler has given up on may still be writing the sequence. It is left to finish.
LOCK_PATIENCE_SECONDS = 3600


class Task(NamedTuple):
    folder: Path  # absolute, since a cluster's workers start elsewhere
    level: Level
    info: SequenceInfo


class Outcome(NamedTuple):
    failure: str = ""
    warnings: tuple[str, ...] = ()
    disk_full: bool = False
    simulator_gone: bool = False


class _Warnings(logging.Handler):
    """Keeps this thread's warnings, which would otherwise stay in a worker's log."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._thread, self.messages = threading.get_ident(), list[str]()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.messages.append(record.getMessage())


def run_task(task: Task, sim: str, threads: int, timeout: float, tells_of_compiling: bool) -> Outcome:
    warnings, logger = _Warnings(), logging.getLogger("uuct_sim")
    logger.addHandler(warnings)
    try:
        _check_worker(task)
        with compile_notice(tells_of_compiling):
            capture_into(task.folder, task.level, task.info, sim, threads, timeout, False, LOCK_PATIENCE_SECONDS)
        return Outcome(warnings=tuple(warnings.messages))
    except UuctError as error:
        return Outcome(str(error), simulator_gone=not _answers(sim))
    except OSError as error:
        return Outcome(describe_os_error(error), disk_full=error.errno in (errno.ENOSPC, errno.EDQUOT))
    finally:
        logger.removeHandler(warnings)


def _check_worker(task: Task) -> None:
    if not (task.folder.parent / files.SUITE).exists():
        raise UuctError(f"A worker cannot see {task.folder.parent}. Choose an --out that every machine shares.")
    if (wanted := task.info.versions["uuct-sim"]) != uuct_sim.__version__:
        raise UuctError(f"A worker has uuct-sim {uuct_sim.__version__}. Install {wanted} on every machine.")


def _answers(sim: str) -> bool:
    if simulator_kind(sim) == "builtin":
        return True
    try:
        with closing(Client(sim)):
            return True
    except UuctError:
        return False
