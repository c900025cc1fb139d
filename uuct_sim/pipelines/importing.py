"""Turns a folder from AirSim's own recorder into an annotated, evenly timed sequence."""

import hashlib
import logging
import math
from collections.abc import Iterable
from contextlib import ExitStack, nullcontext
from pathlib import Path

import numpy as np

from uuct_sim.colours import Colour, checked_colours, spell
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.frame import MOST_REPEATS
from uuct_sim.garbage import rare_collections
from uuct_sim.pipelines.masks import read_masks
from uuct_sim.pipelines.record import library_versions, record
from uuct_sim.pipelines.replay import Recording
from uuct_sim.pipelines.running import compile_notice, count_jobs
from uuct_sim.storage import files, recorder, writer
from uuct_sim.storage.info import LOWEST_FPS, MOST_FRAMES, USUAL_FPS, SequenceInfo, check_fps
from uuct_sim.storage.locking import claimed
from uuct_sim.storage.mask_values import MaskReader
from uuct_sim.storage.recorder import DEPTH_PERSPECTIVE, DEPTH_PLANAR, DEPTH_VIS, SCENE, SEGMENTATION, Track
from uuct_sim.storage.recorder_camera import RecordedCamera
from uuct_sim.storage.sequence import PathLike, Sequence

log = logging.getLogger(__name__)


@rare_collections()
def import_recording(
    recording: PathLike,
    out: PathLike,
    *,
    colors: Iterable[Colour] = (),
    fps: float = USUAL_FPS,
    settings: PathLike | None = None,
    camera: str | None = None,
    jobs: int | None = None,
    progress: bool = True,
) -> Sequence:
    """`recording` is the folder with `airsim_rec.txt`, or that file. The arguments are `uuct import`'s."""
    path = Path(recording, recorder.LOG) if Path(recording).is_dir() else Path(recording)
    colours, fps, threads = checked_colours(colors), check_fps(fps), count_jobs(jobs)
    track = _choose(recorder.read_tracks(path), camera, path)
    depth_type = _choose_depth(track, settings is not None)
    kinds = [SCENE] * any(SCENE in row.images for row in track.rows) + [SEGMENTATION] + depth_type
    rows = [row for row in track.rows if set(kinds) <= set(row.images)]
    if not rows:
        raise UuctError(f"No row of {path} has all of the image types {kinds}.")
    times = (np.array([row.milliseconds for row in rows]) - rows[0].milliseconds) / 1000
    chosen = _resample(times, fps, path)
    track = track._replace(rows=[rows[index] for index in chosen])

    with compile_notice(progress), ExitStack() as temporary:
        masks = MaskReader([row.images[SEGMENTATION] for row in track.rows], colours)
        lens = RecordedCamera(Path(settings), track, kinds, masks.shape[::-1]) if settings is not None else None
        source = Recording(track, times[chosen], kinds, masks, lens)
        info = _describe(source, fps, colours, settings)
        writer.earlier_capture(Path(out), writer.recipe_of(info))  # a foreign folder does not even get a lock
        temporary.enter_context(claimed(Path(out)))
        if earlier := writer.earlier_capture(Path(out), writer.recipe_of(info)):
            info.annotation = earlier.info.annotation
        writer.tidy(Path(out))  # the recording's files may have changed since, so nothing is continued
        _, meaning, survey = read_masks(masks, "masks", threads, progress, temporary)
        source.interpret(meaning.has_ids, meaning.people, max(survey.frames))
        sequence = record(nullcontext(source), Path(out), info, threads, progress)
    log.info("%d of %d frames repeat the one before, to keep exactly %g FPS.", info.repeated_frames, info.frames, fps)
    return sequence


def _choose(tracks: list[Track], wanted: str | None, path: Path) -> Track:
    names = {f"{track.vehicle}/{track.camera}": track for track in tracks}
    fitting = [track for name, track in names.items() if wanted in (None, name, track.camera)]
    if len(fitting) != 1:
        raise UuctError(f"{path} has segmentation from {', '.join(names)}. Choose one with --camera VEHICLE/CAMERA.")
    return fitting[0]


def _choose_depth(track: Track, has_lens: bool) -> list[int]:
    recorded = {(kind, path.suffix.lower()) for row in track.rows for kind, path in row.images.items()}
    if (DEPTH_PLANAR, ".pfm") in recorded:
        return [DEPTH_PLANAR]
    if (DEPTH_PERSPECTIVE, ".pfm") in recorded and has_lens:
        return [DEPTH_PERSPECTIVE]
    if any(kind in (DEPTH_PLANAR, DEPTH_PERSPECTIVE, DEPTH_VIS) for kind, _ in recorded):
        log.warning("Depth is left out: it needs DepthPlanar as floats, or DepthPerspective as floats and --settings.")
    return []


def _nearest_rows(times: Array, fps: float) -> Array | None:
    """For each frame, the row nearest to it in time. None if too many would be repeats."""
    frames = math.floor(times[-1] * fps + 0.5) + 1
    if frames * (1 - MOST_REPEATS) > len(times):
        return None
    rows = np.searchsorted((times[1:] + times[:-1]) / 2, np.arange(frames) / fps)
    return rows if np.count_nonzero(np.diff(times[rows]) == 0) <= MOST_REPEATS * frames else None


def _highest_rate(times: Array, fps: float) -> float | None:
    """That the rows support, under `fps`: down through whole numbers, and under 10 through numbers of two digits."""
    rate = min(fps, len(times) / times[-1] / (1 - MOST_REPEATS))
    while rate > LOWEST_FPS:
        unit = min(10.0 ** (math.ceil(math.log10(rate)) - 2), 1)
        rate = round((math.ceil(rate / unit - 1e-9) - 1) * unit, 12)
        if _nearest_rows(times, rate) is not None:
            return rate
    return None


def _resample(times: Array, fps: float, path: Path) -> Array:
    if (rows := _nearest_rows(times, fps)) is None:
        rate = _highest_rate(times, fps)
        remedy = f"It supports --fps {rate:g}." if rate else "Is one of its time stamps wrong?"
        raise UuctError(
            f"At {fps:g} FPS, over {MOST_REPEATS:.0%} of the frames would be repeats: {path} has {len(times)} pictures "
            f"in {times[-1]:.1f} s. {remedy}"
        )
    if len(rows) > MOST_FRAMES:
        raise UuctError(f"{path} would make {len(rows):,} frames. The limit is {MOST_FRAMES:,}.")
    return rows


def _describe(source: Recording, fps: float, colours: list[Colour], settings: PathLike | None) -> SequenceInfo:
    present: dict[files.Layer, bool] = {"rgb": SCENE in source.kinds, "seg": True, "depth": source.has_depth}
    digest = hashlib.sha256(
        repr([(row.milliseconds, [path.name for path in row.images.values()]) for row in source.track.rows]).encode()
    )
    lens_digest = None if settings is None else hashlib.sha256(Path(settings).read_bytes()).hexdigest()[:16]
    return SequenceInfo(
        complete=False,
        frames=len(source.track.rows),
        fps=fps,
        width=source.shape[1],
        height=source.shape[0],
        intrinsics=source.intrinsics,
        layers=[layer for layer, there in present.items() if there],
        segmentation="shared",
        has_camera=source.has_camera,
        simulator="airsim-recorder",
        seed=None,
        versions=library_versions(),
        level={
            "fps": fps,
            "colors": list(map(spell, colours)),
            "pictures": digest.hexdigest()[:16],
            "settings": lens_digest,
        },
        people=[],
    )
