"""The rasteriser's inner loop, on the samples of three neighbouring pixels at once.

numba cannot vectorise so short a loop with a masked store, so this emits portable LLVM vector
instructions itself. It does exactly this:

    for lane, (x, y) in enumerate(LANE_PLACES):
        u, v, nearness = (corner + x * right + y * down for corner, right, down in zip(corners, rights, downs))
        if u >= 0 and v >= 0 and u + v <= 1:
            cell = int(u * GRID) * GRID + int(v * GRID)
            samples[at + lane] = max(samples[at + lane], int(nearness) << TAG_BITS | first_tag + cell)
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

_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)


def _emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    samples, at, corners, rights, downs, first_tag = arguments
    lane_x, lane_y = (_FLOATS(list(along)) for along in zip(*LANE_PLACES, strict=True))

    def in_every_lane(scalar: Any, vector_type: Any) -> Any:
        first = builder.insert_element(vector_type(None), scalar, ir.IntType(32)(0))
        return builder.shuffle_vector(first, vector_type(None), _INTS(None))

    def plane(which: int) -> Any:
        corner, right, down = (
            in_every_lane(builder.extract_value(three, which), _FLOATS) for three in (corners, rights, downs)
        )
        return builder.fadd(corner, builder.fadd(builder.fmul(right, lane_x), builder.fmul(down, lane_y)))

    def cell_along(coordinate: Any) -> Any:
        return builder.fptosi(builder.fmul(coordinate, _FLOATS([GRID - 0.01] * LANES)), _INTS)

    u, v, nearness = plane(0), plane(1), plane(2)
    low, high = _FLOATS([-EDGE] * LANES), _FLOATS([1 + EDGE] * LANES)
    inside = builder.and_(builder.fcmp_ordered(">=", u, low), builder.fcmp_ordered(">=", v, low))
    inside = builder.and_(inside, builder.fcmp_ordered("<=", builder.fadd(u, v), high))

    cell = builder.add(builder.mul(cell_along(u), _INTS([GRID] * LANES)), cell_along(v))
    tag = builder.add(cell, in_every_lane(first_tag, _INTS))
    new = builder.or_(builder.shl(builder.fptosi(nearness, _INTS), _INTS([TAG_BITS] * LANES)), tag)
    new = builder.select(inside, new, _INTS(None))

    data = context.make_array(signature.args[0])(context, builder, samples).data
    address = builder.bitcast(builder.gep(data, [at]), _INTS.as_pointer())
    old = builder.load(address, align=4)
    builder.store(builder.select(builder.icmp_signed(">", new, old), new, old), address, align=4)
    return context.get_dummy_value()


@intrinsic
def paint_lanes(
    typing_context: Any, samples: Array, at: Any, corners: Any, rights: Any, downs: Any, first_tag: Any
) -> Any:
    three = types.UniTuple(types.float32, 3)
    return types.void(samples, types.int64, three, three, three, types.int32), _emit
