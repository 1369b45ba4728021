"""The elastic distance: the cheapest order-preserving match of points, over all starts."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from cac.arrays import Floats, Indices, aligned_empty
from cac.correspondence.ordering import accumulate, band_spans
from cac.geometry.contours import arc_lengths
from cac.kernels import kernel
from cac.shapes.heights import SAMPLES, all_views
from cac.shapes.outlines import Outline, standard_pose, standard_side
from cac.threads import parallel_map

# Constants, so that the loops over them unroll into vector instructions.
_HEIGHTS, _POINTS = 16, 64
_BAND = 6
STRETCH_PENALTY = 0.2
# Views join in a mean of this power, so that a bent limb or a crack, which spoils only some of
# them, counts little. The offset keeps one perfect view from hiding all other differences.
_VIEW_POWER, _VIEW_OFFSET = -4, 0.02

_described: WeakKeyDictionary[Outline, dict[bool, tuple[Floats, float]]] = WeakKeyDictionary()
_COLUMNS = np.arange(_POINTS)


@kernel(reorder=True)
def _fill_costs(first: Floats, second: Floats, costs: Floats) -> None:
    """The distance from each point's heights to each other's, with the columns laid out twice."""
    for i in range(np.uint64(_POINTS)):
        for j in range(np.uint64(_POINTS)):
            total = np.float32(0)
            for height in range(np.uint64(_HEIGHTS)):
                gap = first[height, i] - second[height, j]
                total += gap * gap
            costs[i, j] = np.sqrt(total)
        for j in range(np.uint64(_POINTS)):
            costs[i, j + np.uint64(_POINTS)] = costs[i, j]


@kernel
def _fill_distances(
    described: Floats, pairs: Indices, spans: Indices, costs: Floats, totals: Floats, found: Floats
) -> None:
    sides, views = described.shape[1], described.shape[2]
    for pair in range(len(pairs)):
        first, second, powers = described[pairs[pair, 0], 0], described[pairs[pair, 1]], 0.0
        for view in range(views):
            least = np.float32(np.inf)
            for side in range(sides):
                _fill_costs(first[view], second[side, view], costs)
                accumulate(costs, _COLUMNS, spans, np.float32(STRETCH_PENALTY), totals, _POINTS)
                for start in range(_POINTS):
                    least = min(least, totals[_POINTS % 2, _POINTS, start])
            powers += (1 + float(least) / (2 * _POINTS * _VIEW_OFFSET)) ** _VIEW_POWER
        found[pair] = _VIEW_OFFSET * ((powers / views) ** (1 / _VIEW_POWER) - 1)


def _describe(outline: Outline, mirror: bool) -> tuple[Floats, float]:
    """The views and the standard perimeter. They are kept while the outline lives."""
    known = _described.setdefault(outline, {})
    if mirror not in known:
        pose = standard_pose(outline.points)
        pose = standard_side(pose) if mirror else pose
        views = all_views(pose)[..., :: SAMPLES // _POINTS].astype(np.float32)
        known[mirror] = views, round(float(arc_lengths(pose)[-1]), 7)
    return known[mirror]


class Elastic:
    """Measures pairs of these outlines."""

    def __init__(self, outlines: Sequence[Outline], mirror: bool) -> None:
        described = parallel_map(lambda outline: _describe(outline, mirror), outlines)
        views = np.stack([views for views, _ in described])
        sides = np.stack([views, views[..., ::-1, ::-1]][: 1 + mirror], axis=1)
        self._described = aligned_empty(sides.shape)
        self._described[:] = sides
        # A match is not quite the same both ways round, so the shapes themselves pick the way.
        self.rank = [perimeter for _, perimeter in described]

    def __call__(self, pairs: Indices) -> Floats:
        found, spans = np.empty(len(pairs)), band_spans(_POINTS, _POINTS, _BAND)
        scratch = aligned_empty((_POINTS, 2 * _POINTS)), aligned_empty((2, _POINTS + 1, _POINTS))
        _fill_distances(self._described, pairs, spans, *scratch, found)
        return found
