"""Times the whole `uuct report` process on a tenth of uuct70's size, and again with nothing changed.

The input repeats a short 1280x720 capture by linking its frames, so they are read from the page cache.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from export_speed import CAPTURED, USUAL, repeat

import uuct_sim

SEQUENCES, FULL_SIZE = 7, 70
MOST_MINUTES = {"first run": 10, "second run": 2}  # at full size


def cpu_seconds() -> float:
    return os.times().children_user + os.times().children_system


def report(run: str, folder: Path) -> bool:
    command = [sys.executable, "-m", "uuct_sim.cli", "report", folder / "dataset", "--out", folder / "site"]
    start, cpu_start = time.perf_counter(), cpu_seconds()
    result = subprocess.run([*command, *sys.argv[1:]], capture_output=True, text=True)
    seconds, cpu = time.perf_counter() - start, cpu_seconds() - cpu_start
    if result.returncode:
        sys.exit(result.stderr)
    minutes = seconds * FULL_SIZE / SEQUENCES / 60
    megabytes = sum(path.stat().st_size for path in (folder / "site").rglob("*")) / 1e6
    met = minutes < MOST_MINUTES[run]
    took = f"{SEQUENCES * USUAL:,} frames in {seconds:.1f} s, {cpu:.1f} s of CPU, a site of {megabytes:.0f} MB"
    full = f"{FULL_SIZE} sequences would take {minutes:.1f} min (under {MOST_MINUTES[run]})"
    print("met:   " if met else "MISSED:", f"{run}: {took}; {full}", flush=True)
    return met


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        short = uuct_sim.capture("follow", folder / "short", seed=100, people=60, frames=CAPTURED, progress=False)
        for number in range(SEQUENCES):
            repeat(short, folder / "dataset" / f"follow-{number}", USUAL)
        verdicts = [report(run, folder) for run in MOST_MINUTES]
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
