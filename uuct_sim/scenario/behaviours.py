"""What a party of people wants to do. Each behaviour gives its members' wanted velocities."""

import math
from dataclasses import dataclass

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.scenario.motion import GOLDEN_ANGLE, Wobble, at_most, facing, shortest_turn

AREA_PER_PERSON = 1.3  # in squared spacings; tight packing would take 0.87


class Habits:
    """What differs from one walker to the next."""

    def __init__(self, count: int, spacing: float, rng: np.random.Generator, independence: float = 1) -> None:
        self._independence = independence  # less for companions, who keep step with each other
        self.pace = np.clip(rng.normal(1, 0.1, count), 0.78, 1.22)
        self.reaction = rng.uniform(0.3, 0.6, count)  # seconds
        self.spacing = spacing * rng.uniform(0.95, 1.25, count)
        self._surge = Wobble(rng, count, shortest=9, longest=45)
        self._weave = Wobble(rng, count, shortest=8, longest=35)

    def own_way(self, time: float) -> Array:
        """Each person's velocity as a multiple of their party's: a little faster or slower, and to one side."""
        own = self._independence
        return 1 + own * 0.2 * (self.pace - 1) + own * 0.16 * self._surge(time) + own * 0.09j * self._weave(time)


@dataclass
class Formation:
    """People who keep within a moving ellipse. They have no places in it, so they drift past each other."""

    members: Array
    centre: complex
    axis: float  # direction of the ellipse
    spacing: float
    elongation: float
    velocity: complex = 0j

    @property
    def half_width(self) -> float:
        area = AREA_PER_PERSON * self.spacing**2 * len(self.members)
        # People stand half a spacing inside the area that they take up.
        return max(math.sqrt(area / math.pi / self.elongation) - 0.3 * self.spacing, 0.2)

    def fill(self, rng: np.random.Generator) -> Array:
        """Even places in the ellipse, on a sunflower's spiral, in random order."""
        order = rng.permutation(len(self.members))
        disc = np.sqrt(order / len(order)) * np.exp(1j * (order * GOLDEN_ANGLE))
        places = self.half_width * (self.elongation * disc.real + 1j * disc.imag)
        places += 0.15 * self.spacing * (rng.normal(size=len(order)) + 1j * rng.normal(size=len(order)))
        return self.centre + places * facing(self.axis)

    def turn_towards(self, heading: float, dt: float) -> None:
        # Slowly enough that those at its ends need not run. An ellipse is the same after half a turn.
        longest = self.half_width * max(self.elongation, 1)
        self.axis += at_most(shortest_turn(2 * (heading - self.axis)) / 2, 0.4 * dt / longest)

    def wanted(self, places: Array, habits: Habits, time: float) -> Array:
        local = (places - self.centre) / facing(self.axis)
        radius = np.hypot(local.real / self.elongation, local.imag) + 1e-9
        inwards = -(local.real / self.elongation**2 + 1j * local.imag) * facing(self.axis)
        hurry = np.clip(0.5 * (radius - self.half_width), 0, 0.9 * habits.pace[self.members])
        return self.velocity * habits.own_way(time)[self.members] + hurry * inwards / (np.abs(inwards) + 1e-9)


def _towards(goals: Array, places: Array, speeds: Array) -> Array:
    """Velocities that slow down over the last metre."""
    way = goals - places
    return way * speeds / np.maximum(np.abs(way), 1)


class Wandering:
    """People who each stroll, hurry or pause between goals of their own, within a disc."""

    LONGEST_LEG = 8.0  # metres

    def __init__(self, members: Array, places: Array, room: float, speed: float, rng: np.random.Generator):
        self.members = members
        self._centre = complex(places.mean())
        self._radius = max(math.sqrt(room * len(members) / math.pi), 2.0)
        self._speed = speed
        self._rng = rng
        self._goals = places.copy()
        self._speeds = np.zeros(len(members))
        self._until = np.full(len(members), -np.inf)

    def wanted(self, places: Array, habits: Habits, time: float) -> Array:
        for index in np.flatnonzero(self._until <= time).tolist():
            self._choose(index, places[index], habits.pace[self.members[index]], time)
        return _towards(self._goals, places, self._speeds)

    def _choose(self, index: int, place: complex, pace: float, time: float) -> None:
        rng = self._rng
        if rng.random() < 0.3:
            self._speeds[index], self._until[index] = 0, time + rng.uniform(1.5, 5)
            return
        somewhere = self._centre + self._radius * math.sqrt(rng.random()) * facing(rng.uniform(0, math.tau))
        way = at_most(somewhere - place, self.LONGEST_LEG)
        speed = self._speed * pace * (1.8 if rng.random() < 0.08 else rng.uniform(0.6, 1.25))
        self._goals[index], self._speeds[index] = place + way, speed
        self._until[index] = time + abs(way) / speed + 0.5


class Dispersal:
    """People who each walk away in a direction of their own, and then stand."""

    SPEED = 1.25

    def __init__(self, members: Array, places: Array, bias: complex, distance: float, rng: np.random.Generator):
        """`bias` leans every direction one way, so that a part scatters away from the crowd that it left."""
        self.members = members
        outwards = np.angle(places - places.mean()) + rng.normal(0, 0.3, len(members))
        directions = np.exp(1j * np.angle(np.exp(1j * outwards) + bias))
        self._goals = places + directions * distance * rng.uniform(0.7, 1, len(members))

    def wanted(self, places: Array, habits: Habits, time: float) -> Array:
        return _towards(self._goals, places, self.SPEED * habits.pace[self.members])


Behaviour = Formation | Wandering | Dispersal
