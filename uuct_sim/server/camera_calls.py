"""Calls about cameras and their images."""

from functools import cache
from typing import Any

import cv2
import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.geometry import Intrinsics, Pose
from uuct_sim.server.arguments import CallFailed, ImageRequest
from uuct_sim.server.calls import check_vehicle, packed, rpc
from uuct_sim.server.world import GROUND, SKY, Camera, World
from uuct_sim.simulators.airsim.wire import ImageType

MOST_IMAGES = 16  # in one call
NEAR_CLIP_CM = 10.0
SKY_DEPTH = 65504.0  # the largest 16-bit float
WHITE_FROM = 100.0  # metres, in DepthVis
# Packed pixels. Like AirSim's, these colours say nothing about their ids, and 0 is black.
STENCIL_COLOURS = (np.arange(256) * 0x996C07 % (1 << 24)).astype(np.uint32)


def _camera(world: World, name: str, vehicle: str, external: bool) -> Camera:
    check_vehicle(world, vehicle)
    if external or name not in world.cameras:
        raise CallFailed("map::at")
    return world.cameras[name]


@rpc("simSetCameraPose")
def set_camera_pose(world: World, name: str, pose: Pose, vehicle: str, external: bool) -> None:
    _camera(world, name, vehicle, external).on_socket = pose


@rpc("simSetCameraFov")
def set_camera_fov(world: World, name: str, degrees: float, vehicle: str, external: bool) -> None:
    if not 1 <= degrees <= 179.9:
        raise CallFailed("the field of view must be from 1 to 179.9 degrees")
    _camera(world, name, vehicle, external).fov = degrees


@rpc("simGetCameraInfo")
def get_camera_info(world: World, name: str, vehicle: str, external: bool) -> dict[str, Any]:
    camera = _camera(world, name, vehicle, external)
    lens, matrix = world.intrinsics(camera), np.zeros((4, 4))
    # Unreal's reversed-depth projection, taking AirSim's axes.
    matrix[0, 1], matrix[1, 2], matrix[2, 3], matrix[3, 0] = lens.fx / lens.cx, -lens.fy / lens.cy, NEAR_CLIP_CM, -1
    return {"pose": packed(world.camera_pose(camera)), "fov": camera.fov, "proj_mat": {"matrix": matrix.tolist()}}


@rpc("simGetImage")
def get_image(world: World, name: str, kind: int, vehicle: str, external: bool) -> bytes:
    return get_images(world, [ImageRequest(name, kind, False, True)], vehicle, external)[0]["image_data_uint8"]


@rpc("simGetImages")
def get_images(world: World, requests: list[ImageRequest], vehicle: str, external: bool) -> list[dict[str, Any]]:
    """All of one moment. What cannot be drawn comes back 0x0 with no error, like a failed image in AirSim."""
    if len(requests) > MOST_IMAGES:
        raise CallFailed(f"at most {MOST_IMAGES} images can be asked for in one call")
    cameras = {request.camera_name: _camera(world, request.camera_name, vehicle, external) for request in requests}
    world.wait_for_frame()
    render, responses = cache(lambda name: world.render(cameras[name])), []
    for request in requests:
        camera = cameras[request.camera_name]
        data, floats = _image(world, camera, request, *render(request.camera_name))
        pose, drawn = packed(world.camera_pose(camera)), len(data) + floats.size > 0
        responses.append(
            {
                "image_data_uint8": data,
                "image_data_float": floats,
                "camera_position": pose["position"],
                "camera_name": request.camera_name,
                "camera_orientation": pose["orientation"],
                "time_stamp": world.time_stamp,
                "message": "",
                "pixels_as_float": request.pixels_as_float,
                "compress": request.compress,
                "width": world.width * drawn,
                "height": world.height * drawn,
                "image_type": request.image_type,
            }
        )
    return responses


def _image(
    world: World, camera: Camera, request: ImageRequest, colour: Array, ids: Array, depth: Array
) -> tuple[bytes, Array]:
    match request.image_type, request.pixels_as_float:
        case ImageType.SCENE, False:
            pixels = cv2.cvtColor(colour, cv2.COLOR_BGRA2BGR)
        case ImageType.SEGMENTATION, False:
            pixels = cv2.cvtColor(_segmentation(world, camera, ids, depth), cv2.COLOR_BGRA2BGR)
        case ImageType.DEPTH_VIS, False:
            grey = (255 * (_metres(depth, None).astype(np.float32) / WHITE_FROM).clip(max=1)).astype(np.uint8)
            pixels = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
        case ImageType.DEPTH_PLANAR, True:
            return b"", _metres(depth, None)
        case ImageType.DEPTH_PERSPECTIVE, True:
            return b"", _metres(depth, world.intrinsics(camera))
        case _:
            return b"", np.zeros(0)
    if request.compress:
        pixels = cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA))[1]
    return pixels.tobytes(), np.zeros(0)


def _segmentation(world: World, camera: Camera, ids: Array, depth: Array) -> Array:
    stencils = np.array([world.stencils[name] for name in (GROUND, *world.people.rows)])
    if (stencils[1:] < 0).any():  # a negative id takes a mesh out of this pass, so that it hides nothing
        _, ids, depth = world.render(camera, without=stencils[1:] < 0)
    pixels = STENCIL_COLOURS[stencils.clip(0) % 256].take(ids)
    pixels[(depth == 0) & (ids == 0)] = STENCIL_COLOURS[max(world.stencils[SKY], 0) % 256]
    return pixels.view(np.uint8).reshape(*ids.shape, 4)


def _metres(depth: Array, lens: Intrinsics | None) -> Array:
    """Along the optical axis, or with `lens`, along each ray."""
    metres = depth / np.float32(100)
    if lens is not None:
        metres *= lens.ray_lengths(*depth.shape)
    metres[depth == 0] = SKY_DEPTH
    return metres.clip(max=SKY_DEPTH).astype(np.float16)  # AirSim reads depth back at this precision
