"""Redraws the pictures in the README and the docs, with the product."""

from collections import deque
from pathlib import Path
from typing import Any

from PIL import Image

import uuct_sim
from uuct_sim import drawing
from uuct_sim.compiled import Array

FOLDER = Path(__file__).with_name("pictures")
STANDING = [{"at": 0, "do": "stand"}]
CASES = {
    "clustered": (1, 12, {"crowd.timeline": STANDING}),
    "diagonal": (1, 7, {"crowd.elongation": 6, "crowd.spacing": 1.6, "uav.yaw": 50}),
    "far apart": (450, 12, {"uav.altitude": 14}),
}


def last_frame(level: str, frames: int, **options: Any) -> uuct_sim.LabelledFrame:
    return deque(uuct_sim.stream(level, frames=frames, **options), maxlen=1)[0]


def save(name: str, picture: Array) -> None:
    Image.fromarray(picture).save(FOLDER / name, quality=90, subsampling=0)


def main() -> None:
    frame = last_frame("split-merge", 640, seed=7, overrides={"uav.altitude": 13, "uav.pitch": 40, "uav.drift": 0.3})
    save("split-merge.jpg", drawing.with_boxes(frame.rgb, frame.labels))

    cells = []
    for caption, (frames, people, overrides) in CASES.items():
        close = {"uav.altitude": 9, "uav.drift": 0, "crowd.timeline.1.at": 0, "camera.fov": 50} | overrides
        frame = last_frame("split-merge", frames, seed=7, people=people, size=(480, 360), overrides=close)
        cells.append(drawing.with_caption(drawing.with_boxes(frame.rgb, frame.labels, people=True), caption))
    save("principles.jpg", drawing.sheet([cells]))


if __name__ == "__main__":
    main()
