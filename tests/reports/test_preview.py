import shutil
from pathlib import Path

import av
import numpy as np
import pytest

import uuct_sim
from tests.annotation.drawn import row
from tests.reports.made import GROUND, HOSTILE, TARGET, decode, make_sequence, where
from uuct_sim import UuctError, drawing
from uuct_sim.drawing import GROUP_COLOUR, PERSON_COLOUR, TARGET_COLOUR
from uuct_sim.reports.encoding import write_video
from uuct_sim.reports.legend import legend
from uuct_sim.storage.os_errors import describe_os_error


def preview(path, out=None, **options):
    return uuct_sim.preview(path, out, progress=False, **options)


def around(box, scale, line=2):
    return pytest.approx(np.array(box) * scale + [-line, -line, line, line], abs=1.5)


def test_each_layer_shows_the_stored_boxes_in_a_form_that_browsers_play(dataset, tmp_path):
    (path,) = preview(dataset / "story", tmp_path / "new" / "story.MP4")
    with av.open(str(path)) as video:
        stream = video.streams.video[0]
        assert (stream.codec_context.name, stream.codec_context.pix_fmt) == ("h264", "yuv420p")
        assert (stream.frames, stream.average_rate) == (80, 30)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")

    together, parted, absent = decode(path, (19, 20, 60))
    assert where(together[:360, :640], TARGET_COLOUR) == around((40, 100, 220, 130), 2)
    assert where(together[:360, :640], GROUP_COLOUR, 80) is None
    assert where(parted[:360, :640], TARGET_COLOUR) == around((40, 100, 92, 130), 2)
    for panel, scale in ((parted[:360, :640], 2), (parted[:180, 640:], 1), (parted[180:360, 640:], 1)):
        assert where(panel[:, round(150 * scale) :], GROUP_COLOUR, 80) == around((40, 100, 78, 130), scale)
    assert where(parted[207:253, :640], PERSON_COLOUR, 75) is not None
    assert where(absent[:360, :640], TARGET_COLOUR) is None
    assert parted[320, 333].tolist() == pytest.approx(GROUND, abs=3)


def test_a_distance_keeps_its_colour_when_something_nearer_comes_into_view(tmp_path):
    sequence = make_sequence(tmp_path / "walk", [{}, {}, TARGET, {}], layers=["depth"])
    far_ground = np.array([picture[40:360, 533] for picture in decode(*preview(sequence.path))], int)
    assert np.abs(far_ground - far_ground[0]).max() <= 6
    assert np.abs(far_ground[0, 0] - far_ground[0, -1]).max() > 15


def test_depth_outlines_people_but_not_flat_ground():
    depth = (1 / np.linspace(0.002, 0.1, 90, dtype=np.float32))[:, None].repeat(60, axis=1).round(2)
    assert drawing.colour_depth(depth).any(axis=2).all()
    depth[50:70, 20:30] = depth[70, 0]
    assert where(drawing.colour_depth(depth), (0, 0, 0), 1)[:3] == (19, 49, 31)
    assert not drawing.colour_depth(np.zeros((4, 4), np.float32)).any()


@pytest.mark.parametrize(
    ("shape", "layers", "width"),
    [
        ((135, 241), ["rgb", "seg", "depth"], 960),
        ((541, 961), ["rgb"], 962),
        ((17, 1301), ["seg", "depth"], 2560),
        ((1500, 17), ["seg"], 480),
    ],
)
def test_any_size_and_any_layers(tmp_path, shape, layers, width):
    sequence = make_sequence(tmp_path / "odd", [{300: (4, 4, 9, 9)}], shape, layers, fps=29.97)
    (picture,) = decode(*preview(sequence.path))
    assert picture.shape[1] == width
    assert (sequence.path / "preview.mp4").is_file()


def test_a_sequence_of_the_first_release(tmp_path):
    assert len(decode(*preview(Path(__file__).parents[1] / "fixtures" / "version-1", tmp_path))) == 2


def test_a_folder_gives_a_video_each_and_may_be_repeated(tmp_path, monkeypatch):
    for name, frames in (("http:1", 2), (HOSTILE, 3)):
        make_sequence(tmp_path / "set" / name, [TARGET] * frames, layers=["seg"])
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        videos = preview("set", ".")
    assert {video.name: len(decode(video.absolute())) for video in videos} == {"http:1.mp4": 2, f"{HOSTILE}.mp4": 3}


def test_trackers_are_drawn_beside_the_truth_and_named(dataset, results, tmp_path):
    (path,) = preview(dataset / HOSTILE, tmp_path, results=results, trackers=["far"])
    picture, scale = decode(path)[5], 640 / 241
    assert where(picture[:358, :640], TARGET_COLOUR) == around((30, 100, 82, 130), scale, line=4)
    assert where(picture[360:], drawing.tracker_colour(1)) is not None  # in the legend
    assert where(picture[360:], drawing.tracker_colour(2)) is None

    picture = decode(*preview(dataset / "walk", tmp_path, results=results), [10])[0]
    failed, far = (where(picture[:360, :640], drawing.tracker_colour(number)) for number in (1, 2))
    assert failed is None
    assert far == pytest.approx((40 * 2 - 2, 140 * 2 - 20, 92 * 2 + 2, 170 * 2 + 2), abs=2.5)  # with its tag


def test_a_legend_has_room_for_every_key():
    keys = [(f"tracker {number}\n" * number, (255, 0, 20 * number)) for number in range(1, 12)]
    strip = legend("walk", keys, 480)
    assert all(where(strip, colour, 1) is not None for _, colour in keys)


def test_mistakes_are_refused_and_leave_files_alone(dataset, results, tmp_path):
    (tmp_path / "mine.mp4").write_text("my holiday")
    (video,) = preview(dataset / "walk", tmp_path / "latin.mp4")
    video.write_bytes(video.read_bytes().replace(b"Made by uuct-sim", "Vidéo de famille".encode("latin-1")))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path, out, options, message in [
        (dataset / "walk", "mine.mp4", {}, "is not a preview"),
        (dataset / "walk", "latin.mp4", {}, "is not a preview"),
        (dataset / "walk", "walk.avi", {}, "ends in .mp4"),
        (dataset, "all.mp4", {}, "Give a folder"),
        (dataset, "all", {"trackers": ["far"]}, "--results"),
        (dataset, "all", {"trackers": ["fat"], "results": results}, "Did you mean 'far'"),
    ]:
        with pytest.raises(UuctError, match=message):
            preview(path, tmp_path / out, **options)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("fault", ["missing", "damaged", "is 241x135"])
def test_a_bad_frame_is_named_and_leaves_no_video(dataset, tmp_path, fault):
    frame = make_sequence(tmp_path / "walk", [row(1, 2, 50)] * 3).path / "img" / "000003.jpg"
    if fault == "missing":
        frame.unlink()
    elif fault == "damaged":
        frame.write_bytes(frame.read_bytes()[:-300])
    else:
        shutil.copyfile(dataset / HOSTILE / "img" / "000003.jpg", frame)
    with pytest.raises(UuctError, match=f"000003.jpg .*{fault}"):
        preview(tmp_path / "walk", tmp_path / "out")
    assert list((tmp_path / "out").iterdir()) == []


def test_a_thin_line_has_the_same_colour_on_even_and_odd_rows(tmp_path):
    picture = np.full((64, 64, 3), 128, np.uint8)
    picture[[16, 41]] = PERSON_COLOUR
    write_video(tmp_path / "lines.mp4", lambda _: picture, [0], 30, {"crf": "5"}, threads=1)
    (shown,) = decode(tmp_path / "lines.mp4")
    (red, green, _), other = shown[[16, 41], 32].tolist()
    assert green - red > 60
    assert other == pytest.approx(shown[16, 32].tolist(), abs=4)


def test_a_folder_that_refuses_a_video_is_named(tmp_path):
    with pytest.raises(FileNotFoundError) as refusal:
        write_video(tmp_path / "gone/a.mp4", lambda _: np.zeros((8, 8, 3), np.uint8), [0], 30, {}, threads=1)
    assert describe_os_error(refusal.value).endswith(f": {tmp_path / 'gone'}.")
