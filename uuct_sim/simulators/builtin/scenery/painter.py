"""Paints the scenery over the ground, one small tile of the picture at a time, so that its samples stay in cache.

As for people, five samples a pixel give the colour and the centre one alone gives the depth.
"""

from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, f32, i32, inlined, kernel, lean_kernel, u64
from uuct_sim.frame import FARTHEST_DEPTH_CM
from uuct_sim.geometry import Pose
from uuct_sim.simulators.builtin import raster
from uuct_sim.simulators.builtin.lanes import PIXELS, keep_nearest_lanes
from uuct_sim.simulators.builtin.light import Sunlight
from uuct_sim.simulators.builtin.scenery import shading, triangles
from uuct_sim.simulators.builtin.scenery.layout import Scenery
from uuct_sim.simulators.builtin.scenery.shading import STRIDE, TILE_HEIGHT, TILE_WIDTH
from uuct_sim.simulators.builtin.scenery.triangles import Triangles, Viewpoint


class Tile(NamedTuple):
    nearness: Array  # of each sample
    tags: Array  # its triangle, or 0
    shader: shading.Shader


class SceneryPainter:
    def __init__(self, scenery: Scenery, light: Sunlight) -> None:
        self._scenery, self._light = scenery, light
        self._triangles = Triangles(np.zeros(0, triangles.TRIANGLE), np.zeros(0, triangles.SURFACE))
        samples = TILE_HEIGHT * STRIDE
        self._tile = Tile(np.zeros(samples, f32), np.zeros(samples, i32), shading.new_shader())

    def paint(self, projection: Array, camera: Pose, focal: float, picture: raster.Picture, colour: bool) -> None:
        x, y, z = camera.position
        projection = projection * (1, -1, -1, 1)
        view = Viewpoint(projection, np.linalg.inv(projection[:, :3]), (x, -y, -z), focal, picture.depth.shape)
        in_view, most = triangles.find_in_view(self._scenery, view)
        if most >= len(self._triangles.shapes):
            self._triangles = Triangles(np.zeros(2 * most, triangles.TRIANGLE), np.zeros(2 * most, triangles.SURFACE))
        count = triangles.list_triangles(self._scenery, in_view, view, self._light, self._triangles)
        _paint(self._scenery, self._triangles, count, view, self._light.heavens[0], self._tile, picture, colour)


@inlined
def _tiles_under(box: Array) -> tuple[range, range]:
    return (
        range(box[1] // TILE_HEIGHT, (box[3] - 1) // TILE_HEIGHT + 1),
        range(box[0] // TILE_WIDTH, (box[2] - 1) // TILE_WIDTH + 1),
    )


@kernel
def _sort_into_tiles(shapes: Array, count: int, rows: int, columns: int) -> tuple[Array, Array]:
    """The triangles whose boxes touch tile n are `listed[starts[n] : starts[n + 1]]`."""
    starts = np.zeros(rows * columns + 1, np.int64)
    for index in range(1, count):
        down, across = _tiles_under(shapes[index]["box"])
        for row in down:
            for column in across:
                starts[u64(row * columns + column + 1)] += 1
    starts = np.cumsum(starts)
    listed, free = np.empty(starts[-1], np.int32), starts.copy()
    for index in range(1, count):
        down, across = _tiles_under(shapes[index]["box"])
        for row in down:
            for column in across:
                tile = u64(row * columns + column)
                listed[u64(free[tile])] = index
                free[tile] += 1
    return starts, listed


@inlined
def _greatest(value: float, right: float, down: float, width: int, height: int) -> float:
    """Of a plane, over a rectangle at whose top left corner it has `value`."""
    return value + max(right * f32(width), f32(0)) + max(down * f32(height), f32(0))


@lean_kernel
def _rasterise(shapes: Array, listed: Array, left: int, top: int, tile: Tile) -> None:
    nearness, tags = tile.nearness, tile.tags
    for index in listed:
        shape = shapes[u64(index)]
        u, v, near, box = shape["u"], shape["v"], shape["nearness"], shape["box"]
        first_column, end_column = max(box[0], left), min(box[2], left + TILE_WIDTH)
        first_row, end_row = max(box[1], top), min(box[3], top + TILE_HEIGHT)
        rights, downs, height = (u[1], v[1], near[1]), (u[2], v[2], near[2]), end_row - first_row
        for column in range(first_column, end_column, PIXELS):
            dx, dy = f32(column - box[0]), f32(first_row - box[1])
            here = u[0] + u[1] * dx + u[2] * dy, v[0] + v[1] * dx + v[2] * dy, near[0] + near[1] * dx + near[2] * dy
            third = here[2] - here[0] - here[1], near[1] - u[1] - v[1], near[2] - u[2] - v[2]
            if height > 8 and min(
                _greatest(here[0], u[1], u[2], PIXELS, height),
                _greatest(here[1], v[1], v[2], PIXELS, height),
                _greatest(third[0], third[1], third[2], PIXELS, height),
            ) < f32(0):
                continue
            at = (first_row - top) * STRIDE + raster.SAMPLES * (column - left)
            for row in range(height):
                down = f32(i32(row))
                corners = here[0] + downs[0] * down, here[1] + downs[1] * down, here[2] + downs[2] * down
                keep_nearest_lanes(nearness, tags, at + row * STRIDE, corners, rights, downs, index)


@lean_kernel
def _write_depth(tile: Tile, left: int, top: int, width: int, height: int, depth: Array) -> None:
    for row in range(height):
        centres, line = tile.nearness[row * STRIDE + raster.CENTRE :], depth[top + row, left:]
        for column in range(width):
            nearness = centres[u64(raster.SAMPLES * column)]
            centimetres = max(i32(f32(100) / max(nearness, f32(1e-4)) + f32(0.5)), i32(1))
            own = centimetres if centimetres <= FARTHEST_DEPTH_CM else i32(0)
            line[column] = own if nearness > 0 else i32(line[column])


@kernel
def _paint(
    scenery: Scenery,
    listed: Triangles,
    count: int,
    view: Viewpoint,
    haze: int,
    tile: Tile,
    picture: raster.Picture,
    colour: bool,
) -> None:
    rows, columns = -(-view.shape[0] // TILE_HEIGHT), -(-view.shape[1] // TILE_WIDTH)
    starts, by_tile = _sort_into_tiles(listed.shapes, count, rows, columns)
    for number in range(rows * columns):
        if starts[number] == starts[number + 1]:
            continue
        top, left = number // columns * TILE_HEIGHT, number % columns * TILE_WIDTH
        height, width = min(TILE_HEIGHT, view.shape[0] - top), min(TILE_WIDTH, view.shape[1] - left)
        tile.nearness.fill(0)
        tile.tags.fill(0)
        _rasterise(listed.shapes, by_tile[starts[number] : starts[number + 1]], left, top, tile)
        _write_depth(tile, left, top, width, height, picture.depth)
        if colour:
            covered = shading.gather(tile.tags, tile.nearness, listed.surfaces, (left, top, width, height), tile.shader)
            shading.paint(scenery, view, haze, covered, tile.shader, picture.colour)
