"""Commands for working with AirSim, or in its place."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import uuct_sim
from uuct_sim.cli import options

app = typer.Typer()


@app.command()
def serve(
    level: options.LevelName,
    crowd: Annotated[
        str, typer.Option(metavar="own|posed", help="People walk the level, or wait to be posed.")
    ] = "own",
    host: Annotated[str, typer.Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", help="0 takes any free port.")] = 41451,
    seed: options.Seed = 0,
    size: options.Size = None,
    people: options.People = None,
    settings: options.Settings = None,
) -> None:
    """Serve the built-in world on AirSim's protocol, until Ctrl-C."""
    server = uuct_sim.serve(
        level,
        crowd=crowd,
        host=host,
        port=port,
        seed=seed,
        size=options.read_size(size),
        people=people,
        overrides=options.read_settings(settings),
    )
    with server:
        print(server.url, flush=True)
        print(f"Serving {level}. Ctrl-C stops it.", file=sys.stderr)
        server.wait()


@app.command("settings")
def write_settings(
    level: options.LevelName,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="[default: print them]")] = None,
    port: Annotated[int, typer.Option(metavar="N", help="For AirSim to listen on.")] = 41451,
    size: options.Size = None,
    settings: options.Settings = None,
) -> None:
    """Write the settings.json that AirSim needs for a level."""
    overrides = options.read_settings(settings)
    text = uuct_sim.settings(level, out, port=port, size=options.read_size(size), overrides=overrides)
    print(out or text.rstrip())


@app.command()
def doctor(
    level: options.LevelName,
    sim: Annotated[str, typer.Option(metavar="URL", help="The simulator.")] = "airsim://127.0.0.1:41451",
    seed: options.Seed = 0,
    size: options.Size = None,
    people: options.People = None,
    settings: options.Settings = None,
    timeout: options.Timeout = 60,
) -> None:
    """Check a running simulator against a level.

    Says how to mend each failure, and exits 1 if there is any.
    """
    overrides = options.read_settings(settings)
    findings = uuct_sim.doctor(
        level, sim=sim, seed=seed, size=options.read_size(size), people=people, overrides=overrides, timeout=timeout
    )
    for point, status, detail in findings:
        print(f"{status:8} {point}: {detail}")
    raise typer.Exit(any(finding.status == "failed" for finding in findings))
