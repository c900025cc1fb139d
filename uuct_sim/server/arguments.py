"""Reads a call's arguments as strictly, and as laxly, as AirSim's server does."""

from collections.abc import Callable
from typing import Any, NamedTuple

from uuct_sim.geometry import Pose
from uuct_sim.simulators.airsim import wire


class CallFailed(Exception):
    """What would be a C++ exception in AirSim. The message is that exception's."""


class ImageRequest(NamedTuple):
    camera_name: str
    image_type: int
    pixels_as_float: bool
    compress: bool


def _exactly(*kinds: type) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        if type(value) not in kinds:
            raise CallFailed("std::bad_cast")
        return value

    return read


_flag, _whole, _real, _text, _struct = (
    _exactly(bool),
    _exactly(int),
    _exactly(float, int),
    _exactly(str),
    _exactly(dict),
)


def _pose(value: Any) -> Pose:
    """A missing key is no error: its field keeps its default."""
    position, orientation = (_struct(_struct(value).get(key, {})) for key in ("position", "orientation"))
    pose = wire.unpack_pose(
        {key: _real(position.get(key, 0)) for key in wire.VECTOR_KEYS},
        {key: _real(orientation.get(key, int(key == "w_val"))) for key in wire.QUATERNION_KEYS},
    )
    if pose is None or abs(pose.position).max() > 1e6:
        raise CallFailed("the pose is not finite, or lies outside the world")
    return pose


def _image_requests(value: Any) -> list[ImageRequest]:
    return [
        ImageRequest(
            _text(request.get("camera_name", "")),
            _whole(request.get("image_type", 0)),
            _flag(request.get("pixels_as_float", False)),
            _flag(request.get("compress", False)),
        )
        for request in map(_struct, _exactly(list)(value))
    ]


# By the type that a method of `Api` declares for the parameter.
READERS: dict[Any, Callable[[Any], Any]] = {
    bool: _flag,
    int: _whole,
    float: _real,
    str: _text,
    Pose: _pose,
    list[ImageRequest]: _image_requests,
}
