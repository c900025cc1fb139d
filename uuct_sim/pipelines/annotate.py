"""Regenerates ground truth from stored segmentation."""

from contextlib import closing
from functools import partial

from uuct_sim.errors import UuctError
from uuct_sim.pipelines.labelling import rule_for, write_labels
from uuct_sim.pipelines.running import compile_notice, count_jobs, progress_bar, split_frames, work_through
from uuct_sim.pipelines.spool import Spool
from uuct_sim.storage.info import AnnotationSettings
from uuct_sim.storage.sequence import PathLike, Sequence, find_sequences


def annotate(
    path: PathLike,
    *,
    target: tuple[float, float] | None = None,
    fit: str | None = None,
    split_gap: float | None = None,
    merge_gap: float | None = None,
    jobs: int | None = None,
    progress: bool = True,
) -> list[Sequence]:
    """Rewrite the labels and attributes of a sequence, or of each sequence in a folder.

    A setting that is not given stays as the sequence has it. `target` is a pixel of the first frame,
    counted from 1 as in the files.
    """
    given = {"target": target, "fit": fit and fit.lower(), "split_gap": split_gap, "merge_gap": merge_gap}
    changes = {name: value for name, value in given.items() if value is not None}
    sequences, threads, plans = find_sequences(path), count_jobs(jobs), []
    for sequence in sequences:  # every refusal comes before any change
        sequence.require_complete()
        if "seg" not in sequence.info.layers:
            raise UuctError(f"{sequence.path} was captured without the seg layer, which annotation needs.")
        settings = AnnotationSettings.model_validate(sequence.info.annotation.model_dump() | changes)
        rule_for(sequence, settings)
        plans.append((sequence, settings))
    with compile_notice(progress):
        for sequence, settings in plans:
            _annotate_one(sequence, settings, threads, progress)
    return sequences


def _annotate_one(sequence: Sequence, settings: AnnotationSettings, threads: int, progress: bool) -> None:
    ranges = split_frames(len(sequence), threads)
    with closing(Spool(sequence.path, len(ranges), sequence.info.segmentation == "each")) as spool:
        work = [(map(sequence.ids, frames), partial(spool.add, part)) for part, frames in enumerate(ranges)]
        work_through(work, progress_bar(sequence.name, len(sequence), progress))
        write_labels(sequence, spool, settings, progress)
