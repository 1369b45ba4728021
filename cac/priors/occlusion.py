"""Telling where the image is to be believed, and where the model."""

import math

import numpy as np

from cac.arrays import Floats, Mask
from cac.geometry.regions import distance_to
from cac.kernels import kernel
from cac.priors.model import Habits
from cac.priors.outline import MaskOutline, values_at

# These are in cells of the model's grid.
_SEAM = 3.5  # how far along the outline a correction carries
_SAME_EDGE = 4.0  # how far a sample may be from the model's outline and still correct it

_FADE = 0.3  # the trust, in samples, at which a correction has faded by half
_CLUTTER = 2.5  # times the depth of a gap: the image is more often right to add than to omit


@kernel
def _spread(samples: Floats, amounts: Floats, trust: Floats, sigma: float, sums: Floats) -> None:
    """Add to `sums` a Gaussian at each sample: its trust times its amount, and its trust."""
    _, height, width = sums.shape
    reach = 3 * sigma
    across = np.empty(width)
    for s in range(len(samples)):
        x, y = samples[s, 0], samples[s, 1]
        left, right = max(int(x - reach), 0), min(int(x + reach) + 1, width)
        for column in range(left, right):
            across[column] = trust[s] * math.exp(-0.5 * ((column - x) / sigma) ** 2)
        for row in range(max(int(y - reach), 0), min(int(y + reach) + 1, height)):
            down = math.exp(-0.5 * ((row - y) / sigma) ** 2)
            for column in range(left, right):
                sums[0, row, column] += down * across[column] * amounts[s]
                sums[1, row, column] += down * across[column]


def meet_outline(prior: Floats, samples: Floats, cell: float) -> Floats:
    """The model's signed distances, bent to the samples so that a completion joins with no step."""
    points, normals = samples[:, :2], samples[:, 2:4] * cell
    errors = values_at(prior, points) - samples[:, 4]
    facing = (values_at(prior, points + normals) - values_at(prior, points - normals)) / (2 * cell)
    trust = np.clip(2 * facing - 0.6, 0, 1) * np.exp(-np.square(errors / (_SAME_EDGE * cell)))
    sums = np.zeros((2, *prior.shape), np.float32)
    _spread(samples, errors, trust, _SEAM * cell, sums)
    return prior - sums[0] / (sums[1] + np.float32(_FADE))


def gap_depths(seen: MaskOutline, prior: Floats) -> tuple[float, float]:
    """How far the part that only the model has gets from the image's part, and into the model."""
    gap = (prior > 0) & ~seen.mask
    return float(-seen.distances[gap].min(initial=0)), float(prior[gap].max(initial=0))


def overruled(seen: MaskOutline, prior: Floats, habits: Habits, cell: float) -> Mask:
    """Where the image is not to be believed: gaps that the model fills, and clutter outside it.

    A disagreement counts only if it gets deeper than whole shapes of the class show, and then all
    of it counts. So the outline keeps the image's detail wherever the object shows.
    """
    wide, deep = habits.gap * cell, habits.hole * cell
    far = _CLUTTER * wide
    missing = (prior > 0) & ~seen.mask
    doubted = np.zeros(prior.shape, bool)
    for core, reach, side in (
        (missing & (seen.distances < -wide), wide + 1, ~seen.mask),
        (missing & (prior > deep), deep + 1, ~seen.mask),
        (seen.mask & (prior < -far), far + 1, prior < 0),
    ):
        if core.any():
            doubted |= side & (distance_to(core) <= reach)
    return doubted
