"""The sky, the haze in which distant ground meets it, and fog."""

import math

import numpy as np

from uuct_sim.compiled import Array, f32, i32, inlined, kernel, lean_kernel, smoothstep, u32
from uuct_sim.frame import FARTHEST_DEPTH_CM
from uuct_sim.simulators.builtin import noise
from uuct_sim.simulators.builtin.light import Sunlight, blend
from uuct_sim.simulators.builtin.sampling import Mapping, Row, Taps

CLEAR_UP_TO, HIDDEN_FROM = 120.0, 4000.0  # metres of depth
HALF_HIDDEN = 700.0
THICKEST_FOG = 0.045  # the share of the light that it takes in a metre
CLOUD_PERIOD = 9.0  # in heights of the cloud layer
CLOUDS_FROM, CLOUDS_CLEAR = 0.03, 0.25  # sines of the elevations between which clouds come out of the haze
THICKEST_CLOUD = 230  # 256ths


@inlined
def value_at(row: Row, x: float, y: float) -> float:
    return row[0] * x + row[1] * y + row[2]


@inlined
def _along(plane: Row, row: int, column: int) -> float:
    """`value_at` in 32 bits, for a loop over columns."""
    return f32(value_at(plane, 0, row)) + f32(plane[0]) * f32(i32(column))


@inlined
def haze_weight(depth: float) -> int:
    whole = (HIDDEN_FROM - CLEAR_UP_TO) / (HIDDEN_FROM - CLEAR_UP_TO + HALF_HIDDEN)
    air = max(depth - f32(CLEAR_UP_TO), f32(0))
    return u32(i32(min(f32(256 / whole) * air / (air + f32(HALF_HIDDEN)), f32(256))))


@lean_kernel
def add_haze(inverse_depth: Row, width: int, haze: int, pixels: Array) -> None:
    for row in range(len(pixels) // width):
        line = pixels[row * width : (row + 1) * width]
        for column in range(width):
            depth = f32(1) / _along(inverse_depth, row, column)
            line[column] = blend(line[column], u32(haze), haze_weight(depth))


def fog_weights(fog: float) -> Array:
    """For each stored depth, how much of its pixel is fog, in 256ths. No surface is as the furthest."""
    metres = np.append(np.inf, np.arange(1, FARTHEST_DEPTH_CM + 1) / 100)
    return np.round(256 * (1 - np.exp(-THICKEST_FOG * fog**1.5 * metres))).astype(np.uint16)


@kernel
def add_fog(weights: Array, fog: int, depth: Array, colour: Array) -> None:
    row_weights = np.empty(depth.shape[1], u32)
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):  # apart, so that the blending vectorises
            row_weights[column] = weights[depth[row, column]]
        for column in range(depth.shape[1]):
            colour[row, column] = blend(colour[row, column], u32(fog), row_weights[column])


@inlined
def _for_row(plane: Row, row: int, gain: float) -> Row:
    return gain * plane[0], 0.0, gain * value_at(plane, 0, row)


@lean_kernel
def paint_sky(rays: Mapping, width: int, light: Sunlight, textures: Array, taps: Taps, pixels: Array) -> None:
    """`rays` gives each pixel's direction: x, y, and z down."""
    north, east, down = rays
    clear, weights = taps.starts, taps.across  # free once the clouds are sampled
    for row in range(len(pixels) // width):
        line = pixels[row * width : (row + 1) * width]
        # The clouds lie in a plane, which only rays above the horizon meet.
        cloudy = -max(value_at(down, 0, row), value_at(down, width - 1, row)) > 0.1 * CLOUDS_FROM
        if cloudy:
            periods = _for_row(north, row, 1.0), _for_row(east, row, 1.0), _for_row(down, row, -CLOUD_PERIOD)
            noise.sample(textures, noise.GENERAL, periods, 1 / noise.SIZE, width, taps, line)
        for column in range(width):
            x, y, z = _along(north, row, column), _along(east, row, column), _along(down, row, column)
            rise = max(-z, f32(0)) / math.sqrt(x * x + y * y + z * z)
            cover = smoothstep(0.1, 0.9, noise.channel(line[column], noise.CLOUDY)) if cloudy else 0.0
            clear[column] = i32(rise * f32(len(light.heavens) - 1))
            weights[column] = i32(THICKEST_CLOUD * cover * smoothstep(CLOUDS_FROM, CLOUDS_CLEAR, rise))
        for column in range(width):  # apart, so that the other two loops vectorise
            line[column] = light.heavens[clear[column]]
        for column in range(width):
            line[column] = blend(line[column], u32(light.cloud), weights[column])
