"""Sparse symmetric systems with a 2×2 block for each vertex and edge of a mesh.

A warp solves some dozens of them with one pattern. SciPy's sparse solver would slow a morph by
more than 5% (`benchmarks/libraries.py`), and uses threaded BLAS.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from cac.arrays import Array, Floats, Indices, Mask
from cac.kernels import kernel
from cac.kernels.lanes import constant, intrinsic


@kernel
def _eliminate(
    linked: Mask, words: Array, degrees: Indices, order: Indices, sizes: Indices, rows: Indices
) -> int:
    """Remove vertices by least degree, listing each with the neighbours that it has by then.

    `words` is `linked` too, eight cells at a time.
    """
    count, filled = len(degrees), 0
    for step in range(count):
        least = 1 << 62
        for other in range(count):  # with no branch, so that it is vectorised
            least = min(least, degrees[other] << 32 | other)
        vertex, first = least & 0xFFFFFFFF, filled
        for word in range(words.shape[1]):
            for other in range(8 * word, 8 * word + 8 * (words[vertex, word] != 0)):
                rows[filled] = other
                filled += linked[vertex, other]
        for i in range(first, filled):
            one = rows[i]
            for j in range(first, filled):
                degrees[one] += not linked[one, rows[j]]
                linked[one, rows[j]] = True
        for i in range(first, filled):
            linked[rows[i], vertex] = False
            degrees[rows[i]] -= 1
        order[step], sizes[step], degrees[vertex] = vertex, filled - first, count
    return filled


@kernel
def _find_slots(triangles: Indices, starts: Indices, rows: Indices, slots: Indices) -> None:
    for k in range(len(triangles)):
        for j in range(3):
            for i in range(3):
                if triangles[k, i] >= triangles[k, j]:
                    entry = int(starts[triangles[k, j]])
                    while rows[entry] != triangles[k, i]:
                        entry += 1
                    slots[k, i, j] = entry


@intrinsic
def _subtract_product(_: Any, blocks: Any, target: Any, source: Any, factor: Any) -> Any:
    """Take one block times a factor from another, four values at once, as LLVM would not."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block = ir.VectorType(ir.DoubleType(), 4)
        start = context.make_array(blocks)(context, builder, values[0]).data
        start = builder.bitcast(start, block.as_pointer())
        right = ir.Constant(block, None)
        for k in range(4):
            right = builder.insert_element(
                right, builder.extract_value(values[3], k), ir.IntType(32)(k)
            )
        there = builder.gep(start, [values[1]])
        rest, left = (builder.load(builder.gep(start, [values[k]]), align=8) for k in (1, 2))
        for k in range(2):
            column = builder.shuffle_vector(left, left, constant([k, k, k + 2, k + 2]))
            row = builder.shuffle_vector(right, right, constant([2 * k, 2 * k + 1] * 2))
            rest = builder.fsub(
                rest, builder.fmul(column, row, flags=["contract"]), flags=["contract"]
            )
        builder.store(rest, there, align=8)
        return context.get_dummy_value()

    return types.none(blocks, types.intp, types.intp, factor), emit


@kernel(reorder=True)
def _factorise(
    blocks: Floats,
    starts: Indices,
    rows: Indices,
    columns: Indices,
    by_row: Indices,
    places: Indices,
) -> None:
    """Left-looking block LDLᵀ. Each diagonal block ends inverted, the rest as L·D."""
    visit = 0
    for column in range(len(starts) - 1):
        diagonal = starts[column]
        for entry in range(diagonal, starts[column + 1]):
            places[rows[entry]] = entry
        while by_row[visit] != diagonal:
            entry = by_row[visit]
            pivot = starts[columns[entry]]
            p, q, r = blocks[pivot, 0], blocks[pivot, 1], blocks[pivot, 3]
            a, b, c, d = blocks[entry, 0], blocks[entry, 1], blocks[entry, 2], blocks[entry, 3]
            xx, xy, yx, yy = p * a + q * b, p * c + q * d, q * a + r * b, q * c + r * d
            for below in range(entry, starts[columns[entry] + 1]):
                _subtract_product(blocks, places[rows[below]], below, (xx, xy, yx, yy))
            visit += 1
        visit += 1
        p, q, r = blocks[diagonal, 0], blocks[diagonal, 1], blocks[diagonal, 3]
        scale = 1 / (p * r - q * q)
        blocks[diagonal, 0], blocks[diagonal, 1] = r * scale, -q * scale
        blocks[diagonal, 2], blocks[diagonal, 3] = -q * scale, p * scale


@kernel(inline=True)
def _times(blocks: Floats, entry: int, upper: int, vector: complex) -> complex:
    """A block times a vector; `upper` is 1, or 2 for the block's transpose."""
    return complex(
        blocks[entry, 0] * vector.real + blocks[entry, upper] * vector.imag,
        blocks[entry, 3 - upper] * vector.real + blocks[entry, 3] * vector.imag,
    )


@kernel
def _substitute(blocks: Floats, starts: Indices, rows: Indices, values: Array) -> None:
    for column in range(len(values)):
        scaled = _times(blocks, starts[column], 1, values[column])
        for entry in range(starts[column] + 1, starts[column + 1]):
            values[rows[entry]] -= _times(blocks, entry, 1, scaled)
    for column in range(len(values) - 1, -1, -1):
        rest = values[column]
        for entry in range(starts[column] + 1, starts[column + 1]):
            rest -= _times(blocks, entry, 2, values[rows[entry]])
        values[column] = _times(blocks, starts[column], 1, rest)


class BlockPattern:
    """Where each block of a mesh's matrix is stored. A block is a row of (xx, xy, yx, yy)."""

    def __init__(self, triangles: Indices, count: int) -> None:
        linked = np.zeros((count, count + -count % 8), bool)
        linked[triangles[:, :, None], triangles[:, None, :]] = True
        degrees = np.bitwise_count(linked.view(np.int64)).sum(axis=1, dtype=np.int64) - 1
        self._order, sizes = np.empty(count, np.int64), np.empty(count, np.int64)
        listed = np.empty(count * (count + 1) // 2 + 1, np.int32)
        filled = _eliminate(linked, linked.view(np.int64), degrees, self._order, sizes, listed)
        self._rank = np.argsort(self._order)
        columns = np.repeat(np.arange(count), sizes)
        keys = np.sort(columns * count + self._rank[listed[:filled]])
        starts = np.concatenate([[0], np.cumsum(sizes)])
        # Unsigned indices spare the kernels a test for negative ones.
        self._starts, self._columns = starts.astype(np.uint32), columns.astype(np.uint32)
        self._rows = (keys % count).astype(np.uint32)
        self._by_row = np.argsort(self._rows.astype(np.uint16), kind="stable").astype(np.uint32)
        self.size = filled
        self.diagonal: Indices = starts[self._rank]
        """(V,): the block of each vertex."""
        self.slots: Indices = np.full((len(triangles), 3, 3), -1)
        """(T, 3, 3): the block of each pair of corners, or -1 where its transpose is stored."""
        _find_slots(self._rank[triangles], self._starts, self._rows, self.slots)

    def solve(self, blocks: Floats, values: Array) -> Array:
        """Solve for complex right-hand `values`, x + iy for each vertex. Overwrites `blocks`."""
        places = np.empty(len(values), np.uint32)
        _factorise(blocks, self._starts, self._rows, self._columns, self._by_row, places)
        ordered = values[self._order]
        _substitute(blocks, self._starts, self._rows, ordered)
        return ordered[self._rank]
