"""Bends one person's mesh to their pose, and lights its vertices."""

import math
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, clamp, f32, i32, inlined, kernel
from uuct_sim.simulators.builtin import raster
from uuct_sim.simulators.builtin.light import GROUND_BOUNCE, Sunlight
from uuct_sim.simulators.builtin.people.figures import BONES_PER_VERTEX, Figures, Mesh
from uuct_sim.simulators.builtin.people.rotations import Vector, dot, length, plus, single, times, vector_at
from uuct_sim.simulators.builtin.vectors import every, lane, load, prefetch_all

LIGHT_STEPS = 1024  # light is fixed point, small enough that 5 samples of 3 corners sum within 16 bits
MATRIX = 12  # numbers for one bone, in three rows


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


@kernel
def skin(mesh: Mesh, bones: Array, floor: float) -> Array:
    """Linear blend skinning. Rows of x, y and z, then of the normal."""
    vertices = mesh.vertices
    prefetch_all(vertices)
    prefetch_all(mesh.faces)
    points = np.empty((6, len(vertices)), f32)
    for i in range(len(vertices)):
        vertex = vertices[i]
        place, normal, which, weights = vertex["place"], vertex["normal"], vertex["bones"], vertex["weights"]
        matrix = weights[0] * load(bones, MATRIX * which[0], MATRIX)
        for other in range(1, BONES_PER_VERTEX):
            matrix = matrix + weights[other] * load(bones, MATRIX * which[other], MATRIX)
        x, y, z, shift = every(matrix, 4, 0), every(matrix, 4, 1), every(matrix, 4, 2), every(matrix, 4, 3)
        moved, turned = (
            shift + x * place[0] + y * place[1] + z * place[2],
            x * normal[0] + y * normal[1] + z * normal[2],
        )
        for row in range(3):
            points[row, i], points[3 + row, i] = lane(moved, row), lane(turned, row)
    for i in range(len(vertices)):
        points[2, i] = max(points[2, i], f32(floor + 0.002))  # toes bend against the ground
        scale = f32(1) / math.sqrt(points[3, i] ** 2 + points[4, i] ** 2 + points[5, i] ** 2 + f32(1e-12))
        points[3, i], points[4, i], points[5, i] = (scale * points[3, i], scale * points[4, i], scale * points[5, i])
    return points


@inlined
def _unit(vector: Vector) -> Vector:
    return single(times(vector, 1 / (length(vector) + 1e-9)))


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
