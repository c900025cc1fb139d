"""Small pieces of smooth motion that the crowd and the UAV share."""

import cmath
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from uuct_sim.compiled import Array

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))  # a sunflower's, which spreads points evenly


def as_rows(places: Array) -> Array:
    """Rows of x and y."""
    return places.view(np.float64).reshape(-1, 2)


def facing(angle: float) -> complex:
    return cmath.rect(1, angle)


def shortest_turn(angle: float) -> float:
    return math.remainder(angle, math.tau)


def at_most(value: Any, limit: float) -> Any:
    """A number or a ground vector, shortened to `limit` if it is longer."""
    return value if abs(value) <= limit else value * (limit / abs(value))


class Wobble:
    """`count` smooth signals that never repeat, within about -1..1 and with an RMS of 0.5."""

    WAVES = 3

    def __init__(self, rng: np.random.Generator, count: int, shortest: float, longest: float) -> None:
        # One wave from each part of the range of periods, so that no seed gets only slow or only fast ones.
        parts = (np.arange(self.WAVES) + rng.random((count, self.WAVES))) / self.WAVES
        self._rates = math.tau / (shortest * (longest / shortest) ** parts)
        self._phases = rng.uniform(0, math.tau, (count, self.WAVES))
        self._amplitudes = np.full(self.WAVES, 0.5 * math.sqrt(2 / self.WAVES))

    def __call__(self, time: float) -> Array:
        return np.sin(self._rates * time + self._phases) @ self._amplitudes


@dataclass
class Inertia:
    """A number or ground point that chases a goal like a critically damped mass."""

    value: Any
    lag: float  # seconds by which it trails a goal whose rate it is not told
    top_acceleration: float
    rate: Any = 0.0

    def chase(self, goal: Any, top_rate: float, dt: float, goal_rate: Any = 0.0) -> Any:
        wanted = at_most(goal_rate + (goal - self.value) / self.lag, top_rate)
        self.rate += at_most((wanted - self.rate) * 4 / self.lag, self.top_acceleration) * dt
        self.value += self.rate * dt
        return self.value
