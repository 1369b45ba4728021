"""Gaussian filters. SciPy's give the same, but take a tenth of a second to import."""

from functools import lru_cache

import numpy as np

from cac.arrays import Array, Floats, Indices
from cac.kernels import kernel

_BLOCK = 2048  # sums, which stay in the first cache


@lru_cache(64)
def bell(deviation: float) -> tuple[Indices, Floats]:
    """The offsets within four deviations, and their weights."""
    reach = int(4 * deviation + 0.5)
    offsets = np.arange(-reach, reach + 1)
    weights = np.exp(-0.5 * (offsets / deviation) ** 2)
    return offsets, weights / weights.sum()


@kernel(reorder=True)
def _correlate(values: Floats, weights: Floats, step: int, sums: Floats) -> None:
    for start in range(0, len(sums), _BLOCK):
        block = sums[start : start + _BLOCK]
        for k in range(len(weights)):
            later, weight = values[start + k * step :], weights[k]
            for i in range(len(block)):
                block[i] += weight * later[i]


def smoothed(values: Array, deviation: float, *, closed: bool = True) -> Floats:
    """(N, K) values along a curve, blurred by a `deviation` that counts points."""
    offsets, weights = bell(deviation)
    places = np.arange(offsets[0], len(values) + offsets[-1])
    longer = values.take(places, axis=0, mode="wrap" if closed else "clip").astype(float)
    sums = np.zeros(values.shape)
    _correlate(longer.ravel(), weights, values[0].size, sums.reshape(-1))
    return sums


def slopes(plane: Floats, deviation: float) -> Floats:
    """The float32 steepness of a smoothed plane, which is mirrored at its edges."""
    offsets, weights = bell(deviation)
    padded = np.pad(plane.astype(np.float32, copy=False), offsets[-1], "symmetric")
    (height, width), stride = plane.shape, padded.shape[1]
    both, squares = np.array([weights, weights * offsets / deviation**2], np.float32), 0
    for down, across in both, both[::-1]:
        rows, cells = np.zeros((2, height + 1, stride), np.float32)
        _correlate(padded.ravel(), down, stride, rows[:-1].ravel())
        _correlate(rows.ravel(), across, 1, cells[:-1].ravel())
        squares += np.square(cells[:-1, :width])
    return np.sqrt(squares)
