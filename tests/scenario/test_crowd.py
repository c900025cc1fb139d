import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial import cKDTree

from uuct_sim import load_level
from uuct_sim.scenario import Scenario


def play(timeline, seconds, seed=0, people=30, **crowd):
    """Places as [frame][person], complex."""
    settings = {"people": people, "timeline": timeline, "meander": 0} | crowd
    level = load_level("follow", seed=seed, overrides={"crowd": settings})
    return np.array([state.walkers["place"] for state in Scenario(level).states(0, seconds * 30)])


def at(seconds, do, **more):
    return {"at": seconds, "do": do, **more}


def speeds(places):
    return np.abs(np.diff(places, axis=0)) * 30


def points(places):
    return np.column_stack([places.real, places.imag])


def nearest(places):
    return np.array([cKDTree(points(frame)).query(points(frame), 2)[0][:, 1] for frame in places])


def party_sizes(frame, gap=3):
    return sorted(np.bincount(fcluster(linkage(points(frame)), gap, "distance"))[1:].tolist())


@pytest.mark.parametrize("spacing", [0.7, 0.95, 1.2])
def test_a_walking_crowd_keeps_its_spacing_while_neighbours_change(spacing):
    places = play([at(0, "walk")], 40, spacing=spacing, people=40)
    assert np.median(nearest(places[::30])) == pytest.approx(spacing, abs=0.1)
    assert party_sizes(places[-1], gap=2.2) == [40]
    first, last = (cKDTree(points(frame)).query(points(frame), 2)[1][:, 1] for frame in places[[0, -1]])
    assert (first != last).mean() > 0.5


@pytest.mark.parametrize("seed", range(3))
def test_nobody_passes_through_anybody_or_jumps(seed):
    timeline = [at(0, "jog"), at(3, "stop"), at(5, "wander", room=1.5, speed=1.6), at(12, "walk")]
    timeline += [at(14, "split", gap=3), at(22, "merge"), at(30, "disperse"), at(35, "resume")]
    places = play(timeline, 45, seed, people=60, spacing=0.7, meander=80)
    assert nearest(places).min() > 0.53
    assert speeds(places).max() < 4.5


def test_speeds_follow_the_timeline_and_differ_between_people():
    timeline = [at(0, "stand"), at(3, "walk", speed=1.1), at(12, "jog", speed=3), at(22, "stop"), at(32, "resume")]
    moving = speeds(play(timeline, 42))
    assert moving[[60, 330, 630, 930, 1230]].mean(axis=1) == pytest.approx([0, 1.1, 3, 0, 3], abs=0.15)
    assert moving[330].std() > 0.04
    assert np.median(moving[930]) < 0.01


@pytest.mark.parametrize(("side", "sign"), [("left", -1), ("right", 1)])
def test_a_split_opens_the_asked_gap_and_a_merge_closes_it(side, sign):
    places = play([at(1, "split", share=0.4, side=side, gap=9), at(26, "merge")], 50)
    assert party_sizes(places[750]) == [12, 18]
    sideways = np.sort(sign * places[750].imag)
    assert sideways[18] - sideways[17] == pytest.approx(9, abs=1.5)
    assert party_sizes(places[-1], gap=2.2) == [30]


def test_a_part_that_turns_away_disperses_while_the_crowd_stays_together():
    sizes = party_sizes(play([at(1, "split", share=0.4, turn=90), at(8, "disperse", distance=90)], 50)[-1])
    assert sizes[-1] == 18
    assert len(sizes) > 8


def test_wanderers_stay_in_their_room_at_speeds_of_their_own():
    places = play([at(0, "wander", room=3)], 40)
    assert np.abs(places - places.mean()).max() < np.sqrt(3 * 30 / np.pi) + 1.5
    assert speeds(places).sum(axis=0).min() / 30 > 6
    assert speeds(places).std(axis=1).mean() > 0.2


@pytest.mark.parametrize("loop", [False, True])
def test_a_path_is_followed_to_its_end_or_round_again(loop):
    corners = [5 + 5j, 25 + 5j, 25 + 20j]
    path = [{"x": corner.real, "y": corner.imag} for corner in corners]
    centres = play([], 50, people=10, path=path, loop=loop).mean(axis=1)
    assert abs(centres[0] - corners[0]) < 1
    assert all(np.abs(centres - corner).min() < 3 for corner in corners)
    assert np.abs(centres[-400:] - corners[0 if loop else -1]).min() < 3
    assert (abs(centres[-1] - centres[-30]) > 1) == loop


@pytest.mark.parametrize("people", [1, 2, 3])
def test_every_action_works_on_a_tiny_crowd(people):
    actions = ["split", "merge", "disperse", "stop", "wander", "split", "disperse", "merge", "jog"]
    places = play([at(n, do) for n, do in enumerate(actions)], 14, people=people)
    assert np.isfinite(places).all()
    assert speeds(places)[-1].mean() > 2


def test_states_do_not_depend_on_how_they_are_asked_for():
    scenario = Scenario(load_level("wander", people=9))
    whole = list(scenario.states(0, 90))
    for start, stop in ((60, 90), (10, 20), (20, 61)):
        for expected, state in zip(whole[start:stop], scenario.states(start, stop), strict=True):
            assert (state.walkers == expected.walkers).all()
            assert (state.camera.quaternion == expected.camera.quaternion).all()
