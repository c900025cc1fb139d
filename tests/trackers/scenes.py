"""A textured target on a textured ground, whose box is known exactly."""

import cv2
import numpy as np

from tests.evaluation.datasets import write_clip


def texture(seed, width, height, grain):
    coarse = np.random.default_rng(seed).integers(0, 256, (height // grain, width // grain, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def scene(boxes, size=(200, 150)):
    """Boxes are x, y, w, h, counted from 1."""
    ground, target = texture(1, *size, 5) // 4 + 60, texture(2, 96, 96, 12)
    pictures = []
    for x, y, width, height in boxes:
        pictures.append(ground.copy())
        pictures[-1][y - 1 : y - 1 + height, x - 1 : x - 1 + width] = cv2.resize(target, (width, height))
    return pictures


def walk(frames, start=41):
    return np.array([[start + 2 * index, 51 + index, 40, 32] for index in range(frames)])


def write_walk(folder, frames=5, start=41):
    return write_clip(folder, walk(frames, start), scene(walk(frames, start)))


def read(path):
    return np.loadtxt(path, delimiter=",", ndmin=2)
