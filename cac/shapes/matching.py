"""Corresponding points on two outlines, from their elastic match."""

from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from cac.arrays import Array, Floats, Indices, Points
from cac.correspondence.ordering import cheapest_path, start_totals
from cac.geometry.complex_plane import as_complex, as_real
from cac.geometry.contours import points_along, resample
from cac.shapes.elastic import STRETCH_PENALTY
from cac.shapes.heights import SAMPLES, outline_views, sampled
from cac.shapes.outlines import Shape, as_outline, from_farthest, smoothed

_BAND = 16
_PLACE_WEIGHT = 1.0
# Blur of the match, in steps of its path: dynamic programming alone stalls and jumps.
_BLUR = 2.0
# How much cheaper the match must become before a shape is flipped, by the `mirror` setting.
_FLIP_GAIN = {True: 1e-4, None: 0.06}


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

    @classmethod
    def of(cls, polygon: Points) -> "Described":
        """Describe a polygon, from its first vertex."""
        samples, fractions = sampled(polygon)
        places = as_complex(samples - samples.mean(axis=0))
        return cls(polygon, fractions, places, outline_views(samples).astype(np.float32))


def _best_path(costs: Floats) -> tuple[float, Indices]:
    """The mean cost and the cells of the best closed match. Columns run on past their end."""
    totals = start_totals(costs, STRETCH_PENALTY, _BAND)
    start = int(totals.argmin())
    path = cheapest_path(np.roll(costs, -start, axis=1), STRETCH_PENALTY, _BAND)
    return float(totals[start]) / (2 * SAMPLES), path + np.array([0, start])


def _feature_costs(first: Floats, second: Floats) -> Floats:
    a, b = first.reshape(-1, SAMPLES), second.reshape(-1, SAMPLES)
    squares = (a * a).sum(axis=0)[:, None] + (b * b).sum(axis=0) - 2 * np.einsum("fa,fb->ab", a, b)
    return np.sqrt(np.maximum(squares, 0) / len(first))


def _between(samples: Floats, fractions: Floats) -> Floats:
    """The fractions of the perimeter at these sample numbers, counting whole laps."""
    laps, within = np.divmod(samples, SAMPLES)
    return laps + np.interp(within, np.arange(SAMPLES + 1), np.append(fractions, 1))


def matched_points(
    template: Described, other: Described, count: int, mirror: bool | None
) -> tuple[Points, bool]:
    """The points of `other` that match `count` even points of the template, in its own pixels.

    Also says whether it matched as a mirror image, in which case they run the other way round.
    """
    costs, order = _feature_costs(template.features, other.features), np.arange(SAMPLES)
    (cost, path), places, flipped = _best_path(costs), other.places, False
    if mirror is not False:
        flipped_costs = _feature_costs(template.features, other.features[:, ::-1, -order])
        flipped_cost, flipped_path = _best_path(flipped_costs)
        if flipped := flipped_cost < cost - _FLIP_GAIN[mirror]:
            costs, path, places = flipped_costs, flipped_path, places[-order].conj()
    # Features cannot tell where along a straight side or an arc a point belongs, so places count
    # too. Between unlike shapes their match can be far-fetched, so a rigid one competes with it.
    overlaps = np.fft.ifft(np.fft.fft(places) * np.fft.fft(template.places).conj()) / SAMPLES
    rigid = overlaps[abs(overlaps).argmax()].conj()
    turns = fitted(places[path[:, 1] % SAMPLES], template.places[path[:, 0]]), rigid
    gaps = (abs(template.places[:, None] - places * np.exp(1j * np.angle(turn))) for turn in turns)
    path = min((_best_path(costs + _PLACE_WEIGHT * gap) for gap in gaps), key=itemgetter(0))[1]
    lap = np.arange(len(path))[:, None] * SAMPLES / len(path)
    own, theirs = (smoothed(path - lap, _BLUR) + lap).T
    own = _between(own, template.fractions)
    theirs = _between(-theirs if flipped else theirs, other.fractions)
    even, way = np.arange(count) / count, -1 if flipped else 1
    lead = np.interp(even, own, theirs - way * own, period=1)
    return points_along(other.polygon, way * even + lead), flipped


def match_outlines(
    first: Shape, second: Shape, count: int = 200, mirror: bool | None = None
) -> tuple[Points, Points]:
    """`count` corresponding points of two shapes, with the second laid onto the first."""
    a, b = (Described.of(from_farthest(as_outline(shape).points)) for shape in (first, second))
    fixed, (points, flipped) = resample(a.polygon, count), matched_points(a, b, count, mirror)
    moving = as_complex((points - points.mean(axis=0)) * (1, -1 if flipped else 1))
    centre = fixed.mean(axis=0)
    return fixed, as_real(moving * fitted(moving, as_complex(fixed - centre))) + centre
