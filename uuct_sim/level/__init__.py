"""Levels: the schema, and reading one from TOML."""

from uuct_sim.level.loader import LevelSource, levels, load_level
from uuct_sim.level.schema import Level

__all__ = ["Level", "LevelSource", "levels", "load_level"]
