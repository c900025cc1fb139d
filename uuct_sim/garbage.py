"""Keeps Python's garbage collector from slowing the start of a command."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

THRESHOLD = 50_000  # new objects between collections


@contextmanager
def rare_collections() -> Iterator[None]:
    """Loading libraries and kernels makes a million objects that never die, so searching them for cycles is wasted.

    Only a block that raised the threshold puts it back, so blocks may nest, or overlap in threads.
    """
    usual = gc.get_threshold()[0]
    if not 0 < usual < THRESHOLD:  # 0 turns the collector off
        yield
        return
    gc.set_threshold(THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(usual)
