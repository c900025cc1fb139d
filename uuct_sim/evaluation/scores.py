"""Scores over sequences, with their bootstrap intervals."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from annotation import ATTRIBUTES
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError, suggest
from uuct_sim.evaluation.protocols import MEASURES, Protocol
from uuct_sim.randomness import generator
from uuct_sim.storage.clips import Clip
from uuct_sim.storage.results import Failure

RESAMPLES, _BLOCK = 10_000, 500


class Estimate(NamedTuple):
    """A mean over sequences, and its 95% interval. One sequence gives no interval."""

    value: float
    interval: tuple[float, float] | None


@lru_cache(maxsize=32)
def _resamples(sequences: int) -> list[Array]:
    """How often each resample draws each sequence. The same every time, so that intervals repeat.

    In blocks of bytes, since as one array of floats they would take 80 MB for each thousand sequences.
    """
    random, shares = generator(0, "bootstrap"), np.full(sequences, 1 / sequences)
    blocks = (random.multinomial(sequences, shares, _BLOCK) for _ in range(RESAMPLES // _BLOCK))
    return [block.astype(np.min_scalar_type(block.max())) for block in blocks]


def estimate(values: Array) -> Estimate:
    if len(values) < 2:
        return Estimate(float(values.mean()), None)
    means = np.concatenate([block @ values for block in _resamples(len(values))]) / len(values)
    low, high = np.percentile(means, [2.5, 97.5]).clip(values.min(), values.max())
    return Estimate(float(values.mean()), (float(low), float(high)))


@dataclass(frozen=True)
class TrackerScores:
    curves: dict[str, Array]  # for each measure, a row a sequence
    failures: dict[str, Failure]  # by sequence
    fps: float | None  # frames a second inside the tracker, by the clock
    cpu_fps: float | None  # and by processor time, which a busy machine changes far less


@dataclass(frozen=True)
class Evaluation:
    """`measure` is a key of MEASURES. `attribute` keeps only the sequences that have it. Scores are in 0..1."""

    protocol: Protocol
    clips: list[Clip]
    trackers: dict[str, TrackerScores]  # the best AUC first

    @cached_property
    def attributes(self) -> dict[str, int]:
        """How many sequences have each attribute that any has."""
        counts = Counter(code for clip in self.clips for code in set(clip.attributes))
        return {code: counts[code] for code in (*ATTRIBUTES, *sorted(counts)) if code in counts}

    def count(self, attribute: str | None = None) -> int:
        """Of sequences."""
        return sum(self._having(attribute))

    def count_failures(self, tracker: str, attribute: str | None = None) -> int:
        failures = self.trackers[tracker].failures
        return sum(clip.name in failures for clip in compress(self.clips, self._having(attribute)))

    def curve(self, tracker: str, measure: str = "auc", attribute: str | None = None) -> Array:
        """At the thresholds of MEASURES[measure]."""
        return self._curves(tracker, measure, attribute).mean(axis=0)

    def by_sequence(self, tracker: str, measure: str = "auc", attribute: str | None = None) -> Array:
        """In the order of `clips`."""
        curves = self._curves(tracker, measure, attribute)
        return MEASURES[measure].score(curves)

    def score(self, tracker: str, measure: str = "auc", attribute: str | None = None) -> Estimate:
        return estimate(self.by_sequence(tracker, measure, attribute))

    def difference(self, tracker: str, other: str, measure: str = "auc", attribute: str | None = None) -> Estimate:
        """`tracker` less `other`, paired by sequence."""
        return estimate(self.by_sequence(tracker, measure, attribute) - self.by_sequence(other, measure, attribute))

    def _curves(self, tracker: str, measure: str, attribute: str | None) -> Array:
        require_known("tracker", tracker, self.trackers)
        require_known("measure", measure, MEASURES)
        return self.trackers[tracker].curves[measure][self._having(attribute)]

    def _having(self, attribute: str | None) -> list[bool]:
        if attribute is not None:
            require_known("attribute", attribute, self.attributes)
        return [attribute is None or attribute in clip.attributes for clip in self.clips]


def require_known(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise UuctError(f"No {kind} here is named '{name}'. {suggest(name, known)}")
