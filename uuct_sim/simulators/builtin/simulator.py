"""The scenario and the renderer together, as a `Simulator`."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from uuct_sim.frame import Frame, Positions, with_ids
from uuct_sim.geometry import Intrinsics
from uuct_sim.level import Level
from uuct_sim.scenario import Scenario, State
from uuct_sim.simulators.abilities import require_able
from uuct_sim.simulators.builtin.renderer import Renderer, build_scene
from uuct_sim.simulators.sensor import Sensor, blur

STATES_AT_ONCE = 16  # rendering a frame would push the scenario out of the processor's caches


def actor_names(count: int) -> list[str]:
    return [f"Person_{number}" for number in range(1, count + 1)]


class BuiltinSimulator:
    independent_frames = has_extents = True
    positions: Positions = "simulator"

    def __init__(self, level: Level, colour: bool = True) -> None:
        require_able("builtin", level)
        self._level, self._colour = level, colour
        self.has_ids = level.crowd.ids == "each"
        self._scenario = Scenario(level)
        self._scene = build_scene(level, self._scenario.cast, self._scenario.things())
        self._sensor = Sensor(level)
        self.intrinsics = Intrinsics.from_fov(level.camera.width, level.camera.height, level.camera.fov)
        self.people = actor_names(level.people)
        self.bystanders = level.bystander_ids

    def frames(self, start: int, stop: int, colour: bool = True) -> Iterator[Frame]:
        return self._render(self._scenario.states(start, stop), colour and self._colour)

    def _render(self, states: Iterator[State], in_colour: bool) -> Iterator[Frame]:
        camera = self._level.camera
        renderer = Renderer(self._scene, camera.width, camera.height, in_colour)
        while batch := list(islice(states, STATES_AT_ONCE)):
            for state in batch:
                yield self._frame(renderer, state, in_colour)

    def _frame(self, renderer: Renderer, state: State, in_colour: bool) -> Frame:
        colour, ids, depth, extents = renderer.render(state.camera, self.intrinsics, state.walkers)
        if in_colour and state.sweep:
            colour = blur(colour, depth, state.camera, state.sweep, self.intrinsics)
        if in_colour:
            colour = self._sensor.develop(colour, state.index)
        if not self.has_ids:
            ids = (ids > 0).view(np.uint8)
        time, positions = state.index / self._level.camera.fps, with_ids(state.positions)
        return Frame(state.index, time, state.camera, colour, ids, depth, positions, extents=extents)
