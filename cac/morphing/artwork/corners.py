"""The corners of dense lines: restoring those that tracing blunts, and finding them again."""

from itertools import pairwise

import numpy as np
from scipy.ndimage import maximum_filter1d

from cac.arrays import Floats, Indices
from cac.morphing.artwork.paths import Polyline, closed, is_straight, smoothed, spaced

_LEAST_TURN = 0.45  # radians
_RIPPLE = 1.5  # half pixels
_BLUNT, _ARM = 3, 9  # half pixels from a corner: how far it is blunted, and where its arms end


def bends(line: Polyline, reach: int, is_closed: bool = False) -> Floats:
    """How far the line turns about each point, in radians. A ring's last point is left out."""
    z = line[: len(line) - is_closed]
    padded = z.take(np.arange(-reach, len(z) + reach), mode="wrap" if is_closed else "clip")
    turns = (padded[2 * reach :] - z) * (z - padded[: -2 * reach]).conj()
    return np.angle(turns) * (turns != 0)


def _peaks(values: Floats, reach: int) -> Indices:
    values = values * (1 + 1e-9 * np.arange(len(values)))  # one of two that are equal
    return np.flatnonzero(
        (values > 0) & (values == maximum_filter1d(values, 2 * reach + 1, mode="wrap"))
    )


def corners_of(line: Polyline, is_closed: bool) -> Indices:
    """The points at which an evenly spaced line turns all at once."""
    at, near, far = (np.abs(bends(line, reach, is_closed)) for reach in (1, 2, 6))
    return _peaks(at * (near > _LEAST_TURN) * (near > 0.7 * far), 3)


def _crossing(p: Polyline, p_way: Polyline, q: Polyline, q_way: Polyline) -> Polyline:
    return p + p_way * ((q - p) * q_way.conj()).imag / ((p_way * q_way.conj()).imag + 1e-30)


def _blunted(z: Polyline, pixel: float) -> Indices:
    """The points of a ring, half a pixel apart, that lie just short of where two arms meet."""
    steps = _BLUNT, (_BLUNT + _ARM) // 2, _ARM
    (p, p1, p2), (q, q1, q2) = ([np.roll(z, way * step) for step in steps] for way in (1, -1))
    turn = np.abs(np.angle((q2 - q) * (p - p2).conj()))
    curl = np.abs(np.angle([(p - p1) * (p1 - p2).conj(), (q2 - q1) * (q1 - q).conj()])).sum(axis=0)
    misses = np.abs(_crossing(p, p - p2, q, q2 - q) - z) / pixel
    is_near = (misses * np.cos(turn / 2) < 0.5) & (misses < 2.5)
    return _peaks(((turn > _LEAST_TURN) & (curl < turn / 4) & is_near) / (misses + 0.1), 2 * _BLUNT)


def sharpened(ring: Polyline, pixel: float, spacing: float) -> Polyline:
    """A traced ring, spaced evenly, with true corners, straight sides and no ripple."""
    z = spaced(ring, pixel / 2)[:-1]
    if len(z) < 3 * _ARM:
        return spaced(ring, spacing)
    if not len(found := _blunted(z, pixel)):
        return spaced(smoothed(closed(z), _RIPPLE, True), spacing)
    sides, arms = [], []
    for i, j in pairwise([*found, found[0] + len(z)]):
        side = z[np.arange(i + _BLUNT, j - _BLUNT + 1) % len(z)]
        arm = z[np.array([i + _BLUNT, i + _ARM, j - _ARM, j - _BLUNT]) % len(z)]
        if len(side) > _ARM and is_straight(smoothed(side, _RIPPLE, False), pixel / 4):
            arm = np.tile([half.mean() for half in np.array_split(side, 2)], 2)
            side = side[:0]
        sides.append(side)
        arms.append(arm)
    start, onward, before, end = np.array(arms).T
    apexes = _crossing(start, onward - start, np.roll(end, 1), np.roll(end - before, 1))
    apexes = closed(np.where(np.abs(apexes - z[found]) < 3 * pixel, apexes, z[found]))
    lines = [np.array([p, *side, q]) for side, (p, q) in zip(sides, pairwise(apexes), strict=True)]
    lines = [smoothed(spaced(line, pixel / 2), _RIPPLE, False) for line in lines]
    return closed(np.concatenate([spaced(line, spacing)[:-1] for line in lines]))


def respaced(line: Polyline, spacing: float) -> Polyline:
    """Spaced evenly from each sharp corner to the next."""
    line = line[np.append(True, np.diff(line) != 0)] if np.ptp(line) else line
    is_sharp = (np.abs(bends(line, 1)) > _LEAST_TURN) & (np.abs(bends(line, 2)) > _LEAST_TURN)
    stops = [0, *np.flatnonzero(is_sharp), len(line) - 1]
    return np.concatenate(
        [*(spaced(line[i : j + 1], spacing)[:-1] for i, j in pairwise(stops)), line[-1:]]
    )
