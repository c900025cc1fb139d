"""One moment of a sequence: what a simulator yields and what storage writes."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from uuct_sim.geometry import Floats, Pose

FARTHEST_DEPTH_CM = 65535


@dataclass(frozen=True, eq=False)
class Frame:
    index: int  # from 0; files count from 1
    time: float  # seconds
    camera: Pose
    colour: NDArray[np.uint8]  # blue, green, red, and perhaps a fourth byte that means nothing
    ids: NDArray[np.uint8 | np.uint16]  # the person at each pixel's centre, or 0
    depth_cm: NDArray[np.uint16]  # along the optical axis; 0 for no surface, or one beyond 655 m
    positions: Floats  # row n is x, y, z of the ground under person n + 1

    @property
    def rgb(self) -> NDArray[np.uint8]:
        return cv2.cvtColor(self.colour, cv2.COLOR_BGR2RGB)

    @property
    def depth(self) -> NDArray[np.float32]:
        """Metres."""
        return np.divide(self.depth_cm, 100, dtype=np.float32)


def id_type(people: int) -> type[np.uint8 | np.uint16]:
    return np.uint8 if people <= 255 else np.uint16
