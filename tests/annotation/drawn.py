"""Masks drawn from rectangles. A person is 10 x 30 pixels, so one person size is 30."""

import numpy as np

from annotation import Box, Rule, find_contours, find_people, label_frames

SHAPE = (400, 900)
FPS = 30


def row(first_id, count, x, y=100, step=14):
    return {first_id + n: (x + n * step, y) for n in range(count)}


def draw(people, shape=SHAPE):
    """`people` maps ids to (x, y), or to (x, y, width, height)."""
    mask = np.zeros(shape, np.uint16)
    for person, place in people.items():
        x, y, width, height = (*place, 10, 30)[:4]
        mask[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)] = person
    return mask


def label_masks(masks, has_ids=True, **rule):
    sightings = [(find_people if has_ids else find_contours)(mask) for mask in masks]
    return list(label_frames(sightings, masks[0].shape, FPS, has_ids=has_ids, rule=Rule(**rule)))


def label(frames, has_ids=True, **rule):
    return label_masks([draw(people) for people in frames], has_ids, **rule)


def around(people):
    return Box(*find_people((draw(people) > 0).astype(np.uint8)).boxes[0].tolist())


def apart(gaps, left=None, right=3):
    """Frames of four people at x = 100..152, and `right` more at each gap in pixels from them."""
    return [(left or row(1, 4, 100)) | row(11, right, 152 + gap) for gap in gaps]


def group_counts(labels):
    return [len(frame.groups) for frame in labels]
