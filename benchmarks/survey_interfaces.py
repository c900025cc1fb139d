"""Times each command through the command line, make and Python, and judges the gaps between them."""

import shutil
import statistics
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
# Seconds that may be added instead. Unlike the command, a script starts BLAS's threads and tidies up as it exits.
ONCE_A_PROGRAM = {MAKE: 0, API: 0.3}
LONGEST_HELP = 0.3  # seconds
TRAINING_STEPS = 3
# For the commands that take no frames: people, and the camera's size.
OTHER_SIZES = {"tiny": (4, (320, 180)), "large": (200, (1280, 720))}
Costs = dict[str, Cost]  # by interface


def gaps(costs: Costs) -> dict[str, float]:
    return {way: cost.seconds / costs[CLI].seconds for way, cost in costs.items() if way != CLI}


def is_slow(costs: Costs, way: str) -> bool:
    return costs[way].seconds > max(LARGEST_RATIO * costs[CLI].seconds, costs[CLI].seconds + ONCE_A_PROGRAM[way])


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
        if all(gap >= 1 / LARGEST_RATIO and not is_slow(best, way) for way, gap in gaps(best).items()):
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
    level, out = write_level(folder, usual, (1280, 720)), folder / "out"
    code = commands.call("capture", level, out, seed=SEED, frames=SHORT)
    lines = {
        CLI: commands.cli("capture", level, "--out", out, "--seed", SEED, "--frames", SHORT),
        MAKE: commands.make("capture", LEVEL=level, OUT=out, SEED=SEED, FRAMES=SHORT),
        API: commands.api(code),
    }
    return compare(Command("capture", lines), out)


def survey_interfaces(folder: Path, usual: int) -> list[bool]:
    out = folder / "out"
    rows = {f"`{one.name}`": compare(one, out) for one in (commands.levels(), commands.train(out, TRAINING_STEPS))}
    for size, frames in zip(OTHER_SIZES, (TINY, usual), strict=True):
        with tempfile.TemporaryDirectory(dir=folder) as place:
            rows |= {f"`{name}`, {size}": costs for name, costs in _every_command(Path(place), frames, size)}
    rows[f"`capture`, {SHORT} frames of 1280x720"] = _short_capture(folder, usual)
    ways = [CLI, MAKE, API]
    print_table(["Command", *ways], ([name, *(str(rows[name].get(way, "")) for way in ways)] for name in sorted(rows)))
    verdicts = []
    for way, allowance in ONCE_A_PROGRAM.items():
        slow = "".join(f"; not in {name}" for name, costs in rows.items() if way in costs and is_slow(costs, way))
        limit = f"{LARGEST_RATIO}x the command line's time" + f", or {allowance} s more" * (allowance > 0)
        verdicts.append(verdict(not slow, f"{way} takes at most {limit}{slow}"))
    seconds = statistics.median(uuct("--help").seconds for _ in range(5))
    return [*verdicts, verdict(seconds <= LONGEST_HELP, f"uuct --help in {seconds:.2f} s (at most {LONGEST_HELP} s)")]
