"""The shipped levels, installed as `uuct_sim.shipped_levels`."""
