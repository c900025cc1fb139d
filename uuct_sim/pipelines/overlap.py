"""Overlap error: how far generated boxes are from somebody's drawn ones."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from annotation import ATTRIBUTES, Box, iou
from annotation.boxes import areas, as_array
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.storage import files

if TYPE_CHECKING:
    from uuct_sim.pipelines.annotate import Labels

WORST_FRAMES = 10


def find_box_file(place: Path, name: str, only_sequence: bool) -> Path:
    """The drawn boxes for the sequence `name`, in a file or a folder."""
    if not place.is_dir():
        if not only_sequence:
            raise UuctError(f"For several sequences, --compare takes a folder with a file for each, not {place}.")
        return place
    spellings = [f"{name}.txt", f"{name}.csv", f"{name}/{files.TARGET}", *[files.TARGET] * only_sequence]
    found = [place / spelling for spelling in spellings if (place / spelling).is_file()]
    if len(found) != 1:
        raise UuctError(f"{place} needs exactly one of {', '.join(spellings)}, and has {len(found)}.")
    return found[0]


def overlaps(ours: list[Box | None], drawn: Array) -> Array:
    """Each frame's IoU: 0 where only one has a box, and NaN where neither has."""
    generated = as_array(ours)
    return np.where(areas(generated) + areas(drawn) > 0, iou(generated, drawn), np.nan)


def overlap_error(ious: Array) -> float:
    """100 x (1 - mean IoU)."""
    scored = ious[~np.isnan(ious)]
    return float(100 * (1 - scored.mean())) if len(scored) else float("nan")


def overlap_report(results: Sequence["Labels"]) -> str:
    """A table by sequence and by attribute, and the worst frames, of what `annotate(compare=...)` returned."""
    compared = [(result, result.ious) for result in results if result.ious is not None]
    rows = [(result.name, [ious]) for result, ious in compared]
    rows += [(code, [ious for result, ious in compared if code in result.attributes]) for code in ATTRIBUTES]
    rows.append(("all", [ious for _, ious in compared]))
    width = max(len(name) for name, _ in rows) + 2
    lines = ["Overlap error, 100 x (1 - mean IoU), in percent", f"{'':{width}}{'frames':>8}{'error':>8}"]
    for name, parts in rows:
        if parts:
            ious = np.concatenate(parts)
            lines.append(f"{name:{width}}{np.count_nonzero(~np.isnan(ious)):8}{overlap_error(ious):8.2f}")
    worst = [
        (ious[index], result.name, index)
        for result, ious in compared
        for index in np.argsort(ious, kind="stable")[:WORST_FRAMES]
    ]
    if worst := sorted(frame for frame in worst if frame[0] < 1)[:WORST_FRAMES]:
        lines += [
            "Worst frames",
            *(f"{name:{width}}frame {index + 1}: IoU {score:.3f}" for score, name, index in worst),
        ]
    return "\n".join(lines)
