"""The command that exports a dataset."""

from pathlib import Path
from typing import Annotated

import typer

import uuct_sim
from uuct_sim.cli import options

app = typer.Typer()


@app.command()
def export(
    path: options.Sequences,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The dataset's folder.")],
    format: Annotated[str, typer.Option(metavar="F", help="The dataset's format.")] = "uuct",
) -> None:
    """Copy sequences into a self-contained dataset."""
    print(uuct_sim.export(path, out, format=format))
