import io
import re
import shutil
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import uuct_sim
from annotation import Box, find_people, label_frames
from uuct_sim import UuctError
from uuct_sim.storage import csv_numbers, files, images, tables
from uuct_sim.storage.decoding import open_image, open_pixels
from uuct_sim.storage.layouts import find_clips
from uuct_sim.storage.os_errors import describe_os_error
from uuct_sim.storage.sequence import find_sequences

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
    monkeypatch.setattr(csv_numbers, "_CHUNK_ROWS", chunk_rows)
    path = tmp_path / "positions.csv"
    path.write_text("id,frame,x,y,z,more\n1,1,0,0,0,a\n2,1,0,0,0,b\n\n1,3,0,0,0,c\n2,4,0,0,0,d\n3,4,0,0,0,e\n")
    assert [rows[:, 0].tolist() for rows in tables.read_positions(path, 5)] == [[1, 2], [], [1], [2, 3], []]


def test_positions_read_the_same_from_a_spreadsheet(tmp_path):
    path = tmp_path / "positions.csv"
    path.write_bytes(b'\xef\xbb\xbf"frame",id,x,y,z,truncated\r\n1,"7",1E-3,0,0,\r\n,,,,,\r\n')
    (rows,) = tables.read_positions(path, 1, ("truncated",))
    np.testing.assert_array_equal(rows, [[7, 0.001, 0, 0, np.nan]])


def test_any_run_of_empty_cells_keeps_the_others_in_their_columns(tmp_path):
    (tmp_path / "table.csv").write_text('a,b,c,d,e\n1,,,,5\n1,"",3,"",""\n1,2,,,')
    chunks = csv_numbers.read_numbers(tmp_path / "table.csv", list("abcde"), may_be_empty=list("bcde"))
    assert np.nan_to_num(np.vstack(list(chunks)), nan=9).tolist() == [[1, 9, 9, 9, 5], [1, 9, 3, 9, 9], [1, 2, 9, 9, 9]]


@pytest.mark.parametrize(
    "name", ["sequence.json", "groundtruth_rect.txt", "people.csv", "groups.csv", "camera.csv", "positions.csv"]
)
def test_a_file_saved_as_utf_16_is_named_with_the_remedy(name, tmp_path):
    path = shutil.copytree(VERSION_1, tmp_path / "copy") / name
    path.write_text(path.read_text("utf-8"), "utf-16")
    (fault,) = uuct_sim.check(path.parent, progress=False)
    assert re.match(f"{re.escape(str(path))} is not UTF-8.*UTF-16.*Save it as UTF-8", fault.problem)


def test_a_refused_draft_is_told_as_the_users_own_file_or_folder(tmp_path):
    (tmp_path / "taken").mkdir()
    for path, named in ((tmp_path / "taken", tmp_path / "taken"), (tmp_path / "gone/a.txt", tmp_path / "gone")):
        with pytest.raises(OSError, match="unfinished") as refusal, files.replacing(path) as draft:
            draft.write_text("")
        assert describe_os_error(refusal.value).endswith(f": {named}.")


def test_a_stored_version_1_sequence_opens_whole():
    sequence = uuct_sim.Sequence(VERSION_1)
    assert all((VERSION_1 / name).is_file() for name in sequence.file_names())
    assert (len(sequence), sequence.info.fps, len(sequence.cameras())) == (2, 30, 2)
    assert (sequence.rgb(1).shape, sequence.depth(1).shape) == ((36, 64, 3), (36, 64))
    assert sequence.boxes()[0] == tuple(find_people(sequence.ids(0).clip(0, 1)).boxes[0])
    assert (sequence.people()["id"].tolist(), sequence.groups()["members"].tolist()) == ([1, 2, 1, 2], [2, 2])


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "I;16", "RGB", "RGBA"])
def test_pngs_decode_as_pillow_decodes_them(tmp_path, mode):
    rng, path = np.random.default_rng(0), tmp_path / "image.png"
    for size in ((1, 1), (13, 7), (333, 401)):
        smooth = cv2.blur(rng.integers(0, 256, (size[1], size[0], 3), np.uint8), (9, 9))  # so that filters vary
        image = Image.fromarray(smooth)
        (
            image.quantize(11)
            if mode == "P"
            else image.convert("L").convert(mode)
            if mode == "I;16"
            else image.convert(mode)
        ).save(path)
        ours, theirs = open_image(path), Image.open(path)
        assert (ours.mode, ours.getpalette()) == (theirs.mode, theirs.getpalette())
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("method", ["NONE", "SUB", "UP", "AVG", "PAETH"])
def test_every_png_filter_is_undone(tmp_path, method):
    rng, path = np.random.default_rng(0), tmp_path / "image.png"
    for shape, dtype in (((9, 14), np.uint8), ((9, 14), np.uint16), ((9, 14, 3), np.uint8), ((9, 14, 4), np.uint8)):
        noise = rng.integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)
        cv2.imwrite(str(path), noise, [cv2.IMWRITE_PNG_FILTER, getattr(cv2, f"IMWRITE_PNG_FILTER_{method}")])
        assert np.array_equal(open_pixels(path).values, Image.open(path))


@pytest.mark.parametrize("mode", ["1", "L"])
@pytest.mark.parametrize("height", [0, 19, 21])
def test_a_png_with_other_rows_than_it_states_is_refused(tmp_path, mode, height):
    Image.new(mode, (30, 20)).save(path := tmp_path / "mask.png")
    data = bytearray(path.read_bytes())
    data[20:24] = height.to_bytes(4)
    data[29:33] = zlib.crc32(data[12:29]).to_bytes(4)
    path.write_bytes(data)
    with pytest.raises(UuctError, match="cut short, or run on"):
        open_pixels(path)


def test_a_damaged_png_is_never_read_as_other_pixels(tmp_path):
    rng, path = np.random.default_rng(1), tmp_path / "mask.png"
    mask = rng.integers(0, 3, (20, 30), np.uint8)
    whole, refused = images.encode_ids(mask), 0
    for place in rng.integers(0, len(whole), 300):
        path.write_bytes(whole[:place] + (bytes([whole[place] ^ 16]) + whole[place + 1 :]) * int(place % 2))
        try:
            assert np.array_equal(open_image(path), mask)
        except UuctError:
            refused += 1
    assert refused > 280


@pytest.mark.parametrize("find", [find_sequences, find_clips, uuct_sim.check])
def test_a_suite_beside_the_sequences_is_not_left_out_in_silence(find, captured, tmp_path, caplog):
    (tmp_path / "one").symlink_to(captured.path)
    (tmp_path / "smoke").mkdir()
    (tmp_path / "smoke/suite.json").write_text("{}")
    find(tmp_path)
    assert f"The suite in {tmp_path / 'smoke'} is left out" in caplog.text


@pytest.mark.slow
def test_a_png_has_the_same_bytes_wherever_in_memory_it_is_made():
    rng, start, spacers, made = np.random.default_rng(0), np.arange(1, 41), [], set()
    echoes = [np.append(rng.integers(50, 255, 20), start[first : first + 9]) for first in range(30)]
    ids = np.concatenate([start, *echoes]).astype(np.uint8)[None]
    for _ in range(25_000):  # ISA-L's fast start gives other bytes at about one address in 5,000
        made.add(images.encode_ids(ids))
        spacers.append(np.empty(66_000, np.uint8))
    assert len(made) == 1


@pytest.mark.parametrize(
    ("name", "row", "read", "message"),
    [
        ("people.csv", f"1,1,{'9' * 30},1,1,1,1,1", tables.read_boxes, "not a comma-separated table"),
        ("people.csv", f"1,1,{'9' * 15},1,1,1,1,1", tables.read_boxes, "a value is over"),
        ("people.csv", "1,1,1.5,1,1,1,1,1", tables.read_boxes, "not a whole number"),
        ("people.csv", "1,1,nan,1,1,1,1,1", tables.read_boxes, "a value is missing"),
        ("groundtruth_rect.txt", "nan,nan,nan,nan", lambda path: tables.read_target(path, 1), "0 lines for 1 frames"),
        ("groundtruth_rect.txt", "1,5,5,2,3", lambda path: tables.read_target(path, 1), "it has 5 columns"),
        ("camera.csv", "1,0,inf,0,0,1,0,0,0", lambda path: tables.read_camera(path, 1), "a value is over"),
        ("camera.csv", "1,0,0,0,0,0,0,0,0", lambda path: tables.read_camera(path, 1), "frame 1 is no rotation"),
        ("groundtruth_rect.txt", "5,5,-2,3", lambda path: tables.read_target(path, 1), "a size is negative"),
    ],
)
def test_a_table_with_an_impossible_value_is_refused(name, row, read, message, tmp_path):
    (tmp_path / name).write_text(f"{tables.HEADERS[name]}{row}\n")
    with pytest.raises(UuctError, match=message):
        read(tmp_path / name)
