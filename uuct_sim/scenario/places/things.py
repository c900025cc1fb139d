"""The kinds of thing that stand in a place, and the ground that each takes up."""

from typing import NamedTuple

import numpy as np

HEADROOM = 2.0  # metres; a crown or an awning may reach past a thing's footprint only above this
SMALLEST_SCALE = 0.8


class Kind(NamedTuple):
    half_length: float  # of its footprint, along the way that it faces
    half_width: float
    variants: int = 1
    turns: int = 1  # the evenly spaced ways that it may face
    scales: tuple[float, float] = (1, 1)
    cover: tuple[float, float] = (0, 0)  # roughly, the height and radius of one that may hide much of a crowd


_GROWN = (SMALLEST_SCALE, 1.2)
KINDS = {
    "tree": Kind(0.3, 0.3, variants=6, scales=_GROWN, cover=(7.5, 3.4)),
    "conifer": Kind(2.0, 2.0, variants=4, scales=_GROWN, cover=(6, 1.5)),
    "palm": Kind(0.5, 0.5, variants=5, scales=_GROWN, cover=(8, 3)),
    "bush": Kind(1.05, 1.05, variants=3, scales=_GROWN),
    "lamp": Kind(0.13, 0.13, turns=4),
    "floodlight": Kind(0.25, 0.25, turns=4),
    "bench": Kind(0.35, 0.95, turns=16),
    "bin": Kind(0.3, 0.3),
    "stall": Kind(0.75, 1.5, variants=2, turns=4, cover=(2.9, 2.2)),
    "parasol": Kind(0.95, 0.95, variants=2, cover=(2.6, 1.5)),
    "sunbeds": Kind(1.05, 1.15, variants=2, turns=4, cover=(2.6, 1.3)),
    "fountain": Kind(2.8, 2.8),
    "goal": Kind(0.8, 2.6, turns=2),
    "shelter": Kind(0.8, 2.1, turns=4),
    "stand": Kind(2.6, 7.1, turns=4),
    "hut": Kind(1.6, 1.4, turns=4),
    "cabin": Kind(2.9, 3.7, turns=4, cover=(4.5, 4)),
    "snowman": Kind(0.5, 0.5),
    "car": Kind(2.35, 1.0, variants=4, turns=4),
    "house": Kind(6.15, 7.0, variants=7, turns=4),
}
KIND_NAMES = tuple(KINDS)

THING = np.dtype(
    [
        ("place", np.complex128),
        ("scale", np.float64),
        ("paint", np.float64),  # 0..1; chooses among its kind's colours
        ("kind", np.int32),  # in KIND_NAMES
        ("variant", np.int32),
        ("turn", np.int32),
    ],
    align=True,
)
# A rectangle that nobody may enter.
OBSTACLE = np.dtype(
    [("place", np.complex128), ("facing", np.complex128), ("half_length", np.float64), ("half_width", np.float64)]
)
