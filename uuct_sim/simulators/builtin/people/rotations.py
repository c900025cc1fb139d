"""Vectors and unit quaternions as tuples, which kernels keep in registers."""

import math

from uuct_sim.compiled import Array, f32, inlined, kernel

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]  # w, x, y, z
DOWN = (0.0, 0.0, -1.0)


@inlined
def vector_at(rows: Array, row: int) -> Vector:
    return rows[row, 0], rows[row, 1], rows[row, 2]


@inlined
def single(a: Vector) -> Vector:
    """In single precision, which has twice the lanes in a vector loop."""
    return f32(a[0]), f32(a[1]), f32(a[2])


@inlined
def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inlined
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def times(a: Vector, gain: float) -> Vector:
    return a[0] * gain, a[1] * gain, a[2] * gain


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def length(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@inlined
def about_x(angle: float) -> Quaternion:
    """Lifts the left side."""
    return math.cos(angle / 2), math.sin(angle / 2), 0.0, 0.0


@inlined
def about_y(angle: float) -> Quaternion:
    """Tips the top forwards, and so swings a hanging limb back."""
    return math.cos(angle / 2), 0.0, math.sin(angle / 2), 0.0


@inlined
def about_z(angle: float) -> Quaternion:
    """Turns to the left."""
    return math.cos(angle / 2), 0.0, 0.0, math.sin(angle / 2)


@kernel
def chain(outer: Quaternion, inner: Quaternion) -> Quaternion:
    """`inner`, within the frame that `outer` has turned."""
    a, b = outer[1:], inner[1:]
    x, y, z = plus(plus(times(b, outer[0]), times(a, inner[0])), cross(a, b))
    return outer[0] * inner[0] - dot(a, b), x, y, z


@kernel
def rotate(rotation: Quaternion, vector: Vector) -> Vector:
    axis = rotation[1:]
    twice = times(cross(axis, vector), 2.0)
    return plus(plus(vector, times(twice, rotation[0])), cross(axis, twice))


@inlined
def inverse(rotation: Quaternion) -> Quaternion:
    return rotation[0], -rotation[1], -rotation[2], -rotation[3]


@kernel
def between(start: Vector, end: Vector) -> Quaternion:
    """The shortest rotation from one direction to another."""
    w, axis = length(start) * length(end) + dot(start, end), cross(start, end)
    scale = 1 / math.sqrt(w * w + dot(axis, axis) + 1e-30)
    return w * scale, axis[0] * scale, axis[1] * scale, axis[2] * scale
