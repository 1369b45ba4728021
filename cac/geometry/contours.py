"""Closed polygons, as (N, 2) arrays whose last point joins the first.

Outer contours and cages have positive `signed_area`: clockwise on screen, where y points down.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Floats, Points
from cac.errors import CacError
from cac.geometry.complex_plane import as_complex, as_real
from cac.kernels import kernel


def as_points(
    values: ArrayLike, name: str, *, at_least: int = 0, exactly: int | None = None
) -> Points:
    """A checked, contiguous and writable (N, 2) array: the one layout kernels compile for."""
    try:
        points = np.require(np.asarray(values), np.float64, ["C", "W"])
    except (TypeError, ValueError):
        raise CacError(f"{name} must be an (N, 2) array of x, y, but is {values!r:.60}.") from None
    if points.ndim != 2 or points.shape[1] != 2:
        raise CacError(f"{name} must be an (N, 2) array of x, y, but has shape {points.shape}.")
    if len(points) < at_least or exactly not in (None, len(points)):
        wanted = exactly or f"at least {at_least}"
        raise CacError(f"{name} needs {wanted} points, but has {len(points)}.")
    if not np.isfinite(points).all():
        raise CacError(f"{name} holds a value that is not a finite number.")
    return points


def edges(polygon: Points) -> Points:
    """The vector from each point to the next."""
    return np.concatenate([polygon[1:], polygon[:1]]) - polygon


@kernel
def _sum_wedges(polygon: Points) -> tuple[float, float, float, float]:
    """Over the triangles that each edge spans with the first point."""
    area = x = y = squares = 0.0
    for i in range(2, len(polygon)):
        xa, ya = polygon[i - 1, 0] - polygon[0, 0], polygon[i - 1, 1] - polygon[0, 1]
        xb, yb = polygon[i, 0] - polygon[0, 0], polygon[i, 1] - polygon[0, 1]
        wedge = xa * yb - ya * xb
        area, x, y = area + wedge, x + wedge * (xa + xb), y + wedge * (ya + yb)
        squares += wedge * (xa * xa + xa * xb + xb * xb + ya * ya + ya * yb + yb * yb)
    x, y = x / (3 * area), y / (3 * area)
    return area / 2, x, y, squares / 12 - area / 2 * (x * x + y * y)


def moments(polygon: Points) -> tuple[float, Floats, float]:
    """The `signed_area`, the `centroid`, and the polar moment of inertia about that."""
    area, x, y, inertia = _sum_wedges(np.require(polygon, np.float64, ["C", "W"]))
    return area, polygon[0] + np.array([x, y]), inertia


def signed_area(polygon: Points) -> float:
    """The enclosed area: positive for outer contours, negative for holes."""
    return moments(polygon)[0]


def centroid(polygon: Points) -> Floats:
    """The centre of the enclosed area."""
    return moments(polygon)[1]


@kernel
def _add_up_edges(polygon: Points, lengths: Floats) -> None:
    for i in range(len(polygon)):
        end = i + 1 if i + 1 < len(polygon) else 0
        across, down = polygon[end, 0] - polygon[i, 0], polygon[end, 1] - polygon[i, 1]
        lengths[i + 1] = lengths[i] + math.sqrt(across * across + down * down)


def arc_lengths(polygon: Points) -> Floats:
    """The (N + 1,) distances along the polygon to each point; the last is the perimeter."""
    lengths = np.zeros(len(polygon) + 1)
    _add_up_edges(np.require(polygon, np.float64, ["C", "W"]), lengths)
    return lengths


def points_along(polygon: Points, fractions: ArrayLike) -> Points:
    """The points at these fractions of the perimeter, which wrap round at 1."""
    lengths, closed = arc_lengths(polygon), np.concatenate([polygon, polygon[:1]], dtype=float)
    wanted = np.subtract(fractions, np.floor(fractions)) * lengths[-1]
    return as_real(np.asarray(np.interp(wanted, lengths, as_complex(closed))))


def resample(polygon: Points, count: int) -> Points:
    """`count` points at equal distances along the polygon, from its first point."""
    return points_along(polygon, np.arange(count) / count)


@kernel(inline=True)
def _side(polygon: Points, start: int, end: int, point: int) -> float:
    x, y = polygon[start, 0], polygon[start, 1]
    return (polygon[end, 0] - x) * (polygon[point, 1] - y) - (polygon[end, 1] - y) * (
        polygon[point, 0] - x
    )


@kernel(inline=True)
def edges_cross(polygon: Points, first: int, second: int) -> bool:
    """Whether the edges that start at these two points cross each other."""
    first_end = first + 1 if first + 1 < len(polygon) else 0
    second_end = second + 1 if second + 1 < len(polygon) else 0
    # For edges on one line the sides are rounding noise, so their extents must decide.
    for axis in range(2):
        a, b = polygon[first, axis], polygon[first_end, axis]
        c, d = polygon[second, axis], polygon[second_end, axis]
        if max(a, b) < min(c, d) or max(c, d) < min(a, b):
            return False
    return (
        _side(polygon, first, first_end, second) * _side(polygon, first, first_end, second_end) < 0
        and _side(polygon, second, second_end, first)
        * _side(polygon, second, second_end, first_end)
        < 0
    )


@kernel
def crosses_itself(polygon: Points) -> bool:
    """Whether any two edges cross."""
    count = len(polygon)
    for first in range(count - 2):
        for second in range(first + 2, count if first else count - 1):
            if edges_cross(polygon, first, second):
                return True
    return False
