"""Scenery, bystanders and bad light, from the level to the stored labels and their exports."""

import json

import msgpack
import numpy as np
import pandas as pd
import pytest
import scipy.io

import uuct_sim
from annotation import Box
from tests.airsim import served
from tests.helpers import contents, recorded
from uuct_sim import UuctError
from uuct_sim.frame import EXTENT_COLUMNS
from uuct_sim.scenario.places.surroundings import Surroundings, large_ones
from uuct_sim.storage.numbers import as_lines

SMALL = {"size": (320, 180), "people": 6, "progress": False}


@pytest.fixture(scope="module")
def behind_houses(tmp_path_factory):
    """A still camera sees the crowd leave a side street, pass behind a block, and walk out of view."""
    blocks = large_ones(Surroundings(uuct_sim.load_level("street")).obstacles_near(np.array([15j]), 20))
    block = min(blocks["place"], key=lambda place: abs(place - 15j))
    corner = block.real - 28
    overrides = {
        "duration": 26,
        "camera.fps": 10,
        "bystanders": [],
        "place.clutter": 0,
        "crowd.path": [{"x": corner - 9, "y": 0}, {"x": corner + 60, "y": 0}],
        "crowd.timeline": [{"at": 0, "do": "walk", "speed": 1.5}],
        "uav": {"mode": "fixed", "position": {"x": corner - 4, "y": 30}, "yaw": -85, "pitch": 30, "altitude": 17},
    }
    return uuct_sim.capture("street", tmp_path_factory.mktemp("wild") / "houses", overrides=overrides, **SMALL)


def test_absence_is_explained_and_occlusion_is_measured(behind_houses):
    absence = pd.read_csv(behind_houses.path / "absence.csv")
    assert absence["frame"].tolist() == [n for n, box in enumerate(behind_houses.boxes(), 1) if box is None]
    assert absence["reason"].drop_duplicates().tolist() == ["hidden", "out of view"]
    assert absence["reason"].is_monotonic_increasing
    last_hidden = absence[absence["reason"] == "hidden"]["frame"].max() - 1
    in_view = behind_houses.extents().query("truncated < 1")
    assert in_view["frame"].max() == last_hidden
    assert in_view.query("frame == @last_hidden")["screened"].min() == 1
    assert "OCC" in behind_houses.info.attributes
    assert uuct_sim.check(behind_houses.path, progress=False) == []


@pytest.mark.parametrize("seed", [3, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (4, 5))])
@pytest.mark.parametrize("place", ["plaza", "park", "street", "beach", "snow"])
def test_scenery_leaves_the_first_view_clear(place, seed):
    overrides = {"duration": 1, "place.clutter": 2, "bystanders": [], "uav.pitch": 35}
    (frame,) = uuct_sim.stream(place, seed=seed, frames=1, size=(480, 270), people=12, overrides=overrides)
    assert frame.extents[:, EXTENT_COLUMNS.index("screened")].mean() < 0.1


def test_stored_extents_are_the_streamed_ones_and_hold_the_visible_boxes(captured):
    stored, people = captured.extents(), captured.people()
    streamed = [frame.extents for frame in uuct_sim.stream("jitter", size=(320, 180), people=8, frames=40, seed=5)]
    assert stored.iloc[:, 2:].to_numpy(float) == pytest.approx(np.vstack(streamed), abs=0.0051)
    both = people.merge(stored, on=["frame", "id"], suffixes=("", "_full"))
    seen, full = (both[[f"{edge}{end}" for edge in Box._fields]].to_numpy() for end in ("", "_full"))
    assert (((seen - full) * (1, 1, -1, -1)) >= 0).all()
    assert np.array_equal(seen[both["visible"] == 1], full[both["visible"] == 1])
    assert (both["visible"] == 1).mean() > 0.3


def test_bystanders_cross_the_target_and_never_join_it(tmp_path):
    overrides = {"duration": 8, "uav.altitude": 9, "crowd.people": 20, "bystanders": [{"do": "cross", "people": 6}]}
    options = {"size": (320, 180), "seed": 1, "overrides": overrides}
    sequence = uuct_sim.capture("jitter", tmp_path, progress=False, **options)
    assert [person.role for person in sequence.info.people] == ["crowd"] * 20 + ["bystander"] * 6
    crowd = sequence.people().query("id <= 20").groupby("frame")
    tight = crowd.agg({"left": "min", "top": "min", "right": "max", "bottom": "max"})
    assert sequence.boxes() == [Box(*row) for row in tight.to_numpy().tolist()]
    assert sequence.boxes() == [frame.box for frame in uuct_sim.stream("jitter", **options)]
    assert {"DIS"} == set(sequence.info.attributes) & {"DIS", "OCC", "LL"}


def test_low_light_is_measured_from_the_pictures_and_a_noisy_capture_repeats_exactly(tmp_path):
    overrides = {"light.time": "dusk", "camera.noise": 5, "camera.shutter": 0.01, "camera.exposure_drift": 0.3}
    one, two = (
        uuct_sim.capture("jitter", tmp_path / str(jobs), frames=24, jobs=jobs, overrides=overrides, **SMALL)
        for jobs in (1, 2)
    )
    assert "LL" in one.info.attributes
    assert contents(one.path) == contents(two.path)


def test_mot_and_coco_keep_visible_boxes_and_gain_the_whole_person(behind_houses, tmp_path):
    known = behind_houses.people().merge(behind_houses.extents(), on=["frame", "id"], suffixes=("_seen", ""))
    half_hidden = known[known["visible"].between(0.1, 0.7)].iloc[0]
    frame, person = half_hidden["frame"] + 1, half_hidden["id"]
    left, top, right, bottom = half_hidden[list(Box._fields)]
    gt = uuct_sim.export(behind_houses.path, tmp_path / "mot", format="mot", progress=False) / "UUCT-test/houses/gt"
    row = pd.read_csv(gt / "gt.txt", header=None).set_index([0, 1]).loc[frame, person].tolist()
    assert row[:2] == [half_hidden["left_seen"] + 1, half_hidden["top_seen"] + 1]
    assert row[4:] == [1, 1, half_hidden["visible"]]
    whole = pd.read_csv(gt / "people.csv").set_index(["frame", "id"])
    assert whole.loc[frame, person].tolist()[:4] == [left + 1, top + 1, right - left, bottom - top]
    assert (whole["visible"] == 0).any()

    coco = uuct_sim.export(behind_houses.path, tmp_path / "coco", format="coco", progress=False)
    annotations = json.loads((coco / "annotations/instances_test.json").read_text())["annotations"]
    (found,) = (one for one in annotations if (one["image_id"], one.get("person_id")) == (frame, person))
    assert found["bbox"][:2] == [half_hidden["left_seen"], half_hidden["top_seen"]]
    assert found["full_bbox"] == [left, top, right - left, bottom - top]
    assert [found["visible"], *found["head"]] == pytest.approx(half_hidden[["visible", "head_x", "head_y"]].tolist())


def test_points_load_as_counting_code_loads_them_and_lie_on_people(behind_houses, tmp_path):
    uuct_sim.export(behind_houses.path, tmp_path / "points", format="points", progress=False)
    counts = []
    for index, image in enumerate(sorted((tmp_path / "points").glob("test_data/images/*.jpg"))):
        name = str(image.relative_to(tmp_path)).replace(".jpg", ".mat").replace("images", "ground_truth")
        points = scipy.io.loadmat(tmp_path / name.replace("img", "GT_img"))["image_info"][0, 0][0, 0][0]
        heads = behind_houses.extents().query("frame == @index and head_visible") if index % 40 == 0 else None
        if heads is not None:
            assert points == pytest.approx(heads[["head_x", "head_y"]].to_numpy())
        counts.append(points.shape)
    assert (len(counts), counts[0], counts[-1]) == (260, (6, 2), (0, 2))


def test_points_are_refused_where_there_are_no_heads(tmp_path):
    shared = uuct_sim.capture("jitter", tmp_path / "a", frames=2, overrides={"crowd.ids": "shared"}, **SMALL)
    with pytest.raises(UuctError, match="has no head points"):
        uuct_sim.export(shared.path, tmp_path / "points" / "set", format="points")


@pytest.mark.parametrize("seed", range(3))
def test_numbers_are_written_as_python_writes_them(seed):
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(200, 4)) * 10.0 ** rng.integers(-5, 7, (200, 4))
    table[rng.random(table.shape) < 0.1] = np.nan
    decimals = [0, 2, 4, 6]
    fields = [
        [f"{value:z.{places}f}".replace("nan", "") for value, places in zip(row, decimals, strict=True)]
        for row in table
    ]
    assert as_lines(table, decimals) == "".join(",".join(row) + "\n" for row in fields)


@pytest.mark.parametrize(
    ("overrides", "key"),
    [
        ({"place.kind": "park"}, "place.kind"),
        ({"light.overcast": 0.5}, "light.overcast"),
        ({"camera.shutter": 0.01}, "camera.shutter"),
        ({"crowd.children": 0.1}, "crowd.children"),
        ({"crowd.uniform": "red"}, "crowd.uniform"),
        ({"bystanders": [{}, {"lookalike": True}]}, "bystanders.1.lookalike"),
        ({"bystanders": [{}], "crowd.driver": "unreal"}, "bystanders need crowd.driver"),
        ({"bystanders": [{"people": 300}]}, "AirSim has 255"),
    ],
)
def test_what_airsim_cannot_do_is_refused_by_name(tmp_path, overrides, key):
    with served.serving() as server, pytest.raises(UuctError, match=key):
        served.capture(server, tmp_path / "out", overrides)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("zone", ["UTC", "JST-9"])
def test_time_fog_noise_and_bystanders_reach_a_served_simulator_which_is_then_restored(tmp_path, monkeypatch, zone):
    monkeypatch.setattr("time.timezone", {"UTC": 0, "JST-9": -9 * 3600}[zone])
    wanted = served.POSED | {"light.time": 16.5, "light.fog": 0.5, "camera.noise": 3, "bystanders": [{"people": 2}]}
    with served.serving() as server:
        calls = served.record(server)
        over_airsim = served.capture(server, tmp_path / "served", wanted)
        assert (server.api.world.hour, server.api.world.has_weather) == (None, False)
    direct = served.capture(None, tmp_path / "direct", wanted)
    assert np.abs(over_airsim.rgb(3).astype(int) - direct.rgb(3)).mean() < 2.5
    assert [person.role for person in over_airsim.info.people] == [person.role for person in direct.info.people]
    # Half past four by the sun at AirSim's default origin, near Seattle, is a quarter to one at Greenwich.
    sent = dict(reversed(calls))
    assert sent["simSetTimeOfDay"][1][:-3] == {"UTC": "2018-03-21 00:45", "JST-9": "2018-03-21 09:45"}[zone]
    for number in (43, 44, 45):
        _, _, name, arguments = msgpack.unpackb(recorded(number)[0])
        # The official client happened to send whole numbers where AirSim takes floats.
        assert all(
            type(ours) is type(theirs) or (type(ours), type(theirs)) == (float, int)
            for ours, theirs in zip(sent[name], arguments, strict=True)
        )
