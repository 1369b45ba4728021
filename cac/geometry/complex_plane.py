"""Points as complex numbers, which multiplication turns and scales."""

import numpy as np

from cac.arrays import Array, Floats, Points


def as_complex(points: Floats) -> Array:
    """Points (..., 2) as x + iy."""
    return points[..., 0] + 1j * points[..., 1]


def as_real(numbers: Array) -> Points:
    """The inverse of `as_complex`."""
    return np.stack([numbers.real, numbers.imag], axis=-1)


def squared_gaps(points: Array, others: Array) -> Array:
    """(N, M) float32: the squared distance from each complex point to each of the others."""
    across, down = (
        np.subtract.outer(part(points).astype(np.float32), part(others).astype(np.float32))
        for part in (np.real, np.imag)
    )
    across *= across
    across += np.square(down, out=down)
    return across


def nearest_gaps(points: Array, others: Array) -> Array:
    """The distance from each complex point to the nearest of the others; infinite if none."""
    return np.sqrt(squared_gaps(points, others).min(axis=1, initial=np.inf), dtype=float)
