"""Trackers that any real one should beat, and OpenCV's classic four."""

import cv2
import numpy as np
from PIL.Image import Image

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.trackers.interface import from_centre

_TO_OPENCV = np.array([-1, -1, 0, 0])


class Static:
    def init(self, image: Image, box: Array) -> None:
        self.box = box

    def update(self, image: Image) -> Array:
        return self.box


class Centred(Static):
    def update(self, image: Image) -> Array:
        return from_centre(np.array(image.size) / 2, self.box[2:])


class OpenCv:
    """With OpenCV's default settings. While it reports the target lost, the last box is held."""

    fingerprint = f"OpenCV {cv2.__version__}"

    def __init__(self, method: str) -> None:
        home = getattr(cv2, "legacy", None) if method == "MOSSE" else cv2
        if (create := getattr(home, f"Tracker{method}_create", None)) is None:
            raise UuctError(
                f"This OpenCV has no {method}. Uninstall every opencv package, then install "
                "opencv-contrib-python-headless."
            )
        self.tracker = create()

    def init(self, image: Image, box: Array) -> None:
        self.box = box
        x, y, width, height = (round(value) for value in box + _TO_OPENCV)
        self.tracker.init(_bgr(image), (x, y, max(width, 1), max(height, 1)))

    def update(self, image: Image) -> Array:
        found, box = self.tracker.update(_bgr(image))
        if found:
            self.box = np.array(box, float) - _TO_OPENCV
        return self.box


def _bgr(image: Image) -> Array:
    return cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2BGR)
