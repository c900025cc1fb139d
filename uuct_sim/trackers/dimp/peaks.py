"""Reads a score map: where the target is, and whether to believe it."""

from enum import Enum, auto

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.trackers.dimp.crops import SIDE, STRIDE

NEIGHBOURHOOD = 2.2  # in target sizes; a second peak must lie outside it
RIVAL, DISTRACTOR = 0.8, 0.5  # shares of the first peak
NEAR = 7.6  # cells


class Verdict(Enum):
    NORMAL = auto()
    HARD_NEGATIVE = auto()  # found, but something else scored well too
    UNCERTAIN = auto()
    LOST = auto()


def find_peak(scores: Array) -> tuple[Array, float]:
    """x and y in pixels of the crop, between cells where a parabola has its top, and the score."""
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    place = np.array([column, row], float)
    for axis, (line, cell) in enumerate(((scores[row], column), (scores[:, column], row))):
        if 0 < cell < len(line) - 1:
            before, top, after = line[cell - 1 : cell + 2]
            place[axis] += (after - before) / (2 * max(2 * top - before - after, 1e-9))
    return STRIDE * place, float(scores[row, column])


def strongest(scores: Array, size: Array, threshold: float) -> tuple[Array, Verdict]:
    """HyMP's reading: one peak, and one threshold."""
    place, score = find_peak(scores)
    return place, Verdict.NORMAL if score >= threshold else Verdict.LOST


def wary(scores: Array, size: Array, threshold: float) -> tuple[Array, Verdict]:
    """DiMP's reading, which minds a second peak. `size` is the target's, in pixels of the crop."""
    place, score = find_peak(scores)
    if score < threshold:
        return place, Verdict.LOST
    across, down = abs(STRIDE * np.arange(len(scores)) - place[:, None]) <= NEIGHBOURHOOD * size[:, None] / 2
    other_place, other_score = find_peak(np.where(down[:, None] & across, 0, scores))
    if other_score > RIVAL * score:
        near, other_near = (np.hypot(*(one - SIDE / 2)) <= NEAR * STRIDE for one in (place, other_place))
        if near == other_near:
            return place, Verdict.UNCERTAIN
        return place if near else other_place, Verdict.HARD_NEGATIVE
    distracted = other_score > DISTRACTOR * score and other_score > threshold
    return place, Verdict.HARD_NEGATIVE if distracted else Verdict.NORMAL
