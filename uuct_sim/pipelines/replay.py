"""The chosen rows of a recording, played back as a `Simulator`, so that the capture loop can store them."""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from uuct_sim.colours import spell
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.frame import Frame, Positions, looks_clipped, to_centimetres
from uuct_sim.geometry import Pose
from uuct_sim.simulators.airsim.locating import Locator, Picture
from uuct_sim.storage import recorder
from uuct_sim.storage.decoding import open_pixels
from uuct_sim.storage.mask_values import MaskReader
from uuct_sim.storage.recorder import DEPTH_PERSPECTIVE, SCENE, SEGMENTATION, Track
from uuct_sim.storage.recorder_camera import RecordedCamera

log = logging.getLogger(__name__)


class Recording:
    bystanders: tuple[int, ...] = ()
    has_extents = False

    def __init__(self, track: Track, times: Array, kinds: list[int], masks: MaskReader, lens: RecordedCamera | None):
        self.track, self.kinds, self.shape = track, kinds, masks.shape
        self._times, self._masks, self._lens = times, masks, lens
        self.intrinsics = lens.intrinsics if lens else None
        self.has_depth, self.has_camera = kinds[-1] != SEGMENTATION, self._camera(0) is not None
        self.positions: Positions = "depth" if self.has_depth and self.has_camera else "none"
        if lens and not self.has_camera:
            log.warning("No camera poses are stored: the settings give this camera no X, Y, Z, Pitch, Roll and Yaw.")
        self._layers(0)  # so that layers of different sizes are refused before anything is written

    def interpret(self, has_ids: bool, to_people: Callable[[Array], Array], highest_id: int) -> None:
        """Must be called before `frames`, with what the masks' values turned out to mean."""
        self.has_ids, self._to_people, self._id_type = has_ids, to_people, np.min_scalar_type(highest_id)
        self.people = list(map(spell, self._masks.colours)) if has_ids else []
        self.independent_frames = has_ids or self.positions == "none"  # tracks are numbered in order

    def frames(self, start: int, stop: int) -> Iterator[Frame]:
        locator = Locator(self.has_ids)
        for index in range(start, stop):
            ids = self._to_people(self._masks.read(index)).astype(self._id_type if self.has_ids else np.uint8)
            (colour, depth), time, positions = self._layers(index), float(self._times[index]), np.zeros((0, 4))
            camera = self._camera(index) or Pose.from_angles((0, 0, 0))
            if self.positions == "depth" and self.intrinsics:
                positions = locator.locate(Picture(camera, self.intrinsics, colour, ids, depth), time)
            yield Frame(index, time, camera, colour, ids, depth, positions)

    def _camera(self, index: int) -> Pose | None:
        pose = self.track.rows[index].pose
        return self._lens.pose_on(Pose.from_quaternion(pose[:3], pose[3:])) if self._lens else None

    def _layers(self, index: int) -> tuple[Array, Array]:
        """Colour and depth. One that was not recorded is empty, and is not stored."""
        paths, colour, depth = self.track.rows[index].images, np.zeros((0, 0, 3), np.uint8), np.zeros((0, 0), np.uint16)
        if SCENE in self.kinds:
            colour = cv2.cvtColor(self._sized(open_pixels(paths[SCENE]).colours(), paths[SCENE]), cv2.COLOR_RGB2BGR)
        if self.has_depth:
            path = paths[self.kinds[-1]]
            metres = self._sized(recorder.read_depth(path), path)
            if looks_clipped(metres):
                raise UuctError(f"The depth in {path} is clipped to 1 m. Record DepthPlanar as floats.")
            if self.kinds[-1] == DEPTH_PERSPECTIVE and self.intrinsics:
                metres = metres / self.intrinsics.ray_lengths(*self.shape)
            depth = to_centimetres(metres)
        return colour, depth

    def _sized(self, image: Array, path: Path) -> Array:
        if image.shape[:2] != self.shape:
            raise UuctError(
                f"{path} is {image.shape[1]}x{image.shape[0]}, but the segmentation is "
                f"{self.shape[1]}x{self.shape[0]}. Record again with one size for every ImageType."
            )
        return image
