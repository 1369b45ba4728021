"""Finding points in a mesh. Points are complex."""

import numpy as np

from cac.arrays import Array, Floats, Indices
from cac.kernels import kernel

_ROUNDING = 1e-9


@kernel
def _scan(corners: Array, spans: Indices, points: Array, owners: Indices, shares: Floats) -> None:
    for k in range(len(corners)):
        origin = corners[k, 0]
        side, other = corners[k, 1] - origin, corners[k, 2] - origin
        area = (side.conjugate() * other).imag
        left = min(0.0, side.real, other.real) - _ROUNDING
        right = max(0.0, side.real, other.real) + _ROUNDING
        for i in range(np.uint64(spans[k, 0]), np.uint64(spans[k, 1])):
            offset = points[i] - origin
            if not left <= offset.real <= right:
                continue
            second = (offset.conjugate() * other).imag / area
            third = (side.conjugate() * offset).imag / area
            if second >= -_ROUNDING and third >= -_ROUNDING and second + third <= 1 + _ROUNDING:
                owners[i] = k
                shares[i, 0], shares[i, 1], shares[i, 2] = 1 - second - third, second, third


def barycentric(points: Array, vertices: Array, triangles: Indices) -> tuple[Indices, Floats]:
    """The triangle that holds each point, and its (N, 3) share of the corners; NaN if none does."""
    order, corners = points.imag.argsort(kind="stable"), vertices[triangles]
    rising = points[order]
    heights = corners.imag.min(axis=1) - _ROUNDING, corners.imag.max(axis=1) + _ROUNDING
    spans = np.column_stack([rising.imag.searchsorted(height) for height in heights])
    owners, shares = np.zeros(len(points), np.int64), np.full((len(points), 3), np.nan)
    _scan(corners, spans, rising, owners, shares)
    back = order.argsort()
    return owners[back], shares[back]
