"""COCO's run-length masks, for the people and groups of a frame."""

import cv2
import numpy as np

from annotation import find_people
from uuct_sim.compiled import Array, kernel


@kernel
def _runs(labels: Array, owners: Array, owner: int, box: Array) -> Array:
    """Lengths down the columns: first of pixels outside the mask, then inside it, and so on."""
    height, width = labels.shape
    left, top, right, bottom = box
    runs, count, end = np.empty((right - left) * (bottom - top + 1) + 2, np.int64), 0, 0
    for x in range(left, right):
        for y in range(top, bottom):
            if owners[labels[y, x]] == owner:
                place = x * height + y
                if count == 0 or place > end:
                    runs[count], runs[count + 1] = place - end, 0
                    count += 2
                runs[count - 1] += 1
                end = place + 1
    runs[count] = height * width - end
    return runs[: count + (end < height * width)]


@kernel
def _compress(runs: Array) -> Array:
    """From the fourth on, each less the one two before it; five bits a character, and a sixth if more follow."""
    text, length = np.empty(7 * len(runs), np.uint8), 0
    for number in range(len(runs)):
        value, more = runs[number] - (runs[number - 2] if number > 2 else 0), True
        while more:
            bits, value = value & 31, value >> 5
            more = value != (-1 if bits & 16 else 0)
            text[length] = 48 + bits + 32 * more
            length += 1
    return text[:length]


def _counts(labels: Array, owners: Array, owner: int, box: Array) -> str:
    """The mask of the labels that `owners` gives to `owner`. All of it lies in `box`."""
    return _compress(_runs(labels, owners, owner, box)).tobytes().decode()


def frame_masks(mask: Array, has_ids: bool, people: Array) -> tuple[list[str], dict[int, str]] | None:
    """The `counts` of each person, and of each group by its number; None if the rows do not describe the mask.

    `people` has rows of id, left, top, right, bottom, pixels and group.
    """
    labels = mask if has_ids else cv2.connectedComponents((mask != 0).view(np.uint8), connectivity=8)[1]
    seen = find_people(labels)
    measured = np.column_stack([seen.ids * has_ids, seen.boxes, seen.pixels]).tolist()
    stated = np.column_stack([people[:, 0] * has_ids, people[:, 1:6]]).tolist()
    label_of = dict(zip(map(tuple, measured), seen.ids.tolist(), strict=True))  # no two contours have one box
    found = [label_of.get(tuple(row), 0) for row in stated]
    if 0 in found or len(set(found)) != len(found) or (has_ids and len(found) != len(seen)):
        return None

    boxes, numbers = np.ascontiguousarray(people[:, 1:5]), people[:, 6]
    themselves = np.arange(seen.ids.max(initial=0) + 1)
    group_of = np.full_like(themselves, -1)
    group_of[found] = numbers
    groups = {}
    for number in set(numbers.tolist()):
        members = boxes[numbers == number]
        groups[number] = _counts(labels, group_of, number, np.r_[members[:, :2].min(0), members[:, 2:].max(0)])
    return [_counts(labels, themselves, label, box) for label, box in zip(found, boxes, strict=True)], groups
