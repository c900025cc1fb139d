"""A folder of label files for masks that lie elsewhere. `labels.json` says which masks."""

import hashlib
import json
from pathlib import Path
from typing import Any

from uuct_sim.errors import UuctError
from uuct_sim.storage import files

DESCRIPTION = "labels.json"


def _fingerprint(source: str) -> str:
    """Labels get shared, so they do not spell out a path on their maker's machine."""
    return hashlib.sha256(source.encode(errors="replace")).hexdigest()[:16]


def claim_label_folder(folder: Path, source: str) -> None:
    """Refuses a folder that holds anything but earlier labels for the masks at the path `source`."""
    if files.is_vacant(folder):
        return
    try:
        same = json.loads((folder / DESCRIPTION).read_bytes())["source"] == _fingerprint(source)
    except (OSError, ValueError, KeyError, TypeError):
        same = False
    if not same:
        raise UuctError(f"{folder} already holds something other than labels for these masks. Choose another --out.")


def describe_label_folder(folder: Path, facts: dict[str, Any]) -> None:
    with files.replacing(folder / DESCRIPTION) as draft:
        draft.write_text(
            json.dumps(facts | {"source": _fingerprint(facts["source"])}, indent=2) + "\n", "ascii", newline="\n"
        )
