"""What the detector gives. Boxes here are left, top, right, bottom, counted from 0, as in `annotation`."""

from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array


class People(NamedTuple):
    boxes: Array
    scores: Array
    looks: Array  # unit vectors

    def only(self, chosen: Array) -> "People":
        return People(*(values[chosen] for values in self))


def centres(boxes: Array) -> Array:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def inside(points: Array, box: Array) -> Array:
    return np.asarray(((box[:2] <= points) & (points <= box[2:])).all(axis=1))


def around(boxes: Array) -> Array:
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def widened(box: Array, margin: float) -> Array:
    return box + margin * np.array([-1, -1, 1, 1])


def to_edges(box: Array) -> Array:
    """From a tracker's x, y, w, h."""
    return np.concatenate([box[:2], box[:2] + box[2:]]) - 1.0


def from_edges(box: Array) -> Array:
    return np.concatenate([box[:2] + 1, box[2:] - box[:2]])
