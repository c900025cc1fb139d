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
    format: Annotated[
        str, typer.Option(metavar="F", help="uuct, got10k, otb, vot, pysot, mot, coco, yolo or points.")
    ] = "uuct",
    split: Annotated[
        str | None, typer.Option(metavar="S", help="train, val or test.  [default: each sequence's own, or test]")
    ] = None,
    masks: Annotated[bool, typer.Option(help="For coco: masks as well as boxes.")] = True,
    copy: Annotated[bool, typer.Option("--copy", help="Copy frames even where they could be hard-linked.")] = False,
    jobs: options.Jobs = None,
) -> None:
    """Make or extend a dataset in another tool's format."""
    print(uuct_sim.export(path, out, format=format, split=split, masks=masks, copy=copy, jobs=jobs))
