"""Trains for seconds on a little video. Needs ResNet-18's weights from the Hugging Face hub or its cache."""

import shutil
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from PIL import Image
from safetensors.torch import load_file, save_file

import uuct_sim
from tests.learned.pretend_gpu import pretend_gpu
from tests.trackers.scenes import scene, walk
from uuct_sim import UuctError
from uuct_sim.storage.layouts import find_clips
from uuct_sim.trackers.catalogue import find_recipe
from uuct_sim.trackers.hardware import Hardware
from uuct_sim.trackers.resnet import RESNET_18, find_weights
from uuct_sim.trackers.training import loop, plans
from uuct_sim.trackers.training.footage import read_shots
from uuct_sim.trackers.training.person_lessons import draw_patch, heat_targets
from uuct_sim.trackers.training.stages import Training
from uuct_sim.trackers.weights import read_weights, write_weights

pytestmark = pytest.mark.slow
ABLATIONS = Path(__file__).parents[2] / "benchmarks" / "ablations.py"
TINY = {"train_clips": 1, "val_clips": 1, "seconds": 1, "dimp_crops": 4}
TINY |= {"detector_steps": 3, "dimp_steps": 2, "graph_steps": 3}


def train(tracker, out, **changes):
    return uuct_sim.train(tracker, out, **{"options": TINY, "jobs": 1, "progress": False} | changes)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """A user's cache after all three were trained. Each trial of a setting starts a process, so there are few."""
    home = tmp_path_factory.mktemp("cache")
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(home))
        # A detector of three steps is sure of nobody, and the graph would have nothing to learn from.
        patch.setattr("uuct_sim.trackers.members.finder.FAINT", 0.05)
        patch.setattr("uuct_sim.trackers.hymp.nodes.SURE", 0.05)
        for tracker in ("dimp", "hymp"):
            patch.setitem(plans.CANDIDATES, tracker, {"size_rate": (0.5,), "threshold": (0.01,)})
        patch.setitem(plans.CANDIDATES, "members", {"threshold": (0.5, 0.9)})
        for tracker in plans.PARTS:
            assert train(tracker, None) == home / "uuct-sim" / f"{tracker}.safetensors"
        yield home / "uuct-sim"


def follow(name, frames=4, size=(200, 150), truth=None, **options):
    truth = walk(frames) if truth is None else truth
    tracker, (first, *later) = find_recipe(name, options).make(), map(Image.fromarray, scene(truth, size))
    tracker.init(first, truth[0].astype(float))
    return np.array([truth[0], *map(tracker.update, later)])


def test_weights_carry_their_recipe_and_share_their_parts(cache):
    dimp, hymp, members = (read_weights(cache / f"{name}.safetensors") for name in plans.PARTS)
    for part, other in (("dimp", dimp), ("detector", members)):
        assert other.part(part) and all(torch.equal(hymp.part(part)[key], one) for key, one in other.part(part).items())
    assert hymp.part("graph")["to_filter.weight"].any()
    assert TINY.items() <= hymp.recipe["plan"].items() and hymp.recipe["backbone"] == RESNET_18
    trials = members.recipe["val_auc"]
    assert len(trials) == 2 and trials[f"threshold={members.recipe['settings']['threshold']}"] == max(trials.values())


def test_training_again_repeats_nothing_and_leaves_no_scratch(cache):
    before = {path: path.stat().st_mtime_ns for path in (cache / "training").rglob("*")}
    weights = (cache / "hymp.safetensors").read_bytes()
    assert train("HyMP", cache).read_bytes() == weights
    assert {path: path.stat().st_mtime_ns for path in (cache / "training").rglob("*")} == before
    assert {path.name.split("-")[0] for path in (cache / "training").iterdir() if path.is_dir()} == {"train", "val"}


@pytest.mark.parametrize("part", ["detector", "dimp", "graph"])
def test_an_interrupted_run_ends_with_the_same_weights(cache, tmp_path, monkeypatch, part):
    def training(name):
        shutil.copytree(cache, tmp_path / name, ignore=shutil.ignore_patterns(f"{part}-*"), dirs_exist_ok=True)
        return Training(tmp_path / name, plans.choose_plan(False, TINY), None, 0, "cpu", 1, False)

    def interrupting(step, course):
        steps.append(step)
        if steps == [0, 0, 1]:  # it is asked twice a step
            raise KeyboardInterrupt
        return rate(step, course)

    monkeypatch.setattr(loop, "ROUND", 1)
    whole, rate, steps = training("whole").part(part), loop.learning_rate, []
    monkeypatch.setattr(loop, "learning_rate", interrupting)
    with pytest.raises(KeyboardInterrupt):
        training("stopped").part(part)
    resumed = training("stopped").part(part)
    assert steps[:5] == [0, 0, 1, 1, 1]
    assert all(torch.equal(resumed.tensors[key], values) for key, values in whole.tensors.items())


def test_untrained_hymp_equals_dimp_exactly(cache, tmp_path):
    hymp, on_one_schedule = read_weights(cache / "hymp.safetensors"), {"schedule": "dimp", "frames": 22}
    dimp = follow("dimp", **on_one_schedule)
    assert not np.array_equal(follow("hymp", schedule="dimp"), dimp[:4])
    hymp.tensors["graph.to_filter.weight"].zero_()
    write_weights(tmp_path / "untrained", hymp.tensors, hymp.recipe)
    assert np.array_equal(follow("hymp", weights=tmp_path / "untrained", **on_one_schedule), dimp)


@pytest.mark.parametrize("name", ["dimp", "hymp"])
def test_a_frame_of_slow_video_counts_as_several(cache, name):
    truth = walk(4)
    first, *later = map(Image.fromarray, scene(truth, (200, 150)))
    tracker = find_recipe(name, {"fps": 10}).make()
    tracker.init(first, truth[0].astype(float))
    for image in later:
        tracker.update(image)
    assert (tracker.frames_seen, tracker.memory.added, tracker.size_rate) == (9, 9, 1 - 0.5**3)
    assert name == "dimp" or set(tracker.nodes) == set(tracker.memory.slots)


def test_each_ablation_runs(cache, captured):
    for name, options in {"ShuffledEdges": {}, "TruePeak": {"dataset": captured.path}, "NoIdentities": {}}.items():
        tracker, truth = find_recipe(f"{ABLATIONS}:{name}", options).make(), find_clips(captured.path)[0].truth
        tracker.init(Image.fromarray(captured.rgb(0)), truth[0])
        assert (tracker.update(Image.fromarray(captured.rgb(1)))[2:] > 0).all()


def test_untrained_dimp_follows_a_target():
    truth = np.array([[21 + 7 * index, 81 - 4 * index, 40, 32] for index in range(14)])
    assert abs(follow("dimp-untrained", truth=truth) - truth).max() < 5


@pytest.mark.parametrize("name", ["dimp", "hymp-snapped", "members"])
def test_a_box_of_one_pixel_in_a_corner_is_no_failure(cache, name):
    boxes = follow(name, size=(31, 17), truth=np.array([[31, 17, 1, 1]] * 3))
    assert np.isfinite(boxes).all() and (boxes[:, 2:] > 0).all()


def test_another_device_trains_and_tracks_with_every_tensor_in_its_place(cache, tmp_path):
    shutil.copytree(cache, tmp_path, ignore=shutil.ignore_patterns("*.safetensors"), dirs_exist_ok=True)
    cases = {name: {"dtype": "float32", "threshold": 0.01} for name in ("dimp-untrained", "hymp-snapped", "members")}
    expected = {name: follow(name, 2, **options) for name, options in cases.items()}
    with pretend_gpu() as device:
        with pytest.raises(RuntimeError, match="two devices"):
            Hardware(device).tensor([1, 2]) + torch.ones(2)
        training = Training(tmp_path, plans.choose_plan(False, TINY | {"dimp_steps": 1}), None, 0, device, 1, False)
        assert training.part("graph").recipe["graph"]["device"] == device
        for name, options in cases.items():
            assert follow(name, 2, device=device, **options) == pytest.approx(expected[name], abs=0.05)


def test_missing_or_wrong_weights_name_the_command(cache, tmp_path, monkeypatch):
    members = read_weights(cache / "members.safetensors")
    del members.tensors["detector.out.bias"]
    write_weights(tmp_path / "part", members.tensors, members.recipe)
    write_weights(tmp_path / "old", members.tensors, members.recipe | {"format": 0})
    save_file(load_file(find_weights(RESNET_18)) | {"extra": torch.ones(1)}, tmp_path / "model.safetensors")
    for name, options, message in [
        ("hymp", {"weights": tmp_path}, "Make them with: uuct train hymp --out "),
        ("hymp", {"weights": cache / "dimp.safetensors"}, "does not hold the weights of hymp"),
        ("members", {"weights": tmp_path / "part"}, "does not hold a whole detector"),
        ("members", {"weights": tmp_path / "old"}, "another version"),
        ("members", {"weights": tmp_path / "model.safetensors"}, "not written by uuct train"),
        ("members", {"merge_gap": 5}, "merge gap"),
        ("members", {"threshold": "high"}, "threshold must be a number"),
        ("dimp", {"backbone": tmp_path}, "trained on another ResNet"),
        ("dimp", {"schedule": "hmp"}, "Did you mean 'hymp'"),
        ("dimp", {"device": "gpu"}, "cannot use the device"),
    ]:
        with pytest.raises(UuctError, match=message):
            find_recipe(name, options).make()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(UuctError, match=r"Make them with: uuct train members$"):
        find_recipe("members", {}).make()


def test_training_leaves_a_file_that_is_not_its_own(tmp_path):
    (tmp_path / "members.safetensors").write_text("mine")
    with pytest.raises(UuctError, match="not written by uuct train"):
        train("members", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_lessons_put_each_box_on_its_person(captured):
    shot, random = read_shots(captured)[17], np.random.default_rng(0)
    ids = captured.ids(shot.frame)
    assert shot.frame == 17 and shot.target.tolist() == list(captured.boxes()[17])
    assert [(ids == one).sum() for one in shot.ids] == shot.pixels.tolist()
    picture = shot.picture()
    picture.levels[0] = np.zeros((*ids.shape, 3), np.uint8)
    left, top, right, bottom = shot.boxes[0].astype(int)
    picture.levels[0][top:bottom, left:right] = 200
    alone = shot._replace(boxes=shot.boxes[:1], ids=shot.ids[:1], pixels=shot.pixels[:1])
    patches = [draw_patch(alone, picture, 0, random) for _ in range(40)]
    whole = [patch for patch in patches if patch.boxes[0].min() > 0 and patch.boxes[0].max() < 96]
    assert len(whole) > 8
    for image, boxes, _, _ in whole:
        rows, columns = np.nonzero(image[..., 0] > np.ptp(image[..., 0]) / 2 + image[..., 0].min())
        assert boxes[0] == pytest.approx([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], abs=1)
        heat = heat_targets(torch.from_numpy(boxes[None]), torch.arange(2.0, 96, 4))[0].view(24, 24)
        assert (heat == 1).nonzero().tolist() == [((boxes[0, 1::-1] + boxes[0, :1:-1]) // 8).tolist()]
