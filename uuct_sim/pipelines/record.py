"""The capture loop, which stores and labels the frames of any `Simulator`."""

from contextlib import AbstractContextManager, ExitStack, closing
from functools import partial
from pathlib import Path

import cv2
import numba
import numpy as np

import uuct_sim
from annotation import find_sightings
from uuct_sim.frame import Frame
from uuct_sim.pipelines.labelling import label_sequence
from uuct_sim.pipelines.running import progress_bar, split_frames, work_behind, work_through
from uuct_sim.pipelines.spool import Spool
from uuct_sim.simulators import Simulator
from uuct_sim.storage import writer
from uuct_sim.storage.info import Identity, SequenceInfo, write_info
from uuct_sim.storage.sequence import Sequence


def library_versions() -> dict[str, str]:
    libraries = {"uuct-sim": uuct_sim, "numpy": np, "numba": numba, "opencv": cv2}
    return {name: library.__version__ for name, library in libraries.items()}


def record(
    opened: AbstractContextManager[Simulator], folder: Path, info: SequenceInfo, threads: int, progress: bool
) -> Sequence:
    """Completes `info` with what only the simulator knows. The simulator is let go before labelling starts."""
    with ExitStack() as temporary:
        with opened as simulator:
            info.intrinsics, info.positions = simulator.intrinsics, simulator.positions
            info.segmentation = "each" if simulator.has_ids else "shared"
            writer.begin(folder, info)
            spool = _store_frames(simulator, folder, info, threads, progress, temporary)
            info.people = [Identity(id=number, name=name) for number, name in enumerate(simulator.people, 1)]
        write_info(folder, info)
        sequence = Sequence(folder)
        label_sequence(sequence, spool, info.annotation, progress)
    return sequence


def _store_frames(
    simulator: Simulator, folder: Path, info: SequenceInfo, threads: int, progress: bool, temporary: ExitStack
) -> Spool:
    """Write the frames. Masks are measured while in memory, since reading them back would give the same."""
    ranges = split_frames(info.frames, threads if simulator.independent_frames else 1)
    spool = temporary.enter_context(closing(Spool(folder, len(ranges))))
    writers = [temporary.enter_context(closing(writer.RangeWriter(folder, info.layers))) for _ in ranges]

    times = np.zeros(info.frames)

    def store(part: int, frame: Frame) -> None:
        writers[part].write(frame)
        spool.add(part, find_sightings(frame.ids, info.has_ids))
        times[frame.index] = frame.time

    bar = progress_bar("capturing", info.frames, progress)
    if simulator.independent_frames:
        work_through(((simulator.frames(r.start, r.stop), partial(store, part)) for part, r in enumerate(ranges)), bar)
    else:
        work_behind(simulator.frames(0, info.frames), partial(store, 0), bar)
    info.repeated_frames = int(np.count_nonzero(np.diff(times) == 0))
    writer.join_tables(folder, info.tables, writers)
    return spool
