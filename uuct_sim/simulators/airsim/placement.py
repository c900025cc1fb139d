"""Between a level's own coordinates and those of the Unreal world that it is played in."""

import math
from typing import Any

import numpy as np

from uuct_sim.geometry import Floats, Pose
from uuct_sim.level import schema
from uuct_sim.simulators.airsim.wire import pack_pose


class Placement:
    def __init__(self, unreal: schema.Unreal) -> None:
        self.origin = np.array([unreal.origin.x, unreal.origin.y, unreal.ground_z])
        self._pivot = np.array([0, 0, -unreal.pivot_height])
        self._facing = math.radians(unreal.facing)

    def actor_pose(self, feet: Floats, heading: float) -> dict[str, Any]:
        half_yaw = (heading - self._facing) / 2
        return pack_pose(feet + self.origin + self._pivot, [math.cos(half_yaw), 0, 0, math.sin(half_yaw)])

    def feet_and_heading(self, actor: Pose) -> tuple[Floats, float]:
        forward = actor.rotation.as_matrix()[:, 0]
        return actor.position - self.origin - self._pivot, math.atan2(forward[1], forward[0]) + self._facing
