from itertools import combinations

import pytest

import uuct_sim
from uuct_sim import UuctError
from uuct_sim.level.suite import load_suite

ENTRY = '[[sequence]]\nlevel = "follow"\n'


def load(tmp_path, text, **options):
    (tmp_path / "mine.toml").write_text(text)
    return load_suite(tmp_path / "mine.toml", **options)


def test_uuct70_has_the_size_of_the_paper_s_dataset():
    levels = load_suite("uuct70").levels.values()
    lengths = [level.frames for level in levels]
    assert (len(lengths), sum(lengths), min(lengths), max(lengths)) == (70, 161_600, 1334, 4283)
    assert {(level.camera.width, level.camera.height, level.camera.fps) for level in levels} == {(1280, 720, 30)}
    assert all((level.place.kind, level.bystanders) == ("none", []) for level in levels)
    assert {level.ground.kind for level in levels} == {"plaza", "promenade", "park", "asphalt"}
    assert len({(level.light.sun_elevation, level.uav.altitude) for level in levels}) == 70


@pytest.mark.parametrize("draw", [0, 1])
def test_no_two_shipped_sequences_share_a_seed(draw):
    seeds = [[level.seed for level in load_suite(name, seed=draw).levels.values()] for name in uuct_sim.suites()]
    assert all(len(set(some)) == len(some) for some in seeds)
    assert not any(set(first) & set(second) for first, second in combinations(seeds, 2))


def test_another_draw_shares_no_seed_with_the_first():
    first, second = ({level.seed for level in load_suite("train", seed=n).levels.values()} for n in (0, 1))
    assert not first & second


def test_options_beat_the_sweep_which_beats_the_entry_and_then_the_suite(tmp_path):
    text = f"""
    set = {{ uav.altitude = 5, uav.pitch = 50, uav.roll = 1, crowd.people = 3 }}
    sweep = {{ key = "uav.roll", values = [-2.5, 2.5] }}
    {ENTRY}
    seeds = [7, 9]
    frames = [101, 1001]
    set = {{ uav.pitch = 60, uav.Altitude = 6, uav.roll = 2, camera.fps = 29 }}
    """
    levels = load(tmp_path, text, overrides={"uav.altitude": 7}).levels
    assert list(levels) == [f"follow-{seed}-roll-{sign}2.5" for seed in (7, 9) for sign in ("minus", "")]
    assert [(level.frames, level.uav.roll) for level in levels.values()] == [
        (frames, roll) for frames in (101, 1001) for roll in (-2.5, 2.5)
    ]
    assert {
        (level.uav.altitude, level.uav.pitch, level.crowd.people, level.uav.drift) for level in levels.values()
    } == {(7, 60, 3, 0.9)}


def test_a_level_file_is_found_beside_the_suite_and_names_stay_inside_the_folder(tmp_path):
    (tmp_path / "own.toml").write_text("duration = 2")
    text = '[[sequence]]\r\nLevel = "own.toml"\r\ncount = 2\r\n[[sequence]]\r\nlevel = "Follow"\r\nname = "../up"'
    assert list(load(tmp_path, text).levels) == ["own-0", "own-1", "up-0"]


def test_changing_a_key_that_has_no_effect_is_pointed_out_once(tmp_path, caplog):
    load(tmp_path, ENTRY + 'count = 2\n[sweep]\nkey = "uav.speed"\nvalues = [1, 2]', overrides={"uav.pitch": 50})
    uuct_sim.load_level("street", overrides={"ground.kind": "park", "light.time": "noon"})
    assert caplog.messages == [
        'uav.speed has no effect unless uav.mode is "waypoints".',
        "ground.kind has no effect with a place.kind, which brings its own ground.",
    ]


def test_a_list_of_words_is_drawn_from():
    kinds = {
        uuct_sim.load_level("follow", seed=n, overrides={"ground.kind": ["Park", "plaza"]}).ground.kind
        for n in range(9)
    }
    assert kinds == {"park", "plaza"}
    with pytest.raises(UuctError, match=r"kind cannot be 'parc'\. Did you mean 'park'"):
        uuct_sim.load_level("follow", overrides={"ground.kind": ["plaza", "parc", "asphalt"]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("duration = 3", "uuct capture"),
        (ENTRY + "sead = 3", "Did you mean 'seed'"),
        (ENTRY * 2, "2 sequences would be named follow-0"),
        (ENTRY + "seeds = [1, 2]\ncount = 2", "not both"),
        (ENTRY + "count = 3\nframes = [5, 6]", "2 lengths for 3 seeds"),
        (ENTRY + "set.uav.hieght = 3", "unknown key 'hieght'"),
        (ENTRY + 'count = 9000\n[sweep]\nkey = "duration"\nvalues = [1, 2]', "The limit is 10,000"),
        (ENTRY + '[sweep]\nkey = "crowd.people"\nvalues = [1, 2]', "cannot also be given as an option"),
        ('[[sequence]]\nlevel = "folow"', "Did you mean 'follow'"),
        (ENTRY + "altitude = 3", r"go under set, as in set\.uav\.altitude"),
        (ENTRY + 'split = "val"', "top of the file"),
        (ENTRY + '[sweep]\nkey = "altitude"\nvalues = [9]', r"Did you mean uav\.altitude"),
        (ENTRY.replace("[[sequence]]", "[sequence]"), "double brackets"),
        (ENTRY + "frames = 108_001", "the limit is 108,000"),
        (ENTRY + "seed = 4294967295\ncount = 2", "seed must be from 0"),
        (ENTRY + "seeds = []", "seeds is empty"),
        ("[[sequence]", "not valid TOML"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(UuctError, match=message):
        load(tmp_path, text, overrides={"crowd.people": 4})
