"""One picture: ground and sky, then people's shadows, then scenery, then people, and last any fog."""

from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, f32
from uuct_sim.frame import id_type
from uuct_sim.geometry import Intrinsics, Pose
from uuct_sim.level import Level
from uuct_sim.scenario.cast import Person
from uuct_sim.scenario.places.layouts import GroundStyle, ground_style
from uuct_sim.simulators.builtin import shadows
from uuct_sim.simulators.builtin.ground import sky
from uuct_sim.simulators.builtin.ground.painter import GroundPainter
from uuct_sim.simulators.builtin.light import Sunlight, sunlight
from uuct_sim.simulators.builtin.people import drawing, extents
from uuct_sim.simulators.builtin.people.crowd_painter import Posed, Shade, cast_shadows, draw_people
from uuct_sim.simulators.builtin.people.figures import Figures, build_figures
from uuct_sim.simulators.builtin.people.gait import pose_people
from uuct_sim.simulators.builtin.raster import Picture, new_samples
from uuct_sim.simulators.builtin.scenery.assembly import build_scenery
from uuct_sim.simulators.builtin.scenery.layout import Scenery
from uuct_sim.simulators.builtin.scenery.painter import SceneryPainter


class Scene(NamedTuple):
    """What stays the same for a whole sequence. Renderers in different threads may share it."""

    ground: GroundStyle
    sunlight: Sunlight
    fog: float
    scenery: Scenery
    figures: Figures


class Rendering(NamedTuple):
    colour: Array  # blue, green, red, unused
    ids: Array
    depth: Array  # centimetres
    extents: Array  # as `Frame.extents`


def build_scene(level: Level, cast: list[Person], things: list[Array]) -> Scene:
    light = sunlight(level.light)
    scenery = build_scenery(things, light.direction, snowy=level.ground_kind == "snow")
    return Scene(
        ground_style(level), light, level.light.fog, scenery, build_figures(level.seed, cast, level.ground_kind)
    )


class Renderer:
    """Owns scratch memory and a cache of ground, so each thread needs its own. Pictures do not depend on them."""

    def __init__(self, scene: Scene, width: int, height: int, colour: bool = True) -> None:
        """Without `colour`, the colour means nothing, and the rest comes sooner."""
        self._scene, self._colour = scene, colour
        self._shape = height, width
        self._ground = GroundPainter(scene.ground, scene.sunlight, scene.scenery, width, height)
        self._scenery = SceneryPainter(scene.scenery, scene.sunlight) if len(scene.scenery.things) else None
        self._fog = sky.fog_weights(scene.fog) if scene.fog and colour else None
        self._shadow_map = shadows.new_shadow_map(width, height)
        self._samples = new_samples(*self._shadow_map.cover.shape)

    def render(self, camera: Pose, intrinsics: Intrinsics, walkers: Array) -> Rendering:
        """Walker n has id n + 1."""
        scene, figures, light = self._scene, self._scene.figures, self._scene.sunlight
        kinds = np.uint32, id_type(len(walkers)), np.uint16
        picture = Picture(*(np.empty(self._shape, kind) for kind in kinds))
        picture.ids.fill(0)
        projection, tallies = intrinsics.projection(camera), extents.new_tallies(len(walkers))
        self._ground.paint(projection, camera, picture, self._colour)

        # People are drawn with y left and z up, from the ground under the camera, where 32 bits are enough.
        x, y, z = camera.position
        from_local = np.array([[1, 0, 0, x], [0, -1, 0, y], [0, 0, -1, 0], [0, 0, 0, 1]])
        view = drawing.View((projection @ from_local).astype(np.float32), f32(intrinsics.fx), f32(-z), (x, -y))
        if z < 0:
            posed = Posed(figures, walkers, pose_people(walkers, complex(x, y), figures.joints, figures.manners))
            to_shadow = shadows.start(self._shadow_map, view.projection, light)
            if self._colour:
                cast_shadows(posed, view, light, self._shadow_map, to_shadow, self._samples, picture)
            if self._scenery:
                self._scenery.paint(projection, camera, intrinsics.fx, picture, self._colour)
            shade = Shade(light, scene.scenery, self._shadow_map, to_shadow)
            draw_people(posed, view, shade, self._samples, picture, tallies)
        if self._fog is not None:
            sky.add_fog(self._fog, light.heavens[0], picture.depth, picture.colour)
        colour = picture.colour.view(np.uint8).reshape(*self._shape, 4)
        return Rendering(colour, picture.ids, picture.depth, extents.to_extents(tallies))
