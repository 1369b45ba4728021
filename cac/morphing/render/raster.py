"""From triangles to the position that each pixel reads in the two images, a band at a time."""

import math
from typing import Any, NamedTuple

import numpy as np

from cac.arrays import Array, Indices, Size, aligned_empty
from cac.kernels import kernel
from cac.morphing.render.lanes import (
    WIDTH,
    Lanes,
    any_lane,
    borrowed,
    clamp,
    lane_numbers,
    largest,
    load,
    repeat,
    store,
    store_where,
    where,
)
from cac.morphing.render.triangles import FAR, ONLY, TRAITS, Triangles
from cac.threads import parallel_ranges

BAND = WIDTH  # rows
_MAP_PLANES = 5
BLOCK_OF_MAPS = _MAP_PLANES * WIDTH
TRAITS_PLANE = 4 * WIDTH
# As NumPy's integers, since each Python constant would compile a helper afresh.
_X_IN_A, _Y_IN_A, _X_IN_B, _Y_IN_B = np.arange(4)
_LONG, _UPPER, _LOWER = np.arange(3)


class Band(NamedTuple):
    """The maps of 16 rows, in blocks of 16 pixels."""

    maps: Array
    """(16, blocks, 5, 16) float32: x and y in the first image, x and y in the second, and the
    flat index of the pixel's traits."""
    taps: Array
    """(16 * blocks,) uint32: the most `taps` of any triangle in each block."""
    drawn: Array
    """(blocks,) bool: the columns of blocks that hold anything."""
    spans: Array
    """(2, 16) float32: where each row of the present triangle starts and ends."""


def new_band(width: int) -> Band:
    """Room for a band of a canvas."""
    blocks = -(-width // WIDTH)
    return Band(
        aligned_empty((BAND, blocks, _MAP_PLANES, WIDTH)),
        np.zeros(BAND * blocks, np.uint32),
        np.zeros(blocks, bool),
        np.empty((2, BAND), np.float32),
    )


def crossing(triangles: Triangles, start: int, stop: int) -> Indices:
    """The triangles that cover any of these rows."""
    return np.flatnonzero((triangles.rows[0] < stop) & (triangles.rows[2] > start))


def draw_maps(triangles: Triangles, size: Size) -> tuple[Array, Array]:
    """Both maps of a whole canvas, as (H, W, 2) float32."""
    width, height = size
    maps = np.empty((2, height, width, 2), np.float32)

    def draw(start: int, stop: int) -> None:
        band, chosen = new_band(width), crossing(triangles, start, stop)
        for top in range(start, stop, BAND):
            draw_band(triangles, chosen, top, band)
            band.maps[:, ~band.drawn] = -FAR
            rows = maps[:, top : top + BAND]
            for plane in range(4):
                values = band.maps[:, :, plane].reshape(BAND, -1)
                rows[plane // 2, ..., plane % 2] = values[: rows.shape[1], :width]

    parallel_ranges(draw, height, 8 * BAND)
    return maps[0], maps[1]


@kernel(inline=True)
def map_at(maps: Array, at: int, which: int) -> tuple[Lanes, Lanes]:
    """The x and y that the block at a flat index reads in one image."""
    return load(maps, at + 2 * which * WIDTH), load(maps, at + (2 * which + 1) * WIDTH)


@kernel
def draw_band(triangles: Triangles, chosen: Indices, top: int, band: Band) -> None:
    """Fill the band from row `top`. Later triangles win; what none covers reads from far away."""
    triangles, chosen, band = borrowed((triangles, chosen, band))
    for block in range(len(band.drawn)):
        band.drawn[block] = False
    for index in range(len(chosen)):
        k = np.uint64(chosen[index])
        if triangles.rows[0, k] >= top + BAND or triangles.rows[2, k] <= top:
            continue
        low, high = _find_spans(triangles, k, top, band)
        for block in range(low // WIDTH, (high + WIDTH - 1) // WIDTH):
            if not band.drawn[np.uint64(block)]:
                _open_column(band, block)
            _fill_column(triangles, k, top, max(low, block * WIDTH), band, block)


@kernel(inline=True)
def _edge(edges: Array, k: np.uint64, edge: np.integer[Any], first: int) -> Lanes:
    """The x on each row of the band of an edge that begins on its row `first`.

    It is followed from its own first row within the band, which keeps nearly level edges exact.
    """
    start, per_row = max(first, 0), edges[k, edge, 1]
    return (lane_numbers() - start) * per_row + (edges[k, edge, 0] + (start - first) * per_row)


@kernel(inline=True)
def _find_spans(triangles: Triangles, k: np.uint64, top: int, band: Band) -> tuple[int, int]:
    """Fill in `band.spans` for a triangle, and return the range of x that they reach."""
    rows, edges, lines = triangles.rows, triangles.edges, lane_numbers()
    first, middle, last = rows[0, k] - top, rows[1, k] - top, rows[2, k] - top
    long = _edge(edges, k, _LONG, first)
    short = where(lines < middle, _edge(edges, k, _UPPER, first), _edge(edges, k, _LOWER, middle))
    covered, width = (lines >= first) & (lines < last), float(len(band.drawn) * WIDTH)
    left = clamp(where(covered, where(long < short, long, short), width), 0.0, width)
    right = clamp(where(covered, where(long < short, short, long), 0.0), 0.0, width)
    store(band.spans, 0, left)
    store(band.spans, BAND, right)
    return math.ceil(-largest(0.0 - left)), math.ceil(largest(right))


@kernel(inline=True)
def _open_column(band: Band, block: int) -> None:
    """Start a column of blocks, with no triangle on it."""
    band.drawn[np.uint64(block)] = True
    for line in range(BAND):
        cell = line * len(band.drawn) + block
        for plane in range(0, TRAITS_PLANE, WIDTH):
            store(band.maps, cell * BLOCK_OF_MAPS + plane, repeat(-FAR))
        store(band.maps, cell * BLOCK_OF_MAPS + TRAITS_PLANE, repeat(0.0))
        band.taps[np.uint64(cell)] = 0


@kernel(inline=True)
def _fill_column(
    triangles: Triangles, k: np.uint64, top: int, left: int, band: Band, block: int
) -> None:
    """Write a triangle's maps on one column of blocks, in which it starts at x = `left`."""
    rows, _, affine, traits, taps = triangles
    start, stop = max(rows[0, k] - top, 0), min(rows[2, k] - top, BAND)
    x, y = lane_numbers() + block * WIDTH, top + start
    xa, xa_by_y = _first_line(affine, k, _X_IN_A, x, left, y)
    ya, ya_by_y = _first_line(affine, k, _Y_IN_A, x, left, y)
    xb, xb_by_y = _first_line(affine, k, _X_IN_B, x, left, y)
    yb, yb_by_y = _first_line(affine, k, _Y_IN_B, x, left, y)
    has_traits, down = taps[k] + traits[k, ONLY] > 0, repeat(0.0)
    for line in range(np.uint64(start), np.uint64(stop)):
        inside = (x >= band.spans[0, line]) & (x < band.spans[1, line])
        cell = np.int64(line) * len(band.drawn) + block
        at = int(cell) * BLOCK_OF_MAPS
        store_where(band.maps, at + _X_IN_A * WIDTH, down * xa_by_y + xa, inside)
        store_where(band.maps, at + _Y_IN_A * WIDTH, down * ya_by_y + ya, inside)
        store_where(band.maps, at + _X_IN_B * WIDTH, down * xb_by_y + xb, inside)
        store_where(band.maps, at + _Y_IN_B * WIDTH, down * yb_by_y + yb, inside)
        down = down + 1.0
        if has_traits:
            store_where(band.maps, at + TRAITS_PLANE, repeat(k * TRAITS), inside)
            band.taps[np.uint64(cell)] |= taps[k] * any_lane(inside)


@kernel(inline=True)
def _first_line(
    affine: Array, k: np.uint64, plane: np.integer[Any], x: Lanes, left: int, y: int
) -> tuple[Lanes, Lanes]:
    """One map along a line, and its change from line to line.

    The Jacobian is applied from (left, y), next to the triangle: a sliver's may be huge.
    """
    origin, by_x, by_y = affine[k, plane, 0], affine[k, plane, 1], affine[k, plane, 2]
    return (x - left) * by_x + (origin + by_x * left + by_y * y), repeat(by_y)
