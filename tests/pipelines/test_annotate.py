import json
import shutil

import pytest
from PIL import Image

import uuct_sim
from tests.annotation.drawn import draw, row
from tests.conftest import SMALL
from tests.helpers import contents
from uuct_sim import UuctError
from uuct_sim.pipelines import running
from uuct_sim.storage import images

LABELS = ["groundtruth_rect.txt", "people.csv", "groups.csv", "preview.jpg"]


def annotate(path, **settings):
    return uuct_sim.annotate(path, progress=False, **settings)[0]


def edit_info(sequence, **changes):
    path = sequence.path / "sequence.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("ids", ["each", "shared"])
@pytest.mark.parametrize("jobs", [1, 2])
def test_deleted_labels_come_back_byte_for_byte(tmp_path, ids, jobs):
    sequence = uuct_sim.capture("jitter", tmp_path, overrides={"crowd.ids": ids}, **SMALL)
    before = contents(tmp_path)
    for name in LABELS:
        (tmp_path / name).unlink()
    edit_info(sequence, attributes=["SV"])
    annotate(tmp_path, jobs=jobs)
    assert contents(tmp_path) == before


def test_labels_follow_the_stored_masks_and_the_settings(sequence):
    for path in (sequence.path / "seg").iterdir():
        path.write_bytes(images.encode_ids(draw(row(1, 4, 10) | row(5, 2, 200), (180, 320))))
    assert set(annotate(sequence.path).boxes) == {(10, 100, 62, 130)}
    assert set(annotate(sequence.path, target=(300, 20)).boxes) == {(200, 100, 224, 130)}
    assert set(annotate(sequence.path).boxes) == {(200, 100, 224, 130)}
    assert set(annotate(sequence.path, split_gap=5).boxes) == {(10, 100, 224, 130)}
    edit_info(sequence, people=[{"id": n, "name": "", "role": "bystander"} for n in (5, 6)], note="mine")
    assert set(annotate(sequence.path).boxes) == {(10, 100, 62, 130)}
    assert json.loads((sequence.path / "sequence.json").read_text())["note"] == "mine"


def test_only_labels_and_attributes_are_rewritten(sequence):
    before = contents(sequence.path)
    annotate(sequence.path, fit="Balanced")
    changed = {name for name, data in contents(sequence.path).items() if data != before.get(name)}
    assert changed == {"groundtruth_rect.txt", "groups.csv", "preview.jpg", "sequence.json"}


def test_attributes_without_evidence_are_left_out(sequence):
    (sequence.path / "positions.csv").unlink()
    assert annotate(sequence.path).attributes == ["JCM"]
    (sequence.path / "camera.csv").unlink()
    assert annotate(sequence.path).attributes == []


@pytest.mark.parametrize("frames_worth_processes", [1, 10**9], ids=["processes", "threads"])
def test_a_folder_of_sequences_is_annotated_at_once(captured, sequence, monkeypatch, frames_worth_processes):
    monkeypatch.setattr(running, "FRAMES_WORTH_PROCESSES", frames_worth_processes)
    folder = sequence.path.parent
    (sequence.path / "groups.csv").unlink()
    shutil.copytree(sequence.path, folder / "zwei")
    assert [one.name for one in uuct_sim.annotate(folder, jobs=2, progress=False)] == ["walk", "zwei"]
    assert contents(folder / "walk") == contents(folder / "zwei") == contents(captured.path)
    (folder / "zwei/seg/000002.png").unlink()
    with pytest.raises(UuctError, match=r"zwei/seg/000002\.png is missing"):
        uuct_sim.annotate(folder, jobs=2, progress=False)


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[-40] ^= 4
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("seg/000012.png", lambda path: path.unlink(), "000012.png is missing"),
        ("seg/000012.png", lambda path: path.write_bytes(path.read_bytes()[:900]), "000012.png is damaged"),
        ("seg/000012.png", flip_a_bit, "000012.png is damaged"),
        ("seg/000012.png", lambda path: Image.open(path).resize((32, 18)).save(path), "is 32x18"),
        ("seg/000012.png", lambda path: Image.open(path).convert("RGB").save(path), "saved again as RGB PNG"),
        ("seg/000012.png", lambda path: Image.open(path).remap_palette(range(8, -1, -1)).save(path), "another order"),
        ("camera.csv", lambda path: path.write_text(path.read_text()[:500]), "camera.csv"),
        ("positions.csv", lambda path: path.write_text(path.read_text() + "40,9,oops,0,0\n"), "positions.csv"),
    ],
)
def test_a_fault_is_named_and_the_old_labels_stay(sequence, name, spoil, message):
    spoil(sequence.path / name)
    before = contents(sequence.path)
    with pytest.raises(UuctError, match=message):
        annotate(sequence.path, fit="balanced")
    assert contents(sequence.path) == before


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"fit": "loose"}, "cover or balanced"), ({"merge_gap": 4}, "merge gap"), ({"target": (999, 1)}, "outside")],
)
def test_bad_settings_are_refused(sequence, settings, message):
    with pytest.raises(UuctError, match=message):
        annotate(sequence.path, **settings)
