"""Step 3 of the rule: the box that maximises its IoU with each member's box."""

import math

import numpy as np

from annotation.boxes import Array, Box, kernel


def cover(boxes: Array) -> Box:
    """The tight box. Any other that covers them all has the same intersections and a larger union."""
    return Box(*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())


def balanced(boxes: Array) -> Box:
    """The box of whole pixels with the highest geometric mean of IoUs. Exact, by branch and bound."""
    lowest, highest = boxes.min(axis=0).astype(np.int64), boxes.max(axis=0).astype(np.int64)
    # One IoU of 0 would make the mean 0, so the box must reach into every member.
    low = np.concatenate([lowest[:2], np.maximum(lowest[2:], highest[:2] + 1)])
    high = np.concatenate([np.minimum(highest[:2], lowest[2:] - 1), highest[2:]])
    return Box(*_search(boxes.astype(np.int64), np.array([low, high])).tolist())


FITS = {"cover": cover, "balanced": balanced}


@kernel
def _ceiling(boxes: Array, ranges: Array) -> float:
    """The sum of log IoUs if each member could choose its own favourite box within `ranges` of the edges."""
    total, product = 0.0, 1.0
    for member in range(len(boxes)):
        own_area = area = common = 1
        for axis in range(2):
            own_start, own_end = boxes[member, axis], boxes[member, axis + 2]
            start = min(max(own_start, ranges[0, axis]), ranges[1, axis])
            end = min(max(own_end, ranges[0, axis + 2]), ranges[1, axis + 2])
            own_area *= own_end - own_start
            area *= end - start
            common *= min(end, own_end) - max(start, own_start)
        product *= common / (area + own_area - common)
        if product < 1e-250:  # far fewer logarithms than one a member
            total, product = total + math.log(product), 1.0
    return total + math.log(product)


@kernel
def _search(boxes: Array, ranges: Array) -> Array:
    best, best_score = ranges[0], -math.inf
    pending = [(_ceiling(boxes, ranges), ranges)]
    while pending:
        ceiling, ranges = pending.pop()
        if ceiling <= best_score:
            continue
        edge = np.argmax(ranges[1] - ranges[0])
        if ranges[0, edge] == ranges[1, edge]:
            best, best_score = ranges[0], ceiling
            continue
        lower, upper = ranges.copy(), ranges.copy()
        lower[1, edge] = (ranges[0, edge] + ranges[1, edge]) // 2
        upper[0, edge] = lower[1, edge] + 1
        first, second = (_ceiling(boxes, lower), lower), (_ceiling(boxes, upper), upper)
        pending.extend([first, second] if first[0] <= second[0] else [second, first])  # the better is tried first
    return best
