"""The centre lines of a drawing made with a pen of even width."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize

from cac.arrays import Floats, Indices, Mask
from cac.morphing.artwork.paths import (
    PointCloud,
    Polyline,
    closed,
    length,
    nearest,
    rings_of,
    smoothed,
    spaced,
)

_SWOLLEN = 1.1  # the ink is this much wider than the pen where lines meet
_MOST_LINES = 400


@dataclass(eq=False)
class Line:
    """A centre line from one end or junction to the next. A dot or a loop has one node twice."""

    nodes: tuple[int, int]
    points: Polyline
    radius: float = 0.0

    def leaving(self, node: int) -> "Line":
        """The line as it runs away from one of its nodes."""
        if self.nodes[0] == node:
            return self
        return Line(self.nodes[::-1], self.points[::-1], self.radius)


class _Edge(PointCloud):
    """The edge of the ink, as points and the directions into the ink."""

    def __init__(self, rings: list[Polyline]) -> None:
        super().__init__(np.concatenate([z[:-1] for z in rings]))
        steps = np.concatenate([np.roll(z[:-1], -2) - np.roll(z[:-1], 2) for z in rings])
        self.inward = 1j * np.exp(1j * np.angle(steps))

    def depth(self, points: Polyline) -> Floats:
        return self.nearest(points)[0]


def centre_lines(cover: Floats) -> list[Line] | None:
    """The lines of a coverage, in its cells, or None if it is too solid or intricate for that."""
    labels, count = ndimage.label(cover >= 0.5, np.ones((3, 3)))
    if count > _MOST_LINES:
        return None
    skeleton = skeletonize(labels > 0, method="lee")  # the default shortens diagonal lines
    lines: list[Line] = []
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        rows, columns = (slice(max(side.start - 2, 0), side.stop + 2) for side in box)
        own = labels[rows, columns] == label
        rings = rings_of(cover[rows, columns] * (own | (labels[rows, columns] == 0)))
        if not rings:
            continue
        edge = _Edge([smoothed(spaced(ring, 0.7), 2, True) for ring in rings])
        found = _chains(skeleton[rows, columns] & own)
        if len(lines) + len(found) > 4 * _MOST_LINES:
            return None
        for line in _fitted(found, edge):
            first, last = (label * cover.size + node for node in line.nodes)
            lines.append(
                Line((first, last), line.points + complex(columns.start, rows.start), line.radius)
            )
    return lines if 0 < len(lines) <= _MOST_LINES else None


def _chains(skeleton: Mask) -> list[Line]:
    """The runs of a skeleton's cells between its ends and junctions."""
    cells = {complex(x, y): i for i, (y, x) in enumerate(np.argwhere(skeleton).tolist())}
    around = {
        cell: [cell + step for step in (1, 1j, -1, -1j) if cell + step in cells]
        + [
            cell + dx + dy
            for dx in (1, -1)
            for dy in (1j, -1j)
            if cell + dx + dy in cells and cell + dx not in cells and cell + dy not in cells
        ]
        for cell in cells
    }
    lines = [Line((i, i), np.array([cell, cell])) for cell, i in cells.items() if not around[cell]]
    walked = set()
    for start in sorted(cells, key=lambda cell: len(around[cell]) == 2):
        for onward in around[start]:
            if (start, onward) in walked:
                continue
            run = [start, onward]
            while len(around[run[-1]]) == 2 and run[-1] != start:
                run.append(next(cell for cell in around[run[-1]] if cell != run[-2]))
            walked |= {*zip(run, run[1:]), *zip(run[1:], run)}  # noqa: B905, RUF007
            lines.append(Line((cells[start], cells[run[-1]]), np.array(run)))
    return lines


def _meeting(lines: list[Line]) -> dict[int, list[Line]]:
    at = defaultdict(list)
    for line in lines:
        for node in line.nodes:
            at[node].append(line)
    return at


def _tidied(lines: list[Line], edge: _Edge, radius: float) -> list[Line]:
    """Without the stubs and links that thinning leaves where lines meet or turn sharply."""
    at = _meeting(lines)
    for line in lines:
        for end in (0, 1):
            if len(at[line.nodes[end]]) == 1:  # thinning runs on into square corners
                outward = line.points[:: 1 - 2 * end]
                deep = (
                    edge.depth(outward[: min(int(2 * radius), len(outward) - 2)])
                    > 0.8 * radius - 0.5
                )
                line.points = outward[np.append(deep, True).argmax() :][:: 1 - 2 * end]
    depths = {line: edge.depth(line.points) for line in lines}
    while len(lines) > 1:
        at = _meeting(lines)
        passed = next((n for n, met in at.items() if len(met) == 2 and met[0] is not met[1]), None)
        if passed is not None:
            p, q = (line.leaving(passed) for line in at[passed])
            whole = Line((p.nodes[1], q.nodes[1]), np.concatenate([p.points[::-1], q.points[1:]]))
            depths[whole] = edge.depth(whole.points)
            lines = [line for line in lines if line not in at[passed]] + [whole]
            continue
        for line in sorted(lines, key=lambda line: len(line.points)):
            span, depth = length(line.points), depths[line]
            free = [len(at[node]) == 1 for node in line.nodes]
            if any(free):
                root = line.nodes[free[0]]
                tip, base = depth[[0, -1] if free[0] else [-1, 0]]
                if 0.3 * radius < span < 4 * radius and _is_apex(
                    line, root, at[root], depth, radius
                ):
                    to = line.leaving(root).points[-1]
                    break
                if span + tip - base < 0.4 * radius + 1:
                    to = None
                    break
            elif span < 0.8 * radius + 1 or (
                depth.min() > _SWOLLEN * radius and span < 2.5 * radius
            ):
                to = line.points[len(line.points) // 2]
                break
        else:
            break
        lines = [other for other in lines if other is not line]
        for other in lines if to is not None else ():
            for end in (0, 1):
                if other.nodes[end] in line.nodes:
                    outward = other.points[:: 1 - 2 * end]
                    kept = outward[_clear_from(depths[other][:: 1 - 2 * end], radius) :]
                    bridge = spaced(np.array([to, kept[0]]), 1)[:-1]
                    other.points = np.concatenate([bridge, kept])[:: 1 - 2 * end]
                    depths[other] = edge.depth(other.points)
            first, last = (line.nodes[0] if n in line.nodes else n for n in other.nodes)
            other.nodes = first, last
    return lines


def _is_apex(stub: Line, node: int, met: list[Line], depths: Floats, radius: float) -> bool:
    """Whether a stub is only the point of a V or an arrow, where its lines have run together."""
    ways = [line.leaving(node).points for line in (stub, *met) if len(met) > 2]
    headings = [np.angle(z[min(int(2 * radius), len(z) - 1)] - z[0]) for z in ways]
    ahead = np.count_nonzero(np.cos(np.subtract(headings[1:], headings[:1])) > -0.1)
    return bool(ahead == 1 and np.median(depths) > _SWOLLEN * radius - 0.3)


def _clear_from(depths: Floats, radius: float) -> int:
    """The first point of a line that is clear of the junction that it starts in."""
    most = min(int(4 * radius), max(len(depths) // 2, len(depths) - int(radius) - 2))
    return int(np.append(depths[:most] < _SWOLLEN * radius - 0.3, True).argmax())


def _fitted(lines: list[Line], edge: _Edge) -> list[Line]:
    """The skeleton of one connected drawing, moved to where the pen went.

    Every point of the ink's edge is one radius from that, also beside a junction or a corner,
    where a skeleton strays.
    """
    radius = float(np.median(edge.depth(np.concatenate([line.points for line in lines])))) + 0.25
    lines = _tidied(lines, edge, radius)
    if len(lines) == 1 and length(lines[0].points) < 0.5 * radius + 1:
        centre = edge.points.mean()
        return [Line((0, 0), np.full(2, centre), float(np.abs(edge.points - centre).mean()))]
    at = _meeting(lines)
    is_loop = {line: len(at[line.nodes[0]]) == 2 for line in lines}
    for line in lines:
        line.points = smoothed(spaced(line.points, 1), max(1.5, 0.25 * radius), is_loop[line])
    junctions = [
        [
            (line, 1 - 2 * end)
            for line in dict.fromkeys(met)
            for end in (0, 1)
            if line.nodes[end] == node
        ]
        for node, met in at.items()
        if len(met) > 2
    ]
    for lead in 1, 0.5, 0, 0:
        for ends in junctions if lead else ():
            _straighten(ends, edge, radius, lead)
        for line in lines:
            line.points = spaced(line.points, 1)
        points = np.concatenate([line.points for line in lines])
        radius = float(np.median(nearest(edge.points, points)[0]))
        pen = edge.points + radius * edge.inward
        misses, owners = nearest(pen, points)
        start = 0
        for line in lines:
            own = (
                (owners >= start)
                & (owners < start + len(line.points))
                & (misses < 0.7 * radius + 1)
            )
            line.radius, places = radius, owners[own] - start
            start += len(line.points)
            _pull(line, places, pen[own], edge.inward[own], [len(at[n]) for n in line.nodes])
        for ends in junctions:
            to = np.mean([line.points[::step][0] for line, step in ends])
            for outward in (line.points[::step] for line, step in ends):
                reach = min(int(2 * radius), len(outward) // 2) + 1
                outward[:reach] += (to - outward[0]) * np.linspace(1, 0, reach + 1)[:-1]
    for line in lines:
        line.points = _sharpened(line.points, is_loop[line], edge, radius)
    return lines


def _sharpened(line: Polyline, is_loop: bool, edge: _Edge, radius: float) -> Polyline:
    """The line with each corner where its two arms meet, if the pen can have gone there."""
    z, reach = spaced(line, 1), int(0.9 * radius) + 3
    count, step = len(z) - is_loop, reach // 2 + 1
    if count < 4 * reach:
        return line
    places = np.arange(count) if is_loop else np.arange(reach + step, count - reach - step)

    def at(offset: int) -> Polyline:
        return z[(places + offset) % count]

    starts, stops = at(-reach), at(reach)
    before, after = starts - at(-reach - step), at(reach + step) - stops
    corners = starts + before * ((stops - starts) / after).imag / ((before / after).imag + 1e-12)
    bends = np.abs(np.angle((at(step) - at(0)) / (at(0) - at(-step) + 1e-9)))
    taken = np.zeros(count, bool)
    for i in np.argsort(-bends, kind="stable")[: np.count_nonzero(bends > 0.4)]:
        near = (places[i] + np.arange(-reach, reach + 1)) % count
        if taken[near].any():
            continue
        taken[near], corner = True, corners[i : i + 1]
        if abs(corner[0] - z[places[i]]) < 0.7 * radius + 1 and edge.depth(corner) > 0.93 * radius:
            z[near] = np.interp(
                range(len(near)), (0, reach, 2 * reach), (starts[i], *corner, stops[i])
            )
    return closed(z[:-1]) if is_loop else z


def _pull(line: Line, places: Indices, pen: Polyline, inward: Polyline, degrees: list[int]) -> None:
    """Move a line sideways, and its free ends along it, to the pen's points at these places."""
    z, is_loop = line.points, degrees[0] == 2
    sigma = max(1.5, 0.2 * line.radius)
    heading = np.exp(1j * np.angle(np.gradient(smoothed(z, sigma, is_loop))))
    offsets, facing = (pen - z[places]) / heading[places], (inward / heading[places]).real
    is_beside = np.abs(facing) < 0.3
    counts, sums = (
        ndimage.gaussian_filter1d(
            np.bincount(places, weights, len(z)) * 1.0, sigma, mode="wrap" if is_loop else "reflect"
        )
        for weights in (is_beside, is_beside * offsets.imag)
    )
    seen = np.flatnonzero(counts > 0.4)
    if len(seen):
        z = z + 1j * heading * np.interp(np.arange(len(z)), seen, sums[seen] / counts[seen])
    for end, sign in (0, 1), (-1, -1):
        cap = (sign * facing > 0.7) & (np.abs(places - end % len(z)) < 0.6 * line.radius + 1)
        if degrees[end] == 1 and cap.any():
            beyond = np.median(((pen[cap] - z[end]) / heading[end]).real)
            reach = min(int(line.radius) + 2, len(z) // 2)
            z[::sign][:reach] += beyond * heading[end] * np.linspace(1, 0, reach + 1)[:-1]
    if is_loop:
        z[-1] = z[0]
    line.points = smoothed(z, sigma, is_loop)


def _straighten(ends: list[tuple[Line, int]], edge: _Edge, radius: float, lead: float) -> None:
    """Run a junction's lines straight on to where they point, from `lead` radii clear of it."""
    outwards = [line.points[::step] for line, step in ends]
    clear = [_clear_from(edge.depth(z), radius) for z in outwards]
    clear = [
        max(at, min(int(max(radius, at + lead * radius)), (len(z) - 1) // 2))
        for at, z in zip(clear, outwards, strict=True)
    ]
    now = np.mean([z[0] for z in outwards])
    matrix, pull = 0.03 * np.eye(2), np.zeros(2)
    for z, at in zip(outwards, clear, strict=True):
        across = 1j * np.exp(1j * np.angle(z[min(at + int(radius / 2) + 2, len(z) - 1)] - z[at]))
        normal = np.array([across.real, across.imag])
        matrix += np.outer(normal, normal)
        pull += normal * ((z[at] - now) / across).real
    way = now + complex(*np.linalg.solve(matrix, pull)) * np.linspace(0, 1, 20)[1:]
    to = np.append(now, way)[np.append(edge.depth(way) < 0.9 * radius, True).argmax()]
    for z, at in zip(outwards, clear, strict=True):
        z[: at + 1] = np.linspace(to, z[at], at + 1)
