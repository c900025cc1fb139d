"""The UAV's camera in AirSim: where it is mounted, its lens, and getting checked images from it."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import cv2
import numpy as np

from uuct_sim.errors import UuctError
from uuct_sim.geometry import Intrinsics, Pose
from uuct_sim.level import Level
from uuct_sim.simulators.airsim import wire
from uuct_sim.simulators.airsim.images import (
    ALL_LAYERS,
    BadFrame,
    Response,
    Shot,
    StaleFrame,
    image_requests,
    read_png,
    read_shot,
)
from uuct_sim.simulators.airsim.rpc import Call, RemoteError
from uuct_sim.simulators.airsim.session import Session

ATTEMPTS = 4  # at one picture
POSITION_TOLERANCE, ANGLE_TOLERANCE = 0.005, math.radians(0.02)
Result = TypeVar("Result")


class NoGoodFrame(UuctError):
    """`__cause__` is the last BadFrame."""


def find_vehicle(session: Session, wanted: str) -> str:
    """An unknown vehicle's name would crash Unreal in any camera call."""
    vehicles = session.call("listVehicles")
    if not vehicles or (wanted and wanted not in vehicles):
        raise UuctError(f"The simulator has no vehicle '{wanted}'. Set unreal.vehicle to one of {vehicles}.")
    return wanted or vehicles[0]


class Camera:
    """Poses here are in the world's frame, in which actors are posed too. The game must be paused."""

    def __init__(self, session: Session, level: Level, vehicle: str) -> None:
        self._session, self._name, self.vehicle = session, level.unreal.camera, vehicle
        self.size = level.camera.width, level.camera.height
        self.start = np.zeros(3)  # vehicle poses count from where it started, and the world's from the player start
        self.expected: Pose | None = None  # a picture from anywhere else is stale
        self._rgb = session.dialect.rgb
        try:  # the only camera call that an unknown name does not crash
            self.shoot(ALL_LAYERS, lambda shot: None)
        except RemoteError as error:
            raise UuctError(f"{error} Has the vehicle a camera named '{self._name}'? Set unreal.camera.") from None
        self.intrinsics = self._set_lens(Intrinsics.from_fov(*self.size, level.camera.fov))

    def about(self, method: str, *arguments: Any) -> Call:
        """A call about this camera."""
        return method, self._name, *arguments, self.vehicle, *self._session.dialect.after_vehicle

    def vehicle_pose(self) -> Pose:
        return self._in_world(self._session.call("simGetVehiclePose", self.vehicle))

    def measure_start(self) -> None:
        (in_world,) = self._session.object_poses([self.vehicle])
        self.start = self.start + self._known(in_world).position - self.vehicle_pose().position

    def measure_mount(self) -> Pose:
        """The camera's pose on the vehicle."""
        return self.vehicle_pose().inverse() @ self._in_world(self._info()["pose"])

    def shoot(self, types: tuple[wire.ImageType, ...], decode: Callable[[Shot], Result]) -> Result:
        """Fetch images in one call and decode them. A bad reply is fetched again, with no time passing."""
        return self._fetch(image_requests(self._name, types), lambda reply: decode(self._read(reply, types)))

    def measure_byte_order(self) -> None:
        """Raw bytes are compared with a PNG of the same moment, whose order and way up are not in doubt."""
        (raw,) = image_requests(self._name, (wire.ImageType.SCENE,))

        def is_swapped(reply: list[Response]) -> bool:
            if len(reply) != 2:
                raise BadFrame("the reply does not hold 2 images")
            (image,) = self._read(reply[:1], (wire.ImageType.SCENE,)).images
            truth = read_png(reply[1])
            if truth is None or truth.shape != image.shape:
                raise BadFrame("the PNG image is empty or damaged")
            same, swapped = (cv2.absdiff(truth, np.ascontiguousarray(one)).mean() for one in (image, image[..., ::-1]))
            if min(same, swapped) > 2:
                raise BadFrame("its raw image and its PNG image show different things")
            return swapped < same

        self._rgb ^= self._fetch([raw, raw | {"compress": True}], is_swapped)

    def _fetch(self, requests: list[dict[str, Any]], decode: Callable[[list[Response]], Result]) -> Result:
        dialect = self._session.dialect
        requests = [{**request, **dialect.request_extras} for request in requests]
        for _ in range(ATTEMPTS):
            try:
                return decode(self._session.call("simGetImages", requests, self.vehicle, *dialect.after_vehicle))
            except BadFrame as error:
                cause = error
        raise NoGoodFrame(f"The simulator gave a bad frame {ATTEMPTS} times running: {cause}.") from cause

    def _read(self, reply: list[Response], types: tuple[wire.ImageType, ...]) -> Shot:
        shot = read_shot(reply, types, *self.size, self._rgb)
        actual = shot.camera.moved(self.start)
        if self.expected is not None:
            distance = np.linalg.norm(actual.position - self.expected.position)
            angle = (actual.rotation.inv() * self.expected.rotation).magnitude()
            if distance > POSITION_TOLERANCE or angle > ANGLE_TOLERANCE:
                raise StaleFrame(
                    f"the camera is {distance:.3f} m and {math.degrees(angle):.2f} degrees from where it was put. "
                    "Start the simulator with the file from `uuct settings`, which has the right physics and no gimbal"
                )
        return shot._replace(camera=actual)

    def _info(self) -> dict[str, Any]:
        return self._session.call(*self.about("simGetCameraInfo"))

    def _in_world(self, from_start: dict[str, Any]) -> Pose:
        return self._known(wire.unpack_pose(**from_start)).moved(self.start)

    def _known(self, pose: Pose | None) -> Pose:
        if pose is None:
            raise UuctError(f"The simulator gives no pose for {self.vehicle}. Name the vehicle in settings.json.")
        return pose

    def _set_lens(self, wanted: Intrinsics) -> Intrinsics:
        self._session.call(*self.about("simSetCameraFov", wire.fov_for(wanted)))
        # The matrix is the scene capture's own, whereas `fov` is only the viewport's.
        matrix = self._info()["proj_mat"]["matrix"]
        focal = matrix[0][1] * wanted.cx if list(map(len, matrix)) == [4] * 4 else math.nan
        if not math.isclose(focal, wanted.fx, rel_tol=1e-3):
            raise UuctError(
                f"The simulator's camera has a focal length of {focal:.1f} pixels where {wanted.fx:.1f} was set. "
                "It must be a perspective camera."
            )
        return wanted
