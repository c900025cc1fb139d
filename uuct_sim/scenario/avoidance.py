"""Turns wanted velocities into motion in which nobody passes through anybody, or anything."""

import cmath
import math

import numpy as np
from scipy.spatial import cKDTree

from uuct_sim.compiled import Array, clamp, inlined, kernel, lerp, smoothstep
from uuct_sim.scenario import routing
from uuct_sim.scenario.motion import as_rows

CLOSEST = 0.55  # metres between two people's centres, always
PASSING = 0.75  # the distance at which people plan to pass each other
NOTICE = 2.5  # people further apart than this ignore each other
FORESIGHT = 3.0  # seconds
TOP_ACCELERATION = 2.8
TOP_TURN_RATE = 3.0  # rad/s


def neighbours(places: Array, spacing: float) -> Array:
    """Index pairs of people near enough to matter to each other."""
    tree = cKDTree(as_rows(places))
    return tree.query_pairs(max(NOTICE, 1.25 * spacing), output_type="ndarray")


@inlined
def _dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@inlined
def _length(vector: complex) -> float:
    return math.sqrt(_dot(vector, vector)) + 1e-12


@inlined
def _swerve(apart: complex, closing: complex) -> complex:
    """The acceleration that widens a pair's closest approach, if they are about to pass too near."""
    wait = -_dot(apart, closing) / (_dot(closing, closing) + 1e-9)
    if not 0 < wait < FORESIGHT:
        return 0j
    miss = apart + closing * wait + 0.02j * closing / _length(closing)  # head-on, both go the same hand
    urgency = max(1 - _length(miss) / PASSING, 0.0) * math.exp(-wait / 1.5) / (wait + 0.3)
    return 4 * urgency * miss / _length(miss)


@inlined
def _hold_back(wish: complex, to_other: complex) -> complex:
    """The wish without the part of it that would push into someone close by."""
    direction = to_other / _length(to_other)
    return wish - smoothstep(0.85, 0.6, _length(to_other)) * max(_dot(wish, direction), 0.0) * direction


@kernel
def _separate(places: Array, pairs: Array, obstacles: Array) -> None:
    for _ in range(50):
        worst = 0.0
        for pair in range(len(pairs)):
            a, b = pairs[pair, 0], pairs[pair, 1]
            apart = places[a] - places[b]
            overlap = CLOSEST - _length(apart)
            if overlap > 0:
                places[a] += 0.5 * overlap * apart / _length(apart)
                places[b] -= 0.5 * overlap * apart / _length(apart)
                worst = max(worst, overlap)
        if max(worst, routing.keep_out(places, obstacles)) < 0.002:
            return


@kernel
def advance(
    places: Array,
    velocities: Array,
    headings: Array,
    wanted: Array,
    pairs: Array,
    spacings: Array,
    reactions: Array,
    obstacles: Array,
    dt: float,
) -> None:
    """Move everybody by one time step, in place."""
    swerves = np.zeros(len(places), np.complex128)
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        apart = places[a] - places[b]
        shared = 0.5 * (velocities[a] + velocities[b])  # walking along together is not pushing
        wanted[a] = shared + _hold_back(wanted[a] - shared, -apart)
        wanted[b] = shared + _hold_back(wanted[b] - shared, apart)
        crowding = max(0.5 * (spacings[a] + spacings[b]) - _length(apart), 0.0)
        wanted[a] += 0.8 * crowding * apart / _length(apart)
        wanted[b] -= 0.8 * crowding * apart / _length(apart)
        swerve = _swerve(apart, velocities[a] - velocities[b])
        swerves[a] += swerve
        swerves[b] -= swerve
    routing.steer(places, velocities, wanted, obstacles, routing.PERSON_MARGIN, routing.PERSON_FORESIGHT)

    for person in range(len(places)):
        # People put up with a slightly wrong place, so that a standing crowd is really still.
        wish = wanted[person] * smoothstep(0.12, 0.3, _length(wanted[person]))
        # They turn towards where they want to go before they go there at full speed.
        ahead = cmath.rect(1.0, headings[person])
        keenness = smoothstep(0.2, 0.6, max(_length(velocities[person]), _length(wish)))  # not for a sidestep
        turn = cmath.phase((velocities[person] + 0.5 * wish) * ahead.conjugate())
        headings[person] += keenness * clamp(5 * turn, -TOP_TURN_RATE, TOP_TURN_RATE) * dt
        wish *= lerp(1.0, 0.3, keenness * smoothstep(0.9, 0.3, _dot(wish, ahead) / _length(wish)))

        acceleration = (wish - velocities[person]) / reactions[person] + swerves[person]
        velocities[person] += acceleration * min(TOP_ACCELERATION / _length(acceleration), 1.0) * dt
        places[person] += velocities[person] * dt
    _separate(places, pairs, obstacles)
