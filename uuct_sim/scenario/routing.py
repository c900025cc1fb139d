"""Going round obstacles. Each is a rectangle, so the way past is towards one of its corners."""

import cmath
import math

import numpy as np

from uuct_sim.compiled import Array, inlined, kernel, smoothstep
from uuct_sim.scenario.places.surroundings import Surroundings, large_ones

BODY = 0.4  # metres from a person's centre to an obstacle, always
PERSON_MARGIN, PERSON_FORESIGHT = 0.65, 3.0
PARTY_MARGIN, PARTY_FORESIGHT = 3.5, 12.0


@inlined
def _local(obstacle: np.void, place: complex) -> complex:
    return (place - obstacle["place"]) * obstacle["facing"].conjugate()


@inlined
def _gaps(obstacle: np.void, local: complex) -> tuple[float, float]:
    """How far a point is past the obstacle's ends, and past its sides."""
    return abs(local.real) - obstacle["half_length"], abs(local.imag) - obstacle["half_width"]


@inlined
def _between_walls(start: float, step: float, half: float) -> tuple[float, float]:
    """The distances along a ray at which it enters and leaves the strip from -half to half."""
    step = math.copysign(max(abs(step), 1e-9), step)
    return min((-half - start) / step, (half - start) / step), max((-half - start) / step, (half - start) / step)


@inlined
def _turn_past(
    obstacle: np.void, place: complex, wish: complex, velocity: complex, margin: float, foresight: float
) -> float:
    """The angle by which to turn `wish` to miss the obstacle."""
    local = _local(obstacle, place)
    gap = max(_gaps(obstacle, local))
    if not 0 < gap < foresight + margin:
        return 0.0
    margin = min(margin, 0.98 * gap)
    half_x, half_y = obstacle["half_length"] + margin, obstacle["half_width"] + margin
    way = wish * obstacle["facing"].conjugate() / abs(wish)
    enters_x, leaves_x = _between_walls(local.real, way.real, half_x)
    enters_y, leaves_y = _between_walls(local.imag, way.imag, half_y)
    enters = max(enters_x, enters_y)
    if not 0 < enters < min(leaves_x, leaves_y, foresight):
        return 0.0
    left = right = 0.0
    for x in (-half_x, half_x):
        for y in (-half_y, half_y):
            to_corner = cmath.phase((complex(x, y) - local) * way.conjugate())
            left, right = min(left, to_corner), max(right, to_corner)
    # People keep to the side that they chose, unless it leads away from their goal, as along a row of cars.
    lean = cmath.phase(velocity * wish.conjugate())
    if abs(lean) > 0.55 * math.pi:
        lean = 0.0
    nearer = left if abs(left - lean / 2) < abs(right - lean / 2) else right
    return nearer * smoothstep(foresight, foresight / 2, enters)


@kernel
def steer(places: Array, velocities: Array, wanted: Array, obstacles: Array, margin: float, foresight: float) -> None:
    """Turn the wanted velocities, in place, so that they lead past the obstacles."""
    for person in range(len(places)):
        if abs(wanted[person]) > 0.05:
            for obstacle in obstacles:
                wish = wanted[person]
                turn = _turn_past(obstacle, places[person], wish, velocities[person], margin, foresight)
                if turn != 0:
                    wanted[person] = wish * cmath.rect(1.0, turn)


@kernel
def keep_out(places: Array, obstacles: Array) -> float:
    """Move anybody who is too near an obstacle straight away from it. Returns the longest move."""
    longest = 0.0
    for person in range(len(places)):
        for obstacle in obstacles:
            local = _local(obstacle, places[person])
            past_end, past_side = _gaps(obstacle, local)
            lack = BODY - max(past_end, past_side)
            if lack > 0:
                out = math.copysign(1, local.real) + 0j if past_end > past_side else math.copysign(1, local.imag) * 1j
                places[person] += lack * out * obstacle["facing"]
                longest = max(longest, lack)
    return longest


@kernel
def clearances(places: Array, obstacles: Array) -> Array:
    """From each place to the nearest obstacle; negative inside one."""
    nearest = np.full(len(places), 1e9)
    for index in range(len(places)):
        for obstacle in obstacles:
            nearest[index] = min(nearest[index], max(_gaps(obstacle, _local(obstacle, places[index]))))
    return nearest


def lead_round(surroundings: Surroundings, centre: complex, velocity: complex, wish: complex) -> complex:
    """The wish of a party's leader, turned to pass buildings. Its people find their own way round small things."""
    if surroundings.is_open:
        return wish
    place, wanted = np.array([centre], complex), np.array([wish], complex)
    obstacles = large_ones(surroundings.obstacles_near(place, PARTY_FORESIGHT + PARTY_MARGIN))
    steer(place, np.array([velocity], complex), wanted, obstacles, PARTY_MARGIN, PARTY_FORESIGHT)
    return complex(wanted[0])
