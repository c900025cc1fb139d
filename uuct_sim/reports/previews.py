"""`uuct preview`: a video of each layer, with every box drawn."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from uuct_sim import drawing
from uuct_sim.colours import Colour
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.evaluation import tracked_boxes
from uuct_sim.evaluation.scoring import chosen_trackers
from uuct_sim.garbage import rare_collections
from uuct_sim.pipelines.running import count_jobs, progress_bar, share_out
from uuct_sim.reports.encoding import is_our_video, write_video
from uuct_sim.reports.labels import read_labels
from uuct_sim.reports.legend import legend
from uuct_sim.reports.painting import Painter, Tracked
from uuct_sim.storage import files
from uuct_sim.storage.layouts import find_clips
from uuct_sim.storage.sequence import PathLike, Sequence, find_sequences

VIDEO = "preview.mp4"
LEAST_WIDTH, LONGEST_SIDE = 640, 1280  # pixels, of the first layer; the captions need that width
LEAST_LEGEND_WIDTH = 480
ENCODER = {"preset": "superfast", "bf": "0", "crf": "25"}  # quick, since encoding takes most of a preview's time
_OTHER_VIDEOS = (".avi", ".gif", ".m4v", ".mkv", ".mov", ".mpg", ".webm", ".wmv")


@rare_collections()
def preview(
    path: PathLike,
    out: PathLike | None = None,
    *,
    results: PathLike | None = None,
    trackers: Iterable[str] = (),
    jobs: int | None = None,
    progress: bool = True,
) -> list[Path]:
    """Write a video of a sequence, or of each in a folder, and return their paths.

    `out` is an .mp4 file for one sequence, or a folder for NAME.mp4. Without it, each goes into its sequence's folder.
    With `results`, the boxes of every tracker there, or only of `trackers`, are drawn in place of people's.
    """
    sequences, threads = find_sequences(path), count_jobs(jobs)
    chosen = chosen_trackers(results, trackers)
    videos = _destinations(sequences, None if out is None else Path(out))
    for sequence, video in zip(sequences, videos, strict=True):
        sequence.require_complete()
        if video.exists() and not (video.is_file() and is_our_video(video)):
            raise UuctError(f"{video} is there already, and is not a preview. Move it, or choose another --out.")
    tracked: list[Tracked] = [{} for _ in sequences]
    if results is not None:
        scored = {clip.name for clip in find_clips(path)}  # of several splits, only one is
        tracked = [tracked_boxes(one.path, results, chosen) if one.name in scored else {} for one in sequences]
    if len(sequences) == 1:
        _write(sequences[0], tracked[0], videos[0], threads, progress)
    else:
        each = max(threads // len(sequences), 1)
        plans = [(*plan, each, False) for plan in zip(sequences, tracked, videos, strict=True)]
        share_out(_write, plans, list(map(len, sequences)), threads, progress)
    return videos


def _destinations(sequences: list[Sequence], out: Path | None) -> list[Path]:
    if out is None:
        return [sequence.path / VIDEO for sequence in sequences]
    suffix = "" if out.is_dir() else out.suffix.lower()
    if suffix == ".mp4":
        if len(sequences) > 1:
            raise UuctError(f"There are {len(sequences)} sequences, and each gets a video. Give a folder as --out.")
        return [out]
    if suffix in _OTHER_VIDEOS or out.is_file():
        raise UuctError(f"--out takes a folder, or a file name that ends in .mp4, not {out}.")
    return [out / f"{sequence.name}.mp4" for sequence in sequences]


def _write(sequence: Sequence, tracked: Tracked, video: Path, threads: int, progress: bool) -> None:
    layout = _Layout(Painter(sequence, read_labels(sequence), people=not tracked, tracked=tracked))
    video.parent.mkdir(parents=True, exist_ok=True)
    with progress_bar("drawing", len(sequence), progress, range(len(sequence))) as indices:
        write_video(video, layout.frame, indices, sequence.info.fps, ENCODER, threads, encoder_threads=threads)


class _Layout:
    """Two layers stand side by side. Of three, the last two are stacked at half size. The legend is under them."""

    def __init__(self, painter: Painter) -> None:
        self._painter, info = painter, painter.sequence.info
        scale = min(max(LEAST_WIDTH / info.width, 1), LONGEST_SIDE / max(info.width, info.height))
        width, _ = painter.size(scale)
        if len(painter.layers) == 3:
            places = [(0, 0, scale), (width, 0, scale / 2), (width, painter.size(scale / 2)[1], scale / 2)]
        else:
            places = [(0, 0, scale), (width, 0, scale)]
        self._panels = [
            (layer, self._caption(layer), *place) for layer, place in zip(painter.layers, places, strict=False)
        ]
        right, bottom = np.max([np.add((x, y), painter.size(scale)) for *_, x, y, scale in self._panels], axis=0)
        strip = legend(painter.sequence.name, self._keys(), max(int(right), LEAST_LEGEND_WIDTH))
        self._blank = np.pad(strip, [(bottom, 0), (0, 0), (0, 0)])

    def _keys(self) -> list[tuple[str, Colour]]:
        names, person = self._painter.tracked, "person" if self._painter.sequence.info.has_ids else "contour"
        trackers = [(f"{number}: {name}", drawing.tracker_colour(number)) for number, name in enumerate(names, 1)]
        truth = [("true target" if names else "target", drawing.TARGET_COLOUR), ("other group", drawing.GROUP_COLOUR)]
        return truth + (trackers or [(person, drawing.PERSON_COLOUR)])

    def _caption(self, layer: files.Layer) -> str:
        if layer == "depth":
            return "depth, {:.0f} m (bright) to {:.0f} m".format(*self._painter.depth_span)
        return "RGB" if layer == "rgb" else "segmentation"

    def frame(self, index: int) -> Array:
        canvas = self._blank.copy()
        state = f", frame {index + 1}" + ("" if self._painter.targets[index] else ", target absent")
        for layer, caption, x, y, scale in self._panels:
            picture = drawing.with_caption(self._painter.picture(layer, index, scale), caption + state * (x == 0))
            canvas[y : y + picture.shape[0], x : x + picture.shape[1]] = picture
        return canvas
