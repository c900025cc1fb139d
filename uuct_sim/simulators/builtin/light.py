"""Sun and sky, and the film curve that turns radiance into display bytes."""

import math
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, f32, inlined, u32
from uuct_sim.level import schema

# Linear red, green, blue.
SUN = (1.75, 1.6, 1.36)
SKY = (0.29, 0.34, 0.43)
GROUND_BOUNCE = (0.24, 0.22, 0.19)  # the share of the light on the ground that comes back up

STEPS_PER_RADIANCE = 2048
_RADIANCES = (np.arange(4 * STEPS_PER_RADIANCE) + 0.5) / STEPS_PER_RADIANCE


def film(radiance: Array) -> Array:
    """Display values, 0..255: a little veiling glare, then Narkowicz's fit of the ACES curve, then gamma."""
    exposed = 0.8 * (0.98 * radiance + 0.009)
    curved = exposed * (2.51 * exposed + 0.03) / (exposed * (2.43 * exposed + 0.59) + 0.14)
    return 255 * curved.clip(0, 1) ** (1 / 2.2)


FILM = np.round(film(_RADIANCES)).astype(np.uint8)


class Sunlight(NamedTuple):
    direction: tuple[float, float, float]  # towards the sun: x forward, y left, z up
    on_ground: tuple[float, float, float]  # sun and sky together, on level ground
    in_shadow: Array  # [red, green or blue][display byte of sunlit ground]: that byte with the sun taken out


def sunlight(light: schema.Light) -> Sunlight:
    elevation, azimuth = math.radians(light.sun_elevation), math.radians(light.sun_azimuth)
    level, up = math.cos(elevation), math.sin(elevation)
    red, green, blue = (sun * up + sky for sun, sky in zip(SUN, SKY, strict=True))
    radiance = np.interp(np.arange(256), film(_RADIANCES), _RADIANCES)
    in_shadow = film(np.outer(np.divide(SKY, (red, green, blue)), radiance))
    direction = level * math.cos(azimuth), -level * math.sin(azimuth), up
    return Sunlight(direction, (red, green, blue), np.round(in_shadow).astype(np.uint8))


@inlined
def _develop(radiance: float) -> int:
    return u32(FILM[u32(min(max(f32(radiance) * f32(STEPS_PER_RADIANCE), f32(0)), f32(len(FILM) - 1)))])


@inlined
def to_pixel(red: float, green: float, blue: float) -> int:
    """Radiance as a packed pixel, whose bytes in memory are blue, green, red, 0."""
    return u32(_develop(red) << 16 | _develop(green) << 8 | _develop(blue))


@inlined
def blend(first: int, second: int, weight: int) -> int:
    """Mix two packed pixels by `weight` / 256. Each multiplication does two of the four bytes."""
    alternate, half, rest = u32(0x00FF00FF), u32(0x00800080), u32(u32(256) - weight)
    even = u32(u32(u32(first & alternate) * rest) + u32(u32(second & alternate) * weight) + half)
    first, second = u32(first >> u32(8)), u32(second >> u32(8))
    odd = u32(u32(u32(first & alternate) * rest) + u32(u32(second & alternate) * weight) + half)
    return u32((even >> u32(8)) & alternate | odd & u32(0xFF00FF00))
