"""Paints the ground and sky behind everything else, for any camera rotation.

The picture is cut into blocks so small that one scale of tiles suits each. Blocks near the horizon, where
the scale changes fast, are halved until it does.
"""

import math
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, clamp, f32, i32, inlined, lean_kernel, u32, u64
from uuct_sim.frame import FARTHEST_DEPTH_CM
from uuct_sim.geometry import Pose
from uuct_sim.scenario.places.layouts import GroundStyle
from uuct_sim.simulators.builtin.ground import sky, tiles
from uuct_sim.simulators.builtin.ground.sky import value_at
from uuct_sim.simulators.builtin.light import Sunlight, blend
from uuct_sim.simulators.builtin.raster import Picture
from uuct_sim.simulators.builtin.sampling import Mapping, Row, Taps, interpolate, locate, new_taps, room_for
from uuct_sim.simulators.builtin.scenery.layout import Scenery
from uuct_sim.simulators.builtin.vectors import LANES, load, prefetch, store, take

BLOCK_WIDTH, BLOCK_HEIGHT = 64, 32
EVEN_ENOUGH = 1.15  # the largest ratio of depths within a block
SHARPNESS = 0.4  # levels finer than the size of a pixel asks for
MOST_TILES = 4  # along each side of the ground under a block, which `_level_for` keeps within 188 texels
LOWEST_CAMERA = 0.01  # metres; from lower than this, the ground is drawn as from here
Block = tuple[int, int, int, int]  # left, top, width and height


class Scratch(NamedTuple):
    taps: Taps
    tile_offsets: Array
    pixels: Array
    coarser: Array
    waiting: Array  # a stack of blocks


class GroundPainter:
    def __init__(self, style: GroundStyle, light: Sunlight, scenery: Scenery, width: int, height: int) -> None:
        self._cache = tiles.new_cache(style, light, scenery, width * height)
        count = BLOCK_WIDTH * BLOCK_HEIGHT
        tile_offsets = np.zeros((MOST_TILES, MOST_TILES), np.int32)
        pixels, coarser = np.zeros((2, room_for(count)), np.uint32)
        waiting = np.zeros((count.bit_length(), 4), np.int64)  # as many as there can be halvings
        self._scratch = Scratch(new_taps(count), tile_offsets, pixels, coarser, waiting)

    def paint(self, projection: Array, camera: Pose, picture: Picture, colour: bool) -> None:
        """Fill the picture's depth, and its colour if that is wanted."""
        x, y, z = camera.position
        rays = np.linalg.inv(projection[:, :3])  # from a pixel to the step that goes one metre deeper
        inverse_depth = rays[2] / max(-z, LOWEST_CAMERA)
        to_ground = np.array([rays[0] + x * inverse_depth, rays[1] + y * inverse_depth, inverse_depth])
        if colour:
            _paint(to_ground, rays, self._cache, self._scratch, picture.colour)
        _fill_depth(inverse_depth, picture.depth)


@lean_kernel
def _fill_depth(inverse_depth: Array, depth: Array) -> None:
    step = f32(inverse_depth[0])
    for row in range(depth.shape[0]):
        start, line = (f32(inverse_depth[0] * 0.5 + inverse_depth[1] * (row + 0.5) + inverse_depth[2]), depth[row])
        for column in range(len(line)):
            centimetres = i32(f32(100) / max(start + step * f32(i32(column)), f32(1e-3)) + f32(0.5))
            line[column] = centimetres if centimetres <= FARTHEST_DEPTH_CM else 0


@inlined
def _row_from(matrix: Array, row: int, left: int, top: int) -> Row:
    return (
        matrix[row, 0],
        matrix[row, 1],
        matrix[row, 0] * (left + 0.5) + matrix[row, 1] * (top + 0.5) + matrix[row, 2],
    )


@inlined
def _for_block(matrix: Array, left: int, top: int) -> Mapping:
    return _row_from(matrix, 0, left, top), _row_from(matrix, 1, left, top), _row_from(matrix, 2, left, top)


@inlined
def _level_for(to_ground: Mapping, column: float, row: float) -> float:
    """The level of tiles, with a fraction, that suits the patch of ground under one pixel."""
    x_row, y_row, w_row = to_ground
    depth = 1 / value_at(w_row, column, row)
    x, y = value_at(x_row, column, row) * depth, value_at(y_row, column, row) * depth
    x_right, x_down = (x_row[0] - x * w_row[0]) * depth, (x_row[1] - x * w_row[1]) * depth
    y_right, y_down = (y_row[0] - y * w_row[0]) * depth, (y_row[1] - y * w_row[1]) * depth
    area = abs(x_right * y_down - x_down * y_right)
    diagonal_squared = x_right**2 + x_down**2 + y_right**2 + y_down**2
    # The area keeps slanted ground sharp. The length takes over at low angles, where it would shimmer.
    size_squared = max(area, diagonal_squared / 3.5)
    return clamp(math.log2(size_squared / tiles.FINEST_TEXEL**2) - SHARPNESS, 0.0, tiles.LEVELS - 1.0)


@inlined
def _in_texels(metres: Row, w: Row, level: int, width: int, height: int) -> tuple[Row, range]:
    """The tiles that a block spans along one axis, and that axis counted in texels from the first of them."""
    per_metre = 1 / tiles.texel_size(level)
    low, high = math.inf, -math.inf
    for column, row in ((0, 0), (width - 1, 0), (0, height - 1), (width - 1, height - 1)):
        corner = value_at(metres, column, row) / value_at(w, column, row) * per_metre - 0.5
        low, high = min(low, corner), max(high, corner)
    first, last = math.floor((low - 0.05) / tiles.TILE), math.floor((high + 0.05) / tiles.TILE)
    shift = first * tiles.TILE + 0.5
    texels = (
        metres[0] * per_metre - shift * w[0],
        metres[1] * per_metre - shift * w[1],
        metres[2] * per_metre - shift * w[2],
    )
    return texels, range(first, min(last + 1, first + MOST_TILES))


@inlined
def _read_ahead(texels: Array, tile_start: int, pixel: int) -> None:
    """A little with each vector of pixels. A tile has twice as many texels as a block has pixels."""
    prefetch(texels, tile_start + 2 * pixel)
    prefetch(texels, tile_start + 2 * pixel + LANES)


@lean_kernel
def _sample_level(
    to_ground: Mapping, level: int, width: int, cache: tiles.TileCache, scratch: Scratch, out: Array
) -> None:
    height, w = len(out) // width, to_ground[2]
    u, tiles_x = _in_texels(to_ground[0], w, level, width, height)
    v, tiles_y = _in_texels(to_ground[1], w, level, width, height)
    tiles.fetch(cache, level, tiles_x, tiles_y, scratch.tile_offsets)
    tile_starts, taps = load(scratch.tile_offsets, 0, LANES), scratch.taps
    next_tile, tile_after = tiles.expected(cache)
    for row in range(height):
        for left in range(0, width, LANES):
            x, y = locate((u, v, w), width, row, left, taps)
            tile = (y >> tiles.TILE_BITS) * MOST_TILES + (x >> tiles.TILE_BITS) & LANES - 1
            within = (y & tiles.TILE - 1) * tiles.STRIDE + (x & tiles.TILE - 1)
            store(taps.starts, row * width + left, take(tile_starts, tile) + within)
            _read_ahead(cache.texels, next_tile, row * width + left)
    for row in range(height):
        for first in range(row * width, (row + 1) * width, LANES):
            store(out, first, interpolate(cache.texels, tiles.STRIDE, taps, first))
            _read_ahead(cache.texels, tile_after, first)


@lean_kernel
def _paint_ground(to_ground: Mapping, width: int, cache: tiles.TileCache, scratch: Scratch, pixels: Array) -> None:
    exact = _level_for(to_ground, (width - 1) / 2, (len(pixels) // width - 1) / 2)
    # Two levels are blended only in a narrow band halfway between them, since that costs twice as much.
    level, weight = int(exact), int(256 * clamp((exact % 1 - 0.5) * 5 + 0.5, 0.0, 1.0))
    _sample_level(to_ground, level + weight // 256, width, cache, scratch, pixels)
    if 0 < weight < 256:
        coarser = scratch.coarser[: len(pixels)]
        _sample_level(to_ground, level + 1, width, cache, scratch, coarser)
        for i in range(len(pixels)):
            pixels[i] = blend(pixels[i], coarser[i], u32(weight))


@lean_kernel
def _paint_block(
    to_ground: Array, rays: Array, block: Block, cache: tiles.TileCache, scratch: Scratch, colour: Array
) -> bool:
    """Paints nothing, and returns False, if the block is too uneven in depth."""
    left, top, width, height = block
    mapping, pixels = _for_block(to_ground, left, top), scratch.pixels[: width * height]
    inverse_depth = mapping[2]
    change_across, change_down = inverse_depth[0] * (width - 1), inverse_depth[1] * (height - 1)
    farthest = inverse_depth[2] + min(change_across, 0.0) + min(change_down, 0.0)
    nearest = farthest + abs(change_across) + abs(change_down)
    if nearest < 1 / sky.HIDDEN_FROM:
        sky.paint_sky(_for_block(rays, left, top), width, cache.light, cache.textures, scratch.taps, pixels)
    elif nearest > EVEN_ENOUGH * farthest:
        return False
    else:
        _paint_ground(mapping, width, cache, scratch, pixels)
        if farthest < 1 / sky.CLEAR_UP_TO:
            sky.add_haze(inverse_depth, width, cache.light.heavens[0], pixels)
    for row in range(height):
        for column in range(width):
            colour[u64(top + row), u64(left + column)] = pixels[u64(row * width + column)]
    return True


@inlined
def _halves(block: Block, inverse_depth: Array) -> tuple[Block, Block]:
    """Cut across the direction in which the depth changes most."""
    left, top, width, height = block
    if abs(inverse_depth[0] * (width - 1)) > abs(inverse_depth[1] * (height - 1)):
        return (left, top, width // 2, height), (left + width // 2, top, width - width // 2, height)
    return (left, top, width, height // 2), (left, top + height // 2, width, height - height // 2)


@lean_kernel
def _paint(to_ground: Array, rays: Array, cache: tiles.TileCache, scratch: Scratch, colour: Array) -> None:
    (rows, columns), waiting = colour.shape, scratch.waiting
    for top in range(0, rows, BLOCK_HEIGHT):
        for left in range(0, columns, BLOCK_WIDTH):
            block, count = (left, top, min(BLOCK_WIDTH, columns - left), min(BLOCK_HEIGHT, rows - top)), 0
            while count >= 0:
                if _paint_block(to_ground, rays, block, cache, scratch, colour):
                    count -= 1
                    block = waiting[count, 0], waiting[count, 1], waiting[count, 2], waiting[count, 3]
                else:
                    block, other = _halves(block, to_ground[2])
                    waiting[count, 0], waiting[count, 1], waiting[count, 2], waiting[count, 3] = other
                    count += 1
