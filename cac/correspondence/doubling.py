"""Whether two pictures that are meant to be aligned would show their features twice."""

import numpy as np

from cac.arrays import Floats, Mask
from cac.correspondence.interior import middle_level, steps_within
from cac.correspondence.interior_kernels import products
from cac.geometry.regions import distance_to
from cac.segmentation.finder.filters import blur

_SEARCH, _NEAREST_OTHER, _WINDOW = 8, 1.5, 2.0  # pixels of the halved pictures
_CORE = (0.2, 0.6)  # depth inside the outline, over the greatest


def doubling(pictures: Floats, inside: Mask) -> tuple[float, float]:
    """How much better the details of (2, 3, H, W) pictures would agree if they were moved, and how
    well they then would. Both are mean local correlations, so the first is below 0 if all is well.
    """
    level, covered = middle_level(pictures, inside)
    if not covered.any():
        return 0.0, 0.0
    steps = steps_within(_SEARCH)
    lengths = np.hypot(*steps.T)
    strengths = np.sqrt(blur(np.square(level.detail).sum(axis=1), _WINDOW) + 0.02)
    correlations = blur(products(level.detail, steps), _WINDOW)
    correlations /= products(strengths[:, None], steps) + 0.05
    here, elsewhere = correlations[lengths.argmin()], correlations[lengths > _NEAREST_OTHER].max(0)
    depth = distance_to(~covered)
    weights = strengths.prod(axis=0) * np.sqrt(level.prominence.prod(axis=0)).clip(0, 2)
    weights *= np.interp(depth / depth.max(), _CORE, (0, 1))
    gain = np.average(elsewhere - here, weights=weights**2)  # the strongest details show most
    return float(gain), float(np.average(np.maximum(here, elsewhere), weights=weights))
