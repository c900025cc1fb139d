"""People: bodies, clothes and gait. Axes here are x forward, y left, z up, and lengths are in statures."""
