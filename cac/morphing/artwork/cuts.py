"""Straight cuts through solid parts, which split them or open their holes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cac.arrays import Floats
from cac.lazy import once
from cac.morphing.artwork.alignment import SPACING, sampled
from cac.morphing.artwork.corners import respaced
from cac.morphing.artwork.paths import Polyline, area, closed, encloses, evenly, vertices_of

_STEP = 1 / 200  # between the points of a cut
_SAMPLES = 40


@dataclass(eq=False)
class Boundary:
    """A closed outline, with what matching asks of it again and again."""

    points: Polyline

    @once
    def area(self) -> float:
        return area(self.points)

    @once
    def samples(self) -> Floats:
        return sampled(self.points, _SAMPLES, True, 3)

    @once
    def centre(self) -> complex:
        z = self.points
        return complex(((z[:-1] + z[1:]) * (z[:-1].conj() * z[1:]).imag).sum() / (6 * self.area))


@dataclass(eq=False)
class Solid:
    """One connected piece of ink."""

    outline: Boundary
    holes: list[Boundary]
    colour: Floats

    @property
    def rings(self) -> list[Boundary]:
        return [self.outline, *self.holes]

    @property
    def area(self) -> float:
        return sum(ring.area for ring in self.rings)

    def moved(self, scale: float, shift: complex) -> "Solid":
        outline, *holes = (
            Boundary(respaced(x.points * scale + shift, SPACING)) for x in self.rings
        )
        return Solid(outline, holes, self.colour)


class Crossing(NamedTuple):
    """Where a line meets a part's ring, just after one of its points."""

    ring: int
    after: int
    point: complex


Chord = tuple[Crossing, Crossing]


def parts_of(rings: Sequence[Boundary], colour: Floats) -> list[Solid]:
    """Each outer ring with the holes directly inside it, the largest first."""
    parts = [Solid(r, [], colour) for r in sorted(rings, key=lambda r: -r.area) if r.area > 0]
    for hole in (ring for ring in rings if ring.area < 0):
        for part in reversed(parts):
            if part.outline.area > -hole.area and encloses(part.outline.points, hole.points[:1])[0]:
                part.holes.append(hole)
                break
    return parts


def chords(part: Solid, through: complex, direction: complex) -> list[Chord]:
    """The stretches of a line that lie in the part's ink."""
    crossings = []
    for index, ring in enumerate(part.rings):
        z = ring.points
        side = ((z - through) / direction).imag
        for at in np.flatnonzero((side[:-1] < 0) != (side[1:] < 0)):
            point = z[at] + (z[at + 1] - z[at]) * side[at] / (side[at] - side[at + 1])
            crossings.append(Crossing(index, int(at), complex(point)))
    crossings.sort(key=lambda crossing: (crossing.point / direction).real)
    pairs = zip(crossings[::2], crossings[1::2], strict=True)
    return [(p, q) for p, q in pairs if abs(p.point - q.point) > _STEP]


def cut(part: Solid, along: Sequence[Chord]) -> list[Solid]:
    """What is left of a part after these cuts, which do not cross."""
    across = {end: other for p, q in along for end, other in ((p, q), (q, p))}
    rings, onward = [], {}
    for index, ring in enumerate(part.rings):
        stops, z = (
            sorted((c for c in across if c.ring == index), key=lambda c: c.after),
            ring.points,
        )
        if not stops:
            rings.append(ring)
        for start, stop in zip(stops, stops[1:] + stops[:1], strict=True):
            first, last = start.after + 1, stop.after + 1
            between = z[first:last] if first < last else np.concatenate([z[first:-1], z[:last]])
            end = across[stop]
            count = int(abs(end.point - stop.point) / _STEP) + 1
            edge = stop.point + (end.point - stop.point) * np.arange(count) / count
            onward[start] = np.concatenate([[start.point], between, edge]), end
    while onward:
        at, stretches = next(iter(onward)), []
        while at in onward:
            stretch, at = onward.pop(at)
            stretches.append(stretch)
        rings.append(Boundary(closed(np.concatenate(stretches))))
    return parts_of(rings, part.colour)


def likely_cuts(part: Solid) -> Iterator[list[Chord]]:
    """Cuts that a designer might try: level, upright, slanting, and along or across an edge."""
    outline = part.outline.points
    lines: list[tuple[complex, complex, bool]] = []
    for direction in 1 + 0j, 1j, (1 + 1j) / 2**0.5, (1 - 1j) / 2**0.5:
        offsets = (outline / direction).imag
        steps = 8 if direction in (1, 1j) else 4
        places = np.linspace(offsets.min(), offsets.max(), steps + 1)[1:-1]
        lines += [(1j * direction * place, direction, False) for place in places]
    for ring in sorted(part.rings, key=lambda ring: -abs(ring.area))[:6]:
        if ring.area < 0:
            lines += [(ring.centre, direction, False) for direction in (1 + 0j, 1j)]
        z = evenly(ring.points, 16 * 8 + 1)
        lines += [(z[i], 1j * (z[i + 1] - z[i - 1]), True) for i in range(4, len(z) - 1, 8)]
        corners = ring.points[vertices_of(ring.points, 0.015)]
        edges = np.diff(corners)
        bends = np.angle(edges * np.roll(edges, 1).conj())
        for i in np.argsort(bends, kind="stable")[:8]:
            if bends[i] < -0.7:
                inward = edges[i - 1] / abs(edges[i - 1]), -edges[i] / abs(edges[i])
                start = corners[i] + _STEP / 2 * sum(inward)
                lines += [(start, direction, True) for direction in (*inward, sum(inward))]
    seen = set()
    for through, direction, is_local in lines:
        found = chords(part, through, direction)
        if is_local:
            found = sorted(found, key=lambda c: min(abs(end.point - through) for end in c))[:1]
        for choice in [[chord] for chord in found[:4]] + [found] * (len(found) > 1):
            key = frozenset(
                (round(end.point.real * 50), round(end.point.imag * 50))
                for c in choice
                for end in c
            )
            if key not in seen:
                seen.add(key)
                yield choice
