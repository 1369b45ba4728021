"""Matching solid shapes: cut until their parts and holes pair off, then ring to ring."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

from cac.morphing.artwork.alignment import aligned, extent, guided, ring_cost
from cac.morphing.artwork.cuts import Boundary, Solid, chords, cut, likely_cuts
from cac.morphing.artwork.flaws import flaws, tidiest
from cac.morphing.artwork.layer import Layer
from cac.morphing.artwork.meeting import Meeting, meetings
from cac.morphing.artwork.paths import (
    PointCloud,
    Polyline,
    box_of,
    carried,
    dense,
    encloses,
    evenly,
    length,
    mirrored,
    shrinking,
)

Item = TypeVar("Item")

_CUT, _CUT_LENGTH, _SLANT = 0.07, 0.1, 0.06  # what each costs
_LOST_PART, _LOST_AREA, _LOST_HOLE = 0.2, 14.0, 0.22
_LOPSIDED, _RECOLOUR, _FORSAKE = 0.3, 0.1, 0.45
SAME_INK = 24  # levels
_SMALLEST_PIECE = 0.002
_HOLLOW, _HEAVIER = 0.6, 1.6  # ink over the area that it encloses; the ratio of two thicknesses
_WORD = 3  # parts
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

    def __init__(
        self, sides: Sequence[list[Solid]], axes: Sequence[complex], meeting: Meeting | None
    ) -> None:
        self._inks = [np.array([part.colour for part in parts]) for parts in sides]
        self.axes, self.guide = axes, meeting.place if meeting else None
        self.of_rings, self.of_parts = cache(self._of_rings), cache(self._of_parts)
        self.axes_of, self._loss = cache(self._axes_of), cache(_loss_of_part)
        self._recolouring = cache(self._of_colours)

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
        first, second = guided([a.samples, b.samples], self.guide, 1)
        return ring_cost(first, second, 1)[0] + _LOPSIDED * lopsided * size

    def _of_colours(self, *colours: tuple[float, ...]) -> float:
        gap = np.abs(np.subtract(colours[0], colours[1])).max()
        # A colour that both objects have should stay what it is.
        kept = sum(
            np.abs(self._inks[1 - side] - colour).max(axis=1).min() < SAME_INK < gap
            for side, colour in enumerate(colours)
        )
        return float(_RECOLOUR * gap / 255 + _FORSAKE * kept)

    def _of_parts(self, a: Solid, b: Solid) -> float:
        recolour = self._recolouring(tuple(a.colour.tolist()), tuple(b.colour.tolist()))
        recolour *= extent(a.outline.samples) + extent(b.outline.samples)
        return self.of_rings(a.outline, b.outline) + self.holes(a, b).cost + recolour

    def holes(self, a: Solid, b: Solid) -> _Pairing:
        return _pair_off(a.holes, b.holes, self.of_rings, _loss_of_hole)

    def parts(self, a: Sequence[Solid], b: Sequence[Solid]) -> _Pairing:
        return _pair_off(a, b, self.of_parts, self._loss)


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


def _vanishing(ring: Boundary, side: int, to: complex, costs: _Costs) -> Polyline:
    for axis in costs.axes_of(ring):
        to = axis * (to / axis).real
    return shrinking(ring.points, to, side)


def _piece(pair: tuple[Solid, Solid], costs: _Costs) -> Piece:
    def joined(p: Boundary, q: Boundary) -> Polyline:
        shared = [axis for axis in costs.axes_of(p) if axis in costs.axes_of(q)]
        return aligned(p.points, q.points, True, shared[0] if shared else None, guide=costs.guide)

    holes = costs.holes(*pair).pairs
    rings = [joined(pair[0].outline, pair[1].outline)]
    rings += [joined(pair[0].holes[k], pair[1].holes[m]) for k, m in holes]
    moving = np.hstack(list(map(dense, rings)))
    for side in 0, 1:
        interior = _Interior([pair[1 - side]]) if len(pair[side].holes) > len(holes) else None
        for k, hole in enumerate(pair[side].holes):
            if interior and all(k != matched[side] for matched in holes):
                to = carried(np.array([hole.centre]), moving, side)[0]
                rings.append(_vanishing(hole, side, interior.nearest(to), costs))
    return Piece(pair, rings)


def _unpaired(
    sides: Sequence[list[Solid]],
    pairs: Sequence[tuple[int, int]],
    paths: Sequence[Polyline],
    costs: _Costs,
    hides: bool,
) -> Iterator[Piece]:
    """The parts that shrink away, moving with `paths`. With `hides`, they end in other ink."""
    for side, parts in enumerate(sides):
        if lost := [part for i, part in enumerate(parts) if all(i != x[side] for x in pairs)]:
            moving = np.hstack(list(map(dense, paths)))
            places = [carried(np.array([part.outline.centre]), moving, side)[0] for part in lost]
            places = list(map(_Interior(sides[1 - side]).nearest, places)) if hides else places
            for part, place in zip(lost, places, strict=True):
                to = _vanishing(part.outline, side, place, costs)[1 - side, 0]
                rings = [shrinking(ring.points, to, side) for ring in part.rings]
                yield Piece((None, part) if side else (part, None), rings)


def match_fills(
    parts: Sequence[list[Solid]],
    axes: Sequence[complex],
    within: Sequence[Polyline] = (),
    meeting: Meeting | None = None,
) -> list[Piece]:
    """The pieces of a morph between the parts of two sides, which are symmetric about `axes`.

    `within` are the rings of the piece that the parts are drawn on, if any. A `meeting` says where
    to cut and what is near, which is otherwise found by trial.
    """
    costs, sides = _Costs(parts, axes, meeting), meeting.parted(parts) if meeting else list(parts)
    if not meeting and all(sides) and sum(map(len, sides)) <= _MOST_PARTS:
        _cut_to_match(sides, costs)
    pairs = costs.parts(*sides).pairs
    pieces = [_piece((sides[0][i], sides[1][j]), costs) for i, j in pairs]
    paths = within or [piece.rings[0] for piece in pieces]
    return [*pieces, *_unpaired(sides, pairs, paths, costs, not within)]


def tidiest_fills(
    parts: Sequence[list[Solid]], axes: Sequence[complex], within: Sequence[Polyline] = ()
) -> list[Piece]:
    """The best looking of several ways to `match_fills`."""

    def ways() -> Iterator[list[Piece]]:
        count = 0 if axes or sum(map(len, parts)) > _MOST_PARTS else min(map(len, parts))
        if count >= _WORD:
            yield _part_by_part(parts, within)
        yield (plain := match_fills(parts, axes, within))
        if len(plain) == max(map(len, parts)) and _fills_in(parts):
            return
        if count < _WORD and sum(map(len, parts)) <= _MOST_PARTS:
            yield from (match_fills(parts, axes, within, met) for met in meetings(parts, axes))

    def flaws_of(pieces: list[Piece]) -> float:
        return flaws([Layer([ring for x in pieces for ring in x.rings], np.zeros((2, 3)))])

    return tidiest(ways(), flaws_of) if all(parts) else next(ways())


def _fills_in(sides: Sequence[list[Solid]]) -> bool:
    """Whether an outline becomes a heavier shape. Its holes should close, however the ink grows."""
    inks = [sum(part.area for part in parts) for parts in sides]
    edges = [sum(length(ring.points) for part in parts for ring in part.rings) for parts in sides]
    weights = np.divide(inks, edges)
    light = int(weights.argmin())
    is_hollow = inks[light] < _HOLLOW * sum(part.outline.area for part in sides[light])
    return bool(is_hollow and weights.max() > _HEAVIER * weights.min())


def _part_by_part(sides: Sequence[list[Solid]], within: Sequence[Polyline]) -> list[Piece]:
    """Whole parts pair off, as the letters of two words do, and each pair is a morph of its own."""
    costs = _Costs(sides, (), None)
    pairs = _pair_off(sides[0], sides[1], costs.of_parts, lambda x: 4 * _loss_of_part(x)).pairs
    pieces = []
    for i, j in pairs:
        pair = sides[0][i], sides[1][j]
        middles, sizes = zip(*(box_of(part.outline.points) for part in pair), strict=True)
        alone = [
            [part.moved(1 / k, -c / k)] for part, c, k in zip(pair, middles, sizes, strict=True)
        ]
        for piece in tidiest_fills(alone, ()):
            a, b = (
                x and x.moved(k, c) for x, c, k in zip(piece.parts, middles, sizes, strict=True)
            )
            rings = [(ring.T * sizes + middles).T for ring in piece.rings]
            pieces.append(Piece((a, b), rings))
    paths = within or [piece.rings[0] for piece in pieces]
    return [*pieces, *_unpaired(sides, pairs, paths, costs, not within)]
