"""Taking a contact shadow off the foot of an object."""

import numpy as np

from cac.imaging.morphology import connected_to, dilate, erode, opened
from cac.segmentation.plain.keying import Key
from cac.segmentation.plain.parts import Part, joined, parts_of

_FOOT = 0.55  # of the object's height: a shadow lies below this
_EDGE = 0.17  # of the object's contrast: a steeper change ends the shadow
_DARKEST = 0.8  # of that contrast


def without_shadow(part: Part, key: Key) -> Part:
    """The part, less what fades into the backdrop at its foot.

    A shadow darkens too fast near the contact to pass for haze, so haze there spreads further.
    """
    margin = 2 * key.reach + 1
    x0, y0, x1, y1 = part.box
    left, top = max(x0 - margin, 0), max(y0 - margin, 0)
    cells = np.s_[top : y1 + margin, left : x1 + margin]
    haze, contrast = key.haze[cells], key.contrast[cells]
    mask = np.zeros_like(haze)
    mask[y0 - top : y1 - top, x0 - left : x1 - left] = part.mask
    foot = np.zeros_like(haze)
    foot[y0 - top + round(_FOOT * (y1 - y0)) :] = True
    faint = opened(haze) & foot
    if np.count_nonzero(faint) < 0.002 * part.area:
        return part
    level = float(part.median(key.contrast))
    gentle = (key.roughness[cells] < max(key.tolerance, _EDGE * level + 3)) & (
        contrast < _DARKEST * level
    )
    # A shadow has nothing of the object beneath it, unlike a pale patch at the object's side.
    solid = opened(mask & (contrast > _DARKEST * level), key.reach + 1)
    foot &= ~np.logical_or.accumulate(solid[::-1])[::-1]
    shadow = connected_to(opened(gentle & foot), faint)
    body = mask & ~shadow
    # The slope from the shadow up to the object's edge is left, as are crumbs and thin tips.
    slope = contrast <= dilate(contrast, key.reach) // 2 + erode(contrast, key.reach) // 2
    body &= ~(slope & dilate(shadow & mask, key.reach))
    beside = dilate(shadow & (mask | haze), 3 * margin)
    body &= ~beside | opened(body, key.reach + 1) | (contrast > _DARKEST * level)
    pieces = parts_of(body, 0.05)
    if not pieces or np.count_nonzero(body) < 0.5 * part.area:
        return part
    whole = joined(pieces)
    return Part.of(whole.mask, part.shape, (left + whole.box[0], top + whole.box[1]))
