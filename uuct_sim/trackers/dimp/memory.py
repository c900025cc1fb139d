"""The frames that the filter is fitted to while tracking, and when it is fitted again."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from uuct_sim.compiled import Array
from uuct_sim.trackers.dimp import crops, peaks
from uuct_sim.trackers.dimp.optimiser import Samples
from uuct_sim.trackers.dimp.peaks import Verdict

CAPACITY = 50
RATES = {Verdict.NORMAL: 0.01, Verdict.HARD_NEGATIVE: 0.02}
FIRST_FRAME_SHARE = 0.25


class Memory:
    """HyMP's: samples weigh the same and the oldest makes room. After every 30 new ones, the filter takes a step."""

    def __init__(self, features: Tensor, centres: Tensor, keep_first: bool) -> None:
        """`keep_first` protects these samples, the first frame's."""
        self._features, self._centres = (
            torch.cat([values, values.new_zeros(CAPACITY - len(values), *values.shape[1:])])
            for values in (features, centres)
        )
        self.slots = list(range(len(features)))  # from oldest to newest
        self.weights = np.full(len(features), 1 / len(features))  # by slot
        self.protected = len(features) if keep_first else 0
        self.added = 0

    def samples(self) -> Samples:
        count, weights = len(self.slots), torch.from_numpy(self.weights).float().to(self._features.device)
        return Samples(self._features[None, :count], self._centres[None, :count], weights[None])

    def add(self, features: Tensor, centre: Tensor, verdict: Verdict) -> None:
        slot = len(self.slots) if len(self.slots) < CAPACITY else self._evicted()
        self.weights = self._weights_with(slot, verdict)
        self.slots = [*(one for one in self.slots if one != slot), slot]
        self._features[slot], self._centres[slot] = features, centre
        self.added += 1

    def steps_due(self, frame: int, verdict: Verdict) -> int:
        """After a sample was added in `frame`, counted from 0."""
        return int(self.added % 30 == 0)

    def _evicted(self) -> int:
        return self.slots[self.protected]

    def _weights_with(self, slot: int, verdict: Verdict) -> Array:
        count = max(len(self.slots), slot + 1)
        return np.full(count, 1 / count)


class WeightedMemory(Memory):
    """DiMP's: newer samples weigh more, the lightest makes room, and a hard negative is learned at once."""

    def steps_due(self, frame: int, verdict: Verdict) -> int:
        return 1 if verdict is Verdict.HARD_NEGATIVE else 2 * (frame % 20 == 0)

    def _evicted(self) -> int:
        return self.protected + int(self.weights[self.protected :].argmin())

    def _weights_with(self, slot: int, verdict: Verdict) -> Array:
        rate, weights = RATES[verdict], np.resize(self.weights, max(len(self.slots), slot + 1))
        weights[slot] = (self.weights[self.slots[-1]] if self.added else rate) / (1 - rate)
        weights /= weights.sum()
        if self.protected and (share := weights[: self.protected].sum()) < FIRST_FRAME_SHARE:
            weights[: self.protected] *= FIRST_FRAME_SHARE / share
            weights[self.protected :] *= (1 - FIRST_FRAME_SHARE) / (1 - share)
        return weights


class Schedule(NamedTuple):
    """An online algorithm. Either tracker can run on either, which tells the graph's effect from the algorithm's."""

    variations: tuple[crops.Variation, ...]  # of the first frame, the original first
    read: Callable[[Array, Array, float], tuple[Array, Verdict]]
    averaged_boxes: int
    memory: type[Memory]
    keep_first: bool


_COMMON = (crops.ORIGINAL, *crops.SHIFTS, crops.MIRROR)
SCHEDULES = {
    "dimp": Schedule(
        (*_COMMON, *crops.BLURS, *crops.TURNS, crops.DROPOUT, crops.DROPOUT), peaks.wary, 3, WeightedMemory, True
    ),
    "hymp": Schedule((*_COMMON, *crops.BLURS[:2], *crops.TURNS[:2]), peaks.strongest, 1, Memory, False),
}
SCHEDULES["hymp-keep-first"] = SCHEDULES["hymp"]._replace(keep_first=True)
