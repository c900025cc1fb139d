"""AirSim's constants and structs, as both the driver and `uuct serve` put them on the wire."""

import math
from enum import IntEnum

from uuct_sim.geometry import Floats, Intrinsics, Pose

DEFAULT_PORT = 41451
REQUEST, REPLY = 0, 1
MOST_IDS = 255  # segmentation ids live in an 8-bit stencil, and 0 is kept for the background
LARGEST_FLOAT = 3.4e38  # of 32 bits
VECTOR_KEYS = ("x_val", "y_val", "z_val")
QUATERNION_KEYS = ("w_val", *VECTOR_KEYS)
CAMERA_NAMES = ("front_center", "front_right", "front_left", "bottom_center", "back_center")  # also "0" to "4"


class ImageType(IntEnum):
    SCENE = 0
    DEPTH_PLANAR = 1
    DEPTH_PERSPECTIVE = 2
    DEPTH_VIS = 3
    SEGMENTATION = 5


def pack_vector(vector: Floats | list[float]) -> dict[str, float]:
    return dict(zip(VECTOR_KEYS, map(float, vector), strict=True))


def pack_pose(position: Floats | list[float], quaternion: Floats | list[float]) -> dict[str, dict[str, float]]:
    return {
        "position": pack_vector(position),
        "orientation": dict(zip(QUATERNION_KEYS, map(float, quaternion), strict=True)),
    }


def unpack_pose(position: dict[str, float], orientation: dict[str, float]) -> Pose | None:
    """None for AirSim's NaN pose, which means that there is no such thing, and for what is no pose at all."""
    place, turn = [position[key] for key in VECTOR_KEYS], [orientation[key] for key in QUATERNION_KEYS]
    is_pose = math.hypot(*place) < LARGEST_FLOAT and 1e-9 < math.hypot(*turn) < LARGEST_FLOAT
    return Pose.from_quaternion(place, turn) if is_pose else None


def fov_for(intrinsics: Intrinsics) -> float:
    """AirSim's field of view, in degrees, spans the longer side of the image."""
    return math.degrees(2 * math.atan(max(intrinsics.cx, intrinsics.cy) / intrinsics.fx))
