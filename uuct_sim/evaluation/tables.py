"""An evaluation as text: for the terminal, JSON, CSV and LaTeX. Each names the protocol."""

import csv
import io
import json
import re
from typing import Any

from uuct_sim.evaluation.protocols import MEASURES
from uuct_sim.evaluation.scores import Estimate, Evaluation
from uuct_sim.storage.spreadsheets import as_text

Rows = list[list[str]]
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)


def printable(name: str) -> str:
    """A folder's name may hold line ends, or bytes that are no text."""
    return "".join(letter if letter.isprintable() else "?" for letter in name)


def format_estimate(estimate: Estimate, signed: bool = False) -> str:
    """As in `0.412 [0.350, 0.471]`."""
    form = "+.3f" if signed else ".3f"
    if estimate.interval is None:
        return f"{estimate.value:{form}}"
    return f"{estimate.value:{form}} [{estimate.interval[0]:{form}}, {estimate.interval[1]:{form}}]"


def heading(evaluation: Evaluation) -> str:
    count, frames = len(evaluation.clips), sum(map(len, evaluation.clips))
    intervals = " Brackets hold 95% bootstrap intervals over sequences." if count > 1 else ""
    return f"{count} sequence{'s' * (count > 1)}, {frames:,} frames. Protocol: {evaluation.protocol}.{intervals}"


def overall_rows(evaluation: Evaluation) -> Rows:
    """The first row of each table names its columns."""
    rows = [["Tracker", *(measure.label for measure in MEASURES.values()), "Frames/s", "Frames/CPU s", "Failed"]]
    for name, scores in evaluation.trackers.items():
        estimates = [format_estimate(evaluation.score(name, measure)) for measure in MEASURES]
        speeds = ["-" if fps is None else f"{fps:,.{int(fps < 100)}f}" for fps in (scores.fps, scores.cpu_fps)]
        rows.append([name, *estimates, *speeds, str(len(scores.failures))])
    return rows


def attribute_rows(evaluation: Evaluation, measure: str = "auc") -> Rows:
    counts = evaluation.attributes
    return [["Tracker", *(f"{code} ({count})" for code, count in counts.items())]] + [
        [name, *(f"{evaluation.by_sequence(name, measure, code).mean():.3f}" for code in counts)]
        for name in evaluation.trackers
    ]


def sequence_rows(evaluation: Evaluation, measure: str) -> Rows:
    columns = [evaluation.by_sequence(name, measure) for name in evaluation.trackers]
    return [["Sequence", *evaluation.trackers]] + [
        [clip.name, *(f"{score:.3f}" for score in scores)]
        for clip, *scores in zip(evaluation.clips, *columns, strict=True)
    ]


def _difference_rows(evaluation: Evaluation, against: str) -> Rows:
    return [["Tracker", *(measure.label for measure in MEASURES.values())]] + [
        [name, *(format_estimate(evaluation.difference(name, against, key), signed=True) for key in MEASURES)]
        for name in evaluation.trackers
        if name != against
    ]


def _tables(evaluation: Evaluation, against: str | None) -> dict[str, Rows]:
    """By title, after the overall one."""
    tables, protocol = {}, f"{evaluation.protocol.name} protocol"
    if evaluation.attributes:
        for key, measure in MEASURES.items():
            tables[f"{measure.label} by attribute (sequences), {protocol}"] = attribute_rows(evaluation, key)
    against = against or next(iter(evaluation.trackers))
    if len(evaluation.trackers) > 1:
        tables[f"Paired difference from {against}, {protocol}"] = _difference_rows(evaluation, against)
    return {heading(evaluation): overall_rows(evaluation)} | tables


def as_terminal(evaluation: Evaluation, against: str | None = None) -> str:
    """Differences are from the tracker `against`, or else from the best."""
    parts = []
    for title, rows in _tables(evaluation, against).items():
        first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]) for row in rows]
        parts.append("\n".join([title, *lines]))
    failures = [
        f"{name} failed on {sequence}, {failure}"
        for name, scores in evaluation.trackers.items()
        for sequence, failure in scores.failures.items()
    ]
    if failures:
        parts.append("\n".join(["Frames from a failure onwards count as misses", *failures]))
    return "\n\n".join(parts)


def _latex(text: str) -> str:
    """Braces part what TeX would join into one sign, as it does two hyphens."""
    return re.sub(r"(?<=[-`',])(?=[-`',])|(?<=[!?])(?=`)", "{}", printable(text).translate(_LATEX))


def as_latex(evaluation: Evaluation, against: str | None = None) -> str:
    """Tables that need no package."""
    lines = []
    for title, rows in _tables(evaluation, against).items():
        head, *body = (" & ".join(map(_latex, row)) + r" \\" for row in rows)
        lines += [r"\begin{table*}", r"\centering\small", rf"\caption{{{_latex(title)}}}"]
        lines += [rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}", r"\hline", head, r"\hline", *body, r"\hline"]
        lines += [r"\end{tabular}", r"\end{table*}", ""]
    return "\n".join(lines)


def as_csv(evaluation: Evaluation) -> str:
    """A row for each tracker over all sequences, then one for each attribute."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    columns = [f"{measure}{end}" for measure in MEASURES for end in ("", "_low", "_high")]
    writer.writerow(["tracker", "protocol", "attribute", "sequences", "failed", *columns, "fps", "cpu_fps"])
    for code in (None, *evaluation.attributes):
        for name, scores in evaluation.trackers.items():
            row: list[Any] = [as_text(name), evaluation.protocol.name, as_text(code or "all")]
            row += [evaluation.count(code), evaluation.count_failures(name, code)]
            for value, interval in (evaluation.score(name, measure, code) for measure in MEASURES):
                row += [value, *(interval or (None, None))]
            writer.writerow(row + ([None, None] if code else [scores.fps, scores.cpu_fps]))
    return text.getvalue()


def _with_intervals(estimates: dict[str, Estimate]) -> dict[str, Any]:
    intervals = {measure: estimate.interval for measure, estimate in estimates.items()}
    return {measure: estimate.value for measure, estimate in estimates.items()} | {"intervals": intervals}


def _tracker_entry(evaluation: Evaluation, name: str) -> dict[str, Any]:
    def scores(code: str | None) -> dict[str, Any]:
        return _with_intervals({measure: evaluation.score(name, measure, code) for measure in MEASURES})

    tracker = evaluation.trackers[name]
    each = {measure: evaluation.by_sequence(name, measure) for measure in MEASURES}
    return scores(None) | {
        "protocol": evaluation.protocol.name,
        "fps": tracker.fps,
        "cpu_fps": tracker.cpu_fps,
        "failures": {sequence: str(failure) for sequence, failure in tracker.failures.items()},
        "attributes": {code: scores(code) | {"sequences": count} for code, count in evaluation.attributes.items()},
        "differences": {
            other: _with_intervals({measure: evaluation.difference(name, other, measure) for measure in MEASURES})
            for other in evaluation.trackers
            if other != name
        },
        "sequences": {
            clip.name: {measure: values[index] for measure, values in each.items()}
            for index, clip in enumerate(evaluation.clips)
        },
        "curves": {measure: evaluation.curve(name, measure).tolist() for measure in MEASURES},
    }


def as_json(evaluation: Evaluation) -> str:
    """Its only top-level keys are the trackers."""
    entries = {name: _tracker_entry(evaluation, name) for name in evaluation.trackers}
    return json.dumps(entries, indent=2, allow_nan=False) + "\n"
