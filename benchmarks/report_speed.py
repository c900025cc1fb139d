"""Times the whole `uuct report` process on a tenth of uuct70's size, and again with nothing changed.

The input repeats a short 1280x720 capture by linking its frames, so they are read from the page cache.
"""

import sys
import tempfile
from pathlib import Path

from export_speed import CAPTURED, USUAL, repeat
from measuring import uuct, verdict

import uuct_sim

SEQUENCES, FULL_SIZE = 7, 70
MOST_MINUTES = {"first run": 10, "second run": 2}  # at full size


def report(run: str, folder: Path) -> bool:
    _, seconds, cpu, _ = uuct("report", folder / "dataset", "--out", folder / "site", *sys.argv[1:])
    minutes = seconds * FULL_SIZE / SEQUENCES / 60
    megabytes = sum(path.stat().st_size for path in (folder / "site").rglob("*")) / 1e6
    took = f"{SEQUENCES * USUAL:,} frames in {seconds:.1f} s, {cpu:.1f} s of CPU, a site of {megabytes:.0f} MB"
    full = f"{FULL_SIZE} sequences would take {minutes:.1f} min (under {MOST_MINUTES[run]})"
    return verdict(minutes < MOST_MINUTES[run], f"{run}: {took}; {full}")


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        short = uuct_sim.capture("follow", folder / "short", seed=100, people=60, frames=CAPTURED, progress=False)
        for number in range(SEQUENCES):
            repeat(short, folder / "dataset" / f"follow-{number}", USUAL)
        verdicts = [report(run, folder) for run in MOST_MINUTES]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
