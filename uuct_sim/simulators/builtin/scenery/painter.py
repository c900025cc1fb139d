"""Paints the scenery over the ground, one small tile of the picture at a time, so that its samples stay in cache.

As for people, five samples a pixel give the colour and the centre one alone gives the depth.
"""

from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, inlined, kernel, u32, u64
from uuct_sim.geometry import Pose
from uuct_sim.simulators.builtin import raster
from uuct_sim.simulators.builtin.light import Sunlight
from uuct_sim.simulators.builtin.scenery.blocks import TILE_HEIGHT, TILE_WIDTH, TRIANGLE, new_blocks, rasterise
from uuct_sim.simulators.builtin.scenery.grain import grain_textures
from uuct_sim.simulators.builtin.scenery.layout import Scenery
from uuct_sim.simulators.builtin.scenery.pixels import PIXELS, list_pixels, write_colour, write_depth
from uuct_sim.simulators.builtin.scenery.shading import shade_pixels
from uuct_sim.simulators.builtin.scenery.triangles import Viewpoint, find_in_view, list_triangles, new_scratch


class Tile(NamedTuple):
    """Scratch memory."""

    blocks: Array
    pixels: Array  # one of PIXELS


class SceneryPainter:
    def __init__(self, scenery: Scenery, light: Sunlight) -> None:
        self._scenery, self._light = scenery, light
        self._triangles, self._scratch = np.zeros(0, TRIANGLE), new_scratch()
        self._tile = Tile(new_blocks(), np.zeros(1, PIXELS))

    def paint(self, projection: Array, camera: Pose, focal: float, picture: raster.Picture, colour: bool) -> None:
        x, y, z = camera.position
        projection = projection * (1, -1, -1, 1)  # the scenery has y west and z up
        view = Viewpoint(projection, np.linalg.inv(projection[:, :3]), (x, -y, -z), focal, picture.depth.shape)
        in_view, most = find_in_view(self._scenery, view)
        if most > len(self._triangles):
            self._triangles = np.zeros(2 * most, TRIANGLE)
        count = list_triangles(self._scenery, in_view, view, self._light, self._scratch, self._triangles)
        triangles, haze = self._triangles[:count], self._light.heavens[0]
        _paint(self._scenery, triangles, view, grain_textures(), haze, self._tile, picture, colour)


@inlined
def _tiles_under(box: Array) -> tuple[int, int, int, int]:
    """As a box of tiles."""
    return box[0] // TILE_WIDTH, box[1] // TILE_HEIGHT, (box[2] - 1) // TILE_WIDTH + 1, (box[3] - 1) // TILE_HEIGHT + 1


@kernel
def _pair_with_tiles(triangles: Array, columns: int) -> Array:
    """Rows of a tile's number and of a triangle whose box touches it."""
    total = 0
    for index in range(len(triangles)):
        left, top, right, bottom = _tiles_under(triangles[index]["box"])
        total += (right - left) * (bottom - top)
    pairs, count = np.empty((total, 2), u32), u64(0)
    for index in range(len(triangles)):
        left, top, right, bottom = _tiles_under(triangles[index]["box"])
        row, column = top, left
        while row < bottom:  # one loop, since the end of each is mispredicted
            pairs[count, 0], pairs[count, 1] = row * columns + column, index
            count += u64(1)
            row, column = (row, column + 1) if column + 1 < right else (row + 1, left)
    return pairs


@kernel
def _sort_into_tiles(triangles: Array, rows: int, columns: int) -> tuple[Array, Array]:
    """The triangles whose boxes touch tile n are `listed[starts[n] : starts[n + 1]]`, in their own order."""
    pairs, counts = _pair_with_tiles(triangles, columns), np.zeros(rows * columns + 1, np.int64)
    for i in range(len(pairs)):
        counts[pairs[i, 0] + u64(1)] += 1
    starts = np.cumsum(counts)
    listed, free = np.empty(len(pairs), u32), starts.copy()
    for i in range(len(pairs)):
        tile, triangle = pairs[i, 0], pairs[i, 1]
        listed[u64(free[tile])] = triangle
        free[tile] += 1
    return starts, listed


@kernel
def _paint(
    scenery: Scenery,
    triangles: Array,
    view: Viewpoint,
    grains: Array,
    haze: int,
    tile: Tile,
    picture: raster.Picture,
    colour: bool,
) -> None:
    rows, columns = -(-view.shape[0] // TILE_HEIGHT), -(-view.shape[1] // TILE_WIDTH)
    starts, by_tile = _sort_into_tiles(triangles, rows, columns)
    blocks, pixels, reached = tile.blocks, tile.pixels[0], np.empty(len(triangles), u32)
    for number in range(rows * columns):
        top, left = number // columns * TILE_HEIGHT, number % columns * TILE_WIDTH
        solid, leafy = rasterise(triangles, by_tile[starts[number] : starts[number + 1]], left, top, reached, blocks)
        if not solid | leafy:
            continue
        write_depth(blocks, u32(solid | leafy), left, top, pixels, picture.depth)
        if colour:
            solids = list_pixels(blocks, solid, left, top, 0, pixels)
            count = list_pixels(blocks, leafy, left, top, solids, pixels)
            shade_pixels(scenery, view, grains, haze, solids, count, pixels)
            write_colour(count, left, top, pixels, picture.colour)
