"""SPCF from frame to frame: find the target, measure its size, and learn its new look."""

import math

import numpy as np
from PIL.Image import Image
from scipy import fft

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.trackers.interface import from_centre, to_centre
from uuct_sim.trackers.patches import Pyramid
from uuct_sim.trackers.spcf.colour import ColourMask, colour_names
from uuct_sim.trackers.spcf.filters import KERNELS, PURIFICATIONS, Filters, offsets
from uuct_sim.trackers.spcf.hog import CELL, hog
from uuct_sim.trackers.spcf.scale import ScaleFilter

COOPERATION = 1e-4
PATCH_SIDE = 200  # pixels, were the patch square
PADDING, SMALL_PADDING, SMALL_AREA = 1.6, 4, 50**2  # paddings are in the box's mean sides
LABEL_SPREAD = 1 / 8  # of the box's side
REACH = 1 / 4  # of the patch, in one frame
SMALLEST_SIDE = 4  # pixels


class Spcf:
    """On HOG and colour names."""

    def __init__(self, cooperation: float = COOPERATION, purification: str = "median", kernel: str = "linear") -> None:
        if not (isinstance(cooperation, int | float) and 0 <= cooperation <= 1e6):
            raise UuctError(f"cooperation must be a number from 0 to 1e6, not '{cooperation}'.")
        for name, value, known in (("purification", purification, list(PURIFICATIONS)), ("kernel", kernel, KERNELS)):
            if value not in known:
                raise UuctError(f"{name} must be one of {', '.join(known)}, not '{value}'.")
        self.settings = cooperation, purification, kernel
        hog(np.zeros((1, CELL, CELL, 3), np.uint8))  # compiling is no part of a tracker's speed

    def features(self, patch: Array) -> list[Array]:
        """Two maps of channels x rows x columns of cells."""
        return [hog(patch[None])[0], colour_names(patch)]

    def init(self, image: Image, box: Array) -> None:
        box = np.asarray(box, float)
        self.centre, self.size = to_centre(box), box[2:]
        extent = self.size + self.size.mean() * (SMALL_PADDING if self.size.prod() <= SMALL_AREA else PADDING)
        self.cell_size = math.sqrt(extent.prod()) / PATCH_SIDE * CELL  # in the frame's pixels
        columns, rows = (fft.next_fast_len(round(side / self.cell_size)) for side in extent)
        self.cells = np.array([columns, rows])
        self.window = np.outer(np.hanning(rows), np.hanning(columns)).astype(np.float32)
        self.in_reach = np.outer(*(abs(offsets(length)) <= REACH * length for length in (rows, columns)))
        spread = LABEL_SPREAD * math.sqrt(self.size.prod()) / self.cell_size
        self.filters = Filters((rows, columns), spread, *self.settings)

        frame = Pyramid(np.asarray(image))
        patch = self._patch(frame)
        self.scales = ScaleFilter(frame, self.centre, self.size)
        self.mask = ColourMask(patch, self.size / self.cell_size * CELL)
        self.filters.learn(self._sample(patch, self.window))

    def update(self, image: Image) -> Array:
        frame = Pyramid(np.asarray(image))
        patch = self._patch(frame)
        response = fuse(self.filters.respond(self._sample(patch, self.window * self.mask(patch))))
        self.centre = (self.centre + find_peak(response, self.in_reach) * self.cell_size).clip(0, image.size)

        limits = min(SMALLEST_SIDE / self.size.min(), 1), max((image.size / self.size).min(), 1)
        growth = self.scales.follow(frame, self.centre, self.size, limits)
        self.size, self.cell_size = self.size * growth, self.cell_size * growth

        patch = self._patch(frame)
        self.mask.learn(patch)
        self.filters.learn(self._sample(patch, self.window))
        return from_centre(self.centre, self.size)

    def _patch(self, frame: Pyramid) -> Array:
        return frame.patch(self.centre, self.cells * self.cell_size, tuple(self.cells * CELL))

    def _sample(self, patch: Array, window: Array) -> list[Array]:
        """Each feature is brought to a root mean square of 1, so that one ridge suits any."""
        return [
            fft.rfft2(maps * (window / max(math.sqrt(np.vdot(maps, maps) / maps.size), 1e-4)))
            for maps in self.features(patch)
        ]


def fuse(responses: list[Array]) -> Array:
    """Each counts by how far its peak stands out."""
    fused = np.zeros_like(responses[0])
    for response in responses:
        peak, spread = response.max(), response.std()
        if peak > 0 and spread > 0:
            fused += -math.expm1(-((peak - response.mean()) ** 2) / (2 * spread)) * response / peak
    return fused


def find_peak(response: Array, allowed: Array) -> Array:
    """The movement in cells, x and y, with its fraction from a parabola through the peak."""
    row, column = np.unravel_index(np.where(allowed, response, -np.inf).argmax(), response.shape)
    movement = []
    for line, index in ((response[row], column), (response[:, column], row)):
        before, peak, after = line.take([index - 1, index, index + 1], mode="wrap")
        bend = 2 * peak - before - after
        fraction = np.clip((after - before) / (2 * bend), -0.5, 0.5) if bend > 0 else 0
        movement.append(offsets(len(line))[index] + fraction)
    return np.array(movement)
