import io
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import uuct_sim
from annotation import Box, find_people, label_frames
from uuct_sim import UuctError
from uuct_sim.storage import images, tables

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "version-1"


@pytest.mark.parametrize("shape", [(1, 1), (17, 33), (64, 130)])
def test_pngs_hold_exactly_what_was_written(shape):
    rng = np.random.default_rng(0)
    small, large = rng.integers(0, 256, shape, np.uint8), rng.integers(0, 65536, shape, np.uint16)
    for array, mode in ((small, "P"), (large, "I;16")):
        image = Image.open(io.BytesIO(images.encode_ids(array)))
        assert image.mode == mode
        assert np.array_equal(image, array)
    assert np.array_equal(cv2.imdecode(np.frombuffer(images.encode_16_bits(large), np.uint8), -1), large)


def test_every_id_has_a_colour_of_its_own():
    assert len(np.unique(images.ID_COLOURS, axis=0)) == 256


def test_the_top_left_pixel_is_1_1_1_1_and_absence_is_zeros(tmp_path):
    masks = [np.array([[7, 0], [0, 0]], np.uint8), np.zeros((2, 2), np.uint8)]
    labels = label_frames([find_people(mask) for mask in masks], (2, 2), 30, has_ids=True)
    first, second = (tables.label_rows(index, frame) for index, frame in enumerate(labels))
    assert list(first.values()) == ["1,1,1,1\n", "1,7,1,1,1,1,1,1\n", "1,1,1,1,1,1,1,1\n"]
    assert list(second.values()) == ["0,0,0,0\n", "", ""]
    (tmp_path / "groundtruth_rect.txt").write_text("1,1,1,1\n0,0,0,0\n")
    assert tables.read_target(tmp_path / "groundtruth_rect.txt", 2) == [Box(0, 0, 1, 1), None]


@pytest.mark.parametrize("chunk_rows", [1, 2, 3, 100])
def test_positions_come_frame_by_frame_across_chunks_and_gaps(tmp_path, monkeypatch, chunk_rows):
    monkeypatch.setattr(tables, "_CHUNK_ROWS", chunk_rows)
    path = tmp_path / "positions.csv"
    path.write_text("id,frame,x,y,z,more\n1,1,0,0,0,a\n2,1,0,0,0,b\n\n1,3,0,0,0,c\n2,4,0,0,0,d\n3,4,0,0,0,e\n")
    assert [rows[:, 0].tolist() for rows in tables.read_positions(path, 5)] == [[1, 2], [], [1], [2, 3], []]


def test_a_stored_version_1_sequence_opens_whole():
    sequence = uuct_sim.Sequence(VERSION_1)
    assert all((VERSION_1 / name).is_file() for name in sequence.file_names())
    assert (len(sequence), sequence.info.fps, len(sequence.cameras())) == (2, 30, 2)
    assert (sequence.rgb(1).shape, sequence.depth(1).shape) == ((36, 64, 3), (36, 64))
    assert sequence.boxes()[0] == tuple(find_people(sequence.ids(0).clip(0, 1)).boxes[0])
    assert (sequence.people()["id"].tolist(), sequence.groups()["members"].tolist()) == ([1, 2, 1, 2], [2, 2])


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 2}, "format version 2"), ({"frames": "many"}, "frames"), ({"layers": ["../x"]}, "layers")],
)
def test_a_sequence_file_that_cannot_be_trusted_is_refused(sequence, change, message):
    path = sequence.path / "sequence.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(UuctError, match=message):
        uuct_sim.Sequence(sequence.path)
