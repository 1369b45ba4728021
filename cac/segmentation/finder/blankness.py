"""Telling an image that shows something from one that is flat, a smooth gradient or noise."""

import numpy as np

from cac.arrays import Pixels
from cac.imaging.resize import size_of
from cac.segmentation.finder.views import opponent_colours

_LONGEST_SIDE = 176
_FEWEST_CELLS = 16  # a side, to tell noise from an object at all
# Compression smooths noise over a few pixels, most of all its hue. Past that, each scale halves it.
_NOISE_SCALES = np.array([2, 3, 3])
_NOISE_PEAK = 8.0  # mean absolute values, or 6.4 standard deviations
_LEAST_PEAK = np.array([0.8, 2.5, 2.5])  # out of 100; compression is rougher on hue


def is_blank(rgb: Pixels) -> bool:
    """Whether no spot or edge stands out, at any scale, from the image's noise and slope."""
    size = [min(side, _LONGEST_SIDE) for side in size_of(rgb)]
    # Sampling, unlike averaging, leaves the noise as it was.
    x, y = (
        np.arange(cells) * side // cells for cells, side in zip(size, size_of(rgb), strict=True)
    )
    levels = opponent_colours(rgb.take(y, axis=0).take(x, axis=1).transpose(2, 0, 1))
    if min(size) < _FEWEST_CELLS:
        return bool((np.ptp(levels, axis=(1, 2)) < _LEAST_PEAK).all())
    pyramid = [levels]
    while min(pyramid[-1].shape[1:]) >= _FEWEST_CELLS:
        rows = pyramid[-1][:, :-1:2] + pyramid[-1][:, 1::2]
        pyramid.append((rows[..., :-1:2] + rows[..., 1::2]) / 4)
    rise = sum(np.median(np.abs(np.diff(pyramid[-1], axis=axis)), axis=(1, 2)) for axis in (1, 2))
    noise = np.zeros(3)
    for scale, cells in enumerate(pyramid):
        bumps = np.hstack([np.abs(np.diff(cells, 2, axis)).reshape(3, -1) for axis in (1, 2)]) / 2
        noise = np.maximum(bumps.mean(axis=1) * (scale < _NOISE_SCALES), noise / 2)
        slope = rise / 2 ** (len(pyramid) - 1 - scale)
        if (bumps.max(axis=1) > _LEAST_PEAK + _NOISE_PEAK * noise + slope).any():
            return False
    return True
