"""The served world: its clocks, its vehicle and cameras, and its people."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.geometry import Intrinsics, Pose
from uuct_sim.level import Level
from uuct_sim.server.drone import Drone
from uuct_sim.server.people import People
from uuct_sim.simulators.airsim import wire
from uuct_sim.simulators.airsim.placement import Placement
from uuct_sim.simulators.builtin.renderer import Renderer, build_scene

GROUND, SKY = "Ground", "SkySphere"
LONGEST_CATCH_UP = 10.0  # seconds; after a longer silence, the rest of the time is skipped
FIRST_TIME_STAMP = 1_700_000_000 * 10**9  # nanoseconds
# Where each of wire.CAMERA_NAMES sits on the vehicle: position, yaw, pitch.
SOCKETS = (
    ((0.45, 0, 0), 0, 0),
    ((0.45, 0.125, 0), 0, 0),
    ((0.45, -0.125, 0), 0, 0),
    ((0, 0, 0.05), 0, math.pi / 2),
    ((-0.45, 0, 0), math.pi, 0),
)


@dataclass
class Camera:
    socket: Pose
    on_socket: Pose
    fov: float  # degrees across the longer side


def _first_stencil(name: str) -> int:
    """AirSim's id for a mesh at the start of a level. Digits do not count, so all people share one."""
    return (5 + sum(code for code in name.lower().encode() if code >= ord("a"))) % 256


class World:
    """The vehicle's poses count from where it starts, on the ground. Objects' poses count from the world's origin."""

    def __init__(
        self, level: Level, posed: bool, multirotor: bool, host: str, other_map: Callable[[str], "World"]
    ) -> None:
        self.other_map = other_map
        self.map_name, self.host = level.unreal.map or level.name, host
        self.width, self.height, self.fps = level.camera.width, level.camera.height, level.camera.fps
        self.multirotor = multirotor
        self.vehicle_name = level.unreal.vehicle or ("SimpleFlight" if multirotor else "ComputerVision")
        self.origin, self.vehicle_start = Placement(level.unreal).origin, np.array([0, 0, level.unreal.ground_z])
        self.drone, self.people = Drone(), People(level, posed)
        self.vehicle = self.drone.pose  # as the game shows it, which follows the physics at each frame

        fov = wire.fov_for(Intrinsics.from_fov(self.width, self.height, level.camera.fov))
        cameras = [Camera(Pose.from_angles(*socket), Pose.from_angles((0, 0, 0)), fov) for socket in SOCKETS]
        self.cameras = dict.fromkeys(("", "fpv", level.unreal.camera), cameras[0])
        self.cameras |= zip((*wire.CAMERA_NAMES, *"01234"), 2 * cameras, strict=True)

        self.stencils = {name: _first_stencil(name) for name in (GROUND, SKY, self.vehicle_name, *self.people.rows)}
        self._level = level
        self.hour: float | None = None  # as set by a client, like the weather
        self.has_weather, self.fog = False, 0.0
        self.relight()
        self.render(cameras[0])  # compiles now, and not during a client's first call
        self.paused = False
        self._played_until: float | None = None  # the script waits for the first call

    @property
    def time_stamp(self) -> int:
        """A multirotor's clock stops during a pause. The other mode keeps wall time."""
        return FIRST_TIME_STAMP + round(self.drone.seconds * 1e9) if self.multirotor else time.time_ns()

    def relight(self) -> None:
        changes = {"fog": self.fog} if self.has_weather else {}
        changes |= {} if self.hour is None else {"time": self.hour}
        level = self._level.model_copy(update={"light": self._level.light.model_copy(update=changes)})
        self._renderer = Renderer(build_scene(level, self.people.cast, self.people.things), self.width, self.height)

    def camera_pose(self, camera: Camera) -> Pose:
        return self.vehicle @ camera.socket @ camera.on_socket

    def intrinsics(self, camera: Camera) -> Intrinsics:
        return Intrinsics.from_longer_side(self.width, self.height, camera.fov)

    def catch_up(self) -> None:
        """Play the frames that the wall clock has made due."""
        now = time.monotonic()
        since = now if self.paused or self._played_until is None else max(self._played_until, now - LONGEST_CATCH_UP)
        due = int((now - since) * self.fps)
        if due:
            self.run(due / self.fps)
        self._played_until = since + due / self.fps

    def wait_for_frame(self) -> None:
        if not self.paused and self._played_until is not None:
            time.sleep(max(self._played_until + 1.001 / self.fps - time.monotonic(), 0))
            self.catch_up()

    def run(self, seconds: float) -> None:
        """As in AirSim, physics takes the time as given, while the game plays whole frames, and at least one."""
        self.drone.fly(seconds)
        for _ in range(max(round(seconds * self.fps), 1)):
            self.people.tick()
        self.vehicle = self.drone.pose

    def move_vehicle(self, pose: Pose) -> None:
        self.drone.teleport(pose)
        if not self.multirotor:
            self.vehicle = pose

    def render(self, camera: Camera, without: Array | None = None) -> tuple[Array, Array, Array]:
        """Colour, ids and depth. `without` is a mask of people to leave out."""
        walkers = self.people.as_they_stand()
        if without is not None:
            walkers["lift"][without] = -100
        pose = self.camera_pose(camera).moved(self.vehicle_start - self.origin)
        return self._renderer.render(pose, self.intrinsics(camera), walkers)[:3]
