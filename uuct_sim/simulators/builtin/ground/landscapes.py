"""The colour of beach, snow and sports ground at a point: linear albedo, averaged over a texel."""

import math

from uuct_sim.compiled import inlined, lean_kernel, smoothstep
from uuct_sim.scenario.places import layouts
from uuct_sim.scenario.places.layouts import GroundStyle, Site, site_at
from uuct_sim.scenario.places.patterns import Rgb, cell_dice, fraction, inside, line, mix, scaled, stripes
from uuct_sim.simulators.builtin.ground.materials import ROAD_PAINT, Grain, disc, grass, paving
from uuct_sim.simulators.builtin.noise import CLOUDY, GRIT, ROUGH, SOFT, channel

SAND, WET_SAND, PLANK = (0.41, 0.33, 0.215), (0.2, 0.155, 0.1), (0.2, 0.15, 0.105)
SHALLOWS, DEEP_WATER, FOAM = (0.075, 0.165, 0.155), (0.02, 0.06, 0.09), (0.6, 0.62, 0.62)
FRESH_SNOW, TRODDEN_SNOW, SLUSH = (0.45, 0.48, 0.53), (0.3, 0.315, 0.35), (0.17, 0.165, 0.165)
TURF, RUBBER = (0.062, 0.112, 0.036), (0.2, 0.075, 0.058)
WAVELENGTH, PLANK_WIDTH = 5.5, 0.16  # metres
MOWN_WIDTH = layouts.GROUNDS.real / 24  # whole pairs of stripes fit the grounds, so every pitch has the same


@inlined
def _footprints(x: float, y: float, texel: float, density: float) -> float:
    """The gain of a surface with dents in it. Each has a dark side and a light one."""
    dark, light = disc(x, y, 0.53, density, 0.075, texel)[0], disc(x + 0.05, y + 0.04, 0.53, density, 0.075, texel)[0]
    return 1 - 0.2 * dark + 0.1 * light


@inlined
def _sea(x: float, offshore: float, grain: Grain) -> Rgb:
    medium, fine = grain.medium, grain.fine
    swell = offshore + 2.2 * channel(medium, SOFT) + 1.5 * math.sin(0.05 * x)
    water = mix(mix(WET_SAND, SHALLOWS, smoothstep(-0.5, 5.0, offshore)), DEEP_WATER, smoothstep(4.0, 30.0, swell))
    water = scaled(water, 1 + 0.1 * math.sin(1.1 * swell) + 0.3 * channel(fine, ROUGH) + 0.2 * channel(fine, CLOUDY))
    behind_crest = fraction(swell / WAVELENGTH)
    crests = (1 - behind_crest) ** 3 * smoothstep(15.0, 3.0, offshore) * smoothstep(0.0, 0.04, behind_crest)
    froth = max(crests, smoothstep(1.1, 0.0, offshore)) + 0.7 * channel(fine, ROUGH) + 0.4 * channel(fine, GRIT)
    return mix(water, FOAM, 0.85 * smoothstep(0.45, 1.0, froth) * smoothstep(18.0, 10.0, offshore))


@inlined
def _beach(style: GroundStyle, x: float, y: float, texel: float, site: Site, grain: Grain) -> Rgb:
    broad, medium, fine = grain.broad, grain.medium, grain.fine
    y -= layouts.BEACH_LINE
    inland = y - layouts.SHORE + 0.7 * math.sin(0.21 * x) + 0.5 * math.sin(0.083 * x) + 0.5 * channel(medium, SOFT)
    dry = smoothstep(2.2, 5.0, inland + 1.2 * channel(medium, CLOUDY))
    ripples = math.sin(15 * y + 9 * channel(fine, SOFT) + 25 * channel(medium, SOFT)) * smoothstep(0.15, 0.04, texel)
    gain = 1 + 0.15 * channel(broad, SOFT) + 0.16 * channel(medium, ROUGH) + 0.12 * channel(fine, GRIT)
    gain += dry * (0.2 * channel(fine, ROUGH) + 0.07 * ripples * smoothstep(0.0, 0.4, channel(medium, CLOUDY)))
    colour = scaled(mix(WET_SAND, SAND, dry), gain * _footprints(x, y, texel, dry * (0.45 + channel(medium, SOFT))))
    weed = line(inland - 4.4 + channel(fine, SOFT), 0.35, texel) * smoothstep(0.1, 0.4, channel(fine, ROUGH))
    colour = mix(colour, (0.06, 0.05, 0.025), 0.8 * weed)
    if inland < texel:
        colour = mix(colour, _sea(x, -inland, grain), inside(-inland, texel))
    near, far = layouts.BOARDWALK
    on_walk = inside(min(y - near, far - y), texel)
    if on_walk > 0:
        tone = (cell_dice(x / PLANK_WIDTH, 0.0)[0] - 0.5) * smoothstep(PLANK_WIDTH, 0.05, texel)
        board = (1 + 0.3 * tone + 0.2 * channel(fine, ROUGH)) * (1 - 0.7 * stripes(x, PLANK_WIDTH, 0.018, texel))
        drifted = smoothstep(0.3, 0.8, channel(medium, CLOUDY) + 0.5 * channel(fine, ROUGH))
        colour = mix(colour, scaled(PLANK, board), on_walk * (1 - drifted))
    tufts = min(site.into_lawn / 8, 0.25) + channel(medium, CLOUDY) + 0.6 * channel(fine, ROUGH)
    return mix(colour, grass(style, site, grain), smoothstep(0.1, 0.6, tufts))


@inlined
def _snow(x: float, y: float, texel: float, site: Site, grain: Grain) -> Rgb:
    broad, medium, fine = grain.broad, grain.medium, grain.fine
    trodden = smoothstep(0.5, -0.6, site.into_lawn + 0.7 * channel(fine, SOFT))
    trail = smoothstep(0.07, 0.02, abs(channel(broad, SOFT)))
    drifts = 0.25 * channel(medium, SOFT) + 0.18 * channel(medium, ROUGH) + 0.14 * channel(fine, SOFT)
    gain = 1 + drifts + (0.07 + 0.25 * trodden) * (channel(fine, ROUGH) + 0.6 * channel(fine, GRIT))
    colour = mix(FRESH_SNOW, TRODDEN_SNOW, max(trodden, 0.3 * trail))
    worn = channel(medium, CLOUDY) + 0.6 * channel(fine, ROUGH) + 0.3 * channel(fine, GRIT) - 0.25 * site.into_lawn
    colour = mix(colour, SLUSH, 0.7 * trodden * smoothstep(0.45, 1.1, worn))
    bank = 1 + 0.14 * smoothstep(0.7, 0.0, abs(site.into_lawn - 0.7))
    return scaled(colour, gain * bank * _footprints(x, y, texel, max(trodden, trail, 0.02)) ** 2)


@inlined
def _sports_ground(style: GroundStyle, x: float, y: float, texel: float, site: Site, grain: Grain) -> Rgb:
    medium, fine = grain.medium, grain.fine
    mown = 0.86 + 0.28 * stripes(x, 2 * MOWN_WIDTH, MOWN_WIDTH, texel)
    turf = scaled(TURF, mown * (1 + 0.7 * channel(grain.blades, 0) + 0.25 * channel(medium, ROUGH)))
    lawn = mix(turf, grass(style, site, grain), 0.3)
    rubber = scaled(RUBBER, 1 + 0.15 * channel(fine, GRIT) + 0.2 * channel(medium, CLOUDY))
    colour = mix(paving(style, x, y, texel, site, grain), lawn, inside(site.into_lawn, texel))
    colour = mix(colour, rubber, inside(site.into_road, texel))
    return mix(colour, ROAD_PAINT, site.paint * (0.8 + 0.3 * channel(fine, ROUGH)))


@lean_kernel
def landscape_albedo(style: GroundStyle, x: float, y: float, texel: float, grain: Grain) -> Rgb:
    site = site_at(style, x, y, texel)
    if style.kind == layouts.BEACH:
        return _beach(style, x, y, texel, site, grain)
    if style.kind == layouts.SNOW:
        return _snow(x, y, texel, site, grain)
    return _sports_ground(style, x, y, texel, site, grain)
