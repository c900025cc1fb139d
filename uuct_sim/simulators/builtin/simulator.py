"""The scenario and the renderer together, as a `Simulator`."""

from collections.abc import Iterable, Iterator

import numpy as np

from uuct_sim.errors import UuctError
from uuct_sim.frame import Frame, Positions, with_ids
from uuct_sim.geometry import Intrinsics
from uuct_sim.level import Level
from uuct_sim.scenario import Scenario, State
from uuct_sim.simulators.builtin.renderer import Renderer, build_scene


def actor_names(count: int) -> list[str]:
    return [f"Person_{number}" for number in range(1, count + 1)]


class BuiltinSimulator:
    independent_frames = True
    positions: Positions = "simulator"

    def __init__(self, level: Level, colour: bool = True) -> None:
        if level.uav.flight == "real":
            raise UuctError('uav.flight = "real" needs AirSim\'s flight controller. Give --sim airsim://HOST:PORT.')
        if level.unreal.map and level.crowd.driver == "unreal":
            raise UuctError(
                f"This level's people belong to the Unreal map {level.unreal.map} (unreal.map). "
                "Give --sim airsim://HOST:PORT."
            )
        self._level, self._colour = level, colour
        self.has_ids = level.crowd.ids == "each"
        self._scenario = Scenario(level)
        self._scene = build_scene(level, self._scenario.cast)
        self.intrinsics = Intrinsics.from_fov(level.camera.width, level.camera.height, level.camera.fov)
        self.people = actor_names(level.crowd.people)

    def frames(self, start: int, stop: int) -> Iterator[Frame]:
        return self._render(self._scenario.states(start, stop))

    def _render(self, states: Iterable[State]) -> Iterator[Frame]:
        camera = self._level.camera
        renderer = Renderer(self._scene, camera.width, camera.height, self._colour)
        for state in states:
            colour, ids, depth = renderer.render(state.camera, self.intrinsics, state.walkers)
            if not self.has_ids:
                ids = (ids > 0).view(np.uint8)
            yield Frame(
                state.index, state.index / camera.fps, state.camera, colour, ids, depth, with_ids(state.positions)
            )
