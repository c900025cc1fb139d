"""Small sequences drawn from rectangles and labelled by the product, trackers' results, and reading videos back."""

import csv

import av
import numpy as np

import uuct_sim
from tests.annotation.drawn import draw, row
from uuct_sim.storage import files, images
from uuct_sim.storage.info import SequenceInfo, write_info
from uuct_sim.storage.layouts import find_clips
from uuct_sim.storage.results import Failure, Run, boxes_digest, write_result

HOSTILE = "=1+1 <img src=x onerror=alert(1)> \"'&amp; {{7*7}} #?%20 $x^$ é"
GROUND = (110, 110, 110)
SHAPE = (180, 320)
TARGET = row(1, 4, 40)
# Together for 20 frames, apart for 20, together for 20, nobody for 10, and back.
STORY = [TARGET | row(11, 3, x) for x in [100] * 10 + [*range(110, 190, 8)] + [190] * 20 + [170] + [145] * 19]
STORY += [{}] * 10 + STORY[-10:]


def make_sequence(folder, frames, shape=SHAPE, layers=("rgb", "seg", "depth"), has_ids=True, attributes=None, **more):
    """`frames` are as `draw` takes them. The ground is 20 to 30 m away, and people are at 5 m."""
    info = {"fps": 30, "intrinsics": None, "simulator": "drawn", "seed": None, "versions": {}, "level": {}} | more
    for layer, _ in files.LAYERS.values():
        (folder / layer).mkdir(parents=True)
    for index, people in enumerate(frames):
        ids = draw(people, shape) if has_ids else draw(people, shape).clip(0, 1)
        ground = np.linspace(3000, 2000, shape[0])[:, None]
        encoded = {
            "rgb": lambda ids=ids: images.encode_colour(np.where(ids[..., None] > 0, 20, GROUND).astype(np.uint8)),
            "seg": lambda ids=ids: images.encode_ids(ids.astype(np.min_scalar_type(ids.max()))),
            "depth": lambda ids=ids, ground=ground: images.encode_16_bits(np.where(ids, 500, ground).astype(np.uint16)),
        }
        for layer in {*layers, "seg"}:
            (folder / files.frame_name(layer, index)).write_bytes(encoded[layer]())
    described = SequenceInfo(
        **info,
        complete=True,
        frames=len(frames),
        width=shape[1],
        height=shape[0],
        layers=["seg"],
        segmentation="each" if has_ids else "shared",
        positions="none",
        has_camera=False,
        people=[],
    )
    write_info(folder, described)
    (labels,) = uuct_sim.annotate(folder, jobs=1, progress=False)
    attributes = labels.attributes if attributes is None else attributes
    write_info(folder, described.model_copy(update={"layers": list(layers), "attributes": attributes}))
    return uuct_sim.Sequence(folder)


def make_results(dataset, folder, shift, fails_on=None):
    """The truth, `shift` pixels lower, from frame 2. On the sequence `fails_on` the tracker raises in frame 3."""
    for clip in find_clips(dataset):
        rows = np.vstack([clip.truth[:1], clip.truth[1:] + np.array([0, shift, 0, 0])])
        failure = Failure(frame=3, cause="ValueError: <b>no</b>") if clip.name == fails_on else None
        if failure:
            rows[2:] = np.nan
        run = Run(
            settings={},
            first_box=rows[0].tolist(),
            sample_digest=clip.sample_digest,
            sizes_digest=clip.sizes_digest,
            boxes_digest=boxes_digest(rows),
            timed_frames=len(rows),
            seconds=1,
            cpu_seconds=1,
            failure=failure,
        )
        write_result(folder, clip.name, rows, np.ones(len(rows)), run)


def decode(path, frames=None):
    with av.open(str(path)) as video:
        decoded = enumerate(video.decode(video=0))
        return [frame.to_ndarray(format="rgb24") for index, frame in decoded if frames is None or index in frames]


def where(picture, colour, tolerance=60):
    """The left, top, right and bottom of the pixels of about that colour, or None."""
    rows, columns = np.nonzero(np.abs(picture.astype(int) - colour).max(axis=2) < tolerance)
    return (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) if len(rows) else None


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))
