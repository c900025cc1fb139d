"""The paper's equations, each on a case small enough to work out here."""

from math import e, exp, sqrt

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from uuct_sim.trackers.dimp.crops import Crop
from uuct_sim.trackers.dimp.optimiser import hinge
from uuct_sim.trackers.hymp.graph import HybridPooling, build_graph, propagate
from uuct_sim.trackers.hymp.nodes import Nodes, describe, to_nodes
from uuct_sim.trackers.training.footage import Shot
from uuct_sim.trackers.training.graph_lessons import drifted, plan_takes
from uuct_sim.trackers.training.losses import box_loss, dimp_loss, hymp_loss

pytestmark = pytest.mark.slow
WHOLE = Crop(np.array([144.0, 144]), 1)


def softmax(*values):
    return [exp(value) / sum(map(exp, values)) for value in values]


def three_frames():
    """Of two people who overlap by a third, then one, then two apart."""
    return [
        Nodes(torch.tensor([[1.0, 0], [0, 2]]), torch.tensor([[1, 1 / 3], [1 / 3, 1]])),
        Nodes(torch.tensor([[3.0, 4]]), torch.ones(1, 1)),
        Nodes(torch.tensor([[6.0, 8], [5, 0]]), torch.eye(2)),
    ]


def whole_matrix():
    """Equation 4, for those frames."""
    (a, b), (c, d), (f, g) = softmax(1, 1 / 3), softmax(1, 0.6), softmax(1, 0)
    return torch.tensor([[a, b, 1, 0, 0], [b, a, 1, 0, 0], [0, 0, 1, c, d], [0, 0, 0, f, g], [0, 0, 0, g, f]])


def test_nodes_are_the_people_near_the_target_with_their_features_and_places():
    maps, target = torch.stack([torch.arange(36.0).expand(36, 36), torch.ones(36, 36)])[None], [120, 110, 80, 40]

    def nodes_of(people):
        return to_nodes(describe(maps, WHOLE, np.array(people, float).reshape(-1, 4)), np.array(target))

    nodes = nodes_of([[80, 80, 120, 120], [170, 80, 210, 120], [100, 80, 140, 120]])
    expected = [[100 / 8 - 0.5, 1, -1, -1, 1, 1, -0.5, -0.5, 2, 4], [120 / 8 - 0.5, 1, 0, -1, 0, 1, 0, -0.5, 2, 4]]
    assert torch.allclose(nodes.features, torch.tensor(expected))
    assert torch.allclose(nodes.overlaps, torch.tensor([[1, 1 / 3], [1 / 3, 1]]))
    assert len(nodes_of([[80, 80, 120, 120]] * 70).features) == 50
    assert nodes_of([]).features.tolist() == [[0] * 10]


def test_equation_2_spatial_edges():
    spatial = build_graph(three_frames()).spatial
    assert spatial[0, 0].tolist() == pytest.approx([e / (e + e ** (1 / 3)), e ** (1 / 3) / (e + e ** (1 / 3))])
    assert spatial[1].tolist() == [[1, 0], [0, 0]]


def test_equation_3_temporal_edges():
    temporal = build_graph(three_frames()).temporal
    assert temporal[0].tolist() == [[1, 0], [1, 0]]
    assert temporal[1, 0].tolist() == pytest.approx(softmax(1, 3 / 5))


def test_equation_4_the_blocks_act_as_the_whole_matrix():
    graph, phi = build_graph(three_frames()), whole_matrix()
    scale = phi.sum(1).rsqrt().diag()
    values = torch.zeros(3, 2, 5)
    values[graph.real] = torch.eye(5)
    assert torch.allclose(propagate(graph, values)[graph.real], scale @ phi @ scale, atol=1e-6)
    assert propagate(graph, values)[1, 0, 3].item() == pytest.approx(softmax(1, 0.6)[0] / sqrt(2))


@torch.no_grad()
def test_equation_5_graph_convolution_and_its_average():
    torch.manual_seed(0)
    pooling, phi = HybridPooling(2, 3), whole_matrix()
    scale = phi.sum(1).rsqrt().diag()
    values = torch.cat([nodes.features for nodes in three_frames()]) @ pooling.embed.weight.T
    for layer in pooling.layers:
        values = (values + scale @ phi @ scale @ values @ layer.weight.T).relu()
    expected = torch.stack([values[:2].mean(0), values[2], values[3:].mean(0)])
    assert torch.allclose(pooling.motion(build_graph(three_frames())), expected, atol=1e-5)


@torch.no_grad()
@pytest.mark.parametrize(("frames", "largest_keys"), [(3, [2, 3]), (1, [2, 0])])
def test_equations_6_and_7_pool_over_all_frames_but_the_last(frames, largest_keys):
    pooling = HybridPooling(2, 2)
    pooling.from_filter.weight.zero_()[:2, :, 1, 1] = torch.eye(2)
    for layer in (pooling.from_motion, pooling.to_filter):
        torch.nn.init.eye_(layer.weight)
    motion = torch.zeros(3, 128)
    motion[:, :2] = torch.tensor([[2, -1], [1, 3], [9, 9]])
    filters = torch.tensor([[[[1.0, -2]], [[4, 5]]]])  # two channels of two taps
    expected = [[1 + 1 * largest_keys[0], -2 + 0], [4 + 4 * largest_keys[1], 5 + 5 * largest_keys[1]]]
    assert pooling(filters, motion[:frames])[0, :, 0].tolist() == expected


@torch.no_grad()
def test_the_people_can_move_the_filter_by_a_tap():
    pooling, filters = HybridPooling(2, 1), torch.tensor([[[[0.0, 1, 0, 0]]]])
    pooling.from_filter.weight.zero_()[:2, 0, 1, :2] = torch.eye(2)  # the tap to the left, and the tap itself
    pooling.from_motion.weight.zero_()[:2, 0] = 1
    pooling.to_filter.weight[0, :2] = torch.tensor([1, -1])
    assert pooling(filters, torch.ones(1, 128)).flatten().tolist() == [0, 0, 1, 0]
    assert pooling(filters, torch.zeros(1, 128)).flatten().tolist() == [0, 1, 0, 0]


def test_an_episode_drifts_as_one():
    boxes = np.array([[100.0, 120, 40, 60], [150, 90, 20, 30]])
    errors = (drifted(boxes, np.random.default_rng(0)) - boxes) / np.tile(boxes[:, 2:], 2)
    assert errors[0] == pytest.approx(errors[1]) and errors.all()


def test_a_split_also_gives_a_take_that_stays_on_the_whole_crowd():
    crowds = np.array([[0.0, 0, 10, 10], [0, 0, 30, 10]])
    shots = [Shot(None, frame, crowds[0], crowds[int(30 <= frame < 45)], *[None] * 4) for frame in range(60)]
    assert len(plan_takes(shots[:30], 50, np.random.default_rng(0))) == 1
    following, staying = plan_takes(shots, 50, np.random.default_rng(0))
    assert [one.believed.tolist() for one in following] == [[5, 5, 10, 10]] * 50
    assert [(one.shot.frame, one.believed[2]) for one in staying] == [(n, 10 + 20 * (n >= 30)) for n in range(20, 45)]


def test_an_untrained_graph_leaves_the_filter_exactly_as_it_is():
    pooling, filters = HybridPooling(2, 3), torch.randn(1, 3, 4, 4)
    assert torch.equal(pooling(filters, pooling.motion(build_graph(three_frames()))), filters)


def test_equation_9_the_hinge():
    residuals = hinge(torch.tensor([0.5, -0.5, 0.5, -0.5]), torch.tensor([0.75, 0.75, 0.04, 0.04]))
    assert residuals.tolist() == [-0.25, -1.25, 0.5, 0]


def test_equation_8_and_the_total_loss():
    features, centres = torch.ones(1, 3, 1, 1, 1), torch.zeros(1, 3, 2)  # so 2 x 2 scores, each the value of one tap
    labels = [1, exp(-1 / 1.62), exp(-1 / 1.62), exp(-2 / 1.62)]
    errors = [np.mean([(score - label) ** 2 for label in labels]) for score in (0, 0.5)]
    filters = [torch.zeros(1, 1, 4, 4), torch.full((1, 1, 4, 4), 0.5)]
    assert hymp_loss(filters, features, centres).item() == pytest.approx(10 * 3 * np.mean(errors))
    assert dimp_loss(filters, features, centres).item() == pytest.approx(100 * sum(errors))
    assert box_loss(torch.tensor([0.5, 0]), torch.tensor([0.75, 1])).item() == 0.5
