"""From sightings to label files and attributes. Every pipeline ends here."""

import logging
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from annotation import Box, Rule, Sightings, label_frames, measure_attributes
from annotation.attributes import count_intruders
from annotation.boxes import as_array
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.pipelines.motion import Motion
from uuct_sim.pipelines.preview import Layers, contact_sheet, preview_frames, thumbnails
from uuct_sim.pipelines.running import progress_bar
from uuct_sim.storage import files, tables
from uuct_sim.storage.info import AnnotationSettings, write_info
from uuct_sim.storage.sequence import Sequence

FRAMES_AT_ONCE = 32
log = logging.getLogger(__name__)


class Footage(NamedTuple):
    """What labelling needs to know of a sequence or of a plain folder of masks."""

    name: str
    frames: int
    shape: tuple[int, int]
    fps: float
    has_ids: bool
    layers: Layers  # for the preview
    motion: Motion | None = None
    bystanders: tuple[int, ...] = ()
    label_files: tuple[str, ...] = files.LABELS


def footage_of(sequence: Sequence) -> Footage:
    info, readers = sequence.info, {"rgb": sequence.rgb, "seg": sequence.ids, "depth": sequence.depth}
    layers = {layer: readers[layer] for layer in info.layers}
    bystanders = tuple(person.id for person in info.people if person.role == "bystander")
    shape = (info.height, info.width)
    return Footage(
        sequence.name,
        info.frames,
        shape,
        info.fps,
        info.has_ids,
        layers,
        Motion(sequence),
        bystanders,
        tuple(info.label_files),
    )


def rule_for(settings: AnnotationSettings, shape: tuple[int, int], bystanders: tuple[int, ...] = ()) -> Rule:
    point = None
    if settings.target is not None:
        x, y = settings.target
        if not (0 <= x <= shape[1] and 0 <= y <= shape[0]):
            raise UuctError(f"The target point {x:g},{y:g} is outside the {shape[1]}x{shape[0]} image.")
        point = x - 0.5, y - 0.5
    try:
        return Rule(settings.fit, settings.split_gap, settings.merge_gap, point, bystanders)
    except ValueError as error:
        raise UuctError(str(error)) from None


def write_labels(
    folder: Path, footage: Footage, sightings: Iterable[Sightings], settings: AnnotationSettings, progress: bool
) -> tuple[list[Box | None], list[str]]:
    """Returns the target's boxes and the attributes. Old label files stay whole until the new ones are complete."""
    rule, motion = rule_for(settings, footage.shape, footage.bystanders), footage.motion
    frames = label_frames(sightings, footage.shape, footage.fps, has_ids=footage.has_ids, rule=rule)
    boxes, to_preview, previewed = list[Box | None](), preview_frames(footage.frames), {}
    bystanders, intruders = np.array(footage.bystanders if footage.has_ids else ()), np.zeros(footage.frames, int)

    with ExitStack() as drafts, ThreadPoolExecutor(1) as background:
        pictures = background.submit(thumbnails, footage.layers, footage.shape, to_preview)
        paths = {name: drafts.enter_context(files.replacing(folder / name)) for name in footage.label_files}
        with ExitStack() as opened:
            texts = {name: opened.enter_context(_table(name, paths[name])) for name in paths if name != files.PREVIEW}
            bar = opened.enter_context(progress_bar("labelling", footage.frames, progress))
            while batch := list(islice(frames, FRAMES_AT_ONCE)):
                for name, rows in tables.label_rows(len(boxes), *batch).items():
                    texts[name].write(rows)
                for index, labels in enumerate(batch, len(boxes)):
                    boxes.append(labels.target)
                    if motion is not None:
                        motion.observe(index, labels)
                        if boxes[-1] is None and files.ABSENCE in texts:
                            texts[files.ABSENCE].write(tables.absence_row(index, motion.why_unseen))
                    if len(bystanders):
                        intruders[index] = count_intruders(labels.people, bystanders, boxes[-1])
                    if index in to_preview:
                        previewed[index] = labels
                bar.update(len(batch))
        paths[files.PREVIEW].write_bytes(contact_sheet(pictures.result(), footage.shape, previewed))

    if boxes[0] is None:
        log.warning("%s: nobody is visible in frame 1, so a tracker has no box to start from.", footage.name)
    return boxes, measure_attributes(
        footage.fps,
        as_array(boxes),
        part_rejoined=labels.part_rejoined,
        part_left_view=labels.part_left_view,
        target_speeds=motion.speeds if motion else None,
        camera_positions=motion.places if motion else None,
        camera_quaternions=motion.quaternions if motion else None,
        screened_shares=motion.screened if motion else None,
        intruders=intruders,
        brightness=_brightness(pictures.result()) if "rgb" in footage.layers else None,
    )


def _table(name: str, path: Path) -> TextIO:
    """Open, with its header written."""
    text = path.open("w", encoding="ascii", newline="\n")
    text.write(tables.HEADERS[name])
    return text


def _brightness(pictures: dict[int, list[Array]]) -> float:
    """The median over the preview's frames of their mean grey level."""
    return float(np.median([np.mean(layers[0] @ np.array([0.299, 0.587, 0.114])) for layers in pictures.values()]))


def label_sequence(
    sequence: Sequence, sightings: Iterable[Sightings], settings: AnnotationSettings, progress: bool
) -> list[Box | None]:
    """Label it in its own folder, and mark it as complete."""
    boxes, attributes = write_labels(sequence.path, footage_of(sequence), sightings, settings, progress)
    sequence.info = sequence.info.model_copy(
        update={"attributes": attributes, "annotation": settings, "complete": True}
    )
    write_info(sequence.path, sequence.info)
    return boxes
