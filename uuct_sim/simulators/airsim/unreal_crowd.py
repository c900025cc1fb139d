"""A crowd that the map owns. Its actors may have no readable pose, so all that we know comes from pictures."""

import logging
import math

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from uuct_sim.errors import UuctError
from uuct_sim.frame import Positions
from uuct_sim.geometry import Floats, Pose
from uuct_sim.level import Level
from uuct_sim.scenario.flight import TOP_CLIMB, Uav
from uuct_sim.scenario.motion import Inertia
from uuct_sim.scenario.playback import STEPS_PER_SECOND
from uuct_sim.simulators.airsim.clock import MULTIROTOR_ADVICE
from uuct_sim.simulators.airsim.locating import Locator, Picture
from uuct_sim.simulators.airsim.pilot import Pilot
from uuct_sim.simulators.airsim.session import Session
from uuct_sim.simulators.airsim.stage import Stage, can_tell_apart
from uuct_sim.simulators.airsim.wire import MOST_IDS

SEARCH_HEIGHTS = (40.0, 120.0, 360.0)
CLOSE_HEIGHT = 30.0
CLUSTER_GAP = 4.0  # metres
SPARE_IDS = 16  # whose colours are measured ahead, for people who are spawned later
WATCHING_SECONDS, LEAD_IN_SECONDS = 0.4, 1.0
SPAWNING_SECONDS = 2.0  # that a fresh map is given to spawn its people
log = logging.getLogger(__name__)


def find_people(session: Session, level: Level) -> list[str]:
    actors = session.actors(level.unreal.actors)
    if not actors:
        some = ", ".join(session.actors(".*")[:8])
        raise UuctError(
            f"No actor matches '{level.unreal.actors}'. Mend unreal.actors or unreal.map. Use actors' names, not "
            f"their labels in the editor; this map has, among others: {some}."
        )
    return actors


def _largest_cluster(points: Floats) -> Floats:
    """One point for each square metre of the largest patch of ground that has people on it."""
    cells = np.floor(points[:, :2])
    spots = points[np.unique(cells[:, 0] + 1j * cells[:, 1], return_index=True)[1]]
    if len(spots) == 0:
        return spots
    tree = cKDTree(spots[:, :2])
    clusters = connected_components(tree.sparse_distance_matrix(tree, CLUSTER_GAP), directed=False)[1]
    return spots[clusters == np.bincount(clusters).argmax()]


class UnrealCrowd:
    positions: Positions = "depth"
    all_moving = False  # as far as we know

    def __init__(self, stage: Stage) -> None:
        self._stage, level = stage, stage.level
        self._fps = level.camera.fps
        if not stage.clock.can_step:
            raise UuctError(f"This simulator cannot step frames, so its people would never move. {MULTIROTOR_ADVICE}")
        for _ in range(round(SPAWNING_SECONDS * self._fps)):
            if stage.session.actors(level.unreal.actors):
                break
            stage.clock.step()
        self.people = find_people(stage.session, level)
        self.has_ids = can_tell_apart(level, len(self.people))
        self._locator = Locator(self.has_ids)
        self.first_slot = -round(LEAD_IN_SECONDS * self._fps)

        x, y, z = self._search()
        self._pilot = Pilot(level, self.has_ids, complex(x, y), z)
        self._watch(self._overhead(x, y, z - CLOSE_HEIGHT))
        # AirSim does not say how long a frame of the game is, but a user knows how fast their people walk.
        log.info(
            "Found %d people at x = %.0f, y = %.0f. At %d FPS they move at %.1f m/s; if that is not their true speed, "
            "the game's time step is wrong (see docs/unreal.md).",
            *(len(self._pilot.subject.places), x, y, self._fps, abs(self._pilot.subject.velocity)),
        )
        self._slot = self.first_slot
        subject = self._pilot.subject._replace(time=self._slot / self._fps)
        if level.uav.position or level.uav.waypoints:  # their angles are the level's own, whichever way people walk
            subject = subject._replace(heading=math.radians(level.crowd.heading))
        self._uav, self._ground = Uav(level, subject), Inertia(self._pilot.ground_z, lag=2.0, top_acceleration=2.0)
        self._pilot.choose_again()
        stage.vehicle.place(self.camera_at(self.first_slot))

    def camera_at(self, slot: int) -> Pose:
        substeps = math.ceil(STEPS_PER_SECOND / self._fps)
        for step in range(self._slot * substeps, slot * substeps):
            dt = 1 / (self._fps * substeps)
            self._uav.step(self._pilot.subject._replace(time=(step + 1) * dt), dt)
            if self._stage.level.uav.mode in ("follow", "orbit"):
                self._ground.chase(self._pilot.ground_z, TOP_CLIMB, dt)
        self._slot = max(slot, self._slot)
        return self._uav.camera(slot / self._fps).moved([0, 0, self._ground.value])

    def pose_people(self, slot: int) -> None:
        """They move by themselves."""

    def needs_picture(self, slot: int) -> bool:
        return True

    def greet_newcomers(self) -> None:
        """AirSim hands out no id to an actor spawned in play, who would then be in the picture with no label."""
        known = len(self.people)
        present = self._roll_call()
        if len(self.people) > known:
            self._label(present, self.people[known:])

    def observe(self, picture: Picture, slot: int, time: float) -> Floats:
        if slot == 0:
            self._pilot.choose_again()
        positions = self._locator.locate(picture, time)
        self._pilot.see(picture, positions, time)
        return positions

    def _label(self, present: list[str], unlabelled: list[str]) -> None:
        segmentation = self._stage.segmentation
        ids = {actor: number if self.has_ids else 1 for number, actor in enumerate(self.people, 1)}
        if max(ids.values()) > segmentation.highest_id:
            segmentation.measure(present, min(len(ids) + SPARE_IDS, MOST_IDS) if self.has_ids else 1)
            unlabelled = present
        segmentation.paint({actor: ids[actor] for actor in unlabelled})

    def _overhead(self, x: float, y: float, z: float) -> Pose:
        return Pose.from_angles((x, y, z), pitch=math.pi / 2)

    def _roll_call(self) -> list[str]:
        """The actors who are in the map now. Any who are new join `people`."""
        present, known = self._stage.session.actors(self._stage.level.unreal.actors), set(self.people)
        self.people += [actor for actor in present if actor not in known]
        if self.has_ids and len(self.people) > MOST_IDS:
            raise UuctError(f'Over {MOST_IDS} people have now appeared in the map. Set crowd.ids = "shared".')
        return present

    def _crowd_under(self, camera: Pose) -> Floats:
        self._stage.vehicle.place(camera)
        mask, picture = self._stage.segmentation.reveal(self._roll_call()), self._stage.look_without_ids()
        return _largest_cluster(picture.points(mask & (picture.depth_cm > 0)))

    def _search(self) -> Floats:
        """Look straight down from several heights, and then all around. Returns where the largest crowd is."""
        unreal, lens = self._stage.level.unreal, self._stage.camera.intrinsics
        x, y, z = unreal.origin.x, unreal.origin.y, unreal.ground_z
        crowd = max((self._crowd_under(self._overhead(x, y, z - height)) for height in SEARCH_HEIGHTS), key=len)
        height = SEARCH_HEIGHTS[1]
        north, east = 2 * height * lens.cy / lens.fy, 2 * height * lens.cx / lens.fx
        for rows, columns in sorted(((r, c) for r in range(-2, 3) for c in range(-2, 3)), key=np.linalg.norm)[1:]:
            if len(crowd) == 0:
                crowd = self._crowd_under(self._overhead(x + rows * north, y + columns * east, z - height))
        if len(crowd) == 0:
            raise UuctError(
                f"{len(self.people)} actors match, but from above none colours a pixel within "
                f"{2.5 * min(north, east):.0f} m of unreal.origin. Move it nearer to them, and see that they are "
                "visible, opaque and under open sky."
            )
        return crowd[np.linalg.norm(crowd - crowd.mean(axis=0), axis=1).argmin()]

    def _watch(self, camera: Pose) -> None:
        """Measure the colours, and see which way the crowd walks."""
        vehicle = self._stage.vehicle
        vehicle.place(camera)
        present = self._roll_call()
        self._label(present, present)
        slot = self.first_slot - max(round(WATCHING_SECONDS * self._fps), 2)
        while slot < self.first_slot:
            slot = vehicle.advance(camera, slot) + 1
            self.greet_newcomers()
            self.observe(self._stage.look(lambda picture: picture), self.first_slot, vehicle.time)
