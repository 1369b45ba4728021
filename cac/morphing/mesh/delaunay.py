"""A Delaunay triangulation that grows point by point inside a square.

SciPy's would slow a morph by more than 5% (`benchmarks/libraries.py`).

Edge `3 * k + i` runs from corner i of triangle k to its next corner. Its twin is the same edge in
the neighbouring triangle, running the other way.
"""

from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Floats, Indices
from cac.kernels import kernel

_LEAST_CLEARANCE = 1e-5
_ON_THE_EDGE = 1e-14  # twice an area that is only rounding
_OUTSIDE = -1  # the twin of an edge of the square
_SQUARE_CORNERS = 4
_EDGES_PER_POINT = 6  # each adds two triangles


class _HalfEdges(NamedTuple):
    points: Array
    corners: Indices
    """The point at which each edge starts."""
    twins: Indices


@kernel(inline=True)
def _after(edge: int) -> int:
    return edge - 2 if edge % 3 == 2 else edge + 1


@kernel(inline=True)
def _before(edge: int) -> int:
    return edge + 2 if edge % 3 == 0 else edge - 1


@kernel(inline=True)
def _edge_count(points: int) -> int:
    return _EDGES_PER_POINT * (points - _SQUARE_CORNERS + 1)


@kernel
def _locate(mesh: _HalfEdges, point: complex, edge: int) -> int:
    """Walk from `edge` to the triangle that holds `point`, and return one of its edges."""
    points, corners, twins = mesh
    passed = 0
    for _ in range(len(corners)):
        start = points[corners[edge]]
        side = (points[corners[_after(edge)]] - start).conjugate() * (point - start)
        if side.imag < -_ON_THE_EDGE and twins[edge] != _OUTSIDE:
            edge, passed = twins[edge], 0
        edge, passed = _after(edge), passed + 1
        if passed > 3:
            break
    return edge


@kernel
def _nearby(mesh: _HalfEdges, first: int, point: complex, clearance: float, otherwise: int) -> int:
    """A corner within `clearance` of the point: the triangle's own, or else a neighbour's."""
    points, corners, twins = mesh
    for edge in range(first + 2, first - 1, -1):
        if abs(points[corners[edge]] - point) < clearance:
            return int(corners[edge])
    for edge in range(first + 2, first - 1, -1):
        across = corners[_before(twins[edge])]
        if twins[edge] != _OUTSIDE and abs(points[across] - point) < clearance:
            return int(across)
    return otherwise


@kernel
def _split(mesh: _HalfEdges, first: int, new: int, outer: Indices) -> None:
    """Cut a triangle in three at the point `new`, and list the edges that face it in `outer`."""
    _, corners, twins = mesh
    second = _edge_count(new)
    third = second + 3
    outer[0], outer[1], outer[2] = first, second, third
    corners[second], corners[second + 1] = corners[first + 1], corners[first + 2]
    corners[third], corners[third + 1] = corners[first + 2], corners[first]
    twins[second], twins[third] = twins[first + 1], twins[first + 2]
    for i in range(3):
        edge, following = outer[i], outer[(i + 1) % 3]
        corners[edge + 2], twins[twins[edge]] = new, edge
        twins[edge + 1], twins[following + 2] = following + 2, edge + 1


@kernel
def _restore(mesh: _HalfEdges, stack: Indices) -> None:
    """Flip the three edges on the stack, which face a new point, and all that this uncovers."""
    points, corners, twins = mesh
    top = 3
    while top:
        top -= 1
        edge = stack[top]
        twin = twins[edge]
        if twin == _OUTSIDE:
            continue
        back, twin_back = _before(edge), _before(twin)
        new = points[corners[back]]
        p, q = points[corners[twin]] - new, points[corners[edge]] - new
        r = points[corners[twin_back]] - new
        # The new point is in the neighbour's circle if the angles facing the edge pass 180°.
        if (q.conjugate() * p * (p - r).conjugate() * (q - r)).imag >= 0:
            continue
        corners[edge], corners[twin] = corners[twin_back], corners[back]
        beyond, beside = twins[twin_back], twins[back]
        twins[edge], twins[twin], twins[back], twins[twin_back] = beyond, beside, twin_back, back
        twins[beyond], twins[beside] = edge, twin
        stack[top], stack[top + 1] = edge, _after(twin)
        top += 2


@kernel
def _insert(
    mesh: _HalfEdges, count: int, new: Array, clearance: Floats, numbers: Indices, stack: Indices
) -> tuple[int, int]:
    """Add to the first `count` points, and return how many points and edges there are then."""
    edge = int(np.intp(0))  # a literal would compile the callees twice
    for n in range(len(new)):
        edge = _locate(mesh, new[n], edge)
        first = edge - edge % 3
        numbers[n] = _nearby(mesh, first, new[n], clearance[n], count)
        if numbers[n] == count:
            mesh.points[count] = new[n]
            _split(mesh, first, count, stack)
            _restore(mesh, stack)
            count += 1
    return count, _edge_count(count)


class Triangulation:
    """Starts as a square of half-width `reach` round the origin. Points are complex."""

    def __init__(self, reach: float) -> None:
        self.points: Array = reach * np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
        self._corners = np.array([0, 1, 2, 0, 2, 3])
        self._twins = np.array([_OUTSIDE, _OUTSIDE, 3, 2, _OUTSIDE, _OUTSIDE])

    @property
    def triangles(self) -> Indices:
        """(T, 3), each with positive area."""
        return self._corners.reshape(-1, 3)

    def insert(self, new: Array, clearance: Floats | float = 0.0) -> Indices:
        """Add points and return their numbers. One within `clearance` of another becomes it."""
        # One spare edge at the end takes what is written to the twin `_OUTSIDE`.
        room = np.zeros(_EDGES_PER_POINT * len(new) + 1, np.int64)
        points = np.append(self.points, np.zeros(len(new)))
        corners, twins = np.append(self._corners, room), np.append(self._twins, room)
        numbers = np.empty(len(new), np.int64)
        count, used = _insert(
            _HalfEdges(points, corners, twins),
            len(self.points),
            np.array(new, np.complex128),
            np.maximum(np.full(len(new), _LEAST_CLEARANCE), clearance),
            numbers,
            np.empty_like(corners),
        )
        self.points, self._corners, self._twins = points[:count], corners[:used], twins[:used]
        return numbers
