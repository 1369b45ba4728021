"""Polylines as arrays of x + iy. A closed one repeats its first point at the end.

Kernels are given copies, so that each is compiled for one layout.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cac.arrays import Floats, Indices, Mask
from cac.geometry.complex_plane import as_complex
from cac.geometry.gaussian import bell
from cac.geometry.regions import trace_outlines
from cac.kernels import kernel

Polyline: TypeAlias = NDArray[np.complex128]


def closed(line: Polyline) -> Polyline:
    """The line with its first point again."""
    return np.concatenate([line, line[..., :1]], axis=-1)


def distances_along(line: Polyline) -> Floats:
    """The length up to each point."""
    return np.concatenate([[0.0], np.cumsum(np.abs(line[1:] - line[:-1]))])


def length(line: Polyline) -> float:
    """The whole length."""
    return _length(np.array(line, complex))


@kernel
def _length(line: Polyline) -> float:
    total = 0.0
    for i in range(len(line) - 1):
        step = line[i + 1] - line[i]
        total += math.sqrt(step.real**2 + step.imag**2)
    return total


def area(ring: Polyline) -> float:
    """Positive round ink, and negative round a hole."""
    return float((ring[:-1].conj() * ring[1:]).imag.sum() / 2)


def box_of(points: Polyline) -> tuple[complex, float]:
    """The middle and the longer side of the upright box round them."""
    low, high = (complex(pick(points.real), pick(points.imag)) for pick in (np.min, np.max))
    return (low + high) / 2, max((high - low).real, (high - low).imag)


def evenly(line: Polyline, count: int) -> Polyline:
    """`count` points at equal distances, with both ends."""
    points = np.empty(count, complex)
    _spread(np.array(line, complex), length(line), points)
    return points


@kernel
def _spread(line: Polyline, whole: float, points: Polyline) -> None:
    k, before, spacing = 0, 0.0, whole / max(len(points) - 1, 1)
    for i in range(len(line) - 1):
        step = line[i + 1] - line[i]
        size = math.sqrt(step.real**2 + step.imag**2)
        while k < len(points) - 1 and k * spacing < before + size:
            points[k] = line[i] + step * ((k * spacing - before) / size)
            k += 1
        before += size
    for rest in range(k, len(points)):
        points[rest] = line[-1]


def spaced(line: Polyline, spacing: float) -> Polyline:
    """Points at equal distances of at most `spacing`, with both ends."""
    return evenly(line, int(length(line) / spacing) + 2)


def smoothed(line: Polyline, sigma: float, is_closed: bool) -> Polyline:
    """Blurred over `sigma` points. Ends stay put, and curves hardly shrink."""
    if len(line) < 2:
        return line
    weights, once, twice = (
        bell(sigma)[1],
        np.empty(len(line), complex),
        np.empty(len(line), complex),
    )
    _blur(np.array(line, complex), weights, bool(is_closed), once)
    _blur(line - once, weights, bool(is_closed), twice)
    return once + twice


@kernel
def _blur(line: Polyline, weights: Floats, is_closed: bool, out: Polyline) -> None:
    """Past its ends, an open line goes on as itself turned half round."""
    last, reach = len(line) - 1, len(weights) // 2
    for i in range(len(line)):
        x = y = 0.0
        for k in range(len(weights)):
            j = i + k - reach
            if 0 <= j < last:
                z = line[j]
            elif is_closed:
                z = line[j % last]
            else:
                laps, j = j // (2 * last), j % (2 * last)
                z = line[j] if j < last else 2 * line[-1] - line[2 * last - j]
                z += 2 * laps * (line[-1] - line[0])
            x, y = x + weights[k] * z.real, y + weights[k] * z.imag
        out[i] = complex(x, y)


def rings_of(cover: Floats, smallest: float = 2) -> list[Polyline]:
    """The closed outlines of a coverage of 0..1, but for specks under `smallest` cells."""
    levels = np.rint(cover.clip(0, 1) * 255).astype(np.uint8)
    rings = [closed(as_complex(o)) for o in trace_outlines(levels)] if levels.max() > 127 else []
    return [ring for ring in rings if abs(area(ring)) >= smallest]


class PointCloud:
    """Points that are searched many times. That is quick if they follow each other along lines."""

    def __init__(self, points: Polyline) -> None:
        self.points, self._run = np.array(points, complex), math.isqrt(len(points) // 3) + 1
        runs = self.points.take(np.arange(len(points) + -len(points) % self._run), mode="clip")
        runs = runs.reshape(-1, self._run)
        self._middles = runs[:, self._run // 2].copy()
        self._radii = np.abs(runs - self._middles[:, None]).max(axis=1)

    def nearest(self, points: Polyline) -> tuple[Floats, Indices]:
        """For each point, the distance to the nearest of the cloud, and its index."""
        gaps, found = np.empty(len(points)), np.empty(len(points), np.intp)
        points = np.array(points, complex)
        _search(points, self.points, self._run, self._middles, self._radii, gaps, found)
        return gaps, found


@kernel
def _search(
    points: Polyline, cloud: Polyline, run: int, middles: Polyline, radii: Floats,
    gaps: Floats, found: Indices,
) -> None:  # fmt: skip
    """Start from the last answer, and look only in the runs whose discs come nearer."""
    best = 0
    for i in range(len(points)):
        z = points[i] - cloud[best]
        least = z.real**2 + z.imag**2
        gap = math.sqrt(least)
        for k in range(len(middles)):
            z = points[i] - middles[k]
            if z.real**2 + z.imag**2 <= (gap + radii[k]) ** 2:
                for j in range(k * run, min((k + 1) * run, len(cloud))):
                    z = points[i] - cloud[j]
                    if z.real**2 + z.imag**2 < least:
                        best, least = j, z.real**2 + z.imag**2
                gap = math.sqrt(least)
        gaps[i], found[i] = gap, best


def nearest(points: Polyline, among: Polyline) -> tuple[Floats, Indices]:
    """`PointCloud.nearest`, for one search."""
    return PointCloud(among).nearest(points)


def encloses(ring: Polyline, points: Polyline) -> Mask:
    """Which points lie inside the ring."""
    offsets = ring - points[:, None]
    return np.abs(np.angle(offsets[:, 1:] * offsets[:, :-1].conj()).sum(axis=1)) > np.pi


def mirrored(line: Polyline, axis: complex) -> Polyline:
    """Reflected in the line through 0 along `axis`, which has length 1."""
    return axis**2 * line.conj()


def is_symmetric(points: Polyline, axis: complex, within: float) -> bool:
    """Whether these dense points are their own mirror image."""
    return bool(nearest(mirrored(points[::2], axis), points)[0].max() < within)


def is_straight(line: Polyline, tolerance: float) -> bool:
    """Whether it stays within `tolerance` of the segment between its ends."""
    return not vertices_of(line, tolerance)[1:-1].any()


def vertices_of(line: Polyline, tolerance: float) -> Mask:
    """The points that a polygon needs to stay within `tolerance` (Douglas and Peucker)."""
    keep = np.zeros(len(line), bool)
    keep[[0, -1]] = True
    _add_vertices(np.array(line, complex), float(tolerance), keep)
    return keep


@kernel
def _add_vertices(line: Polyline, tolerance: float, keep: Mask) -> None:
    first = 0
    while first < len(line) - 1:
        last = first + 1
        while not keep[last]:
            last += 1
        chord, worst, most = line[last] - line[first], first, tolerance**2
        for i in range(first + 1, last):
            offset = line[i] - line[first]
            share = (offset * chord.conjugate()).real / (chord.real**2 + chord.imag**2 + 1e-30)
            miss = offset - min(max(share, 0.0), 1.0) * chord
            if miss.real**2 + miss.imag**2 > most:
                worst, most = i, miss.real**2 + miss.imag**2
        if worst == first:
            first = last
        keep[worst] = True


def carried(points: Polyline, moving: Polyline, side: int) -> Polyline:
    """Where points of one side go, if they move as the (2, N) dense points near them do."""
    own, other = moving[side], moving[1 - side]
    weights = (np.abs(points[:, None] - own) + 1e-6) ** -3
    weights *= np.abs(np.diff(own, append=0)).clip(1e-9, 0.005)
    return points + (weights * (other - own)).sum(axis=1) / weights.sum(axis=1)


def dense(pair: Polyline, spacing: float = 0.005) -> Polyline:
    """(K, N) lines that match point for point, with points added between those far apart."""
    counts = (np.abs(np.diff(pair)).max(axis=0) / spacing).astype(int) + 1
    places = np.append(0, np.cumsum(counts))
    return np.array([np.interp(np.arange(places[-1] + 1), places, line) for line in pair])


def shrinking(ring: Polyline, to: complex, side: int) -> Polyline:
    """(2, N): a line of one side, which is a point on the other."""
    return np.array([ring, np.full_like(ring, to)])[[side, 1 - side]]
