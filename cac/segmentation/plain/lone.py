"""A glance that tells a lone thing on a plain backdrop, so that no others need be sought."""

import numpy as np

from cac.arrays import Mask, Pixels
from cac.imaging.holding import kept
from cac.imaging.morphology import Pieces, opened, rim_of
from cac.segmentation.plain.keying import cells_of, colour_distance

_ABOVE_THE_RIM = 5  # levels
_MOST_FLOOR = 24  # levels: a rim that varies more could hide a pale specimen
_CRUMBS = 0.01  # of the thing's area: less than any specimen beside it
_BOXY = 0.88  # of its box


def _is_one_piece(mask: Mask) -> bool:
    """Whether it is one piece but for crumbs, and no rectangle, as a picture in a border is."""
    pieces = Pieces(mask)
    if not pieces.count:
        return False
    areas = pieces.areas
    x0, y0, x1, y1 = pieces.boxes[areas.argmax()]
    spans = y1 - y0 > 0.8 * len(mask) and x1 - x0 > 0.8 * mask.shape[1]
    boxy = areas.max() > _BOXY * (x1 - x0) * (y1 - y0)
    return bool(np.sort(areas)[-2:-1].sum() < _CRUMBS * areas.max() and not (spans or boxy))


def is_lone(rgb: Pixels) -> bool:
    """Whether one thing shows, at whatever contrast it is cut out. False where that is unsure."""
    colours = kept(cells_of, rgb)[1]
    contrast = colour_distance(colours, np.median(rim_of(colours), axis=0).astype(np.uint8))
    floor = int(np.quantile(rim_of(contrast), 0.98)) + _ABOVE_THE_RIM
    broad = opened(contrast)
    level = int(broad.max()) // 3
    if floor > min(_MOST_FLOOR, level) or rim_of(broad).max() > level:
        return False
    cuts = np.geomspace(floor, level, 4).astype(np.uint8)
    return all(_is_one_piece(contrast > cut) for cut in cuts)
