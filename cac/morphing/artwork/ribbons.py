"""Strokes with edges of their own, such as a letter's: square ends, mitres and uneven weight.

Each side of a stroke is found by looking out from its centre line to the edge of the ink.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from cac.morphing.artwork.alignment import SPACING, aligned
from cac.morphing.artwork.paths import (
    PointCloud,
    Polyline,
    closed,
    length,
    smoothed,
    spaced,
)
from cac.morphing.artwork.strokes import MovingStroke


class Lettering(NamedTuple):
    """One drawing, as points close together."""

    edge: PointCloud
    centres: PointCloud


def _looking_out(drawing: Lettering, starts: Polyline, ways: Polyline, radius: float) -> Polyline:
    """Where rays meet the edge. NaN for those that run into another stroke instead."""
    reached = np.zeros(len(starts))
    for _ in range(12):  # a step as long as the gap to the edge cannot cross it
        gaps, closest = drawing.edge.nearest(starts + reached * ways)
        reached += np.where((gaps > SPACING) & (reached < 3.5 * radius), gaps, 0)
    hits = drawing.edge.points[closest]
    is_own = np.abs(hits - starts) < 1.1 * drawing.centres.nearest(hits)[0] + 2 * SPACING
    return np.where(is_own & (gaps < 2 * SPACING) & (reached < 3.5 * radius), hits, np.nan)


def _edges(drawing: Lettering, line: Polyline, radius: float, is_closed: bool) -> list[Polyline]:
    """The left side, the far end, the right side and the near end. A loop has no ends."""
    line = spaced(line if length(line) > SPACING else line[0] + np.array([0, SPACING]), SPACING / 2)
    sigma = 0.4 * radius / (SPACING / 2)
    heading = np.exp(1j * np.angle(np.gradient(smoothed(line, sigma, is_closed))))
    heading = gaussian_filter1d(heading, sigma / 2, mode="wrap" if is_closed else "reflect")
    heading = np.exp(1j * np.angle(heading))
    sides = []
    for centre, outward in (line, -1j * heading), (line[::-1], 1j * heading[::-1]):
        hits = _looking_out(drawing, centre, outward, radius)
        seen = np.flatnonzero(~np.isnan(hits))
        for end in () if is_closed and len(seen) > 2 else (0, -1):
            if np.isnan(hits[end]):
                beside = abs(hits[seen[end]] - centre[seen[end]]) if len(seen) else radius
                hits[end] = centre[end] + outward[end] * min(beside, 1.1 * radius)
        sides.append(hits[~np.isnan(hits)])
    if is_closed:
        return [closed(side) for side in sides]
    fan = np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 120))
    ends = []
    for centre, way, before, after in (
        (line[-1], heading[-1], *sides),
        (line[0], -heading[0], *sides[::-1]),
    ):
        hits = _looking_out(drawing, np.full(len(fan), centre), way * fan, radius)
        is_free = np.isnan(hits).mean() < 0.6
        # A torn end laps over the ink beyond it, so that no hairline shows between them.
        lap = np.linspace(before[-1], after[0], 8)[1:-1] + 2 * SPACING * way
        middle = hits[~np.isnan(hits)] if is_free else lap
        ends.append(np.concatenate([before[-1:], middle, after[:1]]))
    return [sides[0], ends[0], sides[1], ends[1]]


def ribbon(stroke: MovingStroke, drawings: Sequence[Lettering]) -> list[Polyline]:
    """The (2, N) rings of a stroke's ink."""
    sizes = [length(line) for line in stroke.points]
    if min(sizes) == 0 and (max(sizes) > 0 or min(stroke.radii) == 0):
        side = int(sizes[0] == 0 and (sizes[1] > 0 or stroke.radii[0] == 0))
        return [_withdrawing(stroke, drawings[side], side)]
    a, b = (
        _edges(drawing, line, radius, stroke.is_closed)
        for drawing, line, radius in zip(drawings, stroke.points, stroke.radii, strict=True)
    )
    if stroke.is_closed:
        return [aligned(p, q, True) for p, q in zip(a, b, strict=True)]
    halves = zip(_halves(a), _halves(b), strict=True)
    return [closed(np.hstack([aligned(p, q, False) for p, q in halves]))]


def _halves(edges: Sequence[Polyline]) -> Iterator[Polyline]:
    """Each side with half of each end, so that corners can find each other."""
    for before, side, after in (edges[3], *edges[:2]), edges[1:]:
        start, stop = spaced(before, SPACING), spaced(after, SPACING)
        yield np.concatenate([start[len(start) // 2 :], side, stop[: len(stop) // 2 + 1]])


def _withdrawing(stroke: MovingStroke, drawing: Lettering, side: int) -> Polyline:
    """A stroke of one side shortens, down to a line across the end that it is drawn back to."""
    line, to = stroke.points[side], stroke.points[1 - side, 0]
    edges = _edges(drawing, line, stroke.radii[side], False)
    end = edges[1] if abs(line[-1] - to) < abs(line[0] - to) else edges[3][::-1]
    across = (end[-1] - end[0]) / 2 * stroke.radii[1 - side] / stroke.radii[side]
    spans = (-1, -1), (-1, 1), (1, 1), (1, -1)
    places = [np.linspace(*span, len(edge)) for edge, span in zip(edges, spans, strict=True)]
    rings = np.array([np.concatenate(edges), to + across * np.concatenate(places)])
    return closed(rings[[side, 1 - side]])
