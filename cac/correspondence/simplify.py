"""Fewer points for a pair of matched outlines."""

import numpy as np

from cac.arrays import Array, Floats, Indices
from cac.kernels import kernel


@kernel
def _find_worst(closed: Floats, corners: Indices, worst: Indices, errors: Floats) -> None:
    """For each span between corners, the point farthest from its chord, and the square of that."""
    for span in range(len(worst)):
        start, end, length = closed[corners[span]], closed[corners[span + 1]], 1e-30
        for axis in range(len(start)):
            length += (end[axis] - start[axis]) * (end[axis] - start[axis])
        for point in range(corners[span] + 1, corners[span + 1]):
            here, along, square = closed[point], 0.0, 0.0
            for axis in range(len(start)):
                along += (here[axis] - start[axis]) * (end[axis] - start[axis])
                square += (here[axis] - start[axis]) * (here[axis] - start[axis])
            share = min(max(along / length, 0.0), 1.0)
            error = square - share * (2 * along - share * length)
            if error > errors[span]:
                worst[span], errors[span] = point, error


def simplify(curve: Floats, tolerance: float, most: int, kept: Array | None = None) -> Indices:
    """The points of a closed (N, D) curve that keep it within `tolerance` (Douglas-Peucker).

    Those already `kept` stay. Once there are `most`, the tolerance gives way.
    """
    count = len(curve)
    closed = np.ascontiguousarray(np.vstack([curve, curve[:1]]), float)
    keep = np.zeros(count + 1, bool)
    keep[np.arange(5) * count // 4] = True
    if kept is not None:
        keep[kept] = True
    while (room := most + 1 - len(corners := np.flatnonzero(keep))) > 0:
        worst, errors = corners[:-1].copy(), np.zeros(len(corners) - 1)
        _find_worst(closed, corners, worst, errors)
        # Far worse spans go first, so that a tight budget is spent where it shows.
        split = np.flatnonzero(errors > max(tolerance**2, errors.max() / 16))
        if not len(split):
            break
        keep[worst[split[np.argsort(-errors[split], kind="stable")[:room]]]] = True
    return np.flatnonzero(keep[:-1])
