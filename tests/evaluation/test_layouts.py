import pytest

import uuct_sim
from tests.evaluation.datasets import BOX, write_clip, write_frames, write_rows
from uuct_sim import UuctError
from uuct_sim.storage.layouts import find_clips


def spans(path):
    return {clip.name: (clip.folder.name, clip.frame_names[0], clip.frame_names[-1]) for clip in find_clips(path)}


def test_otb100s_irregular_sequences_get_the_right_frames(tmp_path):
    for name, boxes, numbers in [("David", 471, range(1, 771)), ("Football1", 74, range(1, 82))]:
        write_frames(write_clip(tmp_path / name, [BOX] * boxes) / "img", numbers)
    write_frames(write_clip(tmp_path / "BlurCar1", [BOX] * 3) / "img", range(247, 250))
    write_frames(write_clip(tmp_path / "Unpadded", [BOX] * 10) / "img", range(1, 11), digits=1)
    for name, first in (("Jogging", "1\t2\t3\t4\r\n5,6 7\t8\r\n"), ("Human4", "")):
        write_frames(tmp_path / name / "img", (1, 2))
        (tmp_path / name / "img/._0001.jpg").touch()
        (tmp_path / name / "groundtruth_rect.1.txt").write_text(first)
        write_rows(tmp_path / name / "groundtruth_rect.2.txt", [BOX] * 2)
    assert spans(tmp_path) == {
        "BlurCar1": ("img", "0247.jpg", "0249.jpg"),
        "David": ("img", "0300.jpg", "0770.jpg"),
        "Football1": ("img", "0001.jpg", "0074.jpg"),
        "Human4": ("img", "0001.jpg", "0002.jpg"),
        "Jogging.1": ("img", "0001.jpg", "0002.jpg"),
        "Jogging.2": ("img", "0001.jpg", "0002.jpg"),
        "Unpadded": ("img", "1.jpg", "10.jpg"),
    }
    first, second = find_clips(tmp_path / "Jogging")
    assert (first.truth.tolist(), second.truth.tolist()) == ([[1, 2, 3, 4], [5, 6, 7, 8]], [BOX] * 2)


def test_other_toolkits_names_for_a_second_target_are_found(tmp_path):
    for number, spelling in ((1, "Jogging_1"), (2, "Jogging-2")):
        write_rows(tmp_path / f"Jogging/groundtruth_rect.{number}.txt", [[number * 50, 1, 9, 9]] * 2)
        write_rows(tmp_path / f"t/{spelling}.txt", [[number * 50, 1, 9, 9]] * 2)
    assert uuct_sim.evaluate(tmp_path / "Jogging", tmp_path / "t").score("t", "precision").value == 1


@pytest.mark.parametrize(("name", "numbers"), [("Any", (1, 2, 3, 4)), ("Any", (1, 2, 4)), ("David", range(1, 771))])
def test_frames_that_cannot_be_matched_to_boxes_are_refused_by_name(tmp_path, name, numbers):
    write_frames(write_clip(tmp_path / name, [BOX] * 3) / "img", numbers)
    with pytest.raises(UuctError, match=f"{name} has 3 boxes"):
        spans(tmp_path)


def test_a_sequence_is_never_left_out_in_silence(tmp_path):
    write_clip(tmp_path / "a", [BOX])
    write_frames(tmp_path / "b/img", [1])
    with pytest.raises(UuctError, match="b has frames but no groundtruth_rect"):
        find_clips(tmp_path)
    write_clip(tmp_path / "b", [[0, 0, 0, 0], BOX])
    with pytest.raises(UuctError, match="no box in its first frame"):
        find_clips(tmp_path)


def test_uav123s_parts_share_a_folder_and_uav20l_spans_them(tmp_path):
    write_frames(tmp_path / "data_seq/UAV123/truck4", range(1, 1262), digits=6)
    for name, count in (("UAV123/truck4_1", 577), ("UAV123/truck4_2", 685), ("UAV20L/truck4", 1261)):
        write_rows(tmp_path / f"anno/{name}.txt", [BOX] * count)
    (tmp_path / "anno/UAV20L/att").mkdir()
    (tmp_path / "anno/UAV20L/att/truck4.txt").write_text("1,0,0,0,1,0,0,0,0,0,0,1")
    assert spans(tmp_path) == {
        "truck4_1": ("truck4", "000001.jpg", "000577.jpg"),
        "truck4_2": ("truck4", "000577.jpg", "001261.jpg"),
    }
    assert spans(tmp_path / "anno/UAV20L") == {"truck4": ("truck4", "000001.jpg", "001261.jpg")}
    assert find_clips(tmp_path / "anno/UAV20L")[0].attributes == ("SV", "FOC", "SOB")
    write_rows(tmp_path / "anno/UAV123/truck4_2.txt", [BOX] * 684)
    with pytest.raises(UuctError, match=r"truck4_2\.txt has 684 boxes for 685 frames"):
        find_clips(tmp_path)


def test_flags_whose_order_is_unknown_are_refused(tmp_path):
    write_clip(tmp_path / "data/a", [BOX])
    (tmp_path / "data/anno/att").mkdir(parents=True)
    with pytest.raises(UuctError, match="DTB70 and OTB order the flags"):
        find_clips(tmp_path / "data")
