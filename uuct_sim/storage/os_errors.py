"""The system's refusal to read or write, as a message for the user."""

import errno
from pathlib import Path

from uuct_sim.storage.files import UNFINISHED_PREFIX

_REMEDIES: dict[int | None, str] = {
    errno.ENOSPC: "Free some space, and run the same command again.",
    errno.EDQUOT: "Free some space, and run the same command again.",
    errno.EACCES: "Change its permissions, or choose another place.",
    errno.EROFS: "Choose another place to write to.",
}


def describe_os_error(error: OSError) -> str:
    place = f": {_known_to_user(error)}" if error.filename else ""
    return f"{error.strerror or error}{place}. {_REMEDIES.get(error.errno, '')}".strip()


def _known_to_user(error: OSError) -> str:
    """A draft or a lock is gone by now. What refused it is its destination, or else the folder that it was to be in."""
    paths = [str(path) for path in (error.filename, error.filename2) if path]
    if UNFINISHED_PREFIX not in paths[0]:
        return paths[0]
    return str(Path(paths[-1].partition(UNFINISHED_PREFIX)[0]))
