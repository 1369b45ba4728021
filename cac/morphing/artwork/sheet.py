"""An object's inks in units of its own size, in which both objects of a pair are compared."""

import numpy as np

from cac.arrays import Floats
from cac.morphing.artwork.alignment import SPACING
from cac.morphing.artwork.corners import sharpened
from cac.morphing.artwork.inks import Inks
from cac.morphing.artwork.paths import (
    Polyline,
    box_of,
    is_symmetric,
    nearest,
    rings_of,
    smoothed,
    spaced,
)

_CONGRUENT = 0.012  # the mean gap between two edges, in units of their distance from the centre


class Sheet:
    """The origin is the middle of the object, once it is turned back by `turn`."""

    def __init__(self, inks: Inks, turn: float = 0) -> None:
        self.inks, self.cover = inks, inks.shares.sum(axis=0)
        edge = np.concatenate(rings_of(self.cover)) * np.exp(-1j * turn)
        middle, self.size = box_of(edge)
        """In cells."""
        self._middle, self._unit = np.exp(1j * turn) * np.array([middle, self.size])
        self.pixel = max(1, 1 / inks.cell.real)
        """The image's, in cells."""
        self.edge = np.concatenate([spaced(ring, SPACING / 2) for ring in self.rings(self.cover)])
        within = max(0.004, 0.7 * self.pixel * inks.is_jagged / self.size)
        traced = np.concatenate([spaced(ring, SPACING / 2) for ring in self._traced(self.cover)])
        self.axes = [axis for axis in (1j, 1 + 0j) if is_symmetric(traced, axis, within)]
        """Those of the upright and the level axis that it is symmetric about."""

    def to_units(self, points: Polyline) -> Polyline:
        """From the grid of the inks."""
        return (points - self._middle) / self._unit

    def to_grid(self, points: Polyline) -> Polyline:
        """From units."""
        return points * self._unit + self._middle

    def to_image(self, points: Polyline) -> Polyline:
        """From units to the image's pixels."""
        return self.inks.to_image(self.to_grid(points))

    def rings(self, cover: Floats) -> list[Polyline]:
        """The outlines of a coverage of the grid."""
        return [sharpened(ring, self.pixel / self.size, SPACING) for ring in self._traced(cover)]

    def _traced(self, cover: Floats) -> list[Polyline]:
        rings = rings_of(cover, 2 * self.pixel**2)
        if self.inks.is_jagged:
            rings = [smoothed(spaced(ring, 1), 2 * self.pixel, True) for ring in rings]
        return [self.to_units(ring) for ring in rings]

    def along(self, shares: Floats, points: Polyline) -> Floats:
        """(K, N): each ink's share at these points."""
        cells = self.to_grid(points)
        y = np.rint(cells.imag).astype(int).clip(0, shares.shape[1] - 1)
        return shares[:, y, np.rint(cells.real).astype(int).clip(0, shares.shape[2] - 1)]


def turn_between(a: Sheet, b: Sheet) -> float:
    """The least angle that makes one shape the other, or 0 if none does."""
    first, second = (edge / edge.std() for edge in (s.edge - s.edge.mean() for s in (a, b)))
    deciles = np.linspace(0, 1, 11)
    if np.ptp(np.quantile(abs(first), deciles) - np.quantile(abs(second), deciles)) > 0.1:
        return 0

    def gaps(angles: Floats, count: int) -> Floats:
        turned = np.exp(1j * angles)[:, None] * first[:: len(first) // count + 1]
        return nearest(turned.ravel(), second)[0].reshape(len(angles), -1).mean(axis=1)

    angles = np.radians(np.arange(-177.0, 181, 3))
    coarse = gaps(angles, 40)
    if coarse[angles == 0] < max(3 * coarse.min(), 2 * _CONGRUENT):
        return 0
    angles = angles[np.argmin(coarse + 0.008 * np.abs(angles - 0.1))] + np.radians(
        np.arange(-12, 13) / 4
    )
    fine = gaps(angles, 200)
    return float(angles[fine.argmin()]) if fine.min() < _CONGRUENT else 0
