"""Times every command that works on data, at three sizes, and looks for time or memory that outgrows the job.

It also times unusual captures, and the three ways to start one. docs/benchmarks.md has the method.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from capture_speed import time_capture
from measuring import Cost, measure, uuct, verdict
from survey_inputs import PERSON_COLOUR, SEED, write_level, write_recording, write_suite

import uuct_sim

TINY, USUAL, GROWTH = 40, 4000, 10  # frames, and the long input over the usual one
SUITE_SEQUENCES = (2, 5, 5 * GROWTH)  # that share those frames; always enough for two workers
SMALL_FRAMES = "--size=320x180"
EXPORTS = ("uuct", "got10k", "mot", "coco")
SLACK = 1.5  # how much more a frame of the long input may cost than one of the usual input
NOISE = {"cpu_seconds": 0.2, "megabytes": 10}  # a smaller step from tiny to usual says nothing of a frame's cost
CAPTURES = {
    "1280x720": [],
    "3840x2160": ["--size=3840x2160"],
    "A low camera": ["--set=uav.altitude=2.5", "--set=uav.pitch=8"],
    "Straight down": ["--set=uav.pitch=90"],
    "2,000 people": ["--people=2000"],
}
SHORT, ROUNDS = 60, 3  # frames of a short capture, and how often each way to start one runs
LONGEST_HELP, LONGEST_START, LARGEST_RATIO = 0.3, 5, 1.1  # seconds, seconds, and times the command line's


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    lines = [" | ".join(["", *row, ""]).strip() for row in (header, *rows)]
    print("", lines[0], "|---" * len(header) + "|", *lines[1:], "", sep="\n", flush=True)


def time_commands(folder: Path, frames: int, suite_sequences: int) -> dict[str, Cost]:
    """Each command on `frames` frames: one sequence, except that `generate` makes several."""
    sequence, out, results = folder / "sequence", folder / "out", folder / "results"
    costs: dict[str, Cost] = {}

    def run(name: str, *arguments: object) -> None:
        costs[name] = uuct(*name.split(), *arguments)
        print(f"{frames:,} frames, {name}: {costs[name].cpu_seconds:.1f} s of CPU", file=sys.stderr)
        shutil.rmtree(out, ignore_errors=True)

    run("capture", write_level(folder, frames), f"--seed={SEED}", SMALL_FRAMES, "--out", sequence)
    run("generate", write_suite(folder, frames, suite_sequences), SMALL_FRAMES, "--jobs=2", "--out", out)
    run("annotate", sequence)
    recording = write_recording(folder / "recording", uuct_sim.Sequence(sequence))
    run("import", recording, "--color", ",".join(map(str, PERSON_COLOUR)), "--out", out)
    run("check", sequence)
    for name in EXPORTS:
        run(f"export --format {name}", sequence, "--out", out)
    run("preview", sequence, "--out", out)
    run("report", sequence, "--out", out)
    run("track --tracker static", sequence, "--out", results)
    run("evaluate", sequence, "--results", results)
    return costs


def outgrows(tiny: float, usual: float, long: float, noise: float) -> bool:
    """The tiny input's cost is start-up, and is left out."""
    return long - tiny > SLACK * GROWTH * max(usual - tiny, noise)


def survey_growth(folder: Path, usual: int) -> list[bool]:
    sizes, columns = (TINY, usual, GROWTH * usual), []
    for frames, suite_sequences in zip(sizes, SUITE_SEQUENCES, strict=True):
        with tempfile.TemporaryDirectory(dir=folder) as place:
            columns.append(time_commands(Path(place), frames, suite_sequences))
    costs = {name: [column[name] for column in columns] for name in columns[0]}
    print_table(
        ["Command", *(f"{frames:,} frames" for frames in sizes)],
        ([f"`{name}`", *(f"{one.seconds:.1f} s, {one.megabytes:,.0f} MB" for one in costs[name])] for name in costs),
    )
    verdicts = []
    for what, field in (("processor time", "cpu_seconds"), ("memory", "megabytes")):
        values = {name: [getattr(cost, field) for cost in costs[name]] for name in costs}
        steep = [name for name in costs if outgrows(*values[name], NOISE[field])]
        exceptions = "".join(f"; not in {name}: {', '.join(f'{one:.1f}' for one in values[name])}" for name in steep)
        verdicts.append(verdict(not steep, f"{what} grows no faster than the job{exceptions}"))
    return verdicts


def survey_captures(folder: Path, usual: int) -> list[bool]:
    level = write_level(folder, usual)
    runs = {name: time_capture(level, f"--seed={SEED}", f"--frames={SHORT}", *more) for name, more in CAPTURES.items()}
    print_table(
        [f"Capture of {SHORT} frames", "First frame", "Frames/s", "Peak memory", "People in view"],
        (
            [name, f"{start:.1f} s", f"{rate:.0f}", f"{megabytes:,.0f} MB", f"{people:,.0f}"]
            for name, (rate, start, megabytes, people) in runs.items()
        ),
    )
    start, name = max((run.first_frame_seconds, name) for name, run in runs.items())
    return [verdict(start <= LONGEST_START, f"slowest first frame {start:.1f} s, {name} (at most {LONGEST_START} s)")]


def survey_starts(folder: Path, usual: int) -> list[bool]:
    level, out = write_level(folder, usual), folder / "out"
    script = f"import uuct_sim; uuct_sim.capture({str(level)!r}, {str(out)!r}, seed={SEED}, frames={SHORT})"
    variables = [f"LEVEL={level}", f"OUT={out}", f"SEED={SEED}", f"FRAMES={SHORT}"]
    ways: dict[str, Callable[[], Cost]] = {
        "`uuct capture`": lambda: uuct("capture", level, "--out", out, f"--seed={SEED}", f"--frames={SHORT}"),
        "`make capture`": lambda: measure("make", "-C", Path(__file__).parents[1], "capture", *variables),
        "`uuct_sim.capture`": lambda: measure(sys.executable, "-c", script),
    }
    costs: dict[str, list[Cost]] = {name: [] for name in ways}
    for name in [*ways] * ROUNDS:
        costs[name].append(ways[name]())
        shutil.rmtree(out)
    best = {name: min(costs[name], key=lambda cost: cost.seconds) for name in ways}
    print_table(
        [f"{SHORT} frames of 1280x720", "Time", "Processor time", "Peak memory"],
        ([name, f"{seconds:.1f} s", f"{cpu:.1f} s", f"{mb:,.0f} MB"] for name, (_, seconds, cpu, mb) in best.items()),
    )
    verdicts = []
    for name in list(ways)[1:]:
        ratio = best[name].seconds / best["`uuct capture`"].seconds
        claim = f"{name} takes {ratio:.2f}x the command line's time (at most {LARGEST_RATIO}x)"
        verdicts.append(verdict(ratio <= LARGEST_RATIO, claim))
    seconds = statistics.median(uuct("--help").seconds for _ in range(5))
    return [*verdicts, verdict(seconds <= LONGEST_HELP, f"uuct --help in {seconds:.2f} s (at most {LONGEST_HELP} s)")]


PARTS = {"growth": survey_growth, "captures": survey_captures, "starts": survey_starts}


def compile_kernels(folder: Path) -> None:
    for people in (3, 300):  # ids of one byte and of two
        options = {"frames": 2, "people": people, "size": (320, 180), "progress": False}
        uuct_sim.capture(write_level(folder, TINY), folder / f"warm-{people}", **options)
    for format in ("mot", "coco"):
        uuct_sim.export(folder / "warm-3", folder / format, format=format, progress=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, help="one part of the survey")
    parser.add_argument("--frames", type=int, default=USUAL, help="of the usual input; the long one has ten times more")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        compile_kernels(Path(temporary))
        parts = [PARTS[args.only]] if args.only else PARTS.values()
        verdicts = [met for part in parts for met in part(Path(temporary), args.frames)]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
