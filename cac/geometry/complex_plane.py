"""Points as complex numbers, which multiplication turns and scales."""

import numpy as np

from cac.arrays import Array, Floats, Points


def as_complex(points: Floats) -> Array:
    """Points (..., 2) as x + iy."""
    return points[..., 0] + 1j * points[..., 1]


def as_real(numbers: Array) -> Points:
    """The inverse of `as_complex`."""
    return np.stack([numbers.real, numbers.imag], axis=-1)
