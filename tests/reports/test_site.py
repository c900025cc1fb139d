import os
import re
import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

import uuct_sim
from annotation import ATTRIBUTES
from tests.helpers import contents
from tests.reports.made import HOSTILE, TARGET, decode, make_results, make_sequence, read_csv, where
from uuct_sim import UuctError
from uuct_sim.cli.commands import app
from uuct_sim.drawing import GROUP_COLOUR
from uuct_sim.evaluation.plots import plot
from uuct_sim.reports.distributions import measure_boxes
from uuct_sim.storage import files
from uuct_sim.storage.locking import claimed


def report(path, out, **options):
    return uuct_sim.report(path, out, progress=False, **options).parent


def videos(site):
    return {path.name: path.stat().st_mtime_ns for path in site.glob("videos/*.mp4")}


def test_the_tables_are_the_datasets(site):
    statistics = {row["statistic"]: row["value"] for row in read_csv(site / "statistics.csv")}
    assert list(statistics.values()) == ["3", "7", "39", "80", "117", "0.1", "10 to 30", "4", "Yes", "Yes", "2 of 3"]
    attributes = {row["code"]: row for row in read_csv(site / "attributes.csv")}
    assert list(attributes)[:-1] == list(ATTRIBUTES)
    assert [attributes[code]["clips"] for code in ("CSMO", "MUMC", "SV")] == ["1", "2", "0"]
    assert (attributes["MUMC"]["minutes"], attributes["MUMC"]["paper_clips"]) == ("0.1", "55")


def test_events_are_listed_from_frame_1_and_names_stay_text(site):
    assert [list(row.values()) for row in read_csv(site / "events.csv")] == [
        ["story", "21", "21", "split", "1", "1", "2", "3"],
        ["story", "42", "42", "merge", "1", "1", "2", "3"],
        ["story", "61", "70", "absence", "1", "", "", ""],
    ]
    listed = [(row["sequence"], row["splits"], row["absent_frames"]) for row in read_csv(site / "sequences.csv")]
    assert listed == [(f"'{HOSTILE}", "0", "0"), ("story", "1", "10"), ("walk", "0", "0")]
    page = (site / "index.html").read_text("utf-8")
    assert not any(markup in page for markup in ("<img src=x", "<b>suite", "</script><b>"))


def test_boxes_are_measured_only_while_the_target_is_in_view():
    boxes = np.array([[3 * frame, 4 * frame, 3 * frame + 40, 4 * frame + 10] for frame in range(20)])
    boxes[:2] = boxes[9:11] = 0
    sizes, speeds, scales, shapes = measure_boxes(boxes, fps=10)
    assert (sizes.tolist(), scales.tolist(), shapes.tolist()) == ([20] * 16, [1] * 16, [4] * 16)
    assert speeds.tolist() == [50] * 12


def test_a_second_run_remakes_only_the_videos_that_would_differ(dataset, site, tmp_path):
    copy, out = shutil.copytree(dataset, tmp_path / "crowds"), shutil.copytree(site, tmp_path / "site")
    for mine in ("notes.txt", "videos/teaser.mp4"):
        (out / mine).write_text("mine")
    before, old = contents(out), videos(out)
    (out / "videos" / f"{files.UNFINISHED_PREFIX}killed.mp4").touch()
    report(copy, out)
    assert (contents(out), videos(out)) == (before, old)
    assert where(decode(next(out.glob("videos/story-*.mp4")))[15], GROUP_COLOUR, 80) is not None

    uuct_sim.annotate(copy / "story", split_gap=9, progress=False)
    shutil.copyfile(copy / HOSTILE / "img" / "000001.jpg", copy / HOSTILE / "img" / "000003.jpg")
    new = videos(report(copy, out))
    assert len(new) == 4
    assert sorted(name.split("-")[0] for name, _ in new.items() & old.items()) == ["teaser.mp4", "walk"]
    assert where(decode(next(out.glob("videos/story-*.mp4")))[15], GROUP_COLOUR, 80) is None
    assert [row["event"] for row in read_csv(out / "events.csv")] == ["absence"]
    assert (out / "notes.txt").read_text() == "mine"


def test_one_frame_of_nobody_under_a_name_that_is_not_unicode(tmp_path):
    sequence = make_sequence(tmp_path / "empty", [{}], (17, 33), ["depth"])
    site = report(sequence.path.rename(tmp_path / os.fsdecode(b"caf\xe9")), tmp_path / "site")
    assert [row["sequence"] for row in read_csv(site / "events.csv")] == ["caf?"]
    assert [picture.shape for picture in decode(*site.glob("videos/*.mp4"))] == [(18, 34, 3)]


def test_mistakes_are_refused_before_anything_is_written(dataset, results, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    for out in (tmp_path, tmp_path / "index.html"):
        with pytest.raises(UuctError, match="not a report"):
            report(dataset, out)
    with pytest.raises(UuctError, match="not a folder"):
        report(dataset, tmp_path / "site", results=results / "nowhere")
    with claimed(tmp_path / "site"), pytest.raises(UuctError, match="Another run"):
        report(dataset, tmp_path / "site")
    assert contents(tmp_path) == {"index.html": b"mine"}
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        (files.GROUPS, lambda rows: [*rows, "0,1,5,5,5,5,1,0"], r"groups\.csv has frames"),
        (files.PEOPLE, lambda rows: [*rows, "3,1,5,5,5,5,25,1"], r"people\.csv has frames"),
        (files.GROUPS, lambda rows: rows[:-1], "disagree in frame 2"),
        (files.PEOPLE, lambda rows: rows[:-1], "disagree in frame 2"),
    ],
)
def test_labels_that_are_cut_short_or_for_other_frames_are_named(name, change, message, tmp_path):
    table = make_sequence(tmp_path / "walk", [TARGET] * 2, layers=["seg"]).path / name
    table.write_text("\n".join(change(table.read_text().splitlines())))
    for command in (uuct_sim.report, uuct_sim.preview):
        with pytest.raises(UuctError, match=message):
            command(table.parent, tmp_path / command.__name__, progress=False)


def test_scores_never_cover_sequences_that_the_site_leaves_out(tmp_path):
    for name in ("ours", "otb"):
        make_sequence(tmp_path / "mixed" / name, [TARGET] * 2)
    (tmp_path / "mixed" / "otb" / files.INFO).unlink()
    make_results(tmp_path / "mixed", tmp_path / "results" / "near", 1)
    with pytest.raises(UuctError, match="otb has no sequence"):
        report(tmp_path / "mixed", tmp_path / "site", results=tmp_path / "results")


def test_a_plot_counts_only_the_failures_in_its_own_sequences(dataset, results):
    evaluation = uuct_sim.evaluate(dataset, results, trackers=HOSTILE)
    legends = (plot(evaluation, "auc", code).axes[0].get_legend() for code in (None, *evaluation.attributes))
    assert list(evaluation.attributes) == ["MUMC", "JCM", "</script><b>'\""]
    assert [legend.get_texts()[0].get_text().endswith("(1 failed)") for legend in legends] == [True, True, True, False]


def test_the_commands_and_a_results_page_that_goes_with_its_results(dataset, results, tmp_path):
    def uuct(*arguments):
        result = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == 0
        return result.stdout.strip()

    scored = [dataset / HOSTILE, "--results", results, "--tracker", "near"]
    assert uuct("preview", *scored, "--out", tmp_path / "a.mp4") == str(tmp_path / "a.mp4")
    site = tmp_path / "site"
    assert uuct("report", *scored, "--protocol", "pytracking", "--title", "Mine", "--out", site).endswith("index.html")
    assert {(row["tracker"], row["protocol"]) for row in read_csv(site / "results.csv")} == {("near", "pytracking")}
    page, auc = (site / "results.html").read_text("utf-8"), float(read_csv(site / "results.csv")[0]["auc"])
    assert "Results on Mine" in page
    assert re.search(rf'#video-1">[^<]*</a>\s*</th>\s*<td>{auc:.3f}</td>', page)

    uuct("report", dataset / HOSTILE, "--out", site)
    assert list(site.rglob("results*")) == []
    assert "results.html" not in (site / "index.html").read_text("utf-8")
