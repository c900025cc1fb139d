"""Times `uuct capture` beside the Panda3D peer, by turns, on every core. docs/benchmarks.md has the method."""

import argparse
import math
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from measuring import uuct, verdict

import uuct_sim
from uuct_sim.pipelines.running import count_jobs
from uuct_sim.scenario.places.furnishing import PLACES

PEER = Path(__file__).with_name("panda3d_peer.py")


class Case(NamedTuple):
    level: str
    people: int
    frames: int
    peer_frames: int
    least_ratio: float  # 0 for no peer
    longest_start: float = 5  # seconds
    most_megabytes: float = 1000  # a worker


CASES = [
    Case("follow", 60, 1860, 100, least_ratio=8),
    Case("follow", 500, 600, 20, least_ratio=8),
    Case("follow", 2000, 200, 0, least_ratio=0, most_megabytes=2000),
    *(Case(place, 60, 900, 60, least_ratio=3) for place in PLACES),
]


class Run(NamedTuple):
    frames_per_second: float
    first_frame_seconds: float
    peak_megabytes: float
    people_in_view: float


def time_peer(people: int, frames: int, copies: int) -> float:
    """Frames per second, summed over the copies."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, str(PEER), f"--people={people}", f"--frames={frames}"]
        environment = os.environ | {"LP_NUM_THREADS": "0"}
        pipe = subprocess.PIPE
        peers = [
            subprocess.Popen([*command, f"--out={folder}/{copy}"], stdin=pipe, stdout=pipe, text=True, env=environment)
            for copy in range(copies)
        ]
        if not all(peer.stdout.readline() == "ready\n" for peer in peers):
            for peer in peers:
                peer.kill()
            sys.exit("The peer did not start. It needs EGL: see docs/benchmarks.md.")
        for peer in peers:
            print(file=peer.stdin, flush=True)
        return sum(float(peer.communicate()[0]) for peer in peers)


def time_capture(level: str | Path, *options: str) -> Run:
    """From the first frame's file to the last file of the ground truth, through the command line."""
    with tempfile.TemporaryDirectory() as folder:
        cost = uuct("capture", level, f"--out={folder}", *options)
        sequence = uuct_sim.Sequence(folder)
        first, last = (Path(folder, name).stat().st_mtime for name in ("img/000001.jpg", "sequence.json"))
        rate, in_view = (len(sequence) - 1) / (last - first), len(sequence.people()) / len(sequence)
        return Run(rate, first - cost.launched, cost.megabytes, in_view)


def compare(case: Case, seeds: range, cores: int) -> dict[str, bool]:
    """Prints each round, and returns each claim with whether it was met."""
    runs, ratios = [], []
    for seed in seeds:
        peer = time_peer(case.people, case.peer_frames, cores) if case.least_ratio else math.nan
        options = [f"--people={case.people}", f"--seed={seed}", f"--frames={case.frames}", "--set=bystanders=[]"]
        runs.append(run := time_capture(case.level, *options))
        ratios.append(run.frames_per_second / peer)
        print(
            f"{case.level:12} {case.people:6} {seed:5} {peer:9.1f} {run.frames_per_second:9.1f} {ratios[-1]:5.1f}x"
            f" {run.first_frame_seconds:10.1f} s {run.peak_megabytes:9.0f} MB {run.people_in_view:15.1f}",
            flush=True,
        )
    name, ratio = f"{case.level}, {case.people} people:", statistics.median(ratios)
    start, memory = max(run.first_frame_seconds for run in runs), max(run.peak_megabytes for run in runs) / cores
    verdicts = {
        f"{name} slowest first frame {start:.1f} s (at most {case.longest_start} s)": start <= case.longest_start,
        f"{name} {memory:.0f} MB a worker (under {case.most_megabytes} MB)": memory < case.most_megabytes,
    }
    if case.least_ratio:
        verdicts[f"{name} median ratio {ratio:.1f}x (at least {case.least_ratio}x)"] = ratio >= case.least_ratio
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", nargs="*", help="only the cases of these levels")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=960, help="each round takes the next")
    args = parser.parse_args()
    cores, seeds, verdicts = count_jobs(None), range(args.first_seed, args.first_seed + args.rounds), {}

    print(f"1280x720, {cores} cores. Compiling first, if needed.", flush=True)
    for people in (3, 300):  # ids of one byte and of two
        time_capture("street", "--frames=2", f"--people={people}")
    print("level        people  seed  peer fps  uuct fps  ratio  first frame  peak memory  people in view")
    for case in CASES:
        if case.level in args.levels or not args.levels:
            verdicts |= compare(case, seeds, cores)
    for claim, met in verdicts.items():
        verdict(met, claim)
    sys.exit(not all(verdicts.values()))


if __name__ == "__main__":
    main()
