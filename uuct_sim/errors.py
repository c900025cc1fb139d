"""The error that users see without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

NOT_UTF8 = (
    "is not UTF-8 text. Excel's \"Unicode Text\" and Windows PowerShell's > write UTF-16. Save it as UTF-8: in Excel "
    'as "CSV UTF-8", or in PowerShell with Out-File -Encoding utf8.'
)


class UuctError(Exception):
    """Something the user can mend. The message names the cause and the remedy in a line or two."""


def suggest(wrong: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or all of them when none is near."""
    names = list(known)
    nearest = get_close_matches(wrong.lower(), names, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."
