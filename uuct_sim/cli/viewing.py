"""Commands for looking at a dataset."""

from pathlib import Path
from typing import Annotated

import typer

import uuct_sim
from uuct_sim.cli import options

app = typer.Typer()
Results = Annotated[Path | None, typer.Option(metavar="DIR", help="Trackers' results, as TRACKER/SEQUENCE.txt.")]
Trackers = Annotated[
    list[str] | None, typer.Option("--tracker", metavar="NAME", help="Only this one's results. May be repeated.")
]


@app.command()
def preview(
    path: options.Sequences,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE|DIR", help="An .mp4, or a folder.  [default: preview.mp4 in each sequence]"),
    ] = None,
    results: Results = None,
    trackers: Trackers = None,
    jobs: options.Jobs = None,
) -> None:
    """Write a video of every layer, with the boxes drawn."""
    for video in uuct_sim.preview(path, out, results=results, trackers=trackers or (), jobs=jobs):
        print(video)


@app.command()
def report(
    path: options.Sequences,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The site's folder.")],
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="[default: the suite's or folder's name]")] = None,
    results: Results = None,
    protocol: Annotated[str, typer.Option(metavar="got10k|pytracking", help="For scoring the results.")] = "got10k",
    trackers: Trackers = None,
    jobs: options.Jobs = None,
) -> None:
    """Write a static site for a dataset and trackers' scores."""
    chosen = trackers or ()
    print(uuct_sim.report(path, out, title=title, results=results, protocol=protocol, trackers=chosen, jobs=jobs))
