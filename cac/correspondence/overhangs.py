"""Where a part that only one object has stands out beyond the other's outline.

To make the outlines meet there would stretch an ear over its partner's hair. So the outline with
the ear gives way and is tied to its own like, while the hair shrinks in place and fades.
"""

import numpy as np

from cac.arrays import Floats, Mask, Points
from cac.correspondence.field import Pairs
from cac.correspondence.guide import Guide
from cac.correspondence.rings import winding
from cac.correspondence.stance import CLOSE_KINSHIP
from cac.geometry.complex_plane import as_complex

_SPARSE = 8
# Ramps from an outline that holds to one that gives way.
_DEPTH = 0.3, 0.85  # of the overhang, in reaches of the guide
_UNLIKE = 0.3, 0.45  # 1 less the cosine of the overhang and the rim that would cover it
_BY_GIVEN = 1.5, 2.5  # from the nearest pin or landmark, in reaches; this one falls
_AROUND = range(-3, 4)


def overhangs(guide: Guide, matched: list[Points], real: Mask) -> tuple[Floats, Pairs]:
    """(N, 2): how far each of two matched outlines gives way, 0..1. Also the guide's ties, with
    those that then hold the outlines where they are `real`, and not made by a frame."""
    stance, count = guide.stance, len(matched[0])
    close = np.interp(guide.kinship, CLOSE_KINSHIP, (0, 1))
    if not guide.likeness or not (close or len(guide.given.first)):
        return np.zeros((count, 2)), guide.ties
    outlines = [as_complex(points[::_SPARSE]) for points in matched]
    carried = guide.carry(outlines[0]), guide.carry_back(outlines[1])
    depths = [
        abs(points[:, None] - around).min(axis=1) * (2 * winding(around, points) - 1) / reach
        for points, around, reach in zip(carried, outlines[::-1], guide.reaches[::-1], strict=True)
    ]
    ties, yielding = guide.ties, []
    for side, way in enumerate((1, -1)):
        gaps = abs(outlines[side][:, None] - guide.given[side]).min(axis=1, initial=np.inf)
        sure = guide.likeness * np.interp(gaps / guide.reaches[side], _BY_GIVEN, (1, 0))
        if stance:
            overhang = (carried[side] + 2 * outlines[1 - side]) / 3
            unlike = 1 - stance.likenesses.between(*(outlines[side], overhang)[::way])
            sure = np.maximum(sure, close * np.interp(unlike, _UNLIKE, (0, 1)))
        share = sure * np.interp(np.maximum(depths[side], -depths[1 - side]), _DEPTH, (0, 1))
        # A single point that held would draw out a spike.
        share = np.max([np.roll(share, step) for step in _AROUND], axis=0)
        edge = Pairs(outlines[side], carried[side], share * real[::_SPARSE])
        ties = ties.joined(edge.reversed() if side else edge)
        yielding.append(np.repeat(share, _SPARSE)[:count])
    return np.column_stack(yielding), ties
