"""Text files that people may have saved again from an editor or a spreadsheet."""

from pathlib import Path

from uuct_sim.errors import UuctError

LARGEST_BYTES = 500_000_000


def read_text(path: Path) -> str:
    if not path.is_file():
        raise UuctError(f"{path} is missing.")
    if path.stat().st_size > LARGEST_BYTES:
        raise UuctError(f"{path} is too large: the limit is {LARGEST_BYTES:,} bytes.")
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise UuctError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    return text


def to_number(cell: str) -> float:
    """A comma in a cell that has already been split from the others can only be a decimal one."""
    return float(cell.strip().replace(",", ".").replace("\u2212", "-"))
