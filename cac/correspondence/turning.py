"""Turning functions (Arkin et al. 1991), and the score of each cage shift (Definition 9)."""

import numpy as np

from cac.arrays import Floats, Points
from cac.geometry.contours import arc_lengths, edges


def turning_function(polygon: Points) -> tuple[Floats, Floats]:
    """The step function of direction against distance along a polygon of perimeter 1.

    Returns N + 1 breaks from 0 to 1, and the unwrapped direction of the N edges between them.
    """
    lengths, steps = arc_lengths(polygon), edges(polygon)
    return lengths / lengths[-1], np.unwrap(np.arctan2(steps[:, 1], steps[:, 0]))


def shift_scores(first: Points, second: Points) -> Floats:
    """The exact L2 distance between the turning functions of `first` and of each shift of `second`,
    after the best rotation. Lower is better."""
    count, shifts = len(first), np.arange(len(second))[:, None]
    breaks_a, angles_a = turning_function(first)
    breaks_b, angles_b = turning_function(np.vstack([second, second]))  # each shift is a part of it
    starts_b = 2 * (breaks_b[shifts + shifts.T] - breaks_b[shifts])
    starts = np.hstack([np.tile(breaks_a[:-1], (len(second), 1)), starts_b])
    order = starts.argsort(axis=1, kind="stable")
    widths = np.diff(np.take_along_axis(starts, order, axis=1), axis=1, append=1)
    in_a, in_b = (np.cumsum(own, axis=1) - 1 for own in (order < count, order >= count))
    gaps = angles_b[shifts + in_b] - angles_a[in_a]
    gaps -= (widths * gaps).sum(axis=1, keepdims=True)
    return np.sqrt((widths * gaps**2).sum(axis=1))
