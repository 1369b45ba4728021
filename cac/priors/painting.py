"""Giving the hidden part of an object the look of the rest, so that no occluder is morphed."""

import numpy as np
from scipy import ndimage

from cac.arrays import Mask, Pixels
from cac.geometry.regions import bounding_box, distance_to
from cac.imaging.resize import resize, size_of
from cac.morphing.layers.fill import fill_smoothly
from cac.segmentation.grid import Grid

_CELLS = 512
_RIM = (
    0.012  # as a share of the object's size: pixels this near an edge are mixed with the occluder
)


def paint_hidden(image: Pixels, visible: Mask, hidden: Mask) -> Pixels:
    """A copy of the image in which the colours of `visible` spread smoothly over `hidden`."""
    painted = image.copy()
    grid = Grid.over(bounding_box(visible | hidden, margin=2), _CELLS)
    window = np.atleast_3d(painted)[grid.slices]
    depth = distance_to(grid.touched(~visible))
    rim = min(1 + _RIM * max(grid.size), depth.max() / 2)
    known = depth > rim
    if not known.any():
        return painted
    target = hidden[grid.slices]
    seam = ndimage.maximum_filter(target, 2 * round(rim * grid.cell.max()) + 1)
    target = target | (seam & visible[grid.slices])
    cells = grid.shrink(np.atleast_3d(image))
    for first in range(0, cells.shape[2], 4):
        channels = np.arange(first, first + 4).clip(max=cells.shape[2] - 1)
        filled = fill_smoothly(np.ascontiguousarray(cells[..., channels]), known)
        for index, channel in enumerate(np.unique(channels)):
            plane = resize(np.rint(filled[..., index]).astype(np.uint8), size_of(window))
            window[..., channel][target] = plane[target]
    return painted
