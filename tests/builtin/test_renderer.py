import cv2
import numpy as np
import pytest

from tests.helpers import back_project
from uuct_sim import load_level
from uuct_sim.geometry import Intrinsics, Pose
from uuct_sim.scenario import Scenario
from uuct_sim.simulators.builtin import raster
from uuct_sim.simulators.builtin.ground import painter as ground
from uuct_sim.simulators.builtin.ground import tiles
from uuct_sim.simulators.builtin.people import crowd_painter, drawing, gait
from uuct_sim.simulators.builtin.renderer import Renderer, build_scene

WIDTH, HEIGHT = 333, 201  # no multiple of a block or a vector
LENS = Intrinsics.from_fov(WIDTH, HEIGHT, 65)


def stage(people=10, **overrides):
    level = load_level("follow", seed=1, people=people, overrides=overrides)
    scenario = Scenario(level)
    return build_scene(level, scenario.cast, scenario.things()), next(scenario.states(0, 1)).walkers


@pytest.fixture(scope="module")
def crowd():
    return stage()


def looking(x, y, altitude, yaw, pitch, roll=0):
    return Pose.from_angles((x, y, -altitude), *np.radians([yaw, pitch, roll]))


def render(scene, walkers, camera):
    return Renderer(scene, WIDTH, HEIGHT).render(camera, LENS, walkers)[:3]


def away(walkers):
    hidden = walkers.copy()
    hidden["lift"] = -50
    return hidden


def reference_render(scene, walkers, camera):
    """Ids and depth of the same meshes, by testing each pixel's centre against each triangle in 64 bits."""
    ids, depth = np.zeros((HEIGHT, WIDTH), int), np.full((HEIGHT, WIDTH), np.inf)
    bones, projection = (
        gait.pose_people(walkers, 0j, scene.figures.joints, scene.figures.manners),
        LENS.projection(camera),
    )
    for person, walker in enumerate(walkers):
        pelvis = np.multiply(drawing.joint_place(scene.figures, bones, person, 0), [1, -1, -1])
        detail = crowd_painter.detail_for(walker["stature"] * LENS.fx / max(projection[2] @ [*pelvis, 1], 0.1))
        mesh = drawing.mesh_of(scene.figures, person, detail)
        projected = drawing.skin(mesh, bones[person], 0.0)[:3].T * [1, -1, -1] @ projection[:, :3].T + projection[:, 3]
        for corners in projected[mesh.faces]:
            if corners[:, 2].min() < raster.NEAR_PLANE or np.linalg.det(corners) >= 0:
                continue
            on_screen = corners[:, :2] / corners[:, 2:]
            low, high = np.clip([on_screen.min(axis=0), on_screen.max(axis=0) + 1], 0, (WIDTH, HEIGHT)).astype(int)
            rows, columns = np.mgrid[low[1] : high[1], low[0] : high[0]].reshape(2, -1)
            weights = np.column_stack([columns + 0.5, rows + 0.5, np.ones(len(rows))]) @ np.linalg.inv(corners)
            distance = 1 / weights.sum(axis=1)
            wins = (weights >= 0).all(axis=1) & (distance < depth[rows, columns])
            ids[rows[wins], columns[wins]], depth[rows[wins], columns[wins]] = person + 1, distance[wins]
    return ids, depth


@pytest.mark.parametrize(
    "camera",
    [
        looking(-7, 1, 6, -5, 38),
        looking(0, 0, 9, 70, 90),
        looking(-1.5, -1, 2.5, 40, 35, 140),
        looking(0, 0, 2.3, 0, 5),
    ],
    ids=["oblique", "straight down", "near and rolled", "among them"],
)
def test_ids_and_depth_match_a_plain_rasteriser(crowd, camera):
    _, ids, depth = render(*crowd, camera)
    expected_ids, expected_depth = reference_render(*crowd, camera)
    people = (expected_ids > 0) & (ids == expected_ids)
    assert people.sum() > 500
    assert (ids != expected_ids).sum() <= 3
    assert (np.abs(depth[people] / 100 - expected_depth[people]) > 0.006).sum() <= 3


def test_the_ground_is_at_zero_and_the_sky_has_no_depth_for_any_rotation(crowd):
    scene, walkers = crowd
    painter, rng = Renderer(scene, WIDTH, HEIGHT), np.random.default_rng(0)
    for _ in range(25):
        camera = looking(*rng.uniform((-9000, -9000, 2.5, 0, -40, -180), (9000, 9000, 200, 360, 90, 180)))
        colour, _, depth, _ = painter.render(camera, LENS, away(walkers))
        assert np.abs(back_project(depth / 100, LENS, camera)[depth > 0, 2]).max(initial=0) < 0.008
        falls = (back_project(np.ones(depth.shape), LENS, camera) - camera.position)[..., 2]
        assert (depth[falls * 650 > -camera.position[2]] > 0).all()
        assert (depth[falls * 660 < -camera.position[2]] == 0).all()
        assert (colour[falls < 0, 0] >= colour[falls < 0, 2] - 1).all()  # the sky is blue or white


def test_the_ground_under_a_block_fits_in_its_table_of_tiles():
    rng, widest = np.random.default_rng(1), 0
    width, height = ground.BLOCK_WIDTH, ground.BLOCK_HEIGHT
    corners = np.array([[0, 0, 1], [width - 1, 0, 1], [0, height - 1, 1], [width - 1, height - 1, 1]]).T
    for _ in range(3000):
        camera = looking(0, 0, *rng.uniform((1, 0, 0, -180), (300, 360, 60, 180)))
        lens = Intrinsics.from_fov(3840, 2160, rng.uniform(10, 120))
        to_block = [[1, 0, rng.uniform(0, 3840)], [0, 1, rng.uniform(0, 2160)], [0, 0, 1]]
        mapping = np.linalg.inv(lens.projection(camera)[:, [0, 1, 3]]) @ to_block
        x, y, w = mapping @ corners
        if 0 < w.max() <= ground.EVEN_ENOUGH * w.min():
            level = ground._level_for(tuple(map(tuple, mapping)), (width - 1) / 2, (height - 1) / 2)
            finest = int(level + 0.4)  # from a fraction of 0.6 on, only the next level is read
            widest = max(widest, np.ptp([x / w, y / w], axis=1).max() / tiles.texel_size(finest))
    assert 160 < widest < (ground.MOST_TILES - 1) * tiles.TILE


def test_the_ground_stays_in_place_under_a_moving_camera(crowd):
    scene, walkers = crowd
    cameras = looking(3, 2, 9, 20, 55), looking(4, 1, 10, 45, 62, 25)
    first, second = (render(scene, away(walkers), camera)[0][..., 1].astype(np.float32) for camera in cameras)
    to_first, to_second = (LENS.projection(camera)[:, [0, 1, 3]] for camera in cameras)
    to_centres = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    warp = np.linalg.inv(to_centres) @ to_second @ np.linalg.inv(to_first) @ to_centres
    warped = cv2.warpPerspective(first, warp, (WIDTH, HEIGHT), borderValue=np.nan)[60:140, 110:220]
    likeness = cv2.matchTemplate(second[59:141, 109:221], warped, cv2.TM_CCOEFF_NORMED)
    assert likeness.argmax() == 4
    assert likeness.max() > 0.95


@pytest.mark.parametrize("kind", ["plaza", "promenade", "park", "asphalt", "snow"])
def test_the_ground_does_not_repeat(kind):
    scene, walkers = stage(1, **{"ground.kind": kind})
    lens, painter = Intrinsics.from_fov(1024, 1024, 90), Renderer(scene, 1024, 1024)
    overhead = painter.render(looking(0, 0, 80, 0, 90), lens, away(walkers))[0][..., 1].astype(np.float32)
    likeness = cv2.matchTemplate(overhead, overhead[100:228, 100:228], cv2.TM_CCOEFF_NORMED)
    likeness[95:106, 95:106] = 0
    assert overhead.std() > 5
    assert likeness.max() < 0.9


def test_a_picture_does_not_depend_on_what_was_rendered_before(crowd):
    scene, walkers = crowd
    used, camera = Renderer(scene, WIDTH, HEIGHT), looking(-7, 1, 6, -5, 38)
    for x in range(-7, 400, 9):  # enough ground to turn the cache over
        used.render(looking(x, 1, 6, -5, 38), LENS, walkers)
    for again, fresh in zip(used.render(camera, LENS, walkers)[:3], render(scene, walkers, camera), strict=True):
        assert np.array_equal(again, fresh)


@pytest.mark.parametrize("azimuth", [0, 90, 225])
def test_a_shadow_falls_away_from_the_sun_at_its_true_length(azimuth):
    scene, walkers = stage(1, **{"light.sun_azimuth": azimuth, "light.sun_elevation": 35})
    camera = looking(0, 0, 9, 10, 90)
    colour, ids, depth = render(scene, walkers, camera)
    shaded = (colour[..., 1] < 0.7 * render(scene, away(walkers), camera)[0][..., 1]) & (ids == 0)
    x, y, _ = back_project(depth / 100, LENS, camera)[shaded].T
    from_feet = x + 1j * y - walkers["place"][0]
    tip = from_feet[np.abs(from_feet).argmax()]
    assert abs(tip + np.exp(1j * np.radians(azimuth)) * walkers["stature"][0] / np.tan(np.radians(35))) < 0.25


def test_colour_is_smoothed_only_at_the_edges_of_masks():
    scene, walkers = stage(1, **{"light.sun_elevation": 90})
    camera = looking(-5, 0, 2.5, 0, 18)
    colour, ids, _ = render(scene, walkers, camera)
    changed = (colour != render(scene, away(walkers), camera)[0]).any(axis=2)
    upper_body = np.s_[: np.nonzero(ids)[0].min() + 45]  # clear of the shadow
    halo = cv2.dilate(ids, np.ones((3, 3), np.uint8)) > 0
    assert (changed & (ids == 0))[upper_body].sum() > 20
    assert not (changed & ~halo)[upper_body].any()
    assert set(np.unique(ids)) == {0, 1}


def test_people_differ_and_keep_their_look_in_any_cast():
    few, many = stage(3)[0].figures, stage(130)[0].figures
    assert np.array_equal(few.palettes, many.palettes[:3])
    assert np.array_equal(few.meshes.cells, many.meshes.cells[: len(few.meshes.cells)])
    assert len(np.unique(many.palettes, axis=0)) == 130
    assert (many.spans[..., 3] - many.spans[..., 2]).max() <= raster.MOST_FACES
