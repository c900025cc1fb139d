"""A crowd that we own: a pool of the map's actors, posed along the level's script."""

import logging
import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from uuct_sim.errors import UuctError
from uuct_sim.frame import Positions, with_ids
from uuct_sim.geometry import Floats, Pose
from uuct_sim.level import Level
from uuct_sim.scenario import Scenario, State
from uuct_sim.simulators.airsim.clock import MULTIROTOR_ADVICE
from uuct_sim.simulators.airsim.images import BadFrame
from uuct_sim.simulators.airsim.locating import Picture, ground_under
from uuct_sim.simulators.airsim.placement import Placement
from uuct_sim.simulators.airsim.session import Session
from uuct_sim.simulators.airsim.stage import Stage, can_tell_apart
from uuct_sim.simulators.airsim.wire import pack_pose

PARKING = np.array([1000.0, 1000.0, 100.0])  # under the ground and far off, where actors wait
LINE_UP, LINE_UP_SPACING, LINE_UP_HEIGHT = 4, 1.5, 60.0  # actors are inspected a few at a time, in the open air
FOOT_TOLERANCE = 0.06  # metres
LARGEST_BUMP = 0.2  # metres by which the ground under the crowd may differ from where it started
log = logging.getLogger(__name__)


def find_pool(session: Session, level: Level) -> list[str]:
    pattern, needed = level.unreal.actors, level.people
    actors = session.actors(pattern)
    if len(actors) < needed:
        raise UuctError(
            f"The level needs {needed} people, but only {len(actors)} actors match '{pattern}'. "
            "Add actors, mend unreal.actors or unreal.map, or lower --people."
        )
    return actors


class PosedCrowd:
    positions: Positions = "simulator"

    def __init__(self, stage: Stage) -> None:
        self._stage, level = stage, stage.level
        self._pool, self._placement = find_pool(stage.session, level), Placement(level.unreal)
        self.people = self._pool[: level.people]
        self.has_ids = can_tell_apart(level, len(self.people))
        self._ids = {actor: number if self.has_ids else 1 for number, actor in enumerate(self.people, 1)}
        self._foot_errors = dict.fromkeys(self._pool, 0.0)  # how far below its place each actor's feet were
        self._scenario = Scenario(level)
        self.first_slot = self._scenario.first_index
        self._states: Iterator[State] = self._scenario.states(self.first_slot, 2**62)
        self._state = next(self._states)
        self._bumps = 0
        if not stage.clock.can_step:
            log.warning(
                "This simulator cannot step frames, so people will glide with still limbs. %s", MULTIROTOR_ADVICE
            )

        self._remember_homes()
        self._park(self._pool)
        self._measure_ground()
        self._inspect()
        stage.vehicle.place(self.camera_at(self.first_slot))

    def camera_at(self, slot: int) -> Pose:
        while self._state.index < slot:
            self._state = next(self._states)
        return self._state.camera.moved(self._placement.origin)

    def pose_people(self, slot: int) -> None:
        self.camera_at(slot)
        self._pose(self.people, self._state.positions, self._state.walkers["heading"])

    def needs_picture(self, slot: int) -> bool:
        return slot >= 0

    @property
    def all_moving(self) -> bool:
        return bool(np.abs(self._state.walkers["velocity"]).min() > 0.5)

    def greet_newcomers(self) -> None:
        """The pool never changes."""

    def observe(self, picture: Picture, slot: int, time: float) -> Floats:
        positions = self._state.positions + self._placement.origin
        if slot % 10 == 0 and picture.ids.any():
            self._check_ground(picture, positions)
        return with_ids(positions)

    def _check_ground(self, picture: Picture, positions: Floats) -> None:
        in_view = positions[
            picture.intrinsics.shows_within(picture.camera, positions, (0, 0, *self._stage.camera.size))
        ]
        drops = ground_under(picture, in_view) - in_view[:, 2] if len(in_view) else np.zeros(1)
        drop, rounding = np.median(drops), (self._placement.origin[2] - picture.camera.position[2]) / 1000
        # Once may be a tree or a roof between the camera and the ground.
        self._bumps = self._bumps + 1 if abs(drop) > LARGEST_BUMP + rounding else 0
        if self._bumps >= 3:
            raise UuctError(
                f"The crowd is {abs(drop):.2f} m {'above' if drop > 0 else 'under'} the ground: posed people need "
                'flat, open ground. Move unreal.origin, change the path, or use crowd.driver = "unreal".'
            )

    def _remember_homes(self) -> None:
        homes = []
        for actor, pose in zip(self._pool, self._stage.session.object_poses(self._pool), strict=True):
            if pose is None:
                raise UuctError(f"{actor} has no pose. Only actors that are in the map from its start can be posed.")
            homes.append(("simSetObjectPose", actor, pack_pose(pose.position, pose.quaternion), True))
        self._stage.session.on_leaving(homes)

    def _measure_ground(self) -> None:
        x, y, guess = self._state.positions.mean(axis=0) + self._placement.origin
        self._stage.vehicle.place(Pose.from_angles((x, y, guess - 15), pitch=math.pi / 2))
        picture = self._stage.look_without_ids()
        points = picture.points(picture.depth_cm > 0)
        if len(points) == 0:
            raise UuctError("There is no ground under the crowd's start. Mend unreal.origin and unreal.ground_z.")
        nearest = np.argsort(np.hypot(points[:, 0] - x, points[:, 1] - y))[: len(points) // 4 + 1]
        ground = round(float(np.median(points[nearest, 2])), 2)
        if abs(ground - guess) > FOOT_TOLERANCE / 2:
            log.info("The ground is at z = %.2f, so that is used in place of unreal.ground_z = %g.", ground, guess)
            self._placement.origin[2] = ground

    def _inspect(self) -> None:
        """See each actor whole against the sky: that its id colours it, and where its feet really are."""
        stage, lens = self._stage, self._stage.camera.intrinsics
        distance = max(0.6 * LINE_UP * LINE_UP_SPACING * lens.fx / lens.cx, 2.4 * lens.fy / lens.cy)
        feet = np.array([(0, (n - (LINE_UP - 1) / 2) * LINE_UP_SPACING, -LINE_UP_HEIGHT) for n in range(LINE_UP)])
        stage.vehicle.place(Pose.from_angles(self._placement.origin + np.array([-distance, 0, -LINE_UP_HEIGHT - 0.9])))
        for first in range(0, len(self.people), LINE_UP):
            actors = self.people[first : first + LINE_UP]
            self._pose(actors, feet[: len(actors)], np.full(len(actors), math.pi))
            if first == 0:
                stage.segmentation.measure(actors, max(self._ids.values()))
                stage.segmentation.paint(self._ids)
            errors = stage.look(
                partial(self._find_feet, dict(zip(actors, feet + self._placement.origin, strict=False)))
            )
            tolerance = FOOT_TOLERANCE + distance / lens.fy
            self._foot_errors |= {actor: error for actor, error in errors.items() if abs(error) > tolerance}
            self._park(actors)
        if wrong := [error for error in self._foot_errors.values() if error]:
            pivot = stage.level.unreal.pivot_height + np.median(wrong)
            log.info(
                "%d actors would float or sink, so their measured pivot heights (%.2f m) are used.", len(wrong), pivot
            )

    def _find_feet(self, places: dict[str, Floats], picture: Picture) -> dict[str, float]:
        solid, errors = picture.depth_cm > 0, {}
        points, ids = picture.points(solid), picture.ids[solid]
        for actor, place in places.items():
            body = (np.abs(points - place) < (1, LINE_UP_SPACING / 2, 5)).all(axis=1)
            coloured = body & (ids == self._ids[actor])
            if not coloured.any() or coloured.sum() < 0.9 * body.sum():
                raise BadFrame(
                    f"{actor} has {coloured.sum()} pixels of its id, of {body.sum()} in depth. Every mesh of a "
                    "person must be visible, opaque and owned by that actor"
                )
            errors[actor] = round(float(points[coloured, 2].max() - place[2]), 2)
        return errors

    def _park(self, actors: list[str]) -> None:
        places = PARKING + np.outer([self._pool.index(actor) for actor in actors], [2, 0, 0])
        self._pose(actors, places, np.zeros(len(actors)))

    def _pose(self, actors: list[str], feet: Floats, headings: Floats) -> None:
        raised = feet - np.outer([self._foot_errors[actor] for actor in actors], [0, 0, 1])
        poses = map(self._placement.actor_pose, raised, headings)
        moved = self._stage.session.call_all(
            ("simSetObjectPose", *pair, True) for pair in zip(actors, poses, strict=True)
        )
        for actor, done in zip(actors, moved, strict=True):
            if not done:
                raise UuctError(
                    f"The simulator would not move {actor}. Make it Movable (uuct serve takes --crowd posed), or "
                    'let the map move its own people with crowd.driver = "unreal".'
                )
