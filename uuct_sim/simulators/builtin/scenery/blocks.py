"""Rasterises triangles into one tile of the picture, in blocks of 4 x 4 pixels.

A sample holds all that shading needs, so nothing is looked up later. The loops over a tile's blocks and over a
block's samples have fixed lengths and no branches, so they vectorise. A set of blocks is the bits of an integer.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from uuct_sim.compiled import Array, f32, i32, inlined, lean_kernel, u32, u64
from uuct_sim.simulators.builtin.raster import SAMPLE_MARGIN, SAMPLE_PLACES, SAMPLES
from uuct_sim.simulators.builtin.vectors import CACHE_LINE

TILE_WIDTH, TILE_HEIGHT = 32, 16
SIDE = 4
AREA = SIDE * SIDE
BLOCKS = TILE_WIDTH * TILE_HEIGHT // AREA
BLOCK_BITS = (1 << np.arange(BLOCKS)).astype(u32)
BLOCK_Y, BLOCK_X = np.mgrid[:TILE_HEIGHT:SIDE, :TILE_WIDTH:SIDE].reshape(2, -1).astype(f32)  # within the tile
# Within the block. Sample s of pixel p is number s x AREA + p.
SAMPLE_X = np.array([pixel % SIDE + x for x, _ in SAMPLE_PLACES for pixel in range(AREA)], f32)
SAMPLE_Y = np.array([pixel // SIDE + y for _, y in SAMPLE_PLACES for pixel in range(AREA)], f32)

# Each sample of a block, from the nearest triangle there. Where there is none, nearness is 0 and the rest is stale.
BLOCK = np.dtype(
    [("nearness", f32, SAMPLES * AREA), *((name, u32, SAMPLES * AREA) for name in ("lit", "shaded", "surface"))]
)
TRIANGLE = np.dtype(
    [
        ("planes", f32, (4, 3)),  # from the box's corner: three edges, positive inside, and nearness, or 1 / depth
        ("box", np.int16, 4),  # left, top, right, bottom
        ("lit", u32),  # its pixel in the sun
        ("shaded", u32),  # and out of it
        ("surface", u32),  # as `lighting` packs it; 0 for a leaf, which is lit as a whole and not pixel by pixel
    ]
)
Plane = tuple[float, float, float]  # its value at the origin, and its slopes to the right and down


def new_blocks() -> Array:
    """They start on a cache line, or every vector would straddle two."""
    memory = np.zeros(BLOCKS * BLOCK.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(BLOCKS, BLOCK, memory, offset=-memory.ctypes.data % CACHE_LINE)


@inlined
def take_first(blocks: int) -> tuple[int, int]:
    """The first block of a set, and the set without it."""
    return u64(trailing_zeros(blocks)), u32(blocks & u32(blocks - u32(1)))


@inlined
def _at(plane: Plane, x: float, y: float) -> float:
    return plane[0] + plane[1] * x + plane[2] * y


@inlined
def _planes(triangle: np.void, left: int, top: int) -> tuple[Plane, Plane, Plane, Plane]:
    """With their origin moved to the tile's corner."""
    x, y = f32(i32(left - triangle["box"][0])), f32(i32(top - triangle["box"][1]))
    a, b, c, near = triangle["planes"][0], triangle["planes"][1], triangle["planes"][2], triangle["planes"][3]
    return (
        (_at(a, x, y), a[1], a[2]),
        (_at(b, x, y), b[1], b[2]),
        (_at(c, x, y), c[1], c[2]),
        (_at(near, x, y), near[1], near[2]),
    )


@inlined
def _greatest(plane: Plane, block: int) -> float:
    """No sample of the block has more."""
    in_middle = _at(plane, BLOCK_X[block] + f32(SIDE / 2), BLOCK_Y[block] + f32(SIDE / 2))
    return in_middle + f32(SIDE / 2 - SAMPLE_MARGIN) * (abs(plane[1]) + abs(plane[2]))


@inlined
def _reached_blocks(triangle: np.void, left: int, top: int) -> int:
    (a, b, c, _), box, reached = _planes(triangle, left, top), triangle["box"], u32(0)
    low_x, high_x = f32(i32(box[0] - left - SIDE)), f32(i32(box[2] - left))
    low_y, high_y = f32(i32(box[1] - top - SIDE)), f32(i32(box[3] - top))
    for block in range(BLOCKS):
        x, y = BLOCK_X[block], BLOCK_Y[block]
        in_box = (low_x < x) & (x < high_x) & (low_y < y) & (y < high_y)
        inside = min(_greatest(a, block), _greatest(b, block), _greatest(c, block)) >= f32(0)
        reached = u32(reached | (BLOCK_BITS[block] if in_box & inside else u32(0)))
    return reached


@inlined
def _draw(triangle: np.void, left: int, top: int, reached: int, blocks: Array) -> None:
    a, b, c, near = _planes(triangle, left, top)
    lit, shaded, surface = triangle["lit"], triangle["shaded"], triangle["surface"]
    while reached:
        number, reached = take_first(reached)
        block = blocks[number]
        for i in range(SAMPLES * AREA):
            x, y = BLOCK_X[number] + SAMPLE_X[i], BLOCK_Y[number] + SAMPLE_Y[i]
            old = block["nearness"][i], block["lit"][i], block["shaded"][i], block["surface"][i]
            wins = (min(_at(a, x, y), _at(b, x, y), _at(c, x, y)) >= f32(0)) & (_at(near, x, y) > old[0])
            new = (_at(near, x, y), lit, shaded, surface) if wins else old
            block["nearness"][i], block["lit"][i], block["shaded"][i], block["surface"][i] = new


@inlined
def _clear(wanted: int, blocks: Array) -> None:
    while wanted:
        number, wanted = take_first(wanted)
        for i in range(SAMPLES * AREA):
            blocks[number]["nearness"][i] = 0


@lean_kernel
def rasterise(triangles: Array, listed: Array, left: int, top: int, reached: Array, blocks: Array) -> tuple[int, int]:
    """Returns the blocks that solid triangles reach, and those that only leaves do. `reached` is scratch memory."""
    drawn = solid = u32(0)
    for i in range(len(listed)):
        triangle = triangles[listed[i]]
        reached[i] = _reached_blocks(triangle, left, top)
        drawn, solid = u32(drawn | reached[i]), u32(solid | (reached[i] if triangle["surface"] else u32(0)))
    _clear(drawn, blocks)
    for i in range(len(listed)):
        _draw(triangles[listed[i]], left, top, reached[i], blocks)
    return solid, u32(drawn ^ solid)
