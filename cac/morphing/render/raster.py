"""From triangles to the position that each pixel reads in the two images, a tile at a time.

A band is 16 rows of the canvas, a tile 16 columns of a band, and a line one row of a tile.
"""

from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Size, aligned_empty
from cac.kernels import kernel
from cac.kernels.lanes import (
    WIDTH,
    Lanes,
    as_bits,
    ceiling,
    clamp,
    first_lane,
    lane_numbers,
    largest,
    last_lane,
    load,
    repeat,
    store,
    store_where,
    where,
)
from cac.morphing.render.triangles import DRAWN, FAR, ONLY, SHOWS, TRAITS, Triangles
from cac.threads import parallel_ranges

BAND = WIDTH  # rows
LINE_OF_MAPS = 4 * WIDTH
HAS_TRAITS, UNMATCHED = 4, 8  # bits that say what a tile holds, besides those of `SHOWS`
_LEFT, _RIGHT, _TOP, _TRAITS, _TAPS, _HOLDS = range(6)
_PIECES_AT_ONCE = 64  # as the bits of a number
_LONG, _UPPER, _LOWER = range(3)


class Band(NamedTuple):
    """Room for the pieces of triangles that lie in one band."""

    places: Array
    """(6, N) int32: each piece's first x, the x beyond it, its first line, the flat index of its
    traits, its taps, and what a tile holds with it."""
    spans: Array
    """(N, 2, 16) float32: its first x on each line, and the x beyond."""
    planes: Array
    """(N, 4, 3) float32: each map at its first x and line, and its row of the Jacobian."""


class MapTile(NamedTuple):
    """What each pixel of a tile reads."""

    maps: Array
    """(16, 4, 16) float32: x and y in the first image, then in the second. Where no triangle lies,
    the first is far away and the others mean nothing."""
    traits: Array
    """(16, 16) float32: the flat index of each pixel's traits, if the tile `HAS_TRAITS`."""
    taps: Array
    """(16,) int32: the most `taps` of any triangle on each line, likewise."""


def new_band(triangles: Triangles) -> Band:
    """Room for any band of these triangles."""
    count = triangles.rows.shape[1]
    places, planes = np.empty((6, count), np.int32), np.empty((count, 4, 3), np.float32)
    return Band(places, aligned_empty((count, 2, BAND)), planes)


def new_tile() -> MapTile:
    """Room for a tile."""
    maps, traits = aligned_empty((BAND, 4, WIDTH)), aligned_empty((BAND, WIDTH))
    return MapTile(maps, traits, np.empty(BAND, np.int32))


def draw_maps(triangles: Triangles, size: Size) -> tuple[Array, Array]:
    """Both maps of a whole canvas, as (H, W, 2) float32. Where no triangle lies they are far."""
    width, height = size
    maps = np.empty((2, height, width, 2), np.float32)

    def draw(start: int, stop: int) -> None:
        _draw_maps(triangles, new_band(triangles), new_tile(), start, stop, maps)

    parallel_ranges(draw, height, 8 * BAND)
    return maps[0], maps[1]


@kernel
def _draw_maps(
    triangles: Triangles, band: Band, tile: MapTile, start: int, stop: int, maps: Array
) -> None:
    width = maps.shape[2]
    for top in range(start, stop, BAND):
        pieces = cut_band(triangles, top, width, band)
        for left in range(0, width, WIDTH):
            holds = draw_tile(band, pieces, left, tile)
            for line in range(np.uint64(min(BAND, stop - top))):
                y = np.uint64(top) + line
                for lane in range(np.uint64(min(WIDTH, width - left))):
                    x, covered = np.uint64(left) + lane, holds and tile.maps[line, 0, lane] != -FAR
                    for plane in range(4):
                        value = tile.maps[line, plane, lane] if covered else np.float32(-FAR)
                        maps[plane >> 1, y, x, plane & 1] = value


@kernel(inline=True)
def is_covered(maps: Array, line: int) -> Lanes:
    """Which pixels of a line lie in a triangle."""
    return load(maps, line * LINE_OF_MAPS) != -FAR


@kernel(inline=True)
def map_at(maps: Array, line: int, which: int) -> tuple[Lanes, Lanes]:
    """The x and y that a line reads in one image."""
    at = line * LINE_OF_MAPS + 2 * which * WIDTH
    return load(maps, at), load(maps, at + WIDTH)


@kernel(inline=True)
def cut_band(triangles: Triangles, top: int, width: int, band: Band) -> int:
    """Fill the band from row `top` with pieces of triangles, in their order, and count them."""
    rows, count, pieces = triangles.rows, triangles.rows.shape[1], 0
    for start in range(0, count, WIDTH):
        crossing = as_bits((load(rows, start) < top + BAND) & (load(rows, 2 * count + start) > top))
        while crossing:
            k = np.uint64(start + first_lane(crossing))
            _cut_piece(triangles, k, top, width, band, np.uint64(pieces))
            crossing, pieces = crossing & crossing - 1, pieces + 1
    return pieces


@kernel(inline=True)
def _edge(edges: Array, k: np.uint64, edge: int, first: int) -> Lanes:
    """The x on each row of the band of an edge that begins on its row `first`.

    It is followed from its own first row within the band, which keeps nearly level edges exact.
    """
    start, per_row = max(first, 0), edges[k, edge, 1]
    return (lane_numbers() - start) * per_row + (edges[k, edge, 0] + (start - first) * per_row)


@kernel(inline=True)
def _cut_piece(
    triangles: Triangles, k: np.uint64, top: int, width: int, band: Band, piece: np.uint64
) -> None:
    (rows, edges, affine, traits, taps), (places, spans, planes) = triangles, band
    lines = lane_numbers()
    first, middle, last = rows[0, k] - top, rows[1, k] - top, rows[2, k] - top
    long = _edge(edges, k, _LONG, first)
    short = where(lines < middle, _edge(edges, k, _UPPER, first), _edge(edges, k, _LOWER, middle))
    covered, end = (lines >= first) & (lines < last), float(width)
    left = ceiling(clamp(where(covered, where(long < short, long, short), end), 0.0, end))
    right = ceiling(clamp(where(covered, where(long < short, short, long), 0.0), 0.0, end))
    store(spans[piece], 0, left)
    store(spans[piece], BAND, right)
    x, line = -largest(0.0 - left), max(first, 0)
    places[_LEFT, piece], places[_RIGHT, piece] = x, largest(right)
    places[_TOP, piece], places[_TRAITS, piece], places[_TAPS, piece] = line, k * TRAITS, taps[k]
    unmatched = (HAS_TRAITS | UNMATCHED) * (traits[k, ONLY] > 0)
    places[_HOLDS, piece] = int(traits[k, SHOWS]) | HAS_TRAITS * (taps[k] > 0) | unmatched
    for plane in range(4):
        # The Jacobian is applied from next to the triangle, as a sliver's may be huge.
        by_x, by_y = affine[k, plane, 1], affine[k, plane, 2]
        planes[piece, plane, 0] = affine[k, plane, 0] + by_x * x + by_y * (top + line)
        planes[piece, plane, 1], planes[piece, plane, 2] = by_x, by_y


@kernel(inline=True)
def draw_tile(band: Band, pieces: int, left: int, tile: MapTile) -> int:
    """Fill the band's tile from x = `left`, and say what it holds. Later triangles win."""
    places, holds = band.places, 0
    for start in range(0, pieces, _PIECES_AT_ONCE):
        crossing = 0
        for lane in range(0, _PIECES_AT_ONCE, WIDTH):
            lows, highs = load(places, start + lane), load(places[_RIGHT], start + lane)
            crossing |= as_bits((lows < left + WIDTH) & (highs > left)) << lane
        if pieces - start < _PIECES_AT_ONCE:
            crossing &= (1 << pieces - start) - 1
        while crossing:
            piece = np.uint64(start + first_lane(crossing))
            holds = _draw_piece(band, piece, left, tile, holds)
            crossing &= crossing - 1
    return holds


@kernel(inline=True)
def _draw_piece(band: Band, piece: np.uint64, left: int, tile: MapTile, holds: int) -> int:
    spans, planes, x = band.spans[piece], band.planes[piece], lane_numbers() + left
    starts, ends = load(spans, 0), load(spans, BAND)
    on_lines = (starts < left + WIDTH) & (ends > left) & (starts < ends)
    lines = as_bits(on_lines)
    if not lines:
        return holds
    if not holds:
        for line in range(BAND):
            store(tile.maps, line * LINE_OF_MAPS, repeat(-FAR))
    first, last = first_lane(lines), last_lane(lines)
    across, down = x - band.places[_LEFT, piece], repeat(first - band.places[_TOP, piece])
    xa, ya = _on_plane(planes, 0, across, down), _on_plane(planes, 1, across, down)
    xb, yb = _on_plane(planes, 2, across, down), _on_plane(planes, 3, across, down)
    steps = planes[0, 2], planes[1, 2], planes[2, 2], planes[3, 2]
    for line in range(first, last + 1):
        at, inside = line * LINE_OF_MAPS, _inside(spans, line, x)
        store_where(tile.maps, at, xa, inside)
        store_where(tile.maps, at + WIDTH, ya, inside)
        store_where(tile.maps, at + 2 * WIDTH, xb, inside)
        store_where(tile.maps, at + 3 * WIDTH, yb, inside)
        xa, ya, xb, yb = xa + steps[0], ya + steps[1], xb + steps[2], yb + steps[3]

    traits, taps = repeat(band.places[_TRAITS, piece]), band.places[_TAPS, piece]
    brings = int(band.places[_HOLDS, piece])
    if brings <= DRAWN:
        return holds | brings
    if not holds & HAS_TRAITS:
        store(tile.taps, 0, repeat(0.0))
        for line in range(BAND):
            store(tile.traits, line * WIDTH, repeat(0.0))
    store(tile.taps, 0, where(on_lines, load(tile.taps, 0) | taps, load(tile.taps, 0)))
    for line in range(first, last + 1):
        store_where(tile.traits, line * WIDTH, traits, _inside(spans, line, x))
    return holds | brings


@kernel(inline=True)
def _on_plane(planes: Array, plane: int, across: Lanes, down: Lanes) -> Lanes:
    return across * planes[plane, 1] + (down * planes[plane, 2] + planes[plane, 0])


@kernel(inline=True)
def _inside(spans: Array, line: int, x: Lanes) -> Lanes:
    return (x >= spans[0, np.uint64(line)]) & (x < spans[1, np.uint64(line)])
