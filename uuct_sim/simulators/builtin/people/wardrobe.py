"""What each person wears. The shares are a matter of taste, not survey data.

A mesh's colour cells hold no colours: each names a material and a shade, which the wearer's palette
turns into one. People can therefore share a mesh and still look different.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.scenario.cast import Person
from uuct_sim.simulators.builtin.people.body import Build

# sRGB. A colour that stands twice is twice as likely.
SKINS = "cf9f88 c4917a b98a6c a97a5c 906449 73503c 553a2d"
HAIRS = "16120f 16120f 221913 33231a 4d3423 7a5a38 b0915c 8d8a86 6b3420"
TOPS = (
    "1b1c1f 1b1c1f 26282d e6e4df e6e4df d9d2c2 8c8f93 55585c 1f2b45 2f4a72 "
    "8fa9c6 4b5238 6a2630 b12f2c b59a74 d2a53c 2f6f68 d79aa2 cf6a32 3d7a48"
)
BOTTOMS = "18191c 18191c 1e2738 2a3a55 3f5676 6e86a3 45474b 77787a a8977a 4a4c39 d5cfc2 4b3a2e"
SHOES = "e8e6e0 e8e6e0 18181a 18181a 4a3324 707276 27324a"
BAGS = BOTTOMS + " 8a2a2a"
UNIFORMS = {  # top and bottom
    "red": "c02a28 18191c",
    "orange": "ee7418 1e2738",
    "yellow": "e8cc2a 1e2738",
    "green": "2f8a48 e0ded8",
    "blue": "2a58b8 e0ded8",
    "white": "e6e4df 1e2738",
    "black": "1b1c1f 18191c",
}
OUTERWEAR = ("jacket", "coat")
WARM_GROUNDS = ("beach", "sports-field")

SHADES = np.geomspace(0.4, 1.36, 16)  # folds, seams and features darken or lighten a material by one of these
ALBEDO_STEPS = 4096


class Material(IntEnum):
    SKIN = 0
    LIPS = 1
    HAIR = 2
    BOTTOM = 3
    SHOES = 4
    BAG = 5
    HAT = 6
    UNDERSHIRT = 7
    TOP = 8  # followed by `ACCENT_STEPS` materials that lead from it to the accent colour


ACCENT_STEPS = 3


class Outfit(NamedTuple):
    """All that shapes a mesh."""

    build: Build
    top: str
    pattern: str
    bottom: str
    hair: str
    hat: str
    bag: str
    looseness: float  # 0..1
    creases: float  # which part of the noise gives the folds

    @property
    def outerwear(self) -> bool:
        return self.top in OUTERWEAR

    @property
    def skirted(self) -> bool:
        return self.top == "coat" or self.bottom == "skirt"


def choose(rng: np.random.Generator, shares: Mapping[str, float]) -> str:
    return list(shares)[rng.choice(len(shares), p=list(shares.values()))]


def draw_outfit(rng: np.random.Generator, person: Person, ground: str) -> Outfit:
    outfit = _everyday_outfit(rng, person.female)
    if ground in WARM_GROUNDS:
        outfit = _summery(outfit, rng)
    elif ground == "snow":
        outfit = outfit._replace(top="coat" if rng.random() < 0.4 else "jacket", pattern="plain", bottom="trousers")
    if person.child:
        outfit = outfit._replace(build=Build(False, 0.2), bag=outfit.bag.replace("side", "none"))
    if person.uniform != "none":
        sleeved = "jacket" if ground == "snow" else "long sleeves"
        top, bottom = ("tee", "shorts") if ground in WARM_GROUNDS else (sleeved, "trousers")
        outfit = outfit._replace(top=top, pattern="plain", bottom=bottom, hat="none", bag="none")
    return outfit


def _summery(outfit: Outfit, rng: np.random.Generator) -> Outfit:
    bottom = "shorts" if outfit.bottom == "trousers" and rng.random() < 0.75 else outfit.bottom
    return outfit._replace(top="tee", pattern=outfit.pattern.replace("open", "plain"), bottom=bottom)


def _everyday_outfit(rng: np.random.Generator, female: bool) -> Outfit:
    top = choose(rng, {"tee": 0.42, "long sleeves": 0.2, "jacket": 0.28, "coat": 0.1})
    if top in OUTERWEAR:
        pattern = choose(rng, {"open": 0.7, "plain": 0.3})
    else:
        pattern = choose(rng, {"plain": 0.58, "stripes": 0.1, "checks": 0.1, "print": 0.22})
    if female:
        bottom = choose(rng, {"trousers": 0.6, "shorts": 0.13, "skirt": 0.27})
        hair = choose(rng, {"short": 0.08, "long": 0.45, "ponytail": 0.27, "bob": 0.2})
    else:
        bottom = choose(rng, {"trousers": 0.78, "shorts": 0.22})
        hair = choose(rng, {"short": 0.94, "long": 0.01, "ponytail": 0.01, "bob": 0.04})
    return Outfit(
        # Few builds, since making a body is the slowest part of starting up.
        build=Build(female, float(rng.choice([-0.1, 0.2, 0.65], p=[0.3, 0.48, 0.22]))),
        top=top,
        pattern=pattern,
        bottom=bottom,
        hair=hair,
        hat=choose(rng, {"none": 0.83, "cap": 0.13, "brimmed": 0.04}),
        bag=choose(rng, {"none": 0.58, "backpack": 0.25, "side": 0.17}),
        looseness=rng.uniform(0.2, 1),
        creases=rng.uniform(0, 1.7),
    )


def _linear(colour: str, gain: float = 1, cast: Array | float = 0) -> Array:
    return np.clip(np.array(list(bytes.fromhex(colour))) / 255 * gain + cast, 0.03, 0.92) ** 2.2


def _dulled(colour: Array) -> Array:
    """Real cloth is duller than its swatch, and never pure black."""
    return 0.72 * (0.82 * colour + 0.18 * colour.mean()) + 0.008


def _pick(rng: np.random.Generator, colours: str) -> Array:
    return _linear(rng.choice(colours.split()), rng.uniform(0.92, 1.08), rng.normal(0, 0.006, 3))


def _pick_worn(rng: np.random.Generator, colours: str) -> Array:
    return _dulled(_pick(rng, colours))


def draw_palette(rng: np.random.Generator, uniform: str) -> Array:
    """The linear albedo for each cell value, as three 16-bit fields so that samples can be summed at once."""
    skin, top, accent = _pick(rng, SKINS), _pick_worn(rng, TOPS), _pick_worn(rng, TOPS)
    colours = {
        Material.SKIN: skin,
        Material.LIPS: skin * [0.85, 0.6, 0.65],
        Material.HAIR: _pick_worn(rng, HAIRS),
        Material.BOTTOM: _pick_worn(rng, BOTTOMS),
        Material.SHOES: _pick_worn(rng, SHOES),
        Material.BAG: _pick_worn(rng, BAGS),
        Material.HAT: _pick_worn(rng, TOPS),
        Material.UNDERSHIRT: 0.32 * accent + 0.48 * accent[1],
    }
    if uniform != "none":
        top, colours[Material.BOTTOM] = (_dulled(_linear(colour)) for colour in UNIFORMS[uniform].split())
    materials = np.vstack([[colours[key] for key in sorted(colours)], np.linspace(top, accent, ACCENT_STEPS + 1)])
    albedos = (materials[:, None] * SHADES[:, None]).clip(0, 1).reshape(-1, 3)
    return np.round(albedos * ALBEDO_STEPS).astype(np.int64) @ [1, 1 << 16, 1 << 32]


def cell_values(materials: Array, shades: Array) -> Array:
    nearest = np.searchsorted(np.sqrt(SHADES[1:] * SHADES[:-1]), shades)
    return (materials * len(SHADES) + nearest).astype(np.uint8)
