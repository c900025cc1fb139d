"""Asks AirSim for images, and checks every reply."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.frame import looks_clipped, to_centimetres
from uuct_sim.geometry import Pose
from uuct_sim.simulators.airsim.wire import ImageType, unpack_pose

ALL_LAYERS = (ImageType.SCENE, ImageType.SEGMENTATION, ImageType.DEPTH_PLANAR)
Response = dict[str, Any]  # AirSim's ImageResponse


class BadFrame(Exception):
    """A reply that must not be stored. Asking again may help."""


class StaleFrame(BadFrame):
    """It shows an earlier moment than the one asked for."""


class Shot(NamedTuple):
    camera: Pose
    stamp: int  # nanoseconds; each image has its own, and this is the first's
    images: list[Array]  # blue, green and red bytes, or metres


def image_requests(camera: str, types: tuple[ImageType, ...]) -> list[dict[str, Any]]:
    return [
        {
            "camera_name": camera,
            "image_type": int(kind),
            "pixels_as_float": kind == ImageType.DEPTH_PLANAR,
            "compress": False,
        }
        for kind in types
    ]


def read_shot(
    responses: list[Response], types: tuple[ImageType, ...], width: int, height: int, rgb: bool = False
) -> Shot:
    """`rgb` says that the simulator sends red first."""
    if len(responses) != len(types):
        raise BadFrame(f"the reply does not hold {len(types)} images")
    images = [_read_image(response, kind, width, height) for response, kind in zip(responses, types, strict=True)]
    camera = unpack_pose(responses[0]["camera_position"], responses[0]["camera_orientation"])
    if camera is None:
        raise BadFrame("the reply has no camera pose")
    return Shot(camera, responses[0]["time_stamp"], [_as_bgr(image, rgb) for image in images])


def _as_bgr(image: Array, rgb: bool) -> Array:
    if image.ndim == 2 or (image.shape[2] == 3 and not rgb):
        return image
    return cv2.cvtColor(image, cv2.COLOR_RGB2BGR if rgb else cv2.COLOR_BGRA2BGR)


def _values(response: Response, key: str) -> Array:
    """The reader makes an array of all that is long enough to be an image."""
    return response[key] if isinstance(response[key], np.ndarray) else np.zeros(0)


def read_png(response: Response) -> Array | None:
    data = _values(response, "image_data_uint8")
    return cv2.imdecode(data.view(np.uint8), cv2.IMREAD_COLOR) if data.size else None


def _read_image(response: Response, kind: ImageType, width: int, height: int) -> Array:
    name, size = kind.name.lower().replace("_", " "), (response["width"], response["height"])
    if response["image_type"] != kind:
        raise BadFrame(f"another type of image came in place of the {name} image")
    if not all(size):
        raise BadFrame(f"the {name} image is empty")
    if size != (width, height):
        raise UuctError(
            f"The simulator's {name} image is {size[0]}x{size[1]}, but the level asks for {width}x{height}. Restart it "
            "with the file from `uuct settings` (uuct serve takes --size), or give --size here."
        )
    is_depth = kind == ImageType.DEPTH_PLANAR
    values = _values(response, "image_data_float" if is_depth else "image_data_uint8")
    shape = (height, width) if is_depth else (height, width, 4 if values.size == 4 * width * height else 3)
    if values.size != np.prod(shape) or values.dtype != (np.float32 if is_depth else np.uint8):
        raise BadFrame(f"the {name} image has {values.size} values for {width}x{height} pixels")
    return values.reshape(shape)


def checked_depth(metres: Array) -> Array:
    """In centimetres."""
    if looks_clipped(metres):
        raise BadFrame("depth is clipped to 1 m")
    return to_centimetres(metres)
