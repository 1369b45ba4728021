"""Matching the rings of two objects: each outline point by point, and holes and parts in pairs."""

import math

import numpy as np

from cac.arrays import Array, Floats, Indices, Points, Size
from cac.correspondence.elastic import match_outlines
from cac.correspondence.features import features_of
from cac.correspondence.guide import Guide
from cac.correspondence.overhangs import SPARSE, overhangs
from cac.correspondence.pins import TEMPLATE, anchors_of, drawn_by_pins
from cac.correspondence.result import OutlineMatch
from cac.correspondence.rings import Pose, Ring, pose_of, poses_of, winding
from cac.correspondence.simplify import simplify
from cac.correspondence.stance import TRUSTED
from cac.geometry.complex_plane import as_complex, as_real, nearest_gaps
from cac.geometry.contours import centroid, points_along, resample
from cac.geometry.coordinates import deform

_DENSE_POINTS = 3072
_MOST_POINTS, _MOST_LESSER_POINTS = 800, 120  # of the main outline, and of each other
_DECIMALS = 2
# Lengths are in radii of the object.
_TOLERANCE = 0.001
_ON_OUTLINE = 0.012
_FARTHEST_PARTNER = 0.3
_MOST_AREA_RATIO = 100.0
_SIZE_WEIGHT = 0.6
_BY_PIN = 0.06  # a pin this near to both outlines decides how they are matched
_BY_LANDMARK = 0.02, 0.06  # it lies on the outlines; they give way to it
_GUIDED_EMPHASIS = 6.0
_YIELDING = 0.05  # the firmness of an outline that gives way
_LEAST_CUT = 0.05  # of the main outline's length


def _at_frame(points: Points, size: Size) -> Array:
    """Which points lie on the edge of an image of this size, or beyond it."""
    x, y = points.T
    return (x < 0.5) | (y < 0.5) | (x > size[0] - 1.5) | (y > size[1] - 1.5)


class RingMatcher:
    """Collects the matches of two objects' rings. Pins and landmarks are (K, 2, 2)."""

    def __init__(
        self,
        rings: tuple[list[Ring], list[Ring]],
        sizes: tuple[Size, Size],
        guide: Guide,
        pins: Floats,
        landmarks: Floats,
    ) -> None:
        self.rings, self.sizes, self.guide = rings, sizes, guide
        if len(pins) >= TEMPLATE:
            pins, landmarks = pins[:0], np.vstack([pins, landmarks])
        self.pins, self.landmarks = pins, landmarks
        self.poses = poses_of(rings, guide.rotation)
        cuts = (_at_frame(side[0].points, size) for side, size in zip(rings, sizes, strict=True))
        self.runs_on = guide.likeness >= TRUSTED and all(cut.mean() > _LEAST_CUT for cut in cuts)
        self.ties = guide.ties
        self.matched: list[OutlineMatch] = []
        self.alone: tuple[list[Points], list[Points]] = [], []

    def _guided(self, points: Points, unguided: Array, pose: Pose) -> Array:
        """Where points of the first object are expected, in units of this pose of the second."""
        if not self.guide.likeness:
            return unguided
        carried = pose.units(as_real(self.guide.carry(as_complex(points))))
        return unguided + self.guide.likeness * (carried - unguided)

    def match_all(self, start: Floats | None) -> None:
        """Match the objects. `start` is (2, 2): points that the main outlines start from."""
        first, second = self.rings
        centres = [np.array([centroid(ring.points) for ring in side]) for side in self.rings]
        pins = np.column_stack([pose.units(self.pins[:, k]) for k, pose in enumerate(self.poses)])
        drawn = drawn_by_pins(self.poses[0].units(centres[0]), pins)
        expected = self._guided(centres[0], drawn, self.poses[1])
        gaps = abs(expected[:, None] - self.poses[1].units(centres[1]))
        # Among parts of like size, place decides which are the main ones.
        shares = np.outer([r.area for r in first], [r.area for r in second])
        one, other = np.unravel_index((gaps - _SIZE_WEIGHT * np.log(shares)).argmin(), gaps.shape)
        self._match(first[one], second[other], start)
        self._pair(first, second, gaps / 2, {int(one): int(other)})

    def _pair(
        self, first: list[Ring], second: list[Ring], gaps: Floats, pairs: dict[int, int]
    ) -> None:
        """Match rings that are near and alike, besides `pairs`; the rest open or close."""
        areas = [
            np.array([ring.area for ring in rings]) / abs(pose.axis) ** 2
            for pose, rings in zip(self.poses, (first, second), strict=True)
        ]
        unlike = abs(np.log(areas[0][:, None] / areas[1])) / math.log(_MOST_AREA_RATIO)
        reach = _FARTHEST_PARTNER + np.sqrt(np.minimum(areas[0][:, None], areas[1]))
        costs = np.hypot(gaps * (1 + 3 * self.guide.likeness) / reach, unlike)
        for cell in np.argsort(costs, axis=None, kind="stable")[: np.count_nonzero(costs < 1)]:
            one, other = divmod(int(cell), len(second))
            if one not in pairs and other not in pairs.values():
                pairs[one] = other
                self._match(first[one], second[other], None)
        for side, (rings, used) in enumerate(((first, set(pairs)), (second, set(pairs.values())))):
            tolerance = _TOLERANCE * abs(self.poses[side].axis)
            for points in (ring.points for k, ring in enumerate(rings) if k not in used):
                kept = simplify(points, tolerance, _MOST_LESSER_POINTS)
                self.alone[side].append(points[kept].round(_DECIMALS))

    def _match(self, first: Ring, second: Ring, start: Floats | None) -> None:
        match = self._match_outlines((first.points, second.points), start)
        self.matched.append(match)
        centres = [
            np.reshape([centroid(ring.points) for ring in outer.inner], (-1, 2))
            for outer in (first, second)
        ]
        drawn = self.poses[1].units(deform(centres[0], match.in_a, match.in_b))
        expected = self._guided(centres[0], drawn, self.poses[1])
        gaps = abs(expected[:, None] - self.poses[1].units(centres[1]))
        self._pair(first.inner, second.inner, gaps, {})

    def _match_outlines(
        self, outlines: tuple[Points, Points], start: Floats | None
    ) -> OutlineMatch:
        poses = pose_of([outlines[0]]), pose_of([outlines[1]], self.guide.rotation)
        even = [poses[k].units(resample(outlines[k], _DENSE_POINTS)) for k in range(2)]
        first, second = (features_of(*side) for side in zip(outlines, poses, strict=True))
        given = np.vstack([self.pins, self.landmarks])
        units = np.column_stack([pose.units(given[:, k]) for k, pose in enumerate(poses)])
        reaches = np.repeat([_BY_PIN, _BY_LANDMARK[0]], [len(self.pins), len(self.landmarks)])
        pinned, anchors = anchors_of(even[0], even[1], units, reaches)
        if not len(anchors) and start is not None:
            nearest = [abs(even[k] - poses[k].units(start[k])).argmin() for k in range(2)]
            anchors = np.array([nearest]) / _DENSE_POINTS
        drawn, emphasis = first.places, 1.0
        if not self.matched:
            drawn = drawn_by_pins(drawn, units[: len(self.pins)])
            drawn = self._guided(poses[0].pixels(first.places), drawn, poses[1])
            emphasis = _GUIDED_EMPHASIS**self.guide.likeness
        path = match_outlines(first, second, anchors, drawn, emphasis)

        along = np.append(path.mean(axis=1), path[0].mean() + 1)
        fixed = (anchors[: len(pinned)][pinned < len(self.pins)] - path[0]) % 1
        pinned = pinned[pinned < len(self.pins)]
        stops = along[0] + fixed.mean(axis=1)
        samples = np.union1d(along[0] + np.arange(_DENSE_POINTS) / _DENSE_POINTS, stops)
        closed = np.vstack([path, path[:1] + 1])
        dense = [
            points_along(outline, np.interp(samples, along, closed[:, k]))
            for k, outline in enumerate(outlines)
        ]
        places = samples.searchsorted(stops)
        on_outline = self._lead_through_pins(dense, pinned, places)
        firmness = self._firmness(dense)
        if not self.matched and self.guide.likeness:
            yielding, self.ties = overhangs(self.guide, dense, real=firmness[:, 0] > 0)
            firmness = np.minimum(firmness, _YIELDING**yielding)
        scaled = [dense[k] / abs(self.poses[k].axis) for k in range(2)]
        curve = np.column_stack([*scaled, 10 * _TOLERANCE * firmness])
        most = _MOST_LESSER_POINTS if self.matched else _MOST_POINTS
        kept = simplify(curve, _TOLERANCE, most, places[on_outline])
        rounded = [points.round(_DECIMALS) for points in dense]
        for side, points in enumerate(rounded):
            points[places[on_outline]] = self.pins[pinned[on_outline], side]
        return OutlineMatch(rounded[0][kept], rounded[1][kept], firmness[kept].round(_DECIMALS))

    def _firmness(self, dense: list[Points]) -> Floats:
        """Outlines give way where a frame made them or hides their partner, and to landmarks."""
        firmness = np.ones(len(dense[0]))
        for side, points in enumerate(dense):
            if self.runs_on:
                carry = (self.guide.carry, self.guide.carry_back)[side]
                few = np.append((every := np.arange(len(points)))[::SPARSE], every[-1])
                carried = np.interp(every, few, carry(as_complex(points[few])))
                firmness[_at_frame(points, self.sizes[side])] = 0
                firmness[_at_frame(as_real(carried), self.sizes[1 - side])] = 0
            gaps = nearest_gaps(as_complex(points), as_complex(self.landmarks[:, side]))
            nearest = gaps / abs(self.poses[side].axis)
            firmness = np.minimum(firmness, np.interp(nearest, _BY_LANDMARK, (_YIELDING, 1)))
        return np.column_stack([firmness, firmness])

    def _lead_through_pins(self, dense: list[Points], pinned: Indices, places: Indices) -> Array:
        """Bend both outlines through the pins that are meant to be on them, and say which are."""
        misses = [self.pins[pinned, k] - dense[k][places] for k in range(2)]
        gaps = np.array([np.hypot(*misses[k].T) / abs(self.poses[k].axis) for k in range(2)])
        sides = [winding(as_complex(dense[k]), as_complex(self.pins[pinned, k])) for k in range(2)]
        on_outline = (gaps.max(axis=0) < _ON_OUTLINE) | (gaps.min(axis=0) < _ON_OUTLINE / 3)
        on_outline |= sides[0] != sides[1]
        count = len(dense[0])
        for pin in np.flatnonzero(on_outline):
            steps = abs((np.arange(count) - places[pin] + count // 2) % count - count // 2)
            bump = np.exp(-((steps / (count * (0.002 + gaps[:, pin].max() / 4))) ** 2))
            for k in range(2):
                dense[k] += bump[:, None] * (self.pins[pinned[pin], k] - dense[k][places[pin]])
        return on_outline
