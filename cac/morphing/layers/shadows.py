"""Finding the shadow that an object casts, so that it goes with the object.

A shadow is a basin: a dark patch next to the object, with lighter ground all round it. A dark band
of the scenery runs on to the edge of the photo, and so drains. Basins are found by grey-level
reconstruction, of which scikit-image's would slow a morph by about 5% (`benchmarks/libraries.py`).
"""

import math

import numpy as np

from cac.arrays import Floats, Mask, Pixels
from cac.geometry.regions import distance_to
from cac.imaging.colour import to_grey
from cac.imaging.morphology import frame_of
from cac.kernels import kernel
from cac.morphing.layers.fill import blur_known

_GRAIN = 1.0  # cells of blur, which level the ground's own texture
_THIN = 5  # cells: the widest of the lines that are closed
_BLACK = 20.0  # added to grey levels, as ratios of dark ones are noise
_FAINTEST = 0.025  # of the ground's lightness
_REACH = 1.0  # in radii of the object
_LOWER_PART = 0.6  # of the object's area: shadows start from here down
_CUT_WITHIN = 0.5  # radii, from a shadow to the frame
_SKIRT = 0.5  # of a shadow's greatest depth
_MOST_TINT = 0.3  # between the ground's shares of red, green and blue, and those of its shadow


def find_shadow(colours: Pixels, clear: Mask) -> Mask:
    """The cells of an (H, W, 3) picture that the object shades. It covers those not `clear`."""
    radius = math.sqrt(np.count_nonzero(~clear) / math.pi)
    border = frame_of(clear.shape)
    # A thin shadow shows only in the picture itself. One that a dark line crosses would drain
    # along it, and shows only once such lines are closed.
    grey = to_grey(colours) + _BLACK
    closed = np.where(clear, -_widened(-_widened(grey, clear), clear), 0)
    smooth, closed = blur_known([grey, closed], clear, _GRAIN) + np.float32(1e-3)
    thin_depths = _depths(smooth, np.minimum(grey, smooth), clear, border)

    def shadow_within(heights: Floats) -> Mask:
        depths = np.maximum(thin_depths, _depths(closed, heights, clear, border))
        return _attached(depths, colours, clear, radius)

    shadow = shadow_within(closed)
    cut = border & clear & (distance_to(shadow) < _CUT_WITHIN * radius)
    if not shadow.any() or not cut.any():
        return shadow
    # The frame cuts the shadow's faint skirt, and so would drain it. A plain backdrop shows how
    # light the frame would be without it.
    lit = np.median(closed[border & clear])
    if np.median(np.abs(closed[border & clear] - lit)) > 2 * _FAINTEST * lit:
        return shadow
    skirt = cut & (lit - closed < _SKIRT * (lit - smooth[shadow].min()))
    return shadow_within(np.where(skirt, np.maximum(closed, lit), closed))


def _depths(grey: Floats, heights: Floats, clear: Mask, border: Mask) -> Floats:
    """The share by which each cell is darker than the level at which it spills over `heights`."""
    spill = _spill_levels(np.where(clear, heights, np.inf), border)
    return np.where(np.isfinite(spill), 1 - grey / spill, 0).clip(0)


def _attached(depths: Floats, colours: Pixels, clear: Mask, radius: float) -> Mask:
    """The basins that touch the object's lower part, if they are deeper than the others."""
    near = clear & (distance_to(~clear) < _REACH * radius)
    dark = near & (depths > _FAINTEST + np.quantile(depths[clear], 0.75))
    levels = np.moveaxis(colours, 2, 0) + np.float32(_BLACK)
    hues = levels / levels.sum(axis=0)
    dark &= np.abs(hues - blur_known(hues, near & ~dark, 4 * _GRAIN)).sum(axis=0) < _MOST_TINT
    rows = np.nonzero(~clear)[0]
    lower = ~clear & (np.arange(len(clear))[:, None] >= rows[int(_LOWER_PART * len(rows))])
    dark &= _spill_levels((~dark & ~lower).astype(np.float32), lower) == 0
    others = np.quantile(depths[clear & ~dark], 0.95)
    return dark & (depths[dark].max(initial=0) > 2 * (_FAINTEST + others))


def _widened(plane: Floats, known: Mask) -> Floats:
    """The greatest known value in the square round each cell."""
    plane = np.pad(np.where(known, plane, -np.inf), _THIN // 2, "edge")
    for _ in "yx":
        plane = np.max([plane[k : len(plane) - _THIN + 1 + k] for k in range(_THIN)], axis=0).T
    return plane


def _spill_levels(heights: Floats, drains: Mask) -> Floats:
    """For each cell, the least height that a path from it to a drain must cross."""
    levels = np.pad(np.where(drains, heights, np.inf), 1, constant_values=np.inf)
    _drain(np.pad(heights, 1, constant_values=np.inf).ravel(), levels.shape[1], levels.ravel())
    return levels[1:-1, 1:-1]


@kernel
def _drain(heights: Floats, width: int, levels: Floats) -> None:
    """Sweep forwards and backwards until no level falls."""
    fell = True
    while fell:
        fell = False
        for way in 1, -1:
            for step in range(width, len(levels) - width):
                at = step if way > 0 else len(levels) - 1 - step
                level = max(heights[at], min(levels[at - way], levels[at - way * width]))
                if level < levels[at]:
                    levels[at], fell = level, True
