"""A Delaunay triangulation that grows point by point inside a square.

Edge `3 * k + i` runs from corner i of triangle k to its next corner.
"""

import numpy as np

from cac.arrays import Array, Floats, Indices
from cac.kernels import kernel

_LEAST_CLEARANCE = 1e-5


@kernel(inline=True)
def _after(edge: int) -> int:
    return edge - 2 if edge % 3 == 2 else edge + 1


@kernel
def _locate(points: Array, corners: Indices, twins: Indices, point: complex, edge: int) -> int:
    """Walk to the triangle that holds `point`, and return one of its edges."""
    passed = 0
    for _ in range(len(corners)):
        start = points[corners[edge]]
        side = (points[corners[_after(edge)]] - start).conjugate() * (point - start)
        if side.imag < -1e-14 and twins[edge] >= 0:
            edge, passed = twins[edge], 0
        edge, passed = _after(edge), passed + 1
        if passed == 4:
            break
    return edge


@kernel
def _restore(points: Array, corners: Indices, twins: Indices, stack: Indices) -> None:
    """Flip the three edges on the stack, which face a new point, and all that this uncovers."""
    top = 3
    while top:
        top -= 1
        edge = stack[top]
        twin = twins[edge]
        if twin < 0:
            continue
        back, twin_back = _after(_after(edge)), _after(_after(twin))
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
    points: Array,
    corners: Indices,
    twins: Indices,
    count: int,
    new: Array,
    clearance: Floats,
    numbers: Indices,
    stack: Indices,
) -> int:
    edge = count - count
    for n in range(len(new)):
        edge = _locate(points, corners, twins, new[n], edge)
        first, numbers[n] = edge - edge % 3, count
        for side in range(first, first + 3):
            if twins[side] >= 0:
                across = corners[_after(_after(twins[side]))]
                if abs(points[across] - new[n]) < clearance[n]:
                    numbers[n] = across
        for side in range(first, first + 3):
            if abs(points[corners[side]] - new[n]) < clearance[n]:
                numbers[n] = corners[side]
        if numbers[n] != count:
            continue
        points[count] = new[n]
        used = 6 * count - 18
        stack[0], stack[1], stack[2] = first, used, used + 3
        corners[used], corners[used + 1] = corners[first + 1], corners[first + 2]
        corners[used + 3], corners[used + 4] = corners[first + 2], corners[first]
        twins[used], twins[used + 3] = twins[first + 1], twins[first + 2]
        for i in range(3):
            outer, following = stack[i], stack[(i + 1) % 3]
            corners[outer + 2], twins[twins[outer]] = count, outer
            twins[outer + 1], twins[following + 2] = following + 2, outer + 1
        _restore(points, corners, twins, stack)
        count += 1
    return count


class Triangulation:
    """Starts as a square of half-width `reach` round the origin. Points are complex."""

    def __init__(self, reach: float) -> None:
        self.points: Array = reach * np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
        self._corners = np.array([0, 1, 2, 0, 2, 3])
        self._twins = np.array([-1, -1, 3, 2, -1, -1])

    @property
    def triangles(self) -> Indices:
        """(T, 3), each with positive area."""
        return self._corners.reshape(-1, 3)

    def insert(self, new: Array, clearance: Floats | float = 0.0) -> Indices:
        """Add points and return their numbers. One within `clearance` of another becomes it."""
        # One spare edge at the end takes what is written to twin -1, the square's outside.
        spare = (0, 6 * len(new) + 1)
        points = np.pad(self.points, (0, len(new)))
        corners, twins = np.pad(self._corners, spare), np.pad(self._twins, spare)
        numbers = np.empty(len(new), np.int64)
        count = _insert(
            points,
            corners,
            twins,
            len(self.points),
            np.array(new, np.complex128),
            np.maximum(np.full(len(new), _LEAST_CLEARANCE), clearance),
            numbers,
            np.empty_like(corners),
        )
        used = 6 * count - 18
        self.points, self._corners, self._twins = points[:count], corners[:used], twins[:used]
        return numbers
