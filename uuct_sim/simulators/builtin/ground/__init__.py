"""Endless flat ground, and the sky above it."""
