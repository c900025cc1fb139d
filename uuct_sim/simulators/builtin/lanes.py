"""The rasteriser's inner loop, on eight samples at once.

numba cannot vectorise so short a loop with a masked store, so this emits portable LLVM vector
instructions itself. It does exactly this:

    for lane in range(LANES):
        u, v, nearness = (start + lane * step for start, step in zip(starts, steps))
        if u >= 0 and v >= 0 and u + v <= 1:
            cell = int(u * GRID) * GRID + int(v * GRID)
            samples[at + lane] = max(samples[at + lane], int(nearness) << TAG_BITS | first_tag + cell)
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from uuct_sim.compiled import Array

LANES = 8
GRID = 4  # a face's colours are a GRID x GRID table over its barycentric coordinates u and v
TAG_BITS = 16
EDGE = 1e-4  # faces overlap by this share, so that rounding opens no cracks between them

_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)


def _emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    samples, at, starts, steps, first_tag = arguments

    def in_every_lane(scalar: Any, vector_type: Any) -> Any:
        first = builder.insert_element(vector_type(None), scalar, ir.IntType(32)(0))
        return builder.shuffle_vector(first, vector_type(None), _INTS(None))

    def ramp(which: int) -> Any:
        start, step = (
            in_every_lane(builder.extract_value(three, which), _FLOATS) for three in (starts, steps)
        )
        return builder.fadd(start, builder.fmul(step, _FLOATS([float(lane) for lane in range(LANES)])))

    def cell_along(coordinate: Any) -> Any:
        return builder.fptosi(builder.fmul(coordinate, _FLOATS([GRID - 0.01] * LANES)), _INTS)

    u, v, nearness = ramp(0), ramp(1), ramp(2)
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
def paint_lanes(typing_context: Any, samples: Array, at: Any, starts: Any, steps: Any, first_tag: Any) -> Any:
    three_floats = types.UniTuple(types.float32, 3)
    return types.void(samples, types.int64, three_floats, three_floats, types.int32), _emit
