"""The time and disk that a suite will take, from sample frames rendered on this machine."""

import time
from collections import defaultdict
from typing import NamedTuple

from uuct_sim.level import Level
from uuct_sim.pipelines.tasks import Task
from uuct_sim.simulators.builtin.simulator import BuiltinSimulator
from uuct_sim.storage import files, writer

WARM_FRAMES, SAMPLE_FRAMES = 2, 15
BLOCK_BYTES = 4096  # files take whole blocks
TABLE_BYTES_A_PERSON = 230  # a frame, in the tables and the journal
# These allow for more detail than the built-in world has.
GENEROUS_BYTES_A_PIXEL: dict[files.Layer, float] = {"rgb": 0.35, "seg": 0.02, "depth": 0.5}


class Cost(NamedTuple):
    bytes: float
    core_seconds: float


class _Sample(NamedTuple):
    bytes_a_pixel: list[float]  # of each layer
    start_seconds: float
    seconds_a_pixel: float


def _pixels(task: Task) -> int:
    return task.info.width * task.info.height


def _guess(task: Task) -> _Sample:
    return _Sample([GENEROUS_BYTES_A_PIXEL[layer] for layer in task.info.layers], 0, 0)


def _sample(task: Task) -> _Sample:
    layers = task.info.layers
    if task.info.simulator != "builtin":  # AirSim cannot be sampled without disturbing it
        return _guess(task)
    # One person first, so that compiling and loading are not taken for the cost of a sequence.
    alone = task.level.model_copy(
        update={"crowd": task.level.crowd.model_copy(update={"people": 1}), "bystanders": [], "duration": 1}
    )
    writer.encode(next(BuiltinSimulator(alone).frames(0, 1)), layers)
    clock, started = [], time.process_time()
    for frame in BuiltinSimulator(task.level, "rgb" in layers).frames(0, WARM_FRAMES + SAMPLE_FRAMES):
        encoded = writer.encode(frame, layers)
        clock.append(time.process_time())
    warm = clock[WARM_FRAMES - 1]
    seconds = (clock[-1] - warm) / SAMPLE_FRAMES
    return _Sample([len(data) / _pixels(task) for data in encoded], warm - started, seconds / _pixels(task))


def _look(level: Level) -> tuple[object, ...]:
    """What most decides the size of a frame's files and the time that it takes."""
    return level.ground_kind, level.place.kind, level.camera.noise > 0, level.camera.shutter > 0


def estimate(work: list[tuple[Task, int]], thorough: bool) -> Cost:
    """For tasks and the frames that each lacks. If `thorough` it samples one of each look, and otherwise none."""
    alike = defaultdict(list)
    for task, frames in work:
        alike[_look(task.level)].append((task, frames))
    size = seconds = 0.0
    for some in alike.values():
        middling, _ = sorted(some, key=lambda one: (_pixels(one[0]), one[0].level.people))[len(some) // 2]
        sample = _sample(middling) if thorough else _guess(middling)
        for task, frames in some:
            images = sum(max(share * _pixels(task) + BLOCK_BYTES / 2, BLOCK_BYTES) for share in sample.bytes_a_pixel)
            size += frames * (images + TABLE_BYTES_A_PERSON * task.level.people)
            seconds += sample.start_seconds + frames * _pixels(task) * sample.seconds_a_pixel
    return Cost(size, seconds)
