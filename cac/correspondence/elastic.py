"""The dense, order-preserving match of two closed outlines.

A match is a (K, 2) array of fractions of the two perimeters. Both columns rise by 1 in all.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cac.arrays import Array, Floats
from cac.correspondence.features import Costs, Features
from cac.correspondence.ordering import cheapest_path, start_totals
from cac.correspondence.rings import winding
from cac.geometry.complex_plane import as_real
from cac.geometry.contours import signed_area

_COARSE_POINTS = 96
STRETCH_PENALTY = 0.5
# Dynamic programming would send a whole limb to one point. Tying each pass to a smoothed copy
# of the one before spreads the stretch out, and leaves tips and corners free to meet.
_PASSES = ((128, 0.025), (384, 0.004))  # (points, smoothing as a fraction of the perimeter)
_TIE = 60.0
_STEEPEST = 8.0
_ANCHOR_MARGIN = 0.004  # with no stretch, so that the map has no kink at a pin
_PLACE_EMPHASES = (1.0, 2.0, 0.45, 4.0)
_HARMLESS_TROUBLE, _CLEARLY_LESS = 6, 0.7
_LEAST_AREA, _SHRINKING_WEIGHT = 0.95, 200.0


def _coarse_start(first: Features, second: Features) -> Floats:
    """A (1, 2) pair of fractions that surely correspond: where the best match is least strained."""
    costs = Costs(first.blurred(_COARSE_POINTS), second.blurred(_COARSE_POINTS)).turned(0)
    start = int(start_totals(costs, STRETCH_PENALTY).argmin())
    costs = np.roll(costs, -start, 1)
    path = cheapest_path(costs, STRETCH_PENALTY)
    strain = costs[*path[1:].T] + STRETCH_PENALTY * (np.diff(path, axis=0).min(axis=1) == 0)
    calmest = np.convolve(strain, np.ones(7), "valid").argmin() + 4
    here, there = (path[calmest] + np.array([0, start])) / _COARSE_POINTS
    slides = np.linspace(-2, 2, 41) / _COARSE_POINTS
    nearby = Costs(first.at(here + slides[10:-10]), second.at(there + slides)).turned(0)
    slide = slides[10 + np.argmin([nearby.trace(offset) for offset in range(21)])]
    return np.array([[here, there + slide]]) % 1


def _smoothed(path: Floats, width: float) -> Floats:
    """A path from (0, 0) to (1, 1), evenly sampled, blurred and nowhere steeper than allowed."""
    along, lead = path.mean(axis=1), (path[:, 0] - path[:, 1]) / 2
    even = np.linspace(0, 1, 2 * len(path))
    rises = np.diff(np.interp(even, along, lead))
    deviation = min(width, 0.15) * len(rises)
    reach = int(3 * deviation) + 1
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / deviation) ** 2)
    rises = np.convolve(np.pad(rises, reach, "symmetric"), bell / bell.sum(), "valid")
    limit = even[1] * (_STEEPEST - 1) / (_STEEPEST + 1)
    lead = np.concatenate([[0], np.cumsum(rises)])
    # The mean of the highest and the lowest gentle curves that stay on their side of this one.
    ramp = limit * np.arange(len(lead))
    bound = np.minimum(ramp, ramp[::-1])
    lead = lead.clip(-bound, bound)
    lead = (_gentle_floor(lead, ramp) - _gentle_floor(-lead, ramp)) / 2
    return np.column_stack([even + lead, even - lead])


def _gentle_floor(values: Floats, ramp: Floats) -> Floats:
    forward = np.minimum.accumulate(values - ramp) + ramp
    return np.minimum.accumulate((forward + ramp)[::-1])[::-1] - ramp


def _match_arcs(first: Features, second: Features, start: Floats, spans: Floats) -> Floats:
    """The match of the two arcs that run from the fractions `start` for the fractions `spans`."""
    share = float(spans.mean())
    path: Floats = np.empty((0, 2))
    for points, width in _PASSES:
        even = np.linspace(0, 1, max(round(points * share), 3) + 1)
        arc_a, arc_b = first.at(start[0] + even * spans[0]), second.at(start[1] + even * spans[1])
        costs = Costs(arc_a, arc_b).turned(0)
        if len(path):
            costs += _TIE * share**2 * _departures(path, len(even)) ** 2
        path = _smoothed(even[cheapest_path(costs, STRETCH_PENALTY)], width / share)
    return start + path * spans


def _departures(path: Floats, count: int) -> Floats:
    """How far each cell of a square table lies from the path, along its antidiagonal."""
    even = np.linspace(0, 1, count, dtype=np.float32)
    leads = np.interp(np.linspace(0, 1, 2 * count - 1), path.mean(axis=1), path[:, 1] - path[:, 0])
    return even - even[:, None] - sliding_window_view(leads.astype(np.float32), count)


def _match_through(first: Features, second: Features, anchors: Floats) -> Floats:
    anchors = anchors if len(anchors) else _coarse_start(first, second)
    starts = anchors[0] + (anchors - anchors[0]) % 1
    spans = np.diff(starts, axis=0, append=anchors[:1] + 1)
    arcs = []
    for start, span in zip(starts, spans, strict=True):
        margin = min(_ANCHOR_MARGIN, span.min() / 4)
        arcs += [start, _match_arcs(first, second, start + margin, span - 2 * margin)]
    return np.vstack(arcs)


def _trouble(start: Array, end: Array) -> float:
    """How many points of a moving outline run into the rest of it, and more if it shrinks."""
    areas = [signed_area(as_real(outline)) for outline in (start, (start + end) / 2, end)]
    trouble = _SHRINKING_WEIGHT * max(_LEAST_AREA - areas[1] / min(areas[::2], key=abs), 0)
    for t in (0.25, 0.5, 0.75):
        outline = start + t * (end - start)
        steps = np.roll(outline, -1) - outline
        depths = winding(outline, outline + steps * (0.5 + 1e-3j))
        trouble += int(np.count_nonzero(depths != (areas[0] > 0)))
    return trouble


def match_outlines(
    first: Features, second: Features, anchors: Floats, drawn: Array, trust: float
) -> Floats:
    """The best match, from the first of `anchors` and through the rest, if there are any.

    `drawn` is where the first outline's points are expected, and `trust` multiplies those places.
    If limbs would pass through each other or the shape would shrink, place gets other weights.
    """
    best: Floats = np.empty((0, 2))
    least = math.inf
    for emphasis in np.multiply(trust, _PLACE_EMPHASES):
        path = _match_through(
            first.moved_to(emphasis * drawn),
            second.moved_to(emphasis * second.places),
            anchors,
        )
        trouble = _trouble(first.at(path[::3, 0]).places, second.at(path[::3, 1]).places)
        if trouble < _CLEARLY_LESS * least:
            best, least = path, trouble
        if least <= _HARMLESS_TROUBLE:
            break
    return best
