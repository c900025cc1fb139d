"""`uuct report`: a static site that needs no server and no network."""

import csv
import json
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import jinja2

from uuct_sim import __version__
from uuct_sim.errors import UuctError
from uuct_sim.evaluation import MEASURES, Evaluation, evaluate, tables, write_text
from uuct_sim.evaluation.scoring import chosen_trackers
from uuct_sim.garbage import rare_collections
from uuct_sim.pipelines.running import count_jobs, share_out
from uuct_sim.reports import distributions, gallery, summaries
from uuct_sim.reports.results import draw_curves
from uuct_sim.storage import files
from uuct_sim.storage.locking import claimed
from uuct_sim.storage.sequence import PathLike, Sequence, find_sequences
from uuct_sim.storage.spreadsheets import as_text
from uuct_sim.storage.suite_folder import require_whole_suite

MARKER, INDEX, RESULTS, PLOT_FOLDER = "report.json", "index.html", "results.html", "plots"
_OPTIONAL_FILE = re.compile(
    r"videos/[\w-]*-[0-9a-f]{16}\.(mp4|jpg)|plots/(box-\w+\.svg|results-\d+\.png)|results\.(html|csv|json|tex)"
)
_MARK = json.dumps({"format": "uuct-report"}) + "\n"
_PAGES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@rare_collections()
def report(
    path: PathLike,
    out: PathLike,
    *,
    title: str | None = None,
    results: PathLike | None = None,
    protocol: str = "got10k",
    trackers: Iterable[str] = (),
    jobs: int | None = None,
    progress: bool = True,
) -> Path:
    """Write a site about a sequence, or a folder of them, into `out`. Returns the path of its first page.

    With `results`, a second page scores every tracker there, or only `trackers`, by `protocol`.
    """
    require_whole_suite(Path(path))
    sequences, site, threads = find_sequences(path), Path(out), count_jobs(jobs)
    for sequence in sequences:
        sequence.require_complete()
    chosen = chosen_trackers(results, trackers)
    evaluation = None if results is None else evaluate(path, results, protocol=protocol, trackers=chosen)
    if evaluation and (others := {clip.name for clip in evaluation.clips} - {one.name for one in sequences}):
        raise UuctError(f"{Path(path, min(others))} has no {files.INFO}, so a report cannot show it. Move it away.")
    if not (files.is_vacant(site) or _is_report(site)):
        raise UuctError(f"{site} already holds something that is not a report. Choose another --out.")
    with claimed(site):
        write_text(site / MARKER, _MARK)
        for folder in (gallery.FOLDER, PLOT_FOLDER):
            (site / folder).mkdir(exist_ok=True)
        plans = [(sequence, site, max(threads // len(sequences), 1)) for sequence in sequences]
        entries = share_out(gallery.make_entry, plans, list(map(len, sequences)), threads, progress)

        common = {"title": title or _title(Path(path), sequences), "evaluation": evaluation}
        shown = [] if evaluation is None else _write_results(site, evaluation, sequences, common)
        shown += _write_index(site, entries, common)
        _remove_stale(site, set(shown))  # only now, since the old pages showed them
    return site / INDEX


def _is_report(site: Path) -> bool:
    return (site / MARKER).is_file() and (site / MARKER).read_text("utf-8", "replace") == _MARK


def _write_index(site: Path, entries: list[gallery.Entry], common: dict[str, Any]) -> list[str]:
    """Returns the pictures and videos that it shows."""
    sequences, plots = [entry.sequence for entry in entries], distributions.box_plots(entries)
    for plot in plots:
        distributions.draw(plot, site / PLOT_FOLDER / plot.file)
    for name, rows in summaries.spreadsheets(entries).items():
        _write_csv(site / name, rows)
    _write_page(
        site / INDEX,
        **common,
        entries=entries,
        plots=plots,
        benchmarks=summaries.BENCHMARKS,
        statistics=summaries.statistics(sequences),
        attributes=summaries.attributes(sequences),
    )
    return [f"{PLOT_FOLDER}/{plot.file}" for plot in plots] + [
        name for one in entries for name in (one.video, one.poster)
    ]


def _write_results(site: Path, evaluation: Evaluation, sequences: list[Sequence], common: dict[str, Any]) -> list[str]:
    """Returns the files that it wrote."""
    curves = draw_curves(evaluation, site / PLOT_FOLDER)
    texts: dict[str, Callable[[Evaluation], str]] = {
        "results.csv": tables.as_csv,
        "results.json": tables.as_json,
        "results.tex": tables.as_latex,
    }
    for name, as_file in texts.items():
        write_text(site / name, as_file(evaluation))
    cards = {sequence.name: number for number, sequence in enumerate(sequences, 1)}
    _write_page(
        site / RESULTS, **common, curves=curves, measures=MEASURES, tables=tables, downloads=list(texts), cards=cards
    )
    return [RESULTS, *texts, *(f"{PLOT_FOLDER}/{one.file}" for one in curves)]


def _remove_stale(site: Path, shown: set[str]) -> None:
    """What an earlier run made and no page shows now, and the drafts of one that was killed."""
    for path in [*site.iterdir(), *(site / gallery.FOLDER).iterdir(), *(site / PLOT_FOLDER).iterdir()]:
        name = path.relative_to(site).as_posix()
        is_draft = path.name.startswith(files.UNFINISHED_PREFIX) and path.is_file() and path.name != files.LOCK
        if is_draft or (_OPTIONAL_FILE.fullmatch(name) and name not in shown):
            path.unlink()


def _title(folder: Path, sequences: list[Sequence]) -> str:
    """The suite that they all come from, or else their folder's name."""
    suite, *others = {sequence.info.suite for sequence in sequences}
    return suite if suite and not others else Path(os.path.normpath(folder.absolute())).name


def _write_page(path: Path, **values: object) -> None:
    write_text(path, _PAGES.get_template(path.name).render(version=__version__, **values))


def _write_csv(path: Path, rows: list[summaries.Row]) -> None:
    with files.replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace", newline="") as text:
        csv.writer(text).writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
