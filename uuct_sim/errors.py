"""The error that users see without a traceback."""

import errno
from collections.abc import Iterable
from difflib import get_close_matches

_REMEDIES: dict[int | None, str] = {
    errno.ENOSPC: "Free some space, and run the same command again.",
    errno.EDQUOT: "Free some space, and run the same command again.",
    errno.EACCES: "Change its permissions, or choose another place.",
    errno.EROFS: "Choose another place to write to.",
}


class UuctError(Exception):
    """Something the user can mend. The message names the cause and the remedy in a line or two."""


def describe_os_error(error: OSError) -> str:
    place = f": {error.filename}" if error.filename else ""
    return f"{error.strerror or error}{place}. {_REMEDIES.get(error.errno, '')}".strip()


def suggest(wrong: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or all of them when none is near."""
    names = list(known)
    nearest = get_close_matches(wrong.lower(), names, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."
