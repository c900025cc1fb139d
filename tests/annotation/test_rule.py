import numpy as np
import pytest

from annotation import Rule, label_frames
from tests.annotation.drawn import SHAPE, apart, around, draw, group_counts, label, label_masks, row

both_kinds = pytest.mark.parametrize("has_ids", [True, False], ids=["ids", "contours"])
LEFT = (100, 100, 152, 130)


def walk(*gaps, step=5):
    """Gaps that go from each one to the next."""
    path = [gaps[0]]
    for gap in gaps[1:]:
        path += range(path[-1], gap, step if gap > path[-1] else -step)[1:]
        path.append(gap)
    return path


@both_kinds
def test_principle_1_a_cluster_gets_one_box(has_ids):
    cluster = {1: (100, 100), 2: (106, 112), 3: (130, 95), 4: (150, 125), 5: (120, 150), 6: (85, 140)}
    assert [group.box for group in label([cluster], has_ids)[0].groups] == [(85, 95, 160, 180)]


@both_kinds
def test_principle_1_a_diagonal_gets_one_box(has_ids):
    diagonal = {n + 1: (20 + 50 * n, 10 + 60 * n) for n in range(6)}
    assert [group.box for group in label([diagonal], has_ids)[0].groups] == [(20, 10, 280, 340)]


@both_kinds
def test_principle_2_far_groups_are_boxed_apart_and_the_larger_is_the_target(has_ids):
    (frame,) = label([row(1, 3, 100) | row(4, 5, 600, 300) | {20: (400, 20)}], has_ids)
    assert frame.target == (600, 300, 666, 330)
    assert sorted(group.members for group in frame.groups) == [1, 3, 5]


@both_kinds
def test_the_target_may_be_chosen_by_a_point(has_ids):
    (frame,) = label([row(1, 3, 100) | row(4, 5, 600, 300)], has_ids, target=(180, 90))
    assert frame.target == (100, 100, 138, 130)


@both_kinds
@pytest.mark.parametrize(("gap", "groups"), [(90, 1), (91, 2)])
def test_up_to_three_sizes_join_in_the_first_frame(has_ids, gap, groups):
    assert group_counts(label(apart([gap]), has_ids)) == [groups]


@both_kinds
def test_groups_split_past_three_sizes_and_merge_under_two(has_ids):
    gaps = walk(30, 150, 30, step=1)
    labels = label(apart(gaps), has_ids)
    split, merge = gaps.index(91), len(gaps) - 1 - gaps[::-1].index(59)
    assert group_counts(labels) == [1] * split + [2] * (merge - split) + [1] * (len(gaps) - merge)
    assert [labels[n].target for n in (split - 1, split, merge - 1, merge)] == [
        (100, 100, 280, 130),
        LEFT,
        LEFT,
        (100, 100, 249, 130),
    ]
    assert (labels[merge - 1].part_rejoined, labels[merge].part_rejoined) == (False, True)


def test_the_gaps_can_be_changed():
    assert group_counts(label(apart([60] + [100] * 20), split_gap=4)) == [1] * 21
    assert group_counts(label(apart([100] + [70] * 20), merge_gap=2.5)) == [2] + [1] * 20


@both_kinds
@pytest.mark.parametrize(("frames", "counts"), [(15, False), (16, True)])
def test_a_split_undone_within_half_a_second_did_not_happen(has_ids, frames, counts):
    labels = label(apart([55] * 5 + [95] * frames + [55] * 20), has_ids)
    assert group_counts(labels) == [1] * 5 + [1 + counts] * frames + [1] * 20
    assert labels[-1].part_rejoined == counts


@both_kinds
@pytest.mark.parametrize(("frames", "counts"), [(15, False), (16, True)])
def test_a_merge_undone_within_half_a_second_did_not_happen(has_ids, frames, counts):
    labels = label(apart([95] * 5 + [55] * frames + [95] * 20), has_ids)
    assert group_counts(labels) == [2] * 5 + [2 - counts] * frames + [2] * 20


@both_kinds
def test_a_gap_that_hovers_at_the_threshold_splits_once(has_ids):
    assert group_counts(label(apart([88, 92] * 30), has_ids)) == [1] + [2] * 59


@both_kinds
def test_group_numbers_last_until_a_merge(has_ids):
    labels = label(apart(walk(150, 30, 150, step=2)), has_ids)
    history = [tuple(group.number for group in frame.groups) for frame in labels]
    assert list(dict.fromkeys(history)) == [(1, 2), (1,), (1, 3)]


def test_the_target_follows_its_first_members_not_the_larger_part():
    labels = label(apart(walk(200, 20, 200), right=9), target=(100, 100))
    assert labels[len(labels) // 2].target == (100, 100, 294, 130)
    assert labels[-1].target == LEFT


@pytest.mark.parametrize(("left_id", "follows_left"), [(1, True), (21, False)])
def test_an_even_split_follows_the_lowest_id(left_id, follows_left):
    labels = label(apart(walk(20, 200), left=row(left_id, 4, 100), right=4))
    assert (labels[-1].target == LEFT) == follows_left


def test_a_tie_of_first_members_goes_to_the_larger_part():
    def scene(gap, newcomer_y):
        return row(1, 2, 100) | row(3, 2, 124 + gap) | {9: (124 + gap, newcomer_y)}

    frames = [scene(10, y) for y in walk(300, 135)] + [scene(gap, 135) for gap in walk(10, 200)]
    assert label(frames)[-1].target == (324, 100, 348, 165)


def test_without_ids_the_target_follows_more_people_not_more_pixels():
    def scene(gap):
        near = {n: (100 + 30 * n, 200, 20, 60) for n in (1, 2, 3)}
        return near | row(11, 6, 210 + gap, 200)

    assert label([scene(gap) for gap in walk(20, 330)], has_ids=False)[-1].target == (540, 200, 620, 230)


@both_kinds
def test_the_target_never_jumps_to_a_larger_group(has_ids):
    frames = [row(1, 4, 100)] * 5 + [row(1, 4, 100) | row(11, 12, 500)] * 30
    assert {frame.target for frame in label(frames, has_ids)} == {LEFT}


def test_bystanders_never_join_the_target():
    labels = label(apart(walk(200, 4), right=9), bystanders=tuple(range(11, 20)))
    assert {frame.target for frame in labels} == {LEFT}
    assert set(group_counts(labels)) == {2}


def test_hidden_people_hold_their_group_together_and_are_not_drawn():
    line = row(1, 9, 100, step=40)
    ends = {person: line[person] for person in (1, 2, 8)}
    labels = label([line] * 3 + [ends] * 40)
    assert set(group_counts(labels)) == {1}
    assert (labels[-1].target, labels[-1].groups[0].members) == ((100, 100, 390, 130), 3)


def test_hidden_people_move_between_their_sightings():
    def scene(shift, middle):
        line = row(1, 3, 100 + shift, step=80)
        return line if middle else {1: line[1], 3: line[3]}

    shifts = range(0, 400, 5)
    assert set(group_counts(label([scene(shift, shift in (0, 395)) for shift in shifts]))) == {1}


def test_hidden_people_never_merge_groups():
    visible = row(1, 4, 100)
    frames = [visible | {5: (200, 100)} | row(11, 3, 400)] + [visible | row(11, 3, x) for x in walk(400, 230)]
    assert set(group_counts(label(frames + frames[-1:] * 30))) == {2}


def test_hidden_people_count_in_a_split():
    hiding = {1: (142, 100)}
    frames = apart([20]) + apart(walk(20, 200), left=hiding)
    assert label(frames)[-1].target == (142, 100, 152, 130)


@both_kinds
def test_the_target_is_absent_while_unseen_and_then_resumes(has_ids):
    others = row(11, 2, 700, 300)
    labels = label([row(1, 4, 100) | others] * 5 + [others] * 40 + [row(1, 4, 130) | others] * 5, has_ids)
    assert [frame.target for frame in labels] == [LEFT] * 5 + [None] * 40 + [(130, 100, 182, 130)] * 5


@both_kinds
def test_a_group_that_appears_far_from_where_the_target_vanished_is_not_it(has_ids):
    labels = label([row(1, 4, 100)] * 5 + [{}] * 20 + [row(11, 4, 700, 300)] * 5, has_ids)
    assert [frame.target for frame in labels[5:]] == [None] * 25


def test_without_ids_a_crowd_that_walks_back_in_resumes_with_its_first_person():
    def line(x):  # the one who leads is furthest from where the last one left
        return {n + 1: (x + 12 * n, 20 + 70 * n) for n in range(5)}

    frames = [{1: (x, 20)} for x in range(10, -20, -2)] + [line(x) for x in range(-70, 10, 2)]
    expected = [around(people) if draw(people).any() else None for people in frames]
    assert [frame.target for frame in label(frames, has_ids=False)] == expected


def test_without_ids_a_far_newcomer_is_not_the_target_for_joining_a_group_that_is_near():
    waiting = row(11, 3, 260)
    frames = [row(1, 4, 100) | waiting] * 5 + [waiting] * 5 + [waiting | {20: (x, 100)} for x in range(400, 338, -2)]
    assert {frame.target for frame in label(frames, has_ids=False)[5:]} == {None}


@both_kinds
def test_a_group_stays_whole_as_it_leaves_by_an_edge(has_ids):
    frames = [row(1, 4, 100, y, step=60) for y in range(340, 400)]
    assert [frame.target for frame in label(frames, has_ids)] == [around(people) for people in frames]


@both_kinds
def test_gaps_follow_a_tenfold_zoom(has_ids):
    def scene(size):
        width = round(size / 3)
        return {n + 1: (round(10 + x * size), 50, width, round(size)) for n, x in enumerate((0, 0.6, 2.6, 7))}

    assert set(group_counts(label([scene(size) for size in np.geomspace(110, 11, 90)], has_ids))) == {2}


@both_kinds
def test_a_part_leaves_the_view_only_through_its_edge(has_ids):
    assert label(apart(walk(20, 800) + [800] * 16), has_ids)[-1].part_left_view
    assert not label(apart(walk(20, 300)) + [row(1, 4, 100)] * 30, has_ids)[-1].part_left_view


@both_kinds
@pytest.mark.parametrize(("staying", "leaving", "counts"), [(4, 1, False), (9, 2, False), (8, 2, True)])
def test_a_part_needs_two_people_and_a_fifth_of_the_target(has_ids, staying, leaving, counts):
    frames = apart(walk(20, 200, 20), left=row(21, staying, 156 - 14 * staying), right=leaving)
    assert label(frames, has_ids)[-1].part_rejoined == counts


@both_kinds
@pytest.mark.parametrize("seed", range(4))
def test_mirroring_shifting_and_renumbering_change_only_the_same_in_the_boxes(has_ids, seed):
    rng, masks = np.random.default_rng(seed), []
    party = np.repeat([0, 1, 2], [9, 5, 2])
    offsets, headings = (
        rng.uniform(-30, 30, (16, 2)),
        rng.uniform(0.7, 1, (3, 2)) * [(60, 40), (-300, 90), (330, -90)],
    )
    for time in np.linspace(0, 2 * np.pi, 120):
        places = ((400, 170) + offsets + headings[party] * np.sin(time)).astype(int)
        masks.append(draw({n + 1: tuple(place) for n, place in enumerate(places)}))
    numbers = np.append(0, rng.permutation(900)[:16] + 1).astype(np.uint16)
    changed = [numbers[np.roll(mask[:, ::-1], (7, -11), axis=(0, 1))] for mask in masks]

    original, width = label_masks(masks, has_ids), SHAPE[1]
    assert len(set(group_counts(original))) > 1
    assert [frame.target for frame in label_masks(changed, has_ids)] == [
        (width - box.right - 11, box.top + 7, width - box.left - 11, box.bottom + 7)
        for box in (frame.target for frame in original)
    ]


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="merge gap"):
        Rule(split_gap=1.5)
    with pytest.raises(TypeError, match="read twice"):
        next(label_frames(iter([]), SHAPE, 30, has_ids=True))
