"""The one closed outline that stands for a whole mask."""

import numpy as np

from cac.arrays import Mask, Pixels, Points
from cac.geometry.contours import resample, signed_area
from cac.geometry.regions import SPECK, bounding_box, fill_outlines, trace_outlines
from cac.imaging.windows import reduced

_CELLS = 256
_MOST_PARTS = 12
_BRIDGE = 0.012  # half a bridge's width, as a share of the mask's longer side


def silhouette(mask: Mask) -> Points:
    """The outer outline, with holes filled, specks left out and separate parts bridged."""
    x0, y0, x1, y1 = bounding_box(mask)
    factor = -(-max(x1 - x0, y1 - y0) // _CELLS)
    levels = _levels(mask[y0:y1, x0:x1], factor)
    outlines = trace_outlines(levels)
    least = SPECK * signed_area(outlines[0])
    parts = [part for part in outlines[: 4 * _MOST_PARTS] if signed_area(part) >= least]
    if len(parts) > 1:
        bridges = _bridges(parts[:_MOST_PARTS], max(_BRIDGE * max(levels.shape), 1))
        levels[fill_outlines(bridges, levels.shape)] = 255
        outlines = trace_outlines(levels)
    return outlines[0] * factor + (factor - 1) / 2 + (x0, y0)


def _levels(mask: Mask, factor: int) -> Pixels:
    """Levels in which a cell with any of the object is inside, so that thin parts hold."""
    coverage = reduced(mask * np.uint8(255), factor)
    return (coverage // 2 + 128) * (coverage > 0)


def _bridges(parts: list[Points], half_width: float) -> list[Points]:
    """Rectangles over the gaps of the parts' minimum spanning tree."""
    joined, *apart = (resample(part, 64) for part in parts)
    bridges = []
    while apart:
        others = np.concatenate(apart)
        gaps = np.hypot(*(others[None] - joined[:, None]).T)
        there, here = np.unravel_index(gaps.argmin(), gaps.shape)
        along = (others[there] - joined[here]) * (half_width / gaps.min())
        across = np.array([-along[1], along[0]])
        start, end = joined[here] - along, others[there] + along
        bridges.append(np.array([start - across, end - across, end + across, start + across]))
        joined = np.concatenate([joined, apart.pop(there // 64)])
    return bridges
