"""`train`: makes the weights of `dimp`, `hymp` and `members`. docs/learned-trackers.md describes each stage."""

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from uuct_sim.errors import UuctError, suggest
from uuct_sim.level.loader import checked_seed
from uuct_sim.pipelines.running import count_jobs
from uuct_sim.storage.sequence import PathLike
from uuct_sim.trackers.catalogue import EXTRA
from uuct_sim.trackers.training.plans import PARTS, choose_plan


def train(
    tracker: str,
    out: PathLike | None = None,
    *,
    quick: bool = False,
    options: Mapping[str, Any] | None = None,
    backbone: PathLike | None = None,
    seed: int = 0,
    device: str = "cpu",
    jobs: int | None = None,
    progress: bool = True,
) -> Path:
    """Render video, train on it, choose thresholds, and return the file of weights, `out/TRACKER.safetensors`.

    `out` is the user's cache by default. It also keeps each finished stage, so an interrupted run continues and
    trackers share their parts. `options` change the sizes in the plan.
    """
    if (name := tracker.lower()) not in PARTS:
        raise UuctError(f"No tracker that needs training is named '{tracker}'. {suggest(tracker, PARTS)}")
    plan, seed, jobs = choose_plan(quick, options or {}), checked_seed(seed), count_jobs(jobs)
    if missing := [package for package in EXTRA if find_spec(package) is None]:
        raise UuctError(f'Training needs {missing[0]}. In a clone, run: pip install ".[trackers]"')
    from uuct_sim.trackers.training.stages import Training

    return Training(out, plan, backbone, seed, device, jobs, progress).finish(name)
