"""Solid shapes as layers: each piece in the colour of its edge, with its other colours on it.

Where colours abut at an edge, each patch of colour is a piece.
"""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from cac.arrays import Floats
from cac.morphing.artwork.alignment import SPACING
from cac.morphing.artwork.cuts import Boundary, Solid, parts_of
from cac.morphing.artwork.fills import SAME_INK, Piece, match_fills, tidiest_fills
from cac.morphing.artwork.layer import Layer, merged
from cac.morphing.artwork.painting import coverage
from cac.morphing.artwork.paths import Polyline, closed, dense
from cac.morphing.artwork.sheet import Sheet

_BLEED = 0.06  # how far a detail goes on past the edge that clips it
_RIM = 0.08  # a colour with this share of an edge lies along it
_MOST_TILES = 14  # more would look shattered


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

    def abuts(self, part: Solid) -> bool:
        """Whether several colours lie along a part's outline."""
        z = part.outline.points  # read inside it, or an edge between two cells could find no ink
        inside = z + 1j * np.exp(1j * np.angle(np.gradient(z))) / self.sheet.size
        return bool(np.count_nonzero(self.along(inside).mean(axis=1) > _RIM) > 1)

    def tiles(self) -> list[Solid]:
        """Its patches of one colour, each running on under those that it surrounds."""
        bare = self.shares.sum(axis=0) < 0.5
        return [
            Solid(
                tile.outline,
                [h for h in tile.holes if (self.covered([h])[bare] > 0.5).any()],
                colour,
            )
            for share, colour in zip(self.shares, self.colours, strict=True)
            for tile in parts_of([Boundary(ring) for ring in self.sheet.rings(share)], colour)
        ]

    def along(self, points: Polyline) -> Floats:
        """(K, N): each ink's share at these points."""
        return self.sheet.along(self.shares, points)

    def covered(self, rings: Sequence[Boundary]) -> Floats:
        """The share of each cell that these rings enclose."""
        return coverage(
            [self.sheet.to_grid(ring.points) for ring in rings], None, self.sheet.cover.shape
        )

    def within(self, part: Solid | None) -> "Colouring":
        """The inks of one part, carried on past its edge so that no other colour shows along it."""
        if part is None or len(self.colours) == 1:
            return self._replace(shares=np.zeros((1, 1, 1)), colours=self.colours[:1])
        total = self.shares.sum(axis=0)
        sure = (self.covered(part.rings) > 0.5) & (total > 0.9)
        used = (self.shares[:, sure] > 0.5).any(axis=1)
        if used.sum() < 2:  # a piece may have been cut from a part of another colour
            colour = self.colours[used] if used.any() else part.colour[None]
            return self._replace(shares=np.zeros((1, 1, 1)), colours=colour)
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
    parts, layers = [side.parts() for side in sides], []
    abut = any(side.abuts(part) for side, own in zip(sides, parts, strict=True) for part in own)
    if abut and all(parts) and (tiles := _tile_layers(sides, within)):
        return tiles
    for piece in tidiest_fills(parts, axes, within):
        a, b = (side.within(part) for side, part in zip(sides, piece.parts, strict=True))
        edge, rings = dense(piece.rings[0]), piece.rings
        alike = 2 - np.abs(a.colours[:, None] - b.colours).max(axis=2) / 255
        together = np.einsum("in,jn->ij", a.along(edge[0]) + 1e-3, b.along(edge[1]) + 1e-3) * alike
        first, second = divmod(int(together.argmax()), len(b.colours))
        colours = np.array([a.colours[first], b.colours[second]])
        if not all(piece.parts):
            colours = _of_spare(colours[0 if piece.parts[0] else 1], piece, () if within else sides)
        details = fill_layers([a.without(first), b.without(second)], (), rings)
        if max(len(side.colours) for side in sides) > 1:
            rings = [_lapped(edge, sides, SPACING), *rings[1:]]
        layers.append(Layer(rings, colours, details=details))
    return merged(layers)


def _tile_layers(sides: Sequence[Colouring], within: Sequence[Polyline]) -> list[Layer]:
    """Each patch of colour as a part of its own. Empty unless one stacking suits both sides."""
    tiles = [side.tiles() for side in sides]
    if not all(tiles) or sum(map(len, tiles)) > _MOST_TILES:
        return []
    pieces = match_fills(tiles, (), within)
    covers = [
        np.array([side.covered(part.rings if part else ()) for part in parts]) > 0.4
        for side, parts in zip(
            sides, zip(*(piece.parts for piece in pieces), strict=True), strict=True
        )
    ]
    colours = [np.array([part.colour for part in piece.parts if part]) for piece in pieces]
    colours = [
        own if len(own) == 2 else _of_spare(own[0], piece, () if within else sides)
        for own, piece in zip(colours, pieces, strict=True)
    ]
    below: dict[int, set[int]] = {i: set() for i in range(len(pieces))}
    for which, (side, cover) in enumerate(zip(sides, covers, strict=True)):
        for i, own in enumerate(colours):
            seen = cover[i] & (side.shares[(side.colours == own[which]).all(axis=1)] > 0.99).any(
                axis=0
            )
            hidden = np.flatnonzero(cover[:, seen].sum(axis=1) > 4)
            below[i] |= {int(j) for j in hidden if (colours[j][which] != own[which]).any()}
    try:
        order = list(TopologicalSorter(below).static_order())
    except CycleError:
        return []
    layers = []
    for at, i in enumerate(order):
        above = [
            side._replace(shares=cover[order[at + 1 :]].sum(axis=0, dtype=np.float32)[None])
            for side, cover in zip(sides, covers, strict=True)
        ]
        layers.append(
            Layer([_lapped(dense(z), above, 2 * SPACING) for z in pieces[i].rings], colours[i])
        )
    return layers


def _of_spare(colour: Floats, piece: Piece, sides: Sequence[Colouring]) -> Floats:
    """Both colours of a piece with no partner. One that the other side lacks turns into its ink."""
    colours, side = np.array([colour, colour]), int(piece.parts[1] is None)
    if sides and np.abs(sides[side].colours - colour).max(axis=1).min() > SAME_INK:
        colours[side] = sides[side].colours[sides[side].along(piece.rings[0][side, :1]).argmax()]
    return colours


def _lapped(ring: Polyline, sides: Sequence[Colouring], lap: float) -> Polyline:
    """A piece's (2, N) outline, moved out along the ink beside it, where a hairline would show."""
    outward = -1j * np.exp(1j * np.angle(np.gradient(ring, axis=1)))
    inked = [
        side.along(line + 2 * way / side.sheet.size).sum(axis=0) > 0.9
        for side, line, way in zip(sides, ring, outward, strict=True)
    ]
    is_cut = ndimage.minimum_filter1d(inked, 3, mode="wrap") & (np.ptp(ring, axis=1) != 0)[:, None]
    return closed((ring + lap * outward * is_cut)[:, :-1])
