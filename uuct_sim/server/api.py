"""AirSim 1.8's calls, with its argument lists and error texts. There are no calls of our own."""

import json
import math
import re
import threading
from collections.abc import Callable
from typing import Any, TypeVar, get_type_hints

from uuct_sim.geometry import Pose
from uuct_sim.server import imaging
from uuct_sim.server.arguments import READERS, CallFailed, ImageRequest
from uuct_sim.server.world import World
from uuct_sim.simulators.airsim.wire import ImageType, pack_pose

Method = TypeVar("Method", bound=Callable[..., Any])
CAMERA_NAMES = ("front_center", "0", "", "fpv")  # all for the one camera
MOST_IMAGES = 16  # in one call
MOST_FRAMES = 1_000_000  # in one step
NEAR_CLIP_CM = 10.0
_METHODS: dict[str, tuple[Callable[..., Any], list[Callable[[Any], Any]]]] = {}


def rpc(name: str) -> Callable[[Method], Method]:
    def register(method: Method) -> Method:
        parameters = [kind for parameter, kind in get_type_hints(method).items() if parameter != "return"]
        _METHODS[name] = method, [READERS[kind] for kind in parameters]
        return method

    return register


def _packed(pose: Pose) -> dict[str, Any]:
    return pack_pose(pose.position, pose.quaternion)


def _matching(names: list[str], pattern: str, flags: int = 0) -> list[str]:
    try:
        return list(filter(re.compile(pattern, flags).fullmatch, names))
    except re.error as error:
        raise CallFailed(f"{error} in regular expression") from None


class Api:
    def __init__(self, world: World) -> None:
        self.world = world
        self._lock = threading.Lock()

    def answer(self, name: str, arguments: list[Any]) -> tuple[str | None, Any]:
        """The error and the result of a call."""
        count = len(arguments)
        if name not in _METHODS:
            return f"rpclib: server could not find function '{name}' with argument count {count}.", None
        method, readers = _METHODS[name]
        if count != len(readers):  # rpclib has the two numbers the wrong way round
            return (
                f"rpclib: client error C0002: Function '{name}' was called with an invalid number of arguments. "
                f"Expected: {count}, got: {len(readers)}"
            ), None
        try:
            values = [read(argument) for read, argument in zip(readers, arguments, strict=True)]
            with self._lock:
                self.world.catch_up()
                return None, method(self, *values)
        except CallFailed as error:
            return (
                f"rpclib: function '{name}' (called with {count} arg(s)) threw an exception. "
                f"The exception contained this information: {error}."
            ), None

    def _check_vehicle(self, vehicle: str) -> None:
        if vehicle not in ("", self.world.vehicle_name):
            raise CallFailed(
                f"Vehicle Sim-API for '{vehicle}' is not available. This could either because this is not a "
                "simulation or this vehicle does not exist"
            )

    def _check_camera(self, camera: str, vehicle: str, external: bool) -> None:
        self._check_vehicle(vehicle)
        if external or camera not in CAMERA_NAMES:
            raise CallFailed("map::at")

    def _run(self, call: str, frames: float) -> None:
        if not self.world.multirotor:
            raise CallFailed(f"{call} is not implemented by SimMode")
        if not 0 <= frames <= MOST_FRAMES:
            raise CallFailed("std::bad_cast")
        self.world.paused = True
        self.world.tick(round(frames))

    @rpc("ping")
    def ping(self) -> bool:
        return True

    @rpc("getServerVersion")
    @rpc("getMinRequiredClientVersion")
    def version(self) -> int:
        return 1

    @rpc("getSettingsString")
    def settings(self) -> str:
        size = {"Width": self.world.width, "Height": self.world.height}
        settings = {
            "SettingsVersion": 1.2,
            "SimMode": "Multirotor" if self.world.multirotor else "ComputerVision",
            "PhysicsEngineName": "ExternalPhysicsEngine",
            "CameraDefaults": {"CaptureSettings": [{"ImageType": int(kind), **size} for kind in ImageType]},
        }
        return json.dumps(settings)

    @rpc("listVehicles")
    def list_vehicles(self) -> list[str]:
        return [self.world.vehicle_name]

    @rpc("simPause")
    def pause(self, paused: bool) -> None:
        self.world.paused = paused

    @rpc("simIsPaused")
    def is_paused(self) -> bool:
        return self.world.paused

    @rpc("simContinueForFrames")
    def continue_for_frames(self, frames: int) -> None:
        self._run("continueForFrames", frames)

    @rpc("simContinueForTime")
    def continue_for_time(self, seconds: float) -> None:
        self._run("continueForTime", max(seconds * self.world.fps, 1))

    @rpc("simSetVehiclePose")
    def set_vehicle_pose(self, pose: Pose, ignore_collision: bool, vehicle: str) -> None:
        self._check_vehicle(vehicle)
        self.world.move_vehicle(pose)

    @rpc("simGetVehiclePose")
    def get_vehicle_pose(self, vehicle: str) -> dict[str, Any]:
        self._check_vehicle(vehicle)
        return _packed(self.world.vehicle)

    @rpc("simSetCameraPose")
    def set_camera_pose(self, camera: str, pose: Pose, vehicle: str, external: bool) -> None:
        self._check_camera(camera, vehicle, external)
        self.world.camera_mount = pose

    @rpc("simSetCameraFov")
    def set_camera_fov(self, camera: str, degrees: float, vehicle: str, external: bool) -> None:
        self._check_camera(camera, vehicle, external)
        if not 1 <= degrees <= 179.9:
            raise CallFailed("the field of view must be from 1 to 179.9 degrees")
        self.world.fov = degrees

    @rpc("simGetCameraInfo")
    def get_camera_info(self, camera: str, vehicle: str, external: bool) -> dict[str, Any]:
        self._check_camera(camera, vehicle, external)
        lens = self.world.intrinsics
        # Unreal's reversed-depth projection, taking AirSim's axes.
        matrix: list[list[float]] = [
            [0, lens.fx / lens.cx, 0, 0],
            [0, 0, -lens.fy / lens.cy, 0],
            [0, 0, 0, NEAR_CLIP_CM],
            [-1, 0, 0, 0],
        ]
        return {
            "pose": _packed(self.world.camera),
            "fov": float(self.world.fov),
            "proj_mat": {"matrix": [[float(value) for value in row] for row in matrix]},
        }

    @rpc("simGetImages")
    def get_images(self, requests: list[ImageRequest], vehicle: str, external: bool) -> list[dict[str, Any]]:
        if len(requests) > MOST_IMAGES:
            raise CallFailed(f"at most {MOST_IMAGES} images can be asked for in one call")
        for request in requests:
            self._check_camera(request.camera_name, vehicle, external)
        if not self.world.paused:
            self.world.wait_for_frame()
        return imaging.respond(self.world, requests)

    @rpc("simListSceneObjects")
    def list_scene_objects(self, pattern: str) -> list[str]:
        return _matching(list(self.world.stencils), pattern)

    @rpc("simSetSegmentationObjectID")
    def set_segmentation_id(self, name: str, number: int, is_regex: bool) -> bool:
        stencils = self.world.stencils
        matches = _matching(list(stencils), name, re.IGNORECASE) if is_regex else [name] * (name in stencils)
        stencils.update(dict.fromkeys(matches, number))
        return bool(matches)

    @rpc("simGetSegmentationObjectID")
    def get_segmentation_id(self, name: str) -> int:
        # AirSim lowers the case of the mesh's name only, so a name with capitals is never found.
        return next((number for mesh, number in self.world.stencils.items() if mesh.lower() == name), -1)

    @rpc("simGetObjectPose")
    def get_object_pose(self, name: str) -> dict[str, Any]:
        return self.world.object_pose(name) or pack_pose([math.nan] * 3, [math.nan] * 4)

    @rpc("simSetObjectPose")
    def set_object_pose(self, name: str, pose: Pose, teleport: bool) -> bool:
        return self.world.move_object(name, pose)
