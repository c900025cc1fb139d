"""The sky, and the haze in which distant ground meets it."""

import math

import numpy as np

from uuct_sim.compiled import Array, f32, i32, inlined, lean_kernel, smoothstep, u32
from uuct_sim.simulators.builtin import noise
from uuct_sim.simulators.builtin.light import blend, film
from uuct_sim.simulators.builtin.sampling import Mapping, Row, Taps

CLEAR_UP_TO, HIDDEN_FROM = 120.0, 4000.0  # metres of depth
HALF_HIDDEN = 700.0
CLOUD_PERIOD = 9.0  # in heights of the cloud layer
CLOUDS_FROM = 0.03  # the sine of the elevation under which haze hides the clouds


def _pixels(radiances: Array) -> Array:
    return (np.round(film(radiances)).astype(np.int64) @ [1 << 16, 1 << 8, 1]).astype(np.uint32)


_ZENITH, _HORIZON = np.array([0.1, 0.22, 0.56]), np.array([0.62, 0.72, 0.86])
# By the sine of the elevation, in 1023rds.
GRADIENT = _pixels(_ZENITH + np.outer(np.exp(-5 * np.linspace(0, 1, 1024)), _HORIZON - _ZENITH))
HAZE = int(GRADIENT[0])
CLOUD = int(_pixels(np.array([1.3, 1.3, 1.32])))


@inlined
def value_at(row: Row, x: float, y: float) -> float:
    return row[0] * x + row[1] * y + row[2]


@lean_kernel
def add_haze(inverse_depth: Row, width: int, pixels: Array) -> None:
    whole = (HIDDEN_FROM - CLEAR_UP_TO) / (HIDDEN_FROM - CLEAR_UP_TO + HALF_HIDDEN)
    for row in range(len(pixels) // width):
        line, start = pixels[row * width : (row + 1) * width], f32(value_at(inverse_depth, 0, row))
        for column in range(width):
            depth = f32(1) / (start + f32(inverse_depth[0]) * f32(i32(column)))
            air = max(depth - f32(CLEAR_UP_TO), f32(0))
            weight = min(f32(256 / whole) * air / (air + f32(HALF_HIDDEN)), f32(256))
            line[column] = blend(line[column], u32(HAZE), u32(i32(weight)))


@lean_kernel
def paint_sky(rays: Mapping, width: int, textures: Array, taps: Taps, pixels: Array) -> None:
    """`rays` gives each pixel's direction: x, y, and z down."""
    north, east, down = rays
    height = len(pixels) // width
    lowest = -down[2] - max(down[0] * (width - 1), 0.0) - max(down[1] * (height - 1), 0.0)
    cloudy = lowest > 0.1 * CLOUDS_FROM
    if cloudy:
        up = -CLOUD_PERIOD * down[0], -CLOUD_PERIOD * down[1], -CLOUD_PERIOD * down[2]
        noise.sample(textures, noise.GENERAL, (north, east, up), 1 / noise.SIZE, width, taps, pixels)
    for row in range(height):
        for column in range(width):
            x, y, z = value_at(north, column, row), value_at(east, column, row), value_at(down, column, row)
            rise = max(-z, 0.0) / math.sqrt(x * x + y * y + z * z)
            i = np.uint64(row * width + column)
            cover = smoothstep(0.1, 0.9, noise.channel(pixels[i], noise.CLOUDY)) if cloudy else 0.0
            weight = u32(230 * cover * smoothstep(CLOUDS_FROM, 0.25, rise))
            pixels[i] = blend(GRADIENT[u32(rise * (len(GRADIENT) - 1))], u32(CLOUD), weight)
