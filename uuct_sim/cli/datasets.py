"""Commands that make and verify a whole dataset."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import uuct_sim
from uuct_sim.cli import options

if TYPE_CHECKING:
    from uuct_sim.pipelines.generate import Plan

app = typer.Typer()


def _print_plan(plan: "Plan", jobs: int | None, on_cluster: bool) -> None:
    from uuct_sim.pipelines.running import count_jobs

    for name, frames in plan.sequences.items():
        print(f"{plan.folder / name}: {frames} frames")
    total = sum(plan.sequences.values())
    print(f"{len(plan.sequences)} sequences, {total:,} frames, of which {plan.frames_to_make:,} are still to make.")
    print(f"Disk: about {plan.bytes / 1e9:,.2f} GB, of {plan.free_bytes / 1e9:,.2f} GB free.", end="")
    print("" if plan.fits else " It does not fit.")
    cores = 1 if on_cluster else count_jobs(jobs)
    if plan.core_seconds:
        print(f"Time: about {plan.core_seconds / cores / 60:,.1f} minutes on {cores} of this machine's cores.")
    elif plan.frames_to_make:
        print("Time: it depends on the speed of your AirSim.")


@app.command()
def generate(
    suite: Annotated[str, typer.Argument(metavar="SUITE", help="A shipped suite's name, or a TOML file.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: out/SUITE]")] = None,
    plan: Annotated[bool, typer.Option("--plan", help="Only print what it would make, with time and disk.")] = False,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAMES", help="Only these sequences; * stands for any text.")
    ] = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler: tcp://HOST:PORT.")] = None,
    sim: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="builtin, or airsim://HOST:PORT once for each instance.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Any but 0 draws every sequence anew.")] = 0,
    frames: options.Frames = None,
    size: options.Size = None,
    people: options.People = None,
    settings: options.Settings = None,
    layers: options.Layers = "rgb,seg,depth",
    jobs: options.Jobs = None,
    timeout: options.Timeout = 60,
) -> None:
    """Capture every sequence of a suite, or continue them."""
    wanted: dict[str, Any] = {
        "only": only or (),
        "sim": sim or "builtin",
        "seed": seed,
        "frames": frames,
        "size": options.read_size(size),
        "people": people,
        "overrides": options.read_settings(settings),
        "layers": layers,
    }
    if plan:
        planned = uuct_sim.plan(suite, out, **wanted)
        _print_plan(planned, jobs, cluster is not None)
        raise typer.Exit(not planned.fits)
    sequences = uuct_sim.generate(suite, out, cluster=cluster, jobs=jobs, timeout=timeout, **wanted)
    from annotation import ATTRIBUTES

    counts = Counter(code for sequence in sequences for code in sequence.info.attributes)
    print(f"{sequences[0].path.parent}: {len(sequences)} sequences, {sum(map(len, sequences)):,} frames")
    print("Measured attributes:", ", ".join(f"{code} {counts[code]}" for code in ATTRIBUTES if counts[code]) or "none")


@app.command()
def check(path: options.Sequences, jobs: options.Jobs = None) -> None:
    """Verify a sequence or a dataset.

    Names each fault, and exits 1 if there is any.
    """
    faults = uuct_sim.check(path, jobs=jobs)
    for fault in faults:
        print(fault.problem)
    print(f"{path}: {len(faults) or 'no'} {'fault' if len(faults) == 1 else 'faults'}.")
    raise typer.Exit(bool(faults))
