"""Continuing the straight lines of a background behind its object."""

import numpy as np

from cac.arrays import Floats, Mask, Pixels
from cac.geometry.regions import distance_to
from cac.kernels import kernel
from cac.morphing.layers.fill import blur_known, fill_smoothly

_WINDOW = 3.0  # cells over which a line must keep its direction
_NOISE = 30.0  # a squared slope of colour that is no edge
_VAGUE, _CLEAR = 0.35, 0.65  # coherences
_END_CELLS = 8  # averaged along a line, which leaves the line and little of the grain


def line_directions(colours: Pixels, known: Mask) -> Floats:
    """(H, W, 2): the x and y along the lines at each cell, as long as they are clear, 0..1.

    The structure tensor of the known cells is carried smoothly across the rest.
    """
    planes = np.pad(np.moveaxis(colours[..., :3], 2, 0), ((0, 0), (1, 1), (1, 1)), "edge")
    planes = planes.astype(np.float32)
    dx, dy = planes[..., 2:] - planes[..., :-2], planes[:, 2:] - planes[:, :-2]
    # Scharr's weights across each difference keep the directions of thin lines true.
    dx = (3 * (dx[:, 2:] + dx[:, :-2]) + 10 * dx[:, 1:-1]) / 32
    dy = (3 * (dy[..., 2:] + dy[..., :-2]) + 10 * dy[..., 1:-1]) / 32
    xx, yy, xy = (np.einsum("cyx,cyx->yx", *pair) for pair in ((dx, dx), (dy, dy), (dx, dy)))
    tensor = blur_known([yy - xx, -2 * xy, xx + yy, xx], known, _WINDOW)
    tensor = fill_smoothly(np.dstack(list(tensor)), known)
    coherence = np.hypot(tensor[..., 0], tensor[..., 1]) / (tensor[..., 2] + _NOISE)
    clearness = ((coherence - _VAGUE) / (_CLEAR - _VAGUE)).clip(0, 1)
    angle = np.arctan2(tensor[..., 1], tensor[..., 0]) / 2
    return np.dstack([clearness * np.cos(angle), clearness * np.sin(angle)])


def continue_lines(fill: Floats, known: Mask, directions: Floats) -> None:
    """Where lines are clear, fill each unknown cell from the two ends of the line through it.

    `directions` has half as many cells each way.
    """
    _continue(fill, distance_to(known), directions, np.empty(4))


@kernel
def _continue(fill: Floats, depths: Floats, directions: Floats, total: Floats) -> None:
    height, width = depths.shape
    for y in range(height):
        for x in range(width):
            clearness = np.hypot(directions[y // 2, x // 2, 0], directions[y // 2, x // 2, 1])
            if depths[y, x] == 0 or clearness == 0:
                continue
            total[0] = total[1] = total[2] = total[3] = 0
            for way in 1 / clearness, -1 / clearness:
                dx, dy = way * directions[y // 2, x // 2, 0], way * directions[y // 2, x // 2, 1]
                gone, found = 0.0, 0
                while found < _END_CELLS:
                    column, row = round(x + gone * dx), round(y + gone * dy)
                    if not (0 <= column < width and 0 <= row < height):
                        break
                    if depths[row, column] == 0:
                        weight, found = 1 / (gone * gone), found + 1
                        for c in range(3):
                            total[c] += weight * fill[row, column, c]
                        total[3] += weight
                    gone += max(depths[row, column], 1.0)
            if total[3] > 0:
                for c in range(3):
                    fill[y, x, c] += clearness * (total[c] / total[3] - fill[y, x, c])
