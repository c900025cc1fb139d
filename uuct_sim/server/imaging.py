"""Turns the renderer's picture into AirSim's image responses."""

from typing import Any

import cv2
import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.server.arguments import ImageRequest
from uuct_sim.server.world import GROUND, SKY, World
from uuct_sim.simulators.airsim.wire import ImageType, pack_pose

SKY_DEPTH = 65504.0  # the largest 16-bit float
FIRST_TIME_STAMP = 1_700_000_000 * 10**9  # nanoseconds; the clock counts played frames from here
# Packed pixels. Like AirSim's, these colours say nothing about their ids, and 0 is black.
STENCIL_COLOURS = (np.arange(256) * 0x996C07 % (1 << 24)).astype(np.uint32)


def _segmentation(world: World, ids: Array, depth: Array) -> Array:
    stencils = np.array([world.stencils[name] for name in (GROUND, *world.people)])
    if (stencils[1:] < 0).any():  # a negative id takes a mesh out of this pass, so that it hides nothing
        _, ids, depth = world.render(without=stencils[1:] < 0)
    pixels = STENCIL_COLOURS[stencils.clip(0) % 256].take(ids)
    pixels[(depth == 0) & (ids == 0)] = STENCIL_COLOURS[max(world.stencils[SKY], 0) % 256]
    return pixels.view(np.uint8).reshape(*ids.shape, 4)


def _metres(world: World, depth: Array, along_rays: bool) -> Array:
    metres = depth / np.float32(100)
    if along_rays:
        lens, (rows, columns) = world.intrinsics, np.ogrid[: world.height, : world.width]
        metres *= np.sqrt(1 + ((columns + 0.5 - lens.cx) / lens.fx) ** 2 + ((rows + 0.5 - lens.cy) / lens.fy) ** 2)
    metres[depth == 0] = SKY_DEPTH
    return metres.clip(max=SKY_DEPTH).astype(np.float16)  # AirSim reads depth back at this precision


def _bytes(pixels: Array, compress: bool) -> bytes:
    colour = cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR)
    return (cv2.imencode(".png", cv2.cvtColor(colour, cv2.COLOR_BGR2BGRA))[1] if compress else colour).tobytes()


def respond(world: World, requests: list[ImageRequest]) -> list[dict[str, Any]]:
    """All from one picture. What cannot be drawn comes back 0x0 with no error, like a failed image in AirSim."""
    colour, ids, depth = world.render()
    camera = pack_pose(world.camera.position, world.camera.quaternion)
    responses = []
    for request in requests:
        data, floats = b"", np.zeros(0)
        match request.image_type, request.pixels_as_float:
            case ImageType.SCENE, False:
                data = _bytes(colour, request.compress)
            case ImageType.SEGMENTATION, False:
                data = _bytes(_segmentation(world, ids, depth), request.compress)
            case ImageType.DEPTH_PLANAR | ImageType.DEPTH_PERSPECTIVE, True:
                floats = _metres(world, depth, request.image_type == ImageType.DEPTH_PERSPECTIVE)
        drawn = len(data) + floats.size > 0
        responses.append(
            {
                "image_data_uint8": data,
                "image_data_float": floats,
                "camera_position": camera["position"],
                "camera_name": request.camera_name,
                "camera_orientation": camera["orientation"],
                "time_stamp": FIRST_TIME_STAMP + world.frames_played * 10**9 // world.fps,
                "message": "",
                "pixels_as_float": request.pixels_as_float,
                "compress": request.compress,
                "width": world.width * drawn,
                "height": world.height * drawn,
                "image_type": request.image_type,
            }
        )
    return responses
