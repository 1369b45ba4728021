"""Which of the pieces that show belong to one object. An occluder cuts an object into several."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from scipy import ndimage

from cac.arrays import Indices, Mask
from cac.priors.outline import MaskOutline
from cac.priors.projection import Projection

_SPECK = 0.004  # as a share of the first piece's area
_MINOR = 0.15
_WIDEST_GAP = 0.6  # as a share of the diagonal of the pieces so far
_NEIGHBOURS = 3
_WELL_EXPLAINED = 0.15  # a group with no more badness than this above its class's is one object
_RAGGED = 0.2  # more is allowed if one projection covers every large piece
_COVERED, _SHOWING = 0.75, 0.4
# Fewer pieces must be explained much better than all of them, and well.
_CLEARLY_BETTER, _GOOD = 0.6, 0.22

Search = Callable[[MaskOutline], list[Projection]]


class _Pieces:
    def __init__(self, seen: Mask, marked: Mask) -> None:
        self.labels, _ = ndimage.label(seen, np.ones((3, 3)))
        self.areas = self.areas_in(seen)
        pointed = self.areas_in(marked & seen)
        self.first = int((pointed if pointed.any() else self.areas).argmax())
        slices = ndimage.find_objects(self.labels)
        self._boxes = np.array([(0,) * 4] + [(x.start, y.start, x.stop, y.stop) for y, x in slices])

    def areas_in(self, where: Mask) -> Indices:
        return np.bincount(self.labels[where], minlength=self.labels.max() + 1)

    def outline(self, members: list[int]) -> MaskOutline:
        chosen = np.zeros(len(self.areas), bool)
        chosen[members] = True
        return MaskOutline(chosen[self.labels])

    def within_reach(self) -> list[int]:
        """The first piece, then each nearest one, until a gap is too wide for an occluder."""
        members, box = [self.first], self._boxes[self.first]
        waiting = self.areas >= max(_SPECK * self.areas[self.first], 4)
        waiting[self.first] = False
        while waiting.any():
            apart = np.maximum(self._boxes[:, :2] - box[2:], box[:2] - self._boxes[:, 2:])
            gaps = np.where(waiting, np.hypot(*np.maximum(apart, 0).T), np.inf)
            nearest = int(gaps.argmin())
            if gaps[nearest] > _WIDEST_GAP * np.hypot(*(box[2:] - box[:2])):
                break
            members.append(nearest)
            waiting[nearest] = False
            other = self._boxes[nearest]
            box = np.append(np.minimum(box[:2], other[:2]), np.maximum(box[2:], other[2:]))
        return members

    def _large(self, members: list[int]) -> list[int]:
        return [m for m in members[1:] if self.areas[m] >= _MINOR * self.areas[self.first]]

    def _covered(self, projection: Projection) -> Indices:
        inside = projection.laid_out(projection.distances, self.labels.shape)
        return self.areas_in((inside > -2 * projection.scale) & (self.labels > 0))

    def holds_all(self, projection: Projection, members: list[int]) -> bool:
        """Whether it covers every large piece, and these fill a good part of it."""
        area = np.count_nonzero(projection.distances > 0) * projection.scale**2
        covered = self._covered(projection)
        large = [self.first, *self._large(members)]
        return bool(
            (covered[large] >= _COVERED * self.areas[large]).all()
            and covered[members].sum() >= _SHOWING * area
        )

    def smaller_groups(self, members: list[int]) -> Iterator[list[int]]:
        pairs = [[self.first, other] for other in self._large(members)[:_NEIGHBOURS]]
        return (group for group in [[self.first], *pairs] if len(group) < len(members))

    def under(self, projection: Projection, members: list[int]) -> list[int]:
        """The first piece, and those of `members` that lie mostly in the projection."""
        covered = self._covered(projection)
        return [m for m in members if m == self.first or 2 * covered[m] > self.areas[m]]


def _best(projections: list[Projection]) -> Projection:
    return min(projections, key=lambda projection: projection.cost)


def _badness(projections: list[Projection]) -> float:
    best = _best(projections)
    return best.missed + 0.5 * best.unseen


def first_object(seen: Mask, marked: Mask, search: Search) -> tuple[MaskOutline, list[Projection]]:
    """What shows of the object that is marked, or else has the largest piece, and its poses."""
    pieces = _Pieces(seen, marked)

    @cache
    def tried(group: frozenset[int]) -> tuple[MaskOutline, list[Projection]]:
        outline = pieces.outline(list(group))
        return outline, search(outline)

    members = pieces.within_reach()
    outline, projections = tried(frozenset(members))
    whole = _badness(projections)
    excess = whole - _WELL_EXPLAINED - _best(projections).model.habits.error
    if excess <= 0 or (excess <= _RAGGED and pieces.holds_all(_best(projections), members)):
        return outline, projections
    options = {}
    for group in pieces.smaller_groups(members):
        covered = pieces.under(_best(tried(frozenset(group))[1]), members)
        part, found = tried(frozenset(covered))
        badness, usual = _badness(found), _best(found).model.habits.error
        if badness <= min(_CLEARLY_BETTER * whole, _GOOD + usual / 2):
            options[len(part.points) * (1 - 2 * badness)] = part, found
    return options[max(options)] if options else (outline, projections)
