"""Matching two objects: how they stand, then their parts, then every outline densely."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Floats, Points
from cac.correspondence.field import as_pairs
from cac.correspondence.guide import Guide, find_guide, shared_landmarks
from cac.correspondence.outlines import RingMatcher
from cac.correspondence.pins import as_pins
from cac.correspondence.result import Correspondence, OutlineMatch, second_reflected
from cac.correspondence.rings import nested_rings, poses_of
from cac.correspondence.rotation import choose_rotation, fitted_angle
from cac.correspondence.stance import TRUSTED
from cac.correspondence.turning import shift_scores
from cac.geometry.cages import shifted
from cac.geometry.complex_plane import as_complex, as_real
from cac.imaging.holding import kept
from cac.imaging.resize import size_of
from cac.segmentation import mirroring
from cac.segmentation.result import Segmentation
from cac.settings.match import MatchSettings

_SUGGESTED_SHIFTS = 3
_SAME_SHIFT = 0.25  # in radii of the object
_LEAST_WEIGHT = 0.01


def correspond(
    a: Segmentation, b: Segmentation, *, pins: ArrayLike | None = None, **settings: Any
) -> Correspondence:
    """The `Correspondence` of two objects: which point of `a` goes to which point of `b`.

    `pins` is (K, 2, 2): for each, a point in a's image and its partner in b's. Landmarks are used
    if both objects have them.

    >>> cac.correspond(apple, pear, rotation="upright").rotation
    0.0
    """
    chosen, pairs = MatchSettings.parse(settings), as_pins(pins, (size_of(a.mask), size_of(b.mask)))
    return Bearings(a, b, pairs, chosen).match(pairs)


class Bearings:
    """How two objects stand and which of their parts are alike: the slow half of a match."""

    def __init__(
        self, a: Segmentation, b: Segmentation, pins: Floats, chosen: MatchSettings
    ) -> None:
        self._sizes, self._shift = (size_of(a.mask), size_of(b.mask)), chosen.shift
        self._landmarks = shared_landmarks(a, b)
        self._scores = scores = shift_scores(a.cage, b.cage)
        self._marks = marks = _marks(a, len(b.cage)), _marks(b, len(b.cage))
        rings = kept(nested_rings, a), nested_rings(b)

        def angle_of(shift: int) -> float:
            return fitted_angle(as_complex(marks[0]), as_complex(shifted(marks[1], shift)))

        suggested = [angle_of(k) for k in scores.argsort(kind="stable")[:_SUGGESTED_SHIFTS]]
        poses = poses_of(rings, choose_rotation(rings, pins, suggested, chosen.rotation))
        guide, start = find_guide((a, b), pins, self._landmarks, poses, chosen), None
        if chosen.shift is not None:
            start = np.array([marks[0][0], marks[1][chosen.shift % len(scores)]])
            if not _agrees(guide, start, abs(poses[1].axis)):
                rotation = 0.0 if chosen.rotation == "upright" else angle_of(chosen.shift)
                guide = Guide(rotation, kinship=guide.kinship)
        self._guide, self._start = guide, start
        self._rings = (rings[0], nested_rings(mirroring.mirrored(b))) if guide.mirrored else rings

    def match(self, pins: Floats) -> Correspondence:
        """Every outline's match, with the checked pins that gave the bearings, or those moved."""
        guide, scores, width = self._guide, self._scores, self._sizes[1][0]
        seen = pins, self._landmarks
        if guide.mirrored:
            seen = second_reflected(pins, width), second_reflected(self._landmarks, width)
        guide = guide._replace(given=as_pairs(np.vstack(seen)))
        matcher = RingMatcher(self._rings, self._sizes, guide, *seen)
        matcher.match_all(self._start)
        ties = matcher.ties.weights > _LEAST_WEIGHT
        match = Correspondence(
            shift=0,
            cage_shift=0,
            scores=scores,
            rotation=guide.rotation,
            outlines=tuple(matcher.matched),
            only_in_a=tuple(matcher.alone[0]),
            only_in_b=tuple(matcher.alone[1]),
            pins=seen[0],
            landmarks=seen[1],
            ties=as_real(np.column_stack(matcher.ties[:2]))[ties].round(2),
            tie_weights=matcher.ties.weights[ties].round(3),
            likeness=guide.likeness,
            kinship=guide.kinship,
            runs_on=matcher.runs_on,
        )
        if guide.mirrored:
            match = match.reflected(width)
        if self._shift is None:
            shift = _nearest_shift(match.outlines[0], *self._marks)
            by_parts = guide.likeness >= TRUSTED and not guide.mirrored
            cage_shift = shift if by_parts else int(scores.argmin())
        else:
            shift = cage_shift = self._shift % len(scores)
        return replace(
            match, shift=shift, cage_shift=cage_shift, pins=pins, landmarks=self._landmarks
        )


def _marks(segmentation: Segmentation, count: int) -> Points:
    """`count` points of the contour, which face the vertices of a cage with that many."""
    contour = segmentation.contour
    return contour[np.arange(count) * len(contour) // count]


def _agrees(guide: Guide, start: Floats, radius: float) -> bool:
    """Whether the parts bring together the two points that the user's shift joins."""
    if guide.mirrored or guide.likeness < TRUSTED:
        return False
    here, there = as_complex(start)[:, None]
    return bool(abs(guide.carry(here) - there) < _SAME_SHIFT * radius)


def _nearest_shift(match: OutlineMatch, marks_a: Points, marks_b: Points) -> int:
    nearest = abs(as_complex(marks_a)[:, None] - as_complex(match.in_a)).argmin(axis=1)
    partners = match.in_b[nearest]
    return int(
        np.argmin([((partners - shifted(marks_b, k)) ** 2).sum() for k in range(len(marks_b))])
    )
