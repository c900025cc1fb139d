"""The list of commands, and those that make one sequence. Results go to stdout, and progress to stderr."""

import tomllib
from pathlib import Path
from typing import Annotated

import typer

import uuct_sim
from uuct_sim.cli import airsim, datasets, exporting, options, tracking, training, viewing
from uuct_sim.errors import UuctError, suggest

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for more in (datasets, exporting, viewing, tracking, training, airsim):
    app.add_typer(more.app)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"uuct-sim {uuct_sim.__version__}")
        raise typer.Exit


def _print_summary(path: Path, frames: int, attributes: list[str]) -> None:
    print(f"{path}: {frames} frames, attributes: {' '.join(attributes) or 'none'}")


@app.callback()
def root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Make drone crowd-tracking datasets with exact group boxes, and score trackers on them."""


@app.command()
def levels(name: Annotated[str | None, typer.Argument(metavar="NAME", help="The one to print.")] = None) -> None:
    """List the shipped levels and suites, or print one to copy."""
    shipped = uuct_sim.levels() | uuct_sim.suites()
    if name is None:
        for level, text in shipped.items():
            written = tomllib.loads(text)
            print(f"{level:15}{'Suite: ' if 'sequence' in written else ''}{written['description']}")
    elif name.lower() in shipped:
        print(shipped[name.lower()], end="")
    else:
        raise UuctError(f"No shipped level or suite is named '{name}'. {suggest(name, shipped)}")


@app.command()
def capture(
    level: options.LevelName,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: out/LEVEL-SEED]")] = None,
    sim: Annotated[str, typer.Option(metavar="URL", help="builtin, or airsim://HOST:PORT.")] = "builtin",
    seed: options.Seed = 0,
    frames: options.Frames = None,
    size: options.Size = None,
    people: options.People = None,
    settings: options.Settings = None,
    layers: options.Layers = "rgb,seg,depth",
    jobs: options.Jobs = None,
    timeout: options.Timeout = 60,
) -> None:
    """Fly over a level's crowd and write one annotated sequence."""
    sequence = uuct_sim.capture(
        level,
        out,
        sim=sim,
        seed=seed,
        frames=frames,
        size=options.read_size(size),
        people=people,
        overrides=options.read_settings(settings),
        layers=layers,
        timeout=timeout,
        jobs=jobs,
    )
    _print_summary(sequence.path, len(sequence), sequence.info.attributes)


@app.command()
def annotate(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A sequence, a folder of them, or a folder of masks.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the label files.  [default: a sequence's own]")
    ] = None,
    colours: options.Colours = None,
    target: Annotated[str | None, typer.Option(metavar="X,Y", help="Start with the group nearest this pixel.")] = None,
    fit: Annotated[str | None, typer.Option(metavar="cover|balanced", help="How a group's box is fitted.")] = None,
    split_gap: Annotated[float | None, typer.Option(metavar="G", help="Person sizes that split a group.")] = None,
    merge_gap: Annotated[float | None, typer.Option(metavar="G", help="Person sizes that merge groups.")] = None,
    fps: Annotated[float | None, typer.Option(metavar="N", help="Of a folder of masks.  [default: 30]")] = None,
    compare: Annotated[Path | None, typer.Option(metavar="BOXES", help="Drawn boxes: a file, or a folder.")] = None,
    jobs: options.Jobs = None,
) -> None:
    """Regenerate ground truth from stored segmentation.

    A setting that is not given stays as a sequence has it: at first the largest group, cover, 3 and 2.
    """
    results = uuct_sim.annotate(
        path,
        out,
        colors=options.read_colours(colours),
        target=options.read_point(target),
        fit=fit,
        split_gap=split_gap,
        merge_gap=merge_gap,
        fps=fps,
        compare=compare,
        jobs=jobs,
    )
    for labels in results:
        _print_summary(labels.path or path, len(labels.boxes), labels.attributes)
    if compare is not None:
        print(uuct_sim.overlap_report(results))


@app.command("import")
def import_recording(
    recording: Annotated[Path, typer.Argument(metavar="RECORDING", help="The folder with airsim_rec.txt.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The sequence's folder.")],
    colours: options.Colours = None,
    fps: Annotated[float, typer.Option(metavar="N", help="The rate to resample to.")] = 30,
    settings: Annotated[
        Path | None, typer.Option(metavar="FILE", help="AirSim's settings.json, for the camera.")
    ] = None,
    camera: Annotated[str | None, typer.Option(metavar="NAME", help="Where several were recorded.")] = None,
    jobs: options.Jobs = None,
) -> None:
    """Make an annotated sequence from an AirSim recording."""
    sequence = uuct_sim.import_recording(
        recording, out, colors=options.read_colours(colours), fps=fps, settings=settings, camera=camera, jobs=jobs
    )
    _print_summary(sequence.path, len(sequence), sequence.info.attributes)
