"""Our tracker: it follows a group by following its people. `tracker` needs torch; the rest is arrays alone."""
