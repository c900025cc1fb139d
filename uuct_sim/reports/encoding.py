"""H.264 in MP4, in the form that browsers play."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np

from annotation.roster import with_next
from uuct_sim.compiled import Array
from uuct_sim.pipelines.running import keep_freed_memory
from uuct_sim.storage import files

_MARK = "Made by uuct-sim"
_KEYFRAME_SECONDS = 4  # a seek decodes from the keyframe before it
# What OpenCV's conversion from sRGB gives. Without these tags a player guesses from the video's size.
_COLOUR_TAGS = {"colorspace": "smpte170m", "color_range": "tv", "color_primaries": "bt709", "color_trc": "iec61966-2-1"}
# BT.601, with the offsets last.
_TO_YUV = np.array([[0.257, 0.504, 0.098, 16], [-0.148, -0.291, 0.439, 128], [0.439, -0.368, -0.071, 128]])


def write_video(
    path: Path,
    draw: Callable[[int], Array],
    indices: Iterable[int],
    fps: float,
    encoder: dict[str, str],
    threads: int,
    encoder_threads: int = 1,
) -> None:
    """`draw` gives RGB pictures of one size, and runs ahead in `threads` threads. `encoder` holds x264's options."""
    keep_freed_memory()
    options = encoder | {"g": str(max(round(_KEYFRAME_SECONDS * fps), 1))} | _COLOUR_TAGS
    with (
        ThreadPoolExecutor(threads) as pool,
        files.replacing(path.absolute()) as draft,  # FFmpeg takes a relative "name:1" for a protocol
        av.open(str(draft), "w", "mp4", options={"movflags": "+faststart"}) as video,
    ):
        draft.touch()  # FFmpeg would not say which file it was refused
        jobs = (pool.submit(lambda index: _as_frame(draw(index)), index) for index in indices)
        frames = (job.result() for job, _ in with_next(jobs, threads))
        first = next(frames)
        video.metadata["comment"] = _MARK
        stream = video.add_stream("libx264", Fraction(fps).limit_denominator(10_000), options)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = first.width, first.height, "yuv420p"
        codec.thread_type, codec.thread_count = "FRAME", encoder_threads
        for frame in chain([first], frames):
            video.mux(stream.encode(frame))
        video.mux(stream.encode(None))


def _as_frame(picture: Array) -> av.VideoFrame:
    """Browsers play only 4:2:0 colour, which needs even sides. OpenCV converts several times faster than FFmpeg."""
    if any(odd := [side % 2 for side in picture.shape[:2]]):
        picture = cv2.copyMakeBorder(picture, 0, odd[0], 0, odd[1], cv2.BORDER_REPLICATE)
    planes = cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420)
    # That takes the colour of one pixel in four, which would leave every other thin line grey.
    means = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    _, blue, red = cv2.split(cv2.transform(means, _TO_YUV))
    planes[len(picture) :] = np.concatenate([blue, red]).reshape(-1, picture.shape[1])
    return av.VideoFrame.from_ndarray(planes, "yuv420p")  # without a copy, PyAV 14 would cut 18 rows to 16


def is_our_video(path: Path) -> bool:
    try:
        with av.open(str(path.absolute()), "r", "mp4") as video:
            return video.metadata.get("comment") == _MARK
    except (av.FFmpegError, UnicodeDecodeError):
        return False
