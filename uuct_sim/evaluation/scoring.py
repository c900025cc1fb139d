"""Reads trackers' results and scores them."""

import logging
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from annotation import Box
from uuct_sim.errors import UuctError
from uuct_sim.evaluation.protocols import MEASURES, Protocol, find_protocol
from uuct_sim.evaluation.scores import Evaluation, TrackerScores, require_known
from uuct_sim.storage.box_files import to_corners
from uuct_sim.storage.clips import Clip
from uuct_sim.storage.layouts import find_clips
from uuct_sim.storage.results import Result, find_trackers, read_result, read_times
from uuct_sim.storage.sequence import PathLike

FARTHEST_PIXEL = 1_000_000  # drawing libraries overflow on a box that has run away
log = logging.getLogger(__name__)


def tracker_names(trackers: Iterable[str]) -> list[str]:
    """One name may come without a list."""
    return [trackers] if isinstance(trackers, str) else list(trackers)


def _chosen_folders(results: PathLike, clips: list[Clip], trackers: Iterable[str]) -> dict[str, Path]:
    folders, chosen = find_trackers(Path(results), clips), tracker_names(trackers)
    for name in chosen:
        require_known("tracker", name, folders)
    return {name: folders[name] for name in chosen or folders}


def tracked_boxes(sequence: PathLike, results: PathLike, trackers: Iterable[str] = ()) -> dict[str, list[Box | None]]:
    """Each tracker's boxes in one sequence's folder, as `Sequence.boxes()` gives the truth: whole pixels, from 0."""
    clips = find_clips(sequence)
    if len(clips) != 1:
        raise UuctError(f"{sequence} holds {len(clips)} sequences. Give one.")
    boxes = {}
    for name, folder in _chosen_folders(results, clips, trackers).items():
        corners = to_corners(read_result(folder, clips[0]).rows).clip(-FARTHEST_PIXEL, FARTHEST_PIXEL)
        boxes[name] = [Box(*row) if any(row) else None for row in corners.round().astype(int).tolist()]
    return boxes


def score_results(path: PathLike, results: PathLike, protocol: str, trackers: Iterable[str]) -> Evaluation:
    rules, clips = find_protocol(protocol), find_clips(path)
    scores = {name: _score(folder, clips, rules) for name, folder in _chosen_folders(results, clips, trackers).items()}
    return Evaluation(rules, clips, dict(sorted(scores.items(), key=lambda item: -item[1].curves["auc"].mean())))


def _score(folder: Path, clips: list[Clip], protocol: Protocol) -> TrackerScores:
    results = {clip: read_result(folder, clip) for clip in clips}
    _refuse_mixed_settings(list(results.values()))
    _warn_of_other_starts(results)
    curves = [protocol.curves(result.rows, clip.truth) for clip, result in results.items()]
    runs = {clip.name: result.run for clip, result in results.items() if result.run}
    times = [read_times(result.path) for result in results.values() if not result.run]
    frames = sum(run.timed_frames for run in runs.values())
    seconds = sum(run.seconds for run in runs.values()) + sum(float(one.sum()) for one in times)
    cpu_seconds = sum(run.cpu_seconds for run in runs.values())
    return TrackerScores(
        curves={measure: np.array([one[measure] for one in curves]) for measure in MEASURES},
        failures={name: run.failure for name, run in runs.items() if run.failure},
        fps=(frames + sum(map(len, times))) / seconds if seconds else None,
        cpu_fps=frames / cpu_seconds if cpu_seconds else None,
    )


def _refuse_mixed_settings(results: list[Result]) -> None:
    made = [(result.path, result.run.settings) for result in results if result.run]
    for path, settings in made[1:]:
        if settings != made[0][1]:
            raise UuctError(f"{made[0][0]} and {path} were tracked with different settings. Run uuct track --again.")


def _warn_of_other_starts(results: dict[Clip, Result]) -> None:
    """Toolkits write the given box first, so another suggests other data, or pixels counted from 0."""
    odd = [result.path for clip, result in results.items() if (abs(result.rows[0] - clip.truth[0]) >= 1).any()]
    if odd:
        more = f" and {len(odd) - 1} more" if len(odd) > 1 else ""
        log.warning(f"{odd[0]}{more}: the first box is not the true one. Are these x,y,w,h from 1, on this dataset?")


def chosen_trackers(results: PathLike | None, trackers: Iterable[str]) -> list[str]:
    chosen = tracker_names(trackers)
    if chosen and results is None:
        raise UuctError("--tracker chooses among results. Give their folder as --results.")
    return chosen
