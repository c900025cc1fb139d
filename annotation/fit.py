"""Step 3 of the rule: the box that maximises its IoU with each member's box."""

import math

import numpy as np

from annotation.boxes import Array, Box, kernel

Edges = tuple[int, int, int, int]
_ROUNDING = 1e-9


def cover(boxes: Array) -> Box:
    """The tight box. Any other that covers them all has the same intersections and a larger union."""
    lefts, tops, rights, bottoms = boxes.T.tolist()
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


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
def _sides(member: Array, box: Edges, axis: int) -> tuple[int, int, int, int]:
    """The overlap along `axis`; the box's side and the overlap across it; and the area of the union."""
    other = 1 - axis
    along = min(box[axis + 2], member[axis + 2]) - max(box[axis], member[axis])
    across = min(box[other + 2], member[other + 2]) - max(box[other], member[other])
    areas = (box[2] - box[0]) * (box[3] - box[1]) + (member[2] - member[0]) * (member[3] - member[1])
    return along, box[other + 2] - box[other], across, areas - along * across


@kernel
def _is_on_a_slope(boxes: Array, ranges: Array) -> bool:
    """Whether moving one edge by a pixel improves every box within `ranges`, so that none of them is the best.

    A step changes the log of an intersection or a union by about its share of it. Each share is bounded from the
    smallest and the largest box.
    """
    smallest = (ranges[1, 0], ranges[1, 1], ranges[0, 2], ranges[0, 3])
    largest = (ranges[0, 0], ranges[0, 1], ranges[1, 2], ranges[1, 3])
    for edge in range(4):
        outwards, growing, shrinking = 1 if edge >= 2 else -1, 0.0, 0.0  # the least that either step gains
        for member in boxes:
            least_overlap, least_side, least_across, least_union = _sides(member, smallest, edge % 2)
            most_overlap, most_side, most_across, most_union = _sides(member, largest, edge % 2)
            if outwards * (member[edge] - largest[edge]) > 0:  # growing takes in more of this member
                growing += 1 / (most_overlap + 1) - (most_side - most_across) / least_union
            else:
                growing -= most_side / least_union
            if outwards * (member[edge] - smallest[edge]) >= 0:  # shrinking may cut it
                loss = 1 / (least_overlap - 1) if least_overlap > 1 else math.inf
                shrinking += (least_side - least_across) / most_union - loss
            else:
                shrinking += least_side / most_union
        if max(growing, shrinking) > _ROUNDING:
            return True
    return False


@kernel
def _search(boxes: Array, ranges: Array) -> Array:
    best, best_score = ranges[0], -math.inf
    pending = [(_ceiling(boxes, ranges), ranges)]
    while pending:
        ceiling, ranges = pending.pop()
        if ceiling <= best_score or _is_on_a_slope(boxes, ranges):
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
