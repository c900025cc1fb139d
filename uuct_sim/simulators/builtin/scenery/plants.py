"""Trees and bushes. A crown is thousands of small triangles, lit as the rounded clumps that they form."""

import math

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.scenario.places.things import HEADROOM, SMALLEST_SCALE
from uuct_sim.simulators.builtin.scenery.grain import Grain
from uuct_sim.simulators.builtin.scenery.sketch import OWN, SNOW, Paint, Sketch, faces_of, ring, unit

LEAF_SIZE = 0.17  # metres, roughly, along an edge
LEAF_OUTLINE = np.array([[0.72, 0], [-0.36, 0.42], [-0.36, -0.42]]) * LEAF_SIZE
LEAF_SCALES = (0.8, 1.25)
LEAF_REACH = LEAF_OUTLINE[0, 0] * LEAF_SCALES[1]  # from the middle of the largest to its tip
LOWEST_CROWN = HEADROOM / SMALLEST_SCALE + 0.2
BARK, PALM_BARK = Paint((0.085, 0.062, 0.045), Grain.GRAVEL), Paint((0.2, 0.155, 0.11), Grain.BOARDS)
GOLDEN_ANGLE = 2.4  # radians; boughs this far apart never line up
UP = np.array([0, 0, 1.0])


def _leaves(centres: Array, outwards: Array, gains: Array, rng: np.random.Generator) -> Array:
    """`outwards` is the way that the foliage faces at each leaf. A leaf itself lies only roughly that way."""
    count = len(centres)
    lie = unit(outwards + 0.5 * UP + 0.55 * rng.normal(size=(count, 3)))
    first = unit(np.cross(lie, rng.normal(size=(count, 3))))
    offsets = LEAF_OUTLINE @ np.stack([first, np.cross(lie, first)], axis=1) * rng.uniform(*LEAF_SCALES, (count, 1, 1))
    leaves = faces_of(centres[:, None] + offsets, OWN)
    leaves["normal"] = unit(outwards + 0.6 * lie + 0.2 * UP)
    sunned = gains[:, None] ** np.array([1.25, 1, 0.8])  # young, outer leaves are yellower
    leaves["colour"] = sunned * rng.uniform(0.72, 1.2, (count, 1))
    return leaves


def _clumped(clumps: Array, radii: Array, middle: Array, count: int, rng: np.random.Generator) -> Array:
    which = rng.choice(len(clumps), count, p=radii**2 / (radii**2).sum())
    from_middle = unit(clumps - middle)[which]
    directions = unit(rng.normal(size=(count, 3)) + 0.55 * UP + 0.55 * from_middle)
    centres = clumps[which] + directions * (radii[which] * rng.uniform(0.3, 1.25, count) ** 0.5)[:, None] * (1, 1, 0.75)
    reach = np.linalg.norm(centres - middle, axis=1)
    outermost = np.clip(reach / np.percentile(reach, 85), 0, 1)
    gains = (0.35 + 0.6 * outermost**2) * (0.78 + 0.36 * directions[:, 2]) * rng.uniform(0.85, 1.18, len(clumps))[which]
    return _leaves(centres, unit(directions + 0.7 * from_middle), gains, rng)


def tree(variant: int, rng: np.random.Generator) -> Sketch:
    sketch, (spread, rise) = Sketch(), ((2.5, 1.9), (2.0, 2.2), (2.8, 1.7))[variant % 3]
    fork, middle = np.array([*rng.normal(0, 0.03, 2), LOWEST_CROWN]), np.array([0, 0, LOWEST_CROWN + 0.5 + rise])
    directions = unit(rng.normal(size=(46, 3)) + 0.45 * UP)
    clumps = middle + directions * (spread, spread, rise) * rng.uniform(0.25, 1.15, (len(directions), 1)) ** 0.5
    sketch.hull(np.vstack([ring(0.25, 0, 8), ring(0.14, fork[2] + 0.3, 8, *fork[:2])]), BARK)
    for tip in clumps[:9]:
        sketch.pole(fork, np.maximum(tip, (-9, -9, fork[2] + 0.6)), 0.09, BARK, tip=0.03, sides=4)
    leaves = _clumped(clumps, rng.uniform(0.5, 0.95, len(clumps)), middle, 12_000, rng)
    sketch.leaves = leaves[leaves["corners"][:, :, 2].min(axis=1) > LOWEST_CROWN]
    return sketch


def bush(variant: int, rng: np.random.Generator) -> Sketch:
    sketch, height = Sketch(), (0.55, 0.8, 1.1)[variant]
    clumps = np.column_stack([rng.uniform(-0.45, 0.45, (10, 2)), rng.uniform(0.3, height, 10)])
    sketch.hull(np.vstack([ring(0.55, 0, 7), ring(0.35, 0.8 * height, 7)]), OWN.times(0.3))
    leaves = _clumped(clumps, rng.uniform(0.3, 0.43, len(clumps)), np.zeros(3), 1300, rng)
    sketch.leaves = leaves[leaves["corners"][:, :, 2].min(axis=1) > 0]
    return sketch


def conifer(variant: int, rng: np.random.Generator) -> Sketch:
    """Drooping boughs in tiers, with snow lying along them."""
    sketch, height, boughs, count = Sketch(), (4.8, 5.8, 6.8, 7.8)[variant], 110, 11_000
    sketch.hull(np.vstack([ring(0.17, 0, 6), ring(0.03, height - 0.3, 6)]), BARK)
    sketch.hull(np.vstack([ring(0.9, 0.9, 7), [(0, 0, height - 1)]]), OWN.times(0.3))
    levels, angles = np.linspace(0, 1, boughs) ** 1.3, GOLDEN_ANGLE * np.arange(boughs) + rng.normal(0, 0.2, boughs)
    lengths = (1.65 * (1 - levels) + 0.12) * rng.uniform(0.8, 1.04, boughs)
    which, along = rng.choice(boughs, count, p=lengths / lengths.sum()), rng.uniform(0.05, 1, count) ** 0.5
    outwards = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(boughs)])[which]
    astray = rng.uniform(-1, 1, (count, 2)) * (1.25 - along[:, None]) * (0.42 * lengths[which, None] + 0.1)
    centres = outwards * (lengths[which] * along)[:, None] + np.cross(outwards, UP) * astray[:, :1]
    centres[:, 2] = 1.2 + (height - 1.3) * levels[which] - 0.4 * lengths[which] * along + 0.5 * astray[:, 1]
    sketch.leaves = leaves = _leaves(centres, unit(outwards + 0.9 * UP), 0.45 + 0.6 * along, rng)
    snowy = (astray[:, 1] > 0.03) & (rng.random(boughs) < 0.7)[which] & (along < 0.9)
    leaves["colour"][snowy], leaves["tinted"][snowy] = np.multiply(SNOW.colour, 0.85), False
    return sketch


def palm(variant: int, rng: np.random.Generator) -> Sketch:
    sketch, height, lean = Sketch(), 5.6 + 0.45 * variant, rng.uniform(0.5, 1.3) * np.exp(2.5j * variant)
    spine = [np.array([lean.real * t * t, lean.imag * t * t, height * t]) for t in np.linspace(0, 1, 7)]
    for number in range(6):
        sketch.pole(
            spine[number], spine[number + 1], 0.2 - 0.014 * number, PALM_BARK, tip=0.186 - 0.014 * number, sides=7
        )
    for number in range(24):
        pitch, paint = 1.25 - 1.45 * number / 23, OWN.times(1.25 - 0.02 * number)  # older ones droop, and are darker
        _frond(sketch, spine[-1], GOLDEN_ANGLE * number, pitch, paint, rng)
    return sketch


def _frond(sketch: Sketch, root: Array, angle: float, pitch: float, paint: Paint, rng: np.random.Generator) -> None:
    outwards, steps = np.array([math.cos(angle), math.sin(angle), 0]), 13
    sideways, step, point = np.cross(outwards, UP), rng.uniform(2.5, 3.1) / steps, root
    for number in range(steps):
        pitch -= 0.1
        way = outwards * math.cos(pitch) + UP * math.sin(pitch)
        width = 0.62 * math.sin(math.pi * ((number + 1) / (steps + 0.8)) ** 0.75)
        for side in (-1, 1):
            tip = point + 1.9 * step * way + width * (side * sideways - rng.uniform(0.3, 0.55) * UP)
            sketch.sheet([point, point + 1.05 * step * way, tip], paint.times(rng.uniform(0.9, 1.1)))
        point = point + step * way
