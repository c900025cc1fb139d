"""Projects and lights the scenery that is in view, as a list of triangles on the screen.

Triangles are described by planes over the screen in homogeneous form (Olano and Greer, 1997), so one that
reaches behind the camera needs no clipping.
"""

import math
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, clamp, f32, i64, inlined, kernel, lean_kernel, smoothstep
from uuct_sim.simulators.builtin import raster
from uuct_sim.simulators.builtin.light import GROUND_BOUNCE, Sunlight, to_pixel
from uuct_sim.simulators.builtin.people.rotations import Vector, cross, dot, minus, plus, times
from uuct_sim.simulators.builtin.scenery.layout import Scenery
from uuct_sim.simulators.builtin.scenery.plants import LEAF_SIZE
from uuct_sim.simulators.builtin.scenery.shade import store_in_sun, take_sun

# Far crowns have fewer, larger leaves of the same total area (Cook and others, 2007), so they cannot shimmer.
# The last of those kept shrink to nothing, so none pops in or out.
SMALLEST_LEAF_PIXELS = 6.5
FADING_LEAVES = 0.15
FEWEST_LEAVES = 60
LEAF_SLACK = 0.3  # metres towards the sun from which a leaf looks for shadow; light filters that far in
LAMPLIGHT = (0.5, 0.33, 0.14)

TRIANGLE = np.dtype(
    [
        # Each plane is its value at the box's top left corner, and its slopes to the right and down.
        ("u", np.float32, 3),  # a point is inside where u >= 0, v >= 0 and u + v <= nearness
        ("v", np.float32, 3),
        ("nearness", np.float32, 3),  # 1 / depth
        ("box", np.int16, 4),  # left, top, right, bottom
    ],
    align=True,
)
SURFACE = np.dtype(
    [
        ("lit", np.int64),  # display blue, green and red, as 16-bit fields that can be summed
        ("shaded", np.int64),
        ("normal", np.float32, 3),
        ("grain", np.uint8),
        ("solid", np.bool_),  # or else a leaf, which is lit as a whole and not pixel by pixel
    ],
    align=True,
)


class Viewpoint(NamedTuple):
    projection: Array  # from the scenery's axes
    rays: Array  # from a pixel's (column, row, 1) to the step that goes one metre deeper
    place: Vector
    focal: float
    shape: tuple[int, int]


class Triangles(NamedTuple):
    """Entry 0 is not used, so that 0 can mean no triangle."""

    shapes: Array
    surfaces: Array


@inlined
def _centre(thing: np.void) -> Vector:
    return thing["place"][0], thing["place"][1], thing["middle"]


@inlined
def _leaf_share(thing: np.void, view: Viewpoint) -> float:
    """By distance, not by depth, so that turning the camera changes no leaf."""
    way = minus(_centre(thing), view.place)
    share = (LEAF_SIZE * thing["scale"] * view.focal / SMALLEST_LEAF_PIXELS) ** 2 / dot(way, way)
    return min(max(share, FEWEST_LEAVES / max(thing["faces"][2] - thing["faces"][1], 1)), 1.0)


@kernel
def find_in_view(scenery: Scenery, view: Viewpoint) -> tuple[Array, int]:
    """The things that reach into the view, and the most triangles that they can give."""
    found, count, most = np.empty(len(scenery.things), np.int64), 0, 1
    for index in range(len(scenery.things)):
        thing = scenery.things[index]
        if raster.touches_view(view.projection, view.shape, _centre(thing), thing["radius"]):
            first, first_leaf, end = thing["faces"]
            found[count], count = index, count + 1
            most += first_leaf - first + math.ceil(_leaf_share(thing, view) * (end - first_leaf))
    return found[:count], most


@inlined
def _vector(values: Array) -> Vector:
    return float(values[0]), float(values[1]), float(values[2])


@inlined
def _turned(thing: np.void, vector: Vector) -> Vector:
    cos, sin = thing["facing"][0], thing["facing"][1]
    return cos * vector[0] - sin * vector[1], sin * vector[0] + cos * vector[1], vector[2]


@inlined
def _in_world(thing: np.void, point: Vector) -> Vector:
    return plus(times(_turned(thing, point), thing["scale"]), (thing["place"][0], thing["place"][1], 0.0))


@inlined
def _projected(view: Viewpoint, point: Vector) -> Vector:
    x, y, z = point
    matrix = view.projection
    return (
        raster.along_row(matrix, 0, x, y, z),
        raster.along_row(matrix, 1, x, y, z),
        raster.along_row(matrix, 2, x, y, z),
    )


@inlined
def _store_plane(plane: Array, slopes: Vector, left: int, top: int) -> None:
    plane[0], plane[1], plane[2] = slopes[0] * left + slopes[1] * top + slopes[2], slopes[0], slopes[1]


@inlined
def _set_up(shape: np.void, a: Vector, b: Vector, c: Vector, size: tuple[int, int], two_sided: bool) -> bool:
    """From corners given as (column x depth, row x depth, depth). Returns whether any of it may be seen."""
    volume = dot(a, cross(b, c))  # negative for a face that is turned to the camera
    if (abs(volume) if two_sided else -volume) < 1e-9 or max(a[2], b[2], c[2]) < raster.NEAR_PLANE:
        return False
    left, top, right, bottom = 0, 0, size[1], size[0]
    if min(a[2], b[2], c[2]) > raster.NEAR_PLANE:
        to_a, to_b, to_c = 1 / a[2], 1 / b[2], 1 / c[2]
        columns, rows = (a[0] * to_a, b[0] * to_b, c[0] * to_c), (a[1] * to_a, b[1] * to_b, c[1] * to_c)
        # No sample lies within a tenth of its pixel's edge.
        left, right = max(int(min(columns) + 0.09), 0), min(int(max(columns) + 0.91), right)
        top, bottom = max(int(min(rows) + 0.09), 0), min(int(max(rows) + 0.91), bottom)
        if left >= right or top >= bottom:
            return False
    u, v = times(cross(c, a), 1 / volume), times(cross(a, b), 1 / volume)
    _store_plane(shape["u"], u, left, top)
    _store_plane(shape["v"], v, left, top)
    _store_plane(shape["nearness"], plus(plus(u, v), times(cross(b, c), 1 / volume)), left, top)
    shape["box"][0], shape["box"][1], shape["box"][2], shape["box"][3] = left, top, right, bottom
    return True


@inlined
def _radiance(face: np.void, thing: np.void, light: Sunlight, channel: int, direct: float) -> float:
    upward = 0.5 + 0.5 * face["normal"][2]
    ambient = 1.1 * light.sky[channel] * upward + GROUND_BOUNCE[channel] * light.on_ground[channel] * (1 - upward)
    albedo = face["colour"][channel] * (thing["colour"][channel] if face["tinted"] else f32(1))
    return albedo * (ambient + light.sun[channel] * direct) + face["glows"] * light.lamps * LAMPLIGHT[channel]


@inlined
def _colour(face: np.void, thing: np.void, light: Sunlight, direct: float) -> int:
    red, green = _radiance(face, thing, light, 0, direct), _radiance(face, thing, light, 1, direct)
    pixel = i64(to_pixel(red, green, _radiance(face, thing, light, 2, direct)))
    return pixel & 255 | (pixel & 0xFF00) << 8 | (pixel & 0xFF0000) << 16


@lean_kernel
def _list_solids(thing: np.void, faces: Array, view: Viewpoint, light: Sunlight, out: Triangles, count: int) -> int:
    for index in range(thing["faces"][0], thing["faces"][1]):
        face = faces[index]
        normal, first = _turned(thing, _vector(face["normal"])), _in_world(thing, _vector(face["corners"][0]))
        if dot(normal, minus(view.place, first)) <= 0:
            continue
        b, c = _in_world(thing, _vector(face["corners"][1])), _in_world(thing, _vector(face["corners"][2]))
        if _set_up(
            out.shapes[count], _projected(view, first), _projected(view, b), _projected(view, c), view.shape, False
        ):
            surface = out.surfaces[count]
            surface["lit"] = _colour(face, thing, light, max(dot(normal, light.direction), 0.0))
            surface["shaded"], surface["grain"] = _colour(face, thing, light, 0.0), face["grain"]
            surface["normal"][0], surface["normal"][1], surface["normal"][2] = normal
            surface["solid"], count = True, count + 1
    return count


@inlined
def _middle_of(face: np.void) -> Vector:
    corners = face["corners"]
    return times(plus(plus(_vector(corners[0]), _vector(corners[1])), _vector(corners[2])), 1 / 3)


@kernel
def _list_leaves(thing: np.void, scenery: Scenery, view: Viewpoint, light: Sunlight, out: Triangles, count: int) -> int:
    share, faces, shapes, surfaces = _leaf_share(thing, view), scenery.faces, out.shapes, out.surfaces
    first, kept = thing["faces"][1], share * (thing["faces"][2] - thing["faces"][1])
    listed, points, seen = np.empty(int(kept), np.int64), np.empty((3, int(kept) + 1), f32), 0
    for number in range(int(kept)):
        face = faces[first + number]
        middle = _middle_of(face)
        size = smoothstep(kept, kept * (1 - FADING_LEAVES), number + 1.0) / math.sqrt(share)
        a = _in_world(thing, plus(middle, times(minus(_vector(face["corners"][0]), middle), size)))
        b = _in_world(thing, plus(middle, times(minus(_vector(face["corners"][1]), middle), size)))
        c = _in_world(thing, plus(middle, times(minus(_vector(face["corners"][2]), middle), size)))
        if _set_up(
            shapes[count + seen], _projected(view, a), _projected(view, b), _projected(view, c), view.shape, True
        ):
            store_in_sun(
                scenery.sun_axes, plus(_in_world(thing, middle), times(light.direction, LEAF_SLACK)), points, seen
            )
            listed[seen], seen = first + number, seen + 1

    sunshine = np.ones(seen, f32)
    take_sun(scenery, points, sunshine)
    for number in range(seen):
        face, surface = faces[listed[number]], surfaces[count + number]
        facing = clamp(0.7 * dot(_turned(thing, _vector(face["normal"])), light.direction) + 0.3, 0.1, 1.0)
        direct = (0.12 + 0.88 * sunshine[number]) * facing  # some sun comes through the leaves
        surface["lit"] = surface["shaded"] = _colour(face, thing, light, direct)
        surface["grain"], surface["solid"] = 0, False
    return count + seen


@kernel
def list_triangles(scenery: Scenery, in_view: Array, view: Viewpoint, light: Sunlight, out: Triangles) -> int:
    """Returns the end of the list."""
    count = 1
    for index in in_view:
        thing = scenery.things[index]
        count = _list_solids(thing, scenery.faces, view, light, out, count)
        if thing["faces"][2] > thing["faces"][1]:
            count = _list_leaves(thing, scenery, view, light, out, count)
    return count
