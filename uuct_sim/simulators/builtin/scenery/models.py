"""The model of each kind of thing, the colours that it comes in, and how it darkens the ground under it."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from uuct_sim.randomness import generator
from uuct_sim.simulators.builtin.scenery import buildings, cars, furniture, plants
from uuct_sim.simulators.builtin.scenery.sketch import Sketch

Colours = tuple[tuple[float, float, float], ...]
FOLIAGE = (
    *((0.06, 0.115, 0.028), (0.075, 0.125, 0.03), (0.045, 0.095, 0.03), (0.1, 0.135, 0.035)),
    *((0.055, 0.105, 0.04), (0.085, 0.115, 0.03), (0.07, 0.13, 0.025), (0.13, 0.125, 0.03)),
)
NEEDLES = ((0.025, 0.06, 0.033), (0.035, 0.07, 0.03), (0.028, 0.06, 0.045))
CANVAS = (
    *((0.42, 0.04, 0.035), (0.03, 0.13, 0.34), (0.58, 0.36, 0.04), (0.03, 0.22, 0.2)),
    *((0.42, 0.37, 0.28), (0.55, 0.17, 0.04), (0.04, 0.16, 0.07)),
)
SEATS = ((0.03, 0.1, 0.36), (0.42, 0.04, 0.035))
LACQUER = (
    *((0.48, 0.48, 0.48), (0.48, 0.48, 0.48), (0.27, 0.28, 0.3), (0.27, 0.28, 0.3), (0.09, 0.095, 0.1)),
    *((0.018, 0.018, 0.022), (0.025, 0.055, 0.17), (0.3, 0.025, 0.025), (0.1, 0.19, 0.3), (0.3, 0.26, 0.19)),
)
PLASTERS = ((0.5, 0.45, 0.35), (0.5, 0.36, 0.19), (0.42, 0.42, 0.4), (0.45, 0.27, 0.21), (0.29, 0.36, 0.36))
PASTELS = ((0.17, 0.38, 0.48), (0.58, 0.45, 0.13), (0.52, 0.17, 0.15), (0.22, 0.44, 0.29), (0.07, 0.15, 0.36))
STAINS = ((0.22, 0.045, 0.03), (0.13, 0.07, 0.04))


class Contact(NamedTuple):
    """A thing hides the sky from the ground under it: by `strength` there, fading over `reach` metres."""

    strength: float
    reach: float
    is_round: bool = False
    size: float = 0.85  # of its footprint, which leaves some room around most things


class Design(NamedTuple):
    build: Callable[[int, np.random.Generator], Sketch]
    contact: Contact
    colours: Colours = ((1, 1, 1),)


DESIGNS = {
    "tree": Design(plants.tree, Contact(0.2, 4.5, is_round=True), FOLIAGE),
    "conifer": Design(plants.conifer, Contact(0.55, 1.3, is_round=True), NEEDLES),
    "palm": Design(plants.palm, Contact(0.15, 2.5, is_round=True), FOLIAGE[:4]),
    "bush": Design(plants.bush, Contact(0.6, 0.7, is_round=True), FOLIAGE),
    "lamp": Design(furniture.lamp, Contact(0.3, 0.35, is_round=True)),
    "floodlight": Design(furniture.floodlight, Contact(0.3, 0.5, is_round=True)),
    "bench": Design(furniture.bench, Contact(0.35, 0.45)),
    "bin": Design(furniture.litter_bin, Contact(0.5, 0.35, is_round=True)),
    "stall": Design(furniture.stall, Contact(0.5, 1.5), CANVAS),
    "parasol": Design(furniture.parasol, Contact(0.3, 1.3, is_round=True), CANVAS),
    "sunbeds": Design(furniture.sunbeds, Contact(0.22, 0.9), CANVAS),
    "fountain": Design(furniture.fountain, Contact(0.4, 0.7, is_round=True)),
    "goal": Design(furniture.goal, Contact(0.1, 0.4)),
    "shelter": Design(furniture.shelter, Contact(0.4, 0.9), SEATS),
    "stand": Design(furniture.stand, Contact(0.4, 1.2), SEATS),
    "hut": Design(buildings.hut, Contact(0.4, 1.0), PASTELS),
    "cabin": Design(buildings.cabin, Contact(0.4, 1.4), STAINS),
    "snowman": Design(furniture.snowman, Contact(0.35, 0.5, is_round=True), SEATS),
    "car": Design(cars.car, Contact(0.85, 0.7), LACQUER),
    "house": Design(buildings.house, Contact(0.3, 3.0, size=1), PLASTERS),
}


@cache
def model(kind: str, variant: int) -> Sketch:
    """The same for every seed. A seed chooses among the variants, and turns, scales and paints them."""
    return DESIGNS[kind].build(variant, generator(0, "model", kind, variant))
