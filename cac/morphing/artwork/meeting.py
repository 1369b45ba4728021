"""Two shapes bent smoothly towards each other, which shows what they share and where they differ.

Ink that only one has can be drawn back into the shared ink, once it is cut wherever it is a bridge.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy import ndimage

from cac.arrays import Floats, Indices
from cac.kernels import kernel
from cac.morphing.artwork.cuts import Solid, chords, cut
from cac.morphing.artwork.painting import coverage
from cac.morphing.artwork.paths import Polyline, spaced

_SPAN, _COARSE, _FINE = 1.4, 48, 200  # the grids' side in units of the object's size, and in cells
_STAGES = ((3.5, 6.0), (2.0, 4.0), (1.2, 2.8))  # cells: blur, and reach of a pull
_PULLS, _STEP = 14, 0.005
_FLUSH = 0.03  # a smaller shift would change nothing
_LEAST_SHARED = 0.04  # of the ink of a part


def _cells(points: Polyline, side: int) -> Polyline:
    return points * (side / _SPAN) + (side - 1) / 2 * (1 + 1j)


def _read(grid: Polyline, points: Polyline) -> Polyline:
    values = np.empty(points.shape, complex)
    _bilinear(grid, _cells(points, len(grid)).ravel(), values.ravel())
    return values


@kernel
def _bilinear(grid: Polyline, cells: Polyline, values: Polyline) -> None:
    last = len(grid) - 1
    for k in range(len(cells)):
        x, y = min(max(cells[k].real, 0.0), last), min(max(cells[k].imag, 0.0), last)
        i, j = min(int(y), last - 1), min(int(x), last - 1)
        above = grid[i, j] + (x - j) * (grid[i, j + 1] - grid[i, j])
        below = grid[i + 1, j] + (x - j) * (grid[i + 1, j + 1] - grid[i + 1, j])
        values[k] = above + (y - i) * (below - above)


class Meeting:
    """Where the points of each side lie once the two have met."""

    def __init__(self, lattices: Sequence[Polyline]) -> None:
        self._lattices = lattices

    def place(self, side: int, points: Polyline) -> Polyline:
        return _read(self._lattices[side], points)

    def cover(self, side: int, rings: Sequence[Polyline], cells: int) -> Floats:
        return coverage([_cells(self.place(side, z), cells) for z in rings], None, (cells, cells))

    def parted(self, sides: Sequence[list[Solid]]) -> list[list[Solid]]:
        """The parts of both sides, cut through each bridge that the other side lacks."""
        inks = [self.cover(side, _rings_of(parts), _FINE) > 0.3 for side, parts in enumerate(sides)]
        labels, _ = ndimage.label(ndimage.binary_opening(inks[0] & inks[1], np.ones((2, 2), bool)))
        areas = np.bincount(labels.ravel())
        least = _LEAST_SHARED * min(ink.sum() / len(x) for ink, x in zip(inks, sides, strict=True))
        shared = ndimage.binary_dilation((areas > least)[labels] & (labels > 0), iterations=2)
        result = []
        for side, parts in enumerate(sides):
            own = ndimage.label(ndimage.binary_dilation(inks[side]) & ~shared)[0]
            result.append([p for part in parts for p in self._unbridged(part, side, own)])
        return result

    def _unbridged(self, part: Solid, side: int, own: Indices) -> list[Solid]:
        """`own` labels the ink that only this side has. A patch with two shores is a bridge."""
        shores: dict[int, list[Polyline]] = {}
        for ring in part.rings:
            z = spaced(ring.points, _STEP)[:-1]
            cells = _cells(self.place(side, z), _FINE)
            labels = own[tuple(np.rint([cells.imag, cells.real]).astype(int).clip(0, _FINE - 1))]
            changes = np.flatnonzero(labels != np.roll(labels, 1))
            first = changes[0] if len(changes) else 0
            for stretch in np.split(np.roll(np.arange(len(z)), -first), changes[1:] - first):
                if labels[stretch[0]]:
                    shores.setdefault(labels[stretch[0]], []).append(z[stretch])
        pieces = [part]
        for own_shores in shores.values():
            groups = np.arange(len(own_shores))
            for _, i, j, p, q in sorted(_crossings(own_shores), key=lambda found: found[0]):
                if groups[i] != groups[j] and (after := _cut_between(pieces, p, q)):
                    pieces, groups[groups == groups[i]] = after, groups[j]
        return pieces


def _rings_of(parts: Sequence[Solid]) -> list[Polyline]:
    return [spaced(ring.points, 0.01) for part in parts for ring in part.rings]


def _crossings(shores: Sequence[Polyline]) -> Iterator[tuple[float, int, int, complex, complex]]:
    """The best way from each shore to each other: short, and near the middle of both."""
    for (i, a), (j, b) in combinations(enumerate(shores), 2):
        off_a, off_b = (_STEP * len(z) * np.linspace(-0.5, 0.5, len(z)) ** 2 for z in (a, b))
        costs = np.abs(a[:, None] - b) + 0.3 * np.add.outer(off_a, off_b)
        k, m = np.unravel_index(costs.argmin(), costs.shape)
        yield costs[k, m], i, j, a[k], b[m]


def _cut_between(pieces: list[Solid], p: complex, q: complex) -> list[Solid] | None:
    square = 1j ** round(np.angle(q - p) / (np.pi / 2))
    direction = square if abs(np.angle((q - p) / square)) < 0.1 else q - p
    for piece in pieces:
        for r, s in chords(piece, (p + q) / 2, direction):
            if abs(r.point - p) + abs(s.point - q) < 0.02 + 0.1 * abs(q - p):
                halves = cut(piece, [(r, s)])
                if abs(sum(half.area for half in halves) - piece.area) < 1e-6:
                    return [other for other in pieces if other is not piece] + halves
    return None


def _pulled(
    rings: Sequence[list[Polyline]], lattices: list[Polyline], blur: float, reach: float
) -> list[Polyline]:
    """Thirion's demons: each side's edges are pulled to the other's ink."""
    soft, wide = (ndimage.gaussian_filter1d(np.eye(_COARSE), sigma) for sigma in (blur, reach))
    slope = np.array(np.gradient(np.eye(_COARSE), axis=1))
    for _ in range(_PULLS):
        covers = [Meeting(lattices).cover(side, rings[side], _COARSE) for side in (0, 1)]
        a, b = (soft.T @ cover @ soft for cover in covers)
        down, across = slope.T @ (a + b), (a + b) @ slope
        force = (a - b) / (across**2 + down**2 + (a - b) ** 2 + 1e-3) * (2 * _SPAN / _COARSE)
        pull = wide.T @ (force * across) @ wide + 1j * (wide.T @ (force * down) @ wide)
        lattices = [z + way * _read(pull, z) for z, way in zip(lattices, (1, -1), strict=True)]
    return lattices


def meetings(sides: Sequence[list[Solid]], axes: Sequence[complex]) -> Iterator[Meeting]:
    """Ever closer meetings from middle on middle, then those from the two flush at one side."""
    rings = [_rings_of(parts) for parts in sides]
    steps = (np.arange(_COARSE) - (_COARSE - 1) / 2) * _SPAN / _COARSE
    lattices = [plain := steps + 1j * steps[:, None]] * 2
    for stage in _STAGES:
        yield Meeting(lattices := _pulled(rings, lattices, *stage))
    for way in () if 1j in axes else (1, -1):
        first, second = ((np.concatenate(own).real * way).max() for own in rings)
        if abs(shift := way * (second - first) / 2) > _FLUSH:
            yield Meeting(_pulled(rings, [plain + shift, plain - shift], *_STAGES[1]))
