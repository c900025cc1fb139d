"""A place's things as arrays for the kernels. Its axes are x north, y west and z up, from the world's origin."""

from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array

SPRITE_TEXEL = 0.035  # metres
SPRITE_STEPS, SPRITE_ZERO = 100, 30.0  # to the metre towards the sun, from this far behind a model's origin

PLACED = np.dtype(
    [
        ("place", np.float64, 2),
        ("facing", np.float64, 2),
        ("scale", np.float64),
        ("middle", np.float64),  # the height of the centre of a sphere that holds it
        ("radius", np.float64),
        ("faces", np.int64, 3),  # its first face, its first leaf, and their end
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
    faces: Array  # of every model
    # For each model and turn, what the sun sees of it: how near each texel is. 0 is nothing. As `texel_pairs`.
    sprites: Array
    sun_axes: Array  # rows: u and v across the sun's rays, and w towards the sun
