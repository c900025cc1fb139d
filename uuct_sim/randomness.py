"""Random numbers that depend on the seed and on what they are for, never on the order of asking."""

import zlib

import numpy as np


def generator(seed: int, *purpose: str | int) -> np.random.Generator:
    """Changing one part of a level therefore leaves what is drawn for the other parts as it was."""
    return np.random.default_rng([seed, *(zlib.crc32(str(part).encode()) for part in purpose)])
