"""The scenario and the renderer together, as a `Simulator`."""

from collections.abc import Iterable, Iterator

import numpy as np

from uuct_sim.frame import Frame
from uuct_sim.geometry import Intrinsics
from uuct_sim.level import Level
from uuct_sim.scenario import Scenario, State
from uuct_sim.simulators.builtin.renderer import Renderer, build_scene


def actor_names(count: int) -> list[str]:
    return [f"Person_{number}" for number in range(1, count + 1)]


class BuiltinSimulator:
    independent_frames = True

    def __init__(self, level: Level) -> None:
        self._level = level
        self._scenario = Scenario(level)
        self._scene = build_scene(level, self._scenario.cast)
        self.intrinsics = Intrinsics.from_fov(level.camera.width, level.camera.height, level.camera.fov)
        self.people = actor_names(level.crowd.people)

    def frames(self, start: int, stop: int) -> Iterator[Frame]:
        return self._render(self._scenario.states(start, stop))

    def _render(self, states: Iterable[State]) -> Iterator[Frame]:
        camera = self._level.camera
        renderer = Renderer(self._scene, camera.width, camera.height)
        for state in states:
            colour, ids, depth = renderer.render(state.camera, self.intrinsics, state.walkers)
            if self._level.crowd.ids == "shared":
                ids = (ids > 0).view(np.uint8)
            yield Frame(state.index, state.index / camera.fps, state.camera, colour, ids, depth, state.positions)
