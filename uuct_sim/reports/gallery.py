"""What the site needs of each sequence: a small video, a poster, its events and its measurements."""

import hashlib
import math
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from annotation.boxes import as_array
from uuct_sim import __version__
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.reports.encoding import write_video
from uuct_sim.reports.events import Event, find_events
from uuct_sim.reports.labels import read_labels
from uuct_sim.reports.painting import Painter
from uuct_sim.storage import files
from uuct_sim.storage.sequence import Sequence

FOLDER = "videos"
LONGEST_SIDE = 640  # pixels; half of 720p, which a JPEG decodes to directly
HIGHEST_FPS = 15
ENCODER = {"preset": "veryfast", "crf": "30"}  # small files, since a site is published


@dataclass(frozen=True, eq=False)
class Entry:
    sequence: Sequence
    video: str  # paths within the site
    poster: str
    step: int  # the video holds every step-th frame
    boxes: Array  # the target's, all zeros while it is absent
    groups_in_view: Array  # for each frame
    events: list[Event]

    @property
    def seconds(self) -> float:
        return len(self.sequence) / self.sequence.info.fps

    @property
    def absent_frames(self) -> int:
        return int((~self.boxes.any(axis=1)).sum())

    def count(self, kind: str) -> int:
        """Of the target's events."""
        return sum(event.kind == kind and event.of_target for event in self.events)

    def group_steps(self) -> list[tuple[int, int]]:
        """Each frame in which the number of groups in view changes, with that number."""
        frames = np.flatnonzero(np.diff(self.groups_in_view, prepend=-1))
        return list(zip(frames.tolist(), self.groups_in_view[frames].tolist(), strict=True))


def make_entry(sequence: Sequence, site: Path, threads: int) -> Entry:
    """Writes its video and poster, unless they are there already."""
    info, labels = sequence.info, read_labels(sequence)
    events, painter = find_events(*labels, info.fps, info.has_ids), Painter(sequence, labels)
    layer, step = painter.layers[0], math.ceil(info.fps / HIGHEST_FPS)
    frames, scale = range(0, len(sequence), step), min(LONGEST_SIDE / max(info.width, info.height), 1)
    stem = _stem(sequence, layer, frames)
    video, poster = f"{FOLDER}/{stem}.mp4", f"{FOLDER}/{stem}.jpg"
    if not (site / video).exists():
        draw = partial(painter.picture, layer, scale=scale)
        write_video(site / video, draw, frames, info.fps / step, ENCODER, threads)
    if not (site / poster).exists():
        with files.replacing(site / poster) as draft:
            Image.fromarray(painter.picture(layer, 0, scale)).save(draft, quality=82)
    in_view = np.bincount(labels.groups["frame"], minlength=len(sequence))
    return Entry(sequence, video, poster, step, as_array(labels.targets), in_view, events)


def _stem(sequence: Sequence, layer: files.Layer, frames: range) -> str:
    """A name that is safe in any address, and that changes with anything that the video shows."""
    settings = __version__, LONGEST_SIDE, ENCODER, sequence.name, sequence.info.fps, frames
    digest = hashlib.sha256(repr(settings).encode())
    for name in (files.TARGET, files.GROUPS):
        digest.update((sequence.path / name).read_bytes())
    for name in (files.frame_name(layer, index) for index in frames):
        try:
            status = (sequence.path / name).stat()
        except FileNotFoundError:
            raise UuctError(f"{sequence.path / name} is missing.") from None
        digest.update(f"{name} {status.st_size} {status.st_mtime_ns}".encode())
    return f"{re.sub(r'[^A-Za-z0-9-]+', '_', sequence.name)[:40]}-{digest.hexdigest()[:16]}"
