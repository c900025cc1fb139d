"""Runs trackers on a dataset. docs/trackers.md describes the interface and the built-in ones."""

from uuct_sim.trackers.interface import Tracker
from uuct_sim.trackers.running import Tracked, track

__all__ = ["Tracked", "Tracker", "track"]
