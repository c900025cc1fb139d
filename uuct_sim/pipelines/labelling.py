"""From a sequence's sightings to its label files and attributes. Capture and annotate both end here."""

import logging
from collections.abc import Iterable
from contextlib import ExitStack

import numpy as np

from annotation import Rule, Sightings, label_frames, measure_attributes
from uuct_sim.errors import UuctError
from uuct_sim.pipelines.motion import Motion
from uuct_sim.pipelines.preview import contact_sheet, preview_frames
from uuct_sim.pipelines.running import progress_bar
from uuct_sim.storage import files, tables
from uuct_sim.storage.info import AnnotationSettings, write_info
from uuct_sim.storage.sequence import Sequence

log = logging.getLogger(__name__)


def rule_for(sequence: Sequence, settings: AnnotationSettings) -> Rule:
    info, point = sequence.info, None
    if settings.target is not None:
        x, y = settings.target
        if not (0 <= x <= info.width and 0 <= y <= info.height):
            raise UuctError(f"The target point {x:g},{y:g} is outside the {info.width}x{info.height} image.")
        point = x - 0.5, y - 0.5
    bystanders = tuple(person.id for person in info.people if person.role == "bystander")
    try:
        return Rule(settings.fit, settings.split_gap, settings.merge_gap, point, bystanders)
    except ValueError as error:
        raise UuctError(str(error)) from None


def write_labels(
    sequence: Sequence, sightings: Iterable[Sightings], settings: AnnotationSettings, progress: bool
) -> None:
    """Old label files stay whole until the new ones are complete. Marks the sequence as complete."""
    info, motion = sequence.info, Motion(sequence)
    has_ids, rule = info.segmentation == "each", rule_for(sequence, settings)
    frames = label_frames(sightings, (info.height, info.width), info.fps, has_ids=has_ids, rule=rule)
    boxes, to_preview, previewed = np.zeros((info.frames, 4)), preview_frames(info.frames), {}

    with ExitStack() as drafts:
        paths = {name: drafts.enter_context(files.replacing(sequence.path / name)) for name in files.LABELS}
        with ExitStack() as opened:
            texts = {}
            for name in (files.TARGET, files.PEOPLE, files.GROUPS):
                texts[name] = opened.enter_context(paths[name].open("w", encoding="ascii", newline="\n"))
                texts[name].write(tables.HEADERS[name])
            for index, labels in enumerate(progress_bar("labelling", info.frames, progress, frames)):
                for name, rows in tables.label_rows(index, labels).items():
                    texts[name].write(rows)
                boxes[index] = labels.target or 0
                motion.observe(index, labels)
                if index in to_preview:
                    previewed[index] = labels
        paths[files.PREVIEW].write_bytes(contact_sheet(sequence, previewed))

    attributes = measure_attributes(
        info.fps,
        boxes,
        part_rejoined=labels.part_rejoined,
        part_left_view=labels.part_left_view,
        target_speeds=motion.speeds,
        camera_positions=motion.places,
        camera_quaternions=motion.quaternions,
    )
    sequence.info = info.model_copy(update={"attributes": attributes, "annotation": settings, "complete": True})
    write_info(sequence.path, sequence.info)
    if not boxes[0].any():
        log.warning("%s: nobody is visible in frame 1, so a tracker has no box to start from.", sequence.name)
