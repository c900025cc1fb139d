"""Builds a model out of triangles. Metres; x is the way that the thing faces, y is left and z is up."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull

from uuct_sim.compiled import Array
from uuct_sim.simulators.builtin.scenery.grain import Grain

FACE = np.dtype(
    [
        ("corners", np.float32, (3, 3)),
        ("normal", np.float32, 3),  # for lighting; a leaf's points out of its crown
        ("colour", np.float32, 3),  # linear albedo
        ("grain", np.uint8),
        ("tinted", np.uint8),
        ("glows", np.uint8),
    ],
    align=True,
)


class Paint(NamedTuple):
    colour: tuple[float, float, float]
    grain: Grain = Grain.PLAIN
    tinted: bool = False  # multiplied by the colour of each thing that has this model
    glows: bool = False  # after sunset

    def times(self, gain: float) -> "Paint":
        red, green, blue = self.colour
        return self._replace(colour=(gain * red, gain * green, gain * blue))


OWN = Paint((1, 1, 1), tinted=True)
IRON, STEEL, BLACK = Paint((0.035, 0.038, 0.04)), Paint((0.3, 0.31, 0.32)), Paint((0.012, 0.012, 0.013))
WHITE, CONCRETE = Paint((0.54, 0.53, 0.5)), Paint((0.3, 0.29, 0.27), Grain.PLASTER)
WOOD, GLASS = Paint((0.2, 0.11, 0.055), Grain.PLASTER), Paint((0.03, 0.045, 0.062))
SNOW = Paint((0.5, 0.53, 0.58), Grain.PLASTER)


def unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)


def normals_of(corners: Array) -> Array:
    return unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))


def ring(radius: float, z: float, sides: int, x: float = 0, y: float = 0) -> Array:
    angles = math.tau * (np.arange(sides) + 0.5) / sides
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles), np.full(sides, z)])


def faces_of(corners: Array, paint: Paint) -> Array:
    faces = np.zeros(len(corners), FACE)
    faces["corners"], faces["normal"], faces["colour"] = corners, normals_of(corners), paint.colour
    faces["grain"], faces["tinted"], faces["glows"] = paint.grain, paint.tinted, paint.glows
    return faces


def _hull(points: Array) -> Array:
    """Wound anticlockwise from outside."""
    hull = ConvexHull(points)
    corners = points[hull.simplices]
    inward = (normals_of(corners) * hull.equations[:, :3]).sum(axis=1) < 0
    corners[inward] = corners[inward, ::-1]
    return corners


_CUBE = _hull(np.array(list(product((0.0, 1.0), repeat=3))))


class Sketch:
    """`leaves` are seen from both sides, and thin out with distance, so they must be in random order."""

    def __init__(self) -> None:
        self._parts: list[Array] = []
        self.leaves = np.zeros(0, FACE)

    @property
    def faces(self) -> Array:
        return np.concatenate([np.zeros(0, FACE), *self._parts], dtype=FACE)

    def panel(self, outline: ArrayLike, paint: Paint) -> None:
        """A convex polygon, seen from the side on which its outline runs anticlockwise."""
        points = np.asarray(outline, float)
        self._parts.append(faces_of(points[[(0, n, n + 1) for n in range(1, len(points) - 1)]], paint))

    def sheet(self, outline: ArrayLike, paint: Paint) -> None:
        """A convex polygon, seen from both sides."""
        self.panel(outline, paint)
        self.panel(np.asarray(outline)[::-1], paint)

    def pane(self, x: float, ys: tuple[float, float], zs: tuple[float, float], paint: Paint) -> None:
        """An upright rectangle that faces forward."""
        self.panel([(x, ys[0], zs[0]), (x, ys[1], zs[0]), (x, ys[1], zs[1]), (x, ys[0], zs[1])], paint)

    def box(self, low: ArrayLike, high: ArrayLike, paint: Paint, top: Paint | None = None) -> None:
        self._solid(np.minimum(low, high) + _CUBE * np.abs(np.subtract(high, low)), paint, top)

    def hull(self, points: ArrayLike, paint: Paint, top: Paint | None = None) -> None:
        """The smallest convex solid around the points. `top` is for the faces that look up."""
        self._solid(_hull(np.asarray(points, float)), paint, top)

    def pole(
        self, start: ArrayLike, end: ArrayLike, radius: float, paint: Paint, tip: float = 0, sides: int = 6
    ) -> None:
        way = unit(np.subtract(end, start, dtype=float))
        across = unit(np.cross(way, (0.31, 0.53, 0.17)))
        circle = ring(1, 0, sides)[:, :2] @ [across, np.cross(way, across)]
        self.hull(np.vstack([np.add(start, radius * circle), np.add(end, (tip or radius) * circle)]), paint)

    def add(self, other: "Sketch", degrees: float = 0, shift: ArrayLike = (0, 0, 0)) -> None:
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        faces, turn = other.faces, np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        faces["corners"], faces["normal"] = faces["corners"] @ turn + np.asarray(shift), faces["normal"] @ turn
        self._parts.append(faces)

    def _solid(self, corners: Array, paint: Paint, top: Paint | None) -> None:
        corners = corners[corners[:, :, 2].max(axis=1) > 1e-6]  # nobody sees what lies on the ground
        looks_up = normals_of(corners)[:, 2] > 0.72
        self._parts += [faces_of(corners[~looks_up], paint), faces_of(corners[looks_up], top or paint)]
