"""Trackers, and running them over a dataset."""
