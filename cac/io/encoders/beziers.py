"""Fitting cubic Bézier curves to several versions of one line, so that they can be interpolated."""

import numpy as np

from cac.morphing.artwork.paths import Polyline, dense, vertices_of


def _segment(lines: Polyline, tolerance: float) -> Polyline | None:
    """(K, 3): two control points and the end for each of (K, N) lines, if one segment will do."""
    start, end = lines[:, :1], lines[:, -1:]
    steps = np.linalg.norm(np.diff(lines), axis=0)
    u = np.append(0, np.cumsum(steps)) / (steps.sum() + 1e-12)
    if np.abs(start + u * (end - start) - lines).max() <= tolerance / 2:
        return start + (end - start) * np.array([1 / 3, 2 / 3, 1])
    for _ in range(5):
        inner = 3 * np.array([u * (1 - u) ** 2, u**2 * (1 - u)])
        rest = lines - start - (end - start) * u
        bends = (rest[:, None] * inner).sum(axis=2)
        bends = np.linalg.solve((inner[:, None] * inner).sum(axis=2) + 1e-9 * np.eye(2), bends.T).T
        misses = bends[:, :1] * inner[0] + bends[:, 1:] * inner[1] - rest
        if np.abs(misses).max() <= tolerance:
            return np.hstack([start + (end - start) * np.array([1 / 3, 2 / 3]) + bends, end])
        if np.abs(misses).max() > 12 * tolerance:
            break
        # One step of Newton's method slides each point to the nearest place on the curves.
        speeds = (
            end
            - start
            + 3 * (bends[:, :1] * (1 - u) * (1 - 3 * u) + bends[:, 1:] * u * (2 - 3 * u))
        )
        slide = (misses * speeds.conj()).real.sum(axis=0) / (
            (np.abs(speeds) ** 2).sum(axis=0) + 1e-9
        )
        u = np.maximum.accumulate((u - slide).clip(0, 1))
    return None


def fit_beziers(lines: Polyline, tolerance: float) -> Polyline:
    """(K, 1 + 3 S) points of S segments that stay within `tolerance` of (K, N) lines."""
    distinct, order = np.unique(lines, axis=0, return_inverse=True)
    keep = np.any([vertices_of(line, tolerance / 8) for line in distinct], axis=0)
    points = dense(distinct[:, keep], 10 * tolerance)
    found, first, count = [points[:, :1]], 0, points.shape[1]
    while first < count - 1:
        good, bad, best = first + 1, count, _segment(points[:, first : first + 2], np.inf)
        while bad - good > 1:  # the longest segment that fits
            last = min((good + bad) // 2, 2 * good - first + 16)
            if (fit := _segment(points[:, first : last + 1], tolerance)) is None:
                bad = last
            else:
                good, best = last, fit
        assert best is not None
        found.append(best)
        first = good
    return np.hstack(found)[order]
