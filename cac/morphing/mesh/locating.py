"""Finding points in a mesh. Points are complex."""

import math

import numpy as np

from cac.arrays import Array, Floats, Indices
from cac.kernels import kernel

_ROUNDING = 1e-9


@kernel(inline=True)
def _count_below(rising: Floats, start: int, stop: int, limit: float) -> int:
    while start < stop:
        middle = (start + stop) >> 1
        start, stop = (middle + 1, stop) if rising[middle] < limit else (start, middle)
    return start


@kernel
def _scan(
    corners: Array,
    strips: Floats,
    length: int,
    order: Indices,
    places: Floats,
    owners: Indices,
    shares: Floats,
) -> None:
    """`strips` has the top of each strip of the (2, N) `places`, which run from left to right."""
    xs, ys = places[0], places[1]
    for k in range(len(corners)):
        origin, b, c = corners[k, 0], corners[k, 1], corners[k, 2]
        side, other = b - origin, c - origin
        area = side.real * other.imag - side.imag * other.real
        left = min(origin.real, b.real, c.real) - _ROUNDING
        right = max(origin.real, b.real, c.real) + _ROUNDING
        top = _count_below(strips, 1, len(strips), min(origin.imag, b.imag, c.imag) - _ROUNDING)
        bottom = max(origin.imag, b.imag, c.imag) + _ROUNDING
        for strip in range(top - 1, len(strips)):
            if not strips[strip] <= bottom:
                break
            stop = min((strip + 1) * length, len(order))
            for i in range(_count_below(xs, strip * length, stop, left), stop):
                if not xs[i] <= right:
                    break
                x, y = xs[i] - origin.real, ys[i] - origin.imag
                second = (x * other.imag - y * other.real) / area
                third = (side.real * y - side.imag * x) / area
                if min(second, third, 1 - second - third) >= -_ROUNDING and area:
                    at = order[i]
                    owners[at] = k
                    shares[at, 0], shares[at, 1], shares[at, 2] = 1 - second - third, second, third


def barycentric(points: Array, vertices: Array, triangles: Indices) -> tuple[Indices, Floats]:
    """The triangle that holds each point, and its (N, 3) share of the corners; NaN if none does."""
    owners, shares = np.zeros(len(points), np.int64), np.full((len(points), 3), np.nan)
    order = np.flatnonzero(np.isfinite(points))
    if len(order):
        order, length = order[points.imag[order].argsort(kind="stable")], 4 * math.isqrt(len(order))
        strips = points.imag[order[::length]]
        for start in range(0, len(order), length):
            strip = order[start : start + length]
            strip[:] = strip[points.real[strip].argsort()]
        places = np.array([points.real[order], points.imag[order]])
        _scan(vertices[triangles], strips, length, order, places, owners, shares)
    return owners, shares
