"""The mean shape and the principal modes of aligned outlines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from cac.arrays import Array, Floats, Mask, Points
from cac.errors import CacError
from cac.geometry.complex_plane import as_complex, as_real
from cac.shapes.matching import Described, fitted, matched_points
from cac.shapes.outlines import Shape, as_outlines, from_farthest
from cac.shapes.procrustes import unit_points
from cac.threads import parallel_map

_MATCHING_ROUNDS, _ALIGNING_ROUNDS = 3, 8
# A mode whose deviation is under this, on shapes of size 1, is rounding error.
_NEGLIGIBLE = 1e-7


@dataclass(frozen=True, eq=False, repr=False)
class ShapeModes:
    """n shapes as P corresponding points each, and their K principal modes, largest first."""

    image_points: Points
    """(n, P, 2): the corresponding points, in the pixels of each shape's own image."""
    flipped: Mask
    """(n,): which shapes were mirrored to face the same way as the rest."""
    points: Points
    """(n, P, 2): the same points, centred, scaled to a centroid size of 1 and turned to agree."""
    mean: Points
    """(P, 2)"""
    directions: Floats
    """(K, P, 2): each mode's movement of the points, of length 1."""
    scores: Floats
    """(n, K): `points[i]` is `mean` plus these amounts of the directions."""

    @property
    def sizes(self) -> Floats:
        """(n,): each shape's centroid size in pixels."""
        return np.sqrt(self.image_points.var(axis=1).sum(axis=1) * self.mean.shape[0])

    @property
    def deviations(self) -> Floats:
        """(K,): the standard deviation of each mode's scores."""
        return np.sqrt((self.scores**2).sum(axis=0) / max(len(self.scores) - 1, 1))

    @property
    def shares(self) -> Floats:
        """(K,): each mode's share of the variance."""
        return self.deviations**2 / (self.deviations**2).sum()

    def outline(self, amounts: Sequence[float] = ()) -> Points:
        """The shape that is so many standard deviations along each of the first modes."""
        if len(amounts) > len(self.directions):
            raise CacError(
                f"There are {len(amounts)} amounts, but only {len(self.directions)} modes."
            )
        steps = np.asarray(amounts, float) * self.deviations[: len(amounts)]
        return self.mean + np.einsum("k,kpc->pc", steps, self.directions[: len(amounts)])


def _aligned(plane: Array, upright: Mask) -> Array:
    """Generalised Procrustes analysis, turned to the average direction of the `upright` shapes."""
    mean = plane[0]
    for _ in range(_ALIGNING_ROUNDS):
        turns = np.exp(1j * np.angle([fitted(shape, mean) for shape in plane]))
        mean = (plane * turns[:, None]).mean(axis=0)
    return plane * (turns * np.exp(-1j * np.angle(turns[upright].sum())))[:, None]


def _principal_directions(offsets: Floats) -> tuple[Floats, Floats]:
    with threadpool_limits(1):  # the last bits would otherwise follow the core count
        left, spreads, directions = np.linalg.svd(offsets, full_matrices=False)
    kept = spreads > _NEGLIGIBLE * np.sqrt(len(offsets))
    scores, directions = (left * spreads)[:, kept], directions[kept]
    signs = np.sign(directions[np.arange(len(directions)), abs(directions).argmax(axis=1)])
    return directions * signs[:, None], scores * signs


def shape_modes(
    shapes: Iterable[Shape], count: int = 200, *, mirror: bool | None = None, template: int = 0
) -> ShapeModes:
    """Find `count` corresponding points on every shape, and analyse how they vary.

    Shapes are matched to the one numbered `template`, and then again to their own mean. Unless
    `mirror` says otherwise, only those that clearly face the other way are flipped.
    """
    outlines = as_outlines(shapes)
    if not outlines:
        raise CacError("There are no shapes to summarise. Give at least one.")
    described = parallel_map(lambda each: Described.of(from_farthest(each.points)), outlines)
    reference = described[template]
    for _ in range(_MATCHING_ROUNDS):
        match = partial(matched_points, reference, count=count, mirror=mirror)
        image_points, flipped = map(np.array, zip(*parallel_map(match, described), strict=True))
        plane = as_complex(np.array([unit_points(points) for points in image_points]))
        points = as_real(_aligned(np.where(flipped[:, None], plane.conj(), plane), ~flipped))
        mean = points.mean(axis=0)
        reference = Described.of(mean)
    directions, scores = _principal_directions((points - mean).reshape(len(points), -1))
    return ShapeModes(image_points, flipped, points, mean, directions.reshape(-1, count, 2), scores)
