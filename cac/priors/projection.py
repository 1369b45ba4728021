"""The projection of an outline onto a model, with the pose estimated along with the modes."""

import cmath
import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Floats, Points
from cac.lazy import once
from cac.priors.fields import (
    ANGLE,
    CENTRE,
    FIRST_MODE,
    FLIP,
    GRID,
    LOG_SCALE,
    mean_along_outline,
    resample,
)
from cac.priors.model import ShapeModel
from cac.priors.outline import MaskOutline, values_at, zero_level
from cac.priors.registration import register

Spot = tuple[float, float]


# Costs, as negative log-probabilities.
_MISSED = 200.0  # for missing all of the outline in the image
_UNSEEN = 50.0  # for making all of it up: less, since an occluder can explain that
_FREE_POSE = 25.0  # for not having the size and angle of the training masks
_TURNED = 3.0
_OVERSIZED = 300.0
_USUAL_GROWTH = 1.25  # how much larger than what shows of it an object may be at no cost


@dataclass(frozen=True)
class Freedom:
    """Which parts of a pose may change."""

    moves: bool = True
    resizes: bool = True
    max_angle: float = math.pi


def image_map(state: Floats) -> Floats:
    """The (2, 3) affine map from a model's grid to the image."""
    flip, x, y, log_scale, angle = state[:FIRST_MODE].tolist()
    return _affine(cmath.exp(complex(log_scale, angle)), flip, (CENTRE, CENTRE), (x, y))


def grid_map(state: Floats) -> Floats:
    """The (2, 3) affine map from the image to a model's grid."""
    flip, x, y, log_scale, angle = state[:FIRST_MODE].tolist()
    turn = cmath.exp(complex(-log_scale, -flip * angle))
    return _affine(turn, flip, (x, y), (CENTRE, CENTRE))


def _affine(turn: complex, flip: float, start: Spot, end: Spot) -> Floats:
    rows = (turn.real * flip, -turn.imag), (turn.imag * flip, turn.real)
    return np.array(
        [(a, b, to - a * start[0] - b * start[1]) for (a, b), to in zip(rows, end, strict=True)]
    )


def mapped(affine: Floats, points: Points) -> Points:
    """`points` under a (2, 3) affine map."""
    return points[:, :1] * affine[:, 0] + points[:, 1:] * affine[:, 1] + affine[:, 2]


def improve(
    model: ShapeModel,
    states: Floats,
    freedom: Freedom,
    samples: Floats,
    outline: MaskOutline,
    reaches: ArrayLike,
    order: int,
) -> tuple[Floats, Floats]:
    """Move each of `states` in place, and return their costs, and their missed and unseen shares.

    A cost is a negative log-probability: of the samples, the modes and the pose.
    """
    order = min(order, model.order)
    stiffness = [0.002 if free else 1e12 for free in (freedom.moves, freedom.resizes)]
    shares = np.empty((len(states), 2))
    register(
        model.field if order else model.mean[..., None],  # which fits in the processor's cache
        model.landmarks,
        samples,
        outline.distances,
        states,
        order,
        np.asarray(reaches, np.float64),
        np.array([*stiffness, 1 / _MISSED]),
        freedom.max_angle if freedom.max_angle < math.pi else math.inf,
        shares,
    )
    costs = _MISSED * shares[:, 0] + _UNSEEN * shares[:, 1]
    costs += 0.5 * np.square(states[:, FIRST_MODE:]).sum(axis=1)
    if freedom.resizes:
        turned = np.log1p(np.square(np.sin(states[:, ANGLE] / 2) / 0.1))
        costs += _FREE_POSE + _TURNED * (turned + (states[:, FLIP] < 0))
        # Any outline fits some stretch of a model that is made large enough.
        growth = states[:, LOG_SCALE] + math.log(
            model.diameter / (_USUAL_GROWTH * outline.diameter)
        )
        costs += _OVERSIZED * np.square(np.maximum(growth, 0))
    return costs, shares


@dataclass(frozen=True, eq=False)
class Projection:
    """The shape of one model that is nearest to an outline."""

    model: ShapeModel
    state: Floats
    freedom: Freedom
    cost: float = 0.0
    missed: float = 0.0
    """The share of the outline that it does not follow."""
    unseen: float = 0.0
    """The share of it that no outline follows."""

    @property
    def scale(self) -> float:
        """Pixels to a cell of the model's grid."""
        return math.exp(self.state[LOG_SCALE])

    @once
    def distances(self) -> Floats:
        """Its signed distances on the model's grid."""
        return self.model.distances(self.state[FIRST_MODE:])

    @once
    def outlines(self) -> list[Points]:
        """Its outlines in the image."""
        rings = zero_level(self.distances) or [self.model.landmarks]
        return [mapped(image_map(self.state), ring) for ring in rings]

    def add_to(self, image: Floats, share: float = 1.0) -> Floats:
        """Add a share of its signed distances to a float32 image, and return that."""
        resample(self.distances, grid_map(self.state), share * self.scale, image)
        return image

    def laid_out(self, distances: Floats, shape: tuple[int, ...]) -> Floats:
        """Any signed distances of its model's grid, in its pose, over an image of this shape."""
        image = np.zeros(shape, np.float32)
        resample(distances, grid_map(self.state), self.scale, image)
        return image

    def dissimilarity(self, outline: MaskOutline) -> float:
        """Υ (equation 2) between it and `outline`: each one's mean distance from the other."""
        there = mean_along_outline(self.distances, image_map(self.state), outline.distances)
        back = mean_along_outline(outline.distances, grid_map(self.state), self.distances)
        return min(there + self.scale * back, GRID * self.scale)

    def spread(self, points: Points, distances: Floats) -> float:
        """The mean square by which the model's mean differs from `distances` at these points."""
        own = self.scale * values_at(self.model.mean, mapped(grid_map(self.state), points))
        return float(np.square(own - distances).sum()) / len(points)

    def without_modes(self) -> Self:
        """The model's mean, in this pose."""
        return replace(self, state=self.state[:FIRST_MODE])

    def refined(self, samples: Floats, outline: MaskOutline, reaches: ArrayLike) -> Self:
        """The projection after more steps, with every mode."""
        states = self.state[None].copy()
        costs, shares = improve(
            self.model, states, self.freedom, samples, outline, reaches, self.model.order
        )
        return replace(
            self, state=states[0], cost=costs[0], missed=shares[0, 0], unseen=shares[0, 1]
        )
