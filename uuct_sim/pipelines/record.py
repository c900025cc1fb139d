"""The capture loop, which stores and labels the frames of any `Simulator`."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path

import cv2
import numba
import numpy as np
from tqdm import tqdm

import uuct_sim
from annotation import find_sightings
from uuct_sim.frame import Frame
from uuct_sim.pipelines.labelling import label_sequence
from uuct_sim.pipelines.running import progress_bar, split_frames, work_behind, work_through
from uuct_sim.simulators import Simulator
from uuct_sim.storage import files, tables, writer
from uuct_sim.storage.info import Identity, SequenceInfo, write_info
from uuct_sim.storage.journal import Entry, Journal
from uuct_sim.storage.sequence import Sequence

log = logging.getLogger(__name__)


def library_versions() -> dict[str, str]:
    libraries = {"uuct-sim": uuct_sim, "numpy": np, "numba": numba, "opencv": cv2}
    return {name: library.__version__ for name, library in libraries.items()}


def record(
    opened: AbstractContextManager[Simulator], folder: Path, info: SequenceInfo, threads: int, progress: bool
) -> Sequence:
    """Capture whatever the folder still lacks, and label it. The caller holds the folder's lock.

    Completes `info` with what only the simulator knows. The simulator is let go before labelling starts.
    """
    journal = Journal(folder, info.frames)
    writer.forget_damaged(folder, info.layers, journal)
    if journal.missing or not writer.has_all_but_labels(folder):
        with opened as simulator:
            info.intrinsics, info.positions = simulator.intrinsics, simulator.positions
            info.segmentation = "each" if simulator.has_ids else "shared"
            info.has_checksums, info.has_extents = True, simulator.has_extents
            if journal.written and not _can_continue(simulator, info, journal):
                log.warning("%s starts again from frame 1, since its frames cannot be repeated exactly.", folder)
                journal.clear()
            writer.begin(folder, info)
            _store_frames(simulator, folder, info, journal, threads, progress)
            info.people = _identities(simulator)
        info.repeated_frames = int(np.count_nonzero(np.diff([entry.time for entry in journal.entries()]) == 0))
        write_info(folder, info)
        writer.write_tables(folder, info, journal)
    sequence = Sequence(folder)
    label_sequence(sequence, journal, info.annotation, progress)
    writer.tidy(folder)
    return sequence


def restore_frames(
    opened: AbstractContextManager[Simulator], sequence: Sequence, lost: list[int], threads: int, progress: bool
) -> None:
    """Render these frames of a finished sequence again, and put back the files that come out as they first did."""
    folder, layers = sequence.path, sequence.info.layers
    checksums = tables.read_checksums(folder / files.CHECKSUMS, len(sequence), layers)

    def store(frame: Frame) -> None:
        for layer, data, first in zip(layers, writer.encode(frame, layers), checksums[frame.index], strict=True):
            if writer.checksum(data) == first:
                writer.put_back(folder, files.frame_name(layer, frame.index), data)

    with opened as simulator:
        _render_apart(simulator, lost, store, threads, progress_bar("restoring", len(lost), progress))


def _identities(simulator: Simulator) -> list[Identity]:
    bystanders = set(simulator.bystanders)
    return [
        Identity(id=number, name=name, role="bystander" if number in bystanders else "crowd")
        for number, name in enumerate(simulator.people, 1)
    ]


def _describe(frame: Frame, encoded: list[bytes], info: SequenceInfo) -> Entry:
    """Masks are measured while in memory, since reading them back would give the same."""
    checksums = list(map(writer.checksum, encoded))
    sightings = find_sightings(frame.ids, info.has_ids).table.tobytes()
    return Entry(frame.index, frame.time, checksums, tables.frame_rows(frame, checksums), sightings)


def _can_continue(simulator: Simulator, info: SequenceInfo, journal: Journal) -> bool:
    """Another processor or library may round differently, and its crowd would jump where the two parts meet."""
    if not simulator.independent_frames:
        return False
    (last,) = journal.entries(journal.written[-1:])
    (frame,) = simulator.frames(last.frame, last.frame + 1)
    return _describe(frame, writer.encode(frame, info.layers), info) == last


def _runs(frames: list[int]) -> list[tuple[int, int]]:
    """The start and stop of each stretch of consecutive numbers."""
    return [(int(run[0]), int(run[-1]) + 1) for run in np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1)]


def _render_apart(
    simulator: Simulator, frames: list[int], store: Callable[[Frame], None], threads: int, bar: tqdm
) -> None:
    shares = (_runs(frames[share.start : share.stop]) for share in split_frames(len(frames), threads))
    work_through(((chain(*(simulator.frames(*run) for run in runs)), store) for runs in shares), bar)


def _store_frames(
    simulator: Simulator, folder: Path, info: SequenceInfo, journal: Journal, threads: int, progress: bool
) -> None:
    def store(frame: Frame) -> None:
        encoded = writer.encode(frame, info.layers)
        writer.write_frame(folder, frame.index, info.layers, encoded)
        journal.add(_describe(frame, encoded, info))

    if not (missing := journal.missing):
        return
    bar = progress_bar("capturing", info.frames, progress, done=info.frames - len(missing))
    if simulator.independent_frames:
        _render_apart(simulator, missing, store, threads, bar)
    else:
        work_behind(simulator.frames(0, info.frames), store, bar)
