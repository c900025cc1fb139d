"""Scores trackers by one-pass evaluation. `tables` and `plots` present the scores; docs/evaluation.md has the rules."""

from collections.abc import Iterable
from pathlib import Path

from uuct_sim.errors import UuctError
from uuct_sim.evaluation import tables
from uuct_sim.evaluation.protocols import MEASURES
from uuct_sim.evaluation.scores import Estimate, Evaluation, require_known
from uuct_sim.evaluation.scoring import score_results, tracked_boxes
from uuct_sim.garbage import rare_collections
from uuct_sim.storage import files
from uuct_sim.storage.sequence import PathLike

__all__ = ["MEASURES", "Estimate", "Evaluation", "evaluate", "tracked_boxes"]


@rare_collections()
def evaluate(
    path: PathLike,
    results: PathLike,
    *,
    protocol: str = "got10k",
    trackers: Iterable[str] = (),
    against: str | None = None,
    json: PathLike | None = None,
    csv: PathLike | None = None,
    latex: PathLike | None = None,
    plots: PathLike | None = None,
) -> Evaluation:
    """Score every tracker under `results`, or only `trackers`, on the sequences at `path`, and write the files named.

    The LaTeX tables give differences from the tracker `against`, or else from the best.
    """
    evaluation = score_results(path, results, protocol, trackers)
    if against is not None:
        require_known("tracker", against, evaluation.trackers)
    if json is not None:
        write_text(Path(json), tables.as_json(evaluation))
    if csv is not None:
        write_text(Path(csv), tables.as_csv(evaluation))
    if latex is not None:
        write_text(Path(latex), tables.as_latex(evaluation, against))
    if plots is not None:
        from uuct_sim.evaluation.plots import write_plots

        write_plots(evaluation, Path(plots))
    return evaluation


def write_text(path: Path, text: str) -> None:
    if path.exists() and not path.is_file():
        raise UuctError(f"{path} is not a file. Give a file's name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with files.replacing(path) as draft:
        draft.write_text(text, "utf-8", "replace", newline="\n")  # a folder's name need not be valid Unicode
