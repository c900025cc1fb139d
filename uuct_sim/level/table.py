"""What every table of a level has in common: no unknown keys, ranges of numbers, and lists of words."""

import reprlib
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic import BaseModel, ConfigDict, model_validator

from uuct_sim.errors import suggest


class UnknownKey(ValueError):
    def __init__(self, key: str, known: Iterable[str]) -> None:
        super().__init__(f"unknown key '{key}'. {suggest(key, known)}")
        self.key = key


class Draw(NamedTuple):
    """A range written as [low, high], and how far along it the seed's draw lies."""

    low: float
    high: float
    share: float

    def real(self) -> float:
        return min(max(round(self.low + self.share * (self.high - self.low), 3), self.low), self.high)

    def whole(self) -> float:
        return min(self.low + int(self.share * (self.high - self.low + 1)), self.high)


class Pick(NamedTuple):
    """Words written as a list, and how far along it the seed's draw lies."""

    words: list[str]
    share: float

    def word(self, key: str, allowed: tuple[str, ...]) -> str:
        for word in self.words:
            if word.lower() not in allowed:
                raise ValueError(f"{key} cannot be '{word}'. {suggest(word, allowed)}")
        return self.words[min(int(self.share * len(self.words)), len(self.words) - 1)]


def _words(kind: Any) -> tuple[str, ...]:
    """Those that a key of this type may be."""
    if get_origin(kind) is Literal:
        return get_args(kind)
    return tuple(word for part in get_args(kind) if get_origin(part) is Literal for word in get_args(part))


def _tables(kind: Any) -> Iterator[type["Table"]]:
    """Those that a key of this type may be, or hold a list of."""
    if isinstance(kind, type) and issubclass(kind, Table):
        yield kind
    for part in get_args(kind):
        yield from _tables(part)


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    @classmethod
    def places_of(cls, key: str) -> list[str]:
        """Every dotted key that ends in this one."""
        places = [key] if key in cls.model_fields else []
        for name, field in cls.model_fields.items():
            prefix = f"{name}.0" if get_origin(field.annotation) is list else name
            places += [f"{prefix}.{place}" for table in _tables(field.annotation) for place in table.places_of(key)]
        return list(dict.fromkeys(places))

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, written: Any) -> Any:
        if isinstance(written, cls):
            return written
        if not isinstance(written, dict):
            raise ValueError(f"{reprlib.repr(written)} is not a table of keys: {', '.join(cls.model_fields)}.")
        values = {}
        for key, value in written.items():
            if key not in cls.model_fields:
                raise UnknownKey(key, cls.model_fields)
            kind = cls.model_fields[key].annotation
            if isinstance(value, Draw):
                value = value.whole() if kind is int else value.real()
            if isinstance(value, Pick):
                value = value.word(key, _words(kind)) if _words(kind) else value.words
            if kind is int and isinstance(value, float) and value.is_integer():
                value = int(value)
            if isinstance(value, str) and get_origin(kind) is Literal:
                value = value.lower()
            values[key] = value
        return values
