"""Corresponding points on two outlines, from their elastic match."""

import math
from dataclasses import dataclass

import numpy as np

from cac.arrays import Array, Floats, Indices, Points
from cac.correspondence.ordering import cheapest_path, start_totals
from cac.geometry.complex_plane import as_complex, as_real
from cac.geometry.contours import points_along, resample
from cac.geometry.gaussian import smoothed
from cac.kernels import kernel
from cac.shapes.elastic import STRETCH_PENALTY
from cac.shapes.heights import SAMPLES, outline_views, sampled
from cac.shapes.outlines import Shape, as_outline, from_farthest
from cac.shapes.procrustes import unit_points

_BAND = 16
_PLACE_WEIGHT, _LANDMARK_WEIGHT = 1.0, 4.0
# Blur of the match, in steps of its path: dynamic programming alone stalls and jumps.
_BLUR = 2.0
# How much cheaper the match must become before a shape is flipped, by the `mirror` setting.
_FLIP_GAIN = {True: 1e-4, None: 0.06}
# Another way round is a rival if it costs at most this much more, starts so many samples apart,
# and has a turn whose cosine to the others' is less than this.
_RIVALLING, _APART, _SAME = 0.2, 13, 0.9
_MOST_WAYS = 6
_UPRIGHT, _PER_TURN = -0.2, 0.15  # the least cosine of an upright way's turn, and what it is worth


def fitted(moving: Array, fixed: Array) -> complex:
    """The turn and scale that best carries centred complex points onto others."""
    return complex((moving.conj() * fixed).sum() / (abs(moving) ** 2).sum())


@dataclass(frozen=True)
class Described:
    """An outline that is ready to be matched."""

    polygon: Points
    fractions: Floats
    """Where along the polygon each sample is."""
    places: Array
    features: Floats
    reaches: Floats | None
    """(landmarks, samples): how far apart they are, for the outline's size. NaN if missing."""

    @classmethod
    def of(cls, polygon: Points, landmarks: Points | None = None) -> "Described":
        """Describe a polygon, from its first vertex."""
        samples, fractions = sampled(polygon)
        places = as_complex(samples - samples.mean(axis=0))
        reaches = None
        if landmarks is not None:
            own = as_complex(points_along(polygon, fractions))
            reaches = abs(own - as_complex(landmarks)[:, None]) / own.std()
        return cls(polygon, fractions, places, outline_views(samples).astype(np.float32), reaches)


def _path_from(costs: Floats, start: int) -> Indices:
    """The cells of the best closed match from this column. Columns run on past their end."""
    path = cheapest_path(np.roll(costs, -start, axis=1), STRETCH_PENALTY, _BAND)
    return path + np.array([0, start])


def _best_path(costs: Floats) -> tuple[float, Indices]:
    totals = start_totals(costs, STRETCH_PENALTY, _BAND)
    return float(totals.min()), _path_from(costs, int(totals.argmin()))


@kernel(reorder=True)
def _add_distances(
    first: Floats, second: Floats, weight: float, squares: Floats, costs: Floats
) -> None:
    for i in range(SAMPLES):
        for j in range(SAMPLES):
            squares[j] = 0
        for axis in range(len(first)):
            own, others = first[axis, i], second[axis]
            for j in range(SAMPLES):
                squares[j] += (own - others[j]) * (own - others[j])
        for j in range(SAMPLES):
            costs[i, j] += np.float32(weight) * np.sqrt(squares[j])


def _with_distances(costs: Floats, first: Floats, second: Floats, weight: float) -> Floats:
    """`costs`, plus the weighted distances between the columns of two (..., samples) arrays."""
    a, b = (np.array(each, np.float32, order="C").reshape(-1, SAMPLES) for each in (first, second))
    _add_distances(a, b, weight, np.empty(SAMPLES, np.float32), total := costs.astype(np.float32))
    return total


def _between(samples: Floats, fractions: Floats) -> Floats:
    """The fractions of the perimeter at these sample numbers, counting whole laps."""
    laps, within = np.divmod(samples, SAMPLES)
    return laps + np.interp(within, np.arange(SAMPLES + 1), np.append(fractions, 1))


@dataclass(frozen=True)
class Way:
    """One way round in which an outline matches a template."""

    points: Points
    """Those that match even points of the template, in the outline's own pixels."""
    flipped: bool
    """Whether it matches as a mirror image, in which case the points run the other way round."""
    direction: complex
    """The turn, of length 1, that takes it onto the template: after a flip from left to right."""

    @property
    def plane(self) -> Array:
        """The points, flipped if need be, about the origin at a size of 1."""
        plane = as_complex(unit_points(self.points))
        return -plane.conj() if self.flipped else plane

    def laid_on(self, template: Points) -> Points:
        """`plane`, turned onto as many points."""
        return as_real(self.plane * _unit(fitted(self.plane, as_complex(template))))


def _unit(turn: complex) -> complex:
    return complex(np.exp(1j * np.angle(turn)))


class Pairing:
    """An outline against a template, as itself or as its mirror image."""

    def __init__(self, template: Described, other: Described, flipped: bool) -> None:
        self._template, self._other, self.flipped = template, other, flipped
        order = np.arange(SAMPLES) * (-1 if flipped else 1)
        self._places = -other.places[order].conj() if flipped else other.places
        features = other.features[:, ::-1, order] if flipped else other.features
        nothing, weight = np.zeros((SAMPLES, SAMPLES), np.float32), len(features) ** -0.5
        self._costs = _with_distances(nothing, template.features, features, weight)
        if template.reaches is not None and other.reaches is not None:
            gaps = abs(template.reaches[:, :, None] - other.reaches[:, None, order])
            if len(shared := gaps[~np.isnan(gaps[:, 0, 0])]):
                self._costs = self._costs + _LANDMARK_WEIGHT * shared.mean(axis=0)
        self._totals = start_totals(self._costs, STRETCH_PENALTY, _BAND) / (2 * SAMPLES)

    @classmethod
    def of(cls, template: Described, other: Described, mirror: bool | None) -> "Pairing":
        """Flipped if `mirror` allows it, and the match is then better by enough."""
        plain = cls(template, other, False)
        if mirror is False:
            return plain
        flipped = cls(template, other, True)
        better = flipped._totals.min() < plain._totals.min() - _FLIP_GAIN[mirror]
        return flipped if better else plain

    def _turn(self, start: int) -> complex:
        path = _path_from(self._costs, start)
        return _unit(fitted(self._places[path[:, 1] % SAMPLES], self._template.places[path[:, 0]]))

    def _starts(self) -> Indices:
        """Those that are cheaper than any near them, cheapest first."""
        around = np.arange(SAMPLES) + np.arange(_APART)[:, None] - _APART // 2
        lowest = self._totals.take(around, mode="wrap").min(axis=0)
        starts: list[int] = []
        for start in np.argsort(self._totals, kind="stable"):
            gaps = (abs(math.remainder(start - taken, SAMPLES)) for taken in starts)
            if self._totals[start] == lowest[start] and min(gaps, default=_APART) > _APART / 2:
                starts.append(int(start))
        return np.array(starts)

    def way(self, count: int, *turns: complex) -> Way:
        """The best match of `count` points with the outline at one of these turns."""
        template, other = self._template, self._other
        # Features cannot tell where along a side or an arc a point belongs, so places count too.
        fixed, turned = as_real(template.places).T, (as_real(self._places * t).T for t in turns)
        paths = (_best_path(_with_distances(self._costs, fixed, t, _PLACE_WEIGHT)) for t in turned)
        (_, path), turn = min(zip(paths, turns, strict=True), key=lambda tried: tried[0][0])
        lap = np.arange(len(path))[:, None] * SAMPLES / len(path)
        own, theirs = (smoothed(path - lap, _BLUR) + lap).T
        even, sense = np.arange(count) / count, -1 if self.flipped else 1
        own, theirs = _between(own, template.fractions), _between(sense * theirs, other.fractions)
        lead = np.interp(even, own, theirs - sense * own, period=1)
        return Way(points_along(other.polygon, sense * even + lead), self.flipped, turn)

    def best_way(self, count: int) -> Way:
        """Between unlike shapes the features' match can be far-fetched, so a rigid one competes."""
        overlaps = np.fft.ifft(np.fft.fft(self._places) * np.fft.fft(self._template.places).conj())
        rigid = _unit(overlaps[abs(overlaps).argmax()].conj())
        return self.way(count, self._turn(int(self._totals.argmin())), rigid)

    def upright_way(self, count: int) -> Way:
        """The best of those that turn the outline little."""
        turns = {self._turn(start): self._totals[start] for start in self._starts()}
        costs = {t: c - _PER_TURN * t.real for t, c in turns.items() if t.real > _UPRIGHT}
        return self.way(count, min(costs, key=costs.__getitem__, default=1))

    def ways(self, count: int) -> list[Way]:
        """The best way, and then the others that are nearly as good."""
        ways, starts = [self.best_way(count)], self._starts()
        for start in starts[self._totals[starts] <= self._totals.min() + _RIVALLING]:
            turn = self._turn(start)
            if len(ways) < _MOST_WAYS and all((turn / way.direction).real < _SAME for way in ways):
                ways.append(self.way(count, turn))
        return ways


def match_outlines(
    first: Shape, second: Shape, count: int = 200, mirror: bool | None = None
) -> tuple[Points, Points]:
    """`count` corresponding points of two shapes, with the second laid onto the first."""
    a, b = (Described.of(from_farthest(as_outline(shape).points)) for shape in (first, second))
    fixed, moving = resample(a.polygon, count), Pairing.of(a, b, mirror).best_way(count).plane
    centre = fixed.mean(axis=0)
    return fixed, as_real(moving * fitted(moving, as_complex(fixed - centre))) + centre
