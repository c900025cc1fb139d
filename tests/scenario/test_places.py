from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from uuct_sim import UuctError, load_level
from uuct_sim.scenario import Scenario, routing
from uuct_sim.scenario.motion import as_rows
from uuct_sim.scenario.places.furnishing import PLACES
from uuct_sim.scenario.places.surroundings import Surroundings, large_ones


def walk(level, seconds):
    return np.array([state.walkers["place"] for state in Scenario(level).states(0, seconds * 30)])


def placed(kind, seed=0, **keys):
    overrides = {key.replace("__", "."): value for key, value in keys.items()}
    return load_level("jitter", seed=seed, overrides={"place.kind": kind, "duration": 50} | overrides)


def nearest_obstacle(level, places):
    """By plain geometry, apart from the product's own."""
    obstacles = Scenario(level)._surroundings.obstacles_near(places.ravel(), 1)
    local = (places.reshape(-1, 1) - obstacles["place"]) / obstacles["facing"]
    past_end, past_side = np.abs(local.real) - obstacles["half_length"], np.abs(local.imag) - obstacles["half_width"]
    return np.hypot(past_end.clip(0), past_side.clip(0)).min()


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2, 3))])
@pytest.mark.parametrize("kind", PLACES)
def test_a_crowd_gets_through_any_clutter_together_and_enters_nothing(kind, seed):
    heading = {"beach": 30, "street": 90 - 20 * seed}.get(kind, [0, 360])  # in the street, straight at the houses
    level = placed(kind, seed, place__clutter=2, crowd__heading=heading, crowd__meander=5)
    places = walk(level, 50)
    assert nearest_obstacle(level, places[::3]) > 0.39
    assert min(pdist(as_rows(frame)).min() for frame in places[::10]) > 0.5
    assert np.abs(np.diff(places, axis=0)).max() * 30 < 3.5
    assert abs(places[-1].mean() - places[0].mean()) > 30
    assert np.abs(places[-1] - places[-1].mean()).max() < 12


def test_a_crowd_too_large_for_the_street_starts_outside_the_houses():
    level = placed("street", crowd__people=600, duration=1)
    assert nearest_obstacle(level, walk(level, 1)[::10]) > 0.39


def test_a_crowd_stops_short_of_the_sea():
    level = placed("beach", crowd__heading=-90, crowd__meander=0, duration=25)
    assert walk(level, 25).imag.min() > -11


def test_a_path_leads_round_a_block_and_may_not_end_inside_one():
    blocks = large_ones(Surroundings(placed("street")).obstacles_near(np.array([15j]), 20))
    block = min(blocks["place"], key=lambda place: abs(place - 15j))
    ends = [{"x": block.real - 20, "y": block.imag + side * 16.5} for side in (-1, 1)]
    arrival = walk(placed("street", crowd__path=ends, crowd__people=8, duration=70), 70)[-1].mean()
    assert abs(arrival - complex(*ends[1].values())) < 5
    with pytest.raises(UuctError, match=r"crowd\.path\.1 lies inside a building"):
        Scenario(placed("street", crowd__path=[ends[0], {"x": block.real, "y": block.imag}]))


@pytest.mark.parametrize("kind", PLACES)
def test_footprints_never_overlap_and_follow_from_the_seed_alone(kind):
    near, far = np.array([0j, 40 + 30j]), np.array([500 - 300j])
    direct, roundabout = Surroundings(placed(kind, place__clutter=3)), Surroundings(placed(kind, place__clutter=3))
    roundabout.obstacles_near(far, 10)
    obstacles = direct.obstacles_near(near, 20)
    assert np.array_equal(obstacles, roundabout.obstacles_near(near, 20))
    assert not np.array_equal(obstacles, Surroundings(placed(kind, 1, place__clutter=3)).obstacles_near(near, 20))
    outline = np.array([1 + 1j, 1, 1 - 1j, -1j, -1 - 1j, -1, -1 + 1j, 1j])
    for index, one in enumerate(obstacles):
        corners = one["place"] + one["facing"] * (
            outline.real * one["half_length"] + 1j * outline.imag * one["half_width"]
        )
        assert routing.clearances(corners, np.delete(obstacles, index)).min() > 0


def test_the_uav_keeps_above_the_houses():
    states = Scenario(placed("street", uav__altitude=4, duration=5)).states(0, 150)
    assert max(state.camera.position[2] for state in states) < -PLACES["street"].tallest


def with_bystanders(seed, **entry):
    return load_level("jitter", seed=seed, people=20, overrides={"duration": 40, "bystanders": [entry]})


@pytest.mark.parametrize("seed", range(3))
def test_bystanders_cross_the_crowd_and_come_out_together(seed):
    places = walk(with_bystanders(seed, do="cross", parties=3, people=2), 45)
    from_crowd = np.abs(places[:, 20:] - places[:, :20].mean(axis=1, keepdims=True))
    assert from_crowd.min(axis=0).max() < 4
    assert from_crowd.max(axis=0).min() > 10
    assert np.abs(places[-1, 20::2] - places[-1, 21::2]).max() < 2.5
    assert min(pdist(as_rows(frame)).min() for frame in places[::5]) > 0.5


def test_standing_bystanders_face_each_other_along_the_crowd_s_way():
    states = list(Scenario(with_bystanders(1, do="stand", parties=4, people=3)).states(0, 1200))
    places = np.array([state.walkers["place"] for state in states])
    assert np.median(np.abs(places[-1, 20:] - places[0, 20:])) < 0.2
    assert np.abs(places[:, 20:] - places[:, :20].mean(axis=1, keepdims=True)).min(axis=0).max() < 19
    for first, second in combinations(states[0].walkers[20:23], 2):
        assert ((second["place"] - first["place"]) * np.exp(-1j * first["heading"])).real > 0


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"bystanders": [{}], "crowd.ids": "shared"}, "bystanders need crowd.ids"),
        ({"bystanders": [{"parties": 500, "people": 500}]}, "The limit is 5,000"),
        ({"bystanders": [{"lookalike": True, "uniform": "red"}]}, "bystanders.0: lookalike"),
        ({"light.time": 23}, "light.time: give an hour"),
        ({"light.time": "night"}, "light.time: give an hour"),
        ({"place.kind": "forest"}, "place.kind should be"),
    ],
)
def test_a_mistake_is_named(overrides, message):
    with pytest.raises(UuctError, match=message):
        load_level("follow", overrides=overrides)
