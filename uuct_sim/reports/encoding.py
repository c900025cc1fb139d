"""H.264 in MP4, in the form that browsers play."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2
from av.video.reformatter import VideoReformatter

from uuct_sim.compiled import Array
from uuct_sim.storage import files

_MARK = "Made by uuct-sim"
_KEYFRAME_SECONDS = 4  # a seek decodes from the keyframe before it
# What FFmpeg's conversion from sRGB gives. Without these tags a player guesses from the video's size.
_COLOUR_TAGS = {"colorspace": "smpte170m", "color_range": "tv", "color_primaries": "bt709", "color_trc": "iec61966-2-1"}


def write_video(path: Path, pictures: Iterable[Array], fps: float, encoder: dict[str, str], threads: int = 1) -> None:
    """`pictures` are RGB and of one size. `encoder` holds x264's options."""
    frames = (av.VideoFrame.from_numpy_buffer(_even(picture), "rgb24") for picture in pictures)
    first, converter = next(frames), VideoReformatter()
    options = encoder | {"g": str(max(round(_KEYFRAME_SECONDS * fps), 1))} | _COLOUR_TAGS
    with (
        files.replacing(path.absolute()) as draft,  # FFmpeg takes a relative "name:1" for a protocol
        av.open(str(draft), "w", "mp4", options={"movflags": "+faststart"}) as video,
    ):
        video.metadata["comment"] = _MARK
        stream = video.add_stream("libx264", Fraction(fps).limit_denominator(10_000), options)
        stream.width, stream.height, stream.pix_fmt = first.width, first.height, "yuv420p"
        stream.thread_type, stream.thread_count = "FRAME", threads
        for frame in chain([first], frames):
            video.mux(stream.encode(converter.reformat(frame, format="yuv420p")))
        video.mux(stream.encode(None))


def _even(picture: Array) -> Array:
    """Browsers play only 4:2:0 colour, which needs even sides."""
    return cv2.copyMakeBorder(picture, 0, picture.shape[0] % 2, 0, picture.shape[1] % 2, cv2.BORDER_REPLICATE)


def is_our_video(path: Path) -> bool:
    try:
        with av.open(str(path.absolute()), "r", "mp4", metadata_errors="replace") as video:
            return video.metadata.get("comment") == _MARK
    except av.FFmpegError:
        return False
