"""Whatever the input, each reader and command gives an answer or its own error. UUCT_FUZZ_ROUNDS runs more."""

import copy
import json
import math
import os
import random
import shutil
import sys
import threading
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path

import msgpack
import numpy as np
import pytest

import uuct_sim
from tests.airsim import served
from tests.airsim.test_rpc import plain, read
from tests.helpers import WIRE, recorded
from tests.pipelines.test_check import change_info
from tests.pipelines.test_import import CAPTURES, MOUNT
from tests.test_server import OPTIONS, exchange
from uuct_sim import UuctError
from uuct_sim.geometry import Pose
from uuct_sim.level.suite import load_suite
from uuct_sim.pipelines.importing import _resample
from uuct_sim.simulators.airsim.replies import MalformedReply
from uuct_sim.simulators.airsim.rpc import Client
from uuct_sim.storage import files
from uuct_sim.storage.box_files import read_truth
from uuct_sim.storage.journal import Entry, Journal
from uuct_sim.storage.recorder import Track, read_tracks
from uuct_sim.storage.recorder_camera import RecordedCamera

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
ODD_NUMBERS = [0, 1, -1, 2, 5, 255, 70_000, 2**31, 2**63, 0.5, 1e-30, 9e5, -9e5, 3e38, math.inf, math.nan]
ODD_VALUES = [None, True, False, "", "0", "../x", "a\nb", [], [[]], [0.5] * 20, ["x"], {}, {"x": 1}, *ODD_NUMBERS]
VERSION_1 = Path(__file__).parent / "fixtures/version-1"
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


def slots(value):
    """Every place within nested lists and dicts, as a container and a key."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def with_odd_value(value, rng):
    """Changed bytes seldom get past the syntax. This keeps it, and mostly the types too."""
    holder = [copy.deepcopy(value)]
    container, key = rng.choice(list(slots(holder)))
    is_number = type(container[key]) in (int, float)
    container[key] = rng.choice(ODD_NUMBERS if is_number and rng.random() < 0.7 else ODD_VALUES)
    return holder[0]


def odd_json(value, rounds):
    rng = random.Random(0)
    return (json.dumps(with_odd_value(value, rng)).encode() for _ in range(rounds))


def outcome(function, *arguments, **options):
    try:
        function(*arguments, **options)
    except UuctError:
        return "named"
    return "read"


def test_the_reply_reader_agrees_with_msgpack_or_refuses():
    agreed = 0
    for data in mutants([reply for _, reply in CALLS if len(reply) < 5000], PACKED_PIECES):
        with suppress(MalformedReply, ConnectionError):
            value = plain(read(data, piece=997))
            with suppress(ValueError, msgpack.UnpackException):  # it refuses odd keys and broken text, and we do not
                # In a long array that starts with a number, we read whole numbers as floats too.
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


def test_the_server_can_still_draw_after_a_call_with_an_odd_value():
    rng, accepted = random.Random(0), 0
    slow = ("simLoadLevel", "simContinueForTime", "simContinueForFrames", "simPause")
    calls = [call[2:] for call in (msgpack.unpackb(request) for request, _ in CALLS) if call[2] not in slow and call[3]]
    pictures = [
        [{"camera_name": "0", "image_type": kind, "pixels_as_float": kind == 2} for kind in (0, 2, 5)],
        "",
        False,
    ]
    with uuct_sim.serve("follow", crowd="posed", **OPTIONS) as server:
        for name, arguments in rng.choices(calls, k=ROUNDS):
            server.api.answer("enableApiControl", [True, ""])
            index, changed = rng.randrange(len(arguments)), list(arguments)
            changed[index] = with_odd_value(arguments[index], rng)
            if server.api.answer(name, changed)[0] is None:
                assert server.api.answer("simContinueForFrames", [1])[0] is None
                assert [image["width"] for image in server.api.answer("simGetImages", pictures)[1]] == [96] * 3
                accepted += 1
    assert accepted > ROUNDS / 10


def test_the_driver_names_or_survives_an_odd_answer(tmp_path):
    rng, outcomes = random.Random(0), set()
    options = {"overrides": served.POSED | {"uav.flight": "real", "light.time": 9}, "size": (96, 64), "people": 2}
    methods = ["getServerVersion", "getSettingsString", "listVehicles", "getMultirotorState", "simListSceneObjects"]
    methods += ["simGetVehiclePose", "simGetObjectPose", "simGetCameraInfo", "simGetImages", "simSetObjectPose"]
    with served.serving(**options) as server:
        real = server.api.answer
        for attempt in range(ROUNDS // 40):
            server.api.answer = real
            served.tamper(server, rng.choice(methods), lambda result, _: with_odd_value(result, rng))
            outcomes.add(outcome(served.capture, server, tmp_path / str(attempt), frames=1, timeout=2, **options))
    assert "named" in outcomes


def read_recording(path):
    for track in read_tracks(path):
        _resample(np.array([row.milliseconds - track.rows[0].milliseconds for row in track.rows]) / 1000, 30, path)


@pytest.mark.parametrize(
    ("name", "originals", "parse"),
    [
        ("airsim_rec.txt", [LOG, LOG.replace("\t", ",")], read_recording),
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
        ("sequence.json", [(VERSION_1 / "sequence.json").read_text()], lambda path: uuct_sim.Sequence(path.parent)),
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


def test_odd_settings_give_a_camera_or_are_named(tmp_path):
    def check():
        camera = RecordedCamera(tmp_path / "settings.json", Track("Drone", "eye", []), [0, 5], (192, 108))
        pose = camera.pose_on(Pose.from_angles((0, 0, 0)))
        assert pose is None or np.abs([*pose.position, *pose.quaternion]).max() < 1e7
        assert 0 < camera.intrinsics.fx < 1e7

    eye, outcomes = MOUNT | {"Gimbal": {"Stabilization": 0.5, "Pitch": -90}}, set()
    settings = {"CameraDefaults": {"CaptureSettings": CAPTURES}, "Vehicles": {"Drone": {"Cameras": {"eye": eye}}}}
    for data in odd_json(settings, ROUNDS):
        (tmp_path / "settings.json").write_bytes(data)
        outcomes.add(outcome(check))
    assert outcomes == {"read", "named"}


def test_a_damaged_journal_gives_only_entries_that_were_written(tmp_path):
    entries, journal, counts = [Entry(n, n / 30, [n], {"a": "b"}, b"x") for n in range(4)], Journal(tmp_path, 4), set()
    for entry in entries:
        journal.add(entry)
    for data in mutants([(tmp_path / files.JOURNAL).read_bytes()], PACKED_PIECES):
        (tmp_path / files.JOURNAL).write_bytes(data)
        found = list(Journal(tmp_path, 3).entries())
        assert found == entries[: len(found)]
        counts.add(len(found))
    assert counts == {0, 1, 2, 3}


@pytest.fixture(scope="module")
def tracked(tmp_path_factory):
    folder, quiet = tmp_path_factory.mktemp("tracked"), {"jobs": 1, "progress": False}
    sequence = uuct_sim.capture("jitter", folder / "sequence", frames=2, size=(64, 36), people=2, **quiet)
    change_info(sequence, level={})  # no command reads it, and it would take most of the changes
    uuct_sim.track(sequence.path, folder / "results", tracker="static", **quiet)
    return folder


def run_commands(folder):
    sequence, out, quiet = folder / "sequence", folder / "out", {"jobs": 1, "progress": False}
    shutil.rmtree(out, ignore_errors=True)
    return {
        "named" if uuct_sim.check(sequence, **quiet) else "read",
        outcome(uuct_sim.annotate, sequence, out / "labels", **quiet),
        outcome(uuct_sim.evaluate, sequence, folder / "results", json=out / "scores.json"),
        outcome(uuct_sim.export, sequence, out / "mot", format="mot", **quiet),
    }


@pytest.mark.parametrize(
    "name",
    [
        *(f"sequence/{name}" for name in (files.INFO, files.CAMERA, files.POSITIONS, files.CHECKSUMS)),
        *(f"sequence/{name}" for name in (files.TARGET, files.PEOPLE, files.GROUPS)),
        "results/static/sequence.txt",
        "results/static/runs/sequence.json",
    ],
)
def test_commands_read_or_name_a_damaged_file(tracked, tmp_path, name):
    folder = shutil.copytree(tracked, tmp_path / "copy")
    original, rounds, outcomes = (folder / name).read_bytes(), ROUNDS // 40, set()
    for data in odd_json(json.loads(original), rounds) if ".json" in name else mutants([original], TEXT_PIECES, rounds):
        (folder / name).write_bytes(data)
        outcomes |= run_commands(folder)
    assert "named" in outcomes
