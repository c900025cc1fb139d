"""Tells the user where the UAV flew higher than asked, since a study of altitude would be wrong without knowing."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from uuct_sim.level import LevelSource, levels, suites
from uuct_sim.storage import files, tables
from uuct_sim.storage.sequence import Sequence

TOLERANCE = 1.05
MOST_NAMED = 3
log = logging.getLogger(__name__)


def warn_if_flown_higher(sequences: list[Sequence], source: LevelSource, overrides: Mapping[str, Any] | None) -> None:
    """`source` is the level or suite. Some shipped ones climb by design, so their own altitudes pass in silence."""
    is_shipped = isinstance(source, str) and source.lower() in levels() | suites()
    if is_shipped and not any("altitude" in key.lower() for key in overrides or {}):
        return
    raised = []
    for sequence in sequences:
        if sequence.info.level and sequence.info.simulator == "builtin":  # elsewhere z is not from the ground
            uav = sequence.info.level["uav"]
            asked = max(change["altitude"] or 0 for change in (uav, *uav["timeline"]))
            _, places, _ = tables.read_camera(sequence.path / files.CAMERA, len(sequence))
            if (flown := -np.median(places[:, 2])) > TOLERANCE * asked:
                raised.append(f"{sequence.name} at {flown:.1f} m, not {asked:.1f}")
    if raised:
        more = f"; and {len(raised) - MOST_NAMED} more" if len(raised) > MOST_NAMED else ""
        log.warning(
            "The UAV flew above uav.altitude, to see the whole crowd or to clear the scenery: %s%s.\n"
            "If the altitude matters, use fewer people, a wider camera.fov, or uav.position or uav.waypoints.",
            "; ".join(raised[:MOST_NAMED]),
            more,
        )
