"""The outlines that a mesh follows, and the points of them that become its vertices.

Points are complex, in each object's own units.
"""

from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Floats
from cac.correspondence.simplify import simplify
from cac.geometry.complex_plane import as_real

_MOST_CORNERS, _FEWEST_CORNERS = 400, 10


class Curve(NamedTuple):
    """An outline in both objects. In one that lacks it, all its points are 0."""

    points: Array
    """(2, N + 1), closed."""
    lengths: Floats
    """(N + 1,): the mean distance along both to each point."""
    stops: Floats
    """The distances at which the coarse mesh has a vertex."""

    def at(self, distances: Floats) -> Array:
        """(2, K): the points at these distances."""
        return np.array([np.interp(distances, self.lengths, side) for side in self.points])

    def read(self, values: Floats, places: Floats) -> Floats:
        """A value that each of the N points has, at `places` as in `bulges`."""
        return np.interp(self._distances(places), self.lengths, np.append(values, values[0]))

    def _distances(self, places: Floats) -> Floats:
        borders = np.append(self.stops, self.lengths[-1])
        return np.interp(places, np.arange(len(borders)), borders)

    def bulges(self, places: Floats) -> Array:
        """How far the outline stands out from the middle of each edge: at the start, halfway, end.

        The edges join `places`, which count stops and may fall between them.
        """
        stops = self._distances(np.append(places, len(self.stops)))
        corners = self.at(stops)
        start, end = self.at((stops[:-1] + stops[1:]) / 2) - (corners[:, :-1] + corners[:, 1:]) / 2
        return np.array([start, (start + end) / 2, end])


def perimeter(outline: Array) -> float:
    """The mean length of a (2, N) outline in both objects."""
    return float(abs(outline - np.roll(outline, 1, axis=1)).sum() / 2)


def choose_stops(outlines: list[Array], pins: Array, cell: float, tolerance: float) -> list[Curve]:
    """Curves with a stop at each corner and pin, and at least one in each `cell`.

    Outlines are (2, N) and pins (2, K). Very long or ragged outlines get fewer stops than that.
    """
    total = sum(map(perimeter, outlines))
    curves = []
    for outline in outlines:
        closed = np.hstack([outline, outline[:, :1]])
        lengths = np.append(0, np.cumsum(abs(np.diff(closed)).mean(axis=0)))
        pinned = np.flatnonzero((outline[:, :, None] == pins[:, None]).all(axis=0).any(axis=1))
        most = max(int(_MOST_CORNERS * lengths[-1] / total), _FEWEST_CORNERS) + len(pinned)
        corners = simplify(np.hstack(list(as_real(outline))), tolerance, most, pinned)
        borders = lengths[np.append(corners, -1)]
        counts = np.append(0, np.cumsum(np.ceil(np.diff(borders) / max(cell, lengths[-1] / most))))
        curves.append(Curve(closed, lengths, np.interp(np.arange(counts[-1]), counts, borders)))
    return curves
