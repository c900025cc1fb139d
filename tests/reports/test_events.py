import numpy as np
import pytest

import uuct_sim
from tests.annotation.drawn import apart, label, row
from uuct_sim.reports.events import find_events
from uuct_sim.storage import files, tables

both_kinds = pytest.mark.parametrize("has_ids", [True, False], ids=["ids", "contours"])
TARGET = row(1, 4, 100)


@pytest.fixture
def events(tmp_path):
    """Of drawn frames, by way of the label files."""

    def find(frames, has_ids=True):
        rows = [tables.label_rows(index, labels) for index, labels in enumerate(label(frames, has_ids))]
        for name in (files.TARGET, files.GROUPS, files.PEOPLE):
            (tmp_path / name).write_text(tables.HEADERS[name] + "".join(frame[name] for frame in rows))
        groups, people = (tables.read_boxes(tmp_path / name) for name in (files.GROUPS, files.PEOPLE))
        return find_events(tables.read_target(tmp_path / files.TARGET, len(frames)), groups, people, 30, has_ids)

    return find


def kinds(events):
    return [(event.kind, event.of_target) for event in events]


@both_kinds
def test_a_split_and_a_merge_are_in_the_frames_where_the_gap_passes_its_limits(events, has_ids):
    gaps = [*range(12, 150, 5), *[150] * 20, *range(147, 10, -5), *[10] * 20]
    split, merge = events(apart(gaps), has_ids)
    people = 3 if has_ids else None
    assert split == (gaps.index(92), gaps.index(92), "split", True, 1, 2, people)
    assert merge == (gaps.index(57, 40), gaps.index(57, 40), "merge", True, 1, 2, people)


@both_kinds
def test_entering_and_leaving_the_view_are_not_events(events, has_ids):
    places = [*range(950, 700, -10), *range(700, 960, 10)]
    assert events([TARGET | row(11, 3, x) for x in places * 2], has_ids) == []


@both_kinds
def test_one_group_leaving_as_another_enters_is_not_an_event(events, has_ids):
    assert events([TARGET | row(11, 3, 860)] * 20 + [TARGET | row(21, 3, 500, 370)] * 20, has_ids) == []


@both_kinds
def test_strangers_who_walk_in_and_join_merge_without_a_split(events, has_ids):
    found = events([TARGET | row(11, 3, x) for x in range(950, 100, -10)], has_ids)
    assert kinds(found) == [("merge", True)]


@both_kinds
def test_other_groups_split_and_merge_without_the_target(events, has_ids):
    places = [*range(530, 700, 5), *range(700, 530, -5)]
    found = events([row(1, 6, 50) | row(11, 2, 500) | row(21, 2, x) for x in places], has_ids)
    assert kinds(found) == [("split", False), ("merge", False)]


@both_kinds
def test_absences_run_from_their_first_frame_to_their_last(events, has_ids):
    found = events([{}] * 2 + [TARGET] * 5 + [{}] + [TARGET] * 5 + [{}] * 3, has_ids)
    assert [event[:3] for event in found] == [(0, 1, "absence"), (7, 7, "absence"), (13, 15, "absence")]
    assert [event[:3] for event in events([{}] * 4, has_ids)] == [(0, 3, "absence")]


def test_somebody_hidden_through_a_split_and_a_merge_adds_no_event(events):
    frames = apart([*range(12, 150, 5), *range(147, 10, -5), *[10] * 20])
    for hidden in (*range(14, 20), *range(43, 52)):
        del frames[hidden][12]
    assert [(event.kind, event.people) for event in events(frames)] == [("split", 2), ("merge", 2)]


def test_a_part_that_comes_back_from_out_of_view_merges(events):
    frames = apart([*range(12, 150, 5), *[150] * 20]) + [TARGET] * 30 + apart([20] * 20)
    assert [(event.kind, event.first) for event in events(frames)] == [("split", 16), ("merge", 78)]


@both_kinds
@pytest.mark.parametrize("seed", range(3))
def test_events_account_for_every_change_in_the_number_of_groups(events, has_ids, seed):
    random = np.random.default_rng(seed)
    places = [np.interp(range(240), range(0, 241, 40), random.uniform(20, 850, 7)).astype(int) for _ in range(3)]
    frames = [row(1, 3, a, 60) | row(11, 2, b, 100) | row(21, 2, c, 140) for a, b, c in zip(*places, strict=True)]
    changes = np.zeros(len(frames), int)
    for event in events(frames, has_ids):
        changes[event.first] += {"split": 1, "merge": -1}[event.kind]
    assert changes.any()
    assert changes[1:].tolist() == np.diff([len(labels.groups) for labels in label(frames, has_ids)]).tolist()


@pytest.mark.slow
@pytest.mark.parametrize("ids", ["each", "shared"])
@pytest.mark.parametrize(("level", "script"), [("split-merge", ["split", "merge"]), ("split-leave", ["split"])])
def test_events_follow_a_levels_script(tmp_path, level, script, ids):
    small = {"size": (400, 226), "people": 14, "overrides": {"crowd.ids": ids, "camera.fps": 10}}
    sequence = uuct_sim.capture(level, tmp_path, seed=1, layers="seg", progress=False, **small)
    found = find_events(sequence.boxes(), sequence.groups(), sequence.people(), 10, ids == "each")
    assert [event.kind for event in found if event.of_target] == script
    assert [event for event in found if event.kind == "merge" and not event.of_target] == []
    starts = {entry["do"]: entry["at"] for entry in sequence.info.level["crowd"]["timeline"]}
    # Parts move at 0.75 m/s, over up to 10 m.
    assert all(0 < event.first / 10 - starts[event.kind] < 14 for event in found if event.of_target)
    assert sequence.groups().query(f"frame == {len(sequence) - 1}")["target"].tolist() == [1]
