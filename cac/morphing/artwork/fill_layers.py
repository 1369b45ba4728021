"""Solid shapes as layers: each piece in the colour of its edge, with its other colours on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from cac.arrays import Floats
from cac.morphing.artwork.alignment import SPACING
from cac.morphing.artwork.cuts import Boundary, Solid, parts_of
from cac.morphing.artwork.fills import match_fills
from cac.morphing.artwork.layer import Layer, merged
from cac.morphing.artwork.painting import coverage
from cac.morphing.artwork.paths import Polyline, closed, dense
from cac.morphing.artwork.sheet import Sheet

_BLEED = 0.06  # how far a detail goes on past the edge that clips it


class Colouring(NamedTuple):
    """Some of an object's ink, as in `Inks`."""

    sheet: Sheet
    shares: Floats
    colours: Floats

    def parts(self) -> list[Solid]:
        """Its connected pieces."""
        rings = self.sheet.rings(self.shares.sum(axis=0))
        parts = parts_of([Boundary(ring) for ring in rings], self.colours[0])
        for part in parts:
            part.colour = self.colours[self.along(part.outline.points).sum(axis=1).argmax()]
        return parts

    def along(self, points: Polyline) -> Floats:
        """(K, N): each ink's share at these points."""
        return self.sheet.along(self.shares, points)

    def within(self, part: Solid | None) -> "Colouring":
        """The inks of one part, carried on past its edge so that no other colour shows along it."""
        if part is None or len(self.colours) == 1:
            return self._replace(shares=np.zeros((1, 1, 1)), colours=self.colours[:1])
        rings = [self.sheet.to_grid(ring.points) for ring in part.rings]
        total = self.shares.sum(axis=0)
        sure = (coverage(rings, None, total.shape) > 0.5) & (total > 0.9)
        used = (self.shares[:, sure] > 0.5).any(axis=1)
        if used.sum() < 2:
            return self._replace(shares=np.zeros((1, 1, 1)), colours=part.colour[None])
        gaps, (y, x) = ndimage.distance_transform_edt(~sure, return_indices=True)
        shares = (self.shares[used] / np.maximum(total, 0.9))[:, y, x]
        reach = (_BLEED * self.sheet.size - gaps).clip(0, 1).astype(np.float32)
        return Colouring(self.sheet, shares * reach, self.colours[used])

    def without(self, ink: int) -> "Colouring":
        """The other inks."""
        return self._replace(
            shares=self.shares * (np.arange(len(self.shares)) != ink)[:, None, None]
        )


def fill_layers(
    sides: Sequence[Colouring], axes: Sequence[complex], within: Sequence[Polyline] = ()
) -> list[Layer]:
    """The layers between two colourings. `within` are the lines of the layer that they lie on."""
    layers = []
    for piece in match_fills(sides[0].parts(), sides[1].parts(), axes, within):
        a, b = (side.within(part) for side, part in zip(sides, piece.parts, strict=True))
        edge, rings = dense(piece.rings[0]), piece.rings
        alike = 2 - np.abs(a.colours[:, None] - b.colours).max(axis=2) / 255
        together = np.einsum("in,jn->ij", a.along(edge[0]) + 1e-3, b.along(edge[1]) + 1e-3) * alike
        first, second = divmod(int(together.argmax()), len(b.colours))
        colours = np.array([a.colours[first], b.colours[second]])
        colours = colours[[0 if piece.parts[0] else 1, 1 if piece.parts[1] else 0]]
        details = fill_layers([a.without(first), b.without(second)], (), rings)
        if max(len(side.colours) for side in sides) > 1:
            rings = [_lapped(edge, sides), *rings[1:]]
        layers.append(Layer(rings, colours, details=details))
    return merged(layers)


def _lapped(ring: Polyline, sides: Sequence[Colouring]) -> Polyline:
    """A piece's (2, N) outline, moved out a little along cuts, where a hairline would show."""
    outward = -1j * np.exp(1j * np.angle(np.gradient(ring, axis=1)))
    inked = [
        side.along(line + 2 * way / side.sheet.size).sum(axis=0) > 0.9
        for side, line, way in zip(sides, ring, outward, strict=True)
    ]
    is_cut = ndimage.minimum_filter1d(inked, 3, mode="wrap") & (np.ptp(ring, axis=1) != 0)[:, None]
    return closed((ring + SPACING * outward * is_cut)[:, :-1])
