"""Blank surroundings, of which the transformer takes each square as one token.

That token counts in attention as all its patches would, as in Bolya et al.'s token merging (2023).
The other patches' features then change about as much as a level of noise changes them.
"""

import numpy as np
from PIL import Image

from cac.arrays import Array, Indices, Pixels
from cac.backbone.parameters import PATCH
from cac.imaging.morphology import connected_to, frame_of

# The levels that a square's pixels may span, and its means over half a patch: a white shirt on a
# white wall has edges that are fainter than the noise.
_NOISE, _SHADING = 16, 6
_SIDES = 2, 4  # in patches


def _squares(grid: Array, side: int) -> Array:
    """A view of the whole squares, as (rows, side, columns, side, ...)."""
    rows, columns = len(grid) // side, grid.shape[1] // side
    return grid[: rows * side, : columns * side].reshape(rows, side, columns, side, *grid.shape[2:])


def _spans(picture: Array, side: int) -> Array:
    """For each whole square of a colour picture, the widest range of any channel."""
    squares = _squares(picture, side)
    # NumPy is quick only along long rows, so each axis is taken by itself.
    high, low = (
        extreme(extreme(squares, axis=1).transpose(2, 3, 0, 1).copy(), axis=0)
        for extreme in (np.max, np.min)
    )
    return (high - low).max(axis=0)


def leaders_of(rgb: Pixels) -> Indices:
    """For each patch, in reading order, the patch whose token it takes: mostly itself."""
    shape = len(rgb) // PATCH, rgb.shape[1] // PATCH
    own = np.arange(shape[0] * shape[1]).reshape(shape)
    leaders, halves = own.copy(), np.asarray(Image.fromarray(rgb).reduce(PATCH // 2))
    for side in (side for side in _SIDES if side <= min(shape)):
        blank = (_spans(rgb, side * PATCH) <= _NOISE) & (_spans(halves, side * 2) <= _SHADING)
        # Within an object even a blank patch needs features of its own, to find a partner by.
        blank = connected_to(blank, frame_of(blank.shape))[:, None, :, None]
        middle = np.s_[side // 2 : side // 2 + 1]
        np.copyto(_squares(leaders, side), _squares(own, side)[:, middle, :, middle], where=blank)
    return leaders.ravel()
