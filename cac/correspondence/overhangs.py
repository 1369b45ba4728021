"""Where two matched outlines give way to the parts.

One object may have a part that stands out beyond the other's outline. To make the outlines meet
there would stretch an ear over its partner's hair, so the outline with the ear gives way and is
tied to its own like, while the hair shrinks in place and fades. Both give way where keeping their
order has joined two parts that each have a partner elsewhere.

Points are complex, and lengths are in reaches of the guide.
"""

import numpy as np

from cac.arrays import Array, Floats, Mask, Points
from cac.correspondence.field import Pairs
from cac.correspondence.guide import Guide
from cac.correspondence.rings import winding
from cac.correspondence.stance import CLOSE_KINSHIP
from cac.geometry.complex_plane import as_complex, nearest_gaps, squared_gaps

SPARSE = 8  # the guide is too smooth to be read at more than one point in so many
_EDGE_TIE = 3.0
_AROUND = range(-3, 4)
_BY_GIVEN = 1.5, 2.5  # from the nearest pin or landmark, which is sure only nearby
# Ramps from an outline that holds to one that gives way.
_DEPTH = 0.3, 0.85  # of the overhang
_UNLIKE = 0.3, 0.45  # 1 less the cosine of the overhang and the rim that would cover it
_ASTRAY = 2.5, 4.5
_KIN = 0.1, 0.15  # a fin is no better partner for a leg than the outline gives it
_SUPPORT = 0.2, 0.5  # the weight of the ties nearby, over that of all


def _overhung(guide: Guide, outlines: list[Array], carried: list[Array], side: int) -> Floats:
    """How surely each point of one outline lies under an unlike part of the other object."""
    inside, beyond = (
        nearest_gaps(carried[k], outlines[1 - k])
        * (2 * winding(outlines[1 - k], carried[k]) - 1)
        / guide.reaches[1 - k]
        for k in (side, 1 - side)
    )
    gaps = nearest_gaps(outlines[side], guide.given[side])
    sure = guide.likeness * np.interp(gaps / guide.reaches[side], _BY_GIVEN, (1, 0))
    if guide.stance:
        places = [outlines[side], (carried[side] + 2 * outlines[1 - side]) / 3]
        unlike = 1 - guide.stance.likenesses.between(places[side], places[1 - side])
        close = np.interp(guide.kinship, CLOSE_KINSHIP, (0, 1))
        sure = np.maximum(sure, close * np.interp(unlike, _UNLIKE, (0, 1)))
    return sure * np.interp(np.maximum(inside, -beyond), _DEPTH, (0, 1))


def _astray(guide: Guide, outlines: list[Array], carried: list[Array], side: int) -> Floats:
    """How surely each point of one outline has a partner far from the one that it was given."""
    misses = abs(carried[side] - outlines[1 - side]) / guide.reaches[1 - side]
    sure, reach = np.interp(misses, _ASTRAY, (0, guide.likeness)), guide.reaches[side]
    gaps = squared_gaps(outlines[side][far := sure > 0] / reach, guide.ties[side] / reach)
    near, weights = 1 / (1 + gaps * gaps), guide.ties.weights.astype(np.float32)
    support = (near * weights).sum(axis=1) / (near.sum(axis=1) * weights.mean() + 1e-12)
    sure[far] *= np.interp(support, _SUPPORT, (0, 1))
    return sure


def overhangs(guide: Guide, matched: list[Points], real: Mask) -> tuple[Floats, Pairs]:
    """(N, 2): how far each of two matched outlines gives way, 0..1. Also the guide's ties, with
    those that then hold the outlines where they are `real`, and not made by a frame."""
    outlines = [as_complex(points[::SPARSE]) for points in matched]
    carried = [guide.carry(outlines[0]), guide.carry_back(outlines[1])]
    astray = np.zeros(len(outlines[0]))
    if len(guide.ties.first) and not guide.cut_outs:
        astray = np.minimum(*(_astray(guide, outlines, carried, side) for side in range(2)))
        astray *= np.interp(guide.kinship, _KIN, (0, 1))
    # These ties come from the others, and can be no surer than those are.
    strength = min(_EDGE_TIE * guide.ties.weights.mean(), 1) if len(guide.ties.first) else 1
    ties, yielding = guide.ties, []
    for side in range(2):
        share = np.maximum(_overhung(guide, outlines, carried, side), astray)
        # A single point that held would draw out a spike.
        share = np.max([np.roll(share, step) for step in _AROUND], axis=0)
        edge = Pairs(outlines[side], carried[side], strength * share * real[::SPARSE])
        ties = ties.joined(edge.reversed() if side else edge)
        yielding.append(np.repeat(share, SPARSE)[: len(real)])
    return np.column_stack(yielding), ties
