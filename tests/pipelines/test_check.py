import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import uuct_sim
from tests.conftest import SMALL
from tests.helpers import contents
from uuct_sim import UuctError
from uuct_sim.storage import images


def problems(path):
    return [fault.problem.replace(f"{path}/", "") for fault in uuct_sim.check(path, progress=False)]


def change_info(sequence, **changes):
    path = sequence.path / "sequence.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def change_line(path, number, new):
    lines = path.read_text().splitlines()
    lines[number - 1 : number] = new
    path.write_text("\n".join(lines) + "\n")


def test_sound_sequences_pass_and_are_left_as_they_are(sequence):
    uuct_sim.annotate(sequence.path, fit="balanced", progress=False)
    uuct_sim.capture("jitter", sequence.path.parent / "colour", layers=["rgb"], **SMALL)
    uuct_sim.capture("jitter", sequence.path.parent / "shared", overrides={"crowd.ids": "shared"}, **SMALL)
    before = contents(sequence.path.parent)
    assert problems(sequence.path.parent) == []
    assert contents(sequence.path.parent) == before


def test_a_sequence_of_the_first_release_passes():
    assert problems(Path(__file__).parents[1] / "fixtures/version-1") == []


@pytest.mark.parametrize("seed", range(6))
def test_one_flipped_bit_in_any_frame_is_named(sequence, seed):
    rng = np.random.default_rng(seed)
    path = rng.choice(sorted((sequence.path / ("img", "seg", "depth")[seed % 3]).iterdir()))
    data = bytearray(path.read_bytes())
    data[rng.integers(len(data))] ^= 1 << rng.integers(8)
    path.write_bytes(data)
    (fault,) = uuct_sim.check(sequence.path, progress=False)
    assert (fault.path, fault.problem.split()[0]) == (sequence.path, str(path))


def test_each_missing_or_stray_file_is_named(sequence):
    for name in ("img/000003.jpg", "seg/000040.png", "camera.csv"):
        (sequence.path / name).unlink()
    shutil.rmtree(sequence.path / "depth")
    shutil.copy(sequence.path / "img/000001.jpg", sequence.path / "img/000001 copy.jpg")
    assert problems(sequence.path) == [
        "camera.csv is missing.",
        "depth is missing.",
        "img/000001 copy.jpg is not one of the frames, but loaders would take it for one.",
        "img/000003.jpg is missing.",
        "seg/000040.png is missing.",
    ]


def test_odd_frames_are_found_without_checksums(sequence):
    change_info(sequence, has_checksums=False)
    (sequence.path / "img/000005.jpg").write_bytes(images.encode_colour(np.zeros((180, 320, 3), np.uint8)))
    shutil.copy(sequence.path / "img/000009.jpg", sequence.path / "img/000010.jpg")
    (sequence.path / "depth/000012.png").write_bytes(images.encode_16_bits(np.zeros((180, 320), np.uint16)))
    (sequence.path / "img/000014.jpg").write_bytes(images.encode_colour(sequence.rgb(13)[:90]))
    ids = sequence.ids(19)
    (sequence.path / "seg/000020.png").write_bytes(images.encode_ids(np.where(ids == 8, 77, ids).astype(np.uint8)))
    found = problems(sequence.path)
    assert found[:5] == [
        "img/000005.jpg is one flat colour, although its mask shows people.",
        "img/000010.jpg is the same picture as the frame before, although the scene moved.",
        "depth/000012.png has no depth where its mask shows people.",
        "img/000014.jpg is 320x90, but its sequence is 320x180.",
        "seg/000020.png holds the id 77, which is nobody's.",
    ]
    assert found[5].startswith("people.csv disagrees with the masks")


@pytest.mark.parametrize(
    ("name", "new", "problem"),
    [
        ("groundtruth_rect.txt", ["1,1,5,5"], "groundtruth_rect.txt disagrees with the masks, first on line 7."),
        ("groundtruth_rect.txt", [], "groundtruth_rect.txt has 39 lines for 40 frames."),
        ("people.csv", [], "people.csv disagrees with the masks, first on line 7."),
        ("groups.csv", ["6,1,what"], "groups.csv is not a comma-separated table"),
        ("camera.csv", [], "camera.csv should have one row for each of 40 frames"),
        ("positions.csv", [], "positions.csv has 7 rows for the 8 people of frame 1."),
        ("checksums.csv", [], "checksums.csv should have one row for each of 40 frames"),
    ],
)
def test_a_changed_table_is_named(sequence, name, new, problem):
    change_line(sequence.path / name, 7, new)
    (found,) = problems(sequence.path)
    assert found.startswith(problem)


def test_other_line_ends_are_no_fault(sequence):
    for path in [*sequence.path.glob("*.csv"), sequence.path / "groundtruth_rect.txt"]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert problems(sequence.path) == []


def test_without_masks_the_target_is_held_against_the_groups(tmp_path):
    uuct_sim.capture("jitter", tmp_path, layers=["rgb"], **SMALL)
    change_line(tmp_path / "groundtruth_rect.txt", 7, ["0,0,0,0"])
    assert problems(tmp_path) == ["groundtruth_rect.txt disagrees with groups.csv, first on line 7."]


def test_wrong_attributes_and_unfinished_or_unreadable_sequences_are_all_named(sequence):
    unfinished, unreadable = (shutil.copytree(sequence.path, sequence.path.with_name(name)) for name in "ab")
    change_info(uuct_sim.Sequence(unfinished), complete=False)
    (unreadable / "sequence.json").unlink()
    change_info(sequence, attributes=["SUMC"])
    first, second, third = problems(sequence.path.parent)
    assert "a did not finish" in first
    assert second == "b is not a UUCT sequence: it has no sequence.json."
    assert third.startswith("walk/sequence.json has the attributes SUMC, but MUMC JCM hold.")


def test_an_exported_dataset_is_held_to_its_list_and_checksums(sequence, tmp_path):
    shutil.copytree(sequence.path, sequence.path.with_name("other"))
    dataset = uuct_sim.export(sequence.path.parent, tmp_path / "set", progress=False)
    assert problems(dataset) == []
    shutil.rmtree(dataset / "other")
    (dataset / "attributes.csv").write_text("")
    (dataset / "walk/preview.jpg").unlink()
    (dataset / "walk/preview.jpg").write_text("")
    with (dataset / "SHA256SUMS").open("a") as sums:
        sums.write(f"{hashlib.sha256().hexdigest()}  ../outside\n")
    missing, outside, *changed = problems(dataset)
    assert missing == "other is missing, or was never started."
    assert "does not name a file of the dataset" in outside
    assert [problem.split()[0] for problem in changed] == ["attributes.csv", "walk/preview.jpg"]


def test_a_folder_without_sequences_does_not_pass(tmp_path):
    with pytest.raises(UuctError, match="holds no UUCT sequence"):
        uuct_sim.check(tmp_path)
