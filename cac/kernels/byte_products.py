"""Matrix products of bytes, in the dot-product instruction that the processor has.

An int32 holds four bytes, which are next to each other along the axis that is summed. One side's
are levels from 0 to 255, and the other's are weights. The sums are exact on every processor.
"""

from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from cac.kernels.lanes import WIDTH, call, constant, intrinsic

LARGEST_WEIGHT = 63  # without VNNI, x86 sums two products in 16 bits, which 127 would saturate
_BYTE, _SHORT, _INT = ir.IntType(8), ir.IntType(16), ir.IntType(32)
_AHEAD = 32 * WIDTH  # weights stream from the last cache


def _as(builder: Any, value: Any, element: Any) -> Any:
    return builder.bitcast(value, ir.VectorType(element, value.type.count * 32 // element.width))


def _vnni(builder: Any, sums: Any, levels: Any, weights: Any) -> Any:
    name = f"x86.avx512.vpdpbusd.{32 * sums.type.count}"
    return call(builder, name, sums.type, sums, levels, weights)


def _avx2(builder: Any, sums: Any, levels: Any, weights: Any) -> Any:
    ones = constant([1] * 16, _SHORT)
    octets = _as(builder, levels, _BYTE), _as(builder, weights, _BYTE)
    pairs = call(builder, "x86.avx2.pmadd.ub.sw", ones.type, *octets)
    return builder.add(sums, call(builder, "x86.avx2.pmadd.wd", sums.type, pairs, ones))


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


# By the processor's feature: the instruction, its lanes, and the rows whose sums fit in registers.
_INSTRUCTIONS = {
    "+avx512vnni": (_vnni, 16, 16),
    "+avxvnni": (_vnni, 8, 4),
    "+avx2": (_avx2, 8, 4),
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


def _instruction(context: Any) -> tuple[Any, int, int]:
    features = context.codegen().magic_tuple()[2].split(",")
    for feature, way in _INSTRUCTIONS.items():
        if feature in features:
            return way
    return (_neon, 4, 4) if has_neon_dot(context.codegen()._tm) else (_anywhere, 4, 2)


@intrinsic
def level_offset(_: Any) -> Any:
    """By how much less each level counts in `multiply`."""
    return types.float32(), lambda context, *_: ir.FloatType()(
        128 * (_instruction(context)[0] is _neon)
    )


@intrinsic
def multiply(_: Any, weights: Any, group: Any, levels: Any, depth: Any, sums: Any) -> Any:
    """Fill the (16 rows, 16 lanes) `sums` from (groups, depth, 16 rows) `weights` and
    (depth, 16 lanes) `levels`. All are contiguous int32."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        dot, lanes, rows = _instruction(context)
        vector, pieces = ir.VectorType(_INT, lanes), WIDTH // lanes
        weights, levels, sums = (
            context.make_array(signature.args[k])(context, builder, values[k]).data
            for k in (0, 2, 4)
        )
        group, depth = values[1], values[3]

        def at(start: Any, line: Any, offset: int, kind: Any) -> Any:
            index = builder.add(builder.mul(line, line.type(WIDTH)), line.type(offset))
            return builder.bitcast(builder.gep(start, [index]), kind.as_pointer())

        weights = at(weights, builder.mul(group, depth), 0, _INT)
        totals = [
            [cgutils.alloca_once(builder, vector) for _ in range(pieces)] for _ in range(rows)
        ]
        bounds = (depth.type(number) for number in (0, WIDTH, rows))
        with cgutils.for_range_slice(builder, *bounds) as (top, _):
            for total in (total for row in totals for total in row):
                builder.store(ir.Constant(vector, None), total)
            with cgutils.for_range(builder, depth) as loop:
                line = [at(levels, loop.index, k * lanes, vector) for k in range(pieces)]
                line = [builder.load(piece, align=4) for piece in line]
                ahead = at(weights, loop.index, _AHEAD, _BYTE)
                call(builder, "prefetch.p0", ir.VoidType(), ahead, _INT(0), _INT(3), _INT(1))
                for row in range(rows):
                    four = builder.load(at(builder.gep(weights, [top]), loop.index, row, _INT))
                    four = builder.insert_element(ir.Constant(vector, None), four, _INT(0))
                    four = builder.shuffle_vector(four, four, constant([0] * lanes))
                    for total, piece in zip(totals[row], line, strict=True):
                        builder.store(dot(builder, builder.load(total), piece, four), total)
            for row in range(rows):
                for k, total in enumerate(totals[row]):
                    builder.store(
                        builder.load(total), at(sums, top, row * WIDTH + k * lanes, vector), align=4
                    )
        return context.get_dummy_value()

    return types.none(weights, types.intp, levels, types.intp, sums), emit
