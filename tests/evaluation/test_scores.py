import csv
import json
import os
import tracemalloc

import numpy as np
import pytest
from scipy import stats

import uuct_sim
from annotation import Box
from tests.evaluation.datasets import BOX, write_clip, write_rows
from uuct_sim import UuctError
from uuct_sim.evaluation import MEASURES, tables, tracked_boxes
from uuct_sim.evaluation.plots import plot
from uuct_sim.evaluation.scores import estimate

NAN, ZEROS, FAR, EDGE = [np.nan] * 4, [0] * 4, [300, 300, 20, 10], [0, 21, 20, 10]
PERFECT = 20 / 21


def scores(tmp_path, truth, found, **options):
    write_clip(tmp_path / "data/a", truth)
    write_rows(tmp_path / "results/t/a.txt", found)
    evaluation = uuct_sim.evaluate(tmp_path / "data", tmp_path / "results", **options)
    return [evaluation.score("t", measure).value for measure in MEASURES]


@pytest.mark.parametrize(
    ("truth", "found", "got10k", "pytracking"),
    [
        ([BOX] * 10, [BOX] * 10, [PERFECT, 1, 1], [PERFECT, 1, 1]),
        ([BOX] * 6 + [NAN] * 4, [BOX] * 10, [PERFECT, 1, 1], [0.6 * PERFECT, 1, 1]),
        ([BOX] * 6 + [ZEROS] * 4, [BOX] * 10, [PERFECT, 1, 1], [0.6 * PERFECT, 1, 1]),
        ([BOX] * 6 + [EDGE] * 4, [BOX] * 6 + [EDGE] * 4, [PERFECT, 1, 1], [0.6 * PERFECT, 1, 1]),
        ([BOX] * 10, [BOX] * 6 + [ZEROS] * 4, [0.6 * PERFECT, 0.6, 0.6], [PERFECT, 1, 1]),
        ([BOX] * 10, [BOX] * 6 + [NAN] * 4, [0.6 * PERFECT, 0.6, 0.6], [0.6 * PERFECT, 0.6, 0.6]),
        ([BOX] * 6 + [NAN] * 4, [FAR] * 10, [PERFECT / 6, 1 / 6, 1 / 6], [PERFECT / 10, 0.5, 0.5]),
        ([BOX] * 2, [BOX, [1, 1, np.inf, np.inf]], [PERFECT / 2, 0.5, 0.5], [PERFECT / 2, 0.5, 0.5]),
    ],
)
def test_each_protocol_has_its_own_rule_for_odd_frames(tmp_path, truth, found, got10k, pytracking):
    assert scores(tmp_path, truth, found) == pytest.approx(got10k)
    assert scores(tmp_path, truth, found, protocol="pytracking") == pytest.approx(pytracking)


def test_overlap_must_exceed_its_threshold_and_distance_may_equal_its_own(tmp_path):
    half, twenty_off, twenty_one_off = [11, 21, 10, 10], [23, 37, 20, 10], [32, 21, 20, 10]
    assert scores(tmp_path, [BOX] * 4, [BOX, half, twenty_off, twenty_one_off]) == pytest.approx([30 / 84, 0.75, 0.25])


def test_normalised_precision_measures_each_axis_in_the_true_size(tmp_path):
    assert scores(tmp_path, [BOX] * 4, [BOX, [14, 21, 20, 10], [14, 21, 20, 10], [11, 24, 20, 10]])[2] == 0.75


def test_intervals_agree_with_scipy():
    values = np.random.default_rng(1).beta(2, 5, 30)
    theirs = stats.bootstrap([values], np.mean, method="percentile", random_state=1).confidence_interval
    assert estimate(values).interval == pytest.approx(tuple(theirs), abs=0.003)
    assert estimate(values[:1]) == (values[0], None)


@pytest.fixture
def contest(tmp_path):
    """On each sequence `good` keeps a tenth more of the frames than `=bad_$^$`. Lengths differ tenfold."""
    root = tmp_path / "DTB70"
    (root / "anno/att").mkdir(parents=True)
    for index, (frames, kept) in enumerate([(10, 2), (100, 50), (10, 8)]):
        write_clip(root / f"s{index}", [BOX] * frames)
        (root / f"anno/att/s{index}.txt").write_text(f"{int(index > 0)},0,{int(index == 0)},0,0,0,0,0,0,0,0\n")
        for name, count in (("=bad_$^$", kept), ("good", kept + frames // 10)):
            write_rows(tmp_path / f"results/{name}/s{index}.txt", [BOX] * count + [FAR] * (frames - count))
    return root, tmp_path / "results"


def test_sequences_weigh_the_same_and_differences_are_paired(contest):
    evaluation = uuct_sim.evaluate(*contest)
    assert list(evaluation.trackers) == ["good", "=bad_$^$"]
    assert evaluation.attributes == {"SV": 2, "OCC": 1}
    assert evaluation.score("good", "precision").value == pytest.approx(0.6)
    assert evaluation.score("good", "precision").interval == pytest.approx((0.3, 0.9))
    assert evaluation.score("good", "precision", "SV").value == pytest.approx(0.75)
    assert evaluation.difference("good", "=bad_$^$", "precision").interval == pytest.approx((0.1, 0.1))


def test_every_output_holds_the_scores_and_names_the_protocol(contest, tmp_path):
    paths = {kind: tmp_path / "out" / kind for kind in ("json", "csv", "latex", "plots")}
    evaluation = uuct_sim.evaluate(*contest, **paths)
    written = json.loads(paths["json"].read_text())
    assert list(written) == ["good", "=bad_$^$"]
    assert (written["good"]["auc"], written["good"]["precision"]) == pytest.approx((0.6 * PERFECT, 0.6))
    assert written["good"]["attributes"]["OCC"]["precision"] == pytest.approx(0.3)
    assert written["good"]["differences"]["=bad_$^$"]["precision"] == pytest.approx(0.1)
    row = list(csv.DictReader(paths["csv"].read_text().splitlines()))[1]
    assert (row["tracker"], row["attribute"], float(row["precision"])) == ("'=bad_$^$", "all", pytest.approx(0.5))
    assert r"=bad\_\$\textasciicircum{}\$ & 0.476" in paths["latex"].read_text()
    assert "0.600 [0.300, 0.900]" in tables.as_terminal(evaluation)
    assert all("got10k" in paths[kind].read_text() for kind in ("json", "csv", "latex"))
    drawn = {path.stem for path in paths["plots"].glob("*.png")}
    assert drawn == {"success", "precision", "normalised-precision", "success-SV", "success-OCC"}


def test_a_name_that_is_not_text_or_that_tex_would_join_is_written_safely(tmp_path):
    write_clip(tmp_path / "a", [BOX] * 2)
    write_rows(tmp_path / "results" / os.fsdecode(b"caf\xe9\r--x") / "a.txt", [BOX] * 2)
    paths = {kind: tmp_path / kind for kind in ("csv", "latex")}
    plot(uuct_sim.evaluate(tmp_path / "a", tmp_path / "results", **paths)).draw_without_rendering()
    assert "caf??-{}-x & 0.952" in paths["latex"].read_text()
    assert b"caf?\r--x" in paths["csv"].read_bytes()


def test_a_missing_sequence_or_line_is_an_error_that_names_the_file(contest):
    path = contest[1] / "good/s2.txt"
    for count in (0, 9, 11):
        write_rows(path, [BOX] * count)
        with pytest.raises(UuctError, match=rf"good.s2.txt has {count} boxes for 10 frames"):
            uuct_sim.evaluate(*contest)
    path.unlink()
    with pytest.raises(UuctError, match=r"good.s2.txt is missing"):
        uuct_sim.evaluate(*contest)
    assert list(uuct_sim.evaluate(*contest, trackers=["=bad_$^$"]).trackers) == ["=bad_$^$"]


@pytest.mark.parametrize("separator", [",", "\t", " ", ", ", ";"])
def test_results_may_use_any_separator_and_bring_their_times(tmp_path, separator):
    write_clip(tmp_path / "a", [BOX] * 2)
    write_rows(tmp_path / "t/a.txt", [BOX, [11.5, 21, 20, 10]], separator)
    (tmp_path / "t/a_time.txt").write_text("0.3\n0.1\n")
    evaluation = uuct_sim.evaluate(tmp_path / "a", tmp_path / "t")
    assert (evaluation.score("t").value, evaluation.trackers["t"].fps) == pytest.approx((PERFECT, 5))


def test_tiny_boxes_in_got10ks_three_decimals_are_not_taken_for_thousands(tmp_path):
    write_clip(tmp_path / "a", [[2, 2, 4, 4]] * 2)
    (tmp_path / "t").mkdir()
    (tmp_path / "t/a.txt").write_text("2.000,2.000,4.000,4.000\n" * 2)
    assert uuct_sim.evaluate(tmp_path / "a", tmp_path / "t").score("t").value == pytest.approx(PERFECT)


def test_results_counted_from_zero_are_pointed_out(tmp_path, caplog):
    scores(tmp_path, [BOX] * 2, [[10, 20, 20, 10]] * 2)
    assert "a.txt: the first box is not the true one" in caplog.text


def test_the_truth_read_as_a_result_gives_the_sequences_own_boxes(captured, tmp_path):
    rows = np.loadtxt(captured.path / "groundtruth_rect.txt", delimiter=",")
    rows[-3:] = [[1, 1, 1, 1], NAN, ZEROS]
    write_rows(tmp_path / "t/walk.txt", rows)
    assert tracked_boxes(captured.path, tmp_path) == {"t": [*captured.boxes()[:-3], Box(0, 0, 1, 1), None, None]}
    assert list(uuct_sim.evaluate(captured.path, tmp_path).attributes) == captured.info.attributes


def test_the_bootstrap_of_many_sequences_keeps_its_interval_in_little_memory():
    values = np.linspace(0, 1, 300) ** 2
    tracemalloc.start()
    interval = estimate(values).interval
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert interval == pytest.approx((0.2990590299, 0.3675605726), abs=1e-9)
    assert peak < 10e6  # as floats, the resamples alone are 24 MB
