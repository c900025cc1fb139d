"""The rasterisers' inner loops, on the samples of three neighbouring pixels at once.

numba cannot vectorise so short a loop with a masked store, so this emits portable LLVM vector
instructions itself. `paint_lanes`, for people, does exactly this:

    for lane, (x, y) in enumerate(LANE_PLACES):
        u, v, nearness = (start + x * right + (y + row) * down for start, right, down in zip(corners, rights, downs))
        if u >= 0 and v >= 0 and u + v <= 1:
            cell = int(u * GRID) * GRID + int(v * GRID)
            samples[at + lane] = max(samples[at + lane], int(nearness) << TAG_BITS | first_tag + cell)

`keep_nearest_lanes`, for scenery, has the same loop, without `row`, and with this test:

        if u >= 0 and v >= 0 and u + v <= nearness and nearness > nearnesses[at + lane]:
            nearnesses[at + lane], tags[at + lane] = nearness, tag
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from uuct_sim.compiled import Array

# Within a pixel. No two share an x or a y, which smooths edges at every angle.
SAMPLE_PLACES = ((0.7, 0.1), (0.1, 0.3), (0.5, 0.5), (0.9, 0.7), (0.3, 0.9))
LANES = 16
PIXELS = LANES // len(SAMPLE_PLACES)  # whole ones; the last lane is the first sample of the next pixel
LANE_PLACES = [(pixel + x, y) for pixel in range(PIXELS + 1) for x, y in SAMPLE_PLACES][:LANES]
GRID = 4  # a face's colours are a GRID x GRID table over its barycentric coordinates u and v
TAG_BITS = 16
EDGE = 1e-4  # faces overlap by this share, so that rounding opens no cracks between them

_FUSED = ["contract"]
_THREE = types.UniTuple(types.float32, 3)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)


class _Lanes:
    """Emits vector instructions. `planes` holds u, v and nearness in every lane."""

    def __init__(self, context: Any, builder: Any, corners: Any, rights: Any, downs: Any) -> None:
        self._context, self._builder = context, builder
        lane_x, lane_y = (_FLOATS(list(along)) for along in zip(*LANE_PLACES, strict=True))
        self.planes = []
        for which in range(3):
            corner, right, down = (
                self.everywhere(builder.extract_value(three, which), _FLOATS) for three in (corners, rights, downs)
            )
            self.planes.append(
                builder.fadd(corner, builder.fadd(builder.fmul(right, lane_x), builder.fmul(down, lane_y)))
            )

    def everywhere(self, scalar: Any, vector_type: Any) -> Any:
        first = self._builder.insert_element(vector_type(None), scalar, ir.IntType(32)(0))
        return self._builder.shuffle_vector(first, vector_type(None), _INTS(None))

    def move_down(self, downs: Any, rows: Any) -> None:
        """In a loop over rows, the compiler then works out the rest only once."""
        builder = self._builder
        distance = builder.sitofp(self.everywhere(rows, _INTS), _FLOATS)
        for which, plane in enumerate(self.planes):
            down = self.everywhere(builder.extract_value(downs, which), _FLOATS)
            self.planes[which] = builder.fadd(plane, builder.fmul(distance, down, flags=_FUSED), flags=_FUSED)

    def inside(self, whole: Any) -> Any:
        """Where u and v are positive, and together no more than `whole`."""
        builder, (u, v, _) = self._builder, self.planes
        low, high = (builder.fmul(whole, _FLOATS([share] * LANES)) for share in (-EDGE, 1 + EDGE))
        positive = builder.and_(builder.fcmp_ordered(">=", u, low), builder.fcmp_ordered(">=", v, low))
        return builder.and_(positive, builder.fcmp_ordered("<=", builder.fadd(u, v), high))

    def address(self, array_type: Any, array: Any, at: Any, vector_type: Any) -> Any:
        data = self._context.make_array(array_type)(self._context, self._builder, array).data
        return self._builder.bitcast(self._builder.gep(data, [at]), vector_type.as_pointer())


def _emit_paint(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    samples, at, corners, rights, downs, row, first_tag = arguments
    lanes = _Lanes(context, builder, corners, rights, downs)
    lanes.move_down(downs, row)
    u, v, nearness = lanes.planes

    def cell_along(coordinate: Any) -> Any:
        return builder.fptosi(builder.fmul(coordinate, _FLOATS([GRID - 0.01] * LANES)), _INTS)

    cell = builder.add(builder.mul(cell_along(u), _INTS([GRID] * LANES)), cell_along(v))
    tag = builder.add(cell, lanes.everywhere(first_tag, _INTS))
    new = builder.or_(builder.shl(builder.fptosi(nearness, _INTS), _INTS([TAG_BITS] * LANES)), tag)
    new = builder.select(lanes.inside(_FLOATS([1.0] * LANES)), new, _INTS(None))

    address = lanes.address(signature.args[0], samples, at, _INTS)
    old = builder.load(address, align=4)
    builder.store(builder.select(builder.icmp_signed(">", new, old), new, old), address, align=4)
    return context.get_dummy_value()


def _emit_keep_nearest(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    nearnesses, tags, at, corners, rights, downs, tag = arguments
    lanes = _Lanes(context, builder, corners, rights, downs)
    nearness = lanes.planes[2]
    nearest = lanes.address(signature.args[0], nearnesses, at, _FLOATS)
    wins = builder.and_(lanes.inside(nearness), builder.fcmp_ordered(">", nearness, builder.load(nearest, align=4)))
    tagged = lanes.address(signature.args[1], tags, at, _INTS)
    for address, new in ((nearest, nearness), (tagged, lanes.everywhere(tag, _INTS))):
        builder.store(builder.select(wins, new, builder.load(address, align=4)), address, align=4)
    return context.get_dummy_value()


@intrinsic
def paint_lanes(
    typing_context: Any, samples: Array, at: Any, corners: Any, rights: Any, downs: Any, row: Any, first_tag: Any
) -> Any:
    return types.void(samples, types.int64, _THREE, _THREE, _THREE, types.int32, types.int32), _emit_paint


@intrinsic
def keep_nearest_lanes(
    typing_context: Any, nearnesses: Array, tags: Array, at: Any, corners: Any, rights: Any, downs: Any, tag: Any
) -> Any:
    return types.void(nearnesses, tags, types.int64, _THREE, _THREE, _THREE, types.int32), _emit_keep_nearest
