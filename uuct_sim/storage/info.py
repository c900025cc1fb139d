"""`sequence.json`."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from annotation import Rule
from uuct_sim.errors import UuctError
from uuct_sim.frame import Positions
from uuct_sim.geometry import Intrinsics
from uuct_sim.storage import files

FORMAT_VERSION = 1
MOST_FRAMES = 999_999
Split = Literal["train", "val", "test"]


class Identity(BaseModel):
    id: int
    name: str  # of the actor
    role: Literal["crowd", "bystander"] = "crowd"


class AnnotationSettings(BaseModel):
    fit: str = Rule.fit
    split_gap: float = Rule.split_gap
    merge_gap: float = Rule.merge_gap
    target: tuple[float, float] | None = None  # 1-based, like every pixel position on disk


class SequenceInfo(BaseModel):
    model_config = ConfigDict(extra="allow")  # what users add survives annotation

    format_version: int = FORMAT_VERSION
    complete: bool
    frames: int = Field(ge=1, le=MOST_FRAMES)
    fps: int | float = Field(gt=0)
    width: int = Field(ge=1)
    height: int = Field(ge=1)
    intrinsics: Intrinsics | None
    attributes: list[str] = []
    layers: list[files.Layer]
    segmentation: Literal["each", "shared"]
    positions: Positions = "simulator"
    has_camera: bool = True
    has_checksums: bool = False
    has_extents: bool = False
    repeated_frames: int = 0
    simulator: str
    seed: int | None
    suite: str | None = None
    split: Split | None = None
    versions: dict[str, str]
    annotation: AnnotationSettings = AnnotationSettings()
    level: dict[str, Any]
    people: list[Identity]

    @property
    def has_ids(self) -> bool:
        return self.segmentation == "each"

    @property
    def has_whole_people(self) -> bool:
        """Whether each visible person can be matched with their full box and head."""
        return self.has_extents and self.has_ids

    @property
    def label_files(self) -> list[str]:
        """Those that annotation writes."""
        return [*files.LABELS, *[files.ABSENCE] * self.has_whole_people]

    @property
    def tables(self) -> list[str]:
        """The tables that its capture wrote, and that annotation leaves alone."""
        kept = {
            files.CAMERA: self.has_camera,
            files.POSITIONS: self.positions != "none",
            files.CHECKSUMS: self.has_checksums,
        }
        return [name for name, there in kept.items() if there]


def read_info(folder: Path) -> SequenceInfo:
    path = folder / files.INFO
    if not path.is_file():
        cause = f"it has no {files.INFO}" if folder.is_dir() else "there is no such folder"
        raise UuctError(f"{folder} is not a UUCT sequence: {cause}.")
    try:
        written = json.loads(path.read_bytes())
        if written["format_version"] != FORMAT_VERSION:
            raise UuctError(
                f"{folder} is in format version {written['format_version']}, and this uuct-sim reads "
                f"version {FORMAT_VERSION}. Upgrade uuct-sim."
            )
        return SequenceInfo.model_validate(written)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except ValueError as error:
        cause = str(error)
    except (KeyError, TypeError):
        cause = "it has no format_version"
    raise UuctError(f"{path} does not describe a UUCT sequence ({cause}).")


def write_info(folder: Path, info: SequenceInfo) -> None:
    with files.replacing(folder / files.INFO) as draft:
        draft.write_text(info.model_dump_json(indent=2) + "\n", "utf-8", newline="\n")
