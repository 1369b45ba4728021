"""Matrix products of bytes, in the dot-product instruction that the processor has.

An int32 holds four bytes, which are next to each other along the axis that is summed. One side's
are levels from 0 to 255, and the other's are weights. The sums are exact on every processor.
"""

from collections.abc import Callable
from functools import reduce
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from cac.arrays import Array, aligned_empty
from cac.kernels.lanes import WIDTH, call, constant, has_feature, intrinsic

# Without VNNI, x86 sums products in 16 bits: those of the first two bytes, and of the last two.
LARGEST_WEIGHT = 63
# It takes a quarter less time if those sums hold for a run of steps. For that, the positive weights
# of each sum may total no more than this, and nor may the negative ones.
RUN, LARGEST_TOTAL = 4, 128
_BYTE, _SHORT, _INT = ir.IntType(8), ir.IntType(16), ir.IntType(32)
_AHEAD = 32 * WIDTH  # weights stream from the last cache


def in_blocks(rows: Array) -> Array:
    """(N, F) rows as (blocks, F, 16). The last fills up its block."""
    blocks = aligned_empty((-(-len(rows) // WIDTH), rows.shape[1], WIDTH), rows.dtype.type)
    filled = rows.take(np.arange(len(blocks) * WIDTH), axis=0, mode="clip")
    blocks[:] = filled.reshape(len(blocks), WIDTH, -1).swapaxes(1, 2)
    return blocks


def _as(builder: Any, value: Any, element: Any) -> Any:
    return builder.bitcast(value, ir.VectorType(element, value.type.count * 32 // element.width))


def _vnni(builder: Any, sums: Any, levels: Any, weights: Any) -> Any:
    name = f"x86.avx512.vpdpbusd.{32 * sums.type.count}"
    return call(builder, name, sums.type, sums, levels, weights)


def _avx2(builder: Any, sums: Any, *run: Any) -> Any:
    """It takes the levels and the weights of one step, or of each of a run in turn."""
    ones, octets = constant([1] * 16, _SHORT), [_as(builder, each, _BYTE) for each in run]
    steps = zip(octets[::2], octets[1::2], strict=True)
    pairs = [call(builder, "x86.avx2.pmadd.ub.sw", ones.type, *step) for step in steps]
    total = reduce(builder.add, pairs)
    return builder.add(sums, call(builder, "x86.avx2.pmadd.wd", sums.type, total, ones))


def _neon(builder: Any, sums: Any, levels: Any, weights: Any) -> Any:
    """Its bytes are both signed, so each level counts 128 less."""
    signed = builder.xor(_as(builder, levels, _BYTE), constant([-128] * 16, _BYTE))
    name = "aarch64.neon.sdot.v4i32.v16i8"
    return call(builder, name, sums.type, sums, signed, _as(builder, weights, _BYTE))


def _anywhere(builder: Any, sums: Any, levels: Any, weights: Any) -> Any:
    levels, weights = _as(builder, levels, _SHORT), _as(builder, weights, _SHORT)
    eight, low = (constant([number] * 8, _SHORT) for number in (8, 255))
    evens = builder.mul(builder.and_(levels, low), builder.ashr(builder.shl(weights, eight), eight))
    odds = builder.mul(builder.lshr(levels, eight), builder.ashr(weights, eight))
    pairs = builder.sext(builder.add(evens, odds), ir.VectorType(_INT, 8))
    first, second = (builder.shuffle_vector(pairs, pairs, constant(range(k, 8, 2))) for k in (0, 1))
    return builder.add(sums, builder.add(first, second))


class _Way(NamedTuple):
    """An instruction, its lanes, and the rows whose sums then fit in the registers."""

    dot: Callable[..., Any]
    lanes: int
    rows: int


_ON_X86 = {
    "avx512vnni": _Way(_vnni, 16, 16),
    "avxvnni": _Way(_vnni, 8, 4),
    "avx2": _Way(_avx2, 8, 4),
}
_DOT_OF_BYTES = """
declare i32 @llvm.vector.reduce.add.v16i32(<16 x i32>)
define i32 @total(<16 x i8> %bytes) {
  %wide = sext <16 x i8> %bytes to <16 x i32>
  %squares = mul <16 x i32> %wide, %wide
  %sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %squares)
  ret i32 %sum
}
"""


def has_neon_dot(machine: Any) -> bool:
    """Whether LLVM would use it. On Arm it goes by the processor's name, and lists few features."""
    return "sdot" in machine.emit_assembly(binding.parse_assembly(_DOT_OF_BYTES))


def _way(context: Any) -> _Way:
    for feature, way in _ON_X86.items():
        if has_feature(context, feature):
            return way
    return _Way(_neon, 4, 4) if has_neon_dot(context.codegen()._tm) else _Way(_anywhere, 4, 2)


@intrinsic
def level_offset(_: Any) -> Any:
    """By how much less each level counts in `multiply`."""
    return types.float32(), lambda context, *_: ir.FloatType()(128 * (_way(context).dot is _neon))


def _emit_product(
    builder: Any, way: _Way, run: int, weights: Any, levels: Any, depth: Any, sums: Any
) -> None:
    """The loops, which take `run` steps at once. They are given int32 pointers."""
    vector, starts = ir.VectorType(_INT, way.lanes), range(0, WIDTH, way.lanes)
    zero, number = ir.Constant(vector, None), depth.type

    def at(start: Any, line: Any, offset: int, kind: Any) -> Any:
        index = builder.add(builder.mul(line, number(WIDTH)), number(offset))
        return builder.bitcast(builder.gep(start, [index]), kind.as_pointer())

    def repeated(address: Any) -> Any:
        four = builder.insert_element(zero, builder.load(address), _INT(0))
        return builder.shuffle_vector(four, four, constant([0] * way.lanes))

    rows, steps = range(way.rows), range(0, run * WIDTH, WIDTH)
    with cgutils.for_range_slice(builder, number(0), number(WIDTH), number(way.rows)) as (top, _):
        own = builder.gep(weights, [top])
        totals = [[cgutils.alloca_once_value(builder, zero) for _ in starts] for _ in rows]
        with cgutils.for_range_slice(builder, number(0), depth, number(run)) as (line, _):
            pieces = [
                [builder.load(at(levels, line, step + x, vector), align=4) for step in steps]
                for x in starts
            ]
            for step in steps:
                ahead = at(own, line, step + _AHEAD, _BYTE)
                call(builder, "prefetch.p0", ir.VoidType(), ahead, _INT(0), _INT(3), _INT(1))
            for row in rows:
                fours = [repeated(at(own, line, step + row, _INT)) for step in steps]
                for total, piece in zip(totals[row], pieces, strict=True):
                    operands = chain(*zip(piece, fours, strict=True))
                    builder.store(way.dot(builder, builder.load(total), *operands), total)
        for row in rows:
            for total, x in zip(totals[row], starts, strict=True):
                builder.store(builder.load(total), at(sums, top, row * WIDTH + x, vector), align=4)


@intrinsic
def multiply(
    _: Any, weights: Any, group: Any, levels: Any, depth: Any, sums: Any, in_runs: Any
) -> Any:
    """Fill (16 rows, 16 lanes) `sums` from one group of (groups, depth, 16 rows) `weights`, and
    (depth, 16 lanes) `levels`. All are contiguous int32.

    The weights keep to `LARGEST_TOTAL` if they are `in_runs`, and else to `LARGEST_WEIGHT`.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        weights, levels, sums = (
            context.make_array(signature.args[k])(context, builder, values[k]).data
            for k in (0, 2, 4)
        )
        way, group, depth = _way(context), values[1], values[3]
        weights = builder.gep(weights, [builder.mul(builder.mul(group, depth), depth.type(WIDTH))])
        if way.dot is _avx2:
            with builder.if_else(values[5]) as (by_run, by_step):
                with by_run:  # a run's levels fill the registers, so each serves all the rows
                    every_row = way._replace(rows=WIDTH)
                    _emit_product(builder, every_row, RUN, weights, levels, depth, sums)
                with by_step:
                    _emit_product(builder, way, 1, weights, levels, depth, sums)
        else:
            _emit_product(builder, way, 1, weights, levels, depth, sums)
        return context.get_dummy_value()

    return types.none(weights, types.intp, levels, types.intp, sums, types.boolean), emit
