import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import uuct_sim
from tests.helpers import back_project, contents
from uuct_sim import UuctError
from uuct_sim.geometry import Pose

COLOURS = np.random.default_rng(3).integers(0, 256, (6, 3), np.uint8)
PEOPLE = COLOURS[1:].tolist()
MOUNT = {"X": 0.5, "Y": 0.1, "Z": 0.2, "Pitch": -40, "Roll": 3, "Yaw": 10}
CAPTURES = [{"ImageType": kind, "Width": 192, "Height": 108, "FOV_Degrees": 65} for kind in (0, 1, 2, 5)]
HEADER = ["VehicleName", "TimeStamp", "POS_X", "POS_Y", "POS_Z", "Q_W", "Q_X", "Q_Y", "Q_Z", "ImageFile"]


@pytest.fixture(scope="module")
def frames():
    return list(uuct_sim.stream("jitter", frames=60, size=(192, 108), people=5, overrides={"uav.altitude": 6}))


def record(folder, frames, camera="front_cam_2", colour_type="png", depth_type=1, vehicle="Drone_1"):
    """Write what AirSim's recorder would, and return the log's rows."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    yaw, pitch, roll = np.radians([MOUNT["Yaw"], -MOUNT["Pitch"], MOUNT["Roll"]])
    to_vehicle, rows = Pose.from_angles([MOUNT[key] for key in "XYZ"], yaw, pitch, roll).inverse(), [HEADER]
    for frame in frames:
        stamp = 1726962106112 + round(1000 * frame.time) + frame.index % 3
        kinds = ((0, colour_type), (5, colour_type), (depth_type, "pfm"))
        names = [f"img_{vehicle}_{camera}_{kind}_{stamp}00{kind}123.{suffix}" for kind, suffix in kinds]
        for name, pixels in zip(names, (frame.rgb, COLOURS[frame.ids]), strict=False):
            Image.fromarray(pixels).convert("RGBA" if colour_type == "png" else "RGB").save(folder / "images" / name)
        points = back_project(frame.depth, frame.intrinsics, frame.camera) - frame.camera.position
        metres = frame.depth if depth_type == 1 else np.linalg.norm(points, axis=2)
        (folder / "images" / names[2]).write_bytes(b"Pf\n192 108\n-1\n" + metres.astype("<f4").tobytes())
        pose = frame.camera @ to_vehicle
        rows.append(
            [vehicle, str(stamp), *(f"{value:g}" for value in (*pose.position, *pose.quaternion)), ";".join(names)]
        )
    write_log(folder, rows)
    return rows


def write_log(folder, rows, separator="\t", end="\n"):
    (folder / "airsim_rec.txt").write_bytes("".join(separator.join(row) + end for row in rows).encode())


def write_settings(folder, **camera):
    vehicles = {"Drone_1": {"Cameras": {"front_cam_2": camera}} if camera else {}}
    (folder / "settings.json").write_text(
        json.dumps({"CameraDefaults": {"CaptureSettings": CAPTURES}, "Vehicles": vehicles})
    )
    return folder / "settings.json"


def run(folder, out="sequence", **options):
    return uuct_sim.import_recording(folder / "rec", folder / out, **{"colors": PEOPLE, "progress": False} | options)


@pytest.mark.parametrize("colour_type", ["png", "ppm"])
def test_a_recording_gets_the_boxes_of_our_own_capture_and_no_camera(frames, tmp_path, colour_type):
    record(tmp_path / "rec", frames, camera="", colour_type=colour_type)
    sequence = run(tmp_path)
    assert sequence.boxes() == [frame.box for frame in frames]
    assert np.array_equal(sequence.ids(7), frames[7].ids)
    assert np.array_equal(sequence.depth(7), frames[7].depth)
    assert np.abs(sequence.rgb(7).astype(int) - frames[7].rgb).mean(axis=(0, 1)).max() < 4
    assert (sequence.info.intrinsics, sequence.info.attributes) == (None, [])
    assert {"camera.csv", "positions.csv"}.isdisjoint(contents(sequence.path))

    before = contents(sequence.path)
    uuct_sim.annotate(sequence.path, progress=False)
    assert contents(run(tmp_path).path) == before
    assert contents(uuct_sim.export(sequence.path, tmp_path / "set", progress=False) / "sequence") == before
    with pytest.raises(UuctError, match="different sequence"):
        run(tmp_path, fps=10)


@pytest.mark.parametrize("depth_type", [1, 2], ids=["planar", "perspective"])
def test_with_settings_the_camera_puts_the_ground_at_zero(frames, tmp_path, depth_type):
    record(tmp_path / "rec", frames, depth_type=depth_type)
    sequence = run(tmp_path, settings=write_settings(tmp_path, **MOUNT))
    world = back_project(sequence.depth(30), sequence.info.intrinsics, sequence.cameras()[30])
    assert np.abs(world[sequence.ids(30) == 0, 2]).max() < 0.03
    assert sequence.info.attributes == ["MUMC", "JCM"]


def test_a_gimbal_holds_its_angles(frames, tmp_path):
    record(tmp_path / "rec", frames[:3])
    sequence = run(
        tmp_path, settings=write_settings(tmp_path, **MOUNT, Gimbal={"Stabilization": 1, "Pitch": -90, "Roll": 0})
    )
    assert sequence.cameras()[1].rotation.apply([1, 0, 0]) == pytest.approx([0, 0, 1], abs=1e-6)


def test_a_camera_whose_mount_is_unknown_gets_a_lens_but_no_poses(frames, tmp_path, caplog):
    record(tmp_path / "rec", frames[:3])
    sequence = run(tmp_path, settings=write_settings(tmp_path))
    assert sequence.info.intrinsics == frames[0].intrinsics
    assert not (sequence.path / "camera.csv").exists()
    assert "No camera poses" in caplog.text


def test_uneven_times_are_resampled_to_the_nearest_picture(frames, tmp_path):
    record(tmp_path / "rec", [frame for frame in frames if frame.index not in (10, 11, 40)])
    sequence = run(tmp_path, settings=write_settings(tmp_path, **MOUNT))
    shown = np.round(pd.read_csv(sequence.path / "camera.csv")["time"] * 30).astype(int).tolist()
    assert (shown[8:14], len(shown), sequence.info.repeated_frames) == ([8, 9, 9, 12, 12, 13], 60, 3)
    assert np.array_equal(sequence.ids(11), frames[12].ids)
    assert np.array_equal(run(tmp_path, "slower", fps=10).ids(5), frames[15].ids)


@pytest.mark.parametrize("slowdown", [4, 45])
def test_a_slow_recording_is_refused_with_a_rate_that_works(frames, tmp_path, slowdown):
    rows = record(tmp_path / "rec", frames[:30])
    write_log(tmp_path / "rec", [HEADER] + [[row[0], str(int(row[1]) * slowdown), *row[2:]] for row in rows[1:]])
    with pytest.raises(UuctError, match="over 10% of the frames would be repeats") as refusal:
        run(tmp_path)
    rate = float(str(refusal.value).split("--fps ")[1].rstrip("."))
    assert 1 <= rate / (30 / slowdown) < 1.15
    assert not (tmp_path / "sequence").exists()
    assert run(tmp_path, fps=rate).info.repeated_frames <= 3


def quoted(rows):
    return [[*row[:-1], f'"{row[-1]}"'] for row in rows]


RESAVED = {
    "commas, CRLF and a BOM": lambda rows: ([["\ufeff" + rows[0][0], *rows[0][1:]], *rows[1:]], ",", "\r\n"),
    "semicolons and decimal commas": lambda rows: (
        quoted([[c.replace(".", ",") for c in row[:-1]] + row[-1:] for row in rows]),
        ";",
    ),
    "a stray quotation mark": lambda rows: ([*rows[:2], [*rows[2][:-1], '"' + rows[2][-1]], *rows[3:]],),
    "bare semicolons": lambda rows: (rows, ";"),
    "title and empty rows": lambda rows: ([["Flight 3"], [], rows[0], [""] * 10, *rows[1:], []],),
    "lower case, sorted backwards": lambda rows: ([[name.lower() for name in rows[0]], *rows[:0:-1]],),
    "a car's columns": lambda rows: ([[*row[:-1], "Throttle" if row is rows[0] else "0.5", row[-1]] for row in rows],),
}


@pytest.mark.parametrize("resave", RESAVED.values(), ids=RESAVED)
def test_a_log_saved_again_gives_the_same_sequence(frames, tmp_path, resave):
    rows, settings = record(tmp_path / "rec", frames[:5]), write_settings(tmp_path, **MOUNT)
    clean = contents(run(tmp_path, "clean", settings=settings).path)
    write_log(tmp_path / "rec", *resave(rows))
    assert contents(run(tmp_path, settings=settings).path) == clean


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        (1, "1.72696E+12", "line 3: TIMESTAMP .* spreadsheet rounded"),
        (1, "1726962106.112", "not whole milliseconds"),
        (1, "1726962106112000", "not whole milliseconds"),
        (1, "172696210611200", "Is one of its time stamps wrong"),
        (2, "1e15", "line 3: POS_X to POS_Z lie over"),
        (9, "/img_a_5_1.png", "line 3: .* is not the name"),
        (9, "img_..\\..\\a_5_1.png", "line 3: .* is not the name"),
        (3, "", "line 3: POS_Y is '', not a number"),
        (9, "img_../../../secret_5_1.png", "line 3: .* is not the name"),
        (
            9,
            "img_Drone_1_front_cam_2_5_1.png;img_Drone_1_front_cam_2_0_1.png;img_Drone_1_front_cam_2_1_1.pfm",
            "5_1.png is missing",
        ),
        (9, "img_Drone_1_back_5_1.png", "Drone_1/front_cam_2, Drone_1/back. Choose one with --camera"),
    ],
)
def test_a_fault_in_the_log_is_named(frames, tmp_path, column, value, message):
    rows = record(tmp_path / "rec", frames[:5])
    rows[2][column] = value
    write_log(tmp_path / "rec", rows)
    with pytest.raises(UuctError, match=message):
        run(tmp_path)
    assert not (tmp_path / "sequence").exists()


def test_other_faults_are_named(frames, tmp_path):
    rows = record(tmp_path / "rec", frames[:3])
    with pytest.raises(UuctError, match=r"--color R,G,B\. Found"):
        run(tmp_path, colors=[])
    with pytest.raises(UuctError, match="makes ImageType 5 256x144, not 192x108"):
        run(tmp_path, settings=write_settings(tmp_path, **MOUNT, CaptureSettings=[{"ImageType": 5}]))
    with pytest.raises(UuctError, match=r"front_cam_2\.X: .* valid number"):
        run(tmp_path, settings=write_settings(tmp_path, **MOUNT | {"X": None}))
    Image.new("RGB", (256, 144)).save(tmp_path / "rec/images" / rows[1][9].split(";")[0])
    with pytest.raises(UuctError, match="is 256x144, but the segmentation is 192x108"):
        run(tmp_path)
    write_log(tmp_path / "rec", [[*row[:-1], row[-1].split(";")[0]] for row in rows])
    with pytest.raises(UuctError, match="lists no segmentation"):
        run(tmp_path)
    assert not (tmp_path / "sequence").exists()
