"""The command that trains trackers."""

from pathlib import Path
from typing import Annotated

import typer

import uuct_sim
from uuct_sim.cli import options

app = typer.Typer()


@app.command()
def train(
    tracker: Annotated[str, typer.Argument(metavar="TRACKER", help="dimp, hymp or members.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the weights and the video.  [default: ~/.cache/uuct-sim]")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="A few minutes' training, to try things out.")] = False,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one size, as in dimp_steps=20000.")
    ] = None,
    backbone: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A ResNet's hub name or folder.  [default: timm/resnet18.tv_in1k]"),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides the first weights and the order of lessons.")] = 0,
    device: Annotated[str, typer.Option(metavar="cpu|cuda", help="Any torch device.")] = "cpu",
    jobs: options.Jobs = None,
) -> None:
    """Train a tracker on video that it renders, or continue."""
    changes = options.read_settings(settings)
    print(
        uuct_sim.train(
            tracker, out, quick=quick, options=changes, backbone=backbone, seed=seed, device=device, jobs=jobs
        )
    )
