"""The backbone's patches on an object, and the partner of each on another. Points are complex."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Floats, Indices, Mask
from cac.backbone.features import CLOSE_UP_PATCHES, Backbone
from cac.backbone.parameters import DEPTH, PATCH
from cac.correspondence.cosines import Cosines, Directions
from cac.correspondence.field import Pairs
from cac.correspondence.pictures import picture_at
from cac.geometry.complex_plane import as_complex, as_real, nearest_gaps, squared_gaps
from cac.geometry.regions import distance_to
from cac.imaging.bilinear import read_at
from cac.imaging.planes import interleaved
from cac.lazy import once
from cac.segmentation.close_up import close_up
from cac.segmentation.finder.planes import patch_means
from cac.segmentation.result import Segmentation

_MEANING = DEPTH  # the layer that best tells what a patch shows
_LEAST_COVER = 0.25
_SOFTNESS = 0.05  # of the maximum that places a partner between patches, as a cosine
_MUTUAL = 1.5  # patches
_ALIKE = 0.15  # the fall in cosine at which a patch counts 1/e as another like it
_BY_CUT = (1.6, 4.0)  # patches
_BLANK = 4.0  # grey levels
_MARGIN = 0.1
_AROUND = np.mgrid[-1:2, -1:2].reshape(2, 9, 1)


@dataclass(frozen=True, eq=False)
class PatchGrid:
    """A grid of patches over an object, or over a part of it."""

    grid: Array
    """(rows, columns): their centres."""
    features: Directions
    held: Indices
    """Those that hold some of the object."""
    step: float
    details: Floats
    """0..1 for each held patch: 0 if it is blank, so that its features tell only where it lies."""
    clearances: Floats
    """0..1 for each held patch: 0 where the frame cuts the object, as all cut edges look alike."""

    @once
    def points(self) -> Array:
        """The centres of the patches that are held."""
        return self.grid.ravel()[self.held]

    @once
    def neighbourhoods(self) -> Indices:
        """(9, held): the patches round each that is held, with itself in the middle."""
        cells = np.array(np.unravel_index(self.held, self.grid.shape))[:, None] + _AROUND
        return np.asarray(np.ravel_multi_index(tuple(cells), self.grid.shape, mode="clip"))

    def cosines(self, other: "PatchGrid") -> Cosines:
        """Of each held patch with every patch of another grid."""
        return Cosines(self.features, self.held, other.features)

    @once
    def radius(self) -> float:
        """That of a disc which is as spread out as they are."""
        return math.sqrt(2 * self.points.var() + self.step**2 / 3)

    def rarities(self) -> Floats:
        """For each held patch, 1 over the number like it in the object; 0 along the outline."""
        outside = ~np.isin(np.arange(self.grid.size), self.held).reshape(self.grid.shape)
        depths = distance_to(np.pad(outside, 1, constant_values=True))[1:-1, 1:-1]
        cosines = self.cosines(self).at(np.arange(len(self.held)), self.held[:, None])
        likes = np.exp((cosines - 1) / _ALIKE).sum(axis=0)
        return (depths.ravel()[self.held] > 1.5) / likes


class _Picture(NamedTuple):
    """An object, read where a map takes an even grid of patches."""

    colours: Floats
    inside: Mask
    places: Array
    """Those of the patches' centres, in the image."""


def _picture(
    source: Segmentation, grid: Array, carry: Callable[[Array], Array], pixels: int
) -> _Picture:
    """With so many pixels along each patch."""
    wider = carry(np.pad(grid, 1, "reflect", reflect_type="odd"))
    rows, columns = grid.shape
    cells = (np.indices((rows * pixels, columns * pixels), np.float32)[::-1] + 0.5) / pixels
    places = read_at(as_real(wider).transpose(2, 0, 1), cells + 0.5)
    return _Picture(*picture_at(source, places), wider[1:-1, 1:-1])


def _step(grid: Array) -> float:
    return math.sqrt(abs(np.diff(grid, axis=0)).mean() * abs(np.diff(grid, axis=1)).mean())


def _cut_edge(mask: Mask) -> Array:
    """Some hundreds of the object's pixels on the edge of its image."""
    height, width = mask.shape
    across, down = np.linspace(0, width - 1, 100), 1j * np.linspace(0, height - 1, 100)
    frame = np.concatenate([across, across + down[-1], down, down + across[-1]])
    return frame[mask[frame.imag.astype(int), frame.real.astype(int)]]


def _patch_grid(
    source: Segmentation, grid: Array, picture: _Picture, features: Floats
) -> PatchGrid:
    rows, columns = grid.shape
    cover = patch_means(picture.inside, len(picture.inside) // rows)
    held = np.flatnonzero(cover >= min(_LEAST_COVER, cover.max() / 2))
    cells = picture.colours.reshape(3, rows, len(picture.inside) // rows, columns, -1)
    cells = cells[:, held // columns, :, held % columns].reshape(len(held), 3, -1)
    variances = cells.var(axis=2).mean(axis=1) + _BLANK**2 / 30
    gaps = nearest_gaps(picture.places.ravel()[held], _cut_edge(source.mask)) / _step(
        picture.places
    )
    return PatchGrid(
        grid=grid,
        features=Directions.of(features.reshape(grid.size, -1)),
        held=held,
        step=_step(grid),
        details=variances / (variances + _BLANK**2),
        clearances=np.interp(gaps, _BY_CUT, (0.01, 1)) ** 2,
    )


def patches_of(source: Segmentation, backbone: Backbone) -> PatchGrid:
    """The patches of the close look that the object's outline was found with."""
    seen = close_up(source, backbone)
    grid = as_complex(seen.centres)
    picture = _picture(source, grid, np.asarray, PATCH // 2)
    return _patch_grid(source, grid, picture, seen.layer(_MEANING))


def patches_through(
    source: Segmentation,
    backbone: Backbone,
    grid: Array,
    carry: Callable[[Array], Array],
    layer: int,
) -> PatchGrid:
    """The patches at an even `grid`, in the picture that reads the image where `carry` says."""
    picture = _picture(source, grid, carry, PATCH)
    seen = backbone.features(interleaved(picture.colours), patches=grid.size, depth=layer)
    return _patch_grid(source, grid, picture, seen.layer(layer))


def turned_patches(
    source: Segmentation, backbone: Backbone, outline: Array, angle: float
) -> PatchGrid:
    """The patches of an object seen turned back by `angle`, at their places in its image."""
    axis = complex(math.cos(angle), math.sin(angle))
    upright = as_real(outline / axis)
    low, high = upright.min(axis=0), upright.max(axis=0)
    sides = high - low + 2 * _MARGIN * (high - low).max()
    step = math.sqrt(sides.prod() / CLOSE_UP_PATCHES)
    counts = np.rint(sides / step).astype(int)
    grid = axis * as_complex((low + high) / 2 + step * (np.indices(counts).T - (counts - 1) / 2))
    return patches_through(source, backbone, grid, np.asarray, _MEANING)


class Likenesses:
    """How like every patch of one object is to every patch of another."""

    def __init__(self, first: PatchGrid, second: PatchGrid) -> None:
        self.sides = first, second
        self._cosines = first.cosines(second), second.cosines(first)

    def partners(self, guide: Pairs | None = None, reach: float = 1, slack: float = 1) -> Pairs:
        """Each patch of the first object with its best partner, then each of the second.

        With a `guide`, smoothed over `reach` patches, a partner should lie within about `slack`
        patches of where that leads. A pair counts by its likeness, and by how mutual it is.
        """
        if guide is None:
            pairs, cosines, returns = self._unguided
        else:
            ways = zip((guide, guide.reversed()), self.sides, strict=True)
            expected = [way.carry(side.points, reach * side.step) for way, side in ways]
            pairs, cosines, returns = self._both_ways(expected, slack)
        details = np.concatenate([side.details for side in self.sides])
        return pairs.weighted(details * np.square(cosines.clip(0.01)) / (1 + returns**2 / 2) ** 2)

    def between(self, here: Array, there: Array) -> Floats:
        """The cosines of the patches nearest to points of the first object and of the second."""
        a, b = self.sides
        rows, columns = squared_gaps(here, a.points), squared_gaps(there, b.points)
        return self._cosines[0].at(rows.argmin(axis=1), b.held[columns.argmin(axis=1)])

    def summary(self) -> tuple[float, float]:
        """The mean cosine of the best partners, and the share of them that are mutual."""
        _, cosines, returns = self._unguided
        return float(cosines.mean()), float(np.mean(returns < _MUTUAL))

    @once
    def _unguided(self) -> tuple[Pairs, Floats, Floats]:
        return self._both_ways([side.points for side in self.sides], math.inf)

    def _both_ways(self, expected: list[Array], slack: float) -> tuple[Pairs, Floats, Floats]:
        """The pairs, their cosines, and by how many patches the way back misses."""
        a, b = self.sides
        of_a, in_b, forth = _best(self._cosines[0], b, expected[0], slack)
        of_b, in_a, back = _best(self._cosines[1], a, expected[1], slack)
        here, there = a.clearances, b.clearances
        clear = np.append(np.minimum(here, there[of_a]), np.minimum(there, here[of_b]))
        returns = np.append(
            abs(in_a[of_a] - a.points) / a.step, abs(in_b[of_b] - b.points) / b.step
        )
        pairs = Pairs(np.append(a.points, in_a), np.append(in_b, b.points), clear)
        return pairs, np.append(forth, back), returns


def _best(
    cosines: Cosines, among: PatchGrid, expected: Array, slack: float
) -> tuple[Indices, Array, Floats]:
    """For each row: the best of the held patches, the best place round it, and its cosine."""
    scale = 1 / (slack * among.step)
    chosen = cosines.best(among.held, as_real(among.points * scale), as_real(expected * scale))
    around = among.neighbourhoods.take(chosen, axis=1)
    near = cosines.at(np.arange(len(chosen)), around)
    shares = np.exp((near - near[4]) / _SOFTNESS)
    return chosen, (shares * among.grid.take(around)).sum(axis=0) / shares.sum(axis=0), near[4]
