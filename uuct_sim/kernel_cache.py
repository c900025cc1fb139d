"""Finds numba a folder for compiled kernels where neither the package's nor the user's can be written.

That is usual in a container that runs as an unknown user, and numba would refuse to load any kernel there.
"""

import os
import sys
import tempfile
from pathlib import Path

from uuct_sim.errors import UuctError


def ensure_kernel_cache() -> None:
    """Call this before any kernel is defined. Worker processes inherit the choice."""
    if os.environ.get("NUMBA_CACHE_DIR") or os.access(Path(__file__).parent, os.W_OK) or _has_user_cache():
        return
    try:
        os.environ["NUMBA_CACHE_DIR"] = private_temporary_folder()
    except OSError:
        raise UuctError("No folder for compiled code can be written. Name one in NUMBA_CACHE_DIR.") from None
    if numba := sys.modules.get("numba"):  # it read its settings when the user's program imported it
        numba.config.reload_config()


def _has_user_cache() -> bool:
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "numba")
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):  # the latter for a user with no home at all
        return False
    return os.access(folder, os.W_OK)


def private_temporary_folder() -> str:
    """The same one each time. Kernels are code, so one that anybody else could have filled is passed over."""
    folder = Path(tempfile.gettempdir(), f"uuct-sim-kernels-{os.getuid()}")
    if not os.path.lexists(folder):
        folder.mkdir(0o700, exist_ok=True)
    found = folder.lstat()
    is_private = found.st_uid == os.getuid() and not found.st_mode & 0o077
    return str(folder) if is_private else tempfile.mkdtemp(prefix=f"{folder.name}-")
