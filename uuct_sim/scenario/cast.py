"""The build of each person, which both their stride and their look depend on."""

from typing import NamedTuple

import numpy as np

from uuct_sim.randomness import generator


class Person(NamedTuple):
    female: bool
    stature: float  # metres


def draw_cast(seed: int, count: int) -> list[Person]:
    """Person n is the same whatever `count` is."""
    cast = []
    for index in range(count):
        rng = generator(seed, "person", index)
        female = rng.random() < 0.5
        stature = (1.63 if female else 1.76) + 0.068 * np.clip(rng.normal(), -2.5, 2.5)
        cast.append(Person(female, round(float(stature), 3)))
    return cast
