"""Telling where the image is to be believed, and where the model."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import ndimage
from skimage.draw import line

from cac.arrays import Floats, Indices, Mask
from cac.geometry.regions import distance_to
from cac.kernels import kernel
from cac.priors.model import ShapeModel
from cac.priors.outline import MaskOutline, values_at
from cac.priors.projection import Projection

# These are in cells of the model's grid.
_SEAM = 3.5  # how far along the outline a correction carries
_SAME_EDGE = 4.0  # how far a sample may be from the model's outline and still correct it

_FADE = 0.3  # the trust, in samples, at which a correction has faded by half
_CLUTTER = 2.5  # times the depth of a gap: the image is more often right to add than to omit
_PLAUSIBLE = 2.5  # standard deviations from a class's mean
_WITNESSES = 5  # the classes that may speak for a part which the chosen one leaves out
_FILLED = 0.65
_PIECE = 0.01  # of an object's area: anything smaller is a speck
_DEEP = 1.5  # cells of a bridge's length that one cell of its thickness is worth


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


def _parts_holding(region: Mask, marks: Mask) -> Mask:
    """The connected parts of `region` that hold any of `marks`."""
    return ndimage.binary_propagation(marks & region, mask=region)


def _clutter(stray: Mask, projections: Sequence[Projection]) -> Mask:
    """The parts of `stray` that go where no class does. A limb that one explains is evidence."""
    beyond = stray.copy()
    for projection in projections:
        if beyond.any():
            model = projection.model
            reach = model.mean + np.float32(_PLAUSIBLE) * model.deviations
            beyond &= projection.laid_out(reach, stray.shape) < 0
    return _parts_holding(stray, beyond)


def overruled(
    seen: MaskOutline, prior: Floats, projections: Sequence[Projection], cell: float
) -> Mask:
    """Where the image is not to be believed: gaps that the model fills, and clutter outside it.

    A disagreement counts only if it gets deeper than whole shapes of the class show, and then all
    of it counts. So the outline keeps the image's detail wherever the object shows. The
    projections come likeliest first.
    """
    habits = projections[0].model.habits
    wide, deep = habits.gap * cell, habits.hole * cell
    far = _CLUTTER * wide
    missing = (prior > 0) & ~seen.mask
    doubted = np.zeros(prior.shape, bool)
    for core, reach, side in (
        (missing & (seen.distances < -wide), wide + 1, ~seen.mask),
        (missing & (prior > deep), deep + 1, ~seen.mask),
        (_clutter(seen.mask & (prior < -far), projections[:_WITNESSES]), far + 1, prior < 0),
    ):
        if core.any():
            doubted |= side & (distance_to(core) <= reach)
    return doubted


def _pieces(mask: Mask) -> tuple[Indices, Indices]:
    """A label for each piece, and the labels of those that are no specks, largest first."""
    labels, _ = ndimage.label(mask, np.ones((3, 3)))
    areas = np.bincount(labels[mask], minlength=1)
    ranked = np.argsort(-areas, kind="stable")
    return labels, ranked[areas[ranked] > _PIECE * areas.sum()]


def without_gaps(prior: Floats, seen: MaskOutline, projection: Projection) -> Floats:
    """`prior`, with the class's mean between pieces that show, if it has much less there itself.

    Broken training masks teach a model to leave a gap, and an occluder's edges can pass for one.
    """
    labels, pieces = _pieces(seen.mask)
    if len(pieces) < 2:
        return prior
    core = projection.laid_out(projection.model.mean, labels.shape)
    gaps, count = ndimage.label((core > 0) & ~seen.mask)
    grown = ndimage.maximum_filter(np.where(np.isin(labels, pieces), labels, 0), 3)
    contacts = np.unique((gaps * (labels.max() + 1) + grown)[(gaps > 0) & (grown > 0)])
    joins = np.bincount(contacts // (labels.max() + 1), minlength=count + 1) > 1
    between = joins[gaps]
    if np.count_nonzero(prior[between] > 0) >= _FILLED * np.count_nonzero(between):
        return prior
    return np.where(between, np.maximum(prior, core), prior)


def bridges(whole: Mask, model: ShapeModel) -> Mask:
    """Limbs that join each loose piece of `whole` to the rest, if its class comes in one piece."""
    labels, pieces = _pieces(whole)
    added = np.zeros_like(whole)
    if len(pieces) < 2 or len(_pieces(model.mean > 0)[1]) > 1:
        return added
    depth, away = distance_to(~whole), distance_to(labels == pieces[0])
    body, loose = labels == pieces[0], [labels == piece for piece in pieces[1:]]
    while loose:
        piece = loose.pop(int(np.argmin([away[each].min() for each in loose])))
        # Each end is the deepest cell that faces the other, so that the limb leaves from a stump.
        start = np.unravel_index(np.where(piece, away - _DEEP * depth, np.inf).argmin(), away.shape)
        across = np.hypot(*(np.indices(away.shape) - np.reshape(start, (2, 1, 1))))
        end = np.unravel_index(np.where(body, across - _DEEP * depth, np.inf).argmin(), away.shape)
        axis = np.zeros_like(whole)
        axis[line(*start, *end)] = True
        added |= distance_to(axis) < max(min(depth[start], depth[end]), 1.5)
        body = body | piece
        away = distance_to(body)
    return added & ~whole
