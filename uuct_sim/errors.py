"""The error that users see without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UuctError(Exception):
    """Something the user can mend. The message names the cause and the remedy in a line or two."""


def suggest(wrong: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or all of them when none is near."""
    names = list(known)
    nearest = get_close_matches(wrong.lower(), names, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."
