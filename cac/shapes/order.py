"""An order of shapes in which each is like the next."""

from collections.abc import Iterable

import numpy as np

from cac.arrays import Floats, Indices
from cac.shapes.distances import shape_distances
from cac.shapes.outlines import Shape

_LONGEST_MOVE = 3
_GAIN = 1e-12


def _reverse_best(tour: Indices, costs: Floats) -> Indices:
    """2-opt: cut after the tour's first stop and wherever else gains most, and rejoin."""
    after = np.roll(tour, -1)
    gains = costs[tour[0], after[0]] + costs[tour, after] - costs[tour[0], tour]
    gains = (gains - costs[after[0], after])[2:]
    if gains.max() <= _GAIN:
        return tour
    cut = int(gains.argmax()) + 3
    return np.concatenate([tour[:1], tour[1:cut][::-1], tour[cut:]])


def _move_best(tour: Indices, costs: Floats) -> Indices:
    """Or-opt: move the first few stops to where they cost least, if that gains."""
    for length in range(1, min(_LONGEST_MOVE, len(tour) - 2) + 1):
        rest = tour[length:]
        freed = costs[rest[-1], tour[0]] + costs[tour[length - 1], rest[0]]
        freed -= costs[rest[-1], rest[0]]
        for run in (tour[:length], tour[:length][::-1]):
            added = costs[rest[:-1], run[0]] + costs[run[-1], rest[1:]] - costs[rest[:-1], rest[1:]]
            if freed - added.min() > _GAIN:
                return np.insert(rest, added.argmin() + 1, run)
    return tour


def shortest_chain(distances: Floats) -> list[int]:
    """A short path through all items. Squared steps count, as one jolt spoils a reel."""
    count = len(distances)
    if count < 3:
        return list(range(count))
    costs = np.pad(distances**2, (0, 1))  # one more stop, next to every other, closes the path
    nearest_first = [int(distances.sum(axis=1).argmax())]
    waiting = np.ones(count, bool)
    for _ in range(count - 1):
        waiting[nearest_first[-1]] = False
        nearest_first.append(int(np.where(waiting, distances[nearest_first[-1]], np.inf).argmin()))
    tour, unchanged = np.array([*nearest_first, count]), 0
    while unchanged <= count:
        better = _move_best(_reverse_best(tour, costs), costs)
        unchanged = unchanged + 1 if better is tour else 0
        tour = np.roll(better, -1)
    chain = np.roll(tour, -int(tour.argmax()))[1:]
    return (chain if chain[0] < chain[-1] else chain[::-1]).tolist()


def similar_order(shapes: Iterable[Shape]) -> list[int]:
    """The indices of the shapes, arranged so that each morph joins similar ones.

    >>> cac.similar_order([apple, pear, apple])[1] != 1
    True
    """
    return shortest_chain(shape_distances(shapes, mirror=False))  # a morph cannot flip a shape
