"""All that follows from the distances of a named collection: tree, clusters, map and modes."""

from collections.abc import Iterable, Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, squareform
from threadpoolctl import threadpool_limits

from cac.arrays import Floats, Indices, Mask, Points
from cac.errors import CacError
from cac.lazy import once
from cac.settings.match import RotationSettings
from cac.settings.shapes import CompareSettings
from cac.shapes.distances import Progress, fill_distances
from cac.shapes.fourier import fourier_coefficients
from cac.shapes.groups import Groups
from cac.shapes.modes import ShapeModes, shape_modes
from cac.shapes.outlines import Shape, each_of
from cac.shapes.reranking import reranked
from cac.shapes.scaling import classical_scaling, least_stress, silhouette_width
from cac.shapes.specimen import as_specimen
from cac.threads import parallel_ranges

# Two dimensions cannot hold the distances of more shapes than this, only their neighbourhoods.
_MOST_TO_SCALE = 80
_MOST_TO_ORDER = 600
_COUNTS_TRIED = 30
_ROWS_A_TASK = 256
# An outlier's nearest shape is this many times further than is usual, and this far at least.
_OUTLYING, _LEAST_OUTLYING = 3, 0.1


def _for_each(values: Any, count: int, what: str) -> list[Any]:
    listed = [values] * count if values is None or np.isscalar(values) else list(values)
    if len(listed) != count:
        raise CacError(f"There are {len(listed)} {what} for {count} names. Give one for each.")
    return listed


def _is_missing(value: object) -> bool:
    return value is None or value != value or value == ""  # pandas marks a gap with NaN


def _label(group: object) -> str | None:
    return None if _is_missing(group) else str(group)


def _scale(scale: Any) -> float | None:
    if _is_missing(scale):
        return None
    if not isinstance(scale, Real) or not 0 < float(scale) < np.inf:
        raise CacError(f"A scale is pixels to a millimetre, above 0, but one is {scale!r}.")
    return float(scale)


class Comparison:
    """n named shapes and what is known of them. Each part is computed when it is first read.

    `groups` and `scales`, in pixels to a millimetre, have an entry for each shape, or None.

    >>> cac.Comparison(["a", "b", "c"], [apple, pear, apple]).neighbours(1)[0].tolist()
    [2]
    """

    def __init__(
        self,
        names: Sequence[str],
        shapes: Iterable[Shape],
        *,
        groups: Iterable[object] | None = None,
        scales: Iterable[float | None] | float | None = None,
        **settings: Any,
    ) -> None:
        self.settings = CompareSettings.parse(settings)
        self.names = list(names)
        count = len(self.names)
        if not count:
            raise CacError("There are no shapes to measure. Give at least one.")
        if (self.settings.clusters or 0) > count:
            raise CacError(
                f"'clusters' cannot be {self.settings.clusters}: there are only {count} shapes."
            )
        self.labels = [_label(group) for group in _for_each(groups, count, "groups")]
        self.scales = [_scale(scale) for scale in _for_each(scales, count, "scales")]
        convert = partial(as_specimen, compare_by=self.settings.compare_by)
        self.outlines = each_of(shapes, convert, self.names)
        if len(self.outlines) != count:
            raise CacError(f"There are {count} names for {len(self.outlines)} shapes.")
        self.pairwise = np.full((count, count), np.nan)
        """(n, n), before any reranking. NaN marks the pairs that are still to be measured."""

    def measure(self, progress: Progress | None = None) -> None:
        """Complete `pairwise` now."""
        fill_distances(self.pairwise, self.outlines, self.settings, progress)

    @once
    def distances(self) -> Floats:
        """(n, n): as `shape_distances` gives them."""
        self.measure()
        return reranked(self.pairwise) if self.settings.rerank else self.pairwise

    def neighbours(self, count: int) -> Indices:
        """(n, count): each shape's nearest others, nearest first."""
        others = self.distances + np.diag(np.full(len(self.names), np.inf))
        return np.argsort(others, axis=1, kind="stable")[:, : min(count, len(self.names) - 1)]

    def typical(self, members: Indices) -> int:
        """The one of these shapes that is nearest to the rest of them."""
        return int(members[self.distances[np.ix_(members, members)].sum(axis=1).argmin()])

    @once
    def tree(self) -> Floats:
        """The average-linkage tree, in SciPy's form."""
        condensed = squareform(self.distances, checks=False)
        ordered = len(self.names) <= _MOST_TO_ORDER
        return hierarchy.linkage(condensed, "average", optimal_ordering=ordered)

    @once
    def order(self) -> Indices:
        """(n,): the tree's leaves, from first to last."""
        return hierarchy.leaves_list(self.tree)

    def _cut(self, count: int) -> Indices:
        """Each shape's cluster, when the tree's last `count - 1` joins are undone."""
        tree = self.tree.copy()
        tree[:, 2] = np.arange(1, len(tree) + 1)  # so that ties part too
        return hierarchy.fcluster(tree, len(self.names) - count, "distance") - 1

    def _clearest_cut(self) -> Indices:
        count = len(self.names)
        if count < 3 or not self.distances.any():
            return np.zeros(count, int)
        # Pairs of near copies would otherwise win, as clusters of their own.
        most = max(count // 4, min(count // 2, 6), 2)
        tried = np.unique(np.geomspace(2, most, _COUNTS_TRIED).round().astype(int))
        with threadpool_limits(1):
            return max(map(self._cut, tried), key=partial(silhouette_width, self.distances))

    @once
    def clusters(self) -> Indices:
        """(n,): each shape's cluster, numbered from 0 along the tree."""
        labels = (
            self._cut(self.settings.clusters) if self.settings.clusters else self._clearest_cut()
        )
        first_seen = np.unique(labels[self.order], return_index=True)[1]
        return first_seen.argsort().argsort()[labels]

    @property
    def map_method(self) -> str:
        """How `positions` are found."""
        return "multidimensional scaling" if len(self.names) <= _MOST_TO_SCALE else "t-SNE"

    @once
    def positions(self) -> Points:
        """(n, 2): a map on which similar shapes lie close together."""
        distances = self.distances
        with threadpool_limits(1):  # the last bits would otherwise follow the core count
            start = classical_scaling(distances)
            if len(distances) < 3 or not distances.any():
                return start
            if len(distances) <= _MOST_TO_SCALE:
                return least_stress(distances, start)
            from sklearn.manifold import TSNE

            start *= 1e-4 / start.std()
            embedding = TSNE(metric="precomputed", init=start, perplexity=20, max_iter=500)
        with threadpool_limits(1):  # again, for the libraries that came with it
            return embedding.fit_transform(distances).astype(np.float64)

    @once
    def modes(self) -> ShapeModes:
        """The corresponding points, mean shape and principal modes."""
        template = self.typical(np.arange(len(self.names)))
        count, mirror = self.settings.outline_points, self.settings.mirror
        turning = self.settings.given(RotationSettings)
        return shape_modes(self.outlines, count, mirror=mirror, template=template, **turning)

    @once
    def outliers(self) -> Mask:
        """(n,): the shapes that are like no other, as a coin is, or two leaves that touch."""
        scores = self.modes.scores
        if not scores.size:
            return np.zeros(len(scores), bool)

        def nearest(start: int, stop: int) -> Floats:
            return np.partition(cdist(scores[start:stop], scores), 1)[:, 1]

        gaps = np.concatenate(parallel_ranges(nearest, len(scores), _ROWS_A_TASK))
        return np.greater(gaps, max(_OUTLYING * np.median(gaps), _LEAST_OUTLYING))

    @once
    def fourier(self) -> Floats:
        """(n, harmonics, 4): the elliptic Fourier coefficients."""
        return fourier_coefficients(self.outlines, self.modes, self.settings.harmonics)

    @once
    def groups(self) -> Groups | None:
        """The groups' means and statistics, if there are at least two."""
        if len(set(self.labels) - {None}) < 2:
            return None
        return Groups(self.labels, self.modes, self.fourier.reshape(len(self.names), -1))
