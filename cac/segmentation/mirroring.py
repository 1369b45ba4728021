"""An object as a mirror shows it."""

import numpy as np

from cac.arrays import Points
from cac.geometry.cages import contour_of
from cac.segmentation.result import Segmentation


def reflected(points: Points, width: int) -> Points:
    """Points (..., 2) of an image of this width, once left and right have changed places."""
    return points * (-1, 1) + (width - 1, 0)


def mirrored(source: Segmentation) -> Segmentation:
    """The object with left and right exchanged. Each landmark stays on its own part."""
    width = source.mask.shape[1]
    cage = np.roll(reflected(source.cage, width)[::-1], 1, axis=0)  # still clockwise
    window = source.close_window
    return Segmentation(
        source.image[:, ::-1].copy(),
        source.mask[:, ::-1].copy(),
        source.matte[:, ::-1].copy(),
        cage,
        contour_of(cage, source.cage_ratio),
        source.confidence,
        source.cage_ratio,
        close_window=window and (width - window[2], window[1], width - window[0], window[3]),
        landmarks=None if source.landmarks is None else reflected(source.landmarks, width),
    )
