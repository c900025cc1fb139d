"""Each of DiMP's formulas against another way of working it out."""

import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from scipy.ndimage import center_of_mass, map_coordinates
from torch.nn import functional

from uuct_sim.trackers.dimp import crops, iou_net, peaks
from uuct_sim.trackers.dimp.memory import SCHEDULES, Memory, WeightedMemory
from uuct_sim.trackers.dimp.optimiser import Optimiser, Samples, adjoint, correlate, normalise
from uuct_sim.trackers.dimp.peaks import Verdict
from uuct_sim.trackers.dimp.pooling import pool
from uuct_sim.trackers.dimp.tracker import keep_inside
from uuct_sim.trackers.patches import Pyramid

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("box", [(40, 30, 33, 21), (6, 60, 30, 50), (50.3, 20.7, 2, 3)])
def test_pooling_is_the_mean_of_the_interpolated_map(box):
    maps = torch.rand(1, 2, 9, 11)
    x, y, width, height = box
    steps = (np.arange(600) + 0.5) / 600 - 0.5
    places = np.meshgrid((y + height * steps) / 8 - 0.5, (x + width * steps) / 8 - 0.5, indexing="ij")
    dense = np.array([map_coordinates(one, places, order=1, mode="grid-constant") for one in maps[0].numpy()])
    expected = dense.reshape(2, 3, 200, 3, 200).mean(axis=(2, 4))
    assert np.allclose(pool(maps, torch.tensor([[box]]).float(), 3, 8)[0, 0], expected, atol=1e-4)


def test_pooling_has_the_right_gradient_in_the_box():
    maps, boxes = torch.rand(2, 2, 6, 6).double(), (15 + 10 * torch.rand(2, 3, 4)).double().requires_grad_()
    assert torch.autograd.gradcheck(lambda boxes: pool(maps, boxes, 2, 8), boxes)


def test_scores_are_a_padded_convolution_and_the_adjoint_is_its_transpose():
    features, filters, scores = torch.randn(2, 3, 5, 6, 6), torch.randn(2, 5, 4, 4), torch.randn(2, 3, 7, 7)
    expected = torch.stack([functional.conv2d(features[n], filters[n, None], padding=2)[:, 0] for n in range(2)])
    assert torch.allclose(correlate(features, filters), expected, atol=1e-4)
    assert torch.isclose((expected * scores).sum(), (filters * adjoint(features, scores)).sum(), atol=1e-3)


def test_the_label_mask_and_weight_start_as_published():
    label, mask, weight = Optimiser().shapes(torch.tensor([0, 0.9, 2, 0.95, 50]))
    assert label.tolist() == pytest.approx([1, 0.6065, 0.0847, (0.6065 + 0.5394) / 2, 0], abs=1e-4)
    assert mask[[0, 2, 4]].tolist() == pytest.approx([0.9475, 0.5, 0.0474], abs=1e-4)
    assert weight.tolist() == [1] * 5


def test_a_step_goes_down_the_inner_loss_by_the_gauss_newton_length():
    optimiser, features = Optimiser(), normalise(torch.randn(1, 2, 3, 6, 6))
    assert features.square().mean((2, 3, 4)).tolist() == [pytest.approx([1 / 48] * 2)]
    samples = Samples(features, torch.tensor([[[32.0, 48], [70, 20]]]), torch.tensor([[0.75, 0.25]]))
    grid = torch.cartesian_prod(torch.arange(7.0), torch.arange(7.0)).flip(1)
    label, mask, weight = optimiser.shapes(torch.cdist(samples.centres[0] / 16, grid).view(2, 7, 7))

    def residuals(filters):
        scores = functional.conv2d(features[0], filters, padding=2)[:, 0]
        misfit = samples.weights.sqrt().view(2, 1, 1) * weight * (mask * scores + (1 - mask) * scores.relu() - label)
        return torch.cat([misfit.flatten(), 0.1 * filters.flatten()])

    start = torch.randn(1, 3, 4, 4) / 5
    jacobian = torch.autograd.functional.jacobian(residuals, start).flatten(1)
    gradient = jacobian.T @ residuals(start)
    length = gradient.square().sum() / (jacobian @ gradient).square().sum()
    history = optimiser(start, samples, 6)
    assert torch.allclose(history[1], start - 0.9 * length * gradient.view_as(start), atol=1e-4)
    assert torch.allclose(history[2], optimiser(history[1], samples, 1)[1], atol=1e-5)
    assert (np.diff([residuals(one).square().sum().item() for one in history]) < 0).all()


@pytest.mark.parametrize("variation", SCHEDULES["dimp"].variations)
def test_each_variation_knows_where_it_has_put_the_target(variation):
    image = np.zeros((400, 500, 3), np.uint8)
    image[150:230, 200:340] = 255
    box = crops.centred(np.array([200.0, 150, 340, 230]))
    crop, placed = crops.vary(Pyramid(image), box, variation, np.random.default_rng(1))
    assert np.array(center_of_mass(crop[..., 0]))[::-1] + 0.5 == pytest.approx(placed[:2], abs=0.1)
    assert (
        crop[..., 0].sum() / 255 == pytest.approx(placed[2] * placed[3], rel=0.01) == pytest.approx(57.6**2, rel=0.01)
    )


def peaked(*places):
    rows, columns = np.indices((19, 19))
    return sum(top * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 2) for x, y, top in places)


@pytest.mark.parametrize(
    ("places", "taken", "verdict"),
    [
        ([(9.3, 7.8, 0.9)], 0, Verdict.NORMAL),
        ([(9, 9, 0.2)], 0, Verdict.LOST),
        ([(9, 9, 0.9), (2, 2, 0.4)], 0, Verdict.NORMAL),
        ([(9, 9, 0.9), (2, 2, 0.5)], 0, Verdict.HARD_NEGATIVE),
        ([(9, 9, 0.35), (2, 2, 0.2)], 0, Verdict.NORMAL),
        ([(2, 2, 0.9), (10, 9, 0.8)], 1, Verdict.HARD_NEGATIVE),
        ([(10, 9, 0.9), (2, 2, 0.8)], 0, Verdict.HARD_NEGATIVE),
        ([(6, 9, 0.9), (12, 9, 0.8)], 0, Verdict.UNCERTAIN),
    ],
)
def test_verdicts(places, taken, verdict):
    place, given = peaks.wary(peaked(*places), np.array([58, 58]), 0.25)
    assert given is verdict
    assert place / 16 == pytest.approx(places[taken][:2], abs=0.06)


def filled(kind, first, keep_first, added):
    """Each sample's features are its frame's number."""
    memory = kind(torch.zeros(first, 1), torch.zeros(first, 2), keep_first)
    for frame in range(1, added + 1):
        memory.add(torch.tensor([float(frame)]), torch.zeros(2), Verdict.NORMAL)
    return memory, [int(memory.samples().features[0, slot]) for slot in memory.slots]


def test_dimps_memory_favours_the_new_and_keeps_the_first_frame():
    memory, frames = filled(WeightedMemory, 15, True, 1)
    assert memory.weights[15] == pytest.approx(0.01)
    memory, frames = filled(WeightedMemory, 15, True, 400)
    assert frames == [0] * 15 + list(range(366, 401))
    newest = memory.weights[memory.slots[15:]]
    assert newest[1:] / newest[:-1] == pytest.approx(1 / 0.99)
    assert (memory.weights.sum(), memory.weights[:15].sum()) == pytest.approx((1, 0.25))
    due = [memory.steps_due(*case) for case in ((19, Verdict.NORMAL), (20, Verdict.NORMAL), (7, Verdict.HARD_NEGATIVE))]
    assert due == [0, 2, 1]


def test_hymps_memory_drops_the_oldest_and_learns_after_thirty():
    assert filled(Memory, 10, False, 45)[1] == [0] * 5 + list(range(1, 46))
    assert filled(Memory, 10, True, 45)[1] == [0] * 10 + list(range(6, 46))
    assert filled(Memory, 10, False, 45)[0].weights.tolist() == [1 / 50] * 50
    assert [filled(Memory, 10, False, n)[0].steps_due(99, Verdict.NORMAL) for n in (29, 30, 31, 60)] == [0, 1, 0, 1]


def test_refinement_steps_in_corner_and_size(monkeypatch):
    class Sloped(iou_net.IouNet):
        def forward(self, maps, modulation, boxes):
            left, top = (boxes[..., :2] - boxes[..., 2:] / 2).unbind(-1)
            return 0.01 * left - 0.02 * top + 0.03 * boxes[..., 2] - 0.04 * boxes[..., 3]

    monkeypatch.setattr(iou_net, "CLIMBS", 1)
    boxes, _ = Sloped(1, 1).climb(None, None, torch.tensor([[150.0, 125, 100, 50]]))
    assert crops.edges_of(boxes.numpy())[0] == pytest.approx([101, 99, 101 + 103, 99 + 48])


def test_the_best_boxes_of_a_likely_shape_are_averaged():
    boxes = np.array([[0, 0, 70, 10], [1, 1, 10, 10], [3, 3, 20, 10], [9, 9, 10, 10.0]])
    assert iou_net.best_of(boxes, np.array([0.9, 0.8, 0.7, 0.1]), 2).tolist() == [2, 2, 15, 10]
    assert iou_net.best_of(boxes[:1], np.array([0.9]), 3) is None


def test_a_fifth_of_the_box_stays_in_the_image():
    assert crops.edges_of(keep_inside(np.array([-90.0, 500, 50, 100]), (300, 200))).tolist() == [-40, 180, 10, 280]
