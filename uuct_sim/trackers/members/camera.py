"""How the ground moves in the picture from one frame to the next."""

import cv2
import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.trackers.patches import Pyramid

WIDTH = 320  # at which frames are compared
MOST_CORNERS, FEWEST_CORNERS = 120, 12
MOST_STRETCH = 1.3  # more than this in one frame is a bad fit


class CameraMotion:
    def __init__(self, frame: Pyramid) -> None:
        self._extent = np.array(frame.levels[0].shape[1::-1], float)
        self._size = WIDTH, max(round(WIDTH * self._extent[1] / self._extent[0]), 1)
        self._before = self._grey(frame)

    def _grey(self, frame: Pyramid) -> Array:
        return cv2.cvtColor(frame.patch(self._extent / 2, self._extent, self._size), cv2.COLOR_RGB2GRAY)

    def advance(self, frame: Pyramid, people: Array) -> Array:
        """The homography from the last frame to this one. `people` are boxes in the last, which are left out."""
        before, self._before = self._before, self._grey(frame)
        step, ground = self._extent / self._size, np.full(before.shape, 255, np.uint8)
        for left, top, right, bottom in (people / np.tile(step, 2)).clip(-10, 10 * WIDTH).astype(int).tolist():
            cv2.rectangle(ground, (left - 4, top - 4), (right + 4, bottom + 4), 0, cv2.FILLED)
        corners = cv2.goodFeaturesToTrack(before, MOST_CORNERS, 0.002, 12, mask=ground)
        if corners is None or len(corners) < FEWEST_CORNERS:
            return np.eye(3)
        moved, found, _ = cv2.calcOpticalFlowPyrLK(before, self._before, corners, None, winSize=(11, 11))
        if found.sum() < FEWEST_CORNERS:
            return np.eye(3)
        old, new = ((points[found == 1] + 0.5) * step for points in (corners, moved))
        homography, agree = cv2.findHomography(old, new, cv2.RANSAC, step[0] / 2, maxIters=200)
        if homography is None or agree.sum() < FEWEST_CORNERS or not self._is_plausible(homography):
            return np.eye(3)
        return homography

    def _is_plausible(self, homography: Array) -> bool:
        corners = np.array([[0, 0, 1], [1, 0, 1], [0, 1, 1], [1, 1, 1]]) * [*self._extent, 1]
        stretches = np.linalg.det(homography) / (corners @ homography[2]) ** 3  # of areas
        return bool(((stretches > MOST_STRETCH**-2) & (stretches < MOST_STRETCH**2)).all())


def carried(points: Array, homography: Array) -> Array:
    projected = points @ homography[:, :2].T + homography[:, 2]
    return projected[:, :2] / projected[:, 2:]
