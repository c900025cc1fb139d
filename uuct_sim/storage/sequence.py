"""Reads a stored sequence."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from annotation import Box
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.geometry import Pose
from uuct_sim.storage import files, tables
from uuct_sim.storage.images import read_image
from uuct_sim.storage.info import read_info

if TYPE_CHECKING:
    import pandas as pd  # on first use only, as in `tables`

PathLike = str | os.PathLike[str]
_MODES = {"rgb": ("RGB",), "seg": ("P", "L", "I;16"), "depth": ("I;16",)}
log = logging.getLogger(__name__)


class Sequence:
    """A sequence's folder. Here, unlike on disk, frames and boxes count from 0."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.info = read_info(self.path)

    def __len__(self) -> int:
        return self.info.frames

    def __repr__(self) -> str:
        return f"Sequence({str(self.path)!r})"

    @property
    def name(self) -> str:
        return Path(os.path.normpath(self.path.absolute())).name

    def rgb(self, index: int) -> Array:
        return self.stored("rgb", index)

    def ids(self, index: int) -> Array:
        return self.stored("seg", index)

    def depth(self, index: int) -> Array:
        """Metres along the optical axis; 0 for no surface."""
        return self.stored("depth", index) / np.float32(100)

    def boxes(self) -> list[Box | None]:
        """The target in each frame, or None while it is absent."""
        return tables.read_target(self.path / files.TARGET, len(self))

    def people(self) -> "pd.DataFrame":
        return tables.read_boxes(self.path / files.PEOPLE)

    def groups(self) -> "pd.DataFrame":
        return tables.read_boxes(self.path / files.GROUPS)

    def extents(self) -> "pd.DataFrame":
        """For each frame and id, what `Frame.extents` held."""
        if not self.info.has_extents:
            raise UuctError(f"{self.path} has no full boxes or head points. Only the built-in simulator gives them.")
        import pandas as pd

        return pd.concat(tables.read_extents(self.path / files.POSITIONS), ignore_index=True)

    def cameras(self) -> list[Pose]:
        _, places, quaternions = tables.read_camera(self.path / files.CAMERA, len(self))
        return list(map(Pose.from_quaternion, places, quaternions))

    def file_names(self) -> list[str]:
        """Every file that a finished capture leaves, as a path within the folder."""
        frames = [files.frame_name(layer, index) for layer in self.info.layers for index in range(len(self))]
        return [*frames, *self.info.tables, *self.info.label_files, files.INFO]

    def require_complete(self) -> None:
        if not self.info.complete:
            raise UuctError(
                f"The capture of {self.path} did not finish. Run the same capture or generate command again."
            )

    def stored(self, layer: files.Layer, index: int) -> Array:
        """The values in a frame's file."""
        if layer not in self.info.layers:
            raise UuctError(f"{self.path} was captured without the {layer} layer.")
        path = self.path / files.frame_name(layer, range(len(self))[index])
        return read_image(path, _MODES[layer], self.info.width, self.info.height)


def _sequence_folders(folder: Path) -> list[Path]:
    if (folder / files.INFO).exists():
        return [folder]
    return sorted(info.parent for info in folder.glob(f"[!.]*/{files.INFO}"))


def holds_sequences(folder: Path) -> bool:
    return bool(_sequence_folders(folder))


def find_sequences(path: PathLike) -> list[Sequence]:
    """The sequence at `path`, or those directly inside it."""
    warn_of_suites_inside(Path(path))
    return [Sequence(folder) for folder in _sequence_folders(Path(path)) or [Path(path)]]


def warn_of_suites_inside(folder: Path) -> None:
    """`out/` gathers both captures and suites, and the suites' sequences lie a level deeper."""
    for suite in sorted(folder.glob(f"[!.]*/{files.SUITE}")):
        log.warning("The suite in %s is left out. To use it, give that folder.", suite.parent)
