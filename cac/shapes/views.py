"""Simpler versions of an outline, in which cracks and thin strands no longer count.

A crack or a strand has little area but much perimeter, so it shifts every later point along the
outline. Both functions take an outline in standard pose, with points that lie close together.
"""

import numpy as np

from cac.arrays import Floats, Mask, Points
from cac.geometry.contours import signed_area
from cac.geometry.gaussian import smoothed
from cac.geometry.regions import distance_to, fill_outlines, trace_outlines

# Radii of the closing and the opening, as shares of the radius of a disc of the same area.
_CRACK, _STRAND = 0.1, 0.08
_CELLS_A_RADIUS = 50.5  # so that neither radius is a distance between cells
_MOST_CELLS_A_UNIT = 200
_STAIR_CELLS = 2
# Keeps the axis of a symmetric shape off the cell centres, where rounding would decide.
_OFF_GRID = (0.31, 0.17)


def _outer(inside_by: Floats) -> Points:
    levels = (inside_by * 127 + 127.5).clip(0, 255).astype(np.uint8)
    return smoothed(trace_outlines(levels)[0], _STAIR_CELLS)


def _raster(polygon: Points) -> tuple[Mask, float]:
    """The filled polygon with room round it, and its disc's radius in cells."""
    radius = np.sqrt(abs(signed_area(polygon)) / np.pi)
    scale = _CELLS_A_RADIUS / max(radius, _CELLS_A_RADIUS / _MOST_CELLS_A_UNIT)
    margin = int(_CRACK * _CELLS_A_RADIUS) + 4
    cells = (polygon - polygon.min(axis=0)) * scale + margin + _OFF_GRID
    mask = fill_outlines([cells], tuple(cells.max(axis=0).astype(int)[::-1] + margin + 2))
    mask[*np.rint(cells).astype(int).T[::-1]] = True  # parts thinner than a cell stay joined
    return mask, radius * scale


def sealed_and_core(polygon: Points) -> tuple[Points, Points]:
    """The outline with its cracks sealed, and that with its strands cut off, in any pose."""
    mask, radius = _raster(polygon)
    crack = _CRACK * radius
    beyond = distance_to(distance_to(mask) > crack) - np.float32(crack)
    depth = distance_to(beyond <= 0)
    strand = min(_STRAND * radius, 0.4 * depth.max())
    within = np.float32(strand + 0.01) - distance_to(depth > strand)
    return _outer(beyond), _outer(within)
