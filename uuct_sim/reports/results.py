"""What the results page needs. The scores and the plots are `uuct_sim.evaluation`'s."""

from pathlib import Path
from typing import NamedTuple

from uuct_sim.evaluation import Evaluation
from uuct_sim.evaluation.plots import PLOTS, all_plots, plot
from uuct_sim.storage import files


class Curves(NamedTuple):
    file: str
    title: str
    attribute: str | None


def draw_curves(evaluation: Evaluation, folder: Path) -> list[Curves]:
    """Files are numbered, as an attribute may be any text."""
    drawn = []
    for number, (measure, code) in enumerate(all_plots(evaluation), 1):
        drawn.append(Curves(f"results-{number}.png", PLOTS[measure][0], code))
        with files.replacing(folder / drawn[-1].file) as draft:
            plot(evaluation, measure, code).savefig(draft)
    return drawn
