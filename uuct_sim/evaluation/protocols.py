"""One sequence's curves, under each toolkit's rules.

Boxes stay x, y, w, h as in the files. Converting them would move the last bit of an overlap that lies on a threshold.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError, suggest


class Measure(NamedTuple):
    label: str
    thresholds: Array
    read_at: int | None  # the point of the curve that is the score; None for the mean of all

    def score(self, curves: Array) -> Array:
        return curves.mean(axis=-1) if self.read_at is None else curves[..., self.read_at]


MEASURES = {
    "auc": Measure("AUC", np.linspace(0, 1, 21), None),
    "precision": Measure("Precision", np.arange(51.0), 20),
    "normalised_precision": Measure("Norm. precision", np.arange(51) / 100, 20),
}


class Errors(NamedTuple):
    """A value a frame. NaN is a miss at every threshold."""

    overlaps: Array
    distances: Array  # between centres, in pixels
    relative_distances: Array  # in true widths and heights


def frame_errors(boxes: Array, truth: Array) -> Errors:
    with np.errstate(all="ignore"):  # a tracker's answers may be anything
        ends = np.minimum(boxes[:, :2] + boxes[:, 2:], truth[:, :2] + truth[:, 2:])
        common = np.maximum(ends - np.maximum(boxes[:, :2], truth[:, :2]), 0).prod(axis=1)
        union = boxes[:, 2:].prod(axis=1) + truth[:, 2:].prod(axis=1) - common
        found, true = (rows[:, :2] + (rows[:, 2:] - 1) / 2 for rows in (boxes, truth))
        offsets = found - true, found / truth[:, 2:] - true / truth[:, 2:]
        return Errors((common / union).clip(0, 1), *(np.sqrt((offset**2).sum(axis=1)) for offset in offsets))


def _got10k(boxes: Array, truth: Array) -> Errors:
    present = ~np.isnan(truth[:, 0])
    return frame_errors(np.vstack([truth[:1], boxes[1:]])[present], truth[present])


def _pytracking(boxes: Array, truth: Array) -> Errors:
    repeats = (boxes[:, 2:] == 0).any(axis=1) & ~np.isnan(truth[:, 0])
    boxes = boxes[np.maximum.accumulate(np.where(repeats, 0, np.arange(len(boxes))))]
    errors = frame_errors(np.vstack([truth[:1], boxes[1:]]), truth)
    valid = (truth > 0).all(axis=1)
    return Errors(*(np.where(valid, values, -1) for values in errors))


class Protocol(NamedTuple):
    name: str
    rule: str
    errors: Callable[[Array, Array], Errors]

    def __str__(self) -> str:
        return f"{self.name} ({self.rule})"

    def curves(self, boxes: Array, truth: Array) -> dict[str, Array]:
        """For each measure, the share of frames that pass each of its thresholds."""
        curves = {}
        for (key, measure), values in zip(MEASURES.items(), self.errors(boxes, truth), strict=True):
            passes = np.greater if key == "auc" else np.less_equal
            curves[key] = np.count_nonzero(passes(values, measure.thresholds[:, None]), axis=1) / len(values)
        return curves


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("got10k", "as for UAV123: frames without the target are left out", _got10k),
        Protocol("pytracking", "as for UAV123: frames without the target fail success and pass precision", _pytracking),
    )
}


def find_protocol(name: str) -> Protocol:
    if name.lower() not in PROTOCOLS:
        raise UuctError(f"No protocol is named '{name}'. {suggest(name, PROTOCOLS)}")
    return PROTOCOLS[name.lower()]
