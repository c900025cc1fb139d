import shutil

import numpy as np
import pytest

import uuct_sim
from tests.helpers import contents
from uuct_sim import UuctError
from uuct_sim.pipelines.overlap import overlap_error, overlaps
from uuct_sim.storage.box_files import read_box_file

EXPECTED = [[0, 1.5, 30, 41.5], [0, 0, 0, 0], [4, 5, 11, 13]]


def read(tmp_path, text):
    (tmp_path / "boxes.txt").write_bytes(text.encode())
    return read_box_file(tmp_path / "boxes.txt", 3).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "1,2.5,30,40\n0,0,0,0\n5,6,7,8",
        "\ufeff1\t2.5\t30\t40\r\nNaN\tNaN\tNaN\tNaN\r\n5\t6\t7\t8\r\n\r\n",
        " 1   2.5 30 40 \nnan nan nan nan\n5 6 7 8\n",
        "1, 2.5,\t30 40\n0,0,0,0,\n5\t6,7,8\n",
        'My boxes;;;\n\nX;Y;W;H\n1;2,5;30;40\n;;;\n0;0;0;0\n"5";"6";"7";"8"\n',
        "frame,x,y,w,h,note\n1,1,2.5,30,40,first one\n2,0,0,0,0,\n3,5,6,7,8,last\n",
        "1.000,2.500,30.000,40.000\n0,0,0,0\n5.000,6.000,7.000,8.000\n",
        "1e0;2.5E+00;3.0e+01;+40\n0;0;0;0\n5;6;7;8\n",
        "height,width,y,x\r40,30,2.5,1\r0,0,0,0\r8,7,6,5\r",
    ],
)
def test_box_files_read_the_same_however_they_were_saved(tmp_path, text):
    assert read(tmp_path, text) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3,4\n\n5,6,7,8\n", "2 boxes for 3 frames"),
        ("1,1,2,3,4\n" * 3, "line 1: 5 values"),
        ("N/A,2,3,4\n" + "1,2,3,4\n" * 3, "line 1.*no box"),
        ('1,2,3,4\n"1,130",2,3,4\n1,2,3,4\n', "line 2: 1,130 may have a thousands"),
        ("1;2,5;3;4\n1.130;2;3;4\n1;2;3;4\n", "line 2: 1.130 may have a thousands"),
        ("1,2,3,4\n1,2,three,4\n1,2,3,4\n", "line 2"),
        ("1,2,3,4\n1,2,-3,4\n1,2,3,4\n", "line 2.*no box"),
        ("1,2,3,4\n1,NaN,3,4\n1,2,3,4\n", "line 2.*no box"),
        ("1,2,3,4\n1,2,1e308,1e308\n1,2,3,4\n", "line 2.*no box"),
        ("frame,x,y,w\n" + "1,2,3,4\n" * 3, "has the columns frame, x, y, w"),
        ("frame,x,y,w,h\n1,1,2,3,4\n10,1,2,3,4\n2,1,2,3,4\n", "line 4: frame 2 follows 10"),
        ("x1,y1,x2,y2\n" + "1,2,3,4\n" * 3, "has the columns"),
        ("0.5,0.5,0.1,0.2\n" * 3, "shares of the image"),
    ],
)
def test_an_ambiguous_box_file_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(UuctError, match=message):
        read(tmp_path, text)


def test_absence_counts_only_where_the_two_disagree():
    box, nothing = (0, 0, 10, 10), (0, 0, 0, 0)
    ious = overlaps([box, box, None, None, box], np.array([box, (0, 0, 10, 5), nothing, box, nothing]))
    assert np.array_equal(ious, [1, 0.5, np.nan, 0, 0], equal_nan=True)
    assert overlap_error(ious) == 62.5


def test_the_report_has_sequences_attributes_and_the_worst_frames(sequence, tmp_path):
    other = shutil.copytree(sequence.path, sequence.path.with_name("other"))
    (other / "camera.csv").unlink()
    lines = (sequence.path / "groundtruth_rect.txt").read_text().split()
    (tmp_path / "drawn/other").mkdir(parents=True)
    (tmp_path / "drawn/other/groundtruth_rect.txt").write_text("\n".join(lines))
    x, y, w, h = map(int, lines[6].split(","))
    lines[6], lines[20] = f"{x},{y},{2 * w},{h}", "NaN,NaN,NaN,NaN"
    (tmp_path / "drawn/walk.txt").write_text("\n".join(lines))

    results = uuct_sim.annotate(sequence.path.parent, compare=tmp_path / "drawn", progress=False)
    assert [result.overlap_error for result in results] == pytest.approx([0, 3.75])
    assert [" ".join(line.split()) for line in uuct_sim.overlap_report(results).splitlines()[2:]] == [
        "other 40 0.00",
        "walk 40 3.75",
        "MUMC 40 3.75",
        "JCM 40 3.75",
        "all 80 1.88",
        "Worst frames",
        "walk frame 21: IoU 0.000",
        "walk frame 7: IoU 0.500",
    ]
    (masks,) = uuct_sim.annotate(sequence.path / "seg", compare=tmp_path / "drawn/walk.txt", progress=False)
    assert (masks.path, masks.overlap_error) == (None, pytest.approx(3.75))


def test_drawn_boxes_are_never_overwritten_or_skipped(sequence, tmp_path):
    (sequence.path / "groundtruth_rect.txt").write_text("1,1,5,5\n" * 40)
    before = contents(tmp_path)
    for drawn, message in ((sequence.path, "would overwrite"), (tmp_path, "needs exactly one of walk.txt")):
        with pytest.raises(UuctError, match=message):
            uuct_sim.annotate(sequence.path, compare=drawn, progress=False)
    assert contents(tmp_path) == before
