"""Matching the rings of two objects: each outline point by point, and holes and parts in pairs."""

import math
from dataclasses import dataclass, field

import numpy as np

from cac.arrays import Array, Floats, Indices, Points
from cac.correspondence.elastic import match_outlines
from cac.correspondence.features import Features, describe
from cac.correspondence.pins import anchors_of, drawn_by_pins
from cac.correspondence.result import OutlineMatch
from cac.correspondence.rings import Pose, Ring, pose_of, winding
from cac.correspondence.simplify import simplify
from cac.geometry.complex_plane import as_complex
from cac.geometry.contours import centroid, points_along, resample
from cac.geometry.coordinates import deform

_DESCRIBED_POINTS = 1024
_DENSE_POINTS = 3072
_MOST_POINTS, _MOST_LESSER_POINTS = 800, 120  # of the main outline, and of each other
_DECIMALS = 2
# Lengths are in radii of the object.
_TOLERANCE = 0.001
_ON_OUTLINE = 0.012
_FARTHEST_PARTNER = 0.3
_MOST_AREA_RATIO = 100.0
_SIZE_WEIGHT = 0.6


def features_of(outline: Points, pose: Pose) -> Features:
    """The features of an outline in this pose."""
    return describe(pose.units(resample(outline, _DESCRIBED_POINTS)))


@dataclass
class RingMatcher:
    """Collects the matches of two objects' rings, once the rotation is settled."""

    poses: tuple[Pose, Pose]
    rotation: float
    pins: Floats
    matched: list[OutlineMatch] = field(default_factory=list)
    alone: tuple[list[Points], list[Points]] = field(default_factory=lambda: ([], []))

    def match_parts(self, first: list[Ring], second: list[Ring], guide: Floats | None) -> None:
        """Match two objects. `guide` is (2, 2): points that the main outlines start from."""
        centres = [
            pose.units(np.array([centroid(ring.points) for ring in rings]))
            for pose, rings in zip(self.poses, (first, second), strict=True)
        ]
        pins = np.column_stack([pose.units(self.pins[:, k]) for k, pose in enumerate(self.poses)])
        gaps = abs(drawn_by_pins(centres[0], pins)[:, None] - centres[1])
        # Among parts of like size, place decides which are the main ones.
        shares = np.outer([r.area for r in first], [r.area for r in second])
        one, other = np.unravel_index((gaps - _SIZE_WEIGHT * np.log(shares)).argmin(), gaps.shape)
        self._match(first[one], second[other], guide)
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
        costs = np.hypot(gaps / reach, unlike)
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

    def _match(self, first: Ring, second: Ring, guide: Floats | None) -> None:
        match = self._match_outlines((first.points, second.points), guide)
        self.matched.append(match)
        centres = [
            np.reshape([centroid(ring.points) for ring in outer.inner], (-1, 2))
            for outer in (first, second)
        ]
        expected = self.poses[1].units(deform(centres[0], match.in_a, match.in_b))
        gaps = abs(expected[:, None] - self.poses[1].units(centres[1]))
        self._pair(first.inner, second.inner, gaps, {})

    def _match_outlines(
        self, outlines: tuple[Points, Points], guide: Floats | None
    ) -> OutlineMatch:
        poses = pose_of([outlines[0]]), pose_of([outlines[1]], self.rotation)
        even = [resample(outline, _DENSE_POINTS) for outline in outlines]
        first, second = (features_of(*side) for side in zip(outlines, poses, strict=True))
        pins = np.column_stack([pose.units(self.pins[:, k]) for k, pose in enumerate(poses)])
        pinned, anchors = anchors_of(poses[0].units(even[0]), poses[1].units(even[1]), pins)
        drawn = None if self.matched else drawn_by_pins(first.places, pins)
        if not len(anchors) and guide is not None:
            nearest = [abs(as_complex(even[k] - guide[k])).argmin() for k in range(2)]
            anchors = np.array([nearest]) / _DENSE_POINTS
        path = match_outlines(first, second, anchors, drawn)

        along = np.append(path.mean(axis=1), path[0].mean() + 1)
        fixed = (anchors[: len(pinned)] - path[0]) % 1
        stops = along[0] + fixed.mean(axis=1)
        samples = np.union1d(along[0] + np.arange(_DENSE_POINTS) / _DENSE_POINTS, stops)
        closed = np.vstack([path, path[:1] + 1])
        dense = [
            points_along(outline, np.interp(samples, along, closed[:, k]))
            for k, outline in enumerate(outlines)
        ]
        places = samples.searchsorted(stops)
        on_outline = self._lead_through_pins(dense, pinned, places)
        units = np.hstack([dense[k] / abs(self.poses[k].axis) for k in range(2)])
        most = _MOST_LESSER_POINTS if self.matched else _MOST_POINTS
        kept = simplify(units, _TOLERANCE, most, places[on_outline])
        rounded = [points.round(_DECIMALS) for points in dense]
        for side, points in enumerate(rounded):
            points[places[on_outline]] = self.pins[pinned[on_outline], side]
        return OutlineMatch(rounded[0][kept], rounded[1][kept])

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
