"""Says in one line what is wrong with a level or suite."""

import logging
import re
import reprlib
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from uuct_sim.errors import UuctError, suggest
from uuct_sim.level.schema import Level
from uuct_sim.level.table import Table, UnknownKey

LONGEST_QUOTE = 100
log = logging.getLogger(__name__)


@contextmanager
def naming_mistakes(title: str, root: type[Table]) -> Iterator[None]:
    """`title` names the file, and `root` is its schema."""
    try:
        yield
    except ValidationError as error:
        raise UuctError(f"{title}: {_explain(error.errors()[0], root)}") from None
    except RecursionError:
        raise UuctError(f"{title}: its lists or tables are nested too deeply.") from None
    except (ValueError, UuctError) as error:
        raise UuctError(f"{title}: {error}") from None


def parse_toml(text: str) -> dict[str, Any]:
    """A failure quotes its line in ASCII, which shows up curly quotes and odd spaces."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1 if number else -1].strip()[:LONGEST_QUOTE]
        quote = f": {line!a}" if line else ""
        hint = ' Words need "straight quotes", except true and false.' if "Invalid value (at line" in str(error) else ""
        raise ValueError(f"not valid TOML. {error}{quote}.{hint}") from None


def warn_of_idle_keys(levels: Iterable[Level], keys: Iterable[str]) -> None:
    """A sweep over such a key would give the same sequence under several names."""
    changed = {key.lower() for key in keys}
    idle = {key: condition for level in levels for key, condition in level.idle_keys.items() if key in changed}
    for key, condition in idle.items():
        log.warning("%s has no effect %s.", key, condition)


def _explain(error: ErrorDetails, root: type[Table]) -> str:
    place = list(error["loc"])
    if place[:2] == ["crowd", "timeline"] and len(place) > 3:
        del place[3]  # pydantic names the event's verb here
    key, context, given = ".".join(map(str, place)), error.get("ctx", {}), reprlib.repr(error["input"])
    match error["type"]:
        case "value_error":
            cause = context["error"]
            if isinstance(cause, UnknownKey) and (hint := _right_place(cause.key, key, root)):
                cause = f"'{cause.key}' does not belong here. {hint}"
            return f"{key}: {cause}" if key else str(cause)
        case "union_tag_invalid":
            verbs = context["expected_tags"].replace("'", "").split(", ")
            return f"{key}.do: unknown action '{context['tag']}'. {suggest(context['tag'], verbs)}"
        case "union_tag_not_found":
            return f"{key}.do is missing."
        case "missing":
            return f"{key} is missing."
        case "too_short":
            return f"{key} is empty."
        case "too_long":
            return f"{key} has {len(error['input']):,} entries. The limit is {context['max_length']:,}."
        case "list_type" if isinstance(error["input"], dict):
            return f"{key} is a list. Head each of its entries with double brackets: [[{key}]]."
        case "float_type" | "int_type" if isinstance(error["input"], list) and root is Level:
            return f"{key} is a number or [low, high], not {given}. To try several values, give a suite a [sweep]."
        case "model_attributes_type":
            return f"{key} should be a table, not {given}."
    return f"{key} {error['msg'].removeprefix('Input ')}, not {given}."


def _right_place(key: str, table: str, root: type[Table]) -> str | None:
    """Where the schema does have a key that was written in `table`."""
    here = re.sub(r"\.\d+", ".0", f"{table}.{key}")
    places = [place for place in root.places_of(key) if place != here]
    if key in places:
        return "It goes at the top of the file, above the first [table]."
    if places:
        return f"Did you mean {' or '.join(places)}?"
    if root is not Level and table != "sweep" and Level.places_of(key):
        return "A level's keys go under set, as in set.uav.altitude = 30."
    return None
