"""The cheapest order-preserving match of two sequences, by dynamic programming.

A match is a path through a table of costs. A step along both sequences pays twice its cell, and
a step along one pays its cell and a penalty, so every path pays for the same number of cells.
The morph's correspondence and the elastic shape distance differ only in their tables.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Floats, Indices
from cac.kernels import kernel


@kernel(inline=True)
def accumulate(
    costs: Floats, columns: Indices, spans: Indices, penalty: np.float32, totals: Floats, lanes: int
) -> None:
    """Fill `totals[(i + 1) % rows, j + 1, lane]` with the cheapest path from (0, 0) to (i, j).

    Lanes are independent tables that advance together in vector registers, fastest when the
    caller's count is a constant. Cell (i, j) of a lane is `costs[i, columns[j] + lane]`, and row i
    is searched over `range(*spans[i])`. Two rows of `totals` are enough for the cost alone.
    """
    # Unsigned indices spare the test for negative ones, which would stop vectorisation.
    rows, width, filled = totals.shape[0], np.uint64(lanes), 1
    for lane in range(width):
        totals[0, 0, lane] = 0
    for i in range(len(spans)):
        above, here = totals[i % rows], totals[(i + 1) % rows]
        row, first, stop = costs[i], spans[i, 0], spans[i, 1]
        for j in range(np.uint64(filled), np.uint64(stop + 1)):
            for lane in range(width):
                above[j, lane] = np.inf
        for lane in range(width):
            here[first, lane] = np.inf
        for j in range(np.uint64(first), np.uint64(stop)):
            column, after = np.uint64(columns[j]), j + np.uint64(1)
            for lane in range(width):
                cost = row[column + lane]
                both, down = above[j, lane] + (cost + cost), above[after, lane] + (cost + penalty)
                best = both if both < down else down
                across = here[j, lane] + (cost + penalty)  # last, as it waits for the cell before
                here[after, lane] = best if best < across else across
        filled = stop + 1


@kernel
def _trace_back(costs: Floats, totals: Floats, penalty: np.float32, path: Indices) -> int:
    i, j, at = costs.shape[0] - 1, costs.shape[1] - 1, len(path)
    while i >= 0 and j >= 0:
        at -= 1
        path[at, 0], path[at, 1] = i, j
        down, across = totals[i, j + 1, 0], totals[i + 1, j, 0]
        if totals[i, j, 0] + costs[i, j] <= min(down, across) + penalty and (i == 0) == (j == 0):
            i, j = i - 1, j - 1
        elif j == 0 or (i > 0 and down < across):
            i -= 1
        else:
            j -= 1
    return at


@lru_cache(64)
def band_spans(rows: int, columns: int, band: int | None) -> Indices:
    """For each row, the (first, stop) of the columns within `band` of the diagonal."""
    reach = columns if band is None else band
    borders = np.arange(rows + 1) * columns / rows
    spans = np.column_stack([np.floor(borders[:-1]) - reach, np.ceil(borders[1:]) + reach])
    return spans.clip(0, columns).astype(np.int64)


def cheapest_path(costs: ArrayLike, penalty: float, band: int | None = None) -> Indices:
    """The (K, 2) cells of the cheapest path from the table's first corner to its last.

    An infinite cost forbids a cell. `band` keeps the path within so many columns of the diagonal.
    """
    table = np.require(np.asarray(costs), np.float32, ["C", "W"])
    rows, columns = table.shape
    totals = np.full((rows + 1, columns + 1, 1), np.inf, np.float32)
    spans = band_spans(rows, columns, band)
    accumulate(table, np.arange(columns), spans, np.float32(penalty), totals, 1)
    path = np.empty((rows + columns, 2), np.int64)
    return path[_trace_back(table, totals, np.float32(penalty), path) :]


def start_totals(costs: ArrayLike, penalty: float, band: int | None = None) -> Floats:
    """For closed sequences: what the cheapest path through `np.roll(costs, -s, 1)` pays, by s."""
    table = np.asarray(costs, np.float32)
    rows, columns = table.shape
    totals = np.empty((2, columns + 1, columns), np.float32)
    twice, spans = np.ascontiguousarray(np.hstack([table, table])), band_spans(rows, columns, band)
    accumulate(twice, np.arange(columns), spans, np.float32(penalty), totals, columns)
    return totals[rows % 2, columns].copy()
