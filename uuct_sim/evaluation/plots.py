"""Success and precision plots. Matplotlib is slow to import, so import this only to draw."""

import re
from pathlib import Path

from matplotlib import colormaps
from matplotlib.figure import Figure

from uuct_sim.evaluation.protocols import MEASURES
from uuct_sim.evaluation.scores import Evaluation
from uuct_sim.evaluation.tables import printable
from uuct_sim.storage import files

# Each measure's title, and its horizontal axis.
PLOTS = {
    "auc": ("Success", "Overlap threshold"),
    "precision": ("Precision", "Centre error threshold, pixels"),
    "normalised_precision": ("Normalised precision", "Centre error threshold, target sizes"),
}
_DASHES = ("-", "--", "-.", ":")


def plot(evaluation: Evaluation, measure: str = "auc", attribute: str | None = None) -> Figure:
    """Every tracker's curve, the best first in the legend. A tracker looks the same in every plot."""
    scores = {name: evaluation.by_sequence(name, measure, attribute).mean() for name in evaluation.trackers}
    figure = Figure((7.2, max(4.2, 0.8 + 0.2 * len(scores))), dpi=150, layout="constrained")  # room for the legend
    axes, colours, thresholds = figure.subplots(), colormaps["tab10"], MEASURES[measure].thresholds
    lines, labels = [], []
    for name in sorted(scores, key=lambda name: -scores[name]):
        place = sorted(scores).index(name)
        curve = evaluation.curve(name, measure, attribute)
        lines += axes.plot(thresholds, curve, _DASHES[place % len(_DASHES)], color=colours(place % colours.N))
        failed = evaluation.count_failures(name, attribute)
        labels.append(f"[{scores[name]:.3f}] {printable(name)}" + f" ({failed} failed)" * bool(failed))
    title, across = PLOTS[measure]
    count = evaluation.count(attribute)
    about = f"{count} sequence{'s' * (count > 1)}, {evaluation.protocol.name} protocol"
    axes.set_title(f"{title}{f', {attribute}' if attribute else ''} ({about})", parse_math=False, fontsize=11)
    axes.set(xlabel=across, ylabel="Share of frames", xlim=(0, thresholds[-1]), ylim=(0, 1.01))
    axes.grid(alpha=0.3)
    legend = axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


def all_plots(evaluation: Evaluation) -> list[tuple[str, str | None]]:
    """Each measure overall, then success for each attribute."""
    return [(measure, None) for measure in PLOTS] + [("auc", code) for code in evaluation.attributes]


def write_plots(evaluation: Evaluation, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for measure, code in all_plots(evaluation):
        figure = plot(evaluation, measure, code)
        name = re.sub(r"\W", "-", PLOTS[measure][0].lower() + (f"-{code}" if code else ""))
        for extension in ("png", "pdf"):
            with files.replacing(folder / f"{name}.{extension}") as draft:
                figure.savefig(draft)
