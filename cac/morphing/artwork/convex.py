"""Matching two convex rings so that every shape between them is convex too."""

from itertools import combinations

import numpy as np

from cac.morphing.artwork.corners import bends, corners_of
from cac.morphing.artwork.paths import (
    Polyline,
    area,
    closed,
    is_symmetric,
    nearest,
    spaced,
)

_NORMALS = np.exp(2j * np.pi * (np.arange(720) + 0.5) / 720)
_MOST_CORNERS = 8
_DENT = 0.4  # radians: plainly not convex
_CLOSE = 0.006  # in units of the object's size


def match_convex(a: Polyline, b: Polyline, axis: complex | None) -> Polyline | None:
    """(2, N): both dense rings point for point, or None unless both are convex."""
    if any((np.sign(area(z)) * bends(z, 16, True)).min() < -_DENT for z in (a, b)):
        return None
    hulls = np.array([z[(z[:, None] * _NORMALS.conj()).real.argmax(axis=0)] for z in (a, b)])
    hulls = closed(hulls[:, :: 1 if area(a) > 0 else -1])
    for hull, ring in zip(hulls, (a, b), strict=True):
        dents = nearest(ring[::3], spaced(hull, _CLOSE / 6))[0]
        if dents.max() > _CLOSE or dents.mean() > _CLOSE / 3:
            return None
    if (first := _corners(a)) is not None and (second := _corners(b)) is not None:
        for pair in _pairings(first, second):
            halfway = pair.mean(axis=0)
            edges = np.diff(np.append(halfway, halfway[1]))
            is_convex = (area(a) * (edges[1:] * edges[:-1].conj()).imag >= 0).all()
            if is_convex and (not axis or is_symmetric(spaced(halfway, _CLOSE / 2), axis, _CLOSE)):
                return pair
    # Each point goes to the one that faces the same way: sides stay straight, and corners open.
    return hulls


def _corners(ring: Polyline) -> Polyline | None:
    """Where the sides meet, if the ring is a polygon of a few."""
    corners = ring[corners_of(ring, True)]
    if not 3 <= len(corners) <= _MOST_CORNERS:
        return None
    return corners if nearest(ring, spaced(closed(corners), _CLOSE / 3))[0].max() < _CLOSE else None


def _pairings(a: Polyline, b: Polyline) -> list[Polyline]:
    """The few that travel least. In each, some corners of the simpler polygon open into sides."""
    if len(a) < len(b):
        return [pair[::-1] for pair in _pairings(b, a)]
    options = [
        b[(np.searchsorted(steps, np.arange(len(a)), "right") + shift) % len(b)]
        for steps in combinations(range(len(a)), len(b))
        for shift in range(len(b))
    ]
    options.sort(key=lambda z: (np.abs(z - a) ** 2).sum())
    return [closed(np.array([a, option])) for option in options[:3]]
