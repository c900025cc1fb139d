"""The member tracker after its detector, on people whose boxes are made up. None of this needs torch."""

import cv2
import numpy as np
import pytest

from annotation import Rule, Sightings, iou, label_frames
from tests.trackers.scenes import texture
from uuct_sim.trackers.members.camera import CameraMotion, carried
from uuct_sim.trackers.members.group import Group
from uuct_sim.trackers.members.people import People, around, from_edges, to_edges
from uuct_sim.trackers.patches import Pyramid

FPS, SIDE, SHAPE = 10, 40, (2000, 3000)
EAST, SOUTH = np.array([1, 0, 1, 0]), np.array([0, 1, 0, 1])


def party(left, top, columns, rows):
    corners = [(left + 26 * column, top + 30 * row) for column in range(columns) for row in range(rows)]
    return np.array([[x, y, x + 16, y + SIDE] for x, y in corners], float)


def follow(frames, members, rule=None, hidden=lambda frame, boxes: False, shake=0, alike=False, seed=0):
    """`frames` holds everybody's box on the ground, the `members` first. Returns the answers, on the ground too."""
    random = np.random.default_rng(seed)
    looks = random.normal(size=(len(frames[0]), 16)) * (not alike) + 0.3
    offsets, answers = np.tile(random.normal(0, shake, (len(frames), 2)), 2), []
    for frame, boxes in enumerate(frames):
        seen = looks + random.normal(0, 0.1, looks.shape) * np.linalg.norm(looks, axis=1, keepdims=True) / 2
        seen /= np.linalg.norm(seen, axis=1, keepdims=True)
        people = People(boxes + offsets[frame] + random.normal(0, 0.3, boxes.shape), np.full(len(boxes), 0.8), seen)
        people = people.only(random.permutation(np.flatnonzero(~np.broadcast_to(hidden(frame, boxes), len(boxes)))))
        if frame == 0:
            group = Group(people, around(boxes[:members]) + offsets[0], SIDE, SHAPE, rule or Rule(), 0.4, FPS)
        else:
            homography = np.eye(3)
            homography[:2, 2] = (offsets[frame] - offsets[frame - 1])[:2]
            group.advance(people, homography, SIDE)
        answers.append(group.box - offsets[frame])
    return np.array(answers)


def split_and_merge():
    larger, smaller = party(200, 300, 3, 3), party(200, 390, 3, 2)
    apart = np.interp(range(160), [10, 70, 90, 150], [0, 190, 190, 0])
    return [np.vstack([larger, smaller + gap * SOUTH]) + 4 * frame * EAST for frame, gap in enumerate(apart)]


@pytest.mark.parametrize("rule", [Rule(), Rule("balanced"), Rule(split_gap=2.1, merge_gap=1.4)])
def test_the_box_is_the_ground_truths_through_a_split_and_a_merge_under_a_shaking_camera(rule):
    frames = split_and_merge()
    tables = [np.column_stack([range(1, 16), boxes.round(), np.ones((15, 2))]).astype(np.int32) for boxes in frames]
    labels = label_frames(list(map(Sightings, tables)), SHAPE, FPS, has_ids=True, rule=rule)
    truth = np.array([one.target for one in labels])
    assert truth[80, 3] < 410 and truth[-1, 3] > 420
    overlaps = iou(follow(frames, 15, rule, shake=30), truth)
    assert (overlaps < 0.8).sum() <= 2 and np.median(overlaps) > 0.95


@pytest.mark.parametrize("alike", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_outsiders_who_cross_the_group_never_enter_its_box(alike, seed):
    members, crossing = party(200, 300, 4, 4), party(413, 60, 2, 2)
    frames = [np.vstack([members + 3 * frame * EAST, crossing + 4 * frame * SOUTH]) for frame in range(130)]
    truth = [around(boxes[:16]) for boxes in frames]
    assert iou(follow(frames, 16, alike=alike, seed=seed), truth).min() > 0.9


def test_a_party_that_keeps_step_beside_the_group_stays_outside():
    everybody = np.vstack([party(200, 300, 4, 3), party(200, 420, 4, 3)])
    frames = [everybody + 4 * frame * EAST for frame in range(200)]
    assert iou(follow(frames, 12)[-1], around(frames[-1][:12])) > 0.9


def test_members_are_known_again_after_a_long_time_behind_something():
    frames = [party(200, 300, 3, 3) + 5 * frame * EAST for frame in range(130)]
    answers = follow(frames, 9, hidden=lambda frame, boxes: (boxes[:, 0] > 350) & (boxes[:, 0] < 680))
    assert iou(answers[40], around(frames[40])) > 0.7  # carried on, unseen
    assert iou(answers[100:], [around(boxes) for boxes in frames[100:]]).min() > 0.9


def test_somebody_hidden_in_the_first_frame_becomes_a_member():
    frames = [party(200, 300, 3, 3) + np.arange(9)[:, None] // 8 * min(frame, 30) * EAST for frame in range(50)]
    answers = follow(frames, 9, hidden=lambda frame, boxes: (np.arange(9) == 8) & (frame < 5))
    assert answers[-1] == pytest.approx(around(frames[-1]), abs=2)


def test_with_nobody_in_view_the_box_stays():
    box = party(200, 300, 1, 1)
    assert follow([box] * 5, 1, hidden=lambda frame, boxes: True).tolist() == box.tolist() * 5


def test_camera_motion_is_the_grounds_and_not_the_crowds():
    ground, crowd = texture(1, 640, 360, 10), texture(2, 400, 260, 5)
    true = np.vstack([cv2.getRotationMatrix2D((30, 400), 2, 1.02), [0, 0, 1]])
    before, after = ground.copy(), cv2.warpPerspective(ground, true, (640, 360), borderMode=cv2.BORDER_REFLECT)
    before[50:310, 120:520] = after[50:310, 120:520] = crowd
    found = CameraMotion(Pyramid(before)).advance(Pyramid(after), np.array([[120, 50, 520, 310]]))
    points = np.array([[100.0, 80], [500, 300]])
    assert carried(points, found) == pytest.approx(carried(points, true), abs=1)
    blank = Pyramid(np.zeros_like(ground))
    assert np.array_equal(CameraMotion(blank).advance(blank, np.zeros((0, 4))), np.eye(3))


def test_the_top_left_pixel_is_one_in_files_and_zero_in_memory():
    assert to_edges(np.array([1, 1, 1, 1])).tolist() == [0, 0, 1, 1]
    assert from_edges(np.array([0, 2, 1, 5])).tolist() == [1, 3, 1, 3]
