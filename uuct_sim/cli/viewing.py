"""Commands for looking at a dataset."""

from pathlib import Path
from typing import Annotated

import typer

import uuct_sim
from uuct_sim.cli import options

app = typer.Typer()


@app.command()
def preview(
    path: options.Sequences,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE|DIR", help="An .mp4, or a folder.  [default: preview.mp4 in each sequence]"),
    ] = None,
    jobs: options.Jobs = None,
) -> None:
    """Write a video of RGB, segmentation and depth, with the boxes drawn."""
    for video in uuct_sim.preview(path, out, jobs=jobs):
        print(video)


@app.command()
def report(
    path: options.Sequences,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The site's folder.")],
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="[default: the suite's or folder's name]")] = None,
    jobs: options.Jobs = None,
) -> None:
    """Write a static site with a dataset's tables, plots and videos."""
    print(uuct_sim.report(path, out, title=title, jobs=jobs))
