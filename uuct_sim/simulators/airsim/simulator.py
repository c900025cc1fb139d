"""Plays a scenario in AirSim by posing the vehicle and a pool of the level's actors, frame by frame."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.frame import Frame
from uuct_sim.geometry import Floats, Pose
from uuct_sim.level import Level
from uuct_sim.scenario import Scenario, State
from uuct_sim.simulators.airsim.camera import Camera, read_pose
from uuct_sim.simulators.airsim.colours import ColourTable
from uuct_sim.simulators.airsim.images import ALL_LAYERS, Shot, to_centimetres
from uuct_sim.simulators.airsim.placement import Placement
from uuct_sim.simulators.airsim.rpc import Client
from uuct_sim.simulators.airsim.wire import MOST_IDS, ImageType

PARKING_DEPTH = 100.0  # metres under the ground, where actors that are not needed wait
TIDYING_SECONDS = 5.0


@contextmanager
def connect(url: str, level: Level) -> Iterator["AirSimSimulator"]:
    """However the block ends, the actors are put back and the simulator is left running."""
    if level.crowd.people > MOST_IDS and level.crowd.ids == "each":
        raise UuctError(
            f"AirSim can tell at most {MOST_IDS} people apart, not {level.crowd.people}. "
            "Use fewer, or --set crowd.ids=shared."
        )
    with closing(Client(url)) as client:
        _check_dialect(client)
        pool = _find_pool(client, level)
        client.call("simPause", True)
        homes: list[Any] = []
        try:
            homes = client.call_all(("simGetObjectPose", actor) for actor in pool)
            for actor, home in zip(pool, homes, strict=True):
                read_pose(home, f"{actor}. Only actors that were in the level at its start can be posed")
            yield AirSimSimulator(client, level, pool)
        finally:
            # On a connection of its own, since the first may have been cut off in mid-reply.
            with suppress(UuctError), closing(Client(url, TIDYING_SECONDS)) as tidier:
                tidier.call("simPause", False)
                tidier.call_all(("simSetObjectPose", *pair, True) for pair in zip(pool, homes, strict=False))


def _check_dialect(client: Client) -> None:
    # These forks pack other structs and colour orders, which would be misread without any error.
    if client.call("getServerVersion") != 1:
        raise UuctError(f"The simulator at {client.url} is Cosys-AirSim or another fork. AirSim 1.8 is needed.")
    if not isinstance(client.call("simGetVehiclePose", ""), dict):
        raise UuctError(f"The simulator at {client.url} is Colosseum 2.3 or later. AirSim 1.8 is needed.")


def _find_pool(client: Client, level: Level) -> list[str]:
    """The matching actors, with Person_2 before Person_10."""
    pattern, needed = level.unreal.actors, level.crowd.people
    actors = client.call("simListSceneObjects", pattern)
    if len(actors) < needed:
        raise UuctError(
            f"The level needs {needed} people, but only {len(actors)} actors match '{pattern}'. "
            "Add actors, mend unreal.actors, or lower --people."
        )
    return sorted(actors, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(12), name))


class AirSimSimulator:
    independent_frames = False

    def __init__(self, client: Client, level: Level, pool: list[str]) -> None:
        self._client, self._level, self._pool = client, level, pool
        self._placement, self._scenario = Placement(level.unreal), Scenario(level)
        self._camera = Camera(client, level)
        self.intrinsics = self._camera.intrinsics
        self.people = pool[: level.crowd.people]

        self._park()
        self._show(next(self._scenario.states(0, 1)))  # people in view give the ids something to colour
        ids = [1] * len(self.people) if level.crowd.ids == "shared" else range(1, len(self.people) + 1)
        self._colours = ColourTable(ids[-1], self._paint_everything)
        self._paint_everything(0)
        painted = client.call_all(
            ("simSetSegmentationObjectID", *pair, False) for pair in zip(self.people, ids, strict=True)
        )
        if not all(painted):
            raise UuctError(
                f"{self.people[painted.index(False)]} takes no segmentation id. It needs a mesh of its own, and "
                'settings.json must leave "MeshNamingMethod" as "OwnerName".'
            )

    def frames(self, start: int, stop: int) -> Iterator[Frame]:
        # The lead-in is posed too, so that the actors' own animation is under way in the first frame.
        self._park()
        for state in self._scenario.states(start + self._scenario.first_index, stop):
            self._show(state)
            if state.index >= start:
                yield self._camera.shoot(ALL_LAYERS, partial(self._decode, state))

    def _decode(self, state: State, shot: Shot) -> Frame:
        camera = self._camera.checked_pose(shot, self._camera_pose(state))
        colour, segmentation, metres = shot.images
        ids, depth = self._colours.ids(segmentation), to_centimetres(metres)
        positions = state.positions + self._placement.origin
        return Frame(state.index, state.index / self._level.camera.fps, camera, colour, ids, depth, positions)

    def _camera_pose(self, state: State) -> Pose:
        return state.camera.moved(self._placement.origin)

    def _show(self, state: State) -> None:
        self._pose(
            self.people, state.positions, state.walkers["heading"], self._camera.pose_call(self._camera_pose(state))
        )

    def _park(self) -> None:
        # Each in a place of its own, well away from where it will next be shown.
        places = np.array([(1000.0 + 2 * number, 1000.0, PARKING_DEPTH) for number in range(len(self._pool))])
        self._pose(self._pool, places, np.zeros(len(places)))

    def _pose(self, actors: list[str], places: Floats, headings: Floats, *other_calls: tuple[Any, ...]) -> None:
        poses = map(self._placement.actor_pose, places, headings)
        calls = [("simSetObjectPose", actor, pose, True) for actor, pose in zip(actors, poses, strict=True)]
        moved = self._client.call_all([*calls, *other_calls])[: len(actors)]
        if not all(moved):
            raise UuctError(
                f"The simulator would not move {actors[[bool(one) for one in moved].index(False)]}. "
                "In Unreal, make it Movable; start uuct serve with --crowd posed."
            )
        self._camera.step()

    def _paint_everything(self, number: int) -> Array:
        self._client.call("simSetSegmentationObjectID", ".*", number, True)
        return self._camera.shoot((ImageType.SEGMENTATION,), lambda shot: shot.images[0])
