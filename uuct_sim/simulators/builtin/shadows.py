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
from uuct_sim.simulators.builtin.rasteriser import rasterise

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
    screen = raster.project(points, to_shadow)
    patch = raster.patch_under(screen, points[2], cover.shape)
    raster.prefetch_patch(cover, patch)
    raster.prefetch_patch(heights, patch)
    rasterise(screen, points[2], faces, patch, samples, tagged=False)
    if patch.width:
        raster.widen(used, patch.left, patch.top, patch.left + patch.width, patch.top + patch.height)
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


@lean_kernel
def _list_covered(cover: Array, left: int, right: int, columns: Array) -> int:
    """For one row. Returns the count. Most pixels are not covered, so they are passed over a word at a time."""
    words, count = cover.view(np.uint64), 0
    for word in range(left // WORD, -(-right // WORD)):
        if words[u64(word)]:
            for column in range(WORD * word, WORD * word + WORD):
                columns[u64(count)] = column  # kept by counting it, since a branch here could not be predicted
                count += cover[u64(column)] != 0
    while count and columns[count - 1] >= right:
        count -= 1
    return count


@kernel
def shade_ground(shadow_map: ShadowMap, light: Sunlight, colour: Array) -> None:
    """Take the sun out of the covered pixels."""
    (height, width), (left, top, right, bottom) = colour.shape, shadow_map.used - MARGIN
    room, shaded = np.empty((4, width + WORD), u32), light.in_shadow.reshape(-1)
    columns, lits, darks, counts = room[0], room[1], room[2], room[3]
    for row in range(max(top, 0), min(bottom, height)):
        line, cover = colour[row], shadow_map.cover[MARGIN + row, MARGIN:]
        count = _list_covered(cover, max(left, 0), min(right, width), columns)
        for i in range(count):
            lits[i], counts[i] = line[columns[i]], COVERED[cover[columns[i]]]
        for i in range(count):
            red, green, blue = lits[i] >> 16 & 255, lits[i] >> 8 & 255, lits[i] & 255
            darks[i] = shaded[red] << 16 | shaded[256 + green] << 8 | shaded[512 + blue]
        for i in range(count):
            sun_left = 256 - (lits[i] >> 24)  # the scenery may have taken some already
            darks[i] = blend(lits[i], darks[i], u32(raster.coverage_weight(i32(counts[i])) * sun_left >> 8))
        for i in range(count):
            line[columns[i]] = darks[i]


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
def _clear_between(pair: int, across: float, height: float) -> float:
    """For two neighbouring heights of the map."""
    left, right = f32(f32(i32(pair & 255)) <= height), f32(f32(i32(pair >> 8)) <= height)
    return left + across * (right - left)


@kernel
def sunshine(shadow_map: ShadowMap, points: Array, to_shadow: Array, slack: float) -> Array:
    """The share of the sun that reaches each point. Nothing less than `slack` metres higher shades it."""
    (rows, columns), heights, count = shadow_map.heights.shape, shadow_map.heights.reshape(-1), points.shape[1]
    lifted = np.empty((3, count), f32)
    for axis in range(3):
        for i in range(count):
            lifted[axis, i] = points[axis, i] + f32(NORMAL_OFFSET) * points[3 + axis, i]
    screen = raster.project(lifted, to_shadow)
    us, vs, starts = screen[0], screen[1], np.empty(count, u32)
    for i in range(count):
        u, v = us[i] - f32(0.5), vs[i] - f32(0.5)
        is_on_map = (u >= 0) & (u < f32(columns - 1)) & (v >= 0) & (v < f32(rows - 1))
        starts[i] = i32(v) * i32(columns) + i32(u) if is_on_map else 0
        us[i], vs[i] = u - np.floor(u), v - np.floor(v)
        lifted[2, i] = (lifted[2, i] + f32(slack)) * f32(HEIGHT_STEPS) if is_on_map else f32(255)

    uppers, lowers, shares = np.empty(count, np.uint16), np.empty(count, np.uint16), np.empty(count, f32)
    for i in range(count):
        at, below = u64(starts[i]), u64(starts[i] + columns)
        uppers[i], lowers[i] = heights[at] | heights[at + u64(1)] << 8, heights[below] | heights[below + u64(1)] << 8
    for i in range(count):
        upper, lower = _clear_between(uppers[i], us[i], lifted[2, i]), _clear_between(lowers[i], us[i], lifted[2, i])
        shares[i] = upper + vs[i] * (lower - upper)
    return shares
