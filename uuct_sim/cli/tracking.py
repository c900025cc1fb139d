"""Commands that run and score trackers."""

from pathlib import Path
from typing import Annotated

import typer

import uuct_sim
from uuct_sim.cli import options

app = typer.Typer()
Dataset = Annotated[
    Path, typer.Argument(metavar="PATH", help="A sequence or a folder of them: ours, OTB-style, or UAV123.")
]


@app.command()
def track(
    path: Dataset,
    tracker: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="static, centred, kcf, csrt, mosse, mil, spcf, spcf-deep, dimp-untrained, dimp, hymp, hymp-snapped, "
            "members, or your own as MODULE:CLASS or FILE.py:CLASS.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Receives NAME/SEQUENCE.txt.")],
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="For the results.  [default: the tracker's]")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="An argument for the tracker's constructor. May be repeated."),
    ] = None,
    again: Annotated[bool, typer.Option("--again", help="Replace earlier results instead of resuming.")] = False,
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds that the tracker may take over a frame.")] = 600,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Sequences at once.  [default: one a core]")] = None,
) -> None:
    """Run a tracker on each sequence, from its first box."""
    tracked = uuct_sim.track(
        path,
        out,
        tracker=tracker,
        name=name,
        options=options.read_settings(settings),
        again=again,
        timeout=timeout,
        jobs=jobs,
    )
    failed = len(tracked.failures)
    print(f"{tracked.folder}: {len(tracked.runs) - failed} tracked, {len(tracked.kept)} already done, {failed} failed")


@app.command()
def evaluate(
    path: Dataset,
    results: Annotated[Path, typer.Option(metavar="DIR", help="Holds TRACKER/SEQUENCE.txt.")],
    protocol: Annotated[
        str, typer.Option(metavar="got10k|pytracking", help="Whose rules to follow where the target is absent.")
    ] = "got10k",
    trackers: Annotated[
        list[str] | None, typer.Option("--tracker", metavar="NAME", help="Only this one. May be repeated.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="NAME", help="Show differences from this tracker.  [default: the best]")
    ] = None,
    json: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every score.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a row a tracker and attribute.")] = None,
    latex: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the tables for a paper.")] = None,
    plots: Annotated[Path | None, typer.Option(metavar="DIR", help="Draw success and precision plots.")] = None,
) -> None:
    """Score trackers, overall and by attribute."""
    from uuct_sim.evaluation.tables import as_terminal

    evaluation = uuct_sim.evaluate(
        path,
        results,
        protocol=protocol,
        trackers=trackers or (),
        against=against,
        json=json,
        csv=csv,
        latex=latex,
        plots=plots,
    )
    print(as_terminal(evaluation, against))
