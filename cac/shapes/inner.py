"""Shortest paths that stay inside a polygon (Ling and Jacobs's inner distance).

They hardly change when a limb bends, as straight lines do.
"""

import math

import numpy as np

from cac.arrays import Floats, Indices, Points
from cac.geometry.contours import crosses_itself
from cac.kernels import kernel

# Areas under this count as zero, so that rounding does not decide along a straight side.
_FLAT = 1e-11


@kernel(inline=True)
def _sees(x: Floats, y: Floats, i: int, j: int) -> bool:
    """Whether the line from vertex i to vertex j stays inside. The last vertex is the first."""
    dx, dy, before = x[j] - x[i], y[j] - y[i], i - 1 if i else len(x) - 2
    ax, ay, bx, by = x[i + 1] - x[i], y[i + 1] - y[i], x[before] - x[i], y[before] - y[i]
    past_next, short_of_last = ax * dy - ay * dx > -_FLAT, dx * by - dy * bx > -_FLAT
    if ax * by - ay * bx > _FLAT:
        if not (past_next and short_of_last):
            return False
    elif not (past_next or short_of_last):
        return False
    crossings, x0, y0 = 0, x[i], y[i]
    for k in range(np.uint64(len(x) - 1)):
        px, py = x[k] - x0, y[k] - y0
        qx, qy = x[k + np.uint64(1)] - x0, y[k + np.uint64(1)] - y0
        side_p, side_q, from_i = dx * py - dy * px, dx * qy - dy * qx, px * qy - py * qx
        straddles = (min(side_p, side_q) < -_FLAT) & (max(side_p, side_q) > _FLAT)
        crossings += straddles & (from_i * (from_i + side_p - side_q) < 0)
    return crossings == 0


@kernel
def _join(x: Floats, y: Floats, lengths: Floats, firsts: Indices) -> None:
    count = len(lengths)
    for i in range(count):
        for j in range(i, count):
            joined = j - i <= 1 or j - i == count - 1 or _sees(x, y, i, j)
            straight = math.sqrt((x[j] - x[i]) ** 2 + (y[j] - y[i]) ** 2)
            lengths[i, j] = lengths[j, i] = straight if joined else math.inf
            firsts[i, j], firsts[j, i] = j, i


@kernel
def _shorten(corners: Indices, lengths: Floats, firsts: Indices, via: Floats) -> None:
    """Floyd and Warshall's steps, through these corners."""
    count = len(lengths)
    for corner in range(len(corners)):
        k = corners[corner]
        for j in range(count):
            via[j] = lengths[k, j] + _FLAT
        for i in range(count):
            to_k, first, length_row, first_row = lengths[i, k], firsts[i, k], lengths[i], firsts[i]
            gains = 0
            for j in range(count):
                gains += to_k + via[j] < length_row[j]
            for j in range(count if gains else 0):  # few rows gain, and writing some cells is slow
                shorter = to_k + via[j] < length_row[j]
                length_row[j] = to_k + via[j] if shorter else length_row[j]
                first_row[j] = first if shorter else first_row[j]


def inner_offsets(polygon: Points) -> tuple[Floats, Floats]:
    """The (N, N) x and y of the path between vertices, straightened along its first leg."""
    count = len(polygon)
    x, y = np.ascontiguousarray(np.vstack([polygon, polygon[:1]]).T)
    lengths, firsts = np.empty((count, count)), np.empty((count, count), np.int64)
    _join(x, y, lengths, firsts)
    # Paths bend only at corners that point inwards, unless the polygon crosses itself.
    sides = np.diff(x + 1j * y)
    outward = (np.roll(sides, 1).conj() * sides).imag > _FLAT
    _shorten(np.flatnonzero(~outward), lengths, firsts, np.empty(count))
    if lengths.max() == math.inf or crosses_itself(polygon):
        _shorten(np.flatnonzero(outward), lengths, firsts, np.empty(count))
    dx, dy = x.take(firsts) - x[:-1, None], y.take(firsts) - y[:-1, None]
    stretch = lengths / np.maximum(np.sqrt(dx * dx + dy * dy), _FLAT)
    return dx * stretch, dy * stretch
