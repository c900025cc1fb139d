"""Redraws the pictures in the README and the docs, with the product."""

from collections import deque
from dataclasses import replace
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


CLOSE = {"duration": 8, "uav.drift": 0.3, "place.clutter": 1.4}  # a short walk gathers the bystanders in view
STREET = {"duration": 30, "uav.drift": 0, "uav.pitch": 38, "uav.altitude": 19, "uav.yaw": 38, "light.sun_azimuth": 230}
GALLERIES: dict[str, dict[str, tuple[str, int, dict[str, Any]]]] = {
    "places.jpg": {
        "plaza": ("plaza", 3, {"uav.pitch": 36}),
        "park": ("park", 3, {"uav.pitch": 40, "uav.altitude": 20}),
        "street": ("street", 3, {}),
        "sports-field": ("sports-field", 3, {"uav.pitch": 32, "uav.yaw": 70}),
        "beach": ("beach", 3, {"uav.pitch": 33, "uav.altitude": 15}),
        "snow": ("snow", 3, {"uav.pitch": 34}),
    },
    "conditions.jpg": {
        "light.time = evening": ("beach", 4, {"light.time": "evening", "uav.pitch": 28, "uav.yaw": -50}),
        "light.time = dusk, camera.noise = 6": ("street", 4, {"light.time": "dusk", "camera.noise": 6}),
        "light.overcast = 1": ("plaza", 4, {"light.overcast": 1}),
        "light.fog = 0.55": ("park", 4, {"light.fog": 0.55, "uav.pitch": 30, "uav.altitude": 15}),
        "camera.shutter = 0.02, uav.jitter = 1": ("plaza", 5, {"camera.shutter": 0.02, "uav.jitter": 1}),
        "lookalike = true": ("snow", 5, {"bystanders": [{"people": 16, "lookalike": True}], "crowd.people": 16}),
    },
}


def with_target(frame: uuct_sim.LabelledFrame) -> Array:
    only_target = replace(frame.labels, groups=[group for group in frame.labels.groups if group.is_target])
    return drawing.with_boxes(frame.rgb, only_target)


def last_frame(level: str, frames: int, **options: Any) -> uuct_sim.LabelledFrame:
    return deque(uuct_sim.stream(level, frames=frames, **options), maxlen=1)[0]


def save(name: str, picture: Array) -> None:
    Image.fromarray(picture).save(FOLDER / name, quality=85)


def main() -> None:
    frame = last_frame("street", 1, seed=3, people=34, overrides=STREET)
    save("street.jpg", with_target(frame))
    for name, scenes in GALLERIES.items():
        cells = []
        for caption, (level, seed, overrides) in scenes.items():
            frame = last_frame(level, 1, seed=seed, size=(960, 540), overrides=CLOSE | overrides)
            cells.append(drawing.with_caption(with_target(frame), caption))
        save(name, drawing.sheet([cells[:2], cells[2:4], cells[4:]]))

    cells = []
    for caption, (frames, people, overrides) in CASES.items():
        close = {"uav.altitude": 9, "uav.drift": 0, "crowd.timeline.1.at": 0, "camera.fov": 50} | overrides
        frame = last_frame("split-merge", frames, seed=7, people=people, size=(480, 360), overrides=close)
        cells.append(drawing.with_caption(drawing.with_boxes(frame.rgb, frame.labels, people=True), caption))
    save("principles.jpg", drawing.sheet([cells]))


if __name__ == "__main__":
    main()
