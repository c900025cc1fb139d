"""Times `uuct capture` beside the Panda3D peer, by turns, on every core. docs/benchmarks.md has the method."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import uuct_sim
from uuct_sim.pipelines.running import count_jobs

PEER = Path(__file__).with_name("panda3d_peer.py")
LEAST_RATIO, LONGEST_START_SECONDS, MOST_MEGABYTES_A_WORKER = 5, 10, 1000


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


def time_capture(level: str, *options: str) -> Run:
    """From the first frame's file to the last file of the ground truth, through the command line."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        launched = time.time()
        command = [sys.executable, "-m", "uuct_sim.cli", "capture", level, f"--out={folder}", *options]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=log, stderr=log).pid, 0)
        if status:
            log.seek(0)
            sys.exit(log.read())
        sequence = uuct_sim.Sequence(folder)
        first, last = (Path(folder, name).stat().st_mtime for name in ("img/000001.jpg", "sequence.json"))
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return Run(
            (len(sequence) - 1) / (last - first), first - launched, megabytes, len(sequence.people()) / len(sequence)
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--level", default="follow")
    parser.add_argument("--people", type=int, default=60)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=100, help="each round takes the next")
    parser.add_argument("--peer-frames", type=int, default=100)
    args = parser.parse_args()
    cores = count_jobs(None)

    print(f"1280x720, {args.people} people, {cores} cores. Compiling first, if needed.", flush=True)
    time_capture(args.level, "--frames=2", "--people=3")
    print("seed  peer fps  uuct fps  ratio  first frame  peak memory  people in view")
    runs, ratios = [], []
    for seed in range(args.first_seed, args.first_seed + args.rounds):
        peer = time_peer(args.people, args.peer_frames, cores)
        runs.append(run := time_capture(args.level, f"--people={args.people}", f"--seed={seed}"))
        ratios.append(run.frames_per_second / peer)
        print(
            f"{seed:4}  {peer:8.1f}  {run.frames_per_second:8.1f}  {ratios[-1]:4.1f}x  {run.first_frame_seconds:9.1f} s"
            f"  {run.peak_megabytes:8.0f} MB  {run.people_in_view:14.1f}",
            flush=True,
        )

    ratio, start = statistics.median(ratios), max(run.first_frame_seconds for run in runs)
    memory = max(run.peak_megabytes for run in runs) / cores
    verdicts = {
        f"median ratio {ratio:.1f}x (at least {LEAST_RATIO}x)": ratio >= LEAST_RATIO,
        f"slowest first frame {start:.1f} s (at most {LONGEST_START_SECONDS} s)": start <= LONGEST_START_SECONDS,
        f"{memory:.0f} MB a worker (under {MOST_MEGABYTES_A_WORKER} MB)": memory < MOST_MEGABYTES_A_WORKER,
    }
    for claim, met in verdicts.items():
        print("met:   " if met else "MISSED:", claim)
    sys.exit(not all(verdicts.values()))


if __name__ == "__main__":
    main()
