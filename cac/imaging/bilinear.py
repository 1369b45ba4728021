"""Reading a grid between its cells.

SciPy's `map_coordinates` cannot be called from a kernel, and takes ten times as long.
"""

import numpy as np

from cac.arrays import Array, Floats, Indices
from cac.kernels import kernel
from cac.kernels.lanes import (
    WIDTH,
    at_least_lanes,
    clamp,
    gather_two,
    lesser,
    load,
    store,
    to_float,
    truncate,
)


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
def _read(planes: Floats, places: Floats, indices: Indices, values: Floats) -> None:
    (count, height, width), length = planes.shape, places.shape[1]
    for at in range(0, length, WIDTH):
        at = min(at, length - WIDTH)
        x = clamp(load(places, at), 0.0, width - 1.0)
        y = clamp(load(places, length + at), 0.0, height - 1.0)
        column, row = truncate(lesser(x, width - 2)), truncate(lesser(y, height - 2))
        store(indices, 0, row * width + column)
        right, down = x - to_float(column), y - to_float(row)
        for plane in range(count):
            a, b = gather_two(planes, plane * height * width, indices, 0)
            c, d = gather_two(planes, (plane * height + 1) * width, indices, 0)
            store(values, plane * length + at, bilinear(a, b, c, d, right, down))


def read_at(planes: Array, places: Floats) -> Floats:
    """(C, H, W) planes of at least 2×2 cells at (2, ...) x and y, held at the edges, as float32."""
    flat = at_least_lanes(np.reshape(places, (2, -1)))
    values = np.empty((len(planes), flat.shape[1]), np.float32)
    _read(np.require(planes, np.float32, ["C", "W"]), flat, np.empty(WIDTH, np.int32), values)
    return values[:, : places[0].size].reshape(len(planes), *places.shape[1:])
