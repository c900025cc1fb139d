"""Draws one person: bends the mesh, lights it, and blends its samples into the picture."""

import math
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, clamp, f32, i32, i64, inlined, kernel, lean_kernel, u32, u64
from uuct_sim.frame import FARTHEST_DEPTH_CM
from uuct_sim.simulators.builtin import raster
from uuct_sim.simulators.builtin.lanes import TAG_BITS
from uuct_sim.simulators.builtin.light import GROUND_BOUNCE, Sunlight, blend, to_pixel
from uuct_sim.simulators.builtin.people.extents import widen
from uuct_sim.simulators.builtin.people.figures import Figures, Mesh
from uuct_sim.simulators.builtin.people.rotations import Vector, dot, length, plus, times, vector_at
from uuct_sim.simulators.builtin.people.wardrobe import ALBEDO_STEPS

LIGHT_STEPS = 1024  # light is fixed point, small enough that 5 samples of 3 corners sum within 16 bits
DEPTH_SLACK_CM = 3  # a pixel's outer samples may be this far behind the depth at its centre and still show


class View(NamedTuple):
    """The camera, which is straight above the origin."""

    projection: Array
    focal: float
    altitude: float
    origin: tuple[float, float]  # in the scenery's axes


@kernel
def mesh_of(figures: Figures, person: int, detail: int) -> Mesh:
    span, (vertices, faces, cells) = figures.spans[person, detail], figures.meshes
    return Mesh(vertices[span[0] : span[1]], faces[span[2] : span[3]], cells[span[2] : span[3]])


@inlined
def joint_place(figures: Figures, bones: Array, person: int, joint: int) -> Vector:
    matrix, (x, y, z) = bones[person, joint], vector_at(figures.joints[person], joint)
    return (
        raster.along_row(matrix, 0, x, y, z),
        raster.along_row(matrix, 1, x, y, z),
        raster.along_row(matrix, 2, x, y, z),
    )


@inlined
def depth_of(view: View, point: Vector) -> float:
    return raster.along_row(view.projection, 2, point[0], point[1], point[2])


@inlined
def _blended(bones: Array, vertex: np.void, row: int, column: int) -> float:
    which, weights = vertex["bones"], vertex["weights"]
    first, second, third = (bones[which[0], row, column], bones[which[1], row, column], bones[which[2], row, column])
    return weights[0] * first + weights[1] * second + weights[2] * third


@kernel
def skin(mesh: Mesh, bones: Array, floor: float) -> Array:
    """Linear blend skinning. Rows of x, y and z, then of the normal."""
    vertices = mesh.vertices
    points = np.empty((6, len(vertices)), f32)
    for i in range(len(vertices)):
        vertex = vertices[i]
        place, normal = vertex["place"], vertex["normal"]
        for row in range(3):
            x, y, z = (
                _blended(bones, vertex, row, 0),
                _blended(bones, vertex, row, 1),
                _blended(bones, vertex, row, 2),
            )
            points[row, i] = x * place[0] + y * place[1] + z * place[2] + _blended(bones, vertex, row, 3)
            points[3 + row, i] = x * normal[0] + y * normal[1] + z * normal[2]
    for i in range(len(vertices)):
        points[2, i] = max(points[2, i], f32(floor + 0.002))  # toes bend against the ground
        scale = f32(1) / math.sqrt(points[3, i] ** 2 + points[4, i] ** 2 + points[5, i] ** 2 + f32(1e-12))
        points[3, i], points[4, i], points[5, i] = (scale * points[3, i], scale * points[4, i], scale * points[5, i])
    return points


@inlined
def _unit(vector: Vector) -> Vector:
    x, y, z = times(vector, 1 / (length(vector) + 1e-9))
    return f32(x), f32(y), f32(z)


@kernel
def illuminate(points: Array, mesh: Mesh, sunshine: Array, light: Sunlight, view: View) -> Array:
    """For each vertex, four 16-bit fields: red, green and blue irradiance, and a white sheen."""
    to_sun = _unit(light.direction)
    to_camera = _unit((-points[0, 0], -points[1, 0], view.altitude - 1))
    halfway = _unit(plus(to_sun, to_camera))
    vertices, lights = mesh.vertices, np.empty(len(sunshine), np.int64)
    for i in range(len(sunshine)):
        normal, openness = (points[3, i], points[4, i], points[5, i]), vertices[i]["openness"]
        direct = sunshine[i] * max((dot(normal, to_sun) + f32(0.08)) * f32(1 / 1.08), f32(0))
        height = clamp(points[2, i], f32(0), f32(1))  # legs stand among other legs, and see less sky
        ambient = openness * (f32(0.6) + f32(0.4) * height * height * (f32(3) - f32(2) * height))
        upward = f32(0.5) + f32(0.5) * normal[2]
        gloss = max(dot(normal, halfway), f32(0)) ** 16
        rim = max(f32(1) - abs(dot(normal, to_camera)), f32(0)) ** 3
        packed = i32(f32(LIGHT_STEPS) * (f32(0.03) * direct * gloss + f32(0.02) * ambient * rim)) << 48
        for channel in range(3):
            from_sun = f32(light.sun[channel]) * direct * (f32(0.6) + f32(0.4) * openness)
            from_sky = f32(1.15 * light.sky[channel]) * upward
            from_ground = f32(GROUND_BOUNCE[channel] * light.on_ground[channel]) * (f32(1) - upward)
            packed |= i32(f32(LIGHT_STEPS) * (from_sun + (from_sky + from_ground) * ambient)) << 16 * channel
        lights[i] = packed
    return lights


@inlined
def _field(packed: int, which: int) -> float:
    return f32(i32(packed >> 16 * which & 0xFFFF))


@inlined
def _pixel(albedo: int, light: int, count: int) -> int:
    """The colour of `count` samples whose packed albedos and face lights have been summed."""
    per_sample = f32(1) / f32(i32(max(count, 1)))
    light_scale = per_sample * f32(1 / (3 * LIGHT_STEPS))
    scale, sheen = light_scale * per_sample * f32(1 / ALBEDO_STEPS), light_scale * _field(light, 3)
    red = scale * _field(albedo, 0) * _field(light, 0) + sheen
    green = scale * _field(albedo, 1) * _field(light, 1) + sheen
    blue = scale * _field(albedo, 2) * _field(light, 2) + sheen
    return to_pixel(red, green, blue)


@kernel
def _touched_pixels(samples: Array, patch: raster.Patch) -> Array:
    """The row and column of each pixel of the patch that has any sample."""
    places, count = np.empty((patch.height * patch.width + 1, 2), np.uint16), 0
    for row in range(patch.height):
        for column in range(patch.width):
            any_sample = 0
            for which in range(raster.SAMPLES):
                any_sample |= raster.sample_at(samples, patch, row, column, which)
            places[u64(count), 0], places[u64(count), 1] = row, column
            count += any_sample != 0  # kept by counting it, since a branch here could not be predicted
    return places[:count]


@inlined
def _behind_cm(depth: int) -> float:
    return f32(depth) if depth else f32(1e9)


@inlined
def _hidden_up_to(depth_cm: float, patch: raster.Patch) -> int:
    """The sample value up to which a sample lies behind a surface at this depth."""
    stored = (f32(100) / (depth_cm + f32(DEPTH_SLACK_CM)) - patch.offset) / patch.scale
    return i32(clamp(stored, f32(0), f32(raster.MOST_NEARNESS + 1))) << TAG_BITS


@kernel
def _colour_in(
    samples: Array,
    patch: raster.Patch,
    touched: Array,
    mesh: Mesh,
    lights: Array,
    palette: Array,
    picture: raster.Picture,
) -> None:
    """In short passes without branches, so that the processor works on many pixels at once."""
    faces, cells, count = mesh.faces, mesh.cells.reshape(-1), len(touched)
    face_lights = np.empty(len(faces), np.int64)
    for face in range(len(faces)):
        face_lights[face] = lights[faces[face, 0]] + lights[faces[face, 1]] + lights[faces[face, 2]]

    colours, limits = np.empty(count, np.uint32), np.empty(count, np.int32)
    for i in range(count):
        pixel = u64(patch.top + touched[i, 0]), u64(patch.left + touched[i, 1])
        colours[i], limits[i] = picture.colour[pixel], _hidden_up_to(_behind_cm(picture.depth[pixel]), patch)

    albedos, light_sums, shown_counts = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.int32)
    for i in range(count):
        albedo = light = shown_count = 0
        for which in range(raster.SAMPLES):
            sample = raster.sample_at(samples, patch, i64(touched[i, 0]), i64(touched[i, 1]), which)
            shown = (i64(limits[i]) - sample) >> 63  # all ones or none
            tag = u32(sample & raster.TAG_MASK)
            albedo += palette[cells[tag]] & shown
            light += face_lights[tag // u32(raster.CELLS)] & shown
            shown_count -= shown
        albedos[i], light_sums[i], shown_counts[i] = albedo, light, shown_count

    for i in range(count):
        own = _pixel(albedos[i], light_sums[i], shown_counts[i])
        colours[i] = blend(colours[i], own, u32(raster.coverage_weight(shown_counts[i])))
    for i in range(count):
        picture.colour[u64(patch.top + touched[i, 0]), u64(patch.left + touched[i, 1])] = colours[i]


@lean_kernel
def _claim(
    samples: Array, patch: raster.Patch, touched: Array, person_id: int, picture: raster.Picture, tallies: Array
) -> None:
    """Give the person the id and depth of each pixel at whose centre they are nearest, and count what hides them."""
    ids, depth, tally = picture.ids, picture.depth, tallies[person_id]
    for i in range(len(touched)):
        row, column = i64(touched[i, 0]), i64(touched[i, 1])
        centre = raster.sample_at(samples, patch, row, column, raster.CENTRE)
        if centre == 0:
            continue
        x, y = patch.left + column, patch.top + row
        pixel, own_cm = (u64(y), u64(x)), np.floor(f32(100) / raster.nearness_of(centre, patch) + f32(0.5))
        tally["inside"] += 1
        widen(tally["box"], x, y, x + 1, y + 1)
        if own_cm > _behind_cm(depth[pixel]):
            tally["screened"] += ids[pixel] == 0
        else:
            tallies[ids[pixel]]["shown"] -= 1
            tally["shown"] += 1
            ids[pixel], depth[pixel] = person_id, i32(own_cm) if own_cm <= FARTHEST_DEPTH_CM else 0


@kernel
def draw(
    screen: Array,
    mesh: Mesh,
    lights: Array,
    palette: Array,
    person_id: int,
    samples: Array,
    picture: raster.Picture,
    tallies: Array,
) -> None:
    patch = raster.rasterise(screen, screen[2], mesh.faces, picture.ids.shape, samples)
    touched = _touched_pixels(samples, patch)
    _colour_in(samples, patch, touched, mesh, lights, palette, picture)
    _claim(samples, patch, touched, person_id, picture, tallies)
