"""Sample purification-aware correlation filters with cooperating features (Fu, Lin, Li and He)."""

from uuct_sim.trackers.spcf.tracker import Spcf

__all__ = ["Spcf"]
