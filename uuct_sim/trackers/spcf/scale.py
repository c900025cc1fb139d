"""A one-dimensional correlation filter over the target's size."""

import math

import cv2
import numpy as np
from scipy import fft

from uuct_sim.compiled import Array
from uuct_sim.trackers.patches import Pyramid, cut
from uuct_sim.trackers.spcf.hog import CELL, hog

SCALES, STEP = 33, 1.02
MOST_PIXELS = 512
RATE, RIDGE = 0.01, 0.1
_STEPS = np.arange(SCALES) - SCALES // 2
_FACTORS = STEP**_STEPS
_WINDOW = np.hanning(SCALES).astype(np.float32)[:, None]
_LABEL = fft.rfft(np.exp(-(_STEPS**2) / (2 * SCALES / 16**2))).astype(np.complex64)[:, None]


class ScaleFilter:
    def __init__(self, frame: Pyramid, centre: Array, size: Array) -> None:
        shrunk = size * min(math.sqrt(MOST_PIXELS / size.prod()), 1)
        width, height = (max(int(side / CELL), 2) * CELL for side in shrunk)
        self.shape = width, height
        self.numerator, self.denominator = _terms(self._spectra(frame, centre, size))

    def follow(self, frame: Pyramid, centre: Array, size: Array, limits: tuple[float, float]) -> float:
        """By how much the target has grown from `size`, within `limits`. Its new look is learnt."""
        spectra = self._spectra(frame, centre, size)
        response = fft.irfft((self.numerator * spectra).sum(axis=1) / (self.denominator + RIDGE), SCALES)
        growth = float(np.clip(_FACTORS[response.argmax()], *limits)) if response.max() > 0 else 1.0
        numerator, denominator = _terms(spectra if growth == 1 else self._spectra(frame, centre, size * growth))
        self.numerator += RATE * (numerator - self.numerator)
        self.denominator += RATE * (denominator - self.denominator)
        return growth

    def _spectra(self, frame: Pyramid, centre: Array, size: Array) -> Array:
        # All scales are cut from one patch, so that each is smoothed alike.
        fine = 2 * np.array(self.shape)
        source = frame.patch(centre, 2 * size, tuple(2 * fine))
        source = cv2.blur(source, (3, 3))
        patches = np.array([cut(source, fine, fine * factor, self.shape) for factor in _FACTORS])
        return fft.rfft(hog(patches).reshape(SCALES, -1) * _WINDOW, axis=0)


def _terms(spectra: Array) -> tuple[Array, Array]:
    return _LABEL * spectra.conj(), (abs(spectra) ** 2).sum(axis=1)
