"""Captures a level: decides what to make and where, and hands a simulator to the capture loop."""

import logging
import operator
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from uuct_sim.errors import UuctError, suggest
from uuct_sim.garbage import rare_collections
from uuct_sim.level import Level, LevelSource, load_level, plain_name
from uuct_sim.pipelines.altitudes import warn_if_flown_higher
from uuct_sim.pipelines.annotate import relabel
from uuct_sim.pipelines.record import library_versions, record, restore_frames
from uuct_sim.pipelines.running import compile_notice, count_jobs
from uuct_sim.simulators import open_simulator, require_able, simulator_kind
from uuct_sim.storage import files, writer
from uuct_sim.storage.info import AnnotationSettings, SequenceInfo
from uuct_sim.storage.locking import claimed
from uuct_sim.storage.sequence import PathLike, Sequence

log = logging.getLogger(__name__)


def capture(
    level: LevelSource,
    out: PathLike | None = None,
    *,
    sim: str = "builtin",
    seed: int = 0,
    frames: int | None = None,
    size: tuple[int, int] | None = None,
    people: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    layers: Iterable[str] = tuple(files.LAYERS),
    jobs: int | None = None,
    timeout: float = 60,
    progress: bool = True,
) -> Sequence:
    """Write one annotated sequence into `out` (default `out/LEVEL-SEED`). The arguments are `uuct capture`'s."""
    resolved = load_level(level, seed=seed, size=size, people=people, overrides=overrides)
    info, threads = describe(resolved, sim, count_frames(resolved, frames), layers), count_jobs(jobs)
    folder = Path("out", f"{plain_name(resolved.name)}-{resolved.seed}") if out is None else Path(out)
    sequence = capture_into(folder, resolved, info, sim, threads, timeout, progress)
    warn_if_flown_higher([sequence], level, overrides)
    return sequence


@rare_collections()
def capture_into(
    folder: Path,
    level: Level,
    info: SequenceInfo,
    sim: str,
    threads: int,
    timeout: float,
    progress: bool,
    patience: float = 0,
) -> Sequence:
    """Start, continue or leave the sequence that `info` describes. `patience` is for another run's lock."""
    if finished := finished_capture(folder, info):
        log.info("%s is already complete.", folder)
        return finished
    simulator = partial(open_simulator, sim, level, timeout, "rgb" in info.layers)
    with claimed(folder, patience), compile_notice(progress):
        earlier = writer.earlier_capture(folder, writer.recipe_of(info))
        if earlier and (lost := _restorable_frames(earlier, info)):
            with suppress(UuctError):  # about checksums.csv, without which all is captured again
                restore_frames(simulator(), earlier, lost, threads, progress)
        if earlier is None:
            writer.tidy(folder)
        elif _has_every_frame(earlier, info):
            if not _has_labels(earlier):
                relabel(earlier, earlier.info.annotation, threads, progress)
            writer.tidy(folder)
            return earlier
        else:
            info.annotation = earlier.info.annotation
        return record(simulator(), folder, info, threads, progress)


def finished_capture(folder: Path, info: SequenceInfo) -> Sequence | None:
    """The sequence, if nothing at all is left to do. Refuses a folder that holds anything else."""
    earlier = writer.earlier_capture(folder, writer.recipe_of(info))
    done = earlier and _has_every_frame(earlier, info) and _has_labels(earlier) and not writer.leftovers(folder)
    return earlier if done else None


def _restorable_frames(earlier: Sequence, wanted: SequenceInfo) -> list[int]:
    """The frames that a finished capture has lost a file of, if they can be rendered again alone."""
    if not earlier.info.complete or len(earlier) != wanted.frames or wanted.simulator != "builtin":
        return []
    return [
        index
        for index in range(len(earlier))
        if not all((earlier.path / files.frame_name(layer, index)).exists() for layer in wanted.layers)
    ]


def _has_labels(sequence: Sequence) -> bool:
    return all((sequence.path / name).exists() for name in sequence.info.label_files)


def count_frames(level: Level, frames: int | None) -> int:
    if frames is not None and not 1 <= operator.index(frames) <= level.frames:
        longer = " For more, lengthen it with --set duration=SECONDS." if frames > 0 else ""
        raise UuctError(f"--frames must be from 1 to {level.frames} for this level, not {frames}.{longer}")
    return level.frames if frames is None else operator.index(frames)


def describe(level: Level, sim: str, frames: int, layers: Iterable[str]) -> SequenceInfo:
    wanted = {layer.strip().lower() for layer in (layers.split(",") if isinstance(layers, str) else layers)}
    for layer in sorted(wanted) or [""]:
        if layer not in files.LAYERS:
            raise UuctError(f"Unknown layer '{layer}'. {suggest(layer, files.LAYERS)}")
    require_able(simulator_kind(sim), level)
    return SequenceInfo(
        complete=False,
        frames=frames,
        fps=level.camera.fps,
        width=level.camera.width,
        height=level.camera.height,
        intrinsics=None,
        layers=[layer for layer in files.LAYERS if layer in wanted],
        segmentation=level.crowd.ids,
        simulator=simulator_kind(sim),
        seed=level.seed,
        versions=library_versions(),
        annotation=AnnotationSettings(),
        level=level.model_dump(mode="json"),
        people=[],
    )


def _has_every_frame(earlier: Sequence, wanted: SequenceInfo) -> bool:
    """Whether nothing is left to capture. Refuses where capturing again would lose frames."""
    remedy = "Choose another --out, or delete it."
    if len(earlier) > wanted.frames:
        raise UuctError(f"{earlier.path} holds a capture of {len(earlier)} frames, not {wanted.frames}. {remedy}")
    if not earlier.info.complete:
        return False
    can_restore = earlier.info.label_files if "seg" in wanted.layers else ()
    present = ((earlier.path / name).exists() for name in earlier.file_names() if name not in can_restore)
    if len(earlier) == wanted.frames and all(present):
        return True
    if wanted.simulator != "builtin":
        raise UuctError(f"{earlier.path} holds a finished capture that AirSim could not repeat exactly. {remedy}")
    return False
