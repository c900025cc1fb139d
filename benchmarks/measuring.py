"""What the benchmarks share: the cost of a command, tables, and the verdict on a goal."""

import json
import resource
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

SAMPLE_SECONDS = 0.25


class Cost(NamedTuple):
    """Of a command and every process that it starts."""

    launched: float  # as `time.time` gives it
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of their resident memory, summed

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def measure(*command: object) -> Cost:
    """If the command fails, the benchmark ends with its output."""
    # A child's peak memory starts from its parent's, so this file, as a small process in between, does the measuring.
    result = subprocess.run([sys.executable, __file__, *map(str, command)], capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)
    return Cost(*json.loads(result.stdout))


def uuct(*arguments: object) -> Cost:
    return measure(sys.executable, "-m", "uuct_sim.cli", *arguments)


def fill_cache(folder: Path) -> None:
    """Or a large input would come from the disk where a small one comes from memory."""
    for path in folder.rglob("*.*"):
        path.read_bytes()


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    lines = [" | ".join(["", *row, ""]).strip() for row in (header, *rows)]
    print("", lines[0], "|---" * len(header) + "|", *lines[1:], "", sep="\n", flush=True)


def verdict(met: bool, claim: str) -> bool:
    print("met:   " if met else "MISSED:", claim, flush=True)
    return bool(met)


def _sample_memory(totals: list[int]) -> None:
    while True:
        time.sleep(SAMPLE_SECONDS)
        with suppress(psutil.NoSuchProcess):
            totals.append(sum(child.memory_info().rss for child in psutil.Process().children(recursive=True)))


def _run(command: list[str]) -> Cost:
    totals: list[int] = []
    threading.Thread(target=_sample_memory, args=[totals], daemon=True).start()
    launched, start = time.time(), time.perf_counter()
    status = subprocess.run(command, stdout=sys.stderr).returncode
    seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if status:
        sys.exit(f"{' '.join(command)} ended with status {status}.")
    # The system knows the exact peak of the largest process, but only samples give that of several together.
    largest = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(launched, seconds, usage.ru_utime + usage.ru_stime, max([largest, *totals]) / 1e6)


if __name__ == "__main__":
    print(json.dumps(_run(sys.argv[1:])))
