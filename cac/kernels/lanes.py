"""Sixteen values at once, as a numba type, for kernels that LLVM will not vectorise by itself.

Lanes of float32, int32 or truth values take Python's operators, and a number on either side is
repeated across them. They become generic LLVM vectors, which each processor splits into its own
registers. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from cac.arrays import Array
from cac.kernels import kernel

WIDTH = 16
Lanes: TypeAlias = Any
intrinsic: Callable[[Any], Any] = extending.intrinsic  # its stubs keep the first argument

_SHORT, _INT, _LONG = ir.IntType(16), ir.IntType(32), ir.IntType(64)
_ELEMENTS = {types.float32: ir.FloatType(), types.int32: _INT, types.boolean: ir.IntType(1)}


def whole_lanes(count: int) -> int:
    """`count`, rounded up to a multiple of the lanes' width."""
    return -(-count // WIDTH) * WIDTH


def at_least_lanes(rows: Array) -> Array:
    """(K, N) rows as kernels take them, padded to 16. A loop's last lanes may then step back."""
    if rows.shape[1] < WIDTH:
        rows = np.pad(rows, [(0, 0), (0, WIDTH - rows.shape[1])])
    return np.require(rows, np.float32, ["C", "W"])


class _LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"lanes({dtype})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        super().__init__(manager, lanes, ir.VectorType(_ELEMENTS[lanes.dtype], WIDTH))


_FLOATS, _INTS, _TRUTHS = map(_LanesType, _ELEMENTS)


def constant(values: Any, element: Any = _INT) -> Any:
    return ir.Constant(ir.VectorType(element, len(values)), [element(value) for value in values])


def _spread(context: Any, builder: Any, value: Any, given: Any, wanted: _LanesType) -> Any:
    if isinstance(given, _LanesType):
        return value
    blank = ir.Constant(context.get_value_type(wanted), None)
    first = builder.insert_element(
        blank, context.cast(builder, value, given, wanted.dtype), _INT(0)
    )
    return builder.shuffle_vector(first, blank, constant([0] * WIDTH))


def call(builder: Any, name: str, result: Any, *values: Any, flags: tuple[str, ...] = ()) -> Any:
    function = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(result, [value.type for value in values]), f"llvm.{name}"
    )
    return builder.call(function, values, fastmath=flags)


def _define(operation: Any, emit: Callable[..., Any], result: _LanesType | None = None) -> None:
    """Give lanes an operator. `emit(builder, is_float, left, right)` writes its instruction."""

    @infer_global(operation)
    class Template(AbstractTemplate):
        def generic(self, operands: Any, keywords: Any) -> Any:
            kinds = {operand for operand in operands if isinstance(operand, _LanesType)}
            return (result or kinds.pop())(*operands) if len(kinds) == 1 else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = next(given for given in signature.args if isinstance(given, _LanesType))
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, kind == _FLOATS, *(_spread(context, builder, *p, kind) for p in pairs))

    for pair in (_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType):
        lower_builtin(operation, *pair)(lower)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, is_float, *values: (
        getattr(builder, "f" + name)(*values, flags=["contract"])
        if is_float
        else getattr(builder, name)(*values)
    )


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, is_float, *values: (
        builder.fcmp_ordered if is_float else builder.icmp_signed
    )(sign, *values)


for _operation, _name in {
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.truediv: "div",
    operator.and_: "and_",
    operator.or_: "or_",
    operator.lshift: "shl",
    operator.rshift: "lshr",
}.items():
    _define(_operation, _arithmetic(_name))
for _operation, _name in {
    operator.lt: "<",
    operator.gt: ">",
    operator.ge: ">=",
    operator.ne: "!=",
}.items():
    _define(_operation, _comparison(_name), _TRUTHS)


def _instruction(result: Any, emit: Callable[[Any, Any], Any]) -> Any:
    """A function of one set of lanes, which `emit(builder, value)` computes."""
    return intrinsic(
        lambda _, lanes: (result(lanes), lambda _, builder, __, values: emit(builder, values[0]))
    )


_FLOAT_VECTOR, _INT_VECTOR = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(_INT, WIDTH)
_RGB_BYTES = [byte for byte in range(4 * WIDTH) if byte % 4 < 3] + [0] * WIDTH


def _squeeze_bytes(builder: Any, pixels: Any) -> Any:
    octets = builder.bitcast(pixels, ir.VectorType(ir.IntType(8), 4 * WIDTH))
    return builder.bitcast(
        builder.shuffle_vector(octets, octets, constant(_RGB_BYTES)), pixels.type
    )


to_float = _instruction(_FLOATS, lambda builder, v: builder.sitofp(v, _FLOAT_VECTOR))
truncate = _instruction(_INTS, lambda builder, v: builder.fptosi(v, _INT_VECTOR))
bit_patterns = _instruction(_INTS, lambda builder, v: builder.bitcast(v, _INT_VECTOR))
from_bit_patterns = _instruction(_FLOATS, lambda builder, v: builder.bitcast(v, _FLOAT_VECTOR))
root = _instruction(_FLOATS, lambda builder, v: call(builder, "sqrt.v16f32", v.type, v))
magnitude = _instruction(_FLOATS, lambda builder, v: call(builder, "fabs.v16f32", v.type, v))
ceiling = _instruction(_FLOATS, lambda builder, v: call(builder, "ceil.v16f32", v.type, v))
# Truth values as the bits of a number, and the lowest and the highest bit set in such a number.
as_bits = _instruction(
    types.int64, lambda builder, v: builder.zext(builder.bitcast(v, ir.IntType(WIDTH)), _LONG)
)
first_lane = _instruction(types.int64, lambda builder, v: builder.cttz(v, cgutils.true_bit))
last_lane = _instruction(
    types.int64, lambda builder, v: builder.sub(_LONG(63), builder.ctlz(v, cgutils.true_bit))
)
# A condition whose branch must not be computed ahead in case it holds.
seldom = _instruction(
    types.boolean, lambda builder, v: call(builder, "expect.i1", v.type, v, cgutils.false_bit)
)
any_lane = _instruction(
    types.boolean, lambda builder, v: call(builder, "vector.reduce.or.v16i1", v.type.element, v)
)
largest = _instruction(
    types.float32,
    lambda builder, v: call(
        builder, "vector.reduce.fmax.v16f32", v.type.element, v, flags=("nnan",)
    ),
)
summed = _instruction(
    types.float32,
    lambda builder, v: call(
        builder, "vector.reduce.fadd.v16f32", v.type.element, v.type.element(0), v
    ),
)
# RGBA pixels as 48 bytes of RGB, followed by 16 that mean nothing.
without_alpha = _instruction(_INTS, _squeeze_bytes)


@intrinsic
def lane_numbers(_: Any) -> Any:
    """0.0, 1.0, ... 15.0."""
    return _FLOATS(), lambda *_: constant(range(WIDTH), ir.FloatType())


@intrinsic
def repeat(_: Any, number: Any) -> Any:
    """A number as float32 in every lane."""
    return _FLOATS(number), lambda context, builder, _, values: _spread(
        context, builder, values[0], number, _FLOATS
    )


@intrinsic
def where(_: Any, truths: Any, if_true: Any, if_false: Any) -> Any:
    """One of two values for each lane."""
    kind = if_true if isinstance(if_true, _LanesType) else if_false

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        options = (_spread(context, builder, values[i], signature.args[i], kind) for i in (1, 2))
        return builder.select(values[0], *options)

    return kind(truths, if_true, if_false), emit


def _address(context: Any, builder: Any, signature: Any, values: Any, argument: int = 0) -> Any:
    """Where the flat index that follows an array argument points."""
    array = context.make_array(signature.args[argument])(context, builder, values[argument])
    return builder.gep(array.data, [values[argument + 1]])


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The lanes that start at a flat index of a contiguous float32 or int32 array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        vector = context.get_value_type(signature.return_type)
        return builder.load(builder.bitcast(address, vector.as_pointer()), align=4)

    return _LanesType(array.dtype)(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write lanes from a flat index of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        builder.store(values[2], builder.bitcast(address, values[2].type.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.none(array, types.intp, lanes), emit


def has_feature(context: Any, feature: str) -> bool:
    """Whether the processor that is compiled for has a feature, by LLVM's name for it."""
    return f"+{feature}" in context.codegen().magic_tuple()[2].split(",")


@intrinsic
def store_first(_: Any, array: Any, index: Any, lanes: Any, count: Any) -> Any:
    """Write at most `count` float32 lanes, and touch nothing beyond them."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        address, (lanes, count) = builder.bitcast(address, _FLOAT_VECTOR.as_pointer()), values[2:]
        whole = builder.icmp_signed(">=", count, count.type(WIDTH))
        with builder.if_else(whole, likely=True) as (every, some):
            with every:
                builder.store(lanes, address, align=4)
            with some:
                counts = _spread(context, builder, count, types.intp, _INTS)
                fits = builder.icmp_signed("<", constant(range(WIDTH)), counts)
                call(
                    builder, "masked.store.v16f32.p0", ir.VoidType(), lanes, address, _INT(4), fits
                )
        return context.get_dummy_value()

    return types.none(array, types.intp, lanes, types.intp), emit


@intrinsic
def store_where(_: Any, array: Any, index: Any, lanes: Any, truths: Any) -> Any:
    """Write the chosen float32 lanes. The others may be written again as they were."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        address = source = builder.bitcast(address, _FLOAT_VECTOR.as_pointer())
        # LLVM makes a masked store of this, unless it cannot see that the addresses are one.
        # AVX2's takes AMD's processors ten times as long as a blend.
        if not has_feature(context, "avx512f"):
            same = ir.FunctionType(address.type, [address.type])
            source = builder.asm(same, "", "=r,0", [address], side_effect=False)
        chosen = builder.select(values[3], values[2], builder.load(source, align=4))
        builder.store(chosen, address, align=4)
        return context.get_dummy_value()

    return types.none(array, types.intp, lanes, truths), emit


@intrinsic
def copy_bytes(_: Any, array: Any, index: Any, source: Any, count: Any) -> Any:
    """Copy the first `count` bytes of `source` to a flat index of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = context.make_array(source)(context, builder, values[2]).data
        cgutils.raw_memcpy(
            builder, _address(context, builder, signature, values), start, values[3], 1
        )
        return context.get_dummy_value()

    return types.none(array, types.intp, source, types.intp), emit


@intrinsic
def take(_: Any, counter: Any, count: Any) -> Any:
    """Add to the first number of an int64 array that threads share, and return what it was."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = context.make_array(counter)(context, builder, values[0]).data
        return builder.atomic_rmw("add", address, values[1], "monotonic")

    return types.int64(counter, types.int64), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to fetch a flat index into the cache. It may lie outside the array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        call(builder, "prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))
        return context.get_dummy_value()

    return types.none(array, types.intp), emit


def _gatherer(count: int) -> Any:
    """`gather(array, offset, indices, at)`: `count` values on from each of 16 flat positions.

    The positions are `offset` plus the int32 `indices` from the flat index `at`. One wide load a
    lane and a transposition take half the time of gather instructions, which fetch values singly.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = _address(context, builder, signature, values)
        indices = _address(context, builder, signature, values, argument=2)
        run = ir.VectorType(ir.DoubleType(), count // 2).as_pointer()  # x86 loads these in place
        parts = []
        for lane in range(WIDTH):
            index = builder.load(builder.gep(indices, [_INT(lane)]))
            parts.append(builder.load(builder.bitcast(builder.gep(start, [index]), run), align=4))
        # Runs are laid out so that no value need leave its 128 bits, which is quickest.
        each = 4 // count
        parts = [parts[lane] for lane in sorted(range(WIDTH), key=lambda lane: lane % 4 // each)]
        while len(parts) > count:
            both = constant(range(2 * parts[0].type.count))
            pairs = zip(parts[::2], parts[1::2], strict=True)
            parts = [builder.shuffle_vector(*pair, both) for pair in pairs]
        vector = context.get_value_type(signature.return_type.dtype)
        lanes = [builder.bitcast(part, vector) for part in parts]
        evens = [lane // 4 * 4 + lane % 2 * 2 + lane // 2 % 2 * WIDTH for lane in range(WIDTH)]
        for _ in range(count // 2):
            orders = constant(evens), constant([index + 1 for index in evens])
            pairs = zip(lanes[::2], lanes[1::2], strict=True)
            lanes = [builder.shuffle_vector(*p, order) for order, p in product(orders, pairs)]
        return context.make_tuple(builder, signature.return_type, lanes)

    def typer(_: Any, array: Any, offset: Any, indices: Any, at: Any) -> Any:
        result = types.UniTuple(_LanesType(array.dtype), count)
        return result(array, types.intp, indices, types.intp), emit

    return intrinsic(typer)


gather_two, gather_four = _gatherer(2), _gatherer(4)


@intrinsic
def weigh_bytes(_: Any, first: Any, second: Any, weights: Any) -> Any:
    """For each of the four bytes of int32 lanes, the weighted sum of the first's and the second's.

    Their weights are the signed low and high halves of `weights`. Processors have an instruction
    for such sums, which saves converting each byte to a float.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (first, second, weights), shorts = values, ir.VectorType(_SHORT, 2 * WIDTH)
        half, low, high = (constant([number] * WIDTH) for number in (16, 0xFFFF, -1 << 16))
        lows = builder.or_(builder.and_(first, low), builder.shl(second, half))
        highs = builder.or_(builder.lshr(first, half), builder.and_(second, high))
        lows, highs, weights = (builder.bitcast(value, shorts) for value in (lows, highs, weights))
        wide, sums = ir.VectorType(_INT, 2 * WIDTH), []
        low_byte, a_byte = (constant([number] * 2 * WIDTH, _SHORT) for number in (255, 8))
        for pairs in lows, highs:
            for levels in builder.and_(pairs, low_byte), builder.lshr(pairs, a_byte):
                products = builder.mul(builder.sext(levels, wide), builder.sext(weights, wide))
                sides = (constant(range(side, 2 * WIDTH, 2)) for side in (0, 1))
                terms = (builder.shuffle_vector(products, products, side) for side in sides)
                sums.append(builder.add(*terms))
        return context.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(_INTS, 4)(first, second, weights), emit


def _chooser(sign: str) -> Any:
    """A function of float lanes and other lanes or a number. Against NaN it gives the second."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (first, second), given = values, signature.args[1]
        if isinstance(given, types.Float):  # LLVM spends two instructions on 0, but one on -0
            second = builder.fneg(builder.fsub(second.type(0), second))
        second = _spread(context, builder, second, given, _FLOATS)
        return builder.select(builder.fcmp_ordered(sign, first, second), first, second)

    return intrinsic(lambda _, first, second: (_FLOATS(first, second), emit))


greater, lesser = _chooser(">"), _chooser("<")


@kernel(inline=True)
def clamp(values: Lanes, low: float, high: float) -> Lanes:
    """Hold lanes within bounds. NaN becomes `low`, so clamped positions are safe to read."""
    return lesser(greater(values, low), high)


@kernel(inline=True)
def mix(first: Lanes, second: Lanes, share: Lanes) -> Lanes:
    """Linear interpolation."""
    return first + (second - first) * share
