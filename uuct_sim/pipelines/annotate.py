"""Regenerates ground truth from stored segmentation: a sequence's, or a plain folder's."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from annotation import Box, Sightings, find_sightings
from uuct_sim.colours import Colour, checked_colours
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.garbage import rare_collections
from uuct_sim.pipelines.labelling import Footage, footage_of, label_sequence, rule_for, write_labels
from uuct_sim.pipelines.masks import read_masks
from uuct_sim.pipelines.overlap import find_box_file, overlap_error, overlaps
from uuct_sim.pipelines.running import compile_notice, count_jobs, progress_bar, share_out, split_frames, work_through
from uuct_sim.pipelines.spool import Spool
from uuct_sim.storage import files, recorder
from uuct_sim.storage.box_files import read_box_file
from uuct_sim.storage.info import USUAL_FPS, AnnotationSettings, check_fps
from uuct_sim.storage.label_folder import claim_label_folder, describe_label_folder
from uuct_sim.storage.locking import claimed
from uuct_sim.storage.mask_files import find_masks
from uuct_sim.storage.mask_values import MaskReader
from uuct_sim.storage.sequence import PathLike, Sequence, find_sequences, holds_sequences


@dataclass(frozen=True, eq=False)
class Labels:
    """The outcome for one sequence or folder of masks."""

    name: str
    path: Path | None  # of the label files; None where they were only compared
    boxes: list[Box | None]
    attributes: list[str]
    ious: Array | None = None  # with the drawn boxes, for each frame; NaN where neither has a box

    @property
    def overlap_error(self) -> float | None:
        return None if self.ious is None else overlap_error(self.ious)


@rare_collections()
def annotate(
    path: PathLike,
    out: PathLike | None = None,
    *,
    colors: Iterable[Colour] = (),
    target: tuple[float, float] | None = None,
    fit: str | None = None,
    split_gap: float | None = None,
    merge_gap: float | None = None,
    fps: float | None = None,
    compare: PathLike | None = None,
    jobs: int | None = None,
    progress: bool = True,
) -> list[Labels]:
    """Label a sequence, each sequence in a folder, or a plain folder of masks. The arguments are `uuct annotate`'s.

    `target` is a pixel of the first frame, counted from 1 as in the files.
    """
    given = {"target": target, "fit": fit and fit.lower(), "split_gap": split_gap, "merge_gap": merge_gap}
    changes = {name: value for name, value in given.items() if value is not None}
    folder, colours, threads = Path(path), checked_colours(colors), count_jobs(jobs)
    destination, drawings = (None if place is None else Path(place) for place in (out, compare))
    with compile_notice(progress):
        if folder.is_dir() and not holds_sequences(folder):
            settings, rate = AnnotationSettings.model_validate(changes), check_fps(USUAL_FPS if fps is None else fps)
            return [_annotate_masks(folder, destination, colours, settings, rate, drawings, threads, progress)]
        sequences = find_sequences(folder)
        if colours or fps is not None:
            raise UuctError("--color and --fps are for a plain folder of masks. A sequence states its own.")
        return _annotate_sequences(sequences, folder, destination, changes, drawings, threads, progress)


def _drawn_boxes(drawings: Path | None, name: str, frames: int, labels: Path | None, alone: bool) -> Array | None:
    if drawings is None:
        return None
    path = find_box_file(drawings, name, alone)
    if labels is not None and path.resolve() == (labels / files.TARGET).resolve():
        raise UuctError(f"Annotating would overwrite {path}, the boxes to compare with. Move them, or give --out.")
    return read_box_file(path, frames)


def _compared(labels: Labels, drawn: Array | None) -> Labels:
    return labels if drawn is None else replace(labels, ious=overlaps(labels.boxes, drawn))


def _annotate_sequences(
    sequences: list[Sequence],
    folder: Path,
    out: Path | None,
    changes: dict[str, Any],
    drawings: Path | None,
    threads: int,
    progress: bool,
) -> list[Labels]:
    plans, drawn = [], []
    for sequence in sequences:  # every refusal that needs no mask comes before any change
        sequence.require_complete()
        if "seg" not in sequence.info.layers:
            raise UuctError(f"{sequence.path} was captured without the seg layer, which annotation needs.")
        settings = AnnotationSettings.model_validate(sequence.info.annotation.model_dump() | changes)
        rule_for(settings, (sequence.info.height, sequence.info.width))
        labels = sequence.path if out is None else out / sequence.path.relative_to(folder)
        if labels.resolve() != sequence.path.resolve():
            claim_label_folder(labels, str(sequence.path.resolve()))
        plans.append((sequence, labels, settings))
        drawn.append(_drawn_boxes(drawings, sequence.name, len(sequence), labels, alone=len(sequences) == 1))
    if len(plans) == 1:
        results = [_annotate_sequence(*plans[0], threads, progress)]
    else:
        task = partial(_annotate_sequence, threads=max(threads // len(plans), 1), progress=False)
        results = share_out(task, plans, [len(sequence) for sequence in sequences], threads, progress)
    return list(map(_compared, results, drawn))


@contextmanager
def _measured(sequence: Sequence, threads: int, progress: bool) -> Iterator[Spool]:
    def measure(index: int) -> Sightings:
        return find_sightings(sequence.ids(index), sequence.info.has_ids)

    ranges = split_frames(len(sequence), threads)
    with closing(Spool(len(ranges))) as spool:
        work = [(map(measure, frames), partial(spool.add, part)) for part, frames in enumerate(ranges)]
        work_through(work, progress_bar(sequence.name, len(sequence), progress))
        yield spool


def relabel(sequence: Sequence, settings: AnnotationSettings, threads: int, progress: bool) -> list[Box | None]:
    """In its own folder, whose lock the caller holds."""
    with _measured(sequence, threads, progress) as spool:
        return label_sequence(sequence, spool, settings, progress)


def _annotate_sequence(
    sequence: Sequence, out: Path, settings: AnnotationSettings, threads: int, progress: bool
) -> Labels:
    if out.resolve() == sequence.path.resolve():
        with claimed(out):
            boxes = relabel(sequence, settings, threads, progress)
        return Labels(sequence.name, out, boxes, sequence.info.attributes)
    with _measured(sequence, threads, progress) as spool:
        return _label_apart(
            out, footage_of(sequence), spool, settings, {"source": str(sequence.path.resolve())}, progress
        )


def _annotate_masks(
    folder: Path,
    out: Path | None,
    colours: list[Colour],
    settings: AnnotationSettings,
    fps: float,
    drawings: Path | None,
    threads: int,
    progress: bool,
) -> Labels:
    if (folder / recorder.LOG).exists():
        raise UuctError(f"{folder} is a recording from AirSim. Turn it into a sequence with uuct import.")
    if not (paths := find_masks(folder)):
        raise UuctError(
            f"{folder} holds no sequence, and no PNG, PPM, BMP or TIFF masks. Name the folder of masks itself."
        )
    if out is None and drawings is None:
        raise UuctError(f"{folder} is a plain folder of masks. Give --out, the folder for its label files.")
    name, reader, source = folder.resolve().name, MaskReader(paths, colours), str(folder.resolve())
    rule_for(settings, reader.shape)
    drawn = _drawn_boxes(drawings, name, len(paths), out, alone=True)
    if out is not None:
        claim_label_folder(out, source)
    with ExitStack() as temporary:
        spool, meaning, _ = read_masks(reader, name, threads, progress, temporary)
        footage = Footage(
            name,
            len(paths),
            reader.shape,
            fps,
            meaning.has_ids,
            {"seg": lambda index: meaning.people(reader.read(index))},
        )
        facts = {"source": source, "colors": colours, "masks": [path.name for path in paths]}
        place = out or Path(temporary.enter_context(TemporaryDirectory()))
        return _compared(replace(_label_apart(place, footage, spool, settings, facts, progress), path=out), drawn)


def _label_apart(
    out: Path, footage: Footage, spool: Spool, settings: AnnotationSettings, facts: dict[str, Any], progress: bool
) -> Labels:
    """Label into a folder that holds no frames."""
    out.mkdir(parents=True, exist_ok=True)
    if files.is_vacant(out):
        describe_label_folder(out, {"source": facts["source"]})  # so that an interrupted run can be repeated
    boxes, attributes = write_labels(out, footage, spool, settings, progress)
    (height, width), segmentation = footage.shape, "each" if footage.has_ids else "shared"
    summary = {"frames": footage.frames, "fps": footage.fps, "width": width, "height": height}
    found = {"segmentation": segmentation, "attributes": attributes, "annotation": settings.model_dump()}
    describe_label_folder(out, summary | found | facts)
    return Labels(footage.name, out, boxes, attributes)
