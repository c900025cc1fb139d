"""File names of the format, and writing a file so that it is either whole or not there."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

INFO = "sequence.json"
CAMERA = "camera.csv"
POSITIONS = "positions.csv"
CHECKSUMS = "checksums.csv"
TARGET = "groundtruth_rect.txt"
PEOPLE = "people.csv"
GROUPS = "groups.csv"
ABSENCE = "absence.csv"
PREVIEW = "preview.jpg"
SUITE = "suite.json"
DATASET_CHECKSUMS = "SHA256SUMS"
LABELS = (TARGET, PEOPLE, GROUPS, PREVIEW)
Layer = Literal["rgb", "seg", "depth"]
LAYERS: dict[Layer, tuple[str, str]] = {"rgb": ("img", "jpg"), "seg": ("seg", "png"), "depth": ("depth", "png")}
UNFINISHED_PREFIX = ".uuct-unfinished-"
LOCK = f"{UNFINISHED_PREFIX}lock"
JOURNAL = f"{UNFINISHED_PREFIX}journal"
_DESKTOP_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def frame_name(layer: Layer, index: int) -> str:
    """The path within a sequence of a frame's file. `index` counts from 0, and names from 1."""
    folder, extension = LAYERS[layer]
    return f"{folder}/{index + 1:06d}.{extension}"


def is_vacant(folder: Path) -> bool:
    """Whether nothing that anybody would miss is there."""
    if not folder.is_dir():
        return not folder.exists()
    return all(path.name in _DESKTOP_LITTER or path.name.startswith(UNFINISHED_PREFIX) for path in folder.iterdir())


def beside(path: Path) -> Path:
    """A fresh name under which to build `path`."""
    return path.with_name(f"{UNFINISHED_PREFIX}{uuid.uuid4().hex}{path.suffix}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only if the block ends well."""
    draft = beside(path)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
