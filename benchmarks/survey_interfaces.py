"""Times each command through the command line, make and Python, and judges the gaps between them."""

import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import survey_commands as commands
from measuring import Cost, fill_cache, measure, print_table, uuct, verdict
from survey_commands import API, CLI, MAKE, Command
from survey_inputs import SEED, SHORT, TINY, write_from_sequence, write_inputs, write_level
from survey_server import serving, time_first_answer

import uuct_sim

LARGEST_RATIO, MOST_ROUNDS = 1.1, 3  # the ratio is to the command line's time
LONGEST_HELP = 0.3  # seconds
TRAINING_STEPS = 3
PLAIN = "a plain script"
# For the commands that take no frames: people, and the camera's size.
OTHER_SIZES = {"tiny": (4, (320, 180)), "large": (200, (1280, 720))}
Costs = dict[str, Cost]  # by interface


def gaps(costs: Costs) -> dict[str, float]:
    return {way: cost.seconds / costs[CLI].seconds for way, cost in costs.items() if way != CLI}


def compare(command: Command, out: Path, timer: Callable[..., Cost] = measure) -> Costs:
    """The best of each interface, by turns. Rounds go on while they disagree, since any may have been held up."""
    runs: dict[str, list[Cost]] = {way: [] for way in command.lines}
    for _ in range(MOST_ROUNDS):
        for way, line in command.lines.items():
            if command.reads:
                fill_cache(command.reads)
            runs[way].append(timer(*line))
            shutil.rmtree(out, ignore_errors=True)
        best = {way: min(costs, key=lambda cost: cost.seconds) for way, costs in runs.items()}
        if all(1 / LARGEST_RATIO <= gap <= LARGEST_RATIO for gap in gaps(best).values()):
            break
    return best


def _every_command(folder: Path, frames: int, size: str) -> Iterator[tuple[str, Costs]]:
    inputs, (people, camera) = write_inputs(folder, frames, suite_sequences=2), OTHER_SIZES[size]
    uuct_sim.capture(inputs.level, inputs.sequence, seed=SEED, progress=False)
    write_from_sequence(inputs)
    level = write_level(folder, TINY, camera, people)
    for command in [*commands.on_frames(inputs), commands.settings(level)]:
        yield command.name, compare(command, inputs.out)
    yield "serve", compare(commands.serve(level), inputs.out, time_first_answer)
    with serving(commands.serve(level).lines[CLI]) as (_, url):
        yield "doctor", compare(commands.doctor(level, url), inputs.out)


def _short_capture(folder: Path, usual: int) -> Costs:
    """Also through a plain script, to show what BLAS's threads and the interpreter's exit add to a program."""
    level, out = write_level(folder, usual, (1280, 720)), folder / "out"
    code = commands.call("capture", level, out, seed=SEED, frames=SHORT)
    lines = {
        CLI: commands.cli("capture", level, "--out", out, "--seed", SEED, "--frames", SHORT),
        MAKE: commands.make("capture", LEVEL=level, OUT=out, SEED=SEED, FRAMES=SHORT),
        API: commands.api(code),
        PLAIN: [sys.executable, "-c", f"import uuct_sim; {code}"],
    }
    return compare(Command("capture", lines), out)


def survey_interfaces(folder: Path, usual: int) -> list[bool]:
    out = folder / "out"
    rows = {f"`{one.name}`": compare(one, out) for one in (commands.levels(), commands.train(out, TRAINING_STEPS))}
    for size, frames in zip(OTHER_SIZES, (TINY, usual), strict=True):
        with tempfile.TemporaryDirectory(dir=folder) as place:
            rows |= {f"`{name}`, {size}": costs for name, costs in _every_command(Path(place), frames, size)}
    rows[f"`capture`, {SHORT} frames of 1280x720"] = short = _short_capture(folder, usual)
    ways = [CLI, MAKE, API]
    print_table(["Command", *ways], ([name, *(str(rows[name].get(way, "")) for way in ways)] for name in sorted(rows)))
    print(f"Not judged: {PLAIN} of that short capture takes {short[PLAIN]}, or {gaps(short)[PLAIN]:.2f}x the command.")
    verdicts = []
    for way in (MAKE, API):
        ratios = sorted(((gaps(costs)[way], name) for name, costs in rows.items() if way in costs), reverse=True)
        named = [f"{ratio:.2f}x in {name}" for ratio, name in ratios if ratio > LARGEST_RATIO or name == ratios[0][1]]
        claim = f"{way} against the command line: {'; '.join(named)} (at most {LARGEST_RATIO}x)"
        verdicts.append(verdict(ratios[0][0] <= LARGEST_RATIO, claim))
    seconds = statistics.median(uuct("--help").seconds for _ in range(5))
    return [*verdicts, verdict(seconds <= LONGEST_HELP, f"uuct --help in {seconds:.2f} s (at most {LONGEST_HELP} s)")]
