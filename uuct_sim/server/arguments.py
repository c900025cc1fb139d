"""Reads a call's arguments as strictly, and as laxly, as AirSim's server does."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from uuct_sim.geometry import Floats, Pose
from uuct_sim.server.drone import YawMode
from uuct_sim.simulators.airsim import wire

WORLD_RADIUS = 1e6  # metres


class CallFailed(Exception):
    """What would be a C++ exception in AirSim. The message is that exception's."""


class ImageRequest(NamedTuple):
    camera_name: str
    image_type: int
    pixels_as_float: bool
    compress: bool


class Kinematics(NamedTuple):
    pose: Pose
    velocity: Floats


class Waypoints(list[Floats]):
    pass


def _exactly(*kinds: type) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        if type(value) not in kinds:
            raise CallFailed("std::bad_cast")
        return value

    return read


_flag, _text, _struct, _array = _exactly(bool), _exactly(str), _exactly(dict), _exactly(list)


def _whole(value: Any) -> int:
    if not -(2**31) <= _exactly(int)(value) < 2**31:
        raise CallFailed("std::bad_cast")
    return value


def _real(value: Any) -> float:
    if not abs(_exactly(float, int)(value)) <= wire.LARGEST_FLOAT:
        raise CallFailed("a number is not finite")
    return float(value)


def _vector(value: Any) -> Floats:
    """A missing key is no error, here or in any struct: its field keeps its default."""
    vector = np.array([_real(_struct(value).get(key, 0)) for key in wire.VECTOR_KEYS])
    if np.abs(vector).max() > WORLD_RADIUS:
        raise CallFailed("a vector reaches outside the world")
    return vector


def _pose(value: Any) -> Pose:
    position, orientation = _vector(_struct(value).get("position", {})), _struct(value.get("orientation", {}))
    quaternion = [_real(orientation.get(key, int(key == "w_val"))) for key in wire.QUATERNION_KEYS]
    return Pose.from_quaternion(position, quaternion if np.linalg.norm(quaternion) > 1e-9 else [1, 0, 0, 0])


def _yaw_mode(value: Any) -> YawMode:
    return YawMode(_flag(_struct(value).get("is_rate", True)), _real(value.get("yaw_or_rate", 0)))


def _image_requests(value: Any) -> list[ImageRequest]:
    return [
        ImageRequest(
            _text(request.get("camera_name", "")),
            _whole(request.get("image_type", 0)),
            _flag(request.get("pixels_as_float", False)),
            _flag(request.get("compress", False)),
        )
        for request in map(_struct, _array(value))
    ]


# By the type that a call declares for the parameter.
READERS: dict[Any, Callable[[Any], Any]] = {
    bool: _flag,
    int: _whole,
    float: _real,
    str: _text,
    Pose: _pose,
    YawMode: _yaw_mode,
    Waypoints: lambda value: Waypoints(map(_vector, _array(value))),
    Kinematics: lambda value: Kinematics(_pose(value), _vector(value.get("linear_velocity", {}))),
    list[ImageRequest]: _image_requests,
}
