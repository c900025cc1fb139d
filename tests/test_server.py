import random
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from typing import get_type_hints

import cv2
import msgpack
import numpy as np
import pytest

import uuct_sim
from tests.helpers import form, recorded
from uuct_sim import UuctError
from uuct_sim.geometry import Pose
from uuct_sim.server import transport
from uuct_sim.server.calls import METHODS
from uuct_sim.simulators.airsim.rpc import Client
from uuct_sim.simulators.airsim.wire import pack_pose

OPTIONS = {"port": 0, "size": (96, 64), "people": 5, "progress": False}
ABOVE_POOL = Pose.from_angles((4, 0, -8), pitch=0.5)


@pytest.fixture(scope="module")
def server():
    with uuct_sim.serve("follow", crowd="posed", **OPTIONS) as running:
        yield running


@pytest.fixture
def client(server):
    with closing(Client(server.url)) as connected:
        connected.call("simPause", True)
        connected.call("simSetCameraPose", "0", pack_pose([0, 0, 0], [1, 0, 0, 0]), "", False)
        connected.call("simSetCameraFov", "0", 65, "", False)
        connected.call("simSetVehiclePose", pack_pose(ABOVE_POOL.position, ABOVE_POOL.quaternion), True, "")
        connected.call("simContinueForFrames", 1)
        yield connected


def exchange(server, request):
    """The bytes of the reply; none if the server hangs up."""
    with socket.create_connection((server.host, server.port), 20) as connection, suppress(ConnectionError):
        connection.sendall(request)
        with suppress(OSError):  # the server may have hung up already
            connection.shutdown(socket.SHUT_WR)
        return connection.makefile("rb").read()
    return b""


def image(client, kind, floats=False, compress=False):
    request = {"camera_name": "0", "image_type": kind, "pixels_as_float": floats, "compress": compress}
    (response,) = client.call("simGetImages", [request], "", False)
    return response["image_data_float" if floats else "image_data_uint8"]


@pytest.mark.parametrize("number", [1, 2, 3, 5, 6, 7, *range(14, 20), 22, 23, 31, 32, 34, 37, *range(50, 59), 60, 64])
def test_replies_equal_airsims_byte_for_byte(server, client, number):
    request, reply = recorded(number)
    assert exchange(server, request) == reply


@pytest.mark.parametrize("number", [4, 12, 20, 21, 24, 25, 26, 27, 28, 29, 30, 33, 35, 36, 62, 63])
def test_replies_have_airsims_keys_and_types(server, client, number):
    request, reply = recorded(number)
    ours, theirs = (msgpack.unpackb(data) for data in (exchange(server, request), reply))
    assert (ours[:3], form(ours[3])) == (theirs[:3], form(theirs[3]))


@pytest.mark.parametrize(("setting", "reading"), [(19, 20), (60, 61)], ids=["whole pose", "misspelt keys"])
def test_a_paused_multirotor_takes_its_pose_only_at_the_next_frame(server, client, setting, reading):
    request, reply = recorded(reading)
    exchange(server, recorded(setting)[0])
    assert exchange(server, request) != reply
    client.call("simContinueForFrames", 1)
    assert exchange(server, request) == reply


def test_computer_vision_mode_can_neither_fly_nor_step():
    with uuct_sim.serve("follow", mode="ComputerVision", **OPTIONS) as running:
        for request, reply in map(recorded, (66, 67, 68)):
            assert exchange(running, request) == reply


def test_raw_images_are_bgr_and_depth_has_16_bit_precision(client):
    decoded = cv2.imdecode(image(client, 0, compress=True), cv2.IMREAD_UNCHANGED)
    assert decoded.shape == (64, 96, 4)
    assert np.array_equal(image(client, 0).reshape(64, 96, 3), decoded[..., :3])
    planar, along_rays = image(client, 1, floats=True), image(client, 2, floats=True)
    assert np.array_equal(planar, planar.astype(np.float16))
    assert along_rays[-1] / planar[-1] == pytest.approx(1.254, abs=0.005)


def test_segmentation_ids_behave_as_in_airsim():
    with uuct_sim.serve("follow", crowd="posed", **OPTIONS) as running, closing(Client(running.url)) as client:

        def colours():
            return set(map(tuple, image(client, 5).reshape(-1, 3).tolist()))

        assert {client.call("simGetSegmentationObjectID", name) for name in ("person_1", "person_2")} == {156}
        assert client.call("simGetSegmentationObjectID", "Person_1") == -1
        assert len(colours()) == 3  # sky, ground, people
        assert not client.call("simSetSegmentationObjectID", "person_1", 1, False)
        assert client.call("simSetSegmentationObjectID", ".*", 0, True)
        assert client.call("simSetSegmentationObjectID", "PERSON_.*", 1, True)
        assert colours() == {(0, 0, 0), (7, 108, 153)}
        client.call("simSetSegmentationObjectID", "Person_.*", -1, True)
        assert colours() == {(0, 0, 0)}


def test_its_own_crowd_walks_only_while_time_runs():
    with uuct_sim.serve("follow", **OPTIONS) as running, closing(Client(running.url)) as client:

        def x():
            return client.call("simGetObjectPose", "Person_1")["position"]["x_val"]

        client.call("simPause", True)
        start = x()
        image(client, 0)
        assert x() == start
        client.call("simContinueForTime", 2)
        assert 2 < x() - start < 3.5
        client.call("simPause", False)
        start = x()
        image(client, 0)
        assert x() > start


NONSENSE = {
    "no msgpack": b"\xc1",
    "http": b"GET / HTTP/1.1\r\n\r\n",
    "no method": b"\x94\x00\x01\x02\x03",
    "endless array": b"\xdd\xff\xff\xff\xff",
    "long text": msgpack.packb([0, 1, "simListSceneObjects", ["x" * 3_000_000]]),
    "many small parts": msgpack.packb([0, 1, "ping", [[[1] * 1000] * 3000]]),
    "list as a key": b"\x81\x90\x01",
}


@pytest.mark.parametrize("request_bytes", NONSENSE.values(), ids=NONSENSE)
def test_nonsense_ends_only_that_connection(server, client, request_bytes):
    assert exchange(server, request_bytes) == b""
    assert client.call("ping") is True


def test_one_connection_too_many_is_closed_and_the_others_go_on(monkeypatch):
    monkeypatch.setattr(transport, "MOST_CONNECTIONS", 3)
    with uuct_sim.serve("follow", **OPTIONS) as running, ExitStack() as clients:
        admitted = [clients.enter_context(closing(Client(running.url))) for _ in range(3)]
        assert exchange(running, recorded(1)[0]) == b""
        assert all(one.call("ping") for one in admitted)


def test_a_map_that_cannot_be_built_is_an_error_and_not_a_yes():
    with uuct_sim.serve("follow", **OPTIONS) as running, closing(Client(running.url)) as client:
        running.api.world.other_map = lambda name: uuct_sim.load_level(name, people=5000)  # and its bystanders
        with pytest.raises(UuctError, match=r"refused simLoadLevel.*people"):
            client.call("simLoadLevel", "street")
        assert running.api.world.map_name == "follow"


def test_it_listens_on_loopback_and_names_a_busy_port(server):
    assert server.host == "127.0.0.1"
    with pytest.raises(UuctError, match="Cannot listen"):
        uuct_sim.serve("follow", **OPTIONS | {"port": server.port})


def test_the_recorded_flight_can_be_flown():
    with uuct_sim.serve("follow", **OPTIONS) as running, closing(Client(running.url)) as client:

        def fly(number):
            """Time is stepped from a second connection, since a move is answered only when it ends."""
            with ThreadPoolExecutor(1) as pool, closing(Client(running.url)) as pilot:
                _, _, method, arguments = msgpack.unpackb(recorded(number)[0])
                move = pool.submit(pilot.call, method, *arguments)
                while not move.done():
                    client.call("simContinueForTime", 0.05)
            state = client.call("getMultirotorState", "")
            return move.result(), list(state["kinematics_estimated"]["position"].values()), state["landed_state"]

        assert fly(8) == (False, pytest.approx([0, 0, -0.1]), 0)
        client.call("enableApiControl", True, "")
        assert fly(8) == (True, pytest.approx([0, 0, -2.1], abs=0.2), 1)
        assert fly(9)[0] is True
        assert fly(10) == (True, pytest.approx([2, 0, -3], abs=0.3), 1)
        assert fly(11) == (True, pytest.approx([4, 3, -3], abs=0.3), 1)
        assert fly(13) == (True, pytest.approx([4, 3, -3], abs=0.3), 1)
        client.call("reset")
        assert exchange(running, recorded(65)[0]) == recorded(65)[1]


def test_random_arguments_get_an_answer_and_never_break_the_world():
    rng = random.Random(0)
    vector = {"x_val": 1, "y_val": 2e5, "z_val": -3e5}
    values = {
        bool: [True, False],
        int: [0, 1, 5, -1, 2**40],
        float: [0, 2.5, -1, 1e-30, 3e38, float("nan")],
        str: ["", "", "", "0", "Person_1", "("],
    }
    others = [
        {},
        [],
        [{}],
        [vector],
        {"position": vector, "linear_velocity": vector},
        {"orientation": {"w_val": 0}},
        None,
    ]
    with uuct_sim.serve("follow", crowd="posed", **OPTIONS) as running, closing(Client(running.url)) as client:
        names = sorted(set(METHODS) - {"simPause"})
        for name in rng.choices(names, k=3000):
            kinds = list(get_type_hints(METHODS[name].handler).values())[1:-1]
            error, _ = running.api.answer(name, [rng.choice(values.get(kind, others)) for kind in kinds])
            assert error is None or "threw an exception" in error
        assert len(image(client, 0)) == 96 * 64 * 3
