"""`sequence.json`."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from annotation import Rule
from uuct_sim.errors import UuctError
from uuct_sim.frame import Positions
from uuct_sim.geometry import Intrinsics
from uuct_sim.storage import files
from uuct_sim.storage.decoding import MOST_PIXELS
from uuct_sim.storage.json_files import read_json, write_json

FORMAT_VERSION = 1
MOST_FRAMES = 999_999
HIGHEST_PERSON = 999_999  # people who share a colour are numbered too, as a map spawns them
LOWEST_FPS, HIGHEST_FPS = 0.001, 1000
USUAL_FPS = 30  # assumed where nothing states a rate
MOST_ATTRIBUTES = 100
Split = Literal["train", "val", "test"]


def check_fps(fps: float) -> float:
    if not LOWEST_FPS <= fps <= HIGHEST_FPS:
        raise UuctError(f"--fps must be from {LOWEST_FPS} to {HIGHEST_FPS}, not {fps:g}.")
    return int(fps) if fps == int(fps) else float(fps)


def _one_line(text: str) -> str:
    """Exports write it among lines that name files."""
    if not text.isprintable():
        raise ValueError("it must be one line of printable text")
    return text


class Identity(BaseModel):
    id: int = Field(ge=1, le=HIGHEST_PERSON)
    name: str  # of the actor
    role: Literal["crowd", "bystander"] = "crowd"


class AnnotationSettings(BaseModel):
    fit: str = Rule.fit
    split_gap: float = Rule.split_gap
    merge_gap: float = Rule.merge_gap
    target: tuple[float, float] | None = None  # 1-based, like every pixel position on disk


class _Versioned(BaseModel):
    format_version: int = Field(ge=1)


class SequenceInfo(BaseModel):
    model_config = ConfigDict(extra="allow", allow_inf_nan=False)  # what users add survives annotation

    format_version: int = FORMAT_VERSION
    complete: bool
    frames: int = Field(ge=1, le=MOST_FRAMES)
    fps: int | float = Field(ge=LOWEST_FPS, le=HIGHEST_FPS)
    width: int = Field(ge=1)
    height: int = Field(ge=1)
    intrinsics: Intrinsics | None
    attributes: list[Annotated[str, AfterValidator(_one_line)]] = Field(default=[], max_length=MOST_ATTRIBUTES)
    layers: list[files.Layer] = Field(min_length=1)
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

    @model_validator(mode="after")
    def _check_frames(self) -> Self:
        if self.width * self.height > MOST_PIXELS:
            raise ValueError(f"its frames are {self.width}x{self.height}, and the limit is {MOST_PIXELS:,} pixels")
        if len(set(self.layers)) < len(self.layers):
            raise ValueError("it names a layer twice")
        return self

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
    remedy = "If this is a UUCT sequence, mend that file or restore it."
    if (version := read_json(path, _Versioned, remedy).format_version) > FORMAT_VERSION:
        raise UuctError(
            f"{folder} is in format version {version}, and this uuct-sim reads version {FORMAT_VERSION}. "
            "Upgrade uuct-sim."
        )
    return read_json(path, SequenceInfo, remedy)


def write_info(folder: Path, info: SequenceInfo) -> None:
    write_json(folder / files.INFO, info)
