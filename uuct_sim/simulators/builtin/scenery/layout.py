"""A place's things as arrays for the kernels. Its axes are x north, y west and z up, from the world's origin."""

from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, inlined
from uuct_sim.simulators.builtin.people.rotations import Vector
from uuct_sim.simulators.builtin.scenery.sketch import FACE

SPRITE_TEXEL = 0.035  # metres
SPRITE_STEPS, SPRITE_ZERO = 100, 30.0  # to the metre towards the sun, from this far behind a model's origin

# Faces are kept in batches, with the face as the last axis of each field, so that loops over them vectorise.
BATCH = 64
FACES = np.dtype([(name, FACE[name].base, (*FACE[name].shape, BATCH)) for name in FACE.names or ()])

PLACED = np.dtype(
    [
        ("place", np.float64, 2),
        ("facing", np.float64, 2),
        ("scale", np.float64),
        ("middle", np.float64),  # the height of the centre of a sphere that holds it
        ("radius", np.float64),
        ("batches", np.int64, 2),  # the first of its solid faces, and the first of its leaves, which follow them
        ("leaves", np.int64),  # how many
        ("colour", np.float32, 3),
        ("in_sun", np.float32, 3),  # its place, in the sun's axes
        ("shadow", np.float32, 5),  # in those axes: its least and greatest u, the same for v, and its greatest w
        ("sprite", np.int64, 3),  # its first texel, its columns and its rows
        ("sprite_corner", np.float32, 2),
        ("contact", np.float32, 5),  # half length, half width, rounding, reach, strength
    ],
    align=True,
)
PLOT = np.dtype([("things", np.int64, 2), ("shadow", np.float32, 5)], align=True)


class Scenery(NamedTuple):
    things: Array  # of PLACED, plot by plot
    plots: Array  # of PLOT
    batches: Array  # of FACES, model by model
    # For each model and turn, what the sun sees of it: how near each texel is. 0 is nothing. As `texel_pairs`.
    sprites: Array
    sun_axes: Array  # rows: u and v across the sun's rays, and w towards the sun


@inlined
def corner_of(faces: np.void, corner: int, face: int) -> Vector:
    return faces["corners"][corner, 0, face], faces["corners"][corner, 1, face], faces["corners"][corner, 2, face]


@inlined
def in_model(thing: np.void, direction: Vector) -> Vector:
    """In the axes of the thing's model."""
    cos, sin = thing["facing"][0], thing["facing"][1]
    return cos * direction[0] + sin * direction[1], cos * direction[1] - sin * direction[0], direction[2]
