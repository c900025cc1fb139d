"""SPCF's objective, and the two steps that lower it by turns.

    J = sum_n sum_s alpha_ns L_ns + gamma sum_ij sum_s |C_is - C_js|^2 + sum_n mu_n sum_s alpha_ns^2 / t_ns
    L_ns = |C_ns - y|^2 + lambda_n sum_f k_nsf w_nf^2,  C_nsf = k_nsf w_nf

n, i and j are features, s samples and f frequencies, and arrays have their axes in that order. k is a sample's kernel
with itself. It is real, and so is the label y, which is symmetric; so the filters w are real too.
"""

import numpy as np

from uuct_sim.compiled import Array

TINY = 1e-30


def temporal_weights(ages: Array, rates: Array, horizon: int) -> Array:
    """t: each feature's falls by its rate with each step of age, and is level past `horizon`."""
    weights = (1 - rates[:, None]) ** np.minimum(ages, horizon)
    return weights / weights.sum(axis=1, keepdims=True)


def solve_filters(kernels: Array, weights: Array, label: Array, ridges: Array, cooperation: float) -> Array:
    """The two filters that minimise J for fixed sample weights: a 2 x 2 system at each frequency."""
    squares, rows = kernels**2, weights[:, None]
    means = (rows @ kernels)[:, 0]
    diagonal = ((rows + 2 * cooperation) @ squares)[:, 0] + ridges[:, None] * means + TINY
    across = -2 * cooperation * np.einsum("sf,sf->f", *kernels)
    wanted = label * means
    return (wanted * diagonal[::-1] - across * wanted[::-1]) / np.maximum(diagonal.prod(axis=0) - across**2, TINY**2)


def sample_losses(kernels: Array, filters: Array, label: Array, ridges: Array, counts: Array) -> Array:
    """L. A real image's spectrum is stored by half, so `counts` says how many frequencies each stands for."""
    responses = kernels * filters[:, None]
    penalties = responses @ (ridges[:, None] * filters * counts)[..., None]
    return (responses - label) ** 2 @ counts + penalties[..., 0]


def solve_weights(losses: Array, prior: Array, stiffness: float) -> Array:
    """One feature's alpha that minimises J for a fixed filter, among those that are not negative and sum to 1."""
    order = np.argsort(losses)
    levels = (2 * stiffness + np.cumsum((prior * losses)[order])) / np.cumsum(prior[order])
    level = levels[np.flatnonzero(levels > losses[order])[-1]]
    return prior * np.maximum(level - losses, 0) / (2 * stiffness)
