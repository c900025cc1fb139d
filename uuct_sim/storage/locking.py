"""One run at a time in a folder. The system drops the lock when its process ends, however it ends."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from uuct_sim.errors import UuctError
from uuct_sim.storage import files


@contextmanager
def claimed(folder: Path, patience: float = 0) -> Iterator[None]:
    """Waits `patience` seconds for another run to leave. A folder made for this is removed if it stays empty."""
    made = [place for place in (folder, *folder.parents) if not place.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / files.LOCK)
    try:
        lock.acquire(patience)
    except Timeout:
        raise UuctError(f"Another run is using {folder}. Wait for it to end, or choose another --out.") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows will not, but there the release removes it
            (folder / files.LOCK).unlink()
        lock.release()
        with suppress(OSError):
            for place in made:
                place.rmdir()
