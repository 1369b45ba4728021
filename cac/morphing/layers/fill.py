"""Filling the unknown part of a small image smoothly from the rest."""

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Array, Floats, Mask
from cac.kernels import kernel
from cac.segmentation.finder.filters import blur

_SWEEPS = 4


def blur_known(planes: ArrayLike, known: Mask, reach: float) -> Floats:
    """Float32 (C, H, W) means of the known cells nearby, with weights that fall over `reach`."""
    sums = blur([*(np.asarray(planes) * known), known], reach)
    return sums[:-1] / np.maximum(sums[-1], np.float32(1e-20))


def fill_smoothly(values: Array, known: Array) -> Floats:
    """The float32 (H, W, 4) `values`, nearly harmonic where the weights `known` are zero.

    Known values are averaged down a pyramid, and each level then fills the gaps of the next
    finer one (Gortler et al. 1996). A few relaxation sweeps remove the pyramid's blockiness.
    """
    height, width = known.shape
    filled = np.array(values, np.float32)
    if max(height, width) > 1:
        known = known.astype(np.float32, copy=False)
        coarse = np.zeros(((height + 1) // 2, (width + 1) // 2, 4), np.float32)
        weights = np.zeros(coarse.shape[:2], np.float32)
        _pull(filled, known, coarse, weights)
        _push(fill_smoothly(coarse, weights), known, filled)
    return filled


@kernel
def _pull(values: Floats, known: Floats, coarse: Floats, weights: Floats) -> None:
    for y in range(known.shape[0]):
        for x in range(known.shape[1]):
            if known[y, x] > 0:
                weights[y >> 1, x >> 1] += known[y, x]
                share = known[y, x] / weights[y >> 1, x >> 1]
                for c in range(4):
                    coarse[y >> 1, x >> 1, c] += (
                        values[y, x, c] - coarse[y >> 1, x >> 1, c]
                    ) * share


@kernel
def _push(coarse: Floats, known: Floats, values: Floats) -> None:
    height, width = known.shape
    for sweep in range(1 + _SWEEPS):
        for y in range(height):
            above, below = np.uint64(max(y - 1, 0)), np.uint64(min(y + 1, height - 1))
            for x in range(width):
                if known[y, x] > 0:
                    continue
                left, right = np.uint64(max(x - 1, 0)), np.uint64(min(x + 1, width - 1))
                for c in range(4):
                    if sweep == 0:
                        values[y, x, c] = coarse[y >> 1, x >> 1, c]
                    else:
                        around = values[above, x, c] + values[below, x, c] + values[y, right, c]
                        values[y, x, c] = np.float32(0.25) * (around + values[y, left, c])
