"""The served world: its clock, its vehicle, and its people."""

import math
import sys
import time
from typing import Any

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.geometry import Intrinsics, Pose
from uuct_sim.level import Level
from uuct_sim.scenario import Scenario, footsteps
from uuct_sim.scenario.cast import draw_cast
from uuct_sim.simulators.airsim import wire
from uuct_sim.simulators.airsim.placement import Placement
from uuct_sim.simulators.builtin.renderer import Renderer, build_scene
from uuct_sim.simulators.builtin.simulator import actor_names

GROUND, SKY = "Ground", "SkySphere"
SMALLEST_POOL = 64  # of people who wait to be posed: enough for any seed of a shipped level
LONGEST_CATCH_UP = 10.0  # seconds; after a longer silence, the rest of the time is skipped
CAMERA_AHEAD = 0.45  # metres from the vehicle's centre


def _first_stencil(name: str) -> int:
    """AirSim's id for a mesh at the start of a level. Digits do not count, so all people share one."""
    return (5 + sum(code for code in name.lower().encode() if code >= ord("a"))) % 256


class World:
    """The vehicle's poses count from where it starts, on the ground. Objects' poses count from the world's origin."""

    def __init__(self, level: Level, posed: bool, multirotor: bool) -> None:
        self.width, self.height, self.fps = level.camera.width, level.camera.height, level.camera.fps
        self.multirotor = multirotor
        self.vehicle_name = "SimpleFlight" if multirotor else "ComputerVision"
        self.vehicle = self._vehicle_next = Pose.from_angles((0, 0, -0.1))
        self.camera_mount = Pose.from_angles((CAMERA_AHEAD, 0, 0))
        self.fov = wire.fov_for(Intrinsics.from_fov(self.width, self.height, level.camera.fov))
        self._placement = Placement(level.unreal)
        self._vehicle_start = np.array([0, 0, level.unreal.ground_z])

        cast = draw_cast(level.seed, max(level.crowd.people, SMALLEST_POOL * posed))
        self.people = {name: index for index, name in enumerate(actor_names(len(cast)))}
        self.stencils = {name: _first_stencil(name) for name in (GROUND, SKY, self.vehicle_name, *self.people)}
        self._renderer = Renderer(build_scene(level, cast), self.width, self.height)
        self._script = None if posed else Scenario(level).states(0, sys.maxsize)
        self._walkers = footsteps.new_walkers([person.stature for person in cast])
        # Where each actor has been put. People who wait to be posed stand in rows ahead of the vehicle.
        rows, files = np.divmod(np.arange(len(cast)), math.ceil(math.sqrt(len(cast))))
        self._feet = np.column_stack([8 + 1.5 * rows, 1.5 * (files - files.mean()), np.zeros(len(cast))])
        self._headings = np.full(len(cast), math.pi)

        self.paused, self.frames_played = False, 0
        self.tick(1)
        self.render()  # compiles now, and not during a client's first call
        self._played_until = time.monotonic()

    @property
    def camera(self) -> Pose:
        return self.vehicle @ self.camera_mount

    @property
    def intrinsics(self) -> Intrinsics:
        focal = max(self.width, self.height) / 2 / math.tan(math.radians(self.fov) / 2)
        return Intrinsics(focal, focal, self.width / 2, self.height / 2)

    def catch_up(self) -> None:
        """Play the frames that the wall clock has made due."""
        now = time.monotonic()
        self._played_until = now if self.paused else max(self._played_until, now - LONGEST_CATCH_UP)
        due = int((now - self._played_until) * self.fps)
        self.tick(due)
        self._played_until += due / self.fps

    def wait_for_frame(self) -> None:
        time.sleep(max(self._played_until + 1.001 / self.fps - time.monotonic(), 0))
        self.catch_up()

    def tick(self, frames: int) -> None:
        for _ in range(frames):
            self.frames_played += 1
            self.vehicle = self._vehicle_next
            if self._script is None:
                places = self._feet[:, 0] + 1j * self._feet[:, 1]
                footsteps.walk(self._walkers, places, self._headings, 1 / self.fps)
            else:
                state = next(self._script)
                self._walkers, self._feet, self._headings = (state.walkers, state.positions, state.walkers["heading"])

    def move_vehicle(self, pose: Pose) -> None:
        """A multirotor's camera follows its physics body only when the game next ticks."""
        self._vehicle_next = pose
        if not self.multirotor:
            self.vehicle = pose

    def object_pose(self, name: str) -> dict[str, Any] | None:
        if name in self.people:
            return self._placement.actor_pose(self._feet[self.people[name]], self._headings[self.people[name]])
        if name == self.vehicle_name:
            return wire.pack_pose(self.vehicle.position + self._vehicle_start, self.vehicle.quaternion)
        return wire.pack_pose(self._placement.origin, [1, 0, 0, 0]) if name in self.stencils else None

    def move_object(self, name: str, pose: Pose) -> bool:
        """Only people who wait to be posed are movable."""
        if name not in self.people or self._script is not None:
            return False
        self._feet[self.people[name]], self._headings[self.people[name]] = self._placement.feet_and_heading(pose)
        return True

    def render(self, without: Array | None = None) -> tuple[Array, Array, Array]:
        """As `Renderer.render`. `without` is a mask of people to leave out."""
        # An actor that was moved since the last tick has moved whole, in the stance that it had.
        walkers, places = self._walkers.copy(), self._feet[:, 0] + 1j * self._feet[:, 1]
        turns = (self._headings - walkers["heading"])[:, None]
        from_body = walkers["footprint"] - walkers["place"][:, None]
        walkers["footprint"] = places[:, None] + from_body * np.exp(1j * turns)
        walkers["foot_heading"] += turns
        walkers["place"], walkers["heading"], walkers["lift"] = places, self._headings, -self._feet[:, 2]
        if without is not None:
            walkers["lift"][without] = -100
        camera = self.camera.moved(self._vehicle_start - self._placement.origin)
        return self._renderer.render(camera, self.intrinsics, walkers)
