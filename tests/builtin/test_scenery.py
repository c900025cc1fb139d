import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tests.builtin.test_renderer import HEIGHT, LENS, WIDTH, away, looking
from tests.helpers import back_project
from uuct_sim import load_level
from uuct_sim.frame import EXTENT_COLUMNS
from uuct_sim.geometry import Intrinsics
from uuct_sim.scenario import Scenario
from uuct_sim.scenario.places.furnishing import PLACES
from uuct_sim.scenario.places.things import HEADROOM, KIND_NAMES, KINDS, THING
from uuct_sim.simulators.builtin.renderer import Renderer, build_scene
from uuct_sim.simulators.builtin.scenery.models import model


def stage(*things, people=12, variant=0, **light):
    """A crowd around the origin, and things given as (kind, place, turn)."""
    overrides = {"ground.kind": "asphalt", "light": {"sun_elevation": 50, "sun_azimuth": 90} | light}
    level = load_level("follow", seed=1, people=people, overrides=overrides)
    scenario = Scenario(level)
    plot = np.array([(place, 1, 0.3, KIND_NAMES.index(kind), variant, turn) for kind, place, turn in things], THING)
    return build_scene(level, scenario.cast, [plot] if things else []), next(scenario.states(0, 1)).walkers


def only(walkers, index):
    alone = away(walkers)
    alone[index] = walkers[index]
    return alone


def corners_of(kind, variant):
    sketch = model(kind, variant)
    return np.concatenate([sketch.faces["corners"], sketch.leaves["corners"]])


@pytest.mark.parametrize("kind", KINDS)
def test_below_head_height_a_model_keeps_to_its_footprint(kind):
    for variant in range(KINDS[kind].variants):
        x, y, z = corners_of(kind, variant).reshape(-1, 3).T
        low = z * KINDS[kind].scales[0] < HEADROOM - 0.05
        assert np.abs(x[low]).max() < KINDS[kind].half_length + 0.1
        assert np.abs(y[low]).max() < KINDS[kind].half_width + 0.15


@pytest.mark.parametrize("place", PLACES)
def test_no_thing_is_taller_than_its_place_says(place):
    things = np.concatenate(Scenario(load_level(place, overrides={"duration": 1})).things())
    for kind, variant in np.unique(things[["kind", "variant"]]).tolist():
        top = corners_of(KIND_NAMES[kind], variant)[..., 2].max() * KINDS[KIND_NAMES[kind]].scales[1]
        assert top < PLACES[place].tallest + 0.5, KIND_NAMES[kind]


@pytest.mark.parametrize(
    "camera",
    [looking(-14, -9, 16, 35, 40), looking(1, 3, 2.5, 170, 5, 20), looking(11.5, 1, 11, 190, 30)],
    ids=["from above", "beside a wall", "with triangles behind the camera"],
)
def test_depth_matches_rays_cast_at_the_models(camera):
    things = [("house", 10 + 0j, 2), ("car", -3 + 2j, 1), ("bench", -2 - 2j, 3)]
    scene, walkers = stage(*things, people=1)
    depth = Renderer(scene, WIDTH, HEIGHT).render(camera, LENS, away(walkers)).depth / 100
    triangles = []
    for kind, place, turn in things:
        x, y, z = np.moveaxis(corners_of(kind, 0).astype(float), -1, 0)
        ground = place + (x - 1j * y) * np.exp(2j * np.pi * turn / KINDS[kind].turns)
        triangles.append(np.stack([ground.real, ground.imag, -z], axis=-1))
    inverses = np.linalg.inv(np.concatenate(triangles) - camera.position)
    facing = np.linalg.det(inverses) < 0
    rows, columns = np.random.default_rng(0).integers((HEIGHT, WIDTH), size=(1500, 2)).T
    rays = back_project(np.ones(depth.shape), LENS, camera)[rows, columns] - camera.position
    weights = rays @ inverses[facing]
    nearest = np.where((weights >= 0).all(axis=2), weights.sum(axis=2), 0).max(axis=0)
    hit = nearest > 0
    assert hit.sum() > 100
    assert (np.abs(depth[rows, columns][hit] - 1 / nearest[hit]) > 0.0051).sum() <= 1
    heights = (camera.position + rays * depth[rows, columns, None])[~hit & (depth[rows, columns] > 0), 2]
    assert (np.abs(heights) > 0.02).sum() <= 1


@pytest.mark.parametrize("camera", [looking(-11, -1, 11, 5, 43), looking(-12, -2, 12, 9, 62)], ids=["whole", "cut"])
def test_masks_and_extents_agree_with_people_rendered_one_at_a_time(camera):
    scene, walkers = stage(("tree", -5.5 + 2j, 0), ("stall", -2.5 - 3j, 0))
    bare, _ = stage()
    _, ids, _, table = Renderer(scene, WIDTH, HEIGHT).render(camera, LENS, walkers)
    extents = dict(zip(EXTENT_COLUMNS, table.T, strict=True))
    scenery = Renderer(scene, WIDTH, HEIGHT).render(camera, LENS, away(walkers)).depth
    pad, hidden_pixels = 100, 0
    wide = Renderer(bare, WIDTH + 2 * pad, HEIGHT + 2 * pad)
    for index in range(len(walkers)):
        alone = wide.render(camera, Intrinsics(LENS.fx, LENS.fy, LENS.cx + pad, LENS.cy + pad), only(walkers, index))
        whole, own_depth = alone.ids > 0, alone.depth[pad:-pad, pad:-pad].astype(int)
        inside, shown = whole[pad:-pad, pad:-pad], ids == index + 1
        assert extents["truncated"][index] == pytest.approx(1 - inside.sum() / whole.sum(), abs=0.01)
        if not inside.any():
            assert np.isnan(extents["left"][index])
            continue
        behind = inside & (own_depth > scenery + 1)
        hidden_pixels += behind.sum()
        assert not (shown & behind).any()
        assert (shown & ~inside).sum() <= 1
        assert extents["visible"][index] == pytest.approx(shown.sum() / inside.sum(), abs=0.01)
        assert extents["screened"][index] == pytest.approx(behind.sum() / inside.sum(), abs=0.02)
        rows, columns = np.array(np.nonzero(whole)) - pad
        assert table[index, :4].tolist() == [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
        head = int(np.floor(extents["head_y"][index])) + pad, int(np.floor(extents["head_x"][index])) + pad
        assert whole[head]
        assert head[0] - pad < rows.min() + 0.2 * np.ptp(rows)
        assert extents["head_visible"][index] == np.pad(shown, pad)[head]
    assert hidden_pixels > 100
    assert (extents["truncated"] > 0).any() == (camera.position[0] == -12)


def test_a_person_larger_than_the_picture_is_measured_roughly():
    scene, walkers = stage(people=1)
    x, y = walkers["place"][0].real, walkers["place"][0].imag
    camera, close = looking(x - 1.2, y, 1, 0, 0), Intrinsics.from_fov(WIDTH, HEIGHT, 50)
    cut = Renderer(scene, WIDTH, HEIGHT).render(camera, close, walkers)
    whole = Renderer(scene, 1000, 1000).render(camera, Intrinsics(close.fx, close.fy, 500, 500), walkers)
    assert cut.extents[0, 5] == pytest.approx(1 - cut.ids.sum() / whole.ids.sum(), abs=0.01)
    assert cut.extents[0, :4] == pytest.approx(whole.extents[0, :4] - 500 + 2 * [close.cx, close.cy], abs=5)


def test_a_house_shades_the_ground_to_the_true_distance_and_the_people_there_once():
    (shaded, walkers), (sunny, _) = stage(("house", 9.5j, 1), people=3), stage(people=3)
    camera = looking(0, -1, 14, 90, 90)
    dark, bright = (Renderer(scene, WIDTH, HEIGHT).render(camera, LENS, walkers) for scene in (shaded, sunny))
    empty, lit = (Renderer(scene, WIDTH, HEIGHT).render(camera, LENS, away(walkers)) for scene in (shaded, sunny))
    world = back_project(empty.depth / 100, LENS, camera)
    in_shadow = (empty.colour[..., 1] < 0.75 * lit.colour[..., 1]) & (np.abs(world[..., 2]) < 0.02)
    _, y, z = (corners_of("house", 0).reshape(-1, 3) @ [[0, 1, 0], [1, 0, 0], [0, 0, 1]]).T
    assert world[in_shadow, 1].min() == pytest.approx((9.5 + y - z / np.tan(np.radians(50))).min(), abs=0.15)
    assert dark.colour[dark.ids > 0, :3].mean() < 0.8 * bright.colour[dark.ids > 0, :3].mean()
    own_shadows = (bright.colour[..., 1] < 0.6 * lit.colour[..., 1]) & (bright.ids == 0)
    assert np.median(dark.colour[own_shadows, 1] / empty.colour[own_shadows, 1]) > 0.8


def test_a_crown_keeps_its_size_and_never_jumps_as_its_leaves_thin_out():
    scene, walkers = stage(("tree", 0j, 0), people=1)
    renderer, areas = Renderer(scene, WIDTH, HEIGHT), []
    for distance in np.geomspace(14, 40, 120):
        depth = renderer.render(looking(-distance, 0, 5, 0, 0), LENS, away(walkers)).depth
        areas.append(((depth > 0) & (depth < 100 * (distance + 5)))[: HEIGHT // 2 + 5].sum() * distance**2)
    assert np.abs(np.diff(np.log(areas))).max() < 0.05
    assert max(areas) / min(areas) < 1.5


def test_the_grown_leaves_of_a_far_bush_do_not_show_under_the_ground():
    scene, walkers = stage(*(("bush", 3j * n, 0) for n in range(-5, 6)), people=1)
    camera = looking(-60, 0, 12, 0, 30)
    depth = Renderer(scene, WIDTH, HEIGHT).render(camera, LENS, away(walkers)).depth
    heights = -back_project(depth / 100, LENS, camera)[..., 2]
    assert heights.max() > 0.5
    assert heights.min() > -0.01


def test_a_far_crown_shows_until_its_last_leaf_has_left_the_picture():
    scene, walkers = stage(("tree", 0j, 0), people=1, variant=4)
    renderer, camera = Renderer(scene, WIDTH, HEIGHT, colour=False), looking(0, -100, 4, 90, 0)
    whole = renderer.render(camera, LENS, away(walkers)).depth > 0
    top = np.flatnonzero(whole.any(axis=1))[0]
    ending_there = Intrinsics(LENS.fx, LENS.fy, LENS.cx, LENS.cy + HEIGHT - 1 - top)
    assert np.array_equal(renderer.render(camera, ending_there, away(walkers)).depth[-1] > 0, whole[top])


@pytest.mark.parametrize("place", PLACES)
def test_a_place_s_picture_does_not_depend_on_earlier_ones_or_on_colour(place):
    level = load_level(place, people=2, overrides={"duration": 1, "bystanders": []})
    scenario = Scenario(level)
    scene, state = build_scene(level, scenario.cast, scenario.things()), next(scenario.states(0, 1))
    used, camera = Renderer(scene, WIDTH, HEIGHT), looking(-30, -10, 25, 20, 35)
    for x in range(-200, 200, 50):
        used.render(looking(x, 0, 20, x, 40), LENS, state.walkers)
    again, fresh, plain = (
        one.render(camera, LENS, state.walkers)
        for one in (used, Renderer(scene, WIDTH, HEIGHT), Renderer(scene, WIDTH, HEIGHT, colour=False))
    )
    assert (back_project(fresh.depth / 100, LENS, camera)[..., 2] < -1).mean() > 0.003
    assert np.array_equal(again.colour, fresh.colour)
    assert all(np.array_equal(one, other, equal_nan=True) for one, other in zip(fresh[1:], plain[1:], strict=True))


def test_leaves_far_smaller_than_a_pixel_put_no_surface_in_empty_air():
    level = load_level("street", seed=971, people=1, overrides={"duration": 1, "bystanders": []})
    scenario, rng = Scenario(level), np.random.default_rng(0)
    scene, walkers = build_scene(level, scenario.cast, scenario.things()), next(scenario.states(0, 1)).walkers
    things, lens, painter = scene.scenery.things, Intrinsics.from_fov(48, 32, 100), Renderer(scene, 48, 32)
    centres = np.column_stack([things["place"] * (1, -1), -things["middle"]])
    for _ in range(6):
        camera = looking(0, 0, *rng.uniform((25, 0, 5, -30), (90, 360, 40, 30)))
        depth = painter.render(camera, lens, away(walkers)).depth / 100
        points = back_project(depth, lens, camera)[depth > 0]
        standing = points[np.abs(points[:, 2]) > 0.02]
        assert len(standing) > 100
        assert (cdist(standing, centres) - things["radius"]).min(axis=1).max() < 2  # far leaves are enlarged
