"""The driver against `uuct serve`, over a real socket."""

import numpy as np
import pytest

import uuct_sim
from annotation import iou
from tests.helpers import back_project, contents
from uuct_sim import UuctError

SCENE = {"seed": 4, "size": (240, 136), "people": 9, "progress": False}
CLOSE = {"uav.altitude": 8}


def serving(overrides=CLOSE, **changes):
    return uuct_sim.serve("jitter", **{"crowd": "posed", "port": 0, "overrides": overrides} | SCENE | changes)


def capture(server, out, overrides=CLOSE, **changes):
    sim = server.url if server else "builtin"
    return uuct_sim.capture("jitter", out, sim=sim, **{"frames": 6, "overrides": overrides} | SCENE | changes)


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


def tamper(monkeypatch, server, method, change):
    """Pass each result of `method`, and its arguments, through `change`."""
    answer = server.api.answer

    def changed(name, arguments):
        error, result = answer(name, arguments)
        return error, change(result, arguments) if name == method else result

    monkeypatch.setattr(server.api, "answer", changed)


def spoil_frames(monkeypatch, server, spoil, times):
    calls = []

    def change(images, _):
        calls.extend([images] * (len(images) == 3))
        if len(images) == 3 and 2 < len(calls) <= 2 + times:
            spoil(images)
        return images

    tamper(monkeypatch, server, "simGetImages", change)


ELSEWHERE = {"origin": {"x": 40, "y": -25}, "ground_z": 1.25, "pivot_height": 0.9, "facing": 90}


@pytest.mark.parametrize(
    ("overrides", "size"),
    [(CLOSE, (240, 136)), (CLOSE | {"unreal": ELSEWHERE}, (136, 240)), (CLOSE | {"crowd.ids": "shared"}, (240, 136))],
    ids=["plain", "portrait, with other origins", "shared colour"],
)
def test_a_served_level_gives_what_the_built_in_simulator_gives(tmp_path, overrides, size):
    with serving(overrides, size=size) as running:
        served = capture(running, tmp_path / "served", overrides, frames=60, size=size)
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
        heights = back_project(served.depth(index), served.info.intrinsics, served.cameras()[index])[..., 2]
        ground_z = served.info.level["unreal"]["ground_z"]
        assert np.abs(heights[(served.ids(index) == 0) & (served.depth(index) > 0)] - ground_z).max() < 0.03


def test_the_world_is_left_running_with_its_actors_at_home(server, tmp_path):
    homes = [server.api.world.object_pose(name)["position"] for name in ("Person_1", "Person_60")]
    capture(server, tmp_path / "out")
    assert [server.api.world.object_pose(name)["position"] for name in ("Person_1", "Person_60")] == homes
    assert not server.api.world.paused


def test_a_simulator_that_cannot_step_gets_a_warning(tmp_path, caplog):
    with serving(mode="ComputerVision") as running:
        served = capture(running, tmp_path / "served")
    assert caplog.text.count("cannot step") == 1
    assert iou(served.boxes(), capture(None, tmp_path / "direct").boxes()).mean() > 0.8


FAULTS = {
    "image is empty": lambda images: images[0].update(width=0, height=0, image_data_uint8=b""),
    "3 values for 240x136": lambda images: images[1].update(image_data_uint8=b"abc"),
    "colour 3,2,1": lambda images: images[1].update(image_data_uint8=b"\1\2\3" + images[1]["image_data_uint8"][3:]),
    "from where it was put": lambda images: images[0]["camera_position"].update(x_val=99.0),
    "clipped to 1 m": lambda images: images[2].update(image_data_float=images[2]["image_data_float"].clip(0, 1)),
    "another type": lambda images: images.reverse(),
    "does not hold 3 images": lambda images: images.pop(),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_frame_is_fetched_again_or_stops_the_capture(server, tmp_path, monkeypatch, cause):
    clean = capture(server, tmp_path / "clean")
    spoil_frames(monkeypatch, server, FAULTS[cause], times=2)
    assert contents(capture(server, tmp_path / "retried").path) == contents(clean.path)

    monkeypatch.undo()
    spoil_frames(monkeypatch, server, FAULTS[cause], times=99)
    with pytest.raises(UuctError, match=cause):
        capture(server, tmp_path / "stopped")
    assert [path.name for path in (tmp_path / "stopped" / "seg").iterdir()] == ["000001.png"]
    assert not uuct_sim.Sequence(tmp_path / "stopped").info.complete
    assert not server.api.world.paused


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"size": (320, 180)}, "is 240x136, but the level asks for 320x180"),
        ({"people": 100}, "needs 100 people, but only 64 actors"),
        ({"people": 300}, "at most 255 people"),
        ({"overrides": {"unreal.actors": "Walker.*"}}, "only 0 actors match"),
        ({"overrides": {"unreal.camera": "belly"}}, "camera named 'belly'"),
        ({"overrides": {"unreal.vehicle": "Car"}}, "no vehicle 'Car'"),
    ],
)
def test_a_level_that_does_not_suit_the_simulator_is_refused_before_any_file(server, tmp_path, changes, message):
    with pytest.raises(UuctError, match=message):
        capture(server, tmp_path / "out", **changes)
    assert not (tmp_path / "out").exists()


def one_colour(images, _):
    return [image | {"image_data_uint8": bytes(len(image["image_data_uint8"]))} for image in images]


@pytest.mark.parametrize(
    ("method", "change", "message"),
    [
        ("getServerVersion", lambda *_: 3, "Cosys-AirSim"),
        ("simGetVehiclePose", lambda pose, _: [list(part.values()) for part in pose.values()], "Colosseum"),
        ("simGetImages", one_colour, "id 1 has no colour of its own"),
        ("simSetSegmentationObjectID", lambda _, arguments: arguments[0] != "Person_4", "Person_4 takes no"),
        ("simSetObjectPose", lambda *_: False, "would not move Person_1"),
    ],
)
def test_a_simulator_that_would_give_wrong_labels_is_refused(server, tmp_path, monkeypatch, method, change, message):
    tamper(monkeypatch, server, method, change)
    with pytest.raises(UuctError, match=message):
        capture(server, tmp_path / "out")
