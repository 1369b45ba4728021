"""Refusing a shape that no model explains.

The paper tests Υ to the class's mean alone. That cannot tell an unusual member from a stranger,
so here it is one part of an error whose other parts use the modes.
"""

import math

import numpy as np
from scipy.spatial import ConvexHull

from cac.arrays import Floats
from cac.geometry.contours import edges
from cac.priors.fields import ANGLE, CENTRE, FIRST_MODE, GRID
from cac.priors.model import Habits, ShapeModel, learn_model
from cac.priors.occlusion import gap_depths
from cac.priors.outline import MaskOutline, values_at
from cac.priors.projection import Freedom, Projection

_FOLDS = 5
_TRIALS = 30
_REACHES = (8.0, 6.0, 5.0, 4.0, 3.0, 3.0, 3.0)
_AT_SPREAD = 0.14  # the error of a shape at the paper's limit
_LEAST_SPREAD = 4.5
_PER_CELL = 0.04  # of Υ between the shape and its projection
_MADE_UP = 1.3  # what outline counts for that the projection makes up
_EXCUSED = 0.65, 0.3  # outline that may go unseen, for each share of hidden area and of clutter
_CLUTTER = 0.4  # what outline counts for that belongs to something in front of the object
_DEPTHS = ((1.5, 2.0), (6.5, 8.0))  # the least and the most for the two depths of `Habits`
# An image adds noise and occluders to what training shapes show, so the limit starts above zero.
_LEAST_LIMIT = 0.42
_LIMIT_PER_ERROR = 0.55
# Turned by this or more from an upright class, an error counts for more: by a share for the turn,
# for being a plain stick, and for having little of its outline confirmed.
_TURNED = math.radians(20)
_FOR_TURNING, _FOR_STICKS, _FOR_UNCONFIRMED = 0.15, 12.0, 4.0
_PLAIN = 0.73  # the share of its convex hull that a shape with some limbs fills at most
_STOUT = 0.6  # the width, over its length, of a shape that is no stick
_CONFIRMED = 122.0  # cells of outline


def _from_mean(projection: Projection, whole: MaskOutline) -> float:
    """Υ(φ, μ) in cells."""
    return projection.without_modes().dissimilarity(whole) / projection.scale


def _unexplained(projection: Projection, whole: MaskOutline, seen: MaskOutline) -> float:
    """Υ to the projection, and the outline it misses or makes up, less what occluders excuse."""
    area = float(np.count_nonzero(whole.mask))
    if seen.is_cut_by_frame:
        area = max(area, np.count_nonzero(projection.distances > 0) * projection.scale**2)
    hidden = 1 - np.count_nonzero(whole.mask & seen.mask) / area
    clutter = float(np.mean(values_at(whole.distances, seen.points) < -3 * projection.scale))
    missed = projection.missed - (1 - _CLUTTER) * clutter
    made_up = projection.unseen - _EXCUSED[0] * hidden - _EXCUSED[1] * clutter
    apart = projection.dissimilarity(whole) / projection.scale
    return float(max(missed, 0) + _MADE_UP * max(made_up, 0) + _PER_CELL * apart)


def learn_habits(model: ShapeModel, shapes: Floats) -> Habits:
    """Try aligned training shapes, each under a model that never saw it."""
    if len(shapes) == 1:
        return Habits()
    trials = []
    # Neighbours in a list are often neighbours in a film, so folds are unbroken runs.
    for fold in np.array_split(np.arange(len(shapes)), min(len(shapes), _FOLDS)):
        others = learn_model("", np.delete(shapes, fold, axis=0), model.order, 1.0)
        state = np.append([1.0, CENTRE, CENTRE], np.zeros(FIRST_MODE - 3 + others.order))
        start = Projection(others, state, Freedom())
        for shape in shapes[fold[:: math.ceil(len(shapes) / _TRIALS)]]:
            outline = MaskOutline(shape >= min(0, shape.max()))
            projection = start.refined(outline.samples(128, 1.0), outline, _REACHES)
            depths = gap_depths(outline, projection.add_to(np.zeros_like(shape)))
            unexplained = _unexplained(projection, outline, outline)
            trials.append((unexplained, _from_mean(projection, outline), *depths))
    errors, distances, gaps, holes = np.transpose(trials)
    usual = np.minimum(distances, 2.5 * np.median(distances))  # a broken mask must not widen it
    spread = np.clip(usual.mean() + 2 * usual.std(), _LEAST_SPREAD, GRID)
    error = min(np.median(errors + _AT_SPREAD * distances / spread), 1)
    gap, hole = np.clip(np.quantile([gaps, holes], 0.8, axis=1) * (1.3, 1.6), *_DEPTHS)
    return Habits(float(error), float(spread), float(gap), float(hole))


def _stick_likeness(whole: MaskOutline) -> float:
    """Above 0 for a shape that is both long and nearly convex."""
    cells = np.argwhere(whole.mask)
    solidity = len(cells) / ConvexHull(whole.points, qhull_options="QJ").volume
    across, along = np.linalg.eigvalsh(np.cov(cells.T, bias=True)) + 1 / 12
    slimness = max(1 - math.sqrt(across / along) / _STOUT, 0)
    return float(np.clip(solidity - _PLAIN, 0, 1 - _PLAIN) * slimness)


def _confirmed(projection: Projection, seen: MaskOutline) -> float:
    """How many cells of the projection's outline lie within one of the image's."""
    length = 0.0
    for ring in projection.outlines:
        near = np.abs(values_at(seen.distances, ring)) < projection.scale
        length += np.hypot(*edges(ring).T)[near].sum()
    return length / projection.scale


def _suspicion(projection: Projection, whole: MaskOutline, seen: MaskOutline) -> float:
    """Lying on its side, a pencil looks like a walker. So a turned shape must show more."""
    turned = min(abs(math.remainder(projection.state[ANGLE], math.tau)) / _TURNED, 1)
    unconfirmed = max(1 - _confirmed(projection, seen) / _CONFIRMED, 0)
    doubts = _FOR_TURNING + _FOR_STICKS * _stick_likeness(whole) + _FOR_UNCONFIRMED * unconfirmed
    return float(turned * doubts)


def misfit(projection: Projection, whole: MaskOutline, seen: MaskOutline) -> float:
    """The error of a completed shape, as a share of the most that its class accepts."""
    model = projection.model
    error = _unexplained(projection, whole, seen)
    error += _AT_SPREAD * _from_mean(projection, whole) / model.habits.spread
    if model.upright and projection.freedom.resizes:
        error *= 1 + _suspicion(projection, whole, seen)
    return error / (_LEAST_LIMIT + _LIMIT_PER_ERROR * model.habits.error)
