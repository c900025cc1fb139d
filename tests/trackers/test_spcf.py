import numpy as np
import pytest
from PIL import Image
from scipy import fft, optimize

from annotation import iou
from tests.trackers.scenes import scene, texture, walk
from uuct_sim.storage.box_files import to_corners
from uuct_sim.trackers.catalogue import find_recipe
from uuct_sim.trackers.patches import Pyramid
from uuct_sim.trackers.spcf import Spcf, solvers
from uuct_sim.trackers.spcf.filters import CAPACITY, Filters
from uuct_sim.trackers.spcf.hog import hog

RIDGES, STIFFNESSES, COOPERATION = np.array([0.1, 0.02]), np.array([5, 0.3]), 0.05


def objective(kernels, label, prior, filters, weights):
    """J, term by term."""
    total = 0
    for n, s in np.ndindex(weights.shape):
        response = kernels[n, s] * filters[n]
        loss = ((response - label) ** 2).sum() + RIDGES[n] * (kernels[n, s] * filters[n] ** 2).sum()
        total += weights[n, s] * loss + STIFFNESSES[n] * weights[n, s] ** 2 / prior[n, s]
        total += COOPERATION * sum(((response - kernels[j, s] * filters[j]) ** 2).sum() for j in range(2))
    return total


@pytest.mark.parametrize("seed", range(4))
def test_each_solver_lowers_the_objective_as_far_as_a_general_optimiser(seed):
    random = np.random.default_rng(seed)
    kernels, label = random.gamma(2, 1, (2, 5, 4)), random.normal(0, 3, 4)
    prior = solvers.temporal_weights(np.arange(5), np.array([0.1, 0.3]), 3)
    filters, weights = random.normal(size=(2, 4)), random.dirichlet(np.ones(5), 2)

    def cost(filters, weights):
        return objective(kernels, label, prior, filters.reshape(2, 4), weights.reshape(2, 5))

    solved = solvers.solve_filters(kernels, weights, label, RIDGES, COOPERATION)
    assert cost(solved, weights) < cost(filters, weights)
    assert solved.ravel() == pytest.approx(optimize.minimize(cost, filters.ravel(), (weights,)).x, abs=1e-4)

    losses = solvers.sample_losses(kernels, solved, label, RIDGES, np.ones(4))
    purified = np.array(list(map(solvers.solve_weights, losses, prior, STIFFNESSES)))
    assert cost(solved, purified) < cost(solved, weights)
    sums = {"type": "eq", "fun": lambda flat: flat.reshape(2, 5).sum(axis=1) - 1}
    best = optimize.minimize(
        lambda flat: cost(solved, flat), weights.ravel(), bounds=[(0, 1)] * 10, constraints=sums, tol=1e-10
    )
    assert purified.ravel() == pytest.approx(best.x, abs=1e-4)


def test_one_sample_without_cooperation_gives_the_ordinary_filter():
    kernels, label = np.array([[[2.0, 0.5, 0]], [[1.0, 4, 0]]]), np.array([3.0, 1, 1])
    filters = solvers.solve_filters(kernels, np.ones((2, 1)), label, RIDGES, 0)
    assert filters[:, :2] == pytest.approx((label / (kernels[:, 0] + RIDGES[:, None]))[:, :2])
    assert filters[:, 2].tolist() == [0, 0]


def test_temporal_weights_rise_over_the_recent_samples():
    q, count, recent = 0.03, 50, 40
    expected = [1 if s <= count - recent else (1 - q) ** (count - recent - s) for s in range(1, count + 1)]
    weights = solvers.temporal_weights(np.arange(count)[::-1], np.array([q]), recent)[0]
    assert weights == pytest.approx(np.array(expected) / sum(expected))


@pytest.mark.parametrize("shape", [(6, 8), (7, 9)])
def test_losses_over_half_a_spectrum_equal_those_over_all_of_it(shape):
    values = np.random.default_rng(0).normal(size=shape)
    counts = Filters(shape, 1, 0, "none", "linear").counts
    assert abs(fft.rfft2(values)).ravel() ** 2 @ counts == pytest.approx((abs(fft.fft2(values)) ** 2).sum())


def follow(tracker, pictures, box):
    tracker.init(Image.fromarray(pictures[0]), np.array(box, float))
    return np.array([box] + [tracker.update(Image.fromarray(picture)) for picture in pictures[1:]])


@pytest.mark.parametrize(("name", "purified"), [("spcf", True), ("spcf-no-purification", False)])
def test_samples_of_a_hidden_target_lose_their_weight(name, purified):
    boxes, hidden = [[71, 51, 56, 48]] * 30, [15, 16, 17]
    pictures = scene(boxes)
    for index in hidden:
        pictures[index][40:110, 60:140] = 90
    tracker = find_recipe(name, {}).make()
    follow(tracker, pictures, boxes[0])
    weights = tracker.filters.weights
    assert weights.sum(axis=1) == pytest.approx(1)
    assert (weights[:, hidden].max(axis=1) < 0.2 * weights[:, 10:14].min(axis=1)).tolist() == [purified] * 2


def test_cooperation_draws_the_two_responses_together():
    gaps = []
    for name in ("spcf-no-cooperation", "spcf"):
        tracker = find_recipe(name, {}).make()
        follow(tracker, scene(walk(6)), walk(6)[0])
        first, second = tracker.filters.kernels * tracker.filters.filters[:, None]
        gaps.append(((first - second) ** 2).sum())
    assert gaps[1] < gaps[0]


def test_a_full_memory_drops_the_least_trusted_of_its_oldest_samples():
    random = np.random.default_rng(0)
    filters, look = Filters((8, 8), 1, 1e-4, "median", "linear"), random.normal(size=(3, 8, 8))
    for frame in range(CAPACITY + 1):
        maps = (0.2 if frame in (4, 30) else 1) * look + random.normal(0, 0.05, look.shape)
        filters.learn([fft.rfft2(maps.astype(np.float32))] * 2)
    assert set(range(CAPACITY + 1)) - set(filters.arrivals) == {4}


@pytest.mark.parametrize("kernel", ["linear", "gaussian", "polynomial"])
def test_it_follows_a_target_that_moves_and_grows(kernel):
    boxes = walk(16)
    boxes[:, 2:] = (boxes[:, 2:] * 1.02 ** np.arange(16)[:, None]).round()
    found = follow(Spcf(kernel=kernel), scene(boxes), boxes[0])
    assert iou(to_corners(found), to_corners(boxes)).min() > 0.75  # at its first size it could not end above 0.56


@pytest.mark.parametrize("box", [[1, 1, 1, 1], [1, 1, 200, 150], [190, 140, 30, 30], [5, 70, 190, 2], [9, 1, 1, 150]])
def test_odd_boxes_and_blank_frames_still_give_boxes(box):
    picture = texture(0, 200, 150, 5)
    for pictures in ([picture, picture * 0, picture], [picture * 0, picture * 0, picture]):
        found = follow(Spcf(), pictures, box)
        assert np.isfinite(found).all() and (found[:, 2:] > 0).all()


def test_hog_tells_an_edges_direction_and_ignores_its_contrast():
    edge = np.zeros((16, 16, 3), np.uint8)
    edge[:, 8:, 1] = 200
    right, faint, left, down = hog(np.array([edge, edge // 4, edge[:, ::-1], edge.transpose(1, 0, 2)]))[:, :, 1, 1]
    assert [np.flatnonzero(cell[:27]).tolist() for cell in (right, left, down)] == [[0, 18], [9, 18], [4, 22]]
    assert faint == pytest.approx(right)


@pytest.mark.parametrize("extent", [8, 16, 40, 64])
def test_a_patch_is_centred_where_it_is_asked_for_at_every_level(extent):
    centres = np.stack(np.meshgrid(np.arange(160) + 0.5, np.arange(120) + 0.5), axis=-1).astype(np.float32)
    patch = Pyramid(centres).patch(np.array([70.25, 61]), np.array([extent, extent]), (8, 8))
    assert patch.mean(axis=(0, 1)) == pytest.approx([70.25, 61], abs=0.07)
    assert patch[0, -1, 0] - patch[0, 0, 0] == pytest.approx(extent * 7 / 8, abs=0.14)
