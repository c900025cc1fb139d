"""Cuts patches out of a frame, at any place and scale."""

import math

import cv2
import numpy as np

from uuct_sim.compiled import Array


def cut(image: Array, centre: Array, extent: Array, size: tuple[int, int]) -> Array:
    """`extent` pixels about `centre`, resized to `size`. All are x, y. Past the image, its border is repeated."""
    step_x, step_y = extent[0] / size[0], extent[1] / size[1]
    # OpenCV puts pixels' centres on whole numbers.
    left, top = centre[0] - (extent[0] - step_x) / 2 - 0.5, centre[1] - (extent[1] - step_y) / 2 - 0.5
    to_image, flags = np.array([[step_x, 0, left], [0, step_y, top]]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, to_image, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


class Pyramid:
    """A frame at halving sizes, made as they are needed, so that a shrunken patch is both quick and smooth."""

    def __init__(self, image: Array) -> None:
        self.levels = [image]

    def patch(self, centre: Array, extent: Array, size: tuple[int, int]) -> Array:
        """As `cut`, from the smallest level that has about as many pixels there as the patch."""
        level = max(math.floor(math.log2((extent / size).min()) + 0.25), 0)
        while len(self.levels) <= level:
            self.levels.append(cv2.pyrDown(self.levels[-1]))
        # pyrDown keeps the first pixel's centre where it is.
        return cut(self.levels[level], (centre - 0.5) / 2**level + 0.5, extent / 2**level, size)
