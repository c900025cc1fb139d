"""Solids as signed distances (negative inside), and triangle meshes made from them."""

from collections.abc import Callable, Sequence
from typing import Any

import fast_simplification
import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator
from skimage.measure import marching_cubes

from uuct_sim.compiled import Array

Points = Sequence[Array]  # x, y and z, as arrays that broadcast together
Triple = Sequence[float] | Array


def ramp(start: float, end: float, values: Array) -> Array:
    """`smoothstep` for arrays."""
    share = np.clip((values - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def fuse(first: Array, second: Array, softness: float) -> Array:
    """The union of two solids, with the crease between them filled in."""
    closeness = np.maximum(softness - np.abs(first - second), 0) / softness
    return np.minimum(first, second) - closeness**2 * softness / 4


def blob(points: Points, centre: Triple, radii: Triple, squareness: float = 2) -> Array:
    """An ellipsoid, or a rounded box as `squareness` grows."""
    powers: Any = sum(np.abs((points[axis] - centre[axis]) / radii[axis]) ** squareness for axis in range(3))
    return (powers ** (1 / squareness) - 1) * min(radii)


def tube(points: Points, start: Triple, end: Triple, radii: ArrayLike) -> Array:
    """A limb whose radius goes through `radii` from start to end."""
    way, offsets = np.subtract(end, start), [points[axis] - start[axis] for axis in range(3)]
    along = np.clip(sum(offsets[axis] * way[axis] for axis in range(3)) / (way @ way), 0, 1)
    distance = np.sqrt(sum((offsets[axis] - along * way[axis]) ** 2 for axis in range(3)))
    radii = np.asarray(radii)
    return distance - np.interp(along, np.linspace(0, 1, len(radii)), radii)


def loft(points: Points, sections: Array) -> Array:
    """A stack of squarish ellipses. Each section is z, half width, front x, back x."""
    x, y, z = points
    bottom, top = sections[0, 0], sections[-1, 0]
    outline = PchipInterpolator(sections[:, 0], sections[:, 1:])(np.clip(z, bottom, top))
    half_width, front, back = np.moveaxis(outline, -1, 0)
    radius = (np.abs(y / half_width) ** 2.4 + np.abs((2 * x - front - back) / (front - back)) ** 2.4) ** (1 / 2.4)
    return np.maximum((radius - 1) * (front - back) / 2, np.maximum(bottom - z, z - top))


def simplify(vertices: Array, faces: Array, most_faces: int) -> tuple[Array, Array]:
    if len(faces) <= most_faces:
        return vertices, faces
    return fast_simplification.simplify(vertices.astype(float), faces, target_count=most_faces)


def surface(
    solid: Callable[[Points], Array], low: Triple, high: Triple, step: float, most_faces: int
) -> tuple[Array, Array]:
    """Vertices and faces, wound anticlockwise from outside, of a solid that lies between `low` and `high`."""
    grid = np.ix_(*(np.arange(start, end, step) for start, end in zip(low, high, strict=True)))
    vertices, faces, *_ = marching_cubes(solid(grid), 0)
    return simplify(vertices * step + low, faces, most_faces)


def face_areas(vertices: Array, faces: Array) -> Array:
    """Each face's outward normal times its area."""
    corners = vertices[faces]
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def vertex_normals(vertices: Array, faces: Array) -> Array:
    areas = np.repeat(face_areas(vertices, faces), 3, axis=0)
    sums = np.column_stack([np.bincount(faces.ravel(), areas[:, axis], len(vertices)) for axis in range(3)])
    return sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-12)
