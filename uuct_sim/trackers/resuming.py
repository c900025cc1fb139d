"""Decides which results already in a folder may stand."""

from pathlib import Path
from typing import Any

from uuct_sim.errors import UuctError
from uuct_sim.storage.box_files import read_rows
from uuct_sim.storage.clips import Clip
from uuct_sim.storage.results import Run, boxes_path, find_boxes, read_run, run_path

_SETTINGS = {"tracker": "another tracker", "options": "other options", "code": "other code"}


def needs_tracking(folder: Path, clip: Clip, settings: dict[str, Any], again: bool) -> bool:
    """Raises rather than reuse, or replace unasked, what another run left."""
    path = boxes_path(folder, clip.name)
    for found in find_boxes(folder, clip):
        if not run_path(folder, found.stem).exists():
            raise UuctError(f"{found} was not written by uuct track. Move it, or choose another --out or --name.")
    if again or not path.exists():
        return True
    try:
        rows = read_rows(path, len(clip))
    except UuctError:  # cut short, or of a sequence with another length
        rows = None
    run = read_run(path)
    assert run is not None
    if rows is not None and not run.describes(rows):
        cause = "has been changed since it was tracked"
    elif not run.failure and (other := _difference(run, clip, settings)):
        cause = f"was tracked with {other}"
    else:
        return rows is None or run.failure is not None
    raise UuctError(f"{path} {cause}. Add --again to replace such results, or choose another --out or --name.")


def _difference(run: Run, clip: Clip, settings: dict[str, Any]) -> str | None:
    for key, value in settings.items():
        if run.settings.get(key) != value:
            return _SETTINGS.get(key, "other weights or libraries")
    return run.other_input(clip) or ("other frames" if run.sizes_digest != clip.sizes_digest else None)
