"""Commands that run and score trackers."""

from pathlib import Path
from typing import Annotated

import typer

import uuct_sim

app = typer.Typer()
Dataset = Annotated[
    Path, typer.Argument(metavar="PATH", help="A sequence or a folder of them: ours, OTB-style, or UAV123.")
]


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
    """Score trackers: success AUC and precision, overall and by attribute."""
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
