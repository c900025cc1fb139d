"""One picture: ground and sky, then shadows, then people from far to near."""

import math
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, f32, kernel
from uuct_sim.frame import id_type
from uuct_sim.geometry import Intrinsics, Pose
from uuct_sim.level import Level
from uuct_sim.scenario.cast import Person
from uuct_sim.simulators.builtin import shadows
from uuct_sim.simulators.builtin.ground.layouts import GroundStyle, ground_style
from uuct_sim.simulators.builtin.ground.painter import GroundPainter
from uuct_sim.simulators.builtin.light import Sunlight, sunlight
from uuct_sim.simulators.builtin.people import drawing, skeleton
from uuct_sim.simulators.builtin.people.figures import DETAIL_LIMITS, Figures, build_figures
from uuct_sim.simulators.builtin.people.gait import pose_people
from uuct_sim.simulators.builtin.raster import Picture, new_samples

BODY_RADIUS = 0.75  # statures; a sphere this large around the pelvis holds a person in any pose
SHADOW_DETAIL = 0.6  # a shadow is cast by the mesh that would be drawn at this share of the person's size


class Scene(NamedTuple):
    """What stays the same for a whole sequence. Renderers in different threads may share it."""

    ground: GroundStyle
    sunlight: Sunlight
    figures: Figures


def build_scene(level: Level, cast: list[Person]) -> Scene:
    return Scene(ground_style(level), sunlight(level.light), build_figures(level.seed, cast))


class Renderer:
    """Owns scratch memory and a cache of ground, so each thread needs its own. Pictures do not depend on them."""

    def __init__(self, scene: Scene, width: int, height: int, colour: bool = True) -> None:
        """Without `colour`, only ids and depth mean anything, and they come sooner."""
        self._scene, self._colour = scene, colour
        self._shape = height, width
        self._ground = GroundPainter(scene.ground, scene.sunlight, width, height)
        self._shadow_map = shadows.new_shadow_map(width, height)
        self._samples = new_samples(*self._shadow_map.cover.shape)

    def render(self, camera: Pose, intrinsics: Intrinsics, walkers: Array) -> tuple[Array, Array, Array]:
        """Colour (blue, green, red, unused), person ids, and depth in centimetres. Walker n has id n + 1."""
        scene = self._scene
        kinds = np.uint32, id_type(len(walkers)), np.uint16
        picture = Picture(*(np.empty(self._shape, kind) for kind in kinds))
        picture.ids.fill(0)
        projection = intrinsics.projection(camera)
        self._ground.paint(projection, camera, picture, self._colour)

        # People are drawn with y left and z up, from the ground under the camera, where 32 bits are enough.
        x, y, z = camera.position
        from_local = np.array([[1, 0, 0, x], [0, -1, 0, y], [0, 0, -1, 0], [0, 0, 0, 1]])
        view = drawing.View((projection @ from_local).astype(np.float32), f32(intrinsics.fx), f32(-z))
        if z < 0:
            bones = pose_people(walkers, complex(x, y), scene.figures.joints, scene.figures.manners)
            _draw_people(
                scene.figures,
                walkers,
                bones,
                view,
                scene.sunlight,
                self._shadow_map,
                self._samples,
                picture,
                self._colour,
            )
        colour = picture.colour.view(np.uint8).reshape(*self._shape, 4)
        return colour, picture.ids, picture.depth


@kernel
def _touches_view(projection: Array, shape: tuple[int, int], centre: drawing.Vector, radius: float) -> bool:
    """Whether a sphere reaches inside all four side planes of the view."""
    for axis in range(2):
        for sign, edge in ((1, 0), (-1, shape[1 - axis])):
            a = sign * (projection[axis, 0] - edge * projection[2, 0])
            b = sign * (projection[axis, 1] - edge * projection[2, 1])
            c = sign * (projection[axis, 2] - edge * projection[2, 2])
            d = sign * (projection[axis, 3] - edge * projection[2, 3])
            if a * centre[0] + b * centre[1] + c * centre[2] + d < -radius * math.sqrt(a * a + b * b + c * c):
                return False
    return True


@kernel
def _detail(pixels_tall: float) -> int:
    detail = 0
    for limit in DETAIL_LIMITS:
        detail += pixels_tall < limit
    return detail


@kernel
def _draw_people(
    figures: Figures,
    walkers: Array,
    bones: Array,
    view: drawing.View,
    light: Sunlight,
    shadow_map: shadows.ShadowMap,
    samples: Array,
    picture: Picture,
    shadowed: bool,
) -> None:
    shape, count = picture.colour.shape, len(walkers)
    depths, sizes = np.empty(count), np.empty(count)
    in_view, casting = np.zeros(count, np.bool_), np.zeros(count, np.bool_)
    for person in range(count):
        stature = walkers[person]["stature"]
        pelvis = drawing.joint_place(figures, bones, person, skeleton.PELVIS)
        depths[person] = drawing.depth_of(view, pelvis)
        sizes[person] = stature * view.focal / max(depths[person], 0.1)
        if pelvis[2] > -BODY_RADIUS * stature:  # people posed from outside may be under the ground
            reach = BODY_RADIUS * stature + (pelvis[2] + 0.5 * stature) / light.direction[2]
            in_view[person] = _touches_view(view.projection, shape, pelvis, BODY_RADIUS * stature)
            casting[person] = shadowed and _touches_view(view.projection, shape, pelvis, reach)

    to_shadow = shadows.start(shadow_map, view.projection, light)
    patches = np.zeros((count, 4), np.int64)
    for person in range(count):
        if casting[person]:
            mesh = drawing.mesh_of(figures, person, _detail(SHADOW_DETAIL * sizes[person]))
            points = drawing.skin(mesh, bones[person], walkers[person]["lift"])
            shadows.cast(shadow_map, points, mesh.faces, to_shadow, samples, patches[person])
    shadows.shade_ground(shadow_map, patches, light, picture.colour)
    for person in range(count):
        if casting[person]:
            for joint, radius, strength in shadows.CONTACTS:
                place = drawing.joint_place(figures, bones, person, joint)
                shadows.darken_under(place, radius, strength, view.projection, picture.colour)

    for person in np.argsort(-depths):
        if in_view[person]:
            mesh = drawing.mesh_of(figures, person, _detail(sizes[person]))
            points = drawing.skin(mesh, bones[person], walkers[person]["lift"])
            # Seen at a low angle, one pixel of the shadow map covers much ground, and so much height.
            ground_per_pixel = depths[person] ** 2 / (view.focal * view.altitude)
            sunshine = shadows.sunshine(shadow_map, points, to_shadow, 0.05 + 1.2 * ground_per_pixel)
            lights = drawing.illuminate(points, mesh, sunshine, light, view)
            drawing.draw(points, mesh, lights, figures.palettes[person], person + 1, view, samples, picture)
