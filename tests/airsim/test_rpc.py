import socket
import threading
import time
from contextlib import closing, contextmanager, suppress

import msgpack
import numpy as np
import pytest

from tests.helpers import WIRE, recorded
from uuct_sim import UuctError
from uuct_sim.simulators.airsim import rpc, wire
from uuct_sim.simulators.airsim.images import ALL_LAYERS, BadFrame, checked_depth, image_requests, read_shot
from uuct_sim.simulators.airsim.replies import MalformedReply, ReplyReader


def read(data, piece=1 << 20):
    """Through a real socket, `piece` bytes at a time."""
    ours, theirs = socket.socketpair()

    def send():
        with theirs, suppress(OSError):
            for start in range(0, len(data), piece):
                theirs.sendall(data[start : start + piece])

    threading.Thread(target=send).start()
    with ours:
        return ReplyReader(ours).read(time.monotonic() + 20)


def plain(value):
    if isinstance(value, np.ndarray):
        return value.tobytes() if value.dtype == np.uint8 else value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


@contextmanager
def listening(behave):
    """The address of a server that runs `behave(connection)` once."""
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def serve():
            with listener.accept()[0] as connection, suppress(OSError):
                behave(connection)

        threading.Thread(target=serve, daemon=True).start()
        yield f"airsim://127.0.0.1:{listener.getsockname()[1]}"


def requests_on(connection):
    unpacker = msgpack.Unpacker()
    while data := connection.recv(1 << 16):
        unpacker.feed(data)
        yield from unpacker


@pytest.mark.parametrize("number", sorted(int(path.name[:2]) for path in WIRE.glob("*.json")))
def test_recorded_replies_read_as_msgpack_reads_them(number):
    reply = recorded(number)[1]
    assert repr(plain(read(reply, piece=7))) == repr(msgpack.unpackb(reply))  # as text, since NaN is not itself


def test_every_kind_of_value_reads_as_msgpack_reads_it():
    numbers = [sign * 2**power for sign in (1, -1) for power in (0, 5, 7, 8, 15, 16, 31, 32, 62)]
    lengths = (0, 15, 16, 31, 32, 300, 70_000)
    value = [
        None,
        True,
        0.1,
        numbers,
        [["é" * n, b"b" * n, [None] * n, dict.fromkeys(map(str, range(n)))] for n in lengths],
    ]
    assert plain(read(msgpack.packb(value))) == value


def test_a_large_depth_image_is_an_array_even_with_integers_among_its_floats():
    floats = np.random.default_rng(0).uniform(1, 90, 300_000).astype(np.float32).tolist()
    floats[0], floats[70_000], floats[-1] = 7, 65504, 0
    depth, after = read(msgpack.packb([floats, "after"], use_single_float=True), piece=9973)
    assert (depth.dtype, after) == (np.float32, "after")
    assert depth.tolist() == floats


HOSTILE = {
    "no msgpack": b"\xc1",
    "4 GB of bytes": b"\xc6\xff\xff\xff\xff",
    "400 MB of floats": b"\xdd\x06\x00\x00\x00\xca",
    "a large value after a small one": b"\x92\xa1x\xc6\x10\x00\x00\x00",
    "lists that are long together": b"\xdd\x00\x08\x00\x00" * 2 + b"\xc0",
    "deep": b"\x91" * 99,
    "a list among floats": b"\xdc\x00\x10\xca0000\x90",
}


@pytest.mark.parametrize("data", HOSTILE.values(), ids=HOSTILE)
def test_hostile_replies_are_refused(data):
    with pytest.raises(MalformedReply):
        read(data)


def test_recorded_images_decode_to_their_known_content():
    request, reply = recorded(27)
    assert msgpack.unpackb(request)[3][0] == image_requests("0", ALL_LAYERS)
    shot = read_shot(read(reply)[3], ALL_LAYERS, 8, 6)
    colour, segmentation, metres = shot.images
    assert (colour[4, 7].tolist(), segmentation[2, 3].tolist()) == ([7, 4, 200], [6, 108, 153])
    assert checked_depth(metres)[[0, 1, 1, 5], [3, 0, 2, 1]].tolist() == [0, 0, 200, 1525]
    assert shot.camera.position.tolist() == [1.5, -2, -30]
    assert shot.camera.rotation.as_rotvec() == pytest.approx([0, 0, 0.5])


def test_the_recorded_empty_image_and_missing_pose_are_noticed():
    (empty,) = read(recorded(29)[1])[3]
    with pytest.raises(BadFrame, match="empty"):
        read_shot([empty | {"image_type": 0}], (wire.ImageType.SCENE,), 8, 6)
    assert wire.unpack_pose(*read(recorded(36)[1])[3].values()) is None


def test_requests_match_the_official_clients():
    seen = []

    def answer(connection):
        for _, number, method, arguments in requests_on(connection):
            seen.append([method, arguments])
            connection.sendall(msgpack.packb([1, number, None, True]))

    pose = wire.pack_pose(np.array([1.5, -2, -30]), np.array([np.cos(0.25), 0, 0, np.sin(0.25)]))
    with listening(answer) as url, closing(rpc.Client(url)) as client:
        client.call("simSetVehiclePose", pose, True, "")
        client.call("simSetObjectPose", "Person_1", pose, True)
    assert seen == [msgpack.unpackb(recorded(number)[0])[2:] for number in (1, 19, 37)]


def test_replies_are_matched_to_calls_whatever_their_order():
    def answer_backwards(connection):
        requests = requests_on(connection)
        for count in (1, 3):
            for _, number, _, arguments in reversed([next(requests) for _ in range(count)]):
                connection.sendall(msgpack.packb([1, number, None, arguments]))

    with listening(answer_backwards) as url, closing(rpc.Client(url)) as client:
        assert client.call_all(("echo", n) for n in range(3)) == [[0], [1], [2]]


def test_a_reply_that_is_sent_again_and_again_does_not_hold_the_client():
    def stammer(connection):
        requests = requests_on(connection)
        connection.sendall(msgpack.packb([1, next(requests)[1], None, True]))
        connection.sendall(msgpack.packb([1, next(requests)[1], None, True]) * 2)

    with listening(stammer) as url, closing(rpc.Client(url)) as client, pytest.raises(UuctError, match="not a reply"):
        client.call_all([("ping",), ("ping",)])


def trickle(connection):
    connection.sendall(b"\xc5\xff\xff")
    for _ in range(200):
        connection.sendall(b"x")
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("behave", "message"),
    [
        (lambda connection: list(requests_on(connection)), "did not answer ping"),
        (trickle, "did not answer ping"),
        (lambda connection: connection.recv(99), "dropped the connection"),
        (lambda connection: (connection.recv(99), connection.sendall(b"HTTP/1.1 400\r\n")), "does not speak"),
    ],
)
def test_first_contact_gives_up_with_the_cause(monkeypatch, behave, message):
    assert rpc.FIRST_CONTACT_SECONDS < 10
    monkeypatch.setattr(rpc, "FIRST_CONTACT_SECONDS", 1)
    with listening(behave) as url, pytest.raises(UuctError, match=message):
        rpc.Client(url)


@pytest.mark.parametrize("url", ["airsim://", "airsim://127.0.0.1:port", "airsim://127.0.0.1:99999"])
def test_a_bad_address_is_named(url):
    with pytest.raises(UuctError, match="is not an address"):
        rpc.Client(url)


def test_memory_is_used_again_only_once_no_view_of_it_is_left():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        data = b"".join(msgpack.packb(bytes([n]) * 100_000) for n in range(4))
        threading.Thread(target=theirs.sendall, args=(data,)).start()
        reader, deadline = ReplyReader(ours), time.monotonic() + 20
        kept = reader.read(deadline).view(np.uint16).reshape(100, -1)[3:, ::2]
        addresses = [reader.read(deadline).ctypes.data for _ in range(3)]
    assert len(set(addresses)) == 1
    assert not kept.any()
