"""The served world's people, who walk the level's script or wait to be posed."""

import math
import sys
from typing import Any

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.geometry import Pose
from uuct_sim.level import Level
from uuct_sim.scenario import Scenario, footsteps
from uuct_sim.scenario.cast import draw_cast
from uuct_sim.simulators.airsim.placement import Placement
from uuct_sim.simulators.builtin.simulator import actor_names

SMALLEST_POOL = 64  # of people who wait to be posed: enough for any seed of a shipped level


class People:
    def __init__(self, level: Level, posed: bool) -> None:
        self.cast, scenario = draw_cast(level, at_least=SMALLEST_POOL * posed), Scenario(level)
        self.things = scenario.things()
        self.rows = {name: row for row, name in enumerate(actor_names(len(self.cast)))}
        self._placement, self._frame_seconds = Placement(level.unreal), 1 / level.camera.fps
        self._script = None if posed else scenario.states(0, sys.maxsize)
        self._walkers = footsteps.new_walkers([person.stature for person in self.cast])
        # Where each actor has been put. Those who wait to be posed stand in ranks ahead of the vehicle.
        ranks, files = np.divmod(np.arange(len(self.cast)), math.ceil(math.sqrt(len(self.cast))))
        self._feet = np.column_stack([8 + 1.5 * ranks, 1.5 * (files - files.mean()), np.zeros(len(ranks))])
        self._headings = np.full(len(ranks), math.pi)
        self.tick()

    def tick(self) -> None:
        if self._script is None:
            footsteps.walk(self._walkers, self._places, self._headings, self._frame_seconds)
        else:
            state = next(self._script)
            self._walkers, self._feet, self._headings = state.walkers, state.positions, state.walkers["heading"]

    def pose_of(self, name: str) -> dict[str, Any]:
        return self._placement.actor_pose(self._feet[self.rows[name]], self._headings[self.rows[name]])

    def move(self, name: str, pose: Pose) -> bool:
        """Only people who wait to be posed are movable."""
        if name not in self.rows or self._script is not None:
            return False
        self._feet[self.rows[name]], self._headings[self.rows[name]] = self._placement.feet_and_heading(pose)
        return True

    def as_they_stand(self) -> Array:
        """Walkers to draw. An actor that was moved since the last tick has moved whole, in the stance that it had."""
        walkers = self._walkers.copy()
        turns = (self._headings - walkers["heading"])[:, None]
        from_body = walkers["footprint"] - walkers["place"][:, None]
        walkers["footprint"] = self._places[:, None] + from_body * np.exp(1j * turns)
        walkers["foot_heading"] += turns
        walkers["place"], walkers["heading"], walkers["lift"] = self._places, self._headings, -self._feet[:, 2]
        return walkers

    @property
    def _places(self) -> Array:
        return self._feet[:, 0] + 1j * self._feet[:, 1]
