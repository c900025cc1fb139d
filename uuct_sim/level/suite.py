"""Suites: lists of levels and seeds that make a dataset. docs/datasets.md explains each key."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from uuct_sim.level import loader
from uuct_sim.level.loader import LARGEST_SEED, LevelSource
from uuct_sim.level.mistakes import naming_mistakes, parse_toml, warn_of_idle_keys
from uuct_sim.level.schema import LONGEST_SECONDS, Level
from uuct_sim.level.table import Table
from uuct_sim.randomness import generator

MOST_SEQUENCES = 10_000
LONGEST_NAME = 100
Seed = Annotated[int, Field(ge=0, le=LARGEST_SEED)]
Length = Annotated[int, Field(ge=1)]


class Entry(Table):
    level: str
    name: str = ""
    seed: Seed = 0
    count: int = Field(default=1, ge=1, le=MOST_SEQUENCES)
    seeds: list[Seed] = Field(default=[], min_length=1)
    frames: list[Length] = Field(default=[], min_length=1)
    set: dict[str, Any] = Field(default={})

    @model_validator(mode="before")
    @classmethod
    def _allow_one_length(cls, written: Any) -> Any:
        if isinstance(written, dict) and not isinstance(written.get("frames", []), list):
            return written | {"frames": [written["frames"]]}
        return written

    @model_validator(mode="after")
    def _check_lists(self) -> Self:
        if self.seeds and self.model_fields_set & {"seed", "count"}:
            raise ValueError("give seeds, or else seed and count, but not both.")
        if len(self.frames) not in (0, 1, len(self.all_seeds)):
            raise ValueError(f"frames has {len(self.frames)} lengths for {len(self.all_seeds)} seeds.")
        return self

    @property
    def all_seeds(self) -> Sequence[int]:
        return self.seeds or range(self.seed, self.seed + self.count)


class Sweep(Table):
    key: str
    values: list[Any] = Field(min_length=1)


class SuiteFile(Table):
    name: str
    description: str = ""
    split: Literal["train", "val", "test"] = "test"
    set: dict[str, Any] = Field(default={})
    sweep: Sweep | None = None
    sequence: list[Entry] = Field(min_length=1)


class Suite(NamedTuple):
    name: str
    split: Literal["train", "val", "test"]
    levels: dict[str, Level]  # by the name of each sequence


def load_suite(suite: LevelSource, *, seed: int = 0, overrides: Mapping[str, Any] | None = None) -> Suite:
    """Read a shipped suite by name, or a TOML file. Any `seed` but 0 draws every sequence anew."""
    name, text = loader.find_text(suite, "suite", loader.suites())
    seed, overrides = loader.checked_seed(seed), overrides or {}
    with naming_mistakes(f"Suite {suite}", SuiteFile):
        written = loader.lower_keys(parse_toml(text))
        if "sequence" not in written:
            raise ValueError("it has no [[sequence]]. A single level is made with uuct capture.")
        file = SuiteFile.model_validate({"name": name} | written)
        total = sum(len(entry.all_seeds) for entry in file.sequence) * (len(file.sweep.values) if file.sweep else 1)
        if total > MOST_SEQUENCES:
            raise ValueError(f"it has {total:,} sequences. The limit is {MOST_SEQUENCES:,}.")
        if file.sweep and any(f"{file.sweep.key.lower()}.".startswith(f"{key.lower()}.") for key in overrides):
            raise ValueError(f"it sweeps {file.sweep.key}, so that key cannot also be given as an option.")
        named = [one for entry in file.sequence for one in _expand(file, entry, Path(suite).parent, seed, overrides)]
        for folder, count in Counter(name.casefold() for name, _ in named).items():
            if count > 1:
                raise ValueError(f"{count} sequences would be named {folder}. Give each its own name or seed.")
            if len(folder) > LONGEST_NAME:
                raise ValueError(
                    f"the name {folder[:LONGEST_NAME]}... is too long. The limit is {LONGEST_NAME} characters."
                )
    levels = dict(named)
    warn_of_idle_keys(levels.values(), [*overrides, *([file.sweep.key] if file.sweep else [])])
    return Suite(file.name, file.split, levels)


def _expand(
    file: SuiteFile, entry: Entry, folder: Path, draw: int, overrides: Mapping[str, Any]
) -> Iterator[tuple[str, Level]]:
    source = entry.level if entry.level.lower() in loader.levels() else folder / entry.level
    for number, listed_seed in enumerate(entry.all_seeds):
        seed = int(generator(draw, "suite", listed_seed).integers(LARGEST_SEED)) if draw else listed_seed
        for suffix, swept in _sweep_settings(file.sweep):
            changes = _in_order(_dotted(file.set), _dotted(entry.set), swept, overrides)
            level = loader.draw_level(source, seed, changes)
            if entry.frames and "duration" not in map(str.lower, [*swept, *overrides]):
                frames, fps = entry.frames[number % len(entry.frames)], level.camera.fps
                if frames > LONGEST_SECONDS * fps:
                    raise ValueError(
                        f"frames is {frames:,}. At {fps} a second, the limit is {LONGEST_SECONDS * fps:,}."
                    )
                changes["duration"] = frames / fps
                level = loader.draw_level(source, seed, changes)
            yield loader.plain_name(f"{entry.name or level.name}-{seed}{suffix}"), level


def _sweep_settings(sweep: Sweep | None) -> Iterator[tuple[str, dict[str, Any]]]:
    """For each value, the end of its sequences' names and its change to the level."""
    if sweep is None:
        yield "", {}
        return
    for number, value in enumerate(sweep.values, 1):
        # A sign would vanish among the hyphens, and a list or a table has no short name.
        label = number if isinstance(value, list | dict) else re.sub("^-", "minus", str(value))
        yield f"-{sweep.key.lower().rsplit('.')[-1]}-{label}", {sweep.key: value}


def _dotted(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """TOML reads `uav.altitude = 30` as nested tables. As one key, it leaves the rest of `uav` alone."""
    keys: dict[str, Any] = {}
    for key, value in table.items():
        keys |= _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return keys


def _in_order(*changes: Mapping[str, Any]) -> dict[str, Any]:
    """A key that is given again moves to the end, so that it is also applied last."""
    merged: dict[str, Any] = {}
    for key, value in (item for some in changes for item in some.items()):
        merged.pop(key.lower(), None)
        merged[key.lower()] = value
    return merged
