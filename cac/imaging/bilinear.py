"""Reading a grid between its cells.

SciPy's `map_coordinates` cannot be called from a kernel, as most of these reads are.
"""

import numpy as np

from cac.arrays import Array, Floats
from cac.kernels import kernel


@kernel(inline=True)
def locate(position: float, count: int) -> tuple[int, float, float]:
    """The cell before `position` on an axis, the share of the next, and how far outside it is."""
    inside = min(max(position, 0.0), count - 1.0001) if position == position else 0.0
    return int(inside), inside - int(inside), position - inside


@kernel(inline=True)
def bilinear(a: float, b: float, c: float, d: float, right: float, down: float) -> float:
    """The value within a square that has `a` and `b` above, and `c` and `d` below."""
    upper, lower = a + right * (b - a), c + right * (d - c)
    return upper + down * (lower - upper)


@kernel(inline=True)
def read_cell(plane: Floats, column: int, row: int, right: float, down: float) -> float:
    """The value that lies `right` and `down` of the way on from a cell."""
    x, y = np.uint64(column), np.uint64(row)  # unsigned, to spare the test for negative indices
    x1, y1 = np.uint64(column + 1), np.uint64(row + 1)
    return bilinear(plane[y, x], plane[y, x1], plane[y1, x], plane[y1, x1], right, down)


@kernel
def _read(planes: Floats, xs: Floats, ys: Floats, values: Floats) -> None:
    count, height, width = planes.shape
    for i in range(len(xs)):
        (column, right, _), (row, down, _) = locate(xs[i], width), locate(ys[i], height)
        for c in range(count):
            values[c, i] = read_cell(planes[c], column, row, np.float32(right), np.float32(down))  # type: ignore[arg-type]


def read_at(planes: Array, places: Floats) -> Floats:
    """(C, H, W) planes of at least 2×2 cells at (2, ...) x and y, held at the edges, as float32."""
    xs, ys = np.require(places, np.float32, ["C", "W"]).reshape(2, -1)
    values = np.empty((len(planes), len(xs)), np.float32)
    _read(np.ascontiguousarray(planes, np.float32), xs, ys, values)
    return values.reshape(-1, *places.shape[1:])
