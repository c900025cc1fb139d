import socket
from contextlib import closing

import cv2
import msgpack
import numpy as np
import pytest

import uuct_sim
from tests.helpers import recorded
from uuct_sim import UuctError
from uuct_sim.geometry import Pose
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
        connected.call("simSetVehiclePose", pack_pose(ABOVE_POOL.position, ABOVE_POOL.quaternion), True, "")
        connected.call("simContinueForFrames", 1)
        yield connected


def exchange(server, request):
    """The bytes of the reply; none if the server hangs up."""
    with socket.create_connection((server.host, server.port), 20) as connection:
        connection.sendall(request)
        connection.shutdown(socket.SHUT_WR)
        return connection.makefile("rb").read()


def image(client, kind, floats=False, compress=False):
    request = {"camera_name": "0", "image_type": kind, "pixels_as_float": floats, "compress": compress}
    (response,) = client.call("simGetImages", [request], "", False)
    return response["image_data_float" if floats else "image_data_uint8"]


def form(value):
    """Keys in order, and types, without the values."""
    if isinstance(value, dict):
        return [(key, form(item)) for key, item in value.items()]
    return {repr(form(item)) for item in value} if isinstance(value, list) else type(value)


@pytest.mark.parametrize("number", [1, 2, 3, 5, 15, 16, 18, 19, 31, 32, 34, 37, 50, 51, 52, 53, 54, 55, 56, 58, 60])
def test_replies_equal_airsims_byte_for_byte(server, client, number):
    request, reply = recorded(number)
    assert exchange(server, request) == reply


@pytest.mark.parametrize("number", [20, 26, 27, 28, 29, 30, 35, 36, 63])
def test_replies_have_airsims_keys_and_types(server, number):
    request, reply = recorded(number)
    assert form(msgpack.unpackb(exchange(server, request))[3]) == form(msgpack.unpackb(reply)[3])


@pytest.mark.parametrize(("setting", "reading"), [(19, 20), (60, 61)], ids=["whole pose", "misspelt keys"])
def test_a_paused_multirotor_takes_its_pose_only_at_the_next_frame(server, client, setting, reading):
    request, reply = recorded(reading)
    exchange(server, recorded(setting)[0])
    assert exchange(server, request) != reply
    client.call("simContinueForFrames", 1)
    assert exchange(server, request) == reply


def test_computer_vision_mode_cannot_step():
    with uuct_sim.serve("follow", mode="ComputerVision", **OPTIONS) as running:
        assert exchange(running, recorded(68)[0]) == recorded(68)[1]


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


@pytest.mark.parametrize(
    "request_bytes", [b"\xc1", b"GET / HTTP/1.1\r\n\r\n", b"\x94\x00\x01\x02\x03", b"\xdd\xff\xff\xff\xff"]
)
def test_nonsense_ends_only_that_connection(server, client, request_bytes):
    assert exchange(server, request_bytes) == b""
    assert client.call("ping") is True


def test_it_listens_on_loopback_and_names_a_busy_port(server):
    assert server.host == "127.0.0.1"
    with pytest.raises(UuctError, match="Cannot listen"):
        uuct_sim.serve("follow", **OPTIONS | {"port": server.port})
