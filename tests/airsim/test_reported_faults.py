"""Faults that AirSim's users have reported. docs/unreal.md lists them, with what the driver does about each."""

import copy
import random
import time
from contextlib import closing
from functools import cache

import numpy as np
import pandas as pd
import pytest

import uuct_sim
from tests.airsim.served import OWNED, POSED, capture, intercept, once_started, record, serving, spoil_frames, tamper
from tests.helpers import contents
from uuct_sim import UuctError
from uuct_sim.server import camera_calls
from uuct_sim.simulators.airsim.rpc import Client

STILL = {"uav": {"mode": "fixed", "altitude": 6, "position": {"x": -6, "y": 0}, "jitter": 0}, "crowd.heading": 0}
LEVELS = {"posed": POSED, "owned": OWNED, "still": STILL, "still, owned": STILL | {"crowd.driver": "unreal"}}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    @cache
    def files_of(kind="posed"):
        with serving(LEVELS[kind]) as server:
            return contents(capture(server, tmp_path_factory.mktemp("clean"), LEVELS[kind], frames=8).path)

    return files_of


@pytest.fixture
def server():
    with serving() as running:
        yield running
        assert not running.api.world.paused


def files(server, out, kind="posed"):
    return contents(capture(server, out, LEVELS[kind], frames=8).path)


def change_bytes(images, change):
    for image in images:
        if image["image_data_uint8"] and not image["compress"]:
            pixels = np.frombuffer(image["image_data_uint8"], np.uint8).reshape(image["height"], image["width"], 3)
            image["image_data_uint8"] = change(pixels, image["image_type"]).tobytes()
    return images


FAULTS = {
    "image is empty": lambda images: images[0].update(width=0, height=0, image_data_uint8=b"\0"),
    "3 values for 240x136": lambda images: images[1].update(image_data_uint8=b"abc"),
    "colour 3,2,1": lambda images: images[1].update(image_data_uint8=b"\1\2\3" + images[1]["image_data_uint8"][3:]),
    "from where it was put": lambda images: images[0]["camera_position"].update(x_val=99.0),
    "time did not advance": lambda images: images[0].update(time_stamp=0),
    "clipped to 1 m": lambda images: images[2].update(image_data_float=images[2]["image_data_float"].clip(0, 1)),
    "another type": lambda images: images.reverse(),
    "does not hold 3 images": lambda images: images.pop(),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_frame_is_fetched_again(server, clean, tmp_path, cause):
    spoiled = spoil_frames(server, tmp_path, FAULTS[cause], times=3)
    assert files(server, tmp_path) == clean()
    assert len(spoiled) == 3


@pytest.mark.parametrize("cause", FAULTS)
def test_a_frame_that_stays_bad_stops_the_capture_and_is_never_stored(server, clean, tmp_path, cause):
    spoil_frames(server, tmp_path, FAULTS[cause])
    with pytest.raises(UuctError, match=cause):
        files(server, tmp_path)
    stored = {name: data for name, data in contents(tmp_path).items() if "/" in name}
    assert stored.items() < clean().items()
    assert not uuct_sim.Sequence(tmp_path).info.complete


@pytest.mark.parametrize("kind", LEVELS)
def test_empty_stale_and_dropped_replies_anywhere_leave_the_clean_bytes(clean, tmp_path, kind):
    rng, earlier, injected = random.Random(kind), {}, []

    def misbehave(name, arguments, real):
        fault = rng.choice(["empty", "stale", "drop before", "drop after"])
        can_happen = name == "simGetImages" if "drop" not in fault else name not in ("ping", "simIsPaused", "simPause")
        chance = 0.25 if name in ("simGetImages", "simContinueForFrames") else 0.01
        recent = injected[-6:]
        if not (
            can_happen and server.api.world.paused and len(injected) > 8 and not any(recent) and rng.random() < chance
        ):
            fault = None
        injected.append(fault)
        if fault == "drop before":
            raise ConnectionError
        error, result = real(name, arguments)
        if fault == "drop after":
            raise ConnectionError
        if name == "simGetImages":
            key, fresh = repr(arguments), copy.deepcopy(result)
            if fault == "empty":
                result[-1].update(width=0, height=0, image_data_uint8=b"", image_data_float=[])
            result, earlier[key] = earlier.get(key, result) if fault == "stale" else result, fresh
        return error, result

    with serving(LEVELS[kind]) as server:
        intercept(server, misbehave)
        assert files(server, tmp_path, kind) == clean(kind)
    assert set(injected) == {None, "empty", "stale", "drop before", "drop after"}


def test_all_layers_come_from_one_call_while_paused_and_nothing_is_spawned(server, tmp_path):
    calls, paused = record(server), []
    tamper(server, "simGetImages", lambda images, _: (paused.append(server.api.world.paused), images)[1])
    files(server, tmp_path)
    asked = [[request["image_type"] for request in arguments[0]] for name, arguments in calls if name == "simGetImages"]
    assert asked[-8:] == [[0, 5, 1]] * 8
    assert all(paused)
    assert {"simSpawnObject", "simContinueForTime"}.isdisjoint(name for name, _ in calls)


def test_stamps_that_differ_within_a_call_or_run_on_in_a_pause_do_not_set_the_time(server, clean, tmp_path):
    tamper(server, "simGetImages", lambda images, _: [image | {"time_stamp": time.time_ns()} for image in images])
    assert files(server, tmp_path) == clean()
    assert pd.read_csv(tmp_path / "camera.csv")["time"].tolist() == pytest.approx(np.arange(8) / 30, abs=1e-6)


@pytest.mark.parametrize("kind", ["posed", "still, owned"])
def test_a_step_that_draws_no_frame_is_made_again(clean, tmp_path, kind):
    skipped = []

    def skip_one(name, arguments, real):
        if name == "simContinueForFrames" and once_started(tmp_path)() and not skipped:
            skipped.append(name)
            return None, None
        return real(name, arguments)

    with serving(LEVELS[kind]) as server:
        intercept(server, skip_one)
        assert files(server, tmp_path, kind) == clean(kind)
    assert skipped


def test_a_frozen_picture_with_fresh_stamps_is_noticed(tmp_path):
    frozen = []

    def freeze(images):
        frozen.append(copy.deepcopy(images))
        images[:] = [old | {"time_stamp": new["time_stamp"]} for old, new in zip(frozen[0], images, strict=True)]

    with serving(STILL) as server:
        spoil_frames(server, tmp_path, freeze)
        with pytest.raises(UuctError, match="the same as before"):
            files(server, tmp_path, "still")


def test_a_step_that_returns_at_once_is_waited_for_but_not_for_ever(server, clean, tmp_path):
    answers = iter([False, False, True] * 10_000)
    tamper(server, "simIsPaused", lambda *_: next(answers, False))
    assert files(server, tmp_path / "waited") == clean()
    answers = iter(())
    with pytest.raises(UuctError, match=r"did not pause again within 0\.5 s"):
        capture(server, tmp_path / "hung", timeout=0.5)


def test_a_call_that_hangs_ends_at_its_deadline(server, tmp_path):
    spoil_frames(server, tmp_path, lambda _: time.sleep(3), times=1)
    with pytest.raises(UuctError, match="did not answer simGetImages within 1 s"):
        capture(server, tmp_path, frames=20, timeout=1)


def test_a_simulator_that_dies_or_restarts_stops_the_capture(tmp_path):
    def restart(_):
        server.api.world.paused = False
        raise ConnectionError

    with serving() as server:
        spoil_frames(server, tmp_path / "restarts", restart, times=1)
        with pytest.raises(UuctError, match="ran on or restarted"):
            capture(server, tmp_path / "restarts", frames=20)
    with serving() as server:
        spoil_frames(server, tmp_path / "dies", lambda _: server.close(), times=1)
        with pytest.raises(UuctError, match="did not come back"):
            capture(server, tmp_path / "dies", frames=20, timeout=1)


def test_bytes_that_make_no_sense_lead_to_a_new_connection(server, clean, tmp_path):
    def babble(_):
        for connection in list(server._connections):
            connection.sendall(b"\xc1")

    spoiled = spoil_frames(server, tmp_path, babble, times=1)
    assert files(server, tmp_path) == clean()
    assert spoiled


def test_colours_are_measured_whatever_they_are(server, clean, tmp_path, monkeypatch):
    shuffled = np.random.default_rng(0).permutation(np.arange(256, dtype=np.uint32) + 0x37B500)
    expected = clean()
    monkeypatch.setattr(camera_calls, "STENCIL_COLOURS", shuffled)
    assert files(server, tmp_path) == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda pixels: np.full_like(pixels, 84), "colour no pixels"),
        (lambda pixels: np.where(pixels[..., :1] > 20, np.uint8(200), pixels), "id 4 has no colour of its own"),
        (lambda pixels: pixels // 2 + np.roll(pixels, 1, axis=1) // 2, "anti-aliasing"),
    ],
    ids=["grey whatever the id", "colours that repeat", "blended edges"],
)
def test_colours_that_cannot_name_people_are_refused(server, tmp_path, change, message):
    tamper(
        server, "simGetImages", lambda images, _: change_bytes(images, lambda p, kind: change(p) if kind == 5 else p)
    )
    with pytest.raises(UuctError, match=message):
        files(server, tmp_path)


@pytest.mark.parametrize(("says", "message"), [(False, "takes no segmentation id"), (True, "has 0 pixels of its id")])
def test_one_person_without_pixels_is_named_whatever_the_call_says(server, tmp_path, says, message):
    def ignore(name, arguments, real):
        return (
            (None, says)
            if name == "simSetSegmentationObjectID" and arguments[0] == "Person_7"
            else real(name, arguments)
        )

    intercept(server, ignore)
    with pytest.raises(UuctError, match=f"Person_7 {message}"):
        files(server, tmp_path)


@pytest.mark.parametrize(
    "change",
    [lambda pixels: pixels[..., ::-1], lambda pixels: np.dstack([pixels[..., ::-1], pixels[..., 0] | 255])],
    ids=["RGB", "RGBA"],
)
def test_the_order_and_number_of_channels_are_measured(server, clean, tmp_path, change):
    tamper(server, "simGetImages", lambda images, _: change_bytes(images, lambda pixels, _: change(pixels)))
    assert files(server, tmp_path) == clean()


def test_raw_images_that_are_upside_down_are_refused(server, tmp_path):
    tamper(server, "simGetImages", lambda images, _: change_bytes(images, lambda pixels, _: pixels[::-1]))
    with pytest.raises(UuctError, match="raw image and its PNG image show different things"):
        files(server, tmp_path)


def test_one_layer_left_at_the_default_size_is_named(server, tmp_path):
    def shrink(images, _):
        return [image | {"width": 256, "height": 144} if image["image_type"] == 1 else image for image in images]

    tamper(server, "simGetImages", shrink)
    with pytest.raises(UuctError, match=r"depth planar image is 256x144.*uuct settings"):
        files(server, tmp_path)


@pytest.mark.parametrize(
    ("method", "answer"),
    [("listVehicles", 3), ("simListSceneObjects", [None]), ("simGetImages", [{}]), ("simIsPaused", "no")],
)
def test_an_answer_of_another_form_is_named(server, tmp_path, method, answer):
    tamper(server, method, lambda *_: answer)
    with pytest.raises(UuctError, match=f"answer to {method} is not of the form"):
        files(server, tmp_path)


def test_images_of_many_megabytes_and_numpy_arguments_pass():
    with serving(size=(1920, 1080), people=1, crowd="own") as server, closing(Client(server.url)) as client:
        request = {"camera_name": "0", "image_type": np.int64(0), "pixels_as_float": np.False_, "compress": False}
        client.call("simSetCameraFov", "0", np.float32(70), "", False)
        assert client.call("simGetImages", [request], "", False)[0]["image_data_uint8"].size == 1920 * 1080 * 3
