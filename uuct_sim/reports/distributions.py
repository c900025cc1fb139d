"""Histograms of the target's box over a dataset."""

from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from uuct_sim.compiled import Array
from uuct_sim.reports.gallery import Entry
from uuct_sim.storage import files

BINS = 36
SPEED_SPAN = 0.2  # seconds; over one frame, boxes of whole pixels would give only a few speeds
SHOWN_PERCENTILE = 99.5  # the rest share the last bar, since the box leaps at a split or a merge
BAR, INK = "#2563c9", "#4a5565"
_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "svg.hashsalt": "uuct",  # the same data gives the same file
    **dict.fromkeys(["axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "axes.spines.left", "ytick.left"], False),
}


class Plot(NamedTuple):
    file: str
    title: str
    unit: str
    values: Array
    is_ratio: bool = False

    @property
    def quantiles(self) -> list[float]:
        return np.percentile(self.values, [5, 50, 95]).tolist()


def measure_boxes(boxes: Array, fps: float) -> tuple[Array, Array, Array, Array]:
    """Sizes, speeds, areas over the first one, and widths over heights, where the target is in view."""
    visible, span = boxes[:, 2] > boxes[:, 0], max(round(SPEED_SPAN * fps), 1)
    widths, heights = (boxes[visible, 2:] - boxes[visible, :2]).T
    areas = widths * heights
    centres = np.where(visible[:, None], (boxes[:, :2] + boxes[:, 2:]) / 2, np.nan)
    speeds = np.hypot(*(centres[span:] - centres[:-span]).T) * fps / span
    return np.sqrt(areas), speeds[np.isfinite(speeds)], areas / areas[:1], widths / heights


def box_plots(entries: list[Entry]) -> list[Plot]:
    """Those that have anything to show."""
    measured = [measure_boxes(entry.boxes, entry.sequence.info.fps) for entry in entries]
    sizes, speeds, scales, shapes = map(np.concatenate, zip(*measured, strict=True))
    plots = [
        Plot("box-size.svg", "Box size", "square root of the area, pixels", sizes),
        Plot("box-speed.svg", "Box speed", f"pixels a second, over {SPEED_SPAN} s", speeds),
        Plot("box-scale.svg", "Change of scale", "area over the first box's", scales, is_ratio=True),
        Plot("box-shape.svg", "Box shape", "width over height", shapes, is_ratio=True),
    ]
    return [plot for plot in plots if len(plot.values)]


def draw(plot: Plot, path: Path) -> None:
    if plot.is_ratio:
        values = np.log2(plot.values)
        high = max(np.ceil(np.abs(values).max()), 1)
    else:
        values = plot.values
        high = max(np.percentile(values, SHOWN_PERCENTILE), 1)
    counts, edges = np.histogram(values.clip(max=high), BINS, (-high if plot.is_ratio else 0, high))
    with matplotlib.rc_context(_STYLE), files.replacing(path) as draft:
        figure = Figure(figsize=(3.6, 2.5), layout="constrained")
        axes = figure.subplots()
        axes.bar(edges[:-1], 100 * counts / len(values), 0.86 * np.diff(edges), align="edge", color=BAR, zorder=2)
        axes.set(xlabel=plot.unit, ylabel="frames")
        axes.grid(axis="y", color="#e3e7ed")
        axes.yaxis.set(major_locator=MaxNLocator(4, integer=True), major_formatter=PercentFormatter(decimals=0))
        if plot.is_ratio:
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
            axes.xaxis.set_major_formatter(lambda power, _: f"{2**power:g}" if power >= 0 else f"1/{2**-power:g}")
        figure.savefig(draft, metadata={"Date": None}, transparent=True)
