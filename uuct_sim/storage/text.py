"""Text files that people may have saved again from an editor or a spreadsheet."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from uuct_sim.errors import NOT_UTF8, UuctError

LARGEST_BYTES = 250_000_000
MOST_LINES = 2_000_000  # twice the frames of the longest sequence
LONGEST_LINE = 10_000  # characters


def require_file(path: Path, largest: int) -> None:
    if not path.is_file():
        raise UuctError(f"{path} is missing.")
    if path.stat().st_size > largest:
        raise UuctError(f"{path} is too large: the limit is {largest:,} bytes.")


@contextmanager
def opened_text(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except FileNotFoundError:
        raise UuctError(f"{path} is missing.") from None
    except UnicodeDecodeError:
        raise UuctError(f"{path} {NOT_UTF8}") from None


def read_text(path: Path, largest: int = LARGEST_BYTES) -> str:
    require_file(path, largest)
    with opened_text(path) as file:
        text = file.read()
    if "\0" in text:
        raise UuctError(f"{path} {NOT_UTF8}")
    return text


def read_lines(path: Path) -> list[str]:
    lines = read_text(path).removesuffix("\n").split("\n", MOST_LINES)
    if len(lines) > MOST_LINES:
        raise UuctError(f"{path} has too many lines: the limit is {MOST_LINES:,}.")
    if len(longest := max(lines, key=len)) > LONGEST_LINE:
        raise UuctError(f"{path}, line {lines.index(longest) + 1}: too long. The limit is {LONGEST_LINE:,} characters.")
    return lines


def to_number(cell: str) -> float:
    """A comma in a cell that has already been split from the others can only be a decimal one."""
    return float(cell.strip().replace(",", ".").replace("\u2212", "-"))
