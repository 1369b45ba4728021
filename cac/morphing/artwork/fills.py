"""Matching solid shapes: cut until their parts and holes pair off, then ring to ring."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

from cac.morphing.artwork.alignment import aligned, extent, ring_cost
from cac.morphing.artwork.cuts import Boundary, Solid, chords, cut, likely_cuts
from cac.morphing.artwork.paths import (
    PointCloud,
    Polyline,
    carried,
    dense,
    encloses,
    evenly,
    mirrored,
    shrinking,
)

Item = TypeVar("Item")

_CUT, _CUT_LENGTH, _SLANT = 0.07, 0.1, 0.06  # what each costs
_LOST_PART, _LOST_AREA, _LOST_HOLE = 0.2, 14.0, 0.22
_LOPSIDED, _RECOLOUR = 0.3, 0.1
_SMALLEST_PIECE = 0.002
_MOST_CUTS, _MOST_PARTS = 10, 40


class Piece(NamedTuple):
    """A part of one object and the part that it becomes. One is None if it shrinks away."""

    parts: tuple[Solid | None, Solid | None]
    rings: list[Polyline]
    """(2, N) each: the outline, then the holes."""


class _Pairing(NamedTuple):
    cost: float
    pairs: list[tuple[int, int]]


def _pair_off(
    a: Sequence[Item], b: Sequence[Item], cost: Callable[[Item, Item], float],
    loss: Callable[[Item], float],
) -> _Pairing:  # fmt: skip
    """The cheapest choice of pairs, where what is left out costs its `loss`."""
    lost_a, lost_b = [loss(item) for item in a], [loss(item) for item in b]
    if not (a and b):
        return _Pairing(sum(lost_a) + sum(lost_b), [])
    gains = np.add.outer(lost_a, lost_b) - [[cost(p, q) for q in b] for p in a]
    rows, columns = linear_sum_assignment(np.maximum(gains, 0), maximize=True)
    pairs = [(int(i), int(j)) for i, j in zip(rows, columns, strict=True) if gains[i, j] > 0]
    pairs = pairs or [(int(rows[0]), int(columns[0]))][: isinstance(a[0], Solid)]
    return _Pairing(sum(lost_a) + sum(lost_b) - sum(gains[pair] for pair in pairs), pairs)


class _Costs:
    """What parts cost to match, each worked out once."""

    def __init__(self, axes: Sequence[complex]) -> None:
        self.axes = axes
        self.of_rings, self.of_parts = cache(self._of_rings), cache(self._of_parts)
        self.axes_of = cache(self._axes_of)

    def _axes_of(self, ring: Boundary) -> list[complex]:
        """Those axes of both objects that the ring is symmetric about."""
        found = []
        for axis in self.axes:
            if abs((ring.centre / axis).imag) < 0.005:
                images = mirrored(ring.points[:: len(ring.points) // 24 + 1], axis)
                if np.abs(images[:, None] - ring.points).min(axis=1).max() < 0.012:
                    found.append(axis)
        return found

    def _of_rings(self, a: Boundary, b: Boundary) -> float:
        size = extent(a.samples) + extent(b.samples)
        if abs(a.centre - b.centre) > 0.6:
            return 2 * size
        lopsided = len(set(self.axes_of(a)) ^ set(self.axes_of(b)))
        return ring_cost(a.samples, b.samples, 1)[0] + _LOPSIDED * lopsided * size

    def _of_parts(self, a: Solid, b: Solid) -> float:
        recolour = _RECOLOUR * np.abs(a.colour - b.colour).max() / 255
        recolour *= extent(a.outline.samples) + extent(b.outline.samples)
        return self.of_rings(a.outline, b.outline) + self.holes(a, b).cost + float(recolour)

    def holes(self, a: Solid, b: Solid) -> _Pairing:
        return _pair_off(a.holes, b.holes, self.of_rings, _loss_of_hole)

    def parts(self, a: Sequence[Solid], b: Sequence[Solid]) -> _Pairing:
        return _pair_off(a, b, self.of_parts, _loss_of_part)


def _loss_of_hole(hole: Boundary) -> float:
    return _LOST_HOLE * extent(hole.samples) - _LOST_AREA / 4 * hole.area


def _loss_of_part(part: Solid) -> float:
    edges = sum(extent(ring.samples) for ring in part.rings)
    return _LOST_PART * edges + _LOST_AREA * part.outline.area


class _Move(NamedTuple):
    cost: float
    removed: list[Solid]
    added: list[Solid]


def _cost_of_cut(edge: complex) -> float:
    slant = abs(np.sin(2 * np.angle(edge)))
    return float(_CUT + _CUT_LENGTH * abs(edge) + _SLANT * slant**0.5)


def _moves(part: Solid, parts: Sequence[Solid], costs: _Costs) -> Iterator[_Move]:
    """Ways to cut a part. Where both objects are symmetric, so is each way."""
    if len(costs.axes_of(part.outline)) == 2:
        halves = cut(part, across := chords(part, 0, 1))
        quarters = [piece for half in halves for piece in cut(half, chords(half, 0, 1j))]
        yield _Move(2 * sum(_cost_of_cut(q.point - p.point) for p, q in across), [part], quarters)
    for choice in likely_cuts(part):
        lines = [(p.point, q.point) for p, q in choice]
        removed, added = [part], cut(part, choice)
        for axis in costs.axes:
            for p, q in [mirrored(np.array(line), axis) for line in lines]:
                if any(
                    min(abs(p - r) + abs(q - s), abs(p - s) + abs(q - r)) < 0.03 for r, s in lines
                ):
                    continue
                for other in [*added, *(other for other in parts if other not in removed)]:
                    if twin := [
                        (r, s)
                        for r, s in chords(other, p, q - p)
                        if abs(r.point - p) + abs(s.point - q) < 0.03
                    ]:
                        removed += [other] * (other not in added)
                        added = [kept for kept in added if kept is not other] + cut(other, twin[:1])
                        lines.append((p, q))
                        break
                else:
                    added = []
        # Cuts that meet or graze an edge can leave rings that make no part.
        is_whole = abs(sum(p.area for p in added) - sum(p.area for p in removed)) < 1e-6
        if is_whole and min(piece.outline.area for piece in added) > _SMALLEST_PIECE:
            yield _Move(sum(_cost_of_cut(q - p) for p, q in lines), removed, added)


def _left_over(sides: Sequence[list[Solid]], costs: _Costs) -> list[tuple[int, Solid]]:
    """The parts worth cutting, by side: those near a part with no partner, or with odd holes."""
    pairs = costs.parts(*sides).pairs
    found = []
    for side, (own, other) in enumerate((sides, sides[::-1])):
        paired = {pair[side] for pair in pairs}
        lost = [part for i, part in enumerate(own) if i not in paired]
        for part in sorted(lost, key=lambda part: -part.outline.area)[:3]:
            gaps = [np.abs(near.outline.points - part.outline.centre).min() for near in other]
            found += [(1 - side, other[i]) for i in np.argsort(gaps, kind="stable")[:2]]
            found += [(side, part)] * bool(part.holes)
    for i, j in pairs:
        pair = sides[0][i], sides[1][j]
        if 2 * len(costs.holes(*pair).pairs) < len(pair[0].holes) + len(pair[1].holes):
            found += enumerate(pair)
    return list(dict.fromkeys(found))[:6]


def _cut_to_match(sides: list[list[Solid]], costs: _Costs) -> None:
    """Make the cut that saves most, for as long as one does."""
    moves: dict[Solid, list[_Move]] = {}
    for _ in range(_MOST_CUTS):
        least, best = costs.parts(*sides).cost, None
        for side, part in _left_over(sides, costs):
            if part not in moves:
                moves[part] = list(_moves(part, sides[side], costs))
            for move in moves[part]:
                kept = [other for other in sides[side] if other not in move.removed]
                if len(kept) + len(move.removed) == len(sides[side]):
                    trial = list(sides)
                    trial[side] = kept + move.added
                    if (cost := costs.parts(*trial).cost + move.cost) < least:
                        least, best = cost, trial
        if best is None:
            return
        sides[:] = best


class _Interior:
    """The places in some ink where what has no partner can shrink away unseen."""

    def __init__(self, parts: Sequence[Solid]) -> None:
        self._rings = [ring.points for part in parts for ring in part.rings]
        self._edge = PointCloud(np.concatenate(self._rings))
        starts = np.array([evenly(ring, 100) for ring in self._rings])
        inward = 1j * np.exp(1j * np.angle(np.gradient(starts, axis=1)))
        self._places = {}
        for depth in 0.055 * 0.7 ** np.arange(9):
            places = (starts + depth * inward).ravel()
            self._places[depth] = places[self._edge.nearest(places)[0] > 0.95 * depth]

    def nearest(self, point: complex) -> complex:
        """The nearest that lies well inside, or as far as the ink there allows."""
        (gap,), _ = self._edge.nearest(points := np.array([point]))
        is_inside = sum(encloses(ring, points)[0] for ring in self._rings) % 2
        for depth, places in self._places.items():
            if is_inside and gap > depth:
                break
            if np.abs(places - point).min(initial=np.inf) < gap + 3 * depth:
                return complex(places[np.abs(places - point).argmin()])
        return point


def match_fills(
    a: list[Solid], b: list[Solid], axes: Sequence[complex], within: Sequence[Polyline] = ()
) -> list[Piece]:
    """The pieces of a morph between these parts, which are symmetric about `axes`.

    `within` are the rings of the piece that the parts are drawn on, if any.
    """
    costs, sides = _Costs(axes), [a, b]
    if a and b and len(a) + len(b) <= _MOST_PARTS:
        _cut_to_match(sides, costs)

    def joined(p: Boundary, q: Boundary) -> Polyline:
        shared = [axis for axis in costs.axes_of(p) if axis in costs.axes_of(q)]
        return aligned(p.points, q.points, True, shared[0] if shared else None)

    def vanishing(ring: Boundary, side: int, to: complex) -> Polyline:
        for axis in costs.axes_of(ring):
            to = axis * (to / axis).real
        return shrinking(ring.points, to, side)

    pieces, interior = [], cache(lambda *parts: _Interior(parts))
    for i, j in costs.parts(*sides).pairs:
        pair = sides[0][i], sides[1][j]
        holes = costs.holes(*pair).pairs
        rings = [joined(pair[0].outline, pair[1].outline)]
        rings += [joined(pair[0].holes[k], pair[1].holes[m]) for k, m in holes]
        moving = np.hstack(list(map(dense, rings)))
        for side in 0, 1:
            for k, hole in enumerate(pair[side].holes):
                if all(k != matched[side] for matched in holes):
                    to = carried(np.array([hole.centre]), moving, side)[0]
                    rings.append(vanishing(hole, side, interior(pair[1 - side]).nearest(to)))
        pieces.append(Piece(pair, rings))
    if not (a or b):
        return []
    moving = np.hstack(list(map(dense, within or [piece.rings[0] for piece in pieces])))
    for side, parts in enumerate(sides):
        for part in parts:
            if all(part is not piece.parts[side] for piece in pieces):
                to = carried(np.array([part.outline.centre]), moving, side)[0]
                to = to if within else interior(*sides[1 - side]).nearest(to)
                to = vanishing(part.outline, side, to)[1 - side, 0]
                rings = [shrinking(ring.points, to, side) for ring in part.rings]
                pieces.append(Piece((None, part) if side else (part, None), rings))
    return pieces
