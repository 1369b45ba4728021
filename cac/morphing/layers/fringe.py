"""Taking the old background's colour out of an object's edge."""

from typing import TypeAlias

import numpy as np

from cac.arrays import Floats, Indices, Pixels
from cac.kernels import kernel

_Sums: TypeAlias = tuple[float, float, float, float]  # of weighted red, green and blue, and weights

_SOLID = 250
_STEPS = 4  # of the window round a pixel, each way
_LOOSE = 0.15  # the weight of solid pixels in the window, below which a pixel counts as loose
_MOST_HIDDEN = 0.7  # the share of background that a pixel may hold though the matte shows none
_LEVELS = np.arange(256) / 255
# How much a pixel says of the object's colour, by its core and by its matte, and of the ground's.
_BY_CORE, _BY_MATTE, _BY_GROUND = _LEVELS**8, 0.01 * _LEVELS**4, _LEVELS**16
_NEARNESS = 1 / (1 + ((np.indices((2 * _STEPS + 1,) * 2) - _STEPS) ** 2).sum(axis=0))


def without_fringe(image: Pixels, matte: Pixels, behind: Pixels, rim: int) -> Pixels:
    """The object's own colours, as if it covered each of its pixels.

    `behind` says how much of each pixel is visible background. The `rim` pixels inside the
    matte's edge are cleaned too, as a mask seldom lies exactly on the object's edge.
    """
    core = np.pad(matte, rim, mode="edge")
    for _ in range(2):
        core = np.minimum(np.minimum(core[2 * rim :], core[: -2 * rim]), core[rim:-rim]).T
    edge = np.flatnonzero((matte > 0) & (core < _SOLID))
    cleaned = np.array(image[..., :3], order="C")
    matte, core, behind = (np.array(plane, order="C") for plane in (matte, core, behind))
    _clean(cleaned.copy(), matte, core, behind, edge, rim, np.empty((2, 4)), cleaned)
    return cleaned


@kernel(inline=True)
def _added(total: _Sums, colour: Pixels, weight: float) -> _Sums:
    red, green, blue = weight * colour[0], weight * colour[1], weight * colour[2]
    return total[0] + red, total[1] + green, total[2] + blue, total[3] + weight


@kernel
def _clean(
    image: Pixels,
    matte: Pixels,
    core: Pixels,
    behind: Pixels,
    edge: Indices,
    stride: int,
    sums: Floats,
    cleaned: Pixels,
) -> None:
    height, width = matte.shape
    for index in edge:
        y, x = index // width, index % width
        own, ground, support = (0.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 0.0), 0.0
        for i in range(2 * _STEPS + 1):
            row = np.uint64(min(max(y + (i - _STEPS) * stride, 0), height - 1))
            for j in range(2 * _STEPS + 1):
                column = np.uint64(min(max(x + (j - _STEPS) * stride, 0), width - 1))
                near, colour = _NEARNESS[i, j], image[row, column]
                # A part too thin to have a core falls back on its most solid pixels.
                solid = near * _BY_CORE[core[row, column]]
                own = _added(own, colour, solid + near * _BY_MATTE[matte[row, column]])
                ground = _added(ground, colour, near * _BY_GROUND[behind[row, column]])
                support += solid
        for c in range(4):
            sums[0, c], sums[1, c] = own[c], ground[c]
        if sums[1, 3] == 0.0:
            continue
        # Only the part of the colour that lies towards the background's is removed.
        along, length = 0.0, 30.0
        for c in range(3):
            inner, outer = sums[0, c] / sums[0, 3], sums[1, c] / sums[1, 3]
            sums[1, c] = outer - inner
            along += (image[y, x, c] - inner) * (outer - inner)
            length += (outer - inner) ** 2
        share = min(max(along / length, 0.0), max(1 - matte[y, x] / 255, _MOST_HIDDEN))
        for c in range(3):
            level = image[y, x, c] - share * sums[1, c]
            # A loose strand has no solid colour nearby, so it is unmixed by its matte alone.
            outer = sums[1, c] + sums[0, c] / sums[0, 3]
            unmixed = outer + (image[y, x, c] - outer) * 255 / matte[y, x]
            level += (min(max(unmixed, 0.0), 255.0) - level) * _LOOSE / (_LOOSE + support)
            cleaned[y, x, c] = min(max(level + 0.5, 0.0), 255.0)
