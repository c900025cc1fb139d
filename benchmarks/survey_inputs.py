"""The survey's level, suite and recording, at any length. Nothing else uses this level or these seeds."""

import math
import shutil
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

import uuct_sim

SEED, FPS = 77_001, 30
TINY, SHORT, USUAL = 40, 60, 4000  # frames
PERSON_COLOUR, SCENERY_COLOUR = (153, 108, 6), (55, 181, 57)
DISTINCT_PICTURES = 200
# Repeated every minute, so that a longer sequence has more of the same.
ACTIONS, PERIOD = {0: "walk", 5: "split", 25: "merge", 45: "stop", 50: "jog"}, 60
LEVEL = """\
duration = {seconds}
camera = {{ width = {size[0]}, height = {size[1]} }}
ground.kind = "asphalt"
crowd = {{ people = {people}, heading = 35, meander = 25, timeline = [{timeline}] }}
uav = {{ altitude = 21, pitch = 55, yaw = 40, jitter = 0.2 }}
"""


class Inputs(NamedTuple):
    level: Path
    suite: Path
    sequence: Path  # of the level
    recording: Path
    results: Path  # a tracker's
    out: Path


def write_inputs(folder: Path, frames: int, suite_sequences: int) -> Inputs:
    """The level and the suite. The others are only named, since they start from a capture."""
    places = (folder / name for name in ("sequence", "recording", "results", "out"))
    return Inputs(write_level(folder, frames), write_suite(folder, frames, suite_sequences), *places)


def write_from_sequence(inputs: Inputs) -> None:
    """The recording, and the results of a tracker that is always right."""
    write_recording(inputs.recording, uuct_sim.Sequence(inputs.sequence))
    (inputs.results / "exact").mkdir(parents=True)
    shutil.copy(inputs.sequence / "groundtruth_rect.txt", inputs.results / "exact" / f"{inputs.sequence.name}.txt")


def write_level(folder: Path, frames: int, size: tuple[int, int] = (320, 180), people: int = 20) -> Path:
    seconds, path = frames / FPS, folder / f"survey-{frames}-{size[0]}-{people}.toml"
    times = [start + at for start in range(0, math.ceil(seconds), PERIOD) for at in ACTIONS if start + at < seconds]
    timeline = ", ".join(f'{{ at = {at}, do = "{ACTIONS[at % PERIOD]}" }}' for at in times)
    path.write_text(LEVEL.format(seconds=seconds, timeline=timeline, size=size, people=people))
    return path


def write_suite(folder: Path, frames: int, count: int) -> Path:
    """`count` sequences share the frames."""
    level, path = write_level(folder, frames // count), folder / "suite.toml"
    path.write_text(f'[[sequence]]\nlevel = "{level.name}"\nseed = {SEED}\ncount = {count}\n')
    return path


def write_recording(folder: Path, sequence: uuct_sim.Sequence) -> None:
    """As AirSim's recorder leaves RGB and masks of one colour. It plays the sequence's start forwards and backwards."""
    (folder / "images").mkdir(parents=True)
    colours, distinct = np.array([SCENERY_COLOUR, PERSON_COLOUR], np.uint8), min(len(sequence), DISTINCT_PICTURES)
    there_and_back = [*range(distinct), *reversed(range(distinct))]
    rows = ["VehicleName\tTimeStamp\tPOS_X\tPOS_Y\tPOS_Z\tQ_W\tQ_X\tQ_Y\tQ_Z\tImageFile\n"]

    def paths(index: int) -> list[Path]:
        return [folder / "images" / f"img_Drone_0_{kind}_{index}.png" for kind in (0, 5)]

    for index in range(len(sequence)):
        if index < distinct:
            pictures = sequence.rgb(index), colours[sequence.ids(index).clip(0, 1)]
            for path, picture in zip(paths(index), pictures, strict=True):
                cv2.imwrite(str(path), picture[..., ::-1])
        else:
            for path, earlier in zip(paths(index), paths(there_and_back[index % (2 * distinct)]), strict=True):
                path.hardlink_to(earlier)
        names = ";".join(path.name for path in paths(index))
        rows.append(f"Drone\t{round(1000 * index / FPS)}\t0\t0\t-20\t1\t0\t0\t0\t{names}\n")
    (folder / "airsim_rec.txt").write_text("".join(rows))
