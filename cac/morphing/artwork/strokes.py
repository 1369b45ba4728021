"""Matching line drawings: which stretch of one centre line becomes which of the other.

Any run of links may pair with any run of the other drawing, and an integer program picks the
cheapest pairs. Tearing a line costs, so lines stay whole unless parting them saves more.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from cac.arrays import Floats
from cac.geometry.complex_plane import as_real
from cac.geometry.regions import distance_to
from cac.morphing.artwork.alignment import SPACING, aligned
from cac.morphing.artwork.centre_lines import Line
from cac.morphing.artwork.painting import coverage
from cac.morphing.artwork.partition import Partition
from cac.morphing.artwork.paths import (
    Polyline,
    carried,
    dense,
    evenly,
    mirrored,
    nearest,
    shrinking,
    vertices_of,
)
from cac.morphing.artwork.runs import ON_AXIS, TEAR, Run, links_of, runs_of

_TRAVEL, _TURN, _STRETCH, _LOST = 3.0, 0.45, 0.5, 0.55  # what each costs, for a unit of length
_PIECE, _BLOT, _REBATE = 0.02, 6.0, 0.65
_SAMPLES, _TRIES, _GRID = 24, 8, 160
_SLIVER = 0.7  # cells: twice this gap may close between the levels that are tried


class MovingStroke(NamedTuple):
    """A centre line that moves."""

    points: Polyline
    """(2, N): in each object."""
    radii: tuple[float, float]
    is_closed: bool
    hidden_at: int | None = None
    """The side on which it is drawn back into another line."""


def _costs(a: Sequence[Run], b: Sequence[Run], axes: Sequence[complex]) -> Iterator[Floats]:
    """What each run of one drawing costs to turn into each of the other, or (last) to lose.

    The second table favours lines that move in one piece.
    """
    za, zb = (np.array([evenly(run.points, _SAMPLES) for run in runs]) for runs in (a, b))
    la, lb = (np.array([run.size for run in runs]) for runs in (a, b))

    def features(z: Polyline) -> Floats:
        steps = np.diff(z)
        heading = steps / (np.abs(steps).mean(axis=1, keepdims=True) + 1e-9)
        both = np.hstack([z * (_TRAVEL / _SAMPLES) ** 0.5, heading * (_TURN / 2 / _SAMPLES) ** 0.5])
        # Whole numbers multiply exactly, so the result is the same on any number of threads.
        return np.rint(as_real(both).reshape(len(z), -1) * 4096)

    fa, fb = features(za), features(zb)
    apart = ((fa**2).sum(axis=1)[:, None] + (fb**2).sum(axis=1) - 2 * fa @ fb.T) / 4096**2
    costs = apart * np.add.outer(la, lb) + _STRETCH * np.subtract.outer(la**0.5, lb**0.5) ** 2
    whole_a, whole_b = ([run.is_loop or not any(run.tears) for run in runs] for runs in (a, b))
    rebates = _REBATE * costs * np.outer(whole_a, whole_b)
    stays_loop = np.outer([run.is_loop for run in a], [run.is_loop for run in b])
    for end in (0, -1):
        torn = np.add.outer([run.tears[end] for run in a], [run.tears[end] for run in b])
        for axis in axes:
            # A line that crosses the axis is torn if that end leaves it. One along it doubles.
            on_a, on_b = (np.abs((z / axis).imag) < ON_AXIS for z in (za, zb))
            along = np.logical_or.outer(on_a.all(axis=1), on_b.all(axis=1))
            torn = torn + np.where(along, 1, 1.5) * TEAR * np.not_equal.outer(
                on_a[:, end], on_b[:, end]
            )
        costs += torn * ~stays_loop
    lost_a, lost_b = (np.array([_loss(run, axes) for run in runs]) for runs in (a, b))
    # The shorter drawing has no line to spare. The second's runs are listed both ways.
    total_a, total_b = (sum(run.size for run in runs if len(run.links) == 1) for runs in (a, b))
    ratio = total_b / 2 / total_a
    lost_a, lost_b = lost_a * np.clip(ratio, 1, 3), lost_b * np.clip(1 / ratio, 1, 3)
    for own in costs, costs - rebates:
        yield np.block([[own, lost_a[:, None]], [lost_b, np.inf]]) + _PIECE


def _loss(run: Run, axes: Sequence[complex]) -> float:
    """What it costs to do without a partner: least for a branch, which can be drawn back in."""
    is_branch = any(run.tears) and not run.is_loop
    loss = (
        _LOST * run.size * (1 + run.size) * (1 if is_branch else 1.6)
        + 1.7 * sum(run.tears) * is_branch
    )
    return loss / 2 ** sum(np.abs((run.points / axis).imag).max() < ON_AXIS for axis in axes)


def match_strokes(
    a: Sequence[Line], b: Sequence[Line], axes: Sequence[complex], is_round: bool, scales: Floats
) -> Iterator[tuple[list[MovingStroke], bool]]:
    """Ways to move the strokes on one side of the `axes` of symmetry, and whether each blots.

    Strokes that would run together into a blot on the way are made dearer, and chosen again.
    `scales` are the drawings' sizes on the canvas.
    """
    links = links_of(a, axes), links_of(b, axes)
    runs = runs_of(links[0]), runs_of(links[1])
    runs[1].extend([run.reversed for run in runs[1]])
    uses = [
        np.zeros((len(own), len(made) + 1), bool) for own, made in zip(links, runs, strict=True)
    ]
    for use, made in zip(uses, runs, strict=True):
        for index, run in enumerate(made):
            use[run.links, index] = True

    @cache
    def joined(i: int, j: int) -> MovingStroke:
        p, q = runs[0][i], runs[1][j]
        is_closed = p.is_loop and q.is_loop
        return MovingStroke(
            aligned(p.points, q.points, is_closed, stretch=0.5), (p.radius, q.radius), is_closed
        )

    def strokes_of(pairs: Sequence[tuple[int, int]], crowded: Floats) -> list[MovingStroke]:
        moving = {(i, j): joined(i, j) for i, j in pairs if i < len(runs[0]) and j < len(runs[1])}
        lines = np.hstack([np.empty((2, 0)), *(dense(stroke.points) for stroke in moving.values())])
        strokes = []
        for pair, blot in zip(pairs, crowded, strict=True):
            side = int(pair[0] == len(runs[0]))
            others = [] if blot else links[1 - side]
            strokes.append(
                moving.get(pair) or _lost(runs[side][pair[side]], side, lines, others, axes)
            )
        return strokes

    def unblotted(
        costs: Floats, pairs: list[tuple[int, int]]
    ) -> list[tuple[list[MovingStroke], bool]]:
        raised = costs.copy()
        tried: list[tuple[float, list[MovingStroke], bool]] = []
        for attempt in range(max(2, min(_TRIES, 500 // sum(map(len, links))))):
            pairs = partition.cheapest(raised) if attempt else pairs
            strokes = strokes_of(pairs, np.zeros(len(pairs)))
            if not is_round or (not (blots := _blots(strokes, axes, scales)).any() and not tried):
                return [(strokes, False)]
            if any(
                blot and x.hidden_at is not None for blot, x in zip(blots, strokes, strict=True)
            ):
                blots = _blots(strokes := strokes_of(pairs, blots), axes, scales)
            cost = sum(costs[pair] for pair in pairs)
            cost += min(_BLOT * blots.max(), 0.7 + 0.4 * cost + blots.max() / 2)
            tried.append((cost, strokes, bool(blots.any())))
            if not blots.any():
                break
            guilt = blots * [
                np.abs(np.diff(dense(s.points), axis=0)).mean() + 1e-3 for s in strokes
            ]
            for pair, share in zip(pairs, guilt / guilt.max(), strict=True):
                if share > 0.5:
                    alike = [
                        (use[use[:, run]].sum(axis=0) + 1e-9)
                        / ((use | use[:, [run]]).sum(axis=0) + 1e-9)
                        for use, run in zip(uses, pair, strict=True)
                    ]
                    raised += 0.1 * (2 + attempt) * share * np.outer(*alike)
        best = min(tried, key=lambda attempt: attempt[0])
        return [best[1:]] if best is tried[0] else [best[1:], tried[0][1:]]

    partition, seen = Partition((uses[0], uses[1])), []
    for costs in _costs(*runs, axes):
        if (chosen := sorted(partition.cheapest(costs))) not in seen:
            seen.append(chosen)
            yield from unblotted(costs, chosen)


def mirror_images(lines: list[Polyline], axes: Sequence[complex]) -> list[list[Polyline]]:
    """These lines, and their images in each axis that the first of them does not lie on."""
    images = [lines]
    for axis in axes:
        if np.abs((lines[0] / axis).imag).max() > ON_AXIS:
            images += [[mirrored(line, axis)[:, ::-1] for line in image] for image in images]
    return images


def _blots(strokes: Sequence[MovingStroke], axes: Sequence[complex], scales: Floats) -> Floats:
    """For each stroke, how much thicker than a crossing of two lines the ink about it gets."""
    groups = [mirror_images([stroke.points], axes) for stroke in strokes]
    shape, depths = (int(1.2 * _GRID),) * 2, []
    for t in np.linspace(0, 1, 15):
        first, second = _GRID * scales / scales.max() * (1 - t, t)
        covers = [
            coverage(
                [first * a + second * b + _GRID * (0.6 + 0.6j) for ((a, b),) in group],
                2 * (first * stroke.radii[0] + second * stroke.radii[1] + _SLIVER),
                shape,
            )
            > 0.5
            for stroke, group in zip(strokes, groups, strict=True)
        ]
        depth = distance_to(~np.any(covers, axis=0))
        depths.append([depth[cover].max(initial=0) for cover in covers])
    ends = max(*depths[0], *depths[-1], 4) - _SLIVER
    return ((np.max(depths, axis=0) - _SLIVER) / ends - 1.28).clip(0)


def _lost(
    run: Run, side: int, moving: Polyline, other: Sequence[Line], axes: Sequence[complex]
) -> MovingStroke:
    """A run with no partner. It is drawn back into one of the `other` lines, or else dwindles."""
    ink = np.concatenate([[], *(link.points for link in other)])
    centre = evenly(run.points, 33)[:-1].mean(keepdims=True)
    to = (carried(centre, moving, side) if moving.size else centre)[0]
    to = complex(*np.clip([to.real, to.imag], -0.52, 0.52))
    is_joined = False
    if moving.size and not run.is_loop:
        own, partners = moving[side], moving[1 - side]
        gaps, closest = nearest(run.points[[0, -1]], own)
        if is_joined := gaps.min() < run.radius:
            to = partners[closest[gaps.argmin()]]
    for axis in axes:
        if np.abs((run.points / axis).imag).min() < ON_AXIS:
            to = axis * (to / axis).real
            ink = ink[np.abs((ink / axis).imag) < ON_AXIS]
    radius, gaps = 0.0, np.abs(ink - to)
    if not run.is_loop and gaps.min(initial=1) < (0.6 if is_joined else 0.35):
        to, radius = ink[gaps.argmin()], min(run.radius, *(link.radius for link in other))
    radii = run.radius, radius
    points = run.points[vertices_of(run.points, SPACING / 5)]
    line = shrinking(points, to, side)
    return MovingStroke(line, (radii[side], radii[1 - side]), False, 1 - side)
