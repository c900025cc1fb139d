"""Finds a level, applies the user's overrides, draws its ranges from the seed and checks it."""

import copy
import math
import operator
import os
import re
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from uuct_sim.errors import NOT_UTF8, UuctError, suggest
from uuct_sim.level.mistakes import naming_mistakes, parse_toml, warn_of_idle_keys
from uuct_sim.level.schema import Level
from uuct_sim.level.table import Draw, Pick
from uuct_sim.randomness import generator

LevelSource = str | os.PathLike[str]
LARGEST_FILE_BYTES = 1_000_000
LARGEST_SEED = 2**32 - 1


@cache
def _shipped(folder: str) -> dict[str, str]:
    files = sorted(resources.files("uuct_sim.shipped_levels").joinpath(folder).iterdir(), key=lambda file: file.name)
    return {Path(file.name).stem: file.read_text("utf-8") for file in files if file.name.endswith(".toml")}


def levels() -> dict[str, str]:
    """The TOML text of each shipped level, by name."""
    return dict(_shipped("."))


def suites() -> dict[str, str]:
    """The TOML text of each shipped suite, by name."""
    return dict(_shipped("suites"))


def plain_name(name: str) -> str:
    """Fit to be a folder's name."""
    return re.sub(r"[^\w.-]+", "-", name).strip(".-") or "level"


def checked_seed(seed: int) -> int:
    if not 0 <= operator.index(seed) <= LARGEST_SEED:
        raise UuctError(f"The seed must be from 0 to {LARGEST_SEED}, not {seed}.")
    return operator.index(seed)


def level_changes(
    size: tuple[int, int] | None, people: int | None, overrides: Mapping[str, Any] | None
) -> dict[str, Any]:
    """The options as dotted keys."""
    changes = dict(overrides or {})
    if size is not None:
        changes["camera.width"], changes["camera.height"] = size
    if people is not None:
        changes["crowd.people"] = people
    return changes


def load_level(
    level: LevelSource,
    *,
    seed: int = 0,
    size: tuple[int, int] | None = None,
    people: int | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Level:
    """Read a shipped level by name, or a TOML file. `overrides` maps dotted keys to values."""
    changes = level_changes(size, people, overrides)
    drawn = draw_level(level, seed, changes)
    warn_of_idle_keys([drawn], changes)
    return drawn


def draw_level(level: LevelSource, seed: int, changes: Mapping[str, Any]) -> Level:
    seed = checked_seed(seed)
    name, text = find_text(level, "level", levels())
    with naming_mistakes(f"Level {level}", Level):
        written = lower_keys(parse_toml(text))
        if not written:  # as `uuct levels MISTYPED > mine.toml` leaves it
            raise ValueError("the file sets nothing. Start from a copy of a shipped level: see uuct levels.")
        for key, value in changes.items():
            _override(written, key, lower_keys(value))
        if "sequence" in written:
            raise ValueError("this is a suite. Make it with uuct generate.")
        if "seed" in written:
            raise ValueError("'seed' is not a key of a level. Give it with --seed.")
        written = {"name": name, "seed": seed} | written
        # Both ends of every range are checked, so that a mistake does not wait for an unlucky seed.
        Level.model_validate(_with_draws(written, "", lambda key: 0))
        Level.model_validate(_with_draws(written, "", lambda key: 1))
        return Level.model_validate(_with_draws(written, "", lambda key: generator(seed, key).random()))


def find_text(source: LevelSource, kind: str, known: dict[str, str]) -> tuple[str, str]:
    """The name and text of a level or suite: one of those `known`, or a file."""
    path = Path(source)
    if isinstance(source, str) and source.lower() in known:
        return source.lower(), known[source.lower()]
    if not path.is_file():
        if path.name.lower() in levels() | suites() and path.name.lower() not in known:
            remedy = "a suite. Make it with uuct generate" if kind == "level" else "a level. Make it with uuct capture"
            raise UuctError(f"'{source}' is {remedy}.")
        if path.is_dir():
            raise UuctError(f"{path} is a folder. Give a {kind}'s name or its TOML file: see uuct levels.")
        raise UuctError(f"No {kind} or file is named '{source}'. {_nearest(path, known)}")
    if path.stat().st_size > LARGEST_FILE_BYTES:
        raise UuctError(f"{path} is too large for a {kind}: the limit is {LARGEST_FILE_BYTES:,} bytes.")
    try:
        return path.stem, path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise UuctError(f"{path} {NOT_UTF8}") from None


def _nearest(missing: Path, known: Iterable[str]) -> str:
    """A file of the user's with a name like it, as Notepad's mine.toml.txt, or else a shipped one."""
    files = {file.name: file for file in missing.parent.glob("*.toml*")}
    if alike := get_close_matches(f"{missing.stem}.toml", files, n=1, cutoff=0.8):
        return f"Did you mean '{files[alike[0]]}'?"
    if missing.suffix and missing.stem not in known:
        return f"It was looked for in {missing.parent.resolve()}."
    return suggest(missing.stem, known)


def lower_keys(value: Any) -> Any:
    """A copy in plain Python types, with keys in lower case."""
    if isinstance(value, Mapping):
        lowered = {key.lower(): lower_keys(item) for key, item in value.items()}
        if len(lowered) < len(value):
            raise ValueError(f"a key stands twice, in different letter case, among: {', '.join(value)}.")
        return lowered
    if isinstance(value, list | tuple):
        return [lower_keys(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else copy.copy(value)  # numpy's numbers, in sweeps


def _override(written: dict[str, Any], dotted_key: str, value: Any) -> None:
    *parents, last = dotted_key.lower().split(".")

    def slot(container: Any, part: str) -> str | int:
        if isinstance(container, dict):
            return part
        if isinstance(container, list) and part.isdecimal() and int(part) < len(container):
            return int(part)
        raise ValueError(f"cannot set {dotted_key}: there is no '{part}' there. Lists count from 0.")

    container: Any = written
    for part in parents:
        if isinstance(container, dict):
            container.setdefault(part, {})
        container = container[slot(container, part)]
    container[slot(container, last)] = value


def _with_draws(value: Any, key: str, share_for: Callable[[str], float]) -> Any:
    """Replace each [low, high] with a `Draw` and each list of words with a `Pick`, which the schema resolves."""
    if isinstance(value, dict):
        return {name: _with_draws(item, f"{key}.{name}", share_for) for name, item in value.items()}
    if not isinstance(value, list):
        return value
    if value and all(isinstance(word, str) for word in value) and not key.endswith((".do", ".timeline", ".path")):
        return Pick(value, share_for(key))
    if len(value) == 2 and all(type(end) in (int, float) for end in value):
        if key.rsplit(".")[-1].isdecimal() or key.endswith((".position", ".origin")):
            raise ValueError(f"{key[1:]}: write a point as {{x = {value[0]}, y = {value[1]}}}.")
        if not -math.inf < value[0] <= value[1] < math.inf:
            raise ValueError(f"{key[1:]}: a range is written [low, high], not {value}.")
        return Draw(value[0], value[1], share_for(key))
    return [_with_draws(item, f"{key}.{index}", share_for) for index, item in enumerate(value)]
