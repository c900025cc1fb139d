"""Scores trackers by one-pass evaluation."""
