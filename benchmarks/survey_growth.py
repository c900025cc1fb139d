"""Looks for commands whose time or memory outgrows their job."""

import shutil
import tempfile
from pathlib import Path

from measuring import Cost, fill_cache, measure, print_table, verdict
from survey_commands import CLI, on_frames
from survey_inputs import TINY, write_from_sequence, write_inputs

GROWTH = 10  # the long input over the usual one
SUITE_SEQUENCES = (2, 5, 5 * GROWTH)  # that share each size's frames; always enough for two workers
SLACK = 1.5  # how much more a frame of the long input may cost than one of the usual input
NOISE = {"cpu_seconds": 0.2, "megabytes": 10}  # a smaller step from tiny to usual says nothing of a frame's cost


def time_commands(folder: Path, frames: int, suite_sequences: int) -> dict[str, Cost]:
    inputs, costs = write_inputs(folder, frames, suite_sequences), {}
    for name, lines, reads in on_frames(inputs):
        if reads:
            fill_cache(reads)
        # With more cores, more sequences would get more workers, and that would pass for growth in memory.
        costs[name] = measure(*lines[CLI], *["--jobs=2"] * (name == "generate"))
        if name == "capture":  # a second one would take a minute
            inputs.out.rename(inputs.sequence)
            write_from_sequence(inputs)
        shutil.rmtree(inputs.out, ignore_errors=True)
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
        ([f"`{name}`", *map(str, costs[name])] for name in costs),
    )
    verdicts = []
    for what, field in (("processor time", "cpu_seconds"), ("memory", "megabytes")):
        values = {name: [getattr(cost, field) for cost in costs[name]] for name in costs}
        steep = [name for name in costs if outgrows(*values[name], NOISE[field])]
        exceptions = "".join(f"; not in {name}: {', '.join(f'{one:.1f}' for one in values[name])}" for name in steep)
        verdicts.append(verdict(not steep, f"{what} grows no faster than the job{exceptions}"))
    return verdicts
