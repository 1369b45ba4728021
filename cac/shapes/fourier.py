"""Elliptic Fourier coefficients (Kuhl and Giardina 1982), from pyefd."""

from collections.abc import Sequence

import numpy as np
from pyefd import elliptic_fourier_descriptors

from cac.arrays import Floats, Points
from cac.shapes.modes import ShapeModes
from cac.shapes.outlines import Outline, mirrored
from cac.threads import parallel_map

# The first ellipse can normalise only shapes that are this narrow, with point 1 near one end.
_NARROW, _NEAR_AN_END = 0.85, np.cos(np.radians(50))


def _starts_at_an_end(mean: Points) -> bool:
    _, (along, across), phases = np.linalg.svd(elliptic_fourier_descriptors(mean, 1).reshape(2, 2))
    return bool(across < _NARROW * along and abs(phases[0, 0]) > _NEAR_AN_END)


def _normalised(outline: Outline, first: Points, flipped: bool, harmonics: int) -> Floats:
    polygon = np.roll(outline.points, -np.hypot(*(outline.points - first).T).argmin(), axis=0)
    upwards = polygon if flipped else mirrored(polygon)
    coefficients = elliptic_fourier_descriptors(upwards, harmonics, normalize=True)
    return coefficients * np.sign(coefficients[0, 0])  # pyefd leaves some turned by half a turn


def fourier_coefficients(outlines: Sequence[Outline], modes: ShapeModes, harmonics: int) -> Floats:
    """(n, harmonics, 4): A, B, C and D of each outline, anticlockwise with y up.

    Each is normalised by its own first ellipse, from the end at point 1. That of a round shape
    points anywhere, so round shapes are taken as `modes` aligned them.
    """
    if _starts_at_an_end(modes.mean):
        own = zip(outlines, modes.image_points[:, 0], modes.flipped, strict=True)
        return np.array(parallel_map(lambda each: _normalised(*each, harmonics), own))
    aligned = modes.points * np.sqrt(len(modes.mean))
    return np.array([elliptic_fourier_descriptors(mirrored(each), harmonics) for each in aligned])
