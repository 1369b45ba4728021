"""A line drawing as short links, and the runs of links that could move as one stroke."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cac.lazy import once
from cac.morphing.artwork.alignment import SPACING
from cac.morphing.artwork.centre_lines import Line
from cac.morphing.artwork.corners import bends
from cac.morphing.artwork.paths import Polyline, length, spaced, vertices_of

TEAR, _TEAR_AT_CORNER, _TEAR_AT_JUNCTION = 0.2, 0.13, 0.03  # what each loose end costs
ON_AXIS = 0.012
_LINKS, _MOST_RUNS = 20, 700


@dataclass(eq=False)
class Run:
    """Links in a row."""

    links: tuple[int, ...]
    points: Polyline
    radius: float
    tears: tuple[float, float]
    """What it costs to part each end from the rest of the drawing."""
    is_loop: bool

    @once
    def size(self) -> float:
        """Its length with its round ends, so that a dot has some."""
        return length(self.points) + 2 * self.radius

    @property
    def reversed(self) -> "Run":
        return Run(self.links, self.points[::-1], self.radius, self.tears[::-1], self.is_loop)


def links_of(lines: Sequence[Line], axes: Sequence[complex]) -> list[Line]:
    """The lines in short pieces that end at corners. With axes, only those on one side of each."""
    links, fresh = [], -1
    longest = max(0.12, sum(length(line.points) for line in lines) / _LINKS / 2 ** len(axes))
    for line in lines:
        z = spaced(line.points, SPACING)
        stops = {0, len(z) - 1}
        for axis in axes:
            side = (z / axis).imag
            off = np.flatnonzero(np.abs(side) > ON_AXIS)
            for i in np.flatnonzero(side[off[:-1]] * side[off[1:]] < 0):
                stops.add(int(off[i] + np.abs(side[off[i] : off[i + 1]]).argmin()))
        turns = np.abs(bends(z, 16))
        for i in sorted(np.flatnonzero(vertices_of(z, 0.02)), key=lambda i: -turns[i]):
            if turns[i] > 0.6 and min(abs(i - stop) for stop in stops) * SPACING > 0.07:
                stops.add(int(i))
        for first, last in pairwise(sorted(stops)):
            count = max(1, round((last - first) * SPACING / longest))
            stops |= {first + (last - first) * k // count for k in range(count)}
        nodes = [line.nodes[0], *range(fresh, fresh - len(stops) + 2, -1), line.nodes[1]]
        fresh -= len(stops)
        for ends, (first, last) in zip(pairwise(nodes), pairwise(sorted(stops)), strict=True):
            points = z[first : last + 1]
            if all((points / axis).imag.mean() < ON_AXIS for axis in axes):
                links.append(Line(ends, points, line.radius))
    return links


def runs_of(links: Sequence[Line]) -> list[Run]:
    """Runs of links that a pen might draw in one go: all short ones, and as many long as fit."""
    ways = [(link.nodes[::step], link.points[::step]) for link in links for step in (1, -1)]
    headings = [float(np.angle(z[min(12, len(z) - 1)] - z[0])) for _, z in ways]
    leaving = defaultdict(list)
    for way, (nodes, _) in enumerate(ways):
        leaving[nodes[0]].append(way)

    def bend(way: int, onward: int) -> float:
        return abs((headings[onward] - headings[way ^ 1]) % (2 * np.pi) - np.pi)

    def tear(way: int) -> float:
        others = [other for other in leaving[ways[way][0][0]] if other != way]
        if not others or length(ways[way][1]) == 0:
            return 0
        if min(bend(way ^ 1, other) for other in others) < 0.6:
            return TEAR
        return _TEAR_AT_CORNER if len(others) == 1 else _TEAR_AT_JUNCTION

    tears = [tear(way) for way in range(len(ways))]
    found: list[tuple[int, tuple[int, ...]]] = []
    level: list[tuple[int, tuple[int, ...]]] = [(0, (way,)) for way in range(len(ways))]
    while level:
        found += [(turns, run) for turns, run in level if run[0] < run[-1] ^ 1]
        longer = []
        for turns, run in level:
            onward = [way for way in leaving[ways[run[-1]][0][1]] if way != run[-1] ^ 1]
            for way in onward:
                turned = turns + (len(onward) > 1 and bend(run[-1], way) > 0.6)
                if turned <= 2 and way not in run and way ^ 1 not in run:
                    longer.append((turned, (*run, way)))
        level = sorted(longer, key=lambda entry: entry[0])[:_MOST_RUNS]

    def rank(entry: tuple[int, tuple[int, ...]]) -> float:
        turns, run = entry
        is_loop = ways[run[0]][0][0] == ways[run[-1]][0][1]
        torn = 0 if is_loop else tears[run[0]] + tears[run[-1] ^ 1]
        return -1 if len(run) == 1 else torn + 0.06 * turns + 0.002 * len(run)

    runs = []
    for _, run in sorted(found, key=rank)[: _MOST_RUNS + len(links)]:
        points = np.concatenate([ways[run[0]][1][:1], *(ways[way][1][1:] for way in run)])
        is_loop = ways[run[0]][0][0] == ways[run[-1]][0][1] and length(points) > 0
        ends = tears[run[0]], tears[run[-1] ^ 1]
        runs.append(
            Run(tuple(w // 2 for w in run), points, links[run[0] // 2].radius, ends, is_loop)
        )
    return runs
