"""A folder may come from anybody. Its files get a quick refusal past the limits, and name nothing outside it."""

import json
import shutil

import pytest

import uuct_sim
from tests.conftest import SMALL
from tests.helpers import contents
from tests.pipelines.test_check import change_info, problems
from uuct_sim import UuctError
from uuct_sim.storage import files, recorder
from uuct_sim.storage.box_files import read_truth
from uuct_sim.storage.results import read_run, read_times

QUIET = {"progress": False}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2, "frames": []}, "format version 2, .* Upgrade"),
        ({"frames": "many"}, "frames"),
        ({"frames": 10**9}, "frames: .* 999999"),
        ({"width": 10**5, "height": 10**5}, "100000x100000, and the limit is 67,108,864 pixels"),
        ({"fps": 1e9}, "fps"),
        ({"fps": 1e-30}, "fps"),
        ({"layers": ["../x"]}, "layers"),
        ({"layers": []}, "layers"),
        ({"layers": ["seg", "seg"]}, "a layer twice"),
        ({"people": [{"id": 2**63, "name": ""}]}, r"people\.0\.id"),
        ({"intrinsics": dict.fromkeys(("fx", "fy", "cx", "cy"), float("nan"))}, "finite"),
        ({"attributes": ["SV\nchannels.color=../%08d.jpg"]}, "one line"),
        ({"level": json.loads('{"a":' * 300 + "1" + "}" * 300)}, "recursion limit"),
    ],
)
def test_a_sequence_file_that_cannot_be_trusted_is_refused(tmp_path, captured, change, message):
    (tmp_path / files.INFO).write_text(json.dumps(captured.info.model_dump() | change))
    with pytest.raises(UuctError, match=message):
        uuct_sim.Sequence(tmp_path)


def test_frames_that_are_only_claimed_are_one_fault_a_layer(sequence):
    change_info(sequence, frames=999_999)
    assert problems(sequence.path)[-3:] == [
        "depth/000041.png to 999999.png are missing.",
        "img/000041.jpg to 999999.jpg are missing.",
        "seg/000041.png to 999999.png are missing.",
    ]


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("boxes.txt", read_truth),
        (recorder.LOG, recorder.read_tracks),
        ("depth.pfm", recorder.read_depth),
        (files.INFO, lambda path: uuct_sim.Sequence(path.parent)),
        (files.SUITE, lambda path: uuct_sim.export(path.parent, path.parent / "out")),
        ("runs/a.json", lambda path: read_run(path.parents[1] / "a.txt")),
        ("times/a_time.txt", lambda path: read_times(path.parents[1] / "a.txt")),
    ],
)
def test_a_giant_file_is_refused_unread(tmp_path, name, read):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    with (tmp_path / name).open("wb") as file:
        file.truncate(300_000_000)
    with pytest.raises(UuctError, match=f"{name} is too large"):
        read(tmp_path / name)


@pytest.mark.parametrize("read", [read_truth, recorder.read_tracks])
def test_too_many_lines_or_too_long_a_line_are_refused(tmp_path, read):
    for text, message in (("\n" * 2_000_001, "too many lines"), ("\n" + "1," * 5001, "line 2: too long")):
        (tmp_path / "file.txt").write_text(text)
        with pytest.raises(UuctError, match=message):
            read(tmp_path / "file.txt")


def test_paths_in_a_sequence_s_texts_are_only_text(tmp_path):
    home, trap = tmp_path / "a/b/c", f"../../trap/..{tmp_path}"
    sequence = uuct_sim.capture("jitter", home / "walk", **SMALL | {"frames": 2, "size": (64, 36)})
    people = [person.model_dump() | {"name": trap} for person in sequence.info.people]
    texts = {"suite": trap, "simulator": trap, "attributes": [trap], "versions": {trap: trap}, "level": {"name": trap}}
    change_info(sequence, people=people, **texts)
    for form in ("uuct", "got10k", "otb", "vot", "pysot", "mot", "coco", "yolo", "points"):
        uuct_sim.export(sequence.path, home / "out" / form, format=form, **QUIET)
    uuct_sim.track(sequence.path, home / "out/results", tracker="static", jobs=1, **QUIET)
    uuct_sim.report(sequence.path, home / "out/site", results=home / "out/results", **QUIET)
    uuct_sim.annotate(sequence.path, home / "out/labels", **QUIET)
    made = [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()]
    assert [name for name in made if "trap" in name or not name.startswith(("a/b/c/walk/", "a/b/c/out/"))] == []


@pytest.mark.parametrize("name", ["..", "../walk", "/etc", "C:walk", "..\\walk", ""])
def test_a_suite_s_folder_lists_only_its_own_folders(tmp_path, name):
    (tmp_path / files.SUITE).write_text(json.dumps({"settings": {}, "sequences": [name]}))
    for command in (
        lambda: uuct_sim.export(tmp_path, tmp_path / "out"),
        lambda: uuct_sim.report(tmp_path, tmp_path / "out"),
        lambda: uuct_sim.track(tmp_path, tmp_path / "out", tracker="static"),
        lambda: uuct_sim.evaluate(tmp_path, tmp_path),
        lambda: uuct_sim.generate("smoke", tmp_path),
    ):
        with pytest.raises(UuctError, match="name of a folder in this one"):
            command()
    assert "name of a folder in this one" in problems(tmp_path)[0]


def test_names_in_a_suite_stay_within_its_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.toml").write_text(
        'name = "../.."\nsweep = {key = "unreal.map", values = ["/../x"]}\n'
        '[[sequence]]\nlevel = "follow"\nname = "../../up"\nframes = 1\n'
    )
    plan = uuct_sim.plan("mine.toml", size=(64, 36), people=1, **QUIET)
    (name,) = plan.sequences
    assert (plan.folder / name).resolve().parents[1] == tmp_path / "out"


def test_a_list_of_sequences_names_only_those_beside_it(sequence, tmp_path):
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/test.txt").write_text("../sequences/walk\n")
    with pytest.raises(UuctError, match="not a sequence beside it"):
        uuct_sim.evaluate(tmp_path / "lists/test.txt", tmp_path)


def test_a_journal_that_links_to_another_file_leaves_it_alone(captured, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    (tmp_path / "walk").mkdir()
    shutil.copy(captured.path / files.INFO, tmp_path / "walk")
    change_info(uuct_sim.Sequence(tmp_path / "walk"), complete=False)
    (tmp_path / "walk" / files.JOURNAL).symlink_to(tmp_path / "thesis.txt")
    assert contents(uuct_sim.capture("jitter", tmp_path / "walk", **SMALL).path) == contents(captured.path)
    assert (tmp_path / "thesis.txt").read_text() == "years of work"
