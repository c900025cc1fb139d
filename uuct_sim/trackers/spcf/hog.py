"""Felzenszwalb's 31 histograms of oriented gradients for each cell of an image."""

import math

import numpy as np

from uuct_sim.compiled import Array, f32, kernel

CELL = 4  # pixels
DIRECTIONS = 18
CHANNELS = DIRECTIONS + DIRECTIONS // 2 + 4
_HALF = DIRECTIONS // 2
_CLIP = 0.2
_STEPS = np.arange(-255, 256)
# The nearest direction to every gradient that 8-bit pixels can have.
_NEAREST = (np.rint(np.arctan2(_STEPS[:, None], _STEPS) * _HALF / np.pi) % DIRECTIONS).astype(np.uint8)


def hog(images: Array) -> Array:
    """Images x CHANNELS x rows x columns of cells, for a stack of 8-bit RGB images whose sides are whole cells."""
    return _normalised(_histograms(images, _NEAREST))


@kernel
def _histograms(images: Array, nearest: Array) -> Array:
    """Each pixel's strongest gradient is shared among the four nearest cells. There is a spare cell all round."""
    count, height, width = images.shape[:3]
    cells = np.zeros((count, height // CELL + 2, width // CELL + 2, DIRECTIONS), np.float32)
    for index in range(count):
        image, found = images[index], cells[index]
        for y in range(height):
            above, line, below = image[max(y - 1, 0)], image[y], image[min(y + 1, height - 1)]
            row, down = (y + CELL // 2) // CELL, f32(((y + CELL // 2) % CELL + 0.5) / CELL)
            for x in range(width):
                before, after = max(x - 1, 0), min(x + 1, width - 1)
                strongest = best_x = best_y = np.int64(0)
                for colour in range(3):
                    along_x = np.int64(line[after, colour]) - np.int64(line[before, colour])
                    along_y = np.int64(below[x, colour]) - np.int64(above[x, colour])
                    if along_x**2 + along_y**2 > strongest:
                        strongest, best_x, best_y = along_x**2 + along_y**2, along_x, along_y
                direction, size = nearest[best_y + 255, best_x + 255], math.sqrt(f32(strongest))
                column, right = (x + CELL // 2) // CELL, f32(((x + CELL // 2) % CELL + 0.5) / CELL)
                found[row, column, direction] += size * (1 - down) * (1 - right)
                found[row, column + 1, direction] += size * (1 - down) * right
                found[row + 1, column, direction] += size * down * (1 - right)
                found[row + 1, column + 1, direction] += size * down * right
    return cells


@kernel
def _normalised(cells: Array) -> Array:
    """Each cell is divided by the energy of each of the four 2 x 2 blocks that hold it, and clipped."""
    count, rows, columns = cells.shape[0], cells.shape[1] - 2, cells.shape[2] - 2
    features = np.zeros((count, rows, columns, CHANNELS), np.float32)
    for index in range(count):
        energy = np.zeros((rows + 2, columns + 2), np.float32)
        for y in range(rows + 2):
            for x in range(columns + 2):
                for one in range(_HALF):
                    energy[y, x] += (cells[index, y, x, one] + cells[index, y, x, one + _HALF]) ** 2
        gains = f32(1) / np.sqrt(energy[:-1, :-1] + energy[:-1, 1:] + energy[1:, :-1] + energy[1:, 1:] + f32(1e-4))
        for y in range(rows):
            for x in range(columns):
                for block in range(4):
                    gain, total = gains[y + block // 2, x + block % 2], f32(0)
                    for one in range(_HALF):
                        forth = gain * cells[index, y + 1, x + 1, one]
                        back = gain * cells[index, y + 1, x + 1, one + _HALF]
                        features[index, y, x, one] += min(forth, f32(_CLIP)) / f32(2)
                        features[index, y, x, one + _HALF] += min(back, f32(_CLIP)) / f32(2)
                        features[index, y, x, DIRECTIONS + one] += min(forth + back, f32(_CLIP)) / f32(2)
                        total += min(forth, f32(_CLIP)) + min(back, f32(_CLIP))
                    features[index, y, x, DIRECTIONS + _HALF + block] = total / math.sqrt(DIRECTIONS)
    return np.ascontiguousarray(features.transpose(0, 3, 1, 2))
