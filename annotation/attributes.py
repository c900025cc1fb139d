"""The seven UUCT attributes and three of ours, measured from a sequence. One whose evidence is missing is left out."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from annotation.boxes import Array, Box, areas
from annotation.sightings import Sightings

ATTRIBUTE_MEANINGS = {
    "CSMO": "The crowd splits and merges again",
    "CSDOV": "The crowd splits, and a part leaves the view",
    "SUMC": "Static UAV, moving crowd",
    "MUMC": "Moving UAV, moving crowd",
    "CSSRM": "The crowd stops suddenly and moves off again",
    "JCM": "Jittery camera motion",
    "SV": "The target's box grows or shrinks by a factor of two in area",
    "OCC": "Scenery hides a quarter of the target or more",
    "DIS": "Distractors: bystanders pass through the target's box",
    "LL": "Low light",
}
ATTRIBUTES = tuple(ATTRIBUTE_MEANINGS)
STILL_SPEED, WALKING_SPEED = 0.2, 0.5  # m/s
HOVER_RADIUS = 0.5  # metres
JITTER_DEGREES = 0.3
SCALE_CHANGE = 2
OCCLUDED_SHARE = 0.25
FEWEST_DISTRACTORS = 2
DARK = 55  # mean grey level


def measure_attributes(
    fps: float,
    target_boxes: Array,
    *,
    part_rejoined: bool,
    part_left_view: bool,
    target_speeds: Array | None = None,
    camera_positions: Array | None = None,
    camera_quaternions: Array | None = None,
    screened_shares: Array | None = None,
    intruders: Array | None = None,
    brightness: float | None = None,
) -> list[str]:
    """Arrays have a row a frame. An absent target has an empty box, and an unknown speed is NaN."""
    holds = {"CSMO": part_rejoined, "CSDOV": part_left_view, "SV": _changes_scale(areas(target_boxes))}
    if target_speeds is not None:
        holds["CSSRM"] = _stops_and_resumes(target_speeds, fps)
        if camera_positions is not None and (target_speeds >= STILL_SPEED).any():
            hovers = np.linalg.norm(camera_positions - camera_positions[0], axis=1).max() <= HOVER_RADIUS
            holds["SUMC" if hovers else "MUMC"] = True
    if camera_quaternions is not None:
        holds["JCM"] = jitter_degrees(camera_quaternions, fps) > JITTER_DEGREES
    if screened_shares is not None:
        holds["OCC"] = _lasts(screened_shares >= OCCLUDED_SHARE, math.ceil(fps / 2))
    if intruders is not None:
        holds["DIS"] = _lasts(intruders >= FEWEST_DISTRACTORS, math.ceil(fps))
    holds["LL"] = brightness is not None and brightness < DARK
    return [code for code in ATTRIBUTES if holds.get(code)]


def count_intruders(people: Sightings, bystanders: Array, target: Box | None) -> int:
    """The visible bystanders whose boxes have their middle inside the target's."""
    if target is None:
        return 0
    boxes = people.boxes[np.isin(people.ids, bystanders)]
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    return int(((middles >= target[:2]) & (middles < target[2:])).all(axis=1).sum())


def _lasts(holds: Array, frames: int) -> bool:
    return len(holds) >= frames and bool(sliding_window_view(holds, frames).all(axis=1).any())


def _changes_scale(box_areas: Array) -> bool:
    visible = box_areas[box_areas > 0]
    return len(visible) > 0 and bool(max(visible.max() / visible[0], visible[0] / visible.min()) > SCALE_CHANGE)


def _stops_and_resumes(speeds: Array, fps: float) -> bool:
    walking, second = np.flatnonzero(speeds > WALKING_SPEED), math.ceil(fps)
    if len(walking) == 0:
        return False
    return _lasts(speeds[walking[0] : walking[-1]] < STILL_SPEED, second)


def jitter_degrees(quaternions: Array, fps: float) -> float:
    """The RMS angle between the camera's rotation and its half-second moving average."""
    half_window = max(int(fps / 4), 1)
    if len(quaternions) <= 2 * half_window:
        return 0.0
    # q and -q are one rotation; averaging needs each to be on the side of the one before.
    flips = np.cumprod(np.where((quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0, -1, 1))
    aligned = quaternions * np.append(1, flips)[:, None] / np.linalg.norm(quaternions, axis=1, keepdims=True)
    averages = sliding_window_view(aligned, 2 * half_window + 1, axis=0).mean(axis=2)
    averages /= np.linalg.norm(averages, axis=1, keepdims=True)
    chords = np.linalg.norm(aligned[half_window:-half_window] - averages, axis=1)
    return math.degrees(math.sqrt(np.mean((4 * np.arcsin(chords / 2)) ** 2)))
