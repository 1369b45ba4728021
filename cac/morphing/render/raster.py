"""From triangles to the position that each pixel reads in the two images, a band at a time."""

import math
from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Indices, Size
from cac.kernels import kernel
from cac.morphing.render.lanes import (
    WIDTH,
    Lanes,
    any_lane,
    clamp,
    lane_numbers,
    largest,
    repeat,
    scratch,
    store,
    store_where,
    where,
)
from cac.morphing.render.triangles import FAR, ONLY, TRAITS, Triangles
from cac.threads import parallel_ranges

BAND = WIDTH  # rows
BLOCK_OF_MAPS = 5 * WIDTH
TRAITS_PLANE = 4 * WIDTH


class Band(NamedTuple):
    """The maps of 16 rows, in blocks of 16 pixels."""

    maps: Array
    """(16, blocks, 5, 16) float32: x and y in the first image, x and y in the second, and the
    flat index of the pixel's traits."""
    taps: Array
    """(16 * blocks,) uint32: the most `taps` of any triangle in each block."""
    drawn: Array
    """(blocks,) bool: the columns of blocks that hold anything."""


def new_band(width: int) -> Band:
    """Room for a band of a canvas."""
    blocks = -(-width // WIDTH)
    return Band(
        scratch((BAND, blocks, 5, WIDTH)),
        np.zeros(BAND * blocks, np.uint32),
        np.zeros(blocks, bool),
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
            draw_band(triangles, chosen, top, np.empty(2 * BAND, np.float32), band)
            band.maps[:, ~band.drawn] = -FAR
            rows = maps[:, top : top + BAND]
            for plane in range(4):
                values = band.maps[:, :, plane].reshape(BAND, -1)
                rows[plane // 2, ..., plane % 2] = values[: rows.shape[1], :width]

    parallel_ranges(draw, height, 8 * BAND)
    return maps[0], maps[1]


@kernel
def draw_band(triangles: Triangles, chosen: Indices, top: int, spans: Array, band: Band) -> None:
    """Fill the band from row `top`. Later triangles win; what none covers reads from far away."""
    rows, edges, affine, traits, taps = triangles
    maps, block_taps, drawn = band
    blocks = len(drawn)
    for block in range(blocks):
        drawn[block] = False
    lanes = lane_numbers()
    for index in range(len(chosen)):
        k = np.uint64(chosen[index])
        first, middle, last = rows[0, k] - top, rows[1, k] - top, rows[2, k] - top
        if first >= BAND or last <= 0:
            continue
        # The lanes are the band's rows here. Each edge starts from its own first row in the band,
        # which keeps nearly level edges exact.
        start, turn = max(first, 0), max(middle, 0)
        long = (lanes - start) * edges[k, 0, 1] + (
            edges[k, 0, 0] + (start - first) * edges[k, 0, 1]
        )
        upper = (lanes - start) * edges[k, 1, 1] + (
            edges[k, 1, 0] + (start - first) * edges[k, 1, 1]
        )
        lower = (lanes - turn) * edges[k, 2, 1] + (
            edges[k, 2, 0] + (turn - middle) * edges[k, 2, 1]
        )
        short = where(lanes < middle, upper, lower)
        covered = (lanes >= first) & (lanes < last)
        width = float(blocks * WIDTH)
        left = clamp(where(covered, where(long < short, long, short), width), 0.0, width)
        right = clamp(where(covered, where(long < short, short, long), 0.0), 0.0, width)
        store(spans, 0, left)
        store(spans, BAND, right)
        reads, trait = taps[k], repeat(k * TRAITS)
        special = taps[k] + traits[k, ONLY] > 0
        low, high = math.ceil(-largest(0.0 - left)), math.ceil(largest(right))
        for block in range(low // WIDTH, (high + WIDTH - 1) // WIDTH):
            column = np.uint64(block)
            if not drawn[column]:
                drawn[column] = True
                for row in range(BAND):
                    at = (row * blocks + block) * BLOCK_OF_MAPS
                    for plane in range(4):
                        store(maps, at + plane * WIDTH, repeat(-FAR))
                    block_taps[np.uint64(row * blocks + block)] = 0
                    store(maps, at + TRAITS_PLANE, repeat(0.0))
            x = lanes + block * WIDTH
            # Slopes are applied from a point in the triangle: a sliver's may be huge.
            from_x, from_y = float(max(low, block * WIDTH)), float(top + start)
            across = x - from_x
            xa = _along(affine[k, 0, 0], affine[k, 0, 1], affine[k, 0, 2], from_x, from_y, across)
            ya = _along(affine[k, 1, 0], affine[k, 1, 1], affine[k, 1, 2], from_x, from_y, across)
            xb = _along(affine[k, 2, 0], affine[k, 2, 1], affine[k, 2, 2], from_x, from_y, across)
            yb = _along(affine[k, 3, 0], affine[k, 3, 1], affine[k, 3, 2], from_x, from_y, across)
            slopes = (
                repeat(affine[k, 0, 2]),
                repeat(affine[k, 1, 2]),
                repeat(affine[k, 2, 2]),
                repeat(affine[k, 3, 2]),
            )
            down = repeat(0.0)
            for line in range(np.uint64(start), np.uint64(min(last, BAND))):
                inside = (x >= spans[line]) & (x < spans[line + np.uint64(BAND)])
                cell = line * np.uint64(blocks) + column
                at = int(np.int64(cell)) * BLOCK_OF_MAPS
                store_where(maps, at, down * slopes[0] + xa, inside)
                store_where(maps, at + WIDTH, down * slopes[1] + ya, inside)
                store_where(maps, at + 2 * WIDTH, down * slopes[2] + xb, inside)
                store_where(maps, at + 3 * WIDTH, down * slopes[3] + yb, inside)
                down = down + 1.0
                if special:
                    store_where(maps, at + TRAITS_PLANE, trait, inside)
                    block_taps[cell] |= reads * any_lane(inside)


@kernel(inline=True)
def _along(origin: float, by_x: float, by_y: float, x: float, y: float, across: Lanes) -> Lanes:
    return across * by_x + (origin + by_x * x + by_y * y)
