"""A tracker of one's own, in got10k's interface. It looks for the first box's picture near where it last was."""

import cv2
import numpy as np
from PIL import Image


class Template:
    def __init__(self, reach: int = 30) -> None:
        self.reach = reach  # pixels; change it with --set reach=50

    def init(self, image: Image.Image, box: np.ndarray) -> None:
        x, y, self.width, self.height = box.astype(int)
        self.left, self.top = x - 1, y - 1  # boxes count from 1
        self.template = np.asarray(image)[self.top : self.top + self.height, self.left : self.left + self.width]

    def update(self, image: Image.Image) -> list[int]:
        left, top = max(self.left - self.reach, 0), max(self.top - self.reach, 0)
        right, bottom = self.left + self.width + self.reach, self.top + self.height + self.reach
        likeness = cv2.matchTemplate(np.asarray(image)[top:bottom, left:right], self.template, cv2.TM_CCOEFF_NORMED)
        column, row = cv2.minMaxLoc(likeness)[3]
        self.left, self.top = left + column, top + row
        return [self.left + 1, self.top + 1, self.width, self.height]
