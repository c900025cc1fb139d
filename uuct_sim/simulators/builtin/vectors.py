"""Short vectors for kernels, for loops that numba cannot vectorise by itself.

A vector's operators work lane by lane, as an array's do. A plain number takes the vector's type and goes to every
lane, so nothing is widened to 64 bits. LLVM fits the vectors to whatever registers the processor has.

These functions work only inside kernels. `at` counts from the start of a contiguous array, and is not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from uuct_sim.compiled import Array, inlined

LANES = 16  # of 32 bits, in the widest registers
CACHE_LINE = 64  # bytes
Lanes = Any  # how kernels annotate a vector
_INT32 = ir.IntType(32)
_FUSED = ["contract"]  # a product and a sum may round once


class _Vector(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"vector({count} x {dtype})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.count))


def _vector_among(*kinds: Any) -> Any:
    """The one type of vector that goes with these vectors and numbers, or None."""
    vectors = {kind for kind in kinds if not isinstance(kind, types.Number)}
    return next((kind for kind in vectors if isinstance(kind, _Vector) and len(vectors) == 1), None)


def _spread(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    """The values, with each plain number made a vector like the others."""
    vector = _vector_among(*kinds)
    zeros, indices = context.get_value_type(vector)(None), ir.VectorType(_INT32, vector.count)(None)

    def everywhere(kind: Any, number: Any) -> Any:
        first = builder.insert_element(zeros, context.cast(builder, number, kind, vector.dtype), _INT32(0))
        return builder.shuffle_vector(first, zeros, indices)

    return [value if kind == vector else everywhere(kind, value) for kind, value in zip(kinds, values, strict=True)]


def _define(operation: Any, emit: Callable[[Any, Any, Any, Any], Any], gives: Any = None) -> None:
    """`emit` takes a builder, the type of a lane and two vectors. `gives` is the result's type of lane, if another."""

    def result(first: Any, second: Any) -> Any:
        vector = _vector_among(first, second)
        return None if vector is None else _Vector(gives or vector.dtype, vector.count)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, _vector_among(*signature.args).dtype, *_spread(context, builder, signature.args, values))

    type_callable(operation)(lambda _: result)
    for kinds in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
        lower_builtin(operation, *kinds)(lower)


def _arithmetic(name: str) -> Any:
    def emit(builder: Any, lane: Any, first: Any, second: Any) -> Any:
        if isinstance(lane, types.Float):
            return getattr(builder, f"f{name}")(first, second, flags=_FUSED)
        return getattr(builder, name)(first, second)

    return emit


def _comparison(sign: str) -> Any:
    def emit(builder: Any, lane: Any, first: Any, second: Any) -> Any:
        if isinstance(lane, types.Float):
            return builder.fcmp_ordered(sign, first, second)
        return (builder.icmp_signed if lane.signed else builder.icmp_unsigned)(sign, first, second)

    return emit


def _choice(sign: str) -> Any:
    return lambda builder, lane, *values: builder.select(_comparison(sign)(builder, lane, *values), *values)


def _shift_right(builder: Any, lane: Any, first: Any, second: Any) -> Any:
    return (builder.ashr if lane.signed else builder.lshr)(first, second)


_define(operator.add, _arithmetic("add"))
_define(operator.sub, _arithmetic("sub"))
_define(operator.mul, _arithmetic("mul"))
_define(operator.truediv, _arithmetic("div"))
_define(operator.and_, _arithmetic("and_"))
_define(operator.or_, _arithmetic("or_"))
_define(operator.lshift, _arithmetic("shl"))
_define(operator.rshift, _shift_right)
_define(min, _choice("<"))
_define(max, _choice(">"))
_define(operator.gt, _comparison(">"), gives=types.boolean)
_define(operator.lt, _comparison("<"), gives=types.boolean)
_define(operator.ge, _comparison(">="), gives=types.boolean)
_define(operator.le, _comparison("<="), gives=types.boolean)


def _address(context: Any, builder: Any, kinds: Any, values: Any, points_to: Any) -> Any:
    """Of `array[at]`, where those are the first two of `values`."""
    data = context.make_array(kinds[0])(context, builder, values[0]).data
    at = context.cast(builder, values[1], kinds[1], types.intp)
    return builder.bitcast(builder.gep(data, [at]), points_to.as_pointer())


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, at: Any, count: Any) -> Any:
    """`array[at : at + count]`. `count` is a constant."""
    vector = _Vector(array.dtype, count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature.args, values, context.get_value_type(vector))
        return builder.load(address, align=1)

    return vector(array, at, count), emit


@intrinsic
def load_pairs(_: Any, array: Any, shift: Any, starts: Any, at: Any) -> Any:
    """`array[shift + start :][:2]` for each of the `LANES` starts from `starts[at]` on, end to end."""
    pairs = _Vector(array.dtype, 2 * LANES)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # One load a pair. The processor's own gather instruction is slower.
        pair = ir.IntType(2 * array.dtype.bitwidth)
        base = _address(context, builder, (array, shift), values[:2], context.get_value_type(array.dtype))
        first_start = _address(context, builder, (starts, at), values[2:], context.get_value_type(starts.dtype))
        result = ir.VectorType(pair, LANES)(None)
        for which in map(_INT32, range(LANES)):
            start = context.cast(builder, builder.load(builder.gep(first_start, [which])), starts.dtype, types.intp)
            address = builder.bitcast(builder.gep(base, [start]), pair.as_pointer())
            result = builder.insert_element(result, builder.load(address, align=1), which)
        return builder.bitcast(result, context.get_value_type(pairs))

    return pairs(array, shift, starts, at), emit


@intrinsic
def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    """`array[at : at + len(vector)] = vector`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature.args, values, values[2].type), align=1)
        return context.get_dummy_value()

    return types.void(array, at, vector), emit


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to bring `array[at]` into the processor's cache, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature.args, values, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        to_read, keep_near, as_data = _INT32(0), _INT32(2), _INT32(1)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, to_read, keep_near, as_data])
        return context.get_dummy_value()

    return types.void(array, at), emit


@inlined
def prefetch_all(array: Array) -> None:
    for at in range(0, array.size, CACHE_LINE // array.itemsize):
        prefetch(array, at)


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """As numpy's, and never a branch."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], *_spread(context, builder, signature.args[1:], values[1:]))

    return _vector_among(chosen, otherwise)(mask, chosen, otherwise), emit


def _converted(vector: Any, dtype: Any, instruction: str) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(values[0], context.get_value_type(signature.return_type))

    return _Vector(dtype, vector.count)(vector), emit


@intrinsic
def truncate(_: Any, floats: Any) -> Any:
    """To 32-bit integers, towards zero."""
    return _converted(floats, types.int32, "fptosi")


@intrinsic
def as_floats(_: Any, integers: Any) -> Any:
    return _converted(integers, types.float32, "sitofp")


@intrinsic
def as_u32(_: Any, value: Any) -> Any:
    """A number or a vector of integers as unsigned 32 bits, for a formula that serves both."""
    is_vector = isinstance(value, _Vector)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return values[0] if is_vector else context.cast(builder, values[0], value, types.uint32)

    return (_Vector(types.uint32, value.count) if is_vector else types.uint32)(value), emit


@intrinsic
def take(_: Any, table: Any, indices: Any) -> Any:
    """`table[indices]`, for two vectors."""
    taken = _Vector(table.dtype, indices.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = context.get_value_type(taken)(None)
        for which in map(_INT32, range(indices.count)):
            value = builder.extract_element(values[0], builder.extract_element(values[1], which))
            result = builder.insert_element(result, value, which)
        return result

    return taken(table, indices), emit


@intrinsic(prefer_literal=True)
def every(_: Any, vector: Any, step: Any, first: Any) -> Any:
    """`vector[first::step]`, for constants."""
    picks = list(range(first.literal_value, vector.count, step.literal_value))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.shuffle_vector(values[0], values[0], ir.VectorType(_INT32, len(picks))(picks))

    return _Vector(vector.dtype, len(picks))(vector, step, first), emit


@intrinsic
def lane(_: Any, vector: Any, which: Any) -> Any:
    """`vector[which]`."""
    return vector.dtype(vector, which), lambda context, builder, signature, values: builder.extract_element(*values)
