"""Detects people near the group, cancels the camera's motion, and hands both to `Group`."""

import numpy as np
from PIL.Image import Image

from annotation import Rule
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.storage.info import HIGHEST_FPS, USUAL_FPS
from uuct_sim.trackers.hardware import find_hardware
from uuct_sim.trackers.members.camera import CameraMotion, carried
from uuct_sim.trackers.members.finder import Finder
from uuct_sim.trackers.members.group import Group
from uuct_sim.trackers.members.people import People, around, from_edges, to_edges, widened
from uuct_sim.trackers.members.tracks import LOST_AFTER
from uuct_sim.trackers.patches import Pyramid
from uuct_sim.trackers.weights import checked_setting, trained_weights

SEARCH_MARGIN = 3  # person sizes around the members


class Members:
    def __init__(
        self,
        weights: str | None = None,
        device: str = "cpu",
        dtype: str = "auto",
        threshold: float | None = None,
        fps: float = USUAL_FPS,
        fit: str = Rule.fit,
        split_gap: float = Rule.split_gap,
        merge_gap: float = Rule.merge_gap,
    ) -> None:
        """`threshold` is the score that starts a track. The last three are the labelling rule's."""
        trained, hardware = trained_weights("members", weights), find_hardware(device, dtype)
        self.threshold, self.fps = trained.setting("threshold", threshold), checked_setting("fps", fps, HIGHEST_FPS)
        try:
            self.rule = Rule(
                str(fit), checked_setting("split_gap", split_gap, 100), checked_setting("merge_gap", merge_gap, 100)
            )
        except ValueError as error:
            raise UuctError(str(error)) from None
        self.finder = Finder(trained, hardware)
        self.fingerprint = f"{trained.digest} {hardware.dtype}"

    def init(self, image: Image, box: Array) -> None:
        frame, edges = Pyramid(np.asarray(image)), to_edges(box)
        self.camera = CameraMotion(frame)
        self.finder.focus(frame, edges)
        people, shape = self.search(frame, edges), (image.height, image.width)
        self.group = Group(people, edges, self.finder.person_side, shape, self.rule, self.threshold, self.fps)

    def update(self, image: Image) -> Array:
        frame, known = Pyramid(np.asarray(image)), self.group.tracks
        homography = self.camera.advance(frame, known.boxes[known.unseen == 0])
        members = known.boxes[(known.beliefs > 0) & (known.unseen < LOST_AFTER)]
        expected = carried(members.reshape(-1, 2), homography).reshape(-1, 4)
        people = self.search(frame, around(expected) if len(expected) else np.array([0, 0, *image.size]))
        self.group.advance(people, homography, self.finder.person_side)
        self.finder.adapt(people, self.group.box)
        return from_edges(self.group.box)

    def search(self, frame: Pyramid, box: Array) -> People:
        return self.finder.find(frame, widened(box, SEARCH_MARGIN * self.finder.person_side))
