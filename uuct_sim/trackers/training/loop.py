"""Gradient descent that can be stopped and continued, with the same result as if it never had been."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from uuct_sim.errors import UuctError
from uuct_sim.pipelines.running import progress_bar
from uuct_sim.randomness import generator
from uuct_sim.storage import files

ROUND = 100  # steps between checkpoints
WARM_UP = 0.05  # of the steps
LONGEST_GRADIENT = 5.0
# One loss for each of so many steps, drawn with these random numbers. Each is asked for after the step before it.
Losses = Callable[[np.random.Generator, int], Iterator[Tensor]]


class Course(NamedTuple):
    name: str
    steps: int
    peak_rate: float
    seed: int
    folder: Path  # for the checkpoint
    progress: bool


def learning_rate(step: int, course: Course) -> float:
    """A straight rise, then half a cosine."""
    done = (step + 0.5) / course.steps
    return course.peak_rate * min(done / WARM_UP, (1 + math.cos(math.pi * done)) / 2)


def descend(network: nn.Module, losses: Losses, course: Course) -> float:
    """Returns the mean loss of the last round."""
    matrices = [value for value in network.parameters() if value.ndim > 1]
    others = [value for value in network.parameters() if value.ndim <= 1]
    optimiser = torch.optim.AdamW(matrices, foreach=True)
    optimiser.add_param_group({"params": others, "weight_decay": 0})
    checkpoint, first, mean = course.folder / "checkpoint.pt", 0, math.nan
    if checkpoint.exists():
        weights, moments, first, mean = torch.load(checkpoint, "cpu", weights_only=True)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    network.train()
    with progress_bar(course.name, course.steps, course.progress, done=first) as bar:
        bar.unit = " steps"
        for start in range(first, course.steps, ROUND):
            count, seen = min(ROUND, course.steps - start), []
            for step, loss in enumerate(losses(generator(course.seed, course.name, start), count), start):
                for group in optimiser.param_groups:
                    group["lr"] = learning_rate(step, course)
                optimiser.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(network.parameters(), LONGEST_GRADIENT)
                optimiser.step()
                seen.append(loss.detach())
                bar.update()
            if not math.isfinite(mean := torch.stack(seen).mean().item()):
                raise UuctError(f"Training the {course.name} diverged by step {start + count}. Try another --seed.")
            bar.set_postfix_str(f"loss {mean:.3f}", refresh=False)
            with files.replacing(checkpoint) as draft:
                torch.save((network.state_dict(), optimiser.state_dict(), start + count, mean), draft)
    return mean
