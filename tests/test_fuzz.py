"""Whatever the bytes, each of our parsers gives an answer or its own error. UUCT_FUZZ_ROUNDS runs more."""

import os
import random
import sys
import threading
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path

import msgpack
import pytest

import uuct_sim
from tests.airsim.test_rpc import plain, read
from tests.helpers import WIRE, recorded
from tests.test_server import OPTIONS, exchange
from uuct_sim import UuctError
from uuct_sim.level.suite import load_suite
from uuct_sim.simulators.airsim.replies import MalformedReply
from uuct_sim.simulators.airsim.rpc import Client
from uuct_sim.storage.box_files import read_truth
from uuct_sim.storage.recorder import read_tracks

ROUNDS = int(os.environ.get("UUCT_FUZZ_ROUNDS", 200))
CALLS = [recorded(int(path.name[:2])) for path in sorted(WIRE.glob("[0-9]*.json"))]
TEXT_PIECES = [
    *(bytes([byte]) for byte in b'\n\r\t ,;."-=[]{}\0\xff#0'),
    b"nan",
    b"inf",
    b"1e999",
    b"9" * 30,
    b"../",
    b"\xc2\xb2",
]
PACKED_PIECES = [bytes([tag]) for tag in (0, 0x7F, 0x80, 0x90, 0xA0, *range(0xC0, 0xE0), 0xFF)]
LOG = (
    "VehicleName\tTimeStamp\tPOS_X\tPOS_Y\tPOS_Z\tQ_W\tQ_X\tQ_Y\tQ_Z\tImageFile\n"
    "Drone\t1000\t0\t1.5\t-9\t1\t0\t0\t0\timg_Drone_0_0_11.png;img_Drone_0_5_11.png\n"
    "Drone\t1033\t0\t1.6\t-9\t1\t0\t0\t0\timg_Drone_0_0_12.png;img_Drone_0_5_12.png\n"
)


def mutants(originals, pieces, rounds=ROUNDS):
    rng = random.Random(0)
    for _ in range(rounds):
        data = bytearray(rng.choice(originals))
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(data) + 1)
            if rng.random() < 0.5:  # most often this keeps the structure, and changes a value
                data[start : start + 1] = bytes(byte ^ 1 << rng.randrange(8) for byte in data[start : start + 1])
                continue
            end, other = start + rng.choice([0, 1, 1, 2, 9]), rng.randrange(len(data) + 1)
            data[start:end] = rng.choice([b"", rng.choice(pieces), rng.choice(pieces), data[other : other + 9]])
        yield bytes(data)


def test_the_reply_reader_agrees_with_msgpack_or_refuses():
    agreed = 0
    for data in mutants([reply for _, reply in CALLS if len(reply) < 5000], PACKED_PIECES):
        with suppress(MalformedReply, ConnectionError):
            value = plain(read(data, piece=997))
            with suppress(ValueError, msgpack.UnpackException):  # it refuses odd keys and broken text, and we do not
                # In a long array that starts with a float, we read whole numbers as floats too.
                expected = next(iter(msgpack.Unpacker(BytesIO(data))))
                assert (
                    msgpack.packb(value, use_single_float=True) == msgpack.packb(expected, use_single_float=True)
                    or b"\xdc" in data
                )
                agreed += 1
    assert agreed > ROUNDS / 10


def test_the_server_outlives_any_request(monkeypatch, capsys):
    monkeypatch.setattr(threading, "excepthook", lambda failure: print(failure.exc_value, file=sys.stderr))
    slow = (b"simLoadLevel", b"simContinueFor", b"simSetTimeOfDay", b"Weather")
    requests = [request for request, _ in CALLS if not any(name in request for name in slow)]
    with uuct_sim.serve("follow", crowd="posed", **OPTIONS) as server:
        answered = sum(bool(exchange(server, data)) for data in mutants(requests, PACKED_PIECES))
        with closing(Client(server.url)) as client:
            assert client.call("ping")
    assert answered > ROUNDS / 10
    assert capsys.readouterr().err == ""


def check_info(path):
    uuct_sim.Sequence(path.parent).file_names()


@pytest.mark.parametrize(
    ("name", "originals", "parse"),
    [
        ("airsim_rec.txt", [LOG, LOG.replace("\t", ",")], read_tracks),
        (
            "boxes.txt",
            ["1,2,30,40\n0,0,0,0\nNaN,NaN,NaN,NaN\n", "x;y;w;h\r\n1,5;2;3;4\r\n", "1\t2 3\t4.5\n"],
            read_truth,
        ),
        ("level.toml", [uuct_sim.levels()["sports-field"]], uuct_sim.load_level),
        (
            "suite.toml",
            ['sweep = {key = "uav.roll", values = [1, 2]}\n[[sequence]]\nlevel = "follow"\nframes = 9\n'],
            load_suite,
        ),
        ("sequence.json", [(Path(__file__).parent / "fixtures/version-1/sequence.json").read_text()], check_info),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_read_or_named(tmp_path, name, originals, parse):
    outcomes = set()
    for data in mutants([text.encode() for text in originals], TEXT_PIECES):
        (tmp_path / name).write_bytes(data)
        try:
            parse(tmp_path / name)
            outcomes.add("read")
        except UuctError as error:
            assert str(tmp_path) in str(error)
            outcomes.add("named")
    assert outcomes == {"read", "named"}
