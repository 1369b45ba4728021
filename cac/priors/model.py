"""One class's model: the mean and principal modes of its signed distance functions."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Floats, Mask, Points, Size
from cac.errors import CacError
from cac.lazy import once
from cac.priors.fields import GRID, combine
from cac.priors.outline import MaskOutline, diameter, zero_level
from cac.settings.models import MAX_ORDER

Label = str | int

FEW = 5  # fewer shapes than this say nothing of how their class is usually posed or framed
MOST_EXEMPLARS = 12
_LANDMARKS = 48
_BAND = 3.0  # cells from an outline within which a difference counts most


class Frame(NamedTuple):
    """Where a class lay in its training masks, if they shared one size and one pose."""

    width: int
    height: int
    x: float
    y: float
    scale: float

    def pose_in(self, size: Size) -> Floats | None:
        """The same pose in an image of this size, or None if it has another aspect ratio."""
        zoom = size[0] / self.width
        if abs(zoom * self.height - size[1]) > 1 + 0.01 * size[1]:
            return None
        x, y = (self.x + 0.5) * zoom - 0.5, (self.y + 0.5) * zoom - 0.5
        return np.array([1.0, x, y, math.log(self.scale * zoom), 0.0])


class Habits(NamedTuple):
    """How whole shapes of a class differ from a model that has not seen them.

    The defaults are for a class that has no second shape to measure that on.
    """

    error: float = 0.35
    """The median of what validation measures."""
    spread: float = 5.0
    """The paper's limit on Υ to the mean: two standard deviations above its average, in cells."""
    gap: float = 4.0
    """How far, in cells, the projection may stand out of such a shape."""
    hole: float = 4.0
    """How far into the projection a notch or hole of the shape may reach."""


_UNMEASURED = Habits()


@dataclass(frozen=True, eq=False, repr=False)
class ShapeModel:
    """The shapes of one class, on a square grid."""

    label: Label
    field: Floats
    """(GRID, GRID, 1 + order) float32: the mean, then each mode at one standard deviation."""
    count: int = 1
    """How many shapes it was learnt from."""
    explained: tuple[float, ...] = ()
    """The share of their variance that each mode explains."""
    frame: Frame | None = None
    upright: bool = False
    """Whether its training shapes mostly came at one angle."""
    habits: Habits = _UNMEASURED
    exemplars: tuple[tuple[float, ...], ...] = ()
    """The weights of the training shapes that are least like the mean and one another."""

    @property
    def order(self) -> int:
        """The number of modes."""
        return self.field.shape[2] - 1

    def distances(self, weights: ArrayLike = ()) -> Floats:
        """The signed distances of the shape `weights` standard deviations along the first modes."""
        amounts = np.append(1.0, weights).astype(np.float32)
        if len(amounts) > 1 + self.order:
            raise CacError(
                f"The model '{self.label}' has {self.order} modes, but {len(amounts) - 1} weights "
                "were given."
            )
        distances = np.empty((GRID, GRID), np.float32)
        combine(self.field, amounts, distances)
        return distances

    def mask(self, weights: ArrayLike = ()) -> Mask:
        """That shape as a mask."""
        return self.distances(weights) > 0

    def outlines(self, weights: ArrayLike = ()) -> list[Points]:
        """That shape's outlines, largest first."""
        return zero_level(self.distances(weights))

    @once
    def mean(self) -> Floats:
        """The mean signed distance function."""
        return self.distances()

    @once
    def deviations(self) -> Floats:
        """The standard deviation of the signed distance at each cell."""
        return np.linalg.norm(self.field[..., 1:], axis=2)

    @once
    def exemplar_models(self) -> "list[ShapeModel]":
        """Each exemplar as a model with no modes."""
        return [ShapeModel("", self.distances(weights)[..., None]) for weights in self.exemplars]

    @once
    def landmarks(self) -> Points:
        """Even points on the mean's outline."""
        # Unlike shapes can have a mean that is nowhere inside; its ridge then stands for it.
        outline = MaskOutline(self.mean > min(0, self.mean.max() - 1))
        return np.ascontiguousarray(outline.samples(_LANDMARKS)[:, :2])

    @once
    def diameter(self) -> float:
        """The size of the mean, in cells."""
        return diameter(self.landmarks)

    def __repr__(self) -> str:
        return f"ShapeModel({self.label!r}, {self.count} shapes, order {self.order})"


def _far_apart(weights: Floats, spreads: Floats) -> list[int]:
    """The rows that lie farthest from the mean and from those already taken."""
    places = weights * np.sqrt(spreads)
    gaps, taken = np.linalg.norm(places, axis=1), list[int]()
    while len(taken) < MOST_EXEMPLARS and gaps.max() > 0:
        taken.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(places - places[taken[-1]], axis=1))
    return taken


def learn_model(label: Label, shapes: Floats, order: int | None, variance: float) -> ShapeModel:
    """PCA of (n, GRID, GRID) aligned signed distances, to `order` or else to `variance`.

    Cells count by how near the outlines pass, or the modes would be spent on empty space.
    """
    rows = shapes.reshape(len(shapes), -1)
    mean = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
    deviations = rows - mean
    weighted = deviations * np.sqrt(np.exp(np.abs(rows) / -_BAND).mean(axis=0))
    spreads, mixes = np.linalg.eigh((weighted @ weighted.T).astype(np.float64))
    spreads, mixes = spreads[::-1], mixes[:, ::-1]
    real = np.count_nonzero(spreads > max(1e-5 * spreads[0], 1e-3))
    shares = spreads[:real] / spreads[:real].sum()
    if order is None:
        order = min(int(np.searchsorted(np.cumsum(shares), variance)) + 1, MAX_ORDER)
    mixes = mixes[:, : min(order, real)]
    mixes = mixes * np.sign(np.take_along_axis(mixes, np.abs(mixes).argmax(axis=0)[None], 0))
    root = math.sqrt(max(len(rows) - 1, 1))
    modes = (mixes.T / root).astype(np.float32) @ deviations
    field = np.ascontiguousarray(np.vstack([mean, modes]).T).reshape(GRID, GRID, -1)
    shares = shares[: len(modes)]
    exemplars = tuple(map(tuple, (root * mixes[_far_apart(mixes, shares)]).round(3).tolist()))
    return ShapeModel(label, field, len(rows), tuple(shares.tolist()), exemplars=exemplars)
