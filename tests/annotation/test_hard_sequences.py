from itertools import groupby

import numpy as np
import pytest

from annotation import find_people
from tests.annotation.drawn import around, draw, group_counts, label, label_masks, row

both_kinds = pytest.mark.parametrize("has_ids", [True, False], ids=["ids", "contours"])


def block(first_id, columns, rows, x, y):
    return {first_id + n: (x + 22 * (n % columns), y + 38 * (n // columns)) for n in range(columns * rows)}


def tight(mask):
    return tuple(find_people((mask > 0).view(np.uint8)).boxes[0]) if mask.any() else None


@both_kinds
@pytest.mark.parametrize("bars", [np.s_[:, ::17], np.s_[::23]], ids=["poles", "rails"])
def test_a_group_stays_whole_behind_poles(has_ids, bars):
    masks = [draw(row(1, 5, 50 + 3 * n, 100 + n, step=36)) for n in range(100)]
    for mask in masks:
        mask[bars] = 0
    assert [frame.target for frame in label_masks(masks, has_ids)] == [tight(mask) for mask in masks]


@both_kinds
def test_a_brief_stray_stays_in_the_box(has_ids):
    frames = [row(1, 4, 100) | {5: (152 + gap, 100)} for gap in [10, 40, 70, 95, 100, 95, 70, 40, *[10] * 20]]
    assert [frame.target for frame in label(frames, has_ids)] == [around(people) for people in frames]


def test_the_target_outlasts_a_larger_group_that_passes_through():
    target = row(1, 3, 400, 150)
    labels = label([target | block(11, 4, 3, x, 110) for x in range(-100, 900, 5)])
    assert labels[0].target == labels[-30].target == around(target)
    assert [count for count, _ in groupby(group_counts(labels))] == [1, 2, 1, 2]


@both_kinds
def test_a_larger_group_that_stops_short_is_not_taken(has_ids):
    target = row(1, 3, 400, 150)
    frames = [target | block(11, 4, 3, min(x, 255), 110) for x in range(-100, 500, 5)]
    assert {frame.target for frame in label(frames, has_ids)} == {around(target)}


def test_a_crowd_stays_one_group_as_it_passes_behind_a_building():
    masks = [draw(block(1, 14, 2, x, 100)) for x in range(10, 590, 4)]
    for mask in masks:
        mask[:, 350:520] = 0
    labels = label_masks(masks)
    assert set(group_counts(labels)) == {1}
    assert [frame.target for frame in labels] == [tight(mask) for mask in masks]
    assert not labels[-1].part_rejoined


@both_kinds
def test_the_target_leaves_and_returns_while_a_larger_group_stays(has_ids):
    places = [*range(700, 1000, 6), *range(1000, 700, -6)]
    targets = [block(1, 3, 2, x, 200 + n // 2) for n, x in enumerate(places)]
    labels = label([target | block(11, 5, 3, 50, 50) for target in targets], has_ids, target=(710, 210))
    assert [frame.target for frame in labels] == [tight(draw(target)) for target in targets]
    assert None in [frame.target for frame in labels]


def test_specks_all_over_the_image_change_nothing():
    rng, masks = np.random.default_rng(0), []
    for n in range(60):
        mask, crowd = np.zeros((400, 900), np.uint16), draw(block(1, 4, 2, 300 + n, 150))
        mask[rng.integers(0, 8) :: 45, rng.integers(0, 45) :: 45] = 1
        mask[110:260, 260 + n : 420 + n] = 0
        masks.append((mask | crowd, tight(crowd)))
    labels = label_masks([mask for mask, _ in masks], has_ids=False)
    assert [[group.box for group in frame.groups] for frame in labels] == [[box] for _, box in masks]


@both_kinds
def test_two_thousand_people_split_and_merge(has_ids):
    def scene(gap):
        return draw(block(1, 48, 25, 10, 10) | block(1201, 32, 25, 1054 + gap, 10), (1000, 2000))

    labels = label_masks([scene(gap) for gap in [20, 50, 80, *[110] * 17, 80, 50]], has_ids)
    assert group_counts(labels) == [1] * 3 + [2] * 18 + [1]
    assert (labels[10].target, labels[10].groups[0].members) == ((10, 10, 1054, 952), 1200)
    assert labels[-1].part_rejoined
