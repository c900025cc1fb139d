"""How much training there is. Sizes are counts, never times, so that a run repeats."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from uuct_sim.errors import UuctError, suggest

PARTS = {"dimp": ("dimp",), "hymp": ("detector", "dimp", "graph"), "members": ("detector",)}
# The values to try on `val`, the likeliest first.
CANDIDATES: dict[str, dict[str, list[Any]]] = {
    "dimp": {"size_rate": [0.06, 0.2, 0.02], "threshold": [0.25, 0.1]},
    "hymp": {"size_rate": [0.06, 0.2, 0.02], "schedule": ["hymp", "hymp-keep-first"], "threshold": [0.25, 0.1]},
    "members": {"threshold": [0.4, 0.3, 0.5]},
}
VAL_FPS = 5
LARGEST = {"seconds": 600, "train_fps": 30}
LARGEST_COUNT = 10_000_000


class Plan(NamedTuple):
    train_clips: int = 1000  # at most; fewer are taken evenly from the suite
    val_clips: int = 8
    seconds: int = 40  # of each clip
    train_fps: int = 2
    detector_steps: int = 12_000
    dimp_crops: int = 160  # of each clip
    dimp_steps: int = 3000
    graph_crops: int = 50
    graph_steps: int = 4000


QUICK = Plan(12, 2, 20, 1, 1800, 40, 300, 20, 300)


def choose_plan(quick: bool, options: Mapping[str, Any]) -> Plan:
    changes = {key.lower(): value for key, value in options.items()}
    for key, value in changes.items():
        if key not in Plan._fields:
            raise UuctError(f"Training has no setting '{key}'. {suggest(key, Plan._fields)}")
        most = LARGEST.get(key, LARGEST_COUNT)
        if type(value) is not int or not 1 <= value <= most:
            raise UuctError(f"{key} must be a whole number from 1 to {most:,}, not {value!r}.")
    return (QUICK if quick else Plan())._replace(**changes)
