"""Who each person is: the build on which their stride and look depend, and how they are dressed."""

from typing import NamedTuple

import numpy as np

from uuct_sim.level import Level, schema
from uuct_sim.randomness import generator


class Person(NamedTuple):
    female: bool
    stature: float  # metres
    child: bool = False
    uniform: str = "none"
    double_of: int | None = None  # the index of the person whose looks this one copies


def _draw_person(seed: int, index: int, dress: schema.People) -> Person:
    rng = generator(seed, "person", index)
    female, deviation = rng.random() < 0.5, np.clip(rng.normal(), -2.5, 2.5)
    child = rng.random() < dress.children
    stature = 1.24 + 0.1 * deviation if child else (1.63 if female else 1.76) + 0.068 * deviation
    return Person(female, round(float(stature), 3), child, dress.uniform)


def draw_cast(level: Level, at_least: int = 0) -> list[Person]:
    """The crowd, the bystanders, and then spare people. Person n of the crowd is the same whatever its size."""
    cast = [_draw_person(level.seed, index, level.crowd) for index in range(level.crowd.people)]
    doubles = 0
    for entry in level.bystanders:
        for _ in range(entry.parties * entry.people):
            if entry.lookalike:
                original, doubles = doubles % level.crowd.people, doubles + 1
                cast.append(cast[original]._replace(double_of=original))
            else:
                cast.append(_draw_person(level.seed, len(cast), entry))
    return cast + [_draw_person(level.seed, index, level.crowd) for index in range(len(cast), at_least)]
