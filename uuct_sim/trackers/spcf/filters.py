"""Two cooperating correlation filters, and the weighted memory of samples that they learn from."""

import numpy as np
from scipy import fft

from uuct_sim.compiled import Array
from uuct_sim.trackers.spcf.solvers import TINY, sample_losses, solve_filters, solve_weights, temporal_weights

# The authors' constants. Pairs are for the first feature and the second.
RIDGES = np.array([1e-3, 1e-4])
STIFFNESSES = (5.0, 2.0)
RATES = np.array([0.01, 0.03])
CAPACITY, HORIZON = 50, 40
UNPURIFIED_FRAMES = 10
GAUSSIAN_WIDTH, POLYNOMIAL_DEGREE = 0.5, 3
KERNELS = ("linear", "gaussian", "polynomial")
PURIFICATIONS = {"median": np.median, "sum": np.sum, "none": None}  # what the losses are divided by


def offsets(length: int) -> Array:
    """How far each cell of a circular response is from no movement."""
    return (np.arange(length) + length // 2) % length - length // 2


class Filters:
    """A sample is a pair of spectra, one a feature, each of channels x rows x half the columns."""

    def __init__(self, shape: tuple[int, int], spread: float, cooperation: float, purification: str, kernel: str):
        self.shape, self.cooperation, self.kernel = shape, cooperation, kernel
        self.loss_scale = PURIFICATIONS[purification]
        label = fft.rfft2(np.exp(-(offsets(shape[0])[:, None] ** 2 + offsets(shape[1]) ** 2) / (2 * spread**2))).real
        columns = np.arange(label.shape[1])
        self.label = label.ravel()
        self.counts = np.tile(np.where((columns == 0) | (2 * columns == shape[1]), 1.0, 2.0), shape[0])
        self.samples: list[Array] = []
        self.kernels = np.zeros((2, CAPACITY, label.size))
        self.weights = np.zeros((2, CAPACITY))
        self.arrivals = np.zeros(CAPACITY, int)  # the frame that each slot holds
        self.frames = 0

    def respond(self, sample: list[Array]) -> list[Array]:
        """For each feature, how well the target fits at each of `offsets`."""
        return [
            fft.irfft2(weights.reshape(self.shape[0], -1) * self._correlate(spectra, template), self.shape)
            for spectra, template, weights in zip(sample, self.templates, self.filters, strict=True)
        ]

    def learn(self, sample: list[Array]) -> None:
        slot = self._store(sample)
        held = min(self.frames, CAPACITY)
        kernels, weights = self.kernels[:, :held], self.weights[:, :held]
        prior = temporal_weights(np.argsort(np.argsort(-self.arrivals[:held])), RATES, HORIZON)
        purifying = self.loss_scale is not None and self.frames > UNPURIFIED_FRAMES
        if purifying:
            weights[:, slot] = 0
            weights *= (1 - RATES[:, None]) / np.maximum(weights.sum(axis=1, keepdims=True), TINY)
            weights[:, slot] = RATES
        else:
            weights[:] = prior
        self.filters = solve_filters(kernels, weights, self.label, RIDGES, self.cooperation)
        if purifying:
            self._purify(kernels, weights, prior)
        shares = (weights * prior / (weights * prior).sum(axis=1, keepdims=True)).astype(np.float32)
        self.templates = [
            np.tensordot(share, stored[:held].view(np.float32), 1).view(np.complex64)
            for share, stored in zip(shares, self.samples, strict=True)
        ]

    def _purify(self, kernels: Array, weights: Array, prior: Array) -> None:
        assert self.loss_scale is not None
        for n, losses in enumerate(sample_losses(kernels, self.filters, self.label, RIDGES, self.counts)):
            weights[n] = solve_weights(losses / max(self.loss_scale(losses), TINY), prior[n], STIFFNESSES[n])

    def _store(self, sample: list[Array]) -> int:
        """In a free slot, or in that of the least trusted among the oldest."""
        self.samples = self.samples or [np.zeros((CAPACITY, *spectra.shape), np.complex64) for spectra in sample]
        slot = self.frames
        if slot >= CAPACITY:
            oldest = np.argsort(self.arrivals)[: CAPACITY - HORIZON]
            slot = oldest[self.weights[:, oldest].sum(axis=0).argmin()]
        for n, spectra in enumerate(sample):
            self.samples[n][slot] = spectra
            self.kernels[n, slot] = self._correlate(spectra, spectra).real.ravel().clip(0)
        self.arrivals[slot] = self.frames
        self.frames += 1
        return slot

    def _correlate(self, first: Array, second: Array) -> Array:
        """The spectrum of the kernel between `first`, at every shift, and `second`."""
        products = self._products(first, second)
        if self.kernel == "linear":
            return products
        shifted = fft.irfft2(products, self.shape)
        if self.kernel == "polynomial":
            return fft.rfft2((shifted + 1) ** POLYNOMIAL_DEGREE)
        energy = sum(self._products(one, one).real.ravel() @ self.counts for one in (first, second)) / shifted.size
        return fft.rfft2(np.exp(-(energy - 2 * shifted).clip(0) / GAUSSIAN_WIDTH**2))

    def _products(self, first: Array, second: Array) -> Array:
        return (first * second.conj()).mean(axis=0).astype(complex) / (self.shape[0] * self.shape[1])
