"""Compiles kernels with numba, and keeps them on disk between runs."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Array = NDArray[Any]

# Casts for kernels. numba widens bare numbers to 64 bits, which halves the lanes of a vector loop, and it
# checks signed indices for wrap-around, which stops a loop from being vectorised at all.
f32: Any = np.float32
i32: Any = np.int32
i64: Any = np.int64
u32: Any = np.uint32
u64: Any = np.uint64

_OPTIONS = {"fastmath": True, "error_model": "numpy", "forceinline": True, "no_cfunc_wrapper": True}


_IMPORT = re.compile(r"^from (uuct_sim[\w.]*) import (\([^)]*\)|.+)", re.MULTILINE)


@cache
def _source(module: str) -> str | None:
    path = Path(__file__).parents[1].joinpath(*module.split("."))
    found = (file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file())
    return next((file.read_text("utf-8") for file in found), None)


@cache
def _imports(module: str) -> set[str]:
    return {
        package if _source(f"{package}.{name}") is None else f"{package}.{name}"
        for package, names in _IMPORT.findall(_source(module) or "")
        for name in re.findall(r"\w+", names)
    }


@cache
def _source_digest(module: str) -> str:
    """Of a module and all of ours that it imports, however indirectly."""
    reached, waiting = set(), {module}
    while waiting:
        reached |= waiting
        waiting = {other for one in waiting for other in _imports(one)} - reached
    return hashlib.sha256("".join(_source(one) or "" for one in sorted(reached)).encode()).hexdigest()[:8]


def _compile(function: Function, counts_references: bool) -> Function:
    # numba notices edits only to a kernel's own file, not to what it calls. The name keys its cache.
    function.__qualname__ += f"_{_source_digest(function.__module__)}"
    # Uninlined, the run that compiles would call other copies of its callees than later runs, and round otherwise.
    return numba.njit(function, cache=True, nogil=True, _nrt=counts_references, **_OPTIONS)


def kernel(function: Function) -> Function:
    """Compile a function that may run in many threads at once."""
    return _compile(function, counts_references=True)


def lean_kernel(function: Function) -> Function:
    """For a kernel that neither makes nor returns arrays, and is called thousands of times a frame.

    It does not count references to its arguments, which would cost two atomic operations an array a call.
    """
    return _compile(function, counts_references=False)


def inlined(function: Function) -> Function:
    """Compile a small function into each kernel that calls it. It may neither make nor return arrays.

    Called from Python it is plain Python, which saves compiling a way in for each of hundreds.
    """
    return register_jitable(_nrt=False, **_OPTIONS)(function)


@inlined
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inlined
def smoothstep(start: float, end: float, value: float) -> float:
    """Rises smoothly from 0 at `start` to 1 at `end`, which may be the smaller."""
    share = clamp((value - start) / (end - start), 0.0, 1.0)
    return share * share * (3 - 2 * share)


@inlined
def lerp(start: float, end: float, share: float) -> float:
    return start + share * (end - start)
