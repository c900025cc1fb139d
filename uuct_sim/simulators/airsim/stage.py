"""What either kind of crowd needs of the simulator: a camera to move, and pictures with ids."""

import logging
from collections.abc import Callable
from typing import TypeVar

from uuct_sim.level import Level
from uuct_sim.simulators.airsim.camera import Camera, find_vehicle
from uuct_sim.simulators.airsim.clock import Clock
from uuct_sim.simulators.airsim.images import ALL_LAYERS, Shot, checked_depth
from uuct_sim.simulators.airsim.locating import Picture
from uuct_sim.simulators.airsim.segmentation import Segmentation
from uuct_sim.simulators.airsim.session import Session
from uuct_sim.simulators.airsim.vehicles import FlownVehicle, PosedVehicle
from uuct_sim.simulators.airsim.wire import MOST_IDS

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class Stage:
    """The game must be paused."""

    def __init__(self, session: Session, level: Level) -> None:
        self.session, self.level = session, level
        name = find_vehicle(session, level.unreal.vehicle)
        self.camera, self.clock = Camera(session, level, name), Clock(session, name)
        kind = FlownVehicle if level.uav.flight == "real" else PosedVehicle
        self.vehicle = kind(session, self.camera, self.clock, level.camera.fps)
        self.camera.measure_byte_order()
        self.segmentation = Segmentation(session, self.camera)

    def decode(self, shot: Shot) -> Picture:
        colour, segmentation, metres = shot.images
        return Picture(
            shot.camera, self.camera.intrinsics, colour, self.segmentation.ids(segmentation), checked_depth(metres)
        )

    def look(self, read: Callable[[Picture], Result]) -> Result:
        """What `read` makes of a picture. It may raise BadFrame to get another."""
        return self.camera.shoot(ALL_LAYERS, lambda shot: read(self.decode(shot)))

    def look_without_ids(self) -> Picture:
        """For before the colours are known. Every id is 0."""

        def decode(shot: Shot) -> Picture:
            colour, _, metres = shot.images
            return Picture(shot.camera, self.camera.intrinsics, colour, 0 * colour[..., 0], checked_depth(metres))

        return self.camera.shoot(ALL_LAYERS, decode)


def can_tell_apart(level: Level, people: int) -> bool:
    if level.crowd.ids == "each" and people > MOST_IDS:
        log.warning("AirSim can tell at most %d people apart, so these %d share one colour.", MOST_IDS, people)
    return level.crowd.ids == "each" and people <= MOST_IDS
