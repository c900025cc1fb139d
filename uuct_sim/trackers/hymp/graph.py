"""HyMP's graph and its pooling into a filter. Numbers in brackets are the paper's equations."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from uuct_sim.trackers.hymp.nodes import Nodes

LAYERS, WIDTH, RANK = 5, 128, 256


class Graph(NamedTuple):
    """The blocks of (4) that are not zero. Frames are padded to one count of people, with rows that have no edges."""

    features: Tensor  # frame, person, value
    real: Tensor  # frame, person
    spatial: Tensor  # frame, person, person
    temporal: Tensor  # from each frame to the next


def _edges(likeness: Tensor, real_rows: Tensor, real_columns: Tensor) -> Tensor:
    return likeness.masked_fill(~real_columns[:, None], -torch.inf).softmax(2) * real_rows[..., None]


def build_graph(frames: Sequence[Nodes]) -> Graph:
    """From the oldest frame to the newest."""
    features = pad_sequence([nodes.features for nodes in frames], batch_first=True)
    most = features.shape[1]
    overlaps = torch.stack([functional.pad(nodes.overlaps, (0, most - len(nodes.overlaps)) * 2) for nodes in frames])
    real = overlaps.diagonal(dim1=1, dim2=2) > 0  # everybody overlaps themselves
    unit = functional.normalize(features, dim=2)
    spatial = _edges(overlaps, real, real)  # (2)
    temporal = _edges(unit[:-1] @ unit[1:].mT, real[:-1], real[1:])  # (3)
    return Graph(features, real, spatial, temporal)


def propagate(graph: Graph, values: Tensor) -> Tensor:
    """D^-1/2 Phi D^-1/2 times the values, block by block. Rows sum to 2, and to 1 in the last frame."""
    scales = functional.pad(values.new_full((len(values) - 1,), 0.5**0.5), (0, 1), value=1)[:, None, None]
    scaled = scales * values
    return scales * (graph.spatial @ scaled + functional.pad(graph.temporal @ scaled[1:], (0, 0, 0, 0, 0, 1)))


class HybridPooling(nn.Module):
    def __init__(self, node_channels: int, filter_channels: int) -> None:
        super().__init__()
        self.embed = nn.Linear(node_channels, WIDTH, bias=False)
        self.layers = nn.ModuleList(nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(LAYERS))
        self.from_filter = nn.Conv2d(filter_channels, RANK, 3, padding=1, bias=False)
        self.from_motion = nn.Linear(WIDTH, RANK, bias=False)
        self.to_filter = nn.Linear(RANK, filter_channels, bias=False)
        nn.init.zeros_(self.to_filter.weight)  # so that, untrained, it leaves DiMP's filter as it is

    def motion(self, graph: Graph) -> Tensor:
        """Lambda: a row for each frame."""
        values = self.embed(graph.features)
        for layer in self.layers:
            values = (values + propagate(graph, layer(values))).relu()  # (5)
        return values.sum(1) / graph.real.sum(1, keepdim=True)

    def forward(self, filters: Tensor, motion: Tensor) -> Tensor:
        """Filters that also depend on the people. A tap sees its neighbours, so the people can move the filter."""
        queries, keys = self.from_filter(filters).movedim(1, -1).relu(), self.from_motion(motion).relu()
        # (6) and (7). No query is negative, so its largest product is that with the largest key.
        pooled = queries * keys[: max(len(keys) - 1, 1)].amax(0)
        return filters + self.to_filter(pooled).movedim(-1, 1)
