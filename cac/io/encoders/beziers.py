"""Fitting cubic Bézier curves to several versions of one line, so that they can be interpolated.

Each version keeps a knot on its corners, straight sides, and no kink where it is smooth.
"""

from itertools import pairwise

import numpy as np

from cac.morphing.artwork.paths import Polyline, dense, distances_along, is_straight, vertices_of

_THIRDS = np.array([1 / 3, 2 / 3])
_CORNER = 0.45  # radians
_SIDE = 60  # tolerances: a shorter straight stretch may be part of a curve


def _segment(lines: Polyline, tolerance: float) -> Polyline | None:
    """(K, 3): two control points and the end for each of (K, N) lines, if one segment will do."""
    start, end = lines[:, :1], lines[:, -1:]
    chord, steps = end - start, np.linalg.norm(np.diff(lines), axis=0)
    u = np.append(0, np.cumsum(steps)) / (steps.sum() + 1e-12)
    if np.abs(start + u * chord - lines).max() <= tolerance / 2:
        return np.hstack([start + chord * _THIRDS, end])
    straight = np.array([[is_straight(line, tolerance / 2)] for line in lines])
    for _ in range(5):
        inner = 3 * np.array([u * (1 - u) ** 2, u**2 * (1 - u)])
        rest = lines - start - chord * u
        bends = (rest[:, None] * inner).sum(axis=2)
        bends = np.linalg.solve((inner[:, None] * inner).sum(axis=2) + 1e-9 * np.eye(2), bends.T).T
        along = (bends * chord.conj()).real / (np.abs(chord) ** 2 + 1e-12)
        bends = np.where(straight, chord * along.clip(-_THIRDS, 1 - _THIRDS), bends)
        misses = bends[:, :1] * inner[0] + bends[:, 1:] * inner[1] - rest
        if np.abs(misses).max() <= tolerance:
            return np.hstack([start + chord * _THIRDS + bends, end])
        if np.abs(misses).max() > 12 * tolerance:
            break
        # One step of Newton's method slides each point to the nearest place on the curves.
        speeds = chord + 3 * (bends[:, :1] * (1 - u) * (1 - 3 * u) + bends[:, 1:] * u * (2 - 3 * u))
        slide = (misses * speeds.conj()).real.sum(axis=0)
        u = np.maximum.accumulate(
            (u - slide / ((np.abs(speeds) ** 2).sum(axis=0) + 1e-9)).clip(0, 1)
        )
    return None


def _knots(lines: Polyline, tolerance: float) -> list[int]:
    """The ends, and the points at which some version has a corner or ends a straight side."""
    corners, sides = [], []
    for line in lines:
        along, at = distances_along(line), np.flatnonzero(vertices_of(line, tolerance / 3))
        before, after = (np.interp(along[at] + way * 2 * tolerance, along, line) for way in (-1, 1))
        turns = (after - line[at]) * (line[at] - before).conj()
        for corner in along[at[(turns != 0) & (np.abs(np.angle(turns)) > _CORNER)]]:
            # A corner that opens in another version is many points.
            corners += [*np.flatnonzero(np.abs(along - corner) < tolerance / 16)[[0, -1]]]
        is_side = np.diff(along[at]) > _SIDE * tolerance
        sides += [*at[:-1][is_side], *at[1:][is_side]]
    knots = [0, lines.shape[1] - 1]
    along = distances_along(lines[0]) + distances_along(lines[-1])
    for wanted, apart in (corners, tolerance / 2), (sides, 8 * tolerance):
        for at in wanted:
            knots += [int(at)] * bool(np.abs(along[knots] - along[at]).min() > apart)
    return sorted(knots)


def _unkinked(curves: Polyline, tolerance: float) -> Polyline:
    """The curves with the two handles of a knot in line, wherever they nearly are."""
    knots, before, after = curves[:, 3:-1:3], curves[:, 2:-2:3], curves[:, 4::3]
    ahead = np.exp(1j * np.angle(after - before))
    chords = np.diff(curves[:, ::3])
    flat = np.abs(np.diff(curves).reshape(len(curves), -1, 3)).sum(axis=2) < np.abs(chords) * (
        1 + 1e-9
    )
    ahead = np.where(flat[:, :-1], np.exp(1j * np.angle(chords[:, :-1])), ahead)
    ahead = np.where(flat[:, 1:], np.exp(1j * np.angle(chords[:, 1:])), ahead)
    turned = knots - ahead * np.abs(knots - before), knots + ahead * np.abs(after - knots)
    near = np.maximum(np.abs(turned[0] - before), np.abs(turned[1] - after)) < tolerance
    near &= ~(flat[:, :-1] & flat[:, 1:])
    before[near], after[near] = turned[0][near], turned[1][near]
    return curves


def fit_beziers(lines: Polyline, tolerance: float) -> Polyline:
    """(K, 1 + 3 S) points of S segments that stay within `tolerance` of (K, N) lines."""
    distinct, order = np.unique(lines, axis=0, return_inverse=True)
    keep = np.any([vertices_of(line, tolerance / 8) for line in distinct], axis=0)
    points = dense(distinct[:, keep], 10 * tolerance)
    found = [points[:, :1]]
    for first, stop in pairwise(_knots(points, tolerance)):
        while first < stop:
            good, bad, best = first + 1, stop + 1, _segment(points[:, first : first + 2], np.inf)
            last = stop
            while bad - good > 1:  # the longest segment that fits
                if (fit := _segment(points[:, first : last + 1], tolerance)) is None:
                    bad = last
                else:
                    good, best = last, fit
                last = min((good + bad) // 2, 2 * good - first + 16)
            assert best is not None
            found.append(best)
            first = good
    return _unkinked(np.hstack(found), tolerance)[order]
