"""Captures a whole suite, on this machine or on a cluster."""

import logging
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

import uuct_sim
from uuct_sim.errors import UuctError, suggest
from uuct_sim.garbage import rare_collections
from uuct_sim.level import LevelSource, plain_name
from uuct_sim.level.loader import level_changes, lower_keys
from uuct_sim.level.suite import load_suite
from uuct_sim.pipelines.altitudes import warn_if_flown_higher
from uuct_sim.pipelines.capture import count_frames, describe, finished_capture
from uuct_sim.pipelines.dispatch import Slot, dispatch, frames_on_disk
from uuct_sim.pipelines.estimate import estimate
from uuct_sim.pipelines.running import compile_notice, count_jobs, progress_bar
from uuct_sim.pipelines.tasks import Task
from uuct_sim.pipelines.workers import Cluster, LocalWorker
from uuct_sim.simulators import distinct_simulators, simulator_kind
from uuct_sim.storage import files, writer
from uuct_sim.storage.locking import claimed
from uuct_sim.storage.sequence import PathLike, Sequence
from uuct_sim.storage.suite_folder import SuiteInfo, earlier_sequences, write_suite_info

DISK_MARGIN = 1.1
ROUGH_DISK_MARGIN = 2  # with this much room beyond a generous guess, no sample is needed
MOST_NAMED_FAILURES = 5
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """What `generate` would do. The figures are for the frames that the folder still lacks."""

    folder: Path
    sequences: dict[str, int]  # the frames of each
    frames_to_make: int
    bytes: float
    free_bytes: int
    core_seconds: float  # 0 over AirSim, whose speed is not known

    @property
    def fits(self) -> bool:
        return DISK_MARGIN * self.bytes <= self.free_bytes


class _Order(NamedTuple):
    folder: Path
    settings: dict[str, Any]
    tasks: list[Task]
    sims: list[str]


@rare_collections()
def plan(suite: LevelSource, out: PathLike | None = None, *, progress: bool = True, **options: Any) -> Plan:
    """What `generate` would make with the same options that decide the frames. Writes nothing."""
    order = _read_order(suite, out, **options)
    with compile_notice(progress):
        return _plan(order, _unfinished(order), thorough=True)


@rare_collections()
def generate(
    suite: LevelSource,
    out: PathLike | None = None,
    *,
    cluster: str | None = None,
    jobs: int | None = None,
    timeout: float = 60,
    progress: bool = True,
    **options: Any,
) -> list[Sequence]:
    """Write a suite's sequences into `out` (default `out/SUITE`), or continue them.

    `options` are `only`, `sim` (an address or several), and `capture`'s `seed`, `frames`, `size`, `people`,
    `overrides` and `layers`. If sequences fail, the rest are made before the error is raised.
    """
    order, cores = _read_order(suite, out, **options), count_jobs(jobs)
    earlier_sequences(order.folder, order.settings)  # a foreign folder does not even get a lock
    with claimed(order.folder), ExitStack() as workers:
        tasks = _unfinished(order)
        slots = _hire(order.sims, len(tasks), cluster, cores if jobs or not cluster else 1, workers) if tasks else []
        with compile_notice(progress):
            _require_room(order, tasks)
        names = {*earlier_sequences(order.folder, order.settings), *(task.folder.name for task in order.tasks)}
        write_suite_info(order.folder, SuiteInfo(settings=order.settings, sequences=sorted(names)))
        writer.tidy(order.folder)
        total = sum(task.info.frames for task in order.tasks)
        done = total - sum(task.info.frames - frames_on_disk(task) for task in tasks)
        with progress_bar(f"{len(order.tasks)} sequences", total, progress, done=done) as bar:
            failures = dispatch(tasks, slots, timeout, bar)
    if failures:
        named = [f"\n  {folder.name}: {why}" for folder, why in failures.items()][:MOST_NAMED_FAILURES]
        raise UuctError(
            f"{len(failures)} of {len(order.tasks)} sequences are unfinished. Mend the cause, and run the same "
            f"command to continue.{''.join(named)}"
        )
    sequences = [Sequence(order.folder / task.folder.name) for task in order.tasks]
    warn_if_flown_higher(sequences, suite, options.get("overrides"))
    return sequences


def _read_order(
    source: LevelSource,
    out: PathLike | None,
    *,
    only: str | Iterable[str] = (),
    sim: str | Iterable[str] = "builtin",
    seed: int = 0,
    frames: int | None = None,
    size: tuple[int, int] | None = None,
    people: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    layers: str | Iterable[str] = tuple(files.LAYERS),
) -> _Order:
    changes, sims = level_changes(size, people, overrides), distinct_simulators(_listed(sim))
    suite, wanted_layers, tasks = load_suite(source, seed=seed, overrides=changes), _listed(layers), []
    folder = Path("out", plain_name(suite.name)) if out is None else Path(out)
    for name in _chosen(list(suite.levels), _listed(only)):
        level = suite.levels[name]
        length = count_frames(level, None if frames is None else min(frames, level.frames))
        info = describe(level, sims[0], length, wanted_layers)
        info.suite, info.split = suite.name, suite.split
        tasks.append(Task(folder.resolve() / name, level, info))
    first = tasks[0].info
    settings = {"name": suite.name, "split": suite.split, "version": uuct_sim.__version__, "seed": seed}
    settings |= {"simulator": first.simulator, "layers": first.layers, "frames": frames, "set": changes}
    return _Order(folder, lower_keys(settings), tasks, sims)


def _listed(values: str | Iterable[str]) -> list[str]:
    texts = [values] if isinstance(values, str) else values
    return [part.strip() for text in texts for part in text.split(",") if part.strip()]


def _chosen(names: list[str], patterns: list[str]) -> list[str]:
    matches = {pattern: {name for name in names if fnmatchcase(name.lower(), pattern.lower())} for pattern in patterns}
    for pattern, matching in matches.items():
        if not matching:
            hint = suggest(pattern, names) if len(names) < 10 else "--plan lists them."
            raise UuctError(f"No sequence of the suite matches --only '{pattern}'. {hint}")
    return [name for name in names if not patterns or any(name in matching for matching in matches.values())]


def _unfinished(order: _Order) -> list[Task]:
    """Refuses before anything is written if the folder, or any sequence in it, was made differently."""
    earlier_sequences(order.folder, order.settings)
    return [task for task in order.tasks if not finished_capture(task.folder, task.info)]


def _plan(order: _Order, tasks: list[Task], thorough: bool) -> Plan:
    work = [(task, task.info.frames - frames_on_disk(task)) for task in tasks]
    cost, folder = estimate(work, thorough), order.folder.resolve()
    free = shutil.disk_usage(next(place for place in (folder, *folder.parents) if place.exists())).free
    lengths = {task.folder.name: task.info.frames for task in order.tasks}
    return Plan(order.folder, lengths, sum(frames for _, frames in work), cost.bytes, free, cost.core_seconds)


def _require_room(order: _Order, tasks: list[Task]) -> None:
    rough = _plan(order, tasks, thorough=False)
    if ROUGH_DISK_MARGIN * rough.bytes > rough.free_bytes and not (needed := _plan(order, tasks, thorough=True)).fits:
        raise UuctError(
            f"The suite needs about {DISK_MARGIN * needed.bytes / 1e9:,.2f} GB, and {order.folder} has "
            f"{needed.free_bytes / 1e9:,.2f} GB free. Choose another --out, or a smaller --size."
        )


def _hire(sims: list[str], tasks: int, cluster: str | None, cores: int, workers: ExitStack) -> list[Slot]:
    """AirSim takes one task at a time. The built-in simulator takes one a core, or all at once on a cluster."""
    if simulator_kind(sims[0]) == "builtin":
        sims = sims * (tasks if cluster else min(cores, tasks))
    if cluster:
        shared = workers.enter_context(closing(Cluster(cluster)))
        return [Slot(shared, sim, cores, cores) for sim in sims]
    threads = -(-cores // len(sims))
    last_threads = min(2 * threads, cores)
    return [Slot(workers.enter_context(closing(LocalWorker())), sim, threads, last_threads) for sim in sims]
