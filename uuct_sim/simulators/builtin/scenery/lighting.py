"""The light on a batch of faces. Solids are lit both in the sun and out of it, and `shading` chooses for each pixel."""

import numpy as np

from uuct_sim.compiled import Array, clamp, f32, i32, inlined, kernel, lean_kernel, u32
from uuct_sim.simulators.builtin.light import GROUND_BOUNCE, Sunlight, to_pixel
from uuct_sim.simulators.builtin.people.rotations import Vector, dot, plus, single, times, vector_at
from uuct_sim.simulators.builtin.scenery.layout import BATCH, Scenery, corner_of, in_model
from uuct_sim.simulators.builtin.scenery.shade import take_sun

LEAF_SLACK = 0.3  # metres towards the sun from which a leaf looks for shadow; light filters that far in
THROUGH_LEAVES = 0.12  # the share of the sun that a shaded leaf still gets
LAMPLIGHT = (0.5, 0.33, 0.14)
NORMAL_STEPS = 127

LIT_FACES = np.dtype(
    [
        ("direct", f32, BATCH),  # the share of the sun's light that falls on it
        ("lit", f32, (3, BATCH)),  # red, green and blue radiance
        ("shaded", f32, (3, BATCH)),
        ("surface", u32, BATCH),  # a signed byte for each axis of the normal, and then the grain
    ]
)


@inlined
def _normal_byte(part: float) -> int:
    return i32(np.rint(part * f32(NORMAL_STEPS))) & 255


@inlined
def normal_of(surface: int, axis: int) -> float:
    return f32(i32(i32(surface << 24 - 8 * axis) >> 24)) * f32(1 / NORMAL_STEPS)


@inlined
def grain_of(surface: int) -> int:
    return u32(surface >> 24)


@inlined
def pixel_of(radiances: Array, face: int) -> int:
    return to_pixel(radiances[0, face], radiances[1, face], radiances[2, face])


@inlined
def _normal(faces: np.void, i: int) -> Vector:
    return faces["normal"][0, i], faces["normal"][1, i], faces["normal"][2, i]


@lean_kernel
def _radiate(faces: np.void, thing: np.void, light: Sunlight, out: np.void) -> None:
    for channel in range(3):
        sun, sky, tint = f32(light.sun[channel]), f32(1.1 * light.sky[channel]), thing["colour"][channel]
        ground, lamp = f32(GROUND_BOUNCE[channel] * light.on_ground[channel]), f32(light.lamps * LAMPLIGHT[channel])
        for i in range(BATCH):
            upward = f32(0.5) + f32(0.5) * faces["normal"][2, i]
            albedo = faces["colour"][channel, i] * (tint if faces["tinted"][i] else f32(1))
            shaded = albedo * (sky * upward + ground * (f32(1) - upward)) + (lamp if faces["glows"][i] else f32(0))
            out["shaded"][channel, i], out["lit"][channel, i] = shaded, shaded + albedo * sun * out["direct"][i]


@lean_kernel
def light_solids(faces: np.void, thing: np.void, light: Sunlight, out: np.void) -> None:
    to_sun = single(in_model(thing, light.direction))
    north, west = single(in_model(thing, (1.0, 0.0, 0.0))), single(in_model(thing, (0.0, 1.0, 0.0)))
    for i in range(BATCH):
        normal = _normal(faces, i)
        out["direct"][i] = max(dot(normal, to_sun), f32(0))
        x, y, z = _normal_byte(dot(normal, north)), _normal_byte(dot(normal, west)), _normal_byte(normal[2])
        out["surface"][i] = x | y << 8 | z << 16 | faces["grain"][i] << 24
    _radiate(faces, thing, light, out)


@lean_kernel
def light_leaves(leaves: np.void, sunshine: Array, thing: np.void, light: Sunlight, out: np.void) -> None:
    to_sun = single(in_model(thing, light.direction))
    for i in range(BATCH):
        facing = clamp(f32(0.7) * dot(_normal(leaves, i), to_sun) + f32(0.3), f32(0.1), f32(1))  # light wraps round
        out["direct"][i] = (f32(THROUGH_LEAVES) + f32(1 - THROUGH_LEAVES) * sunshine[i]) * facing
        out["surface"][i] = 0
    _radiate(leaves, thing, light, out)


@kernel
def sunshine_on(batches: Array, thing: np.void, scenery: Scenery) -> Array:
    """The share of the sun that reaches the middle of each leaf."""
    points, shares = np.empty((3, len(batches) * BATCH), f32), np.ones(len(batches) * BATCH, f32)
    for axis in range(3):
        way = single(times(in_model(thing, vector_at(scenery.sun_axes, axis)), thing["scale"] / 3))
        start = f32(thing["in_sun"][axis] + LEAF_SLACK * (axis == 2))
        for number in range(len(batches)):
            leaves, along = batches[number], points[axis, number * BATCH :]
            for i in range(BATCH):
                corners = plus(plus(corner_of(leaves, 0, i), corner_of(leaves, 1, i)), corner_of(leaves, 2, i))
                along[i] = start + dot(way, corners)
    take_sun(scenery, points, shares)
    return shares
