"""Projects the scenery that is in view, a batch of faces at a time, into a list of triangles on the screen.

Triangles are described by planes over the screen in homogeneous form (Olano and Greer, 1997), so one that
reaches behind the camera needs no clipping.
"""

import math
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, clamp, f32, i32, inlined, kernel, lean_kernel, lerp, smoothstep, u64
from uuct_sim.simulators.builtin.light import Sunlight
from uuct_sim.simulators.builtin.people.rotations import Vector, cross, dot, minus, plus, times, vector_at
from uuct_sim.simulators.builtin.raster import EDGE, NEAR_PLANE, SAMPLE_MARGIN, along_row, touches_view
from uuct_sim.simulators.builtin.scenery.layout import BATCH, Scenery, corner_of, in_model
from uuct_sim.simulators.builtin.scenery.lighting import LIT_FACES, light_leaves, light_solids, pixel_of, sunshine_on
from uuct_sim.simulators.builtin.scenery.plants import LEAF_REACH, LEAF_SIZE

# Far crowns have fewer, larger leaves of the same total area (Cook and others, 2007), so they cannot shimmer.
# The last of those kept shrink to nothing, so none pops in or out.
SMALLEST_LEAF_PIXELS = 6.5
FADING_LEAVES = 0.15
FEWEST_LEAVES = 60

PROJECTED_FACES = np.dtype(
    [
        ("size", np.float64, BATCH),  # 1 is as modelled
        ("corners", f32, (3, 3, BATCH)),
        ("planes", f32, (4, 3, BATCH)),  # as in `blocks.TRIANGLE`
        ("box", i32, (4, BATCH)),
        ("seen", i32, BATCH),
        ("kept", u64, BATCH),  # the numbers of those that are seen
    ]
)
Transform = tuple[Vector, Vector, Vector, Vector]  # the rows of a matrix, and a shift


class Viewpoint(NamedTuple):
    projection: Array  # from the scenery's axes
    rays: Array  # from a pixel's (column, row, 1) to the step that goes one metre deeper
    place: Vector
    focal: float
    shape: tuple[int, int]


class Scratch(NamedTuple):
    projected: Array  # one of PROJECTED_FACES
    lit: Array  # one of LIT_FACES


def new_scratch() -> Scratch:
    return Scratch(np.zeros(1, PROJECTED_FACES), np.zeros(1, LIT_FACES))


@inlined
def _centre(thing: np.void) -> Vector:
    return thing["place"][0], thing["place"][1], thing["middle"]


@inlined
def _leaf_share(thing: np.void, view: Viewpoint) -> float:
    """By distance, not by depth, so that turning the camera changes no leaf."""
    way = minus(_centre(thing), view.place)
    share = (LEAF_SIZE * thing["scale"] * view.focal / SMALLEST_LEAF_PIXELS) ** 2 / dot(way, way)
    return min(max(share, FEWEST_LEAVES / max(thing["leaves"], 1)), 1.0)


@inlined
def _leaf_batches(thing: np.void, share: float) -> int:
    return math.ceil(share * thing["leaves"] / BATCH)


@kernel
def find_in_view(scenery: Scenery, view: Viewpoint) -> tuple[Array, int]:
    """The things that reach into the view, and the most triangles that they can give."""
    found, count, batches = np.empty(len(scenery.things), np.int64), 0, 0
    for index in range(len(scenery.things)):
        thing = scenery.things[index]
        share = _leaf_share(thing, view)
        grown_leaf = LEAF_REACH * thing["scale"] / math.sqrt(share)
        if touches_view(view.projection, view.shape, _centre(thing), thing["radius"] + grown_leaf):
            found[count], count = index, count + 1
            batches += thing["batches"][1] - thing["batches"][0] + _leaf_batches(thing, share)
    return found[:count], batches * BATCH


@inlined
def _to_screen(thing: np.void, projection: Array) -> Transform:
    """From a point of its model to (column x depth, row x depth, depth)."""
    x, y, scale = thing["place"][0], thing["place"][1], thing["scale"]
    return (
        times(in_model(thing, vector_at(projection, 0)), scale),
        times(in_model(thing, vector_at(projection, 1)), scale),
        times(in_model(thing, vector_at(projection, 2)), scale),
        (along_row(projection, 0, x, y, 0.0), along_row(projection, 1, x, y, 0.0), along_row(projection, 2, x, y, 0.0)),
    )


@lean_kernel
def _resize(faces: np.void, out: np.void) -> None:
    """Each about its own middle."""
    for axis in range(3):
        for i in range(BATCH):
            corners = faces["corners"][0, axis, i], faces["corners"][1, axis, i], faces["corners"][2, axis, i]
            middle = (corners[0] + corners[1] + corners[2]) / 3
            for corner in range(3):
                out["corners"][corner, axis, i] = lerp(middle, corners[corner], out["size"][i])


@inlined
def _projected(to_screen: Transform, corner: Vector) -> Vector:
    point = corner[0], corner[1], max(corner[2], 0.0)  # a grown leaf would show through the ground
    return plus((dot(to_screen[0], point), dot(to_screen[1], point), dot(to_screen[2], point)), to_screen[3])


@inlined
def _span(a: Vector, b: Vector, c: Vector, axis: int, pixels: int) -> tuple[int, int]:
    """The first column or row that has a sample between the corners, and the end of those."""
    places = a[axis] * _nearness(a), b[axis] * _nearness(b), c[axis] * _nearness(c)
    first, end = (
        clamp(min(places) + SAMPLE_MARGIN, 0.0, float(pixels)),
        clamp(max(places) + 1 - SAMPLE_MARGIN, 0.0, float(pixels)),
    )
    return (i32(first), i32(end)) if min(a[2], b[2], c[2]) > NEAR_PLANE else (i32(0), i32(pixels))


@inlined
def _nearness(corner: Vector) -> float:
    return 1 / max(corner[2], NEAR_PLANE)


@inlined
def _store_plane(out: np.void, which: int, face: int, slopes: Vector, left: int, top: int) -> None:
    out["planes"][which, 0, face] = slopes[0] * left + slopes[1] * top + slopes[2]
    out["planes"][which, 1, face], out["planes"][which, 2, face] = slopes[0], slopes[1]


@lean_kernel
def _project(faces: np.void, to_screen: Transform, shape: tuple[int, int], two_sided: bool, out: np.void) -> None:
    _resize(faces, out)
    for i in range(BATCH):
        a, b = _projected(to_screen, corner_of(out, 0, i)), _projected(to_screen, corner_of(out, 1, i))
        c = _projected(to_screen, corner_of(out, 2, i))
        (left, right), (top, bottom) = _span(a, b, c, 0, shape[1]), _span(a, b, c, 1, shape[0])
        out["box"][0, i], out["box"][1, i], out["box"][2, i], out["box"][3, i] = left, top, right, bottom

        normal = cross(minus(b, a), minus(c, a))
        volume = dot(a, normal)  # negative for a face that is turned to the camera
        is_facing = (abs(volume) if two_sided else -volume) > 1e-9
        out["seen"][i] = is_facing & (max(a[2], b[2], c[2]) >= NEAR_PLANE) & (left < right) & (top < bottom)
        scale, overlap = 1 / (volume if is_facing else 1.0), times(normal, EDGE)
        _store_plane(out, 0, i, times(plus(cross(a, b), overlap), scale), left, top)
        _store_plane(out, 1, i, times(plus(cross(b, c), overlap), scale), left, top)
        _store_plane(out, 2, i, times(plus(cross(c, a), overlap), scale), left, top)
        _store_plane(out, 3, i, times(normal, scale), left, top)


@lean_kernel
def _append(projected: np.void, lit: np.void, triangles: Array, count: int) -> int:
    """Add the faces that are seen. Returns the new count."""
    seen = 0
    for face in range(BATCH):
        projected["kept"][u64(seen)] = face  # kept by counting it, since a branch here could not be predicted
        seen += projected["seen"][face]
    for i in range(seen):
        face, triangle = projected["kept"][i], triangles[u64(count + i)]
        for which in range(4):
            triangle["box"][which] = projected["box"][which, face]
            for part in range(3):
                triangle["planes"][which, part] = projected["planes"][which, part, face]
        triangle["surface"], triangle["lit"] = lit["surface"][face], pixel_of(lit["lit"], face)
        triangle["shaded"] = pixel_of(lit["shaded"], face) if triangle["surface"] else triangle["lit"]
    return count + seen


@kernel
def list_triangles(
    scenery: Scenery, in_view: Array, view: Viewpoint, light: Sunlight, scratch: Scratch, triangles: Array
) -> int:
    """Returns how many there are."""
    projected, lit, count = scratch.projected[0], scratch.lit[0], 0
    for index in in_view:
        thing = scenery.things[index]
        to_screen, (first, first_leaves) = _to_screen(thing, view.projection), thing["batches"]
        projected["size"].fill(1)
        for number in range(first, first_leaves):
            _project(scenery.batches[number], to_screen, view.shape, False, projected)
            light_solids(scenery.batches[number], thing, light, lit)
            count = _append(projected, lit, triangles, count)
        if not thing["leaves"]:
            continue

        share = _leaf_share(thing, view)
        kept, crown = (
            share * thing["leaves"],
            scenery.batches[first_leaves : first_leaves + _leaf_batches(thing, share)],
        )
        sunshine = sunshine_on(crown, thing, scenery)
        for number in range(len(crown)):
            for i in range(BATCH):
                fading = smoothstep(kept, kept * (1 - FADING_LEAVES), number * BATCH + i + 1.0)
                projected["size"][i] = fading / math.sqrt(share)
            _project(crown[number], to_screen, view.shape, True, projected)
            light_leaves(crown[number], sunshine[number * BATCH :], thing, light, lit)
            count = _append(projected, lit, triangles, count)
    return count
