"""The mean shape and the principal modes of aligned outlines."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from cac.arrays import Floats, Mask, Points
from cac.errors import CacError
from cac.geometry.complex_plane import as_complex, as_real
from cac.settings.match import RotationSettings
from cac.shapes.matching import Described, Pairing, Way, fitted
from cac.shapes.orientation import choose_ways
from cac.shapes.outlines import Shape, each_of, from_farthest
from cac.shapes.specimen import Specimen, as_specimen
from cac.threads import parallel_map

Found = TypeVar("Found")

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
    ambiguous: Mask
    """(n,): which shapes would fit about as well another way round."""
    points: Points
    """(n, P, 2): the same points, centred, scaled to a centroid size of 1 and turned to agree."""
    mean: Points
    """(P, 2): the mean of those."""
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


def _aligned(ways: Sequence[Way]) -> Points:
    """Generalised Procrustes analysis, turned to the average direction of the unflipped shapes."""
    plane, upright = np.array([way.plane for way in ways]), [not way.flipped for way in ways]
    mean = plane[0]
    for _ in range(_ALIGNING_ROUNDS):
        turns = np.exp(1j * np.angle((plane.conj() * mean).sum(axis=1)))
        mean = (plane * turns[:, None]).mean(axis=0)
    return as_real(plane * (turns * np.exp(-1j * np.angle(turns[upright].sum())))[:, None])


def _principal_directions(offsets: Floats) -> tuple[Floats, Floats]:
    with threadpool_limits(1):  # the last bits would otherwise follow the core count
        left, spreads, directions = np.linalg.svd(offsets, full_matrices=False)
    kept = spreads > _NEGLIGIBLE * np.sqrt(len(offsets))
    scores, directions = (left * spreads)[:, kept], directions[kept]
    signs = np.sign(directions[np.arange(len(directions)), abs(directions).argmax(axis=1)])
    return directions * signs[:, None], scores * signs


def _mean_landmarks(
    specimens: Sequence[Specimen], ways: Sequence[Way], points: Points
) -> Points | None:
    """Where the specimens' landmarks lie on average, among their aligned `points`."""
    carried = []
    for specimen, way, aligned in zip(specimens, ways, as_complex(points), strict=True):
        if specimen.landmarks is not None:
            own = as_complex(way.points)
            marks = (as_complex(specimen.landmarks) - own.mean()) / np.linalg.norm(own - own.mean())
            carried.append((-marks.conj() if way.flipped else marks) * fitted(way.plane, aligned))
    return as_real(np.ma.masked_invalid(carried).mean(axis=0).filled(np.nan)) if carried else None


def _template(specimens: Sequence[Specimen], described: list[Described], index: int) -> Described:
    """The chosen one, or with landmarks the one that has most, started by its first landmark."""
    marks = [each.landmarks for each in specimens]
    if len({len(own) for own in marks if own is not None}) > 1:
        raise CacError("The shapes have different numbers of landmarks. Give each the same ones.")
    counts = [0 if own is None else np.isfinite(own).all(axis=1).sum() for own in marks]
    index = index if counts[index] == max(counts) else int(np.argmax(counts))
    if (own := marks[index]) is None or not counts[index]:
        return described[index]
    polygon, first = specimens[index].points, own[np.isfinite(own).all(axis=1)][0]
    return Described.of(np.roll(polygon, -np.hypot(*(polygon - first).T).argmin(), axis=0), own)


def shape_modes(
    shapes: Iterable[Shape],
    count: int = 200,
    *,
    mirror: bool | None = None,
    template: int = 0,
    **settings: Any,
) -> ShapeModes:
    """The `ShapeModes` of `count` corresponding points on every shape.

    Shapes are matched to the one numbered `template`, and then to their own mean. Unless `mirror`
    is set, only those that clearly face the other way are flipped.

    >>> modes = cac.shape_modes([apple, pear])
    >>> modes.outline([2]).shape
    (200, 2)
    """
    chosen, specimens = RotationSettings.parse(settings), each_of(shapes, as_specimen)
    if not specimens:
        raise CacError("There are no shapes to summarise. Give at least one.")
    described = parallel_map(
        lambda each: Described.of(from_farthest(each.points), each.landmarks), specimens
    )

    def matched(match: Callable[[Pairing, int], Found], reference: Described) -> list[Found]:
        return parallel_map(
            lambda each: match(Pairing.of(reference, each, mirror), count), described
        )

    def mean_of(ways: Sequence[Way]) -> Described:
        points = _aligned(ways)
        return Described.of(points.mean(axis=0), _mean_landmarks(specimens, ways, points))

    upright = chosen.rotation == "upright"
    reference, ambiguous = _template(specimens, described, template), np.zeros(len(specimens), bool)
    for _ in range(_MATCHING_ROUNDS - 1):
        reference = mean_of(
            matched(Pairing.upright_way if upright else Pairing.best_way, reference)
        )
    if upright:
        ways = matched(Pairing.upright_way, reference)
    else:
        rivals, strewn = matched(Pairing.ways, reference), chosen.rotation == "free"
        mean = reference.polygon
        ways, ambiguous = choose_ways(specimens, rivals, mean, chosen.backbone, strewn=strewn)
        if any(way is not own[0] for way, own in zip(ways, rivals, strict=True)):
            ways = _matched_again(ways, described, mean_of(ways))
    points = _aligned(ways)
    mean = points.mean(axis=0)
    directions, scores = _principal_directions((points - mean).reshape(len(points), -1))
    return ShapeModes(
        np.array([way.points for way in ways]),
        np.array([way.flipped for way in ways]),
        ambiguous,
        points,
        mean,
        directions.reshape(-1, count, 2),
        scores,
    )


def _matched_again(ways: list[Way], described: list[Described], mean: Described) -> list[Way]:
    """The same ways round, on a mean that no longer mixes the two ends."""

    def again(index: int) -> Way:
        way = ways[index]
        turn = fitted(way.plane, as_complex(mean.polygon))
        return Pairing(mean, described[index], way.flipped).way(len(way.points), turn / abs(turn))

    return parallel_map(again, range(len(ways)))
