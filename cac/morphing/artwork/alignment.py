"""Which point of one line goes to which point of another.

Lines are sampled by length plus turning, so that a corner holds many samples, one for each
direction that it passes through. Matching like directions then keeps straight edges straight, and
opens a corner into an arc. Lengths are in units of the object's size.
"""

import cmath
import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from cac.arrays import Array, Floats, Indices
from cac.kernels import kernel
from cac.morphing.artwork.convex import match_convex
from cac.morphing.artwork.corners import bends, corners_of, respaced
from cac.morphing.artwork.paths import (
    Polyline,
    closed,
    distances_along,
    is_straight,
    smoothed,
    spaced,
    vertices_of,
)

SPACING = 1 / 400
_RADIAN = 0.05  # the length that counts as much as this turn
_TRAVEL, _TURN, _BEND, _STRETCH = 4.0, 0.5, 0.04, 0.1  # what each costs
_NEAR = 0.05  # two corners that are closer become one
_STEPS = ((1, 1), (1, 2), (2, 1), (1, 0), (0, 1))
_X, _Y, _COS, _SIN, _TURNED, _LENGTH, _MEASURE = range(7)
_TRUST = 2.0  # how much more a gap counts that is left after a guide

Guide: TypeAlias = Callable[[int, Polyline], Polyline]
"""Moves the points of side 0 or 1 near to their partners."""


@kernel
def sampled(line: Polyline, count: int, is_closed: bool, reach: int) -> Floats:
    """Features of `count` + 1 samples, in rows. Directions span `reach` points each way."""
    size = len(line)
    rows = np.zeros((size, 7))
    before = 0j
    for i in range(size):
        if is_closed:
            span = min(reach, max(1, (size - 1) // 4))
            tangent = line[(i + span) % (size - 1)] - line[(i - span) % (size - 1)]
        else:
            tangent = line[min(i + reach, size - 1)] - line[max(i - reach, 0)]
        rows[i, _X], rows[i, _Y] = line[i].real, line[i].imag
        if i == 0:
            rows[i, _TURNED] = cmath.phase(tangent)
        else:
            turn, step = cmath.phase(tangent * before.conjugate()), abs(line[i] - line[i - 1])
            rows[i, _TURNED] = rows[i - 1, _TURNED] + turn
            rows[i, _LENGTH] = rows[i - 1, _LENGTH] + step
            rows[i, _MEASURE] = rows[i - 1, _MEASURE] + math.hypot(step, _RADIAN * turn) + 1e-12
        before = tangent
    samples, at = np.empty((count + 1, 7)), 0
    for k in range(count + 1):
        wanted = rows[-1, _MEASURE] * k / count
        while at < size - 2 and rows[at + 1, _MEASURE] < wanted:
            at += 1
        share = (wanted - rows[at, _MEASURE]) / (rows[at + 1, _MEASURE] - rows[at, _MEASURE])
        for column in range(7):
            samples[k, column] = rows[at, column] * (1 - share) + rows[at + 1, column] * share
        samples[k, _COS] = math.cos(samples[k, _TURNED])
        samples[k, _SIN] = math.sin(samples[k, _TURNED])
    return samples


@kernel(inline=True)
def _apart(a: Floats, i: int, b: Floats, j: int) -> float:
    travel = (a[i, _X] - b[j, _X]) ** 2 + (a[i, _Y] - b[j, _Y]) ** 2
    return _TRAVEL * travel + _TURN * (1 - a[i, _COS] * b[j, _COS] - a[i, _SIN] * b[j, _SIN])


@kernel
def _started_at(ring: Floats, start: int) -> Floats:
    """A ring's samples from another start, with what adds up along it carried on."""
    count = len(ring) - 1
    rolled = np.empty_like(ring)
    for k in range(count + 1):
        for column in range(7):
            rolled[k, column] = ring[(start + k) % count, column]
            if column >= _TURNED and start + k >= count:
                rolled[k, column] += ring[count, column] - ring[0, column]
    return rolled


@kernel
def _warp(a: Floats, b: Floats, stretch: float) -> tuple[float, Array]:
    """The cheapest way through both lines, by dynamic programming: its cost and its (i, j)."""
    totals = np.full((len(a), len(b)), np.inf)
    moves = np.zeros((len(a), len(b)), np.int8)
    totals[0, 0] = 0
    aparts, band = np.empty((len(a), len(b))), len(a) * 0.35
    for i in range(len(a)):
        for j in range(max(0, int(i - band)), min(len(b), int(i + band) + 1)):
            apart = aparts[i, j] = _apart(a, i, b, j)
            for move in range(len(_STEPS)):
                p, q = i - _STEPS[move][0], j - _STEPS[move][1]
                if p < 0 or q < 0 or totals[p, q] >= totals[i, j]:
                    continue
                measure = a[i, _MEASURE] - a[p, _MEASURE] + b[j, _MEASURE] - b[q, _MEASURE]
                bend = a[i, _TURNED] - a[p, _TURNED] - b[j, _TURNED] + b[q, _TURNED]
                in_a, in_b = a[i, _LENGTH] - a[p, _LENGTH], b[j, _LENGTH] - b[q, _LENGTH]
                total = totals[p, q] + measure * (apart + aparts[p, q]) / 2
                total += _BEND * abs(bend) + stretch * (in_a - in_b) ** 2 / (in_a + in_b + 1e-12)
                if total < totals[i, j]:
                    totals[i, j], moves[i, j] = total, move
    way = np.empty((len(a) + len(b), 2), np.int64)
    i, j, at = len(a) - 1, len(b) - 1, len(way) - 1
    way[at, 0], way[at, 1] = i, j
    while i or j:
        step = _STEPS[moves[i, j]]
        i, j, at = i - step[0], j - step[1], at - 1
        way[at, 0], way[at, 1] = i, j
    return totals[-1, -1], way[at:]


@kernel
def ring_cost(a: Floats, b: Floats, tries: int) -> tuple[float, int, int]:
    """What it costs to turn one sampled ring into another, and a sample of each that match."""
    count = len(a) - 1
    shift, least = 0, np.inf
    for start in range(count):
        total = 0.0
        for i in range(0, count, 2):
            total += _apart(a, i, b, (i + start) % count)
        if total < least:
            shift, least = start, total
    best = np.inf, 0, 0
    for attempt in range(tries):
        i, j = 0, (shift + attempt * count // tries) % count
        for _ in range(2):  # the middle of a way is free of the guess at its ends
            cost, way = _warp(_started_at(a, i), _started_at(b, j), _STRETCH)
            i, j = (i + way[len(way) // 2, 0]) % count, (j + way[len(way) // 2, 1]) % count
            if cost < best[0]:
                best = cost, i, j
    return best


def extent(samples: Floats) -> float:
    """The length of a sampled line, with its turning."""
    return float(samples[-1, _MEASURE])


def guided(pair: Sequence[Floats], guide: Guide | None, trust: float = _TRUST) -> Sequence[Floats]:
    """Two sampled lines, at the places that the guide gives, spread out by `trust`."""
    if guide is None:
        return pair
    places = [trust * guide(side, x[:, _X] + 1j * x[:, _Y]) for side, x in enumerate(pair)]
    return [
        np.column_stack([z.real, z.imag, x[:, _COS:]]) for z, x in zip(places, pair, strict=True)
    ]


def aligned(
    a: Polyline,
    b: Polyline,
    is_closed: bool,
    axis: complex | None = None,
    stretch: float = _STRETCH,
    guide: Guide | None = None,
) -> Polyline:
    """(2, N): both lines, point for point. Rings that are symmetric about `axis` stay so."""
    lines = [respaced(line, SPACING) for line in (a, b)]
    if is_closed and (convex := match_convex(lines[0], lines[1], axis)) is not None:
        return convex
    if is_closed and axis:
        lines = [_from_axis(line, axis) for line in lines]
    places = _places(lines, is_closed, bool(axis), stretch, guide)
    pair = _at(lines, places)
    # Directions alone would open two corners that meet into a chamfer.
    stops = _corners_that_meet(lines, places, pair.mean(axis=0), is_closed)
    ends = np.array([len(line) - 1 for line in lines])
    if len(stops) and (axis or not is_closed):
        given = np.array([0 * ends, ends // 2, ends] if is_closed else [0 * ends, ends])
        free = np.abs(stops[:, None] - given).min(axis=(1, 2)) > 3
        free &= (not is_closed) | np.equal(*(stops < ends // 2).T)
        pair = _between(lines, np.sort([*given, *stops[free]], axis=0), stretch, guide)
    elif len(stops):
        twice = [np.append(line[:-1], line) for line in lines]
        stops -= stops[0] // ends * ends
        pair = _between(twice, np.array([*stops, stops[0] + ends]), stretch, guide)
    # With no point between, edges that are straight at both ends are straight all the way.
    both = pair[:, vertices_of(pair[0], SPACING / 5) | vertices_of(pair[1], SPACING / 5)]
    return closed(both[:, :-1]) if is_closed else both


def _between(
    lines: Sequence[Polyline], stops: Indices, stretch: float, guide: Guide | None
) -> Polyline:
    """Both lines point for point, where these (K, 2) points are known to match."""
    stretches = []
    for first, last in pairwise(stops):
        own = [line[i : j + 1] for line, i, j in zip(lines, first, last, strict=True)]
        if all(is_straight(line, SPACING / 2) for line in own):
            stretches.append(np.array([line[[0, -1]] for line in own]))
        else:
            middles = [(line[0] + line[-1]) / 2 for line in own]
            near = guide or partial(_relative, middles)
            stretches.append(_at(own, _places(own, False, False, stretch, near)))
    return np.hstack([stretches[0][:, :1], *(own[:, 1:] for own in stretches)])


def _relative(origins: Sequence[complex], side: int, points: Polyline) -> Polyline:
    """A guide under which direction counts for more than place, so that a limb keeps its width."""
    return (points - origins[side]) / (2 * _TRUST)


def _places(
    lines: Sequence[Polyline],
    is_closed: bool,
    is_symmetric: bool,
    stretch: float,
    guide: Guide | None,
) -> Floats:
    """(2, N): indices with fractions that match. Those of a ring go on past its end."""
    coarse = guided([sampled(line, 64, is_closed, 3) for line in lines], guide)
    fineness = int(np.clip(max(map(extent, coarse)) / 0.4, 1, 12))
    first, second = guided([sampled(line, 64 * fineness, is_closed, 3) for line in lines], guide)
    if is_closed and is_symmetric:
        half = _warp(first[: 32 * fineness + 1], second[: 32 * fineness + 1], stretch)[1]
        way = np.vstack([half, 64 * fineness - half[-2::-1]])
    else:
        if is_closed:
            _, i, j = ring_cost(coarse[0], coarse[1], 8)
            first, second = _started_at(first, i * fineness), _started_at(second, j * fineness)
            i, j = (way := _warp(first, second, stretch)[1])[len(way) // 2]
            first, second = _started_at(first, i), _started_at(second, j)
        way = _warp(first, second, stretch)[1]
    # Whole steps are a staircase, which would ripple the line between.
    smooth = smoothed(spaced(way[:, 0] + 1j * way[:, 1], 0.5), 5, False)
    places = []
    for line, rows, at in zip(lines, (first, second), (smooth.real, smooth.imag), strict=True):
        along = np.interp(np.maximum.accumulate(at), np.arange(len(rows)), rows[:, _LENGTH])
        whole = distances_along(line)
        laps, rest = np.divmod(along, whole[-1] + 1e-9)
        places.append(np.interp(rest, whole, np.arange(len(line))) + laps * (len(line) - 1))
    return np.array(places)


def _at(lines: Sequence[Polyline], places: Floats) -> Polyline:
    return np.array(
        [
            np.interp(at % (len(line) - 1 + 1e-9), np.arange(len(line)), line)
            for line, at in zip(lines, places, strict=True)
        ]
    )


def _corners_that_meet(
    lines: Sequence[Polyline], places: Floats, halfway: Polyline, is_closed: bool
) -> Indices:
    """(K, 2): corners of both lines that turn the same way and lie close together halfway."""
    corners, turns, along = [], [], []
    for line, at in zip(lines, places, strict=True):
        found, count = corners_of(line, is_closed), len(line) - 1
        found = np.sort(np.where(found < at[0], found + count, found))
        corners.append(found)
        turns.append(bends(line, 3, is_closed)[found % count])
        along.append(np.interp(found, at, distances_along(halfway)))
    gaps = np.abs(np.subtract.outer(*along)) + 0.01 * np.abs(np.subtract.outer(*turns))
    gaps[np.multiply.outer(*turns) < 0] = np.inf
    pairs: list[tuple[int, int]] = []
    for i, j in sorted(np.argwhere(gaps < _NEAR).tolist(), key=lambda pair: gaps[tuple(pair)]):
        rivals = np.abs(np.append(gaps[i], gaps[:, j]) - gaps[i, j]) < SPACING
        # A choice between two that are as near would lose a symmetry.
        if rivals.sum() == 2 and all((i - k) * (j - m) > 0 for k, m in pairs):
            pairs.append((i, j))
    return np.array([(corners[0][i], corners[1][j]) for i, j in sorted(pairs)])


def _from_axis(ring: Polyline, axis: complex) -> Polyline:
    """The ring from where it first crosses the axis."""
    turned = ring / axis
    crossings = np.flatnonzero((turned.imag[:-1] < 0) != (turned.imag[1:] < 0))
    if not len(crossings):
        return ring
    at = crossings[turned.real[crossings].argmin()]
    start = (
        ring[at] + (ring[at + 1] - ring[at]) * turned[at].imag / (turned[at] - turned[at + 1]).imag
    )
    return respaced(np.concatenate([[start], ring[at + 1 :], ring[1 : at + 1], [start]]), SPACING)
