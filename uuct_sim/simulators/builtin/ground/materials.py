"""The colour of grass, asphalt and paving at a point: linear albedo, averaged over a texel."""

import math
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import inlined, lerp, smoothstep
from uuct_sim.scenario.places.layouts import GroundStyle, Site, brick_band, site_at
from uuct_sim.scenario.places.patterns import Rgb, cell_dice, fraction, inside, line, mix, scaled, stripes
from uuct_sim.simulators.builtin.noise import CLOUDY, GRIT, ROUGH, SOFT, channel

KERB_WIDTH = 0.2
LUSH, DRY, EARTH = (0.048, 0.078, 0.026), (0.115, 0.122, 0.05), (0.19, 0.15, 0.10)
TAR, ROAD_PAINT, IRON = (0.085, 0.085, 0.088), (0.58, 0.57, 0.53), (0.075, 0.065, 0.06)
KERB, DARK_BRICK, RED_BRICK = (0.31, 0.3, 0.28), (0.15, 0.135, 0.125), (0.2, 0.15, 0.125)


class Grain(NamedTuple):
    """Packed noise samples at one point. Their periods share no factor, so the mix never repeats."""

    broad: int
    medium: int
    fine: int
    blades: int
    other_blades: int


# For each field of `Grain`: the period in metres, and the angle at which the texture is laid.
GRAIN_LAYERS = ((131.0, 0.64), (23.7, 2.2), (4.3, 0.64), (2.1, 0.64), (3.4, 2.2))


@inlined
def _fade(distance: float, reach: float) -> float:
    """1 at an edge, and 0 from `reach` metres on."""
    return max(1 - abs(distance) / reach, 0.0) ** 3


@inlined
def grass(style: GroundStyle, site: Site, grain: Grain) -> Rgb:
    broad, medium, fine = grain.broad, grain.medium, grain.fine
    which_blades = smoothstep(-0.2, 0.2, channel(medium, CLOUDY))
    blades = lerp(channel(grain.blades, 0), channel(grain.other_blades, 0), which_blades)
    dryness = style.dryness + channel(broad, SOFT) + 0.7 * channel(medium, SOFT) + 0.5 * channel(fine, ROUGH)
    colour = mix(LUSH, DRY, smoothstep(-0.5, 0.7, dryness))
    colour = scaled(colour, (1.1 + 1.15 * blades) * (1 + 0.4 * channel(fine, SOFT) + 0.4 * channel(medium, ROUGH)))
    wear = 0.8 * channel(broad, CLOUDY) + 0.6 * channel(medium, ROUGH) + 0.5 * channel(fine, ROUGH)
    bare = smoothstep(0.5, 0.95, wear + 0.7 * _fade(site.into_lawn, 2.6))
    return mix(colour, scaled(EARTH, 1 + 0.5 * channel(fine, GRIT)), 0.85 * bare)


@inlined
def _asphalt(x: float, y: float, texel: float, site: Site, grain: Grain) -> Rgb:
    broad, medium, fine = grain.broad, grain.medium, grain.fine
    gain = 1 + 0.35 * channel(fine, GRIT) + 0.2 * channel(fine, ROUGH) + 0.25 * channel(broad, CLOUDY)
    if cell_dice(x / 5.3, y / 1.9)[0] > 0.94:
        gain *= lerp(0.8, 1.0, smoothstep(0.5, 2.0, texel))  # a repair
    cracks = line(2.2 * channel(medium, SOFT), 0.04, texel) * smoothstep(0.0, 0.3, channel(broad, SOFT))
    stains = smoothstep(0.35, 0.8, channel(medium, CLOUDY) + 0.4 * channel(fine, SOFT))
    unworn = smoothstep(-0.8, 0.0, channel(fine, ROUGH) + 0.6 * channel(fine, GRIT) + 0.4 * channel(medium, ROUGH))
    colour = mix(scaled(TAR, gain * (1 - 0.5 * cracks) * (1 - 0.3 * stains)), ROAD_PAINT, site.paint * unworn)
    return scaled(colour, 1 - 0.4 * _fade(site.into_road, 0.6))


@inlined
def _slabs(x: float, y: float, texel: float, length: float, width: float, first: Rgb, second: Rgb) -> Rgb:
    """Slabs in running bond, each of its own tint."""
    x += 0.5 * length * np.floor(y / width)
    tint, brightness, odd_one = cell_dice(x / length, y / width)
    colour = scaled(mix(first, second, tint * tint), (0.91 + 0.18 * brightness) * (0.78 if odd_one > 0.985 else 1))
    colour = mix(colour, mix(first, second, 0.33), smoothstep(0.3, 1.0, texel / width))
    joints = max(stripes(x, length, 0.013, texel), stripes(y, width, 0.013, texel))
    return scaled(colour, 1 - 0.6 * joints)


@inlined
def disc(x: float, y: float, cell: float, chance: float, radius: float, texel: float) -> tuple[float, float]:
    """Some cells hold a disc. The share of the texel under it, and the distance from its centre."""
    place_x, place_y, present = cell_dice(x / cell, y / cell)
    if present > chance:
        return 0.0, cell
    off_x = cell * (fraction(x / cell) - 0.1 - 0.8 * place_x)
    off_y = cell * (fraction(y / cell) - 0.1 - 0.8 * place_y)
    distance = math.sqrt(off_x * off_x + off_y * off_y)
    return line(distance, 2 * radius, texel) * min(2 * radius / texel, 1.0), distance


@inlined
def paving(style: GroundStyle, x: float, y: float, texel: float, site: Site, grain: Grain) -> Rgb:
    broad, medium, fine = grain.broad, grain.medium, grain.fine
    grey = 0.82 * style.stone[1]
    colour = _slabs(x, y, texel, 0.6, 0.3, style.stone, (1.04 * grey, grey, 0.95 * grey))
    band = brick_band(style, x, y, texel)
    if band > 0:
        colour = mix(colour, _slabs(x, y, texel, 0.2, 0.1, DARK_BRICK, RED_BRICK), band)
    lid, from_lid = disc(x, y, 14.0, 0.6, 0.34, texel)
    if lid > 0:
        ribs = stripes(from_lid, 0.1, 0.035, texel)
        colour = mix(colour, scaled(IRON, 1.3 - 0.7 * ribs), lid)
    from_edge = max(site.into_lawn, site.into_road) + KERB_WIDTH
    colour = mix(colour, KERB, inside(from_edge, texel))

    dirt = smoothstep(0.15, 0.7, channel(medium, CLOUDY) + 0.5 * channel(fine, ROUGH) + 0.5 * channel(broad, CLOUDY))
    gum, _ = disc(x, y, 0.77, 0.2, 0.022, texel)
    gain = (1 + 0.16 * channel(fine, GRIT) + 0.16 * channel(fine, ROUGH)) * (1 - 0.25 * dirt) * (1 - 0.45 * gum)
    gain *= (1 - 0.25 * _fade(from_edge, 1.6)) * (1 - 0.5 * line(from_edge, 0.015, texel))
    return scaled(colour, gain)


@inlined
def albedo(style: GroundStyle, x: float, y: float, texel: float, grain: Grain) -> Rgb:
    site = site_at(style, x, y, texel)
    lawn = inside(site.into_lawn + 0.03 * channel(grain.fine, ROUGH), texel)
    road = inside(site.into_road, texel)
    colour = (0.0, 0.0, 0.0)
    if lawn < 1 and road < 1:
        colour = paving(style, x, y, texel, site, grain)
    if road > 0:
        colour = mix(colour, _asphalt(x, y, texel, site, grain), road)
    if lawn > 0:
        colour = mix(colour, grass(style, site, grain), lawn)
    return scaled(colour, 1 + 0.2 * channel(grain.broad, SOFT) + 0.16 * channel(grain.medium, ROUGH))
