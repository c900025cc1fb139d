"""What holds in every format: splits, links, refusals, and mending an interrupted export."""

import errno
import itertools
import json
import os
import shutil
from pathlib import Path

import pytest

from tests.exporters.scenes import FORMATS, ROUTE, draw_route, export, twin
from tests.helpers import contents
from uuct_sim import UuctError
from uuct_sim.exporters.staging import staging

every_format = pytest.mark.parametrize("format", FORMATS)
INDEXES = {  # of the test split
    "uuct": "list.txt",
    "got10k": "val/list.txt",
    "vot": "list.txt",
    "pysot": "UAV-UUCT-test.json",
    "mot": "seqmaps/UUCT-test.txt",
    "coco": "annotations/instances_test.json",
    "yolo": "data.yaml",
}


def ledger(dataset):
    return json.loads(next(dataset.glob("*dataset.json")).read_bytes())


def linked(dataset):
    return {path.suffix for path in dataset.rglob("*") if path.is_file() and path.stat().st_nlink > 1}


@every_format
def test_suites_exported_in_turn_make_the_dataset_that_one_export_would(format, drawn, tmp_path):
    for name, split in (("a", "train"), ("b", "val"), ("c", "test"), ("d", None)):
        export(twin(drawn, tmp_path / "all" / name, split=split).path, tmp_path / "in turn", format=format)
    together = contents(export(tmp_path / "all", tmp_path / "together", format=format))
    assert contents(tmp_path / "in turn") == together
    assert contents(export(tmp_path / "all/b", tmp_path / "in turn", format=format)) == together
    assert [entry["split"] for entry in ledger(tmp_path / "together")["sequences"]] == ["train", "val", "test", "test"]


@every_format
def test_frames_are_linked_and_labels_never(format, edges, tmp_path):
    assert linked(export(edges.path, tmp_path / "copies", format=format, copy=True)) == set()
    dataset = export(edges.path, tmp_path / "links", format=format)
    assert linked(dataset) == {".jpg"}
    shared = {name for name in edges.file_names() if (edges.path / name).stat().st_nlink > 1}
    assert shared == {f"img/{number:06d}.jpg" for number in range(1, len(ROUTE) + 1)}
    assert contents(dataset) == contents(tmp_path / "copies")


def test_frames_are_copied_across_file_systems(edges, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    monkeypatch.setattr(os, "link", refuse)
    dataset = export(edges.path, tmp_path / "dataset")
    assert (linked(dataset), contents(dataset / "edges")) == (set(), contents(edges.path))


def test_a_frame_that_is_a_relative_symlink_arrives_as_its_picture(edges, tmp_path):
    (edges.path / "img/000002.jpg").unlink()
    (edges.path / "img/000002.jpg").symlink_to("000001.jpg")
    dataset = export(edges.path, tmp_path / "dataset", format="otb")
    assert (dataset / "edges/img/0002.jpg").read_bytes() == (edges.path / "img/000001.jpg").read_bytes()


@every_format
def test_an_export_stopped_at_any_move_is_not_taken_for_finished_and_is_mended(format, tmp_path, monkeypatch):
    short = draw_route(tmp_path / "first" / "a", ROUTE[:2])
    twin(draw_route(tmp_path / "second" / "a", ROUTE[:3]), tmp_path / "second" / "b")
    before = contents(export(short.path, tmp_path / "start", format=format))
    whole = export(tmp_path / "second", shutil.copytree(tmp_path / "start", tmp_path / "whole"), format=format)
    replace = Path.replace
    for moves in itertools.count(0, 3):
        dataset, left = shutil.copytree(tmp_path / "start", tmp_path / str(moves)), iter(range(moves))

        def interrupted(path, target, left=left):
            if next(left, None) is None:
                raise KeyboardInterrupt
            return replace(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", interrupted)
            try:
                export(tmp_path / "second", dataset, format=format)
                break
            except KeyboardInterrupt:
                pass
        if contents(dataset) != before:
            assert not ledger(dataset)["complete"]
            loads = (dataset / INDEXES[format]).exists() if format in INDEXES else not any(dataset.glob("0-unfin*"))
            assert not loads or contents(whole).keys() - contents(dataset).keys() <= set(ledger(whole)["index_files"])
            with pytest.raises(UuctError, match=r"export of a into .* did not finish"):
                export(tmp_path / "second/b", dataset, format=format)
        assert contents(export(tmp_path / "second", dataset, format=format)) == contents(whole)
    assert moves > 3


def test_a_second_export_at_once_is_refused_and_a_killed_one_is_cleared(edges, tmp_path):
    with staging(tmp_path / "dataset", "uuct", "dataset.json") as stage:
        (stage.data / "half").write_text("")
        with pytest.raises(UuctError, match="Another run"):
            export(edges.path, tmp_path / "dataset")
        shutil.copytree(tmp_path / "dataset", tmp_path / "killed")
    assert contents(export(edges.path, tmp_path / "killed")) == contents(export(edges.path, tmp_path / "dataset"))


@every_format
def test_two_sequences_are_never_mixed(format, drawn, tmp_path):
    dataset = export(twin(drawn, tmp_path / "0/a", simulator="airsim").path, tmp_path / "dataset", format=format)
    retaken = twin(drawn, tmp_path / "1/a", simulator="airsim")
    shutil.copyfile(retaken.path / "img/000002.jpg", retaken.path / "img/000001.jpg")
    before = contents(dataset)
    for other, message in (
        (retaken, "first frame differs"),
        (
            twin(drawn, tmp_path / "2/a", simulator="airsim", level={"name": "other"}),
            "drawn. before, .other. now",
        ),
        (draw_route(tmp_path / "3/a", ROUTE[:2], simulator="airsim"), "it is longer"),
        (twin(drawn, tmp_path / "4/a", simulator="airsim", split="train"), "is in the test split"),
        (twin(drawn, tmp_path / "5/A", split="val"), "one name on macOS"),
    ):
        with pytest.raises(UuctError, match=message):
            export(other.path, dataset, format=format)
    with pytest.raises(UuctError, match=f"holds a {format} dataset"):
        export(drawn.path, dataset, format=FORMATS[FORMATS.index(format) - 1])
    assert contents(dataset) == before


@pytest.mark.parametrize(("format", "mine"), [("vot", "b/notes.txt"), ("yolo", "labels/test/b_000005.txt")])
def test_files_that_users_put_in_a_dataset_are_not_overwritten(format, mine, drawn, tmp_path):
    dataset = export(drawn.path, tmp_path / "dataset", format=format)
    (dataset / mine).parent.mkdir(exist_ok=True)
    (dataset / mine).write_text("mine")
    with pytest.raises(UuctError, match="not from an export of b"):
        export(twin(drawn, tmp_path / "in/b").path, dataset, format=format)


@pytest.mark.parametrize("format", sorted(set(FORMATS) - {"yolo"}))
def test_deleting_a_sequence_takes_it_out_and_leaves_none_of_its_labels(format, drawn, tmp_path):
    dataset = export(drawn.path, tmp_path / "dataset", format=format)
    export(twin(drawn, tmp_path / "in/secret").path, dataset, format=format, split="train")
    shutil.rmtree(next(dataset.rglob("secret")))
    export(drawn.path, dataset, format=format)
    assert contents(dataset) == contents(export(drawn.path, tmp_path / "alone", format=format))


def test_a_ledger_cannot_point_outside_its_dataset(edges, tmp_path):
    dataset = export(edges.path, tmp_path / "dataset")
    (dataset / "dataset.json").write_text(json.dumps(ledger(dataset) | {"index_files": ["../notes.txt"]}))
    with pytest.raises(UuctError, match="outside the dataset"):
        export(edges.path, dataset)


@pytest.mark.parametrize(
    ("format", "name"),
    [
        *((format, "two\nlines") for format in FORMATS),
        *(("uuct", name) for name in ("back\\slash", "Sha256sums", "train.txt", "dataset.json", "x" * 201)),
        *(("vot", name) for name in ("50%", "list.txt", " padded", "Train")),
        *(("mot", name) for name in ("a,b", '"a"', "50%", "COMBINED_SEQ")),
        ("got10k", "take[2]"),
        ("otb", "take[2]"),
        ("otb", "val"),
        ("pysot", "UAV-UUCT-test.json"),
    ],
)
def test_a_name_that_a_format_cannot_hold_is_refused_before_anything_is_written(format, name, edges, tmp_path):
    twin(edges, edges.path.with_name(name))
    with pytest.raises(UuctError, match="cannot be the name") as refusal:
        export(edges.path.parent, tmp_path / "new/dataset", format=format)
    assert repr(name) in str(refusal.value)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("facts", "options", "message"),
    [
        ({"layers": ["seg"]}, {"format": "yolo"}, "without the rgb layer"),
        ({"layers": ["rgb"]}, {"format": "coco"}, "Give --no-masks"),
        ({"segmentation": "shared"}, {"format": "mot"}, "no identities"),
        ({"frames": 1}, {"format": "otb"}, "nothing to track"),
        ({}, {"split": "tran"}, "Did you mean 'train'"),
        ({}, {"masks": False}, "for --format coco"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(facts, options, message, drawn, tmp_path):
    with pytest.raises(UuctError, match=message):
        export(twin(drawn, tmp_path / "in/a", **facts).path, tmp_path / "dataset", **options)
    assert not (tmp_path / "dataset").exists()
