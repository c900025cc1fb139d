import numpy as np
import pandas as pd
import pytest

from tests.airsim.served import OWNED, capture, intercept, once_started, record, serving, tamper, target_is_whole
from uuct_sim import UuctError

WHOLE = {"level": "split-merge", "size": (384, 216), "people": None}


@pytest.mark.parametrize(
    ("seed", "more"),
    [(4, {}), (5, {"crowd.ids": "shared"}), (6, {"uav.flight": "real"})],
)
@pytest.mark.slow
def test_a_split_and_merge_is_followed_from_images_alone(tmp_path, seed, more):
    overrides = {"crowd.driver": "unreal"} | more
    with serving(overrides, seed=seed, **WHOLE) as server:
        calls = record(server)
        sequence = capture(server, tmp_path, overrides, seed=seed, frames=None, layers=["seg"], **WHOLE)
    assert {"CSMO", "MUMC"} <= set(sequence.info.attributes) <= {"CSMO", "MUMC", "SV"}
    assert target_is_whole(sequence)
    assert {arguments[0] for name, arguments in calls if "ObjectPose" in name} == {"SimpleFlight"}


@pytest.mark.parametrize("ids", ["each", "shared"])
def test_positions_and_stops_come_from_depth(tmp_path, ids):
    timeline = [{"at": 0, "do": "walk"}, {"at": 3, "do": "stop"}, {"at": 8, "do": "resume"}]
    overrides = OWNED | {"crowd.timeline": timeline, "crowd.ids": ids, "uav.jitter": 0.03}
    with serving(overrides | {"unreal.ground_z": 2.5}, size=(384, 216)) as server:
        sequence = capture(server, tmp_path, overrides, frames=270, size=(384, 216), layers=["seg"])
        truth = np.array(
            [list(server.api.world.people.pose_of(f"Person_{n}")["position"].values()) for n in range(1, 10)]
        )
    assert (sequence.info.attributes, sequence.info.positions) == (["MUMC", "CSSRM"], "depth")
    positions = pd.read_csv(tmp_path / "positions.csv")
    last = positions[positions["frame"] == 270][["x", "y", "z"]].to_numpy()
    errors = np.linalg.norm(last[:, None] - truth, axis=2)
    assert (errors.diagonal() if ids == "each" else errors.min(axis=0)).max() < 0.35
    assert np.abs(positions["z"] - 2.5).max() < 0.03


@pytest.mark.parametrize(
    "uav",
    [
        {"mode": "orbit", "altitude": 9},
        {"mode": "fixed", "altitude": 12},
        {"mode": "waypoints", "altitude": 12, "waypoints": [{"x": 150, "y": -90}, {"x": 170, "y": -90}]},
    ],
    ids=lambda uav: uav["mode"],
)
def test_a_crowd_far_from_the_origin_is_found_in_any_mode(tmp_path, uav):
    overrides = {"crowd.driver": "unreal", "uav": uav}
    with serving(overrides | {"unreal.origin": {"x": 160, "y": -105}}, size=(384, 216)) as server:
        sequence = capture(server, tmp_path, overrides, size=(384, 216), frames=20)
    assert target_is_whole(sequence)
    assert set(sequence.groups()["members"]) == {9}


@pytest.mark.parametrize("drops", [0, 1])
def test_the_map_is_loaded_first(tmp_path, drops):
    lost = ["simLoadLevel"] * drops

    def lose_the_request(name, arguments, real):
        if name in lost:
            raise ConnectionError(lost.pop())
        return real(name, arguments)

    with serving(OWNED) as server:
        intercept(server, lose_the_request)
        sequence = capture(server, tmp_path, {"unreal.map": "wander"}, level="unreal-example")
        assert server.api.world.map_name == "wander"
    red, green, _ = sequence.rgb(0).mean(axis=(0, 1))
    assert green > red + 3  # the park, where the first map is asphalt


def test_a_map_that_airsim_does_not_load_is_mentioned(tmp_path, caplog):
    with serving(OWNED) as server:
        capture(server, tmp_path, OWNED | {"unreal.map": "Plazza"})
    assert "did not load Plazza" in caplog.text


@pytest.mark.parametrize("early", [8, 2], ids=["a colour is ready", "more colours are needed"])
def test_someone_spawned_in_play_has_an_id_from_then_on(tmp_path, monkeypatch, early):
    monkeypatch.setattr("uuct_sim.simulators.airsim.unreal_crowd.SPARE_IDS", 1)
    with serving(OWNED) as server:
        tamper(server, "simListSceneObjects", lambda names, _: names if once_started(tmp_path)() else names[:early])
        sequence = capture(server, tmp_path, OWNED, frames=10)
    assert [person.name for person in sequence.info.people] == [f"Person_{n}" for n in range(1, 10)]
    assert sequence.ids(0).max() == early
    assert np.unique(sequence.ids(9)).tolist() == list(range(10))


@pytest.mark.parametrize(
    ("served", "asked", "message"),
    [
        ({}, {"unreal.actors": "Walker.*"}, "No actor matches 'Walker.*'.* Ground"),
        ({"overrides": OWNED | {"unreal.origin": {"x": 5000, "y": 0}}}, {}, "none colours a pixel within"),
        ({"mode": "ComputerVision"}, {}, "would never move"),
    ],
)
def test_what_cannot_work_is_named(tmp_path, served, asked, message):
    with serving(**{"overrides": OWNED} | served) as server, pytest.raises(UuctError, match=message):
        capture(server, tmp_path / "out", OWNED | asked)
    assert not (tmp_path / "out").exists()
