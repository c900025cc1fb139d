"""Options that several commands share, and reading their text."""

import re
import tomllib
from datetime import date, time
from pathlib import Path
from typing import Annotated, Any

import typer

from uuct_sim.errors import UuctError

LevelName = Annotated[str, typer.Argument(metavar="LEVEL", help="A shipped level's name, or a TOML file.")]
Sequences = Annotated[Path, typer.Argument(metavar="PATH", help="A sequence, or a folder of sequences.")]
Seed = Annotated[int, typer.Option(metavar="N", help="Decides the people, the ground and every range.")]
Frames = Annotated[int | None, typer.Option(metavar="N", help="Only the first N frames.")]
Layers = Annotated[str, typer.Option(metavar="LIST", help="The layers to store.")]
Size = Annotated[str | None, typer.Option(metavar="WxH", help="Image size. The field of view is kept.")]
People = Annotated[int | None, typer.Option(metavar="N", help="People in the crowd.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A level's key, as in uav.altitude=30. May be repeated."),
]
Timeout = Annotated[float, typer.Option(metavar="S", help="Seconds that AirSim may take over one call.")]
Colours = Annotated[
    list[str] | None, typer.Option("--color", metavar="R,G,B", help="A colour of people in the masks. May be repeated.")
]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Workers.  [default: one a core]")]


def read_size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"\s*(\d{1,12})\s*[xX\u00d7]\s*(\d{1,12})\s*", text)):
        raise UuctError(f"--size takes WIDTHxHEIGHT, as in 1280x720, not '{text}'.")
    return int(match[1]), int(match[2])


def read_point(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise UuctError(f"--target takes a pixel as X,Y, as in 640,360, not '{text}'.") from None
    return x, y


def read_colours(texts: list[str] | None) -> list[tuple[int, int, int]]:
    colours = []
    for text in texts or []:
        if not (match := re.fullmatch(r"[\s(\[]*(\d{1,9})[,\s]+(\d{1,9})[,\s]+(\d{1,9})[\s)\]]*", text)):
            raise UuctError(f"--color takes R,G,B, as in 153,108,6, not '{text}'.")
        colours.append((int(match[1]), int(match[2]), int(match[3])))
    return colours


def read_settings(settings: list[str] | None) -> dict[str, Any]:
    overrides = {}
    for setting in settings or []:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not (key and equals):
            raise UuctError(f"--set takes KEY=VALUE, not '{setting}'.")
        overrides[key] = _read_value(value)
    return overrides


def _read_value(text: str) -> Any:
    """As TOML, which lacks Python's False and .5. As a word, False would count as true."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if re.fullmatch(r"[+-]?(\d+\.|\.\d+)", text):
        return float(text)
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text  # a word needs no quotes
    return text if isinstance(value, date | time) else value  # settings are stored as JSON, which has neither
