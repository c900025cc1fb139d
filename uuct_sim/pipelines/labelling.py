"""From a sequence's sightings to its label files and attributes. Capture and annotate both end here."""

import logging
from collections.abc import Iterable
from contextlib import ExitStack

import numpy as np

from annotation import Box, FrameLabels, Rule, Sightings, label_frames, measure_attributes
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.geometry import Pose
from uuct_sim.pipelines.preview import contact_sheet, preview_frames
from uuct_sim.pipelines.running import progress_bar
from uuct_sim.storage import files, tables
from uuct_sim.storage.info import AnnotationSettings, write_info
from uuct_sim.storage.sequence import Sequence

MID_BODY = 0.9  # metres above the ground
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


class _Motion:
    """What `camera.csv` and `positions.csv`, where they exist, say about how the camera and the target move."""

    def __init__(self, sequence: Sequence) -> None:
        self._info, camera, positions = (sequence.info, sequence.path / files.CAMERA, sequence.path / files.POSITIONS)
        self.places = self.quaternions = None
        if camera.exists():
            table = tables.read_camera(camera, len(sequence))
            self.places, self.quaternions = (
                table[["x", "y", "z"]].to_numpy(),
                table[["qw", "qx", "qy", "qz"]].to_numpy(),
            )
        self.speeds = np.full(len(sequence), np.nan)
        self._positions = tables.read_positions(positions, len(sequence)) if positions.exists() else iter(())
        self._before = np.zeros((0, 4))

    def observe(self, index: int, labels: FrameLabels) -> None:
        before, now = self._before, next(self._positions, self._before[:0])
        self._before = now
        if not np.array_equal(before[:, 0], now[:, 0]):
            _, rows_before, rows_now = np.intersect1d(before[:, 0], now[:, 0], return_indices=True)
            before, now = before[rows_before], now[rows_now]
        if self._info.segmentation == "each":
            members = np.isin(now[:, 0].astype(int), labels.target_ids, kind="table")
        else:
            members = self._within(labels.target, now[:, 1:], index)
        if members.any():
            steps = (now - before)[members]
            self.speeds[index] = np.median(np.hypot(steps[:, 1], steps[:, 2])) * self._info.fps

    def _within(self, box: Box | None, positions: Array, index: int) -> Array:
        """Without ids, the target's members are those who project into its box."""
        if box is None or self.places is None or self.quaternions is None or self._info.intrinsics is None:
            return np.zeros(len(positions), bool)
        projection = self._info.intrinsics.projection(Pose.from_quaternion(self.places[index], self.quaternions[index]))
        x, y, depth = projection[:, :3] @ (positions - [0, 0, MID_BODY]).T + projection[:, 3:]
        return (box.left * depth <= x) & (x < box.right * depth) & (box.top * depth <= y) & (y < box.bottom * depth)


def write_labels(
    sequence: Sequence, sightings: Iterable[Sightings], settings: AnnotationSettings, progress: bool
) -> None:
    """Old label files stay whole until the new ones are complete. Marks the sequence as complete."""
    info, motion = sequence.info, _Motion(sequence)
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
