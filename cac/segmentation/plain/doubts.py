"""What colour cannot settle on a plain backdrop. Each function gives its doubt, or nothing."""

import numpy as np

from cac.imaging.morphology import dilate, opened
from cac.segmentation.plain.keying import Key
from cac.segmentation.plain.parts import Part, parts_of
from cac.segmentation.plain.shadows import flat_shade
from cac.segmentation.plain.touching import bodies_of

UNSURE = 0.4  # the confidence that goes with a doubt
PARTED = "It touches another object, and was parted from it at the neck. Check where they meet."
_ROUND = 0.03  # of its radius: how far a coin's edge may stray from a circle
_LINE, _PATCH = 0.035, 0.09  # of a drawing's size: the widest outline, and the narrowest patch


def cut_off(part: Part) -> str:
    """Of a specimen that the frame cuts."""
    cut = part.contact > 0.05 * part.size
    return "The object runs off the image, so its outline is not whole." * cut


def _is_disc(part: Part) -> bool:
    if min(part.mask.shape) < max(0.93 * part.size, 16):
        return False
    radii = np.hypot(*(Part(part.box, part.solid, part.shape).edge - part.centre + 0.5).T)
    return bool(np.ptp(np.quantile(radii, [0.03, 0.97])) < 1 + _ROUND * part.size / 2)


def coin(part: Part, specimens: list[Part]) -> str:
    """Of a true disc among specimens that are mostly not."""
    odd = _is_disc(part) and 2 * sum(map(_is_disc, specimens)) <= len(specimens)
    return (
        "It is a disc, unlike the others, and may be a coin. To leave it out, give each wanted "
        "object a box."
    ) * (odd and len(specimens) > 1)


def two_in_one(part: Part, specimens: list[Part]) -> str:
    """Of two bodies with a narrow neck, unless most of the other specimens are so too."""
    if len(bodies_of(part)) != 2:
        return ""
    lobed = sum(bool(bodies_of(each)) for each in specimens[:12])
    usual = lobed > 1 and 2 * lobed > len(specimens[:12])
    return "It may be two objects that touch. If so, draw a box round each." * (not usual)


def sharp_shadow(part: Part, key: Key) -> str:
    """Of a flat grey patch at the edge of an object that is otherwise not grey."""
    return (
        "A flat grey patch at its edge may be a shadow. If so, mark it with a background stroke."
    ) * (flat_shade(part, key) is not None)


def white_parts(part: Part) -> str:
    """Of a drawing that has both broad patches of ink and thin lines round its holes."""
    holes = part.solid & ~part.mask
    if part.size < 64 or np.count_nonzero(holes) < 0.4 * part.area:
        return ""
    if part.thickness < _PATCH * part.size:
        return ""
    outside = np.pad(~part.solid, 1, constant_values=True)
    beyond = dilate(outside, round(_LINE * part.size))[1:-1, 1:-1]
    rim = dilate(holes) & part.mask
    patches = parts_of(opened(part.mask, round(_PATCH * part.size / 3)))
    return (
        "Its white parts were taken for holes. If they are not, mark them with object strokes."
    ) * bool(len(patches) > 1 and beyond[rim].mean() > 0.2)
