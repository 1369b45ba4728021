"""Distances between shapes, unchanged by position, scale, rotation and start vertex."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np

from cac.arrays import Floats, Indices
from cac.errors import CacError, naming
from cac.settings.shapes import DistanceSettings
from cac.shapes.elastic import Elastic
from cac.shapes.outlines import Outline, Shape, as_outline, as_outlines
from cac.shapes.procrustes import Procrustes
from cac.shapes.reranking import reranked
from cac.shapes.turning import Turning
from cac.threads import parallel_ranges

Progress: TypeAlias = Callable[[int, int], object]

REVISION = 3
"""Raise it with any change to what a metric gives, so that stored distances are not reused."""

_PAIRS_A_TASK = 256
_PAIRS_A_ROUND = 32_768
_SHORTLIST = 150


class _Metric(Protocol):
    rank: list[float]
    """In each pair, the outline of lower rank goes first."""

    def __call__(self, pairs: Indices) -> Floats: ...


_METRICS: dict[str, Callable[[Sequence[Outline], bool], _Metric]] = {
    "elastic": Elastic,
    "turning": Turning,
    "procrustes": Procrustes,
}


def _measurer(
    outlines: Sequence[Outline], settings: DistanceSettings
) -> Callable[[Indices], Floats]:
    """A function of (P, 2) indices whose every bit depends only on the two outlines."""
    metric = _METRICS[settings.metric](outlines, settings.mirrors)
    keys = [(rank, outline.key) for rank, outline in zip(metric.rank, outlines, strict=True)]
    position = {key: place for place, key in enumerate(sorted(keys))}
    places = np.array([position[key] for key in keys])

    def measure(pairs: Indices) -> Floats:
        first, second = places[pairs.T]
        ordered = np.ascontiguousarray(np.where((first > second)[:, None], pairs[:, ::-1], pairs))
        found = parallel_ranges(lambda a, b: metric(ordered[a:b]), len(pairs), _PAIRS_A_TASK)
        return np.where(first == second, 0.0, np.concatenate(found))

    return measure


def fill_distances(
    distances: Floats,
    outlines: Sequence[Outline],
    settings: DistanceSettings,
    progress: Progress | None = None,
) -> None:
    """Measure the pairs that are NaN in a symmetric matrix. `progress` may read it meanwhile."""
    np.fill_diagonal(distances, 0)
    missing = np.flatnonzero(np.tril(np.isnan(distances)))
    if not len(missing):
        return
    measure = _measurer(outlines, settings)
    for start in range(0, len(missing), _PAIRS_A_ROUND):
        rows, columns = np.divmod(missing[start : start + _PAIRS_A_ROUND], len(outlines))
        found = measure(np.column_stack([rows, columns]))
        distances[rows, columns] = distances[columns, rows] = found
        if progress:
            progress(start + len(found), len(missing))


def shape_distances(
    shapes: Iterable[Shape],
    metric: str = "elastic",
    rerank: bool = False,
    *,
    progress: Progress | None = None,
    **settings: Any,
) -> Floats:
    """The (n, n) distances between masks, segmentations, or (N, 2) outlines and cages.

    They have no unit. `progress(done, total)` counts pairs.

    >>> cac.shape_distances([apple, pear.mask, pear.contour]).shape
    (3, 3)
    """
    chosen = DistanceSettings.parse({"metric": metric, "rerank": rerank} | settings)
    outlines = as_outlines(shapes, chosen.compare_by)
    distances = np.full((len(outlines), len(outlines)), np.nan)
    fill_distances(distances, outlines, chosen, progress)
    return reranked(distances) if chosen.rerank else distances


def nearest_shapes(
    query: Shape, shapes: Iterable[Shape], count: int = 5, **settings: Any
) -> tuple[Indices, Floats]:
    """The indices and distances of the `count` shapes most like `query`, nearest first.

    Only the query's own pairs are measured, and with `rerank` those among its 150 nearest. For many
    queries, pass the shapes through `cac.shapes.outlines.as_outlines` once and keep the result.

    >>> cac.nearest_shapes(pear.mask, [apple, pear])[0].tolist()
    [1, 0]
    """
    chosen = DistanceSettings.parse(settings)
    if count < 1:
        raise CacError(f"'count' cannot be {count!r}: ask for at least one shape.")
    with naming("the query"):
        outlines = [as_outline(query, chosen.compare_by)]
    outlines += as_outlines(shapes, chosen.compare_by)
    if len(outlines) == 1:
        raise CacError("There are no shapes to search. Give at least one.")
    others = np.arange(1, len(outlines))
    found = _measurer(outlines, chosen)(np.column_stack([0 * others, others]))
    order = np.argsort(found, kind="stable")
    if not chosen.rerank:
        return order[:count], found[order[:count]]
    shortlist = order[: max(_SHORTLIST, count)]
    among = [outlines[0], *(outlines[index + 1] for index in shortlist)]
    found = shape_distances(among, **chosen.given())[0, 1:]
    order = np.argsort(found, kind="stable")[:count]
    return shortlist[order], found[order]
