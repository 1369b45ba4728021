"""A mesh's triangles at one time: their edges, their affine maps and their pixels' footprints."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Floats, Indices, Points
from cac.kernels import kernel
from cac.kernels.lanes import whole_lanes
from cac.threads import parallel_ranges

FAR = 1e6
MOST_TAPS = 8  # along each axis of a footprint
TRAITS = 12
ONLY = 8  # the trait that says from which single image a triangle is drawn
FIRST_ALONE, SECOND_ALONE = 1, 2  # its values, besides 0 for both
SHOWS = 9  # the trait that says of which objects a triangle may show anything
SHOWS_FIRST, SHOWS_SECOND, DRAWN = 1, 2, 3  # its values
_TRIANGLES_PER_TASK = 2500
_TAP_COUNTS = np.array([1 + byte.bit_count() for byte in range(256)], np.uint8)
_TAP_SPACING = 1.1
_BOX_VARIANCE = 4 / 3  # so that halving the size averages two points one pixel apart


class Triangles(NamedTuple):
    """Triangles that are ready to draw."""

    rows: Array
    """(3, T) int32: the first row at or below the top, middle and bottom corner."""
    edges: Array
    """(T, 3, 2): x on its first row, and dx/dy, of the long edge and the upper and lower ones."""
    maps: Array
    """(T, 4, 3): each map's value at the origin, and its row of the Jacobian."""
    traits: Array
    """(T, 12) float32: the two axes of a pixel's footprint in each image, `only` and `shows`."""
    taps: Array
    """(T,) uint32: a byte for each of those axes, with a bit set for each read beyond the first.
    So `|` gives the most reads of two triangles."""


@kernel(inline=True)
def _tap_bits(count: int, which: int, axis: int) -> int:
    return ((1 << count - 1) - 1) << 8 * (2 * which + axis)


@kernel(inline=True)
def tap_counts(taps: int, which: int) -> tuple[int, int]:
    """The reads along the major and the minor axis of a footprint in one image."""
    own = taps >> 16 * which
    return _TAP_COUNTS[np.uint8(own)], _TAP_COUNTS[np.uint8(own >> 8)]


def set_up(
    corners: Indices, points: Points, sources: Floats, only: Array, shows: Array | int = DRAWN
) -> Triangles:
    """Prepare (T, 3) triangles between `points`, which read the two images at (V, 4) `sources`."""
    count = whole_lanes(len(corners) + 1)  # the first is blank: pixels with no traits point to it
    ready = Triangles(
        np.zeros((3, count), np.int32),
        np.empty((count, 3, 2)),
        np.empty((count, 4, 3)),
        np.zeros((count, TRAITS), np.float32),
        np.zeros(count, np.uint32),
    )
    ready.traits[1 : 1 + len(only), ONLY] = only
    ready.traits[1 : 1 + len(only), SHOWS] = shows
    work = partial(_set_up, corners, np.ascontiguousarray(points), sources, ready)
    parallel_ranges(work, len(corners), _TRIANGLES_PER_TASK)
    return ready


@kernel
def _set_up(
    corners: Indices, points: Points, sources: Floats, ready: Triangles, begin: int, end: int
) -> None:
    rows, edges, maps, traits, taps = ready
    for index in range(begin, end):
        k = np.uint64(index + 1)
        top, middle = np.uint64(corners[index, 0]), np.uint64(corners[index, 1])
        bottom = np.uint64(corners[index, 2])
        if points[middle, 1] < points[top, 1]:
            top, middle = middle, top
        if points[bottom, 1] < points[middle, 1]:
            middle, bottom = bottom, middle
        if points[middle, 1] < points[top, 1]:
            top, middle = middle, top
        x0, y0, x1, y1 = points[top, 0], points[top, 1], points[middle, 0], points[middle, 1]
        x2, y2 = points[bottom, 0], points[bottom, 1]
        area = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)
        first, second = math.ceil(min(max(y0, 0.0), FAR)), math.ceil(min(max(y1, 0.0), FAR))
        last = math.ceil(min(max(y2, 0.0), FAR))
        if first == last or not abs(area) > 1e-18:
            continue
        rows[0, k], rows[1, k], rows[2, k] = first, second, last
        # Neighbours compute a shared edge from the same numbers, so no pixel falls between them.
        long, upper, lower = (x2 - x0) / (y2 - y0), (x1 - x0) / (y1 - y0), (x2 - x1) / (y2 - y1)
        edges[k, 0, 0], edges[k, 0, 1] = x0 + (first - y0) * long, long
        edges[k, 1, 0], edges[k, 1, 1] = x0 + (first - y0) * upper, upper
        edges[k, 2, 0], edges[k, 2, 1] = x1 + (second - y1) * lower, lower
        by_area = 1.0 / area
        for plane in range(4):
            start = sources[top, plane]
            to_middle = (sources[middle, plane] - start) * by_area
            to_bottom = (sources[bottom, plane] - start) * by_area
            along = to_middle * (y2 - y0) - to_bottom * (y1 - y0)
            down = to_bottom * (x1 - x0) - to_middle * (x2 - x0)
            maps[k, plane, 0] = start - along * x0 - down * y0
            maps[k, plane, 1], maps[k, plane, 2] = along, down

        # A pixel's footprint is an ellipse in the source. Interpolation already blurs by one
        # pixel; a box along each axis adds what is missing.
        for side in range(2):
            xx, xy = maps[k, 2 * side, 1], maps[k, 2 * side, 2]
            yx, yy = maps[k, 2 * side + 1, 1], maps[k, 2 * side + 1, 2]
            wide, tall, skew = xx * xx + xy * xy, yx * yx + yy * yy, xx * yx + xy * yy
            spread = math.sqrt(0.25 * (wide - tall) * (wide - tall) + skew * skew)
            major = 0.5 * (wide + tall) + spread
            if not _TAP_SPACING * _TAP_SPACING < _BOX_VARIANCE * (major - 1.0) < math.inf:
                continue
            # A nearly round one leans to the source's own axes, where few taps filter best.
            lean = wide - tall + math.copysign(0.3 * (major - 2.0 * spread), wide - tall)
            root = math.sqrt(lean * lean + 4.0 * skew * skew)
            x, y = (root + lean, 2.0 * skew) if lean >= 0.0 else (2.0 * skew, root - lean)
            by_norm = 1.0 / math.sqrt(x * x + y * y)
            x, y = x * by_norm, y * by_norm
            for axis in range(2):
                variance = wide * x * x + 2.0 * skew * x * y + tall * y * y
                length = math.sqrt(_BOX_VARIANCE * max(variance - 1.0, 0.0))
                length = min(length, (MOST_TAPS - 0.01) * _TAP_SPACING)
                taps[k] |= _tap_bits(1 + int(length * (1 / _TAP_SPACING)), side, axis)
                traits[k, 4 * side + 2 * axis] = x * length
                traits[k, 4 * side + 2 * axis + 1] = y * length
                x, y = -y, x
