"""What every table of a level has in common: no unknown keys, ranges of numbers, and lists of words."""

from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic import BaseModel, ConfigDict, model_validator

from uuct_sim.errors import suggest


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


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        values = {}
        for key, value in written.items():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'. {suggest(key, cls.model_fields)}")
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
