"""Reads comma-separated numbers a chunk at a time, also after a spreadsheet has saved them again."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.storage.text import opened_text

_CHUNK_ROWS = 50_000
_LARGEST_VALUE = 1e12


def read_numbers(
    path: Path, columns: list[str], whole: bool = False, may_be_empty: Collection[str] = (), has_header: bool = True
) -> Iterator[Array]:
    """At least one chunk, with the `columns` in that order. A header may name others too. An empty cell is NaN."""
    required = np.array([name not in may_be_empty for name in columns])
    with opened_text(path) as file:
        rows = filter(str.strip, file)
        try:
            places = _places(next(rows, ""), columns) if has_header else None
            yield np.zeros((0, len(columns)), np.int64 if whole else float)
            while lines := list(islice(rows, _CHUNK_ROWS)):
                yield _checked(_parse(lines, places, whole), required, whole)
        except UnicodeDecodeError:  # a ValueError too, which `opened_text` explains
            raise
        except ValueError as error:
            cause = str(error).partition(" at row")[0]  # numpy counts from the start of a chunk
            raise UuctError(f"{path} is not a comma-separated table of {','.join(columns)} ({cause}).") from None


def _places(header: str, columns: list[str]) -> list[int]:
    names = [name.strip(' "\n') for name in header.split(",")]
    if lacking := [name for name in columns if name not in names]:
        raise ValueError(f"it has no column {lacking[0]}")
    return list(map(names.index, columns))


def _parse(lines: list[str], places: list[int] | None, whole: bool) -> Array:
    load = partial(np.loadtxt, comments=None, delimiter=",", usecols=places, ndmin=2, quotechar='"')
    as_integers = whole and _only_integers("".join(lines))
    try:
        return load(lines, np.int64 if as_integers else float)
    except ValueError:  # few chunks have an empty cell, and allowing for them takes twice as long
        return load(_filled(lines))


def _only_integers(text: str) -> bool:
    """They are read twice as fast, but numpy before 2.3 would take 1.5, 1e-3 or nan for one."""
    return not any(mark in text for mark in ".eEnN")


def _filled(lines: list[str]) -> list[str]:
    """With nan in each empty cell."""
    text = "".join(["\n", *lines, "\n"]).replace('""', "").replace("\n,", "\nnan,").replace(",\n", ",nan\n")
    return text.replace(",,", ",nan,").replace(",,", ",nan,").split("\n")  # twice, since the pairs overlap


def _checked(chunk: Array, required: Array, whole: bool) -> Array:
    if chunk.shape[1] != len(required):
        raise ValueError(f"it has {chunk.shape[1]} columns")
    if (empty := np.isnan(chunk)).any():
        kept = ~empty.all(axis=1)  # a spreadsheet writes a blank row as commas
        if (empty[kept] & required).any():
            raise ValueError("a value is missing")
        chunk = chunk[kept]
    if ((chunk > _LARGEST_VALUE) | (chunk < -_LARGEST_VALUE)).any():
        raise ValueError(f"a value is over {_LARGEST_VALUE:g}")
    if whole and (chunk != np.rint(chunk)).any():
        raise ValueError("a value is not a whole number")
    return chunk.astype(np.int64, copy=False) if whole else chunk
