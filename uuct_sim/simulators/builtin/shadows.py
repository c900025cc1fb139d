"""Shadows of people, on the ground and on each other.

Each mesh slides along the sun's rays onto the ground and is rasterised from the camera. That gives the
shadow as the camera sees it. Keeping the height that each sample slid from makes it a shadow map too.
"""

from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, clamp, f32, i32, inlined, kernel, lean_kernel, u32, u64
from uuct_sim.simulators.builtin import raster
from uuct_sim.simulators.builtin.light import Sunlight, blend
from uuct_sim.simulators.builtin.people import skeleton
from uuct_sim.simulators.builtin.people.extents import widen

MARGIN = 128  # pixels of map around the picture, for people whose shadow falls outside it
WORD = 8  # pixels of the map in 64 bits
HEIGHT_STEPS = 100  # to the metre
NORMAL_OFFSET = 0.035  # metres; a surface looks for shadow this far out, so that it does not shade itself
COVERED = np.array([bits.bit_count() for bits in range(1 << raster.SAMPLES)], np.uint8)
# Soft dark discs where a person hides the sky from the ground: joint, radius in metres, strength.
CONTACTS = ((skeleton.LEFT_FOOT, 0.3, 0.42), (skeleton.RIGHT_FOOT, 0.3, 0.42), (skeleton.PELVIS, 0.95, 0.2))


class ShadowMap(NamedTuple):
    cover: Array  # one bit for each sample in shadow
    heights: Array  # of the highest point that casts a shadow on each pixel's centre
    used: Array  # left, top, right and bottom of all that is not zero


def new_shadow_map(width: int, height: int) -> ShadowMap:
    cover, heights = np.zeros((2, height + 2 * MARGIN, WORD * -(-width // WORD) + 2 * MARGIN), np.uint8)
    return ShadowMap(cover, heights, np.zeros(4, np.int64))


@kernel
def start(shadow_map: ShadowMap, projection: Array, light: Sunlight) -> Array:
    """Clear the map. Returns the projection from a point to where its shadow falls on the map."""
    cover, heights, used = shadow_map
    for row in range(used[1], used[3]):
        for column in range(used[0], used[2]):
            cover[u64(row), u64(column)] = heights[u64(row), u64(column)] = 0
    used[:2], used[2:] = max(cover.shape), 0
    sun_x, sun_y, sun_z = light.direction
    to_shadow = projection.copy()
    for row in range(3):
        to_shadow[row, 2] = -(projection[row, 0] * sun_x + projection[row, 1] * sun_y) / sun_z
    for column in range(4):
        to_shadow[0, column] += MARGIN * to_shadow[2, column]
        to_shadow[1, column] += MARGIN * to_shadow[2, column]
    return to_shadow


@kernel
def cast(shadow_map: ShadowMap, points: Array, faces: Array, to_shadow: Array, samples: Array) -> None:
    """Add one mesh's shadow."""
    cover, heights, used = shadow_map
    patch = raster.rasterise(raster.project(points, to_shadow), points[2], faces, cover.shape, samples)
    if patch.width:
        widen(used, patch.left, patch.top, patch.left + patch.width, patch.top + patch.height)
    for row in range(patch.height):
        y = u64(patch.top + row)
        for column in range(patch.width):
            x, bits = u64(patch.left + column), 0
            for which in range(raster.SAMPLES):
                bits |= (raster.sample_at(samples, patch, row, column, which) > 0) << which
            cover[y, x] |= bits
            centre = raster.sample_at(samples, patch, row, column, raster.CENTRE)
            height = clamp(raster.nearness_of(centre, patch) * f32(HEIGHT_STEPS), f32(0), f32(255))
            heights[y, x] = max(heights[y, x], np.uint8(i32(height) if centre else 0))


@inlined
def _in_shadow(lit: int, bits: int, shaded: Array) -> int:
    red, green, blue = shaded[0, lit >> 16 & 255], shaded[1, lit >> 8 & 255], shaded[2, lit & 255]
    dark = u32(u32(red) << 16 | u32(green) << 8 | u32(blue))
    sun_left = 256 - (lit >> 24)  # the scenery may have taken some already
    return blend(lit, dark, u32(raster.coverage_weight(i32(COVERED[bits])) * sun_left >> 8))


@lean_kernel
def shade_ground(shadow_map: ShadowMap, light: Sunlight, colour: Array) -> None:
    """Take the sun out of the covered pixels. Most are not, so they are passed over a word at a time."""
    cover, _, (left, top, right, bottom) = shadow_map
    words = cover.view(np.uint64)
    for row in range(max(top, MARGIN), min(bottom, MARGIN + colour.shape[0])):
        for word in range(max(left, MARGIN) // WORD, -(-right // WORD)):
            if words[u64(row), u64(word)]:
                for column in range(WORD * word, min(WORD * word + WORD, MARGIN + colour.shape[1])):
                    pixel = u64(row - MARGIN), u64(column - MARGIN)
                    colour[pixel] = _in_shadow(colour[pixel], cover[u64(row), u64(column)], light.in_shadow)


@lean_kernel
def darken_under(
    place: tuple[float, float, float], radius: float, strength: float, projection: Array, colour: Array
) -> None:
    """A soft disc on the ground under `place`, which fades as `place` rises."""
    x, y, z = place
    depth = raster.along_row(projection, 2, x, y, 0.0)
    strength *= clamp(1.25 - z / (3.8 * radius * radius), 0.0, 1.0) if z > 0 else 0.0
    if depth < 2 * radius or strength == 0:
        return
    column, row = (
        raster.along_row(projection, 0, x, y, 0.0) / depth,
        raster.along_row(projection, 1, x, y, 0.0) / depth,
    )
    # Pixels moved by one radius along the ground's x and y. The disc is small, so these hold all over it.
    column_x, column_y = (projection[0, 0] - column * projection[2, 0], projection[0, 1] - column * projection[2, 1])
    row_x, row_y = projection[1, 0] - row * projection[2, 0], projection[1, 1] - row * projection[2, 1]
    scale = radius / depth
    half_width, half_height = scale * np.hypot(column_x, column_y), scale * np.hypot(row_x, row_y)
    inverse = 1 / (scale * (column_x * row_y - column_y * row_x))
    left = max(int(column - half_width), 0)
    width = min((int(2 * half_width) + 17) // 16 * 16, colour.shape[1] - left)  # whole vectors
    if column + half_width < 0:
        return
    step_x, step_y, darkest = f32(row_y * inverse), f32(-row_x * inverse), f32(256 * strength)
    for line in range(max(int(row - half_height), 0), min(int(row + half_height) + 1, colour.shape[0])):
        right, down = left + 0.5 - column, line + 0.5 - row
        start_x = f32((row_y * right - column_y * down) * inverse)
        start_y = f32((column_x * down - row_x * right) * inverse)
        for i in range(width):
            ground_x, ground_y = start_x + step_x * f32(i32(i)), start_y + step_y * f32(i32(i))
            inside = max(f32(1) - ground_x * ground_x - ground_y * ground_y, f32(0))
            pixel = u64(line), u64(left + i)
            colour[pixel] = blend(colour[pixel], u32(0), u32(i32(inside * inside * darkest)))


@inlined
def _clear_between(heights: Array, row: int, column: int, across: float, height: float) -> float:
    left, right = f32(heights[row, column] <= height), f32(heights[row, column + u32(1)] <= height)
    return left + across * (right - left)


@kernel
def sunshine(shadow_map: ShadowMap, points: Array, to_shadow: Array, slack: float) -> Array:
    """The share of the sun that reaches each point. Nothing less than `slack` metres higher shades it."""
    heights, shares = shadow_map.heights, np.ones(points.shape[1], f32)
    offset = f32(NORMAL_OFFSET)
    for i in range(points.shape[1]):
        x, y = points[0, i] + offset * points[3, i], points[1, i] + offset * points[4, i]
        z = points[2, i] + offset * points[5, i]
        inverse_depth = f32(1) / max(raster.along_row(to_shadow, 2, x, y, z), f32(1e-3))
        u = raster.along_row(to_shadow, 0, x, y, z) * inverse_depth - f32(0.5)
        v = raster.along_row(to_shadow, 1, x, y, z) * inverse_depth - f32(0.5)
        if 0 <= u < heights.shape[1] - 1 and 0 <= v < heights.shape[0] - 1:
            column, row, height = u32(u), u32(v), (z + f32(slack)) * f32(HEIGHT_STEPS)
            upper = _clear_between(heights, row, column, u - f32(column), height)
            lower = _clear_between(heights, row + u32(1), column, u - f32(column), height)
            shares[i] = upper + (v - f32(row)) * (lower - upper)
    return shares
