"""Matching two objects: the shift search, then the rotation, then every outline densely."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Floats, Points
from cac.correspondence.outlines import RingMatcher, features_of
from cac.correspondence.pins import as_pins
from cac.correspondence.result import Correspondence, OutlineMatch
from cac.correspondence.rings import Ring, nested_rings, pose_of
from cac.correspondence.rotation import choose_rotation, fitted_angle
from cac.correspondence.turning import shift_scores
from cac.geometry.cages import shifted
from cac.geometry.complex_plane import as_complex
from cac.imaging.resize import size_of
from cac.segmentation.result import Segmentation
from cac.settings.match import MatchSettings

_SUGGESTED_SHIFTS = 3
_DOMINANT_SHARE = 0.7


def correspond(
    a: Segmentation, b: Segmentation, *, pins: ArrayLike | None = None, **settings: Any
) -> Correspondence:
    """Find which point of object `a` goes to which point of object `b`.

    `pins` is (K, 2, 2): for each, a point in a's image and its partner in b's. The keywords are
    those of `MatchSettings`.
    """
    chosen = MatchSettings.parse(settings)
    pairs = as_pins(pins, (size_of(a.mask), size_of(b.mask)))
    rings = nested_rings(a), nested_rings(b)
    scores = shift_scores(a.cage, b.cage)
    marks = _marks(a, len(b.cage)), _marks(b, len(b.cage))

    def angle_of(shift: int) -> float:
        return fitted_angle(as_complex(marks[0]), as_complex(shifted(marks[1], shift)))

    if chosen.shift is None:
        cage_shift, guide = int(scores.argmin()), None
        suggested = [angle_of(k) for k in scores.argsort(kind="stable")[:_SUGGESTED_SHIFTS]]
        rotation = _best_rotation(rings, pairs, suggested, chosen.rotation)
    else:
        cage_shift = chosen.shift % len(scores)
        guide = np.array([marks[0][0], marks[1][cage_shift]])
        rotation = 0.0 if chosen.rotation == "upright" else angle_of(cage_shift)

    parts = [[ring.points for ring in side] for side in rings]
    matcher = RingMatcher((pose_of(parts[0]), pose_of(parts[1], rotation)), rotation, pairs)
    matcher.match_parts(*rings, guide)
    return Correspondence(
        shift=_nearest_shift(matcher.matched[0], *marks) if guide is None else cage_shift,
        cage_shift=cage_shift,
        scores=scores,
        rotation=rotation,
        outlines=tuple(matcher.matched),
        only_in_a=tuple(matcher.alone[0]),
        only_in_b=tuple(matcher.alone[1]),
        pins=pairs,
    )


def _marks(segmentation: Segmentation, count: int) -> Points:
    """`count` points of the contour, which face the vertices of a cage with that many."""
    contour = segmentation.contour
    return contour[np.arange(count) * len(contour) // count]


def _best_rotation(
    rings: tuple[list[Ring], list[Ring]], pins: Floats, suggested: list[float], setting: str
) -> float:
    whole = all(side[0].area > _DOMINANT_SHARE * sum(r.area for r in side) for side in rings)
    outlines = [side[0].points if whole else _hull(side) for side in rings]
    poses = [pose_of([outline]) for outline in outlines]
    first, second = (features_of(*side) for side in zip(outlines, poses, strict=True))
    units = np.column_stack([pose.units(pins[:, k]) for k, pose in enumerate(poses)])
    return choose_rotation(first, second, units, suggested, setting)


def _hull(rings: list[Ring]) -> Points:
    """Nearly the convex hull of all the parts."""
    points = np.vstack([ring.points for ring in rings])
    directions = np.exp(-1j * math.tau * np.arange(90) / 90)
    return points[(as_complex(points)[:, None] * directions).real.argmax(axis=0)]


def _nearest_shift(match: OutlineMatch, marks_a: Points, marks_b: Points) -> int:
    nearest = abs(as_complex(marks_a)[:, None] - as_complex(match.in_a)).argmin(axis=1)
    partners = match.in_b[nearest]
    return int(
        np.argmin([((partners - shifted(marks_b, k)) ** 2).sum() for k in range(len(marks_b))])
    )
