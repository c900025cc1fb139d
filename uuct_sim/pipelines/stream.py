"""Labelled frames in memory, with no disk."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from annotation import Box, FrameLabels, Rule, Sightings, find_sightings, label_frames
from uuct_sim.frame import Frame
from uuct_sim.geometry import Intrinsics
from uuct_sim.level import Level, LevelSource, load_level
from uuct_sim.pipelines.capture import count_frames
from uuct_sim.pipelines.running import compile_notice, count_jobs, progress_bar, split_frames, work_through
from uuct_sim.simulators.builtin.simulator import BuiltinSimulator


@dataclass(frozen=True, eq=False)
class LabelledFrame(Frame):
    intrinsics: Intrinsics
    labels: FrameLabels

    @property
    def box(self) -> Box | None:
        """The target, or None while it is absent."""
        return self.labels.target


def stream(
    level: LevelSource,
    *,
    seed: int = 0,
    frames: int | None = None,
    size: tuple[int, int] | None = None,
    people: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    progress: bool = False,
) -> Iterator[LabelledFrame]:
    """The frames and labels that `capture` would store, from the built-in simulator, one at a time.

    A frame's labels depend on later frames, so all the masks are rendered before the first frame is yielded.
    """
    resolved = load_level(level, seed=seed, size=size, people=people, overrides=overrides)
    return _stream(resolved, count_frames(resolved, frames), count_jobs(jobs), progress)


def _stream(level: Level, frames: int, threads: int, progress: bool) -> Iterator[LabelledFrame]:
    sightings: dict[int, Sightings] = {}

    def measure(frame: Frame) -> None:
        sightings[frame.index] = find_sightings(frame.ids, simulator.has_ids)

    with compile_notice(progress):
        simulator = BuiltinSimulator(level)
        work = ((simulator.frames(one.start, one.stop, colour=False), measure) for one in split_frames(frames, threads))
        work_through(work, progress_bar("labelling", frames, progress))
        in_order, shape = ([sightings[index] for index in range(frames)], (level.camera.height, level.camera.width))
        labels = label_frames(
            in_order, shape, level.camera.fps, has_ids=simulator.has_ids, rule=Rule(bystanders=simulator.bystanders)
        )
        for frame, frame_labels in zip(simulator.frames(0, frames), labels, strict=True):
            yield LabelledFrame(**vars(frame), intrinsics=simulator.intrinsics, labels=frame_labels)
