"""Sun and sky, and the film curve that turns radiance into display bytes."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, f32, inlined, u32
from uuct_sim.level import schema
from uuct_sim.simulators.builtin.vectors import as_u32

# Linear red, green, blue.
SUN = (1.75, 1.6, 1.36)
SKY = (0.29, 0.34, 0.43)
ZENITH, HORIZON, CLOUD = (0.1, 0.22, 0.56), (0.62, 0.72, 0.86), (1.3, 1.3, 1.32)
OVERCAST_SKY = (0.86, 0.9, 0.96)
# The sun, the sky and the horizon by the sun's elevation, as a camera that opens up in the dark would see them.
_BY_ELEVATION = {
    -7.5: ((0, 0, 0), (0.045, 0.052, 0.085), (0.05, 0.05, 0.09)),
    -2.5: ((0.16, 0.08, 0.06), (0.115, 0.125, 0.19), (0.24, 0.17, 0.2)),
    1: ((0.9, 0.38, 0.14), (0.16, 0.17, 0.245), (0.6, 0.36, 0.26)),
    6: ((1.9, 1.1, 0.5), (0.235, 0.26, 0.35), (0.75, 0.6, 0.5)),
    14: ((1.9, 1.42, 0.92), (0.275, 0.315, 0.4), (0.68, 0.69, 0.74)),
    30: (SUN, SKY, HORIZON),
}
LOWEST_SUN = 7  # degrees; shadows are no longer than from here
LATITUDE = 47.64  # AirSim's default
GROUND_BOUNCE = (0.24, 0.22, 0.19)  # the share of the light on the ground that comes back up

STEPS_PER_RADIANCE = 2048
_RADIANCES = (np.arange(4 * STEPS_PER_RADIANCE) + 0.5) / STEPS_PER_RADIANCE


def film(radiance: Array) -> Array:
    """Display values, 0..255: a little veiling glare, then Narkowicz's fit of the ACES curve, then gamma."""
    exposed = 0.8 * (0.98 * radiance + 0.009)
    curved = exposed * (2.51 * exposed + 0.03) / (exposed * (2.43 * exposed + 0.59) + 0.14)
    return 255 * curved.clip(0, 1) ** (1 / 2.2)


FILM = np.round(film(_RADIANCES)).astype(np.uint8)


@cache
def radiance_of_bytes() -> Array:
    """The inverse of `film`."""
    return np.interp(np.arange(256), film(_RADIANCES), _RADIANCES)


def to_pixels(radiances: Array) -> Array:
    return (np.round(film(radiances)).astype(np.int64) @ [1 << 16, 1 << 8, 1]).astype(np.uint32)


Rgb = tuple[float, float, float]


class Sunlight(NamedTuple):
    direction: tuple[float, float, float]  # towards the sun: x forward, y left, z up
    sun: Rgb
    sky: Rgb
    on_ground: Rgb  # sun and sky together, on level ground
    in_shadow: Array  # [red, green or blue][display byte of sunlit ground]: that byte with the sun taken out
    heavens: Array  # the sky's pixel, by the sine of the elevation in 1023rds
    cloud: int  # a pixel
    lamps: float  # 0 by day, and 1 once lamps and windows are lit


def sun_position(light: schema.Light) -> tuple[float, float]:
    """Elevation and azimuth in degrees. With `time`, they are those of an equinox."""
    if light.time is None:
        return light.sun_elevation, light.sun_azimuth
    hour_angle, latitude = math.radians(15 * (float(light.time) - 12)), math.radians(LATITUDE)
    north, east = -math.sin(latitude) * math.cos(hour_angle), -math.sin(hour_angle)
    return math.degrees(math.asin(math.cos(latitude) * math.cos(hour_angle))), math.degrees(math.atan2(east, north))


def _rgb(values: Array) -> Rgb:
    red, green, blue = values.tolist()
    return red, green, blue


def sunlight(light: schema.Light) -> Sunlight:
    elevation, azimuth = sun_position(light)
    colours = np.array([SUN, SKY, HORIZON])
    if light.time is not None:
        table = np.array(list(_BY_ELEVATION.values())).reshape(len(_BY_ELEVATION), -1)
        colours = np.array([np.interp(elevation, list(_BY_ELEVATION), column) for column in table.T]).reshape(3, 3)
    sun, sky, horizon = colours
    daylight, veil = sky.mean() / np.mean(SKY), 1 - (1 - light.overcast) * (1 - light.fog) ** 2.5
    grey = np.multiply(OVERCAST_SKY, daylight)
    sun, sky, horizon = sun * (1 - 0.95 * veil), sky + veil * (grey - sky), horizon + veil * (0.75 * grey - horizon)
    zenith = daylight * np.array(ZENITH) * (1 - veil) + veil * grey

    tilt, azimuth = math.radians(max(elevation, LOWEST_SUN)), math.radians(azimuth)
    direction = math.cos(tilt) * math.cos(azimuth), -math.cos(tilt) * math.sin(azimuth), math.sin(tilt)
    on_ground = sun * math.sin(tilt) + sky
    return Sunlight(
        direction,
        _rgb(sun),
        _rgb(sky),
        _rgb(on_ground),
        in_shadow=np.round(film(np.outer(sky / on_ground, radiance_of_bytes()))).astype(np.uint8),
        heavens=to_pixels(zenith + np.outer(np.exp(-5 * np.linspace(0, 1, 1024)), horizon - zenith)),
        cloud=int(to_pixels(np.multiply(CLOUD, daylight * (1 - 0.5 * veil)))),
        lamps=float(np.interp(elevation, [-1, 4], [1, 0])),
    )


@inlined
def _develop(radiance: float) -> int:
    return u32(FILM[u32(min(max(f32(radiance) * f32(STEPS_PER_RADIANCE), f32(0)), f32(len(FILM) - 1)))])


@inlined
def to_pixel(red: float, green: float, blue: float) -> int:
    """Radiance as a packed pixel, whose bytes in memory are blue, green, red, 0."""
    return u32(_develop(red) << 16 | _develop(green) << 8 | _develop(blue))


@inlined
def blend(first: int, second: int, weight: int) -> int:
    """Mix two packed pixels, or vectors of them, by `weight` / 256. Each multiplication does two of the four bytes."""
    alternate, half, rest = u32(0x00FF00FF), u32(0x00800080), as_u32(256 - weight)
    even = as_u32(as_u32((first & alternate) * rest) + as_u32((second & alternate) * weight) + half)
    first, second = as_u32(first >> u32(8)), as_u32(second >> u32(8))
    odd = as_u32(as_u32((first & alternate) * rest) + as_u32((second & alternate) * weight) + half)
    return as_u32(even >> u32(8) & alternate | odd & u32(0xFF00FF00))
