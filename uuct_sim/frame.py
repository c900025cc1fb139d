"""One moment of a sequence: what a simulator yields and what storage writes."""

from dataclasses import dataclass, field
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from uuct_sim.geometry import Floats, Pose

FARTHEST_DEPTH_CM = 65535
MOST_REPEATS = 0.1  # of a sequence's frames; with more, it would not be honest to call it video at its rate
MID_BODY = 0.9  # metres above the ground
EXTENT_COLUMNS = (
    *("left", "top", "right", "bottom"),  # of the whole person, hidden parts and those beyond the image too
    "visible",  # the share of their pixels within the image that nothing hides
    "truncated",  # the share of their pixels beyond the image
    "screened",  # the share of their pixels within the image that scenery hides
    *("head_x", "head_y", "head_visible"),
)
Positions = Literal["simulator", "depth", "none"]


@dataclass(frozen=True, eq=False)
class Frame:
    index: int  # from 0; files count from 1
    time: float  # seconds; a repeated frame has the time of the one that it repeats
    camera: Pose
    colour: NDArray[np.uint8]  # blue, green, red, and perhaps a fourth byte that means nothing
    ids: NDArray[np.uint8 | np.uint16]  # the person at each pixel's centre, or 0
    depth_cm: NDArray[np.uint16]  # along the optical axis; 0 for no surface, or one beyond 655 m
    positions: Floats  # rows of a person's id, then x, y, z of the ground under them
    # A row of EXTENT_COLUMNS for each of `positions`, where the simulator knows them. NaN is no value.
    extents: Floats | None = field(default=None, kw_only=True)

    @property
    def rgb(self) -> NDArray[np.uint8]:
        return cv2.cvtColor(self.colour, cv2.COLOR_BGR2RGB)

    @property
    def depth(self) -> NDArray[np.float32]:
        """Metres."""
        return np.divide(self.depth_cm, 100, dtype=np.float32)


def to_centimetres(metres: NDArray[np.floating]) -> NDArray[np.uint16]:
    """The sky has no fixed value in AirSim: anything out of range, or not a number, is no surface."""
    centimetres = np.rint(metres * np.float32(100))
    centimetres[~((centimetres > 0) & (centimetres <= FARTHEST_DEPTH_CM))] = 0
    return centimetres.astype(np.uint16)


def looks_clipped(metres: NDArray[np.floating]) -> bool:
    """Whether depth stops at 1 m. A camera is never that close to all that it sees."""
    return not (metres > 1).any()


def chests(places: Floats) -> Floats:
    """The middles of people who stand at these x, y, z."""
    return places - [0, 0, MID_BODY]


def with_ids(positions: Floats) -> Floats:
    """`Frame.positions` for people 1, 2, 3 and on."""
    return np.column_stack([np.arange(1, len(positions) + 1), positions])


def id_type(people: int) -> type[np.uint8 | np.uint16]:
    return np.uint8 if people <= 255 else np.uint16
