"""Levels and suites of them: the schemas, and reading them from TOML."""

from uuct_sim.level.loader import LevelSource, levels, load_level, plain_name, suites
from uuct_sim.level.schema import Level

__all__ = ["Level", "LevelSource", "levels", "load_level", "plain_name", "suites"]
