"""The UAV's camera in AirSim: putting it at a pose, and getting checked images from it."""

import logging
import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from uuct_sim.errors import UuctError
from uuct_sim.geometry import Intrinsics, Pose
from uuct_sim.level import Level
from uuct_sim.simulators.airsim import wire
from uuct_sim.simulators.airsim.images import ALL_LAYERS, BadFrame, Shot, image_requests, read_shot
from uuct_sim.simulators.airsim.rpc import Client, RemoteError

ATTEMPTS = 4  # at one frame
POSITION_TOLERANCE, ANGLE_TOLERANCE = 0.005, math.radians(0.02)
Result = TypeVar("Result")
log = logging.getLogger(__name__)


def read_pose(reply: Any, what: str) -> Pose:
    pose = wire.unpack_pose(reply.get("position"), reply.get("orientation")) if isinstance(reply, dict) else None
    if pose is None:
        raise UuctError(f"The simulator gives no pose for {what}.")
    return pose


class Camera:
    """Poses here are in the world's frame, in which actors are posed too. The simulator must be paused."""

    def __init__(self, client: Client, level: Level) -> None:
        self._client, self._name = client, level.unreal.camera
        self._size = level.camera.width, level.camera.height
        # Unknown names crash Unreal in most camera calls. These two are the safe ways to try them.
        self._vehicle = self._find_vehicle(level.unreal.vehicle)
        # The camera's mount is measured at one fixed pose, so that rounding is the same on every run.
        self._can_step = True
        client.call("simSetVehiclePose", wire.pack_pose([0, 0, -20], [1, 0, 0, 0]), True, self._vehicle)
        self.step()
        try:
            first = self.shoot(ALL_LAYERS, lambda shot: shot)
        except RemoteError as error:
            raise UuctError(f"{error} Has the vehicle a camera named '{self._name}'? Set unreal.camera.") from None

        # Vehicle poses count from where the vehicle started, and object poses from the player start.
        vehicle = read_pose(client.call("simGetVehiclePose", self._vehicle), self._vehicle)
        in_world = read_pose(client.call("simGetObjectPose", self._vehicle), self._vehicle)
        self._start = in_world.position - vehicle.position
        self._to_vehicle = first.camera.inverse() @ vehicle
        self.intrinsics = self._set_lens(Intrinsics.from_fov(*self._size, level.camera.fov))

    def pose_call(self, camera: Pose) -> tuple[Any, ...]:
        """The call that moves the vehicle so that its camera has this pose, from the next step on."""
        vehicle = camera.moved(-self._start) @ self._to_vehicle
        return "simSetVehiclePose", wire.pack_pose(vehicle.position, vehicle.quaternion), True, self._vehicle

    def step(self) -> None:
        """Let the game run for one frame, in which people's own animation plays."""
        try:
            if self._can_step:
                self._client.call("simContinueForFrames", 1)
        except RemoteError as error:
            if "not implemented" not in str(error) and "could not find function" not in str(error):
                raise
            self._can_step = False
            log.warning(
                "This simulator cannot step single frames, so people will glide without moving their limbs. "
                'For animation, set "SimMode": "Multirotor" and "PhysicsEngineName": "ExternalPhysicsEngine".'
            )

    def shoot(self, types: tuple[wire.ImageType, ...], decode: Callable[[Shot], Result]) -> Result:
        """Fetch images in one call and decode them. A bad reply is fetched again, with no time passing."""
        requests = image_requests(self._name, types)
        for _ in range(ATTEMPTS):
            try:
                reply = self._client.call("simGetImages", requests, self._vehicle, False)
                return decode(read_shot(reply, types, *self._size))
            except BadFrame as error:
                cause = error
        raise UuctError(f"The simulator gave a bad frame {ATTEMPTS} times running: {cause}.")

    def checked_pose(self, shot: Shot, wanted: Pose) -> Pose:
        actual = shot.camera.moved(self._start)
        distance = np.linalg.norm(actual.position - wanted.position)
        angle = (actual.rotation.inv() * wanted.rotation).magnitude()
        if distance > POSITION_TOLERANCE or angle > ANGLE_TOLERANCE:
            raise BadFrame(
                f"the camera is {distance:.3f} m and {math.degrees(angle):.2f} degrees from where it was put. "
                'A posed drone needs "PhysicsEngineName": "ExternalPhysicsEngine" and no gimbal'
            )
        return actual

    def _find_vehicle(self, wanted: str) -> str:
        vehicles = self._client.call("listVehicles")
        if not vehicles or (wanted and wanted not in vehicles):
            raise UuctError(f"The simulator has no vehicle '{wanted}'. Set unreal.vehicle to one of {vehicles}.")
        return wanted or vehicles[0]

    def _set_lens(self, wanted: Intrinsics) -> Intrinsics:
        self._client.call("simSetCameraFov", self._name, wire.fov_for(wanted), self._vehicle, False)
        info = self._client.call("simGetCameraInfo", self._name, self._vehicle, False)
        # The matrix is the scene capture's own, whereas `fov` is only the viewport's.
        focal = info["proj_mat"]["matrix"][0][1] * wanted.cx
        if not math.isclose(focal, wanted.fx, rel_tol=1e-3):
            raise UuctError(
                f"The simulator's camera has a focal length of {focal:.1f} pixels where {wanted.fx:.1f} was set. "
                "It must be a perspective camera."
            )
        return wanted
