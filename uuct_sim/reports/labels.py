"""A sequence's label files, refused unless they agree with it and with each other."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from annotation import Box
from uuct_sim.errors import UuctError
from uuct_sim.storage import files
from uuct_sim.storage.sequence import Sequence

EDGES = ["left", "top", "right", "bottom"]


class StoredLabels(NamedTuple):
    """As `Sequence` reads them."""

    targets: list[Box | None]
    groups: pd.DataFrame
    people: pd.DataFrame


def read_labels(sequence: Sequence) -> StoredLabels:
    labels = StoredLabels(sequence.boxes(), sequence.groups(), sequence.people())
    for name, table in ((files.GROUPS, labels.groups), (files.PEOPLE, labels.people)):
        if not table["frame"].between(0, len(sequence) - 1).all():
            raise UuctError(f"{sequence.path / name} has frames that the sequence lacks. Run uuct annotate.")
    counted = np.bincount(labels.people["frame"], minlength=len(sequence))
    stated = np.bincount(labels.groups["frame"], labels.groups["members"], len(sequence))
    if len(odd := np.flatnonzero(counted != stated)):  # as when one of them is cut short
        raise UuctError(
            f"{sequence.path / files.PEOPLE} and {files.GROUPS} disagree in frame {odd[0] + 1}. Run uuct annotate."
        )
    return labels
