"""The cosines between two sets of features, and the best partner of each.

Features are rounded to bytes. Their products add up exactly on any machine, and several times as
fast as BLAS multiplies floats; a cosine is then off by about 0.002.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from cac.arrays import Array, Floats, Indices, aligned_empty
from cac.kernels import kernel
from cac.kernels.byte_products import LARGEST_WEIGHT, in_blocks, level_offset, multiply
from cac.kernels.lanes import WIDTH, bit_patterns, greater, load, repeat, store, to_float, where

_DISTANCE_COST = 0.1  # as a cosine, for each factor of e in 1 plus the squared distance
_COST_OF_BIT = _DISTANCE_COST * math.log(2) / 2**23  # a float's bits are nearly its logarithm
_BITS_OF_ONE = 127 << 23
_ZERO_LEVEL = 128


class Directions(NamedTuple):
    """N vectors in bytes."""

    fours: Array
    """(N, F / 4) int32, of signed bytes."""
    terms: Floats
    """(N, 2): the sum of each one's bytes, and what makes it a unit vector."""

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        whole = vectors * (LARGEST_WEIGHT / abs(vectors).max(axis=1, keepdims=True))
        np.rint(whole, out=whole)
        terms = whole.sum(axis=1), np.einsum("nf,nf->n", whole, whole) ** -0.5
        return cls(whole.astype(np.int8).view(np.int32), np.column_stack(terms))


@kernel
def _fill(
    weights: Array, terms: Floats, levels: Array, scales: Floats, sums: Array, table: Floats
) -> None:
    (groups, depth, _), surplus = weights.shape, np.float32(_ZERO_LEVEL) - level_offset()
    for block in range(len(levels)):
        for group in range(groups):
            multiply(weights, group, levels[block], depth, sums, False)
            for row in range(WIDTH):
                product = to_float(load(sums, row * WIDTH)) - surplus * terms[group, 0, row]
                cosines = product * (load(scales, block * WIDTH) * terms[group, 1, row])
                store(table, ((block * groups + group) * WIDTH + row) * WIDTH, cosines)


@kernel
def _choose(table: Floats, among: Indices, places: Floats, expected: Floats, best: Floats) -> None:
    for block in range(len(table)):
        x, y = load(expected, 2 * block * WIDTH), load(expected, (2 * block + 1) * WIDTH)
        top = chosen = repeat(-math.inf)
        for k in range(len(among)):
            across, down = x - places[k, 0], y - places[k, 1]
            far = to_float(bit_patterns(across * across + down * down + 1.0) - _BITS_OF_ONE)
            score = load(table, (block * table.shape[1] + among[k]) * WIDTH) - far * _COST_OF_BIT
            top, chosen = greater(score, top), where(score > top, repeat(k), chosen)
        store(best, block * WIDTH, chosen)


class Cosines:
    """Those of the `chosen` vectors of one set, as rows, with all of another, as columns."""

    def __init__(self, own: Directions, chosen: Indices, others: Directions) -> None:
        weights, levels = in_blocks(others.fours), in_blocks(own.fours[chosen])
        levels.view(np.uint8)[:] ^= _ZERO_LEVEL
        terms = in_blocks(others.terms), levels, in_blocks(own.terms[chosen, 1:])
        self._table = aligned_empty((len(levels), len(weights) * WIDTH, WIDTH))
        _fill(weights, *terms, aligned_empty((WIDTH, WIDTH), np.int32), self._table)

    def at(self, rows: Indices, columns: Indices) -> Floats:
        """The cosines in these cells, whose indices broadcast."""
        starts = rows // WIDTH * self._table[0].size + rows % WIDTH
        return self._table.take(starts + columns * WIDTH)

    def best(self, columns: Indices, places: Floats, expected: Floats) -> Indices:
        """For each row, which of these columns is most like it, and near where it is `expected`.

        Both are (x, y), in units of the distance that hardly counts.
        """
        chosen = np.empty(len(self._table) * WIDTH, np.float32)
        blocks = in_blocks(expected.astype(np.float32))
        _choose(self._table, columns, places.astype(np.float32), blocks, chosen)
        return chosen[: len(expected)].astype(int)
