"""Each format's origin, absence marker and columns. tests/toolkits/ gives the same files to their real readers."""

import json
import os

import numpy as np
import pytest

from tests.exporters.scenes import ROUTE, TARGET, draw, draw_route, export, twin
from tests.helpers import contents
from uuct_sim import UuctError
from uuct_sim.exporters import blocks
from uuct_sim.storage import csv_numbers


def lines(path):
    return path.read_text().splitlines()


def coco(dataset):
    return json.loads((dataset / "annotations/instances_test.json").read_bytes())


def decode(segmentation):
    """COCO's compressed counts, as pycocotools reads them."""
    runs, value, shift = [], 0, 0
    for code in (ord(character) - 48 for character in segmentation["counts"]):
        value, shift = value | (code & 31) << shift, shift + 5
        if not code & 32:
            runs.append(value - (bool(code & 16) << shift) + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return np.repeat(np.arange(len(runs)) % 2, runs).reshape(segmentation["size"], order="F")


@pytest.mark.parametrize(
    ("format", "name", "origin", "absent"),
    [
        ("got10k", "val/edges/groundtruth.txt", 1, "0,0,0,0"),
        ("otb", "edges/groundtruth_rect.txt", 1, "0,0,0,0"),
        ("vot", "edges/groundtruth.txt", 0, "nan,nan,nan,nan"),
    ],
)
def test_the_target_has_each_formats_origin_and_absence_marker(format, name, origin, absent, drawn, tmp_path):
    assert lines(export(drawn.path, tmp_path, format=format) / name) == [
        f"{box[0] + origin},{box[1] + origin},{box[2]},{box[3]}" if box else absent for box in TARGET
    ]


def test_got10k_flags_absence_and_edges(drawn, tmp_path):
    folder = export(drawn.path, tmp_path, format="got10k") / "val/edges"
    flags = ["".join(lines(folder / f"{name}.label")) for name in ("absence", "cover", "cut_by_image")]
    assert flags == ["0000000011100", "8888888000088", "0011101100011"]
    assert [line.split(": ")[0] for line in lines(folder / "meta_info.ini")[5:10]] == [
        "object_class",
        "motion_class",
        "major_class",
        "root_class",
        "motion_adverb",
    ]


def test_pysot_lists_frames_and_boxes(drawn, tmp_path):
    video = json.loads((export(drawn.path, tmp_path, format="pysot") / "UAV-UUCT-test.json").read_bytes())["edges"]
    assert [(tmp_path / name).read_bytes() for name in video.pop("img_names")] == [
        path.read_bytes() for path in sorted(drawn.path.glob("img/*"))
    ]
    rects = [[box[0] + 1, box[1] + 1, *box[2:]] if box else [0] * 4 for box in TARGET]
    assert video == {"video_dir": "edges", "init_rect": rects[0], "gt_rect": rects, "attr": drawn.info.attributes}


def test_otb_frames_sort_as_text_past_9999(edges, tmp_path):
    long = twin(edges, tmp_path / "in/edges", frames=10_000)
    for number in range(len(ROUTE) + 1, 10_001):
        os.link(long.path / "img/000001.jpg", f"{long.path}/img/{number:06d}.jpg")
    (long.path / "groundtruth_rect.txt").write_text("1,1,1,1\n" * 10_000)
    names = sorted(path.name for path in export(long.path, tmp_path / "long", format="otb").glob("edges/img/*"))
    assert [int(name[:-4]) for name in names] == list(range(1, 10_001))
    with pytest.raises(UuctError, match="longer names"):
        export(long.path, export(edges.path, tmp_path / "short", format="otb"), format="otb")


def test_a_tracker_needs_a_first_box(tmp_path):
    with pytest.raises(UuctError, match="absent in frame 1"):
        export(draw_route(tmp_path / "in/late", [None, (5, 5)]).path, tmp_path / "dataset", format="vot")


def test_mot_counts_from_1_and_yolo_from_0(drawn, tmp_path):
    rows = lines(export(drawn.path, tmp_path / "mot", format="mot") / "UUCT-test/edges/gt/gt.txt")
    assert rows[6:8] == ["4,1,1,1,4,10,1,1,1", "4,2,7,3,4,8,1,1,1"]
    assert {int(row.split(",")[0]) for row in rows} == {number for number, box in enumerate(TARGET, 1) if box}
    labels = export(drawn.path, tmp_path / "yolo", format="yolo") / "labels/test"
    corner = np.loadtxt(labels / "edges_000004.txt") * [1, 96, 64, 96, 64]
    assert corner == pytest.approx(np.array([[0, 2, 5, 4, 10], [0, 8, 6, 4, 8], [1, 5, 5, 10, 10]]), abs=1e-3)
    assert lines(labels / "edges_000009.txt") == []


@pytest.mark.parametrize(("kind", "first_id"), [(np.uint8, 1), (np.uint16, 60_000)])
def test_coco_masks_are_the_stored_pixels(kind, first_id, tmp_path):
    random = np.random.default_rng(3)
    masks = [(random.integers(0, 4, (9, 7)) + first_id) * (random.random((9, 7)) < share) for share in (1, 0.5, 0.1, 0)]
    masks.append(np.full((9, 7), first_id))
    sequence = draw(tmp_path / "in/noise", [mask.astype(kind) for mask in masks])
    found = coco(export(sequence.path, tmp_path / "dataset", format="coco"))["annotations"]
    assert [one["id"] for one in found] == list(range(1, len(sequence.people()) + len(sequence.groups()) + 1))
    for one in found:
        key = "person_id" if one["category_id"] == 1 else "group_id"
        people = [other for other in found if (other["image_id"], other.get(key)) == (one["image_id"], one[key])]
        expected = np.isin(masks[one["image_id"] - 1], [other.get("person_id", -1) for other in people])
        rows, columns = np.nonzero(expected)
        assert np.array_equal(decode(one["segmentation"]), expected)
        assert one["bbox"] == [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
        assert one["area"] == expected.sum()


def test_coco_image_ids_last_as_the_dataset_grows(drawn, tmp_path):
    before = coco(export(drawn.path, tmp_path / "dataset", format="coco", masks=False))
    assert "segmentation" not in before["annotations"][0]
    other = twin(drawn, tmp_path / "in/a")
    with pytest.raises(UuctError, match="only one would have masks"):
        export(other.path, tmp_path / "dataset", format="coco")
    after = coco(export(other.path, tmp_path / "dataset", format="coco", masks=False))
    assert after["images"][len(ROUTE) :] == before["images"]
    assert len({image["id"] for image in after["images"]}) == 2 * len(ROUTE)


def test_contours_are_not_passed_off_as_people(drawn, tmp_path):
    shared = draw_route(tmp_path / "in/shared", ROUTE[:2], segmentation="shared")
    found = coco(export(shared.path, tmp_path / "coco", format="coco"))["annotations"][:3]
    assert [(one["category_id"], one["iscrowd"], "person_id" in one) for one in found] == [
        (1, 1, False),
        (1, 1, False),
        (2, 0, False),
    ]
    left, right, group = (decode(one["segmentation"]) for one in found)
    assert np.array_equal(left + right, shared.ids(0))
    assert np.array_equal(group, shared.ids(0))
    dataset = export(shared.path, tmp_path / "yolo", format="yolo")
    assert [line[0] for line in lines(dataset / "labels/test/shared_000001.txt")] == ["1"]
    with pytest.raises(UuctError, match="learnt as background"):
        export(drawn.path, dataset, format="yolo")


@pytest.mark.parametrize("format", ["mot", "coco", "yolo"])
def test_the_size_of_the_pieces_that_tables_are_read_in_changes_nothing(format, drawn, tmp_path, monkeypatch):
    whole = contents(export(drawn.path, tmp_path / "whole", format=format))
    monkeypatch.setattr(csv_numbers, "_CHUNK_ROWS", 3)
    monkeypatch.setattr(blocks, "_BLOCK_ROWS", 200)
    assert contents(export(drawn.path, tmp_path / "pieces", format=format)) == whole


def test_a_sequence_with_nobody_in_it_gives_empty_labels(tmp_path):
    empty = draw_route(tmp_path / "in/empty", [None, None])
    assert coco(export(empty.path, tmp_path / "coco", format="coco"))["annotations"] == []
    assert lines(export(empty.path, tmp_path / "mot", format="mot") / "UUCT-test/empty/gt/gt.txt") == []


@pytest.mark.parametrize(
    ("format", "change", "message"),
    [
        ("yolo", lambda rows: rows[:-1], "disagree in frame 13"),
        ("yolo", lambda rows: rows[::-1], "not in the order"),
        ("yolo", lambda rows: [*rows, "14,1,1,1,1,1,1,1"], "frames 1 to 13"),
        ("yolo", lambda rows: [rows[0].replace(",21,", ",0,"), *rows[1:]], "outside the image in frame 1"),
        ("mot", lambda rows: [rows[1], *rows[1:]], "one id twice"),
        ("coco", lambda rows: [rows[0].replace(",21,", ",22,"), *rows[1:]], r"does not match seg/000001\.png"),
    ],
)
def test_damaged_labels_are_refused_and_leave_nothing(format, change, message, edges, tmp_path):
    header, *rows = lines(edges.path / "people.csv")
    (edges.path / "people.csv").write_text("\n".join([header, *change(rows)]))
    with pytest.raises(UuctError, match=message):
        export(edges.path, tmp_path / "dataset", format=format)
    assert not (tmp_path / "dataset").exists()
