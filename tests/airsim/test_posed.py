import msgpack
import numpy as np
import pytest

from annotation import iou
from tests.airsim.served import POSED, capture, heights, record, serving, tamper
from tests.helpers import WIRE, form, recorded
from uuct_sim import UuctError
from uuct_sim.simulators.airsim.rpc import Client

ELSEWHERE = {"origin": {"x": 40, "y": -25}, "ground_z": 1.25, "pivot_height": 0.9, "facing": 90}


@pytest.mark.parametrize(
    ("overrides", "size"),
    [(POSED, (240, 136)), (POSED | {"unreal": ELSEWHERE}, (136, 240)), (POSED | {"crowd.ids": "shared"}, (240, 136))],
    ids=["plain", "portrait, with other origins", "shared colour"],
)
def test_a_served_level_gives_what_the_built_in_simulator_gives(tmp_path, overrides, size):
    with serving(overrides, size=size) as server:
        served = capture(server, tmp_path / "served", overrides, frames=60, size=size)
    direct = capture(None, tmp_path / "direct", overrides, frames=60, size=size)
    assert iou(served.boxes(), direct.boxes()).mean() > 0.99
    assert (served.info.attributes, served.info.people) == (direct.info.attributes, direct.info.people)
    assert served.info.intrinsics == direct.info.intrinsics
    for index in (0, 31, 59):
        same = served.ids(index) == direct.ids(index)
        assert (~same).sum() <= 0.01 * np.count_nonzero(direct.ids(index))
        assert np.abs(served.rgb(index).astype(int) - direct.rgb(index)).mean() < 0.5
        as_16_bit_floats = np.isclose(served.depth(index), direct.depth(index), rtol=2**-11, atol=0.016)
        assert as_16_bit_floats[same].mean() > 0.999
        ground = heights(served, index)[served.ids(index) == 0]
        assert np.nanmax(np.abs(ground - served.info.level["unreal"]["ground_z"])) < 0.03


@pytest.mark.parametrize(("ground_z", "pivot_height"), [(1.4, 0), (0, 0.9), (-0.6, -0.25)])
def test_people_neither_float_nor_sink_though_the_level_is_wrong(tmp_path, ground_z, pivot_height):
    with serving(POSED | {"unreal": {"ground_z": ground_z, "pivot_height": pivot_height}}) as server:
        served = capture(server, tmp_path / "served")
    direct = capture(None, tmp_path / "direct")
    assert iou(served.people().iloc[:, 2:6], direct.people().iloc[:, 2:6]).mean() > 0.9
    assert np.nanmedian(heights(served, 0)) == pytest.approx(ground_z, abs=0.02)


def test_ground_that_falls_away_under_the_crowd_stops_the_capture(tmp_path):
    def lower_the_ground(images, _):
        if (tmp_path / "seg/000001.png").exists():
            images[2]["image_data_float"] *= np.float16(1.1)
        return images

    with serving() as server:
        tamper(server, "simGetImages", lower_the_ground)
        with pytest.raises(UuctError, match=r"1\.\d\d m above the ground"):
            capture(server, tmp_path, frames=60)


@pytest.mark.slow
def test_over_255_people_share_a_colour(tmp_path, caplog):
    with serving(people=260, size=(160, 90)) as server:
        served = capture(server, tmp_path, people=260, size=(160, 90), frames=2)
    assert (served.info.segmentation, served.ids(0).max()) == ("shared", 1)
    assert "share one colour" in caplog.text


def test_the_world_is_left_running_with_its_actors_at_home(tmp_path):
    with serving() as server:
        people = server.api.world.people
        homes = [people.pose_of(name)["position"] for name in people.rows]
        capture(server, tmp_path)
        assert [people.pose_of(name)["position"] for name in people.rows] == homes
        assert not server.api.world.paused


def test_a_simulator_that_cannot_step_gets_a_warning(tmp_path, caplog):
    with serving(mode="ComputerVision") as server:
        served = capture(server, tmp_path / "served")
    assert caplog.text.count("cannot step") == 1
    assert iou(served.boxes(), capture(None, tmp_path / "direct").boxes()).mean() > 0.8


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"size": (256, 144)}, "is 240x136, but the level asks for 256x144"),
        ({"people": 100}, "needs 100 people, but only 64 actors"),
        ({"overrides": {"unreal.actors": "Walker.*"}}, "only 0 actors match"),
        ({"overrides": {"unreal.camera": "belly"}}, "camera named 'belly'"),
        ({"overrides": {"unreal.vehicle": "Car"}}, "no vehicle 'Car'"),
    ],
)
def test_a_level_that_does_not_suit_is_refused_before_any_file_or_dangerous_call(tmp_path, changes, message):
    with serving() as server:
        calls = record(server)
        with pytest.raises(UuctError, match=message):
            capture(server, tmp_path / "out", **changes)
        assert not server.api.world.paused
    assert not (tmp_path / "out").exists()
    assert [
        name for name, arguments in calls if "Car" in arguments or ("belly" in arguments and "Camera" in name)
    ] == []


def test_people_who_cannot_be_moved_are_named(tmp_path):
    with serving(crowd="own") as server, pytest.raises(UuctError, match="would not move Person_1"):
        capture(server, tmp_path)


def test_poses_are_sent_without_waiting_for_each_reply(tmp_path, monkeypatch):
    send, batches = Client._send, []
    monkeypatch.setattr(Client, "_send", lambda self, calls: (batches.append(list(calls.values())), send(self, calls)))
    with serving() as server:
        capture(server, tmp_path)
    assert sum(len(batch) == 9 and batch[0][0] == "simSetObjectPose" for batch in batches) >= 6


def test_every_request_has_the_form_of_the_official_clients(tmp_path):
    def loosely(arguments):
        """The server takes an int for a float, and the official client sends some."""
        return [repr(form(argument)).replace("'int'", "'float'") for argument in arguments]

    def keys_sorted(value):
        if isinstance(value, dict):
            return {key: keys_sorted(value[key]) for key in sorted(value)}
        return [keys_sorted(item) for item in value] if isinstance(value, list) else value

    official = {}
    for number in sorted(int(path.name[:2]) for path in WIRE.glob("[0-4]*.json")):
        _, _, method, arguments = msgpack.unpackb(recorded(number)[0])
        official.setdefault(method, loosely(keys_sorted(arguments)))
    overrides = POSED | {"uav.flight": "real", "unreal.map": "jitter"}
    with serving() as server:
        calls = record(server)
        capture(server, tmp_path, overrides)
    assert len({name for name, _ in calls}) > 20
    assert [name for name, arguments in calls if loosely(keys_sorted(arguments)) != official[name]] == []
