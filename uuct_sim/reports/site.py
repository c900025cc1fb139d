"""`uuct report`: a static site that needs no server and no network."""

import csv
import json
import os
from pathlib import Path

import jinja2

from uuct_sim import __version__
from uuct_sim.errors import UuctError
from uuct_sim.pipelines.running import count_jobs, share_out
from uuct_sim.reports import distributions, gallery, summaries
from uuct_sim.storage import files
from uuct_sim.storage.sequence import PathLike, Sequence, find_sequences
from uuct_sim.storage.spreadsheets import as_text

MARKER, INDEX = "report.json", "index.html"
_MARK = json.dumps({"format": "uuct-report"}) + "\n"
_PAGES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def report(
    path: PathLike, out: PathLike, *, title: str | None = None, jobs: int | None = None, progress: bool = True
) -> Path:
    """Write a site about a sequence, or a folder of them, into `out`. Returns the path of its first page."""
    sequences, site, threads = find_sequences(path), Path(out), count_jobs(jobs)
    for sequence in sequences:
        sequence.require_complete()
    _claim(site)
    plans = [(sequence, site) for sequence in sequences]
    entries = share_out(gallery.make_entry, plans, list(map(len, sequences)), threads, progress)

    plots = distributions.box_plots(entries)
    for plot in plots:
        distributions.draw(plot, site / "plots" / f"{plot.name}.svg")
    for name, rows in summaries.spreadsheets(entries).items():
        _write_csv(site / name, rows)
    _write_page(
        site / INDEX,
        title=title or _title(Path(path), sequences),
        entries=entries,
        plots=plots,
        benchmarks=summaries.BENCHMARKS,
        statistics=summaries.statistics(sequences),
        attributes=summaries.attributes(sequences),
    )
    gallery.remove_stale(site, entries)  # only now, since the old page showed them
    return site / INDEX


def _claim(site: Path) -> None:
    marker = site / MARKER
    if files.is_vacant(site):
        site.mkdir(parents=True, exist_ok=True)
        _write_text(marker, _MARK)
    elif not (marker.is_file() and marker.read_text("utf-8", "replace") == _MARK):
        raise UuctError(f"{site} already holds something that is not a report. Choose another --out.")
    for folder in (gallery.FOLDER, "plots"):
        (site / folder).mkdir(exist_ok=True)


def _title(folder: Path, sequences: list[Sequence]) -> str:
    """The suite that they all come from, or else their folder's name."""
    suite, *others = {sequence.info.suite for sequence in sequences}
    return suite if suite and not others else Path(os.path.normpath(folder.absolute())).name


def _write_text(path: Path, text: str) -> None:
    with files.replacing(path) as draft:
        draft.write_text(text, "utf-8", "replace", newline="\n")  # a folder's name need not be valid Unicode


def _write_page(path: Path, **values: object) -> None:
    _write_text(path, _PAGES.get_template(path.name).render(version=__version__, **values))


def _write_csv(path: Path, rows: list[summaries.Row]) -> None:
    with files.replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace", newline="") as text:
        csv.writer(text).writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
