import re
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from uuct_sim import UuctError, levels, load_level
from uuct_sim.level import schema
from uuct_sim.level.table import Table
from uuct_sim.scenario.places.furnishing import PLACES

NAMES = ["follow", "jitter", "scale-change", "split-leave", "split-merge", "static-camera", "stop-resume", "wander"]


def test_the_shipped_levels_keep_to_the_papers_world():
    assert list(levels()) == sorted([*NAMES, *PLACES, "unreal-example"])
    for name in NAMES:
        for seed in range(20):
            level = load_level(name, seed=seed)
            assert level.duration >= 60
            assert (level.place.kind, level.bystanders) == ("none", [])
            assert 15 <= level.crowd.people <= 60
            assert (level.camera.width, level.camera.height, level.camera.fps) == (1280, 720, 30)


def test_ranges_are_drawn_from_the_seed_with_both_ends():
    overrides = {"crowd.people": [3, 5], "uav.altitude": [10, 11]}
    drawn = [load_level("follow", seed=seed, overrides=overrides) for seed in range(40)]
    assert {level.crowd.people for level in drawn} == {3, 4, 5}
    assert len({level.uav.altitude for level in drawn}) > 35
    assert all(10 <= level.uav.altitude <= 11 for level in drawn)
    assert drawn[7] == load_level("follow", seed=7, overrides=overrides)


def test_changing_one_key_leaves_the_other_draws():
    plain, changed = load_level("split-merge", seed=3), load_level("split-merge", seed=3, people=np.int64(9))
    assert changed.crowd.people == 9
    assert changed.crowd.model_copy(update={"people": plain.crowd.people}) == plain.crowd
    assert (changed.uav, changed.light) == (plain.uav, plain.light)


def test_overrides_reach_into_lists_and_new_tables():
    level = load_level("follow", overrides={"crowd.timeline.1.speed": 3, "Unreal.Origin": {"x": 1, "y": 2}})
    assert (level.crowd.timeline[1].speed, level.unreal.origin.y) == (3, 2)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("[crowd]", "[Crowd]").replace("[crowd.", "[Crowd.").replace("people =", "PEOPLE ="),
        lambda text: text.replace('"split"', '"Split"').replace('"plaza"', '"PLAZA"').replace("= 30", "= 30.0"),
    ],
)
def test_a_copy_saved_any_way_is_the_same_level(tmp_path, resave):
    path = tmp_path / "split-merge.toml"
    path.write_bytes(resave(levels()["split-merge"]).encode())
    assert load_level(path, seed=2) == load_level("split-merge", seed=2)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"uav.altitud": 3}, "uav: unknown key 'altitud'. Did you mean 'altitude'?"),
        ({"croud.people": 3}, "unknown key 'croud'. Did you mean 'crowd'?"),
        ({"crowd.timeline.0.sped": 1}, "crowd.timeline.0: unknown key 'sped'. Did you mean 'speed'?"),
        ({"crowd.timeline.0.do": "wlak"}, "unknown action 'wlak'. Did you mean 'walk'?"),
        ({"crowd.timeline.0.speed": 9}, "crowd.timeline.0.speed should be less than or equal to 2, not 9."),
        ({"crowd.timeline.7.at": 1}, "there is no '7' there"),
        ({"crowd.timeline": [{"do": "stop"}]}, "crowd.timeline.0.at is missing"),
        ({"uav.altitude": [1, 400]}, "uav.altitude should be greater than or equal to 2.5"),
        ({"uav.altitude": [30, 20]}, "a range is written [low, high]"),
        ({"uav.altitude": float("nan")}, "uav.altitude should be a finite number"),
        ({"uav.altitude": "high"}, "uav.altitude should be a valid number, not 'high'"),
        ({"uav.pitch": -45}, "pitch counts degrees below the horizon"),
        ({"uav.mode": "waypoints"}, "at least two points"),
        ({"uav": 3}, "uav: 3 is not a table of keys: mode, flight,"),
        ({"crowd.people": 10**6}, "crowd.people should be less than or equal to 5000"),
        ({"crowd.people": 2.5}, "crowd.people should be a valid integer"),
        ({"crowd.path": [[0, 0], [9, 2]]}, "write a point as {x = 0, y = 0}"),
        ({"camera.width": 100_000}, "camera.width should be less than or equal to 4096"),
        ({"ground.kind": "moon"}, "'plaza', 'promenade', 'park', 'asphalt'"),
        ({"unreal.actors": "*Person"}, "not a regular expression"),
        ({"seed": 1}, "--seed"),
        ({"altitude": 30}, "'altitude' does not belong here. Did you mean uav.altitude or uav.timeline.0.altitude?"),
        ({"uav.duration": 9}, "uav: 'duration' does not belong here. It goes at the top of the file"),
        ({"crowd.speed": 1}, "Did you mean crowd.timeline.0.speed or"),
        ({"crowd.timeline.1.share": 0.3}, "crowd.timeline.1: unknown key 'share'. Choose from: at, do, speed."),
        ({"crowd.timeline": {"at": 0, "do": "stop"}}, "double brackets: [[crowd.timeline]]"),
        ({"crowd.timeline": [{"at": 0, "do": "stop"}] * 10_001}, "has 10,001 entries. The limit is 10,000."),
        ({"uav.altitude": [20, 30, 40]}, "give a suite a [sweep]"),
        ({"uav.waypoints": [{"x": 0, "y": 0}, {"x": 0, "y": 9000}] * 7}, "117,000 m long. The limit is 100,000 m"),
        ({"duration": 3601}, "duration should be less than or equal to 3600"),
    ],
)
def test_a_mistake_is_named(overrides, message):
    with pytest.raises(UuctError, match=re.escape(message)):
        load_level("follow", overrides=overrides)


def test_a_wrong_name_or_file_is_named(tmp_path):
    with pytest.raises(UuctError, match="Did you mean 'split-merge'"):
        load_level("split_merg")
    for text, message in (
        (b"", "sets nothing"),
        (b"duration = \n", "line 1"),
        ("\r\n[place]\r\nkind = \u201cpark\u201d\r\n".encode(), r"line 3.*'kind = \\u201cpark"),
        (b"duration = " + b"[" * 5000, "nested too deeply"),
        (b"#" * 1_000_001, "the limit is 1,000,000 bytes"),
        ("duration = 1".encode("utf-16"), "UTF-8"),
    ):
        (tmp_path / "bad.toml").write_bytes(text)
        with pytest.raises(UuctError, match=message):
            load_level(tmp_path / "bad.toml")


def test_a_missing_file_leads_to_the_one_that_was_meant(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.toml.txt").touch()
    Path("market.toml").touch()
    for given, hint in (
        ("mine.toml", "Did you mean 'mine.toml.txt'?"),
        (".", "is a folder"),
        ("market", "Did you mean 'market.toml'?"),
        ("levels/other.toml", f"looked for in {tmp_path.resolve() / 'levels'}."),
    ):
        with pytest.raises(UuctError, match=re.escape(hint)):
            load_level(given)


def test_the_manual_has_every_key_and_action():
    manual = "".join((Path(__file__).parents[1] / "docs" / page).read_text() for page in ("levels.md", "places.md"))
    tables = [kind for kind in vars(schema).values() if isinstance(kind, type) and issubclass(kind, Table)]
    keys = {key for table in tables for key in table.model_fields} - {"seed"}
    actions = {verb for event in get_args(schema.Event) for verb in get_args(event.model_fields["do"].annotation)}
    assert [word for word in keys | actions if not re.search(rf"[`\[.]{word}[`\].]", manual)] == []
