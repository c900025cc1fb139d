from itertools import combinations, product

import numpy as np
import pytest
from scipy import ndimage

from annotation import find_contours, find_people, iou
from annotation.boxes import near_pairs
from annotation.fit import balanced, cover
from annotation.roster import local_quartile
from tests.annotation.drawn import draw, label, label_masks, row


def random_boxes(rng, count, side):
    return np.array([np.sort([rng.choice(side + 1, 2, replace=False) for _ in "xy"]).T.ravel() for _ in range(count)])


def every_box(side):
    spans = list(combinations(range(side + 1), 2))
    return np.array([(left, top, right, bottom) for (left, right), (top, bottom) in product(spans, spans)])


def test_iou_of_known_boxes():
    assert iou((0, 0, 2, 2), [(1, 1, 3, 3), (2, 0, 4, 2), (0, 0, 2, 2), (0, 0, 0, 0)]).tolist() == [1 / 7, 0, 1, 0]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int32])
def test_people_match_scipy_on_random_masks(dtype):
    rng = np.random.default_rng(0)
    for _ in range(20):
        shape = rng.integers(1, 200, 2)
        mask = (rng.integers(1, rng.choice([3, 255]), shape) * (rng.random(shape) < rng.choice([0.01, 1]))).astype(
            dtype
        )
        seen, found = find_people(mask), ndimage.find_objects(mask)
        assert seen.ids.tolist() == [number for number, where in enumerate(found, 1) if where]
        assert seen.boxes.tolist() == [[x.start, y.start, x.stop, y.stop] for y, x in filter(None, found)]
        assert seen.pixels.tolist() == [(mask == number).sum() for number in seen.ids]


@pytest.mark.parametrize("mask", [np.full((2, 2), -1), np.zeros((2, 2, 3), np.uint8), np.zeros((2, 2))])
def test_what_is_not_a_mask_of_ids_is_refused(mask):
    with pytest.raises(ValueError, match="mask of ids"):
        find_people(mask)


def test_a_person_cut_by_a_pole_has_one_box_but_two_contours():
    mask = draw({7: (20, 40)})
    mask[:, 24:26] = 0
    assert find_people(mask).boxes.tolist() == [[20, 40, 30, 70]]
    assert find_contours(mask).boxes.tolist() == [[20, 40, 24, 70], [26, 40, 30, 70]]


def test_a_contour_counts_its_pixels_and_its_boundary():
    seen = find_contours(draw({1: (0, 0)}))
    assert (seen.pixels.tolist(), seen.outlines.tolist()) == ([300], [76])


@pytest.mark.parametrize(
    ("speck", "right_edge"),
    [((190, 110, 2, 2), 152), ((175, 110, 2, 2), 177), ((190, 110, 5, 1), 195)],
    ids=["far speck", "speck within a person size", "five pixels"],
)
def test_only_tiny_lonely_contours_are_specks(speck, right_edge):
    (frame,) = label([row(1, 4, 100) | {9: speck}], has_ids=False)
    assert [group.box for group in frame.groups] == [(100, 100, right_edge, 130)]


def test_one_pixel_with_an_id_counts():
    assert label([row(1, 4, 100) | {9: (190, 110, 1, 1)}])[0].target == (100, 100, 191, 130)


@pytest.mark.parametrize("has_ids", [True, False])
def test_empty_masks_have_no_target(has_ids):
    assert [frame.target for frame in label_masks([draw({})] * 3, has_ids)] == [None] * 3


def test_near_pairs_match_brute_force():
    rng = np.random.default_rng(1)
    for _ in range(30):
        boxes = random_boxes(rng, 25, 8) + np.tile(rng.integers(0, 60, (25, 2)), 2)
        sizes, expected = rng.uniform(1, 6, 25), {}
        for a, b in combinations(range(25), 2):
            gap = np.hypot(*np.maximum(boxes[a, :2] - boxes[b, 2:], boxes[b, :2] - boxes[a, 2:]).clip(0))
            if gap <= 3 * max(sizes[a], sizes[b]):
                expected[a, b] = gap / max(sizes[a], sizes[b])
        found = {(min(a, b), max(a, b)): gap for a, b, gap in zip(*near_pairs(boxes, sizes, 3), strict=True)}
        assert found == pytest.approx(expected)


@pytest.mark.parametrize("upper", [False, True])
def test_local_quartiles_match_sorting_each_neighbourhood(upper):
    rng = np.random.default_rng(4)
    boxes = random_boxes(rng, 80, 8) + np.tile(rng.integers(0, 70, (80, 2)), 2)
    values, usable, pairs = rng.integers(1, 30, 80) * 1.0, rng.random(80) < 0.6, near_pairs(boxes, np.ones(80), 6)
    near = np.eye(80, dtype=bool)
    near[pairs.first, pairs.second] = near[pairs.second, pairs.first] = True
    around = [sorted(values[rows & usable], reverse=upper) or [0] for rows in near]
    assert local_quartile(values, usable, pairs, upper).tolist() == [some[(len(some) - 1) // 4] for some in around]


def test_cover_maximises_every_iou_among_covering_boxes():
    rng, candidates = np.random.default_rng(2), every_box(9)
    for _ in range(100):
        members = random_boxes(rng, rng.integers(1, 6), 9)
        covers = ((candidates[:, None, :2] <= members[:, :2]) & (candidates[:, None, 2:] >= members[:, 2:])).all((1, 2))
        assert list(cover(members)) in candidates[covers].tolist()
        assert iou(cover(members), members).tolist() == iou(candidates[covers, None], members).max(axis=0).tolist()


def test_balanced_maximises_the_geometric_mean_among_all_boxes():
    rng, candidates, trimmed = np.random.default_rng(3), every_box(11), 0
    for _ in range(150):
        members = random_boxes(rng, rng.integers(1, 9), 11)
        best = iou(candidates[:, None], members).prod(axis=1).max()
        assert iou(balanced(members), members).prod() == pytest.approx(best, rel=1e-9)
        trimmed += balanced(members) != cover(members)
    assert trimmed > 50
