"""The folder of tables, figures and animations that a comparison of shapes gives."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from cac.arrays import Floats
from cac.files import PathLike
from cac.geometry.contours import centroid
from cac.io.distance_cache import load_distances, save_distances
from cac.io.tables import write_table
from cac.io.tps import write_tps
from cac.outputs.figures.common import save_figure
from cac.outputs.figures.distances import dendrogram, heat_map, shape_map
from cac.outputs.figures.modes import (
    groups_figure,
    mean_figure,
    modes_figure,
    scores_figure,
    write_group_morph,
    write_mode_morph,
)
from cac.settings.shapes import CompareSettings
from cac.shapes.comparison import Comparison
from cac.shapes.distances import REVISION, Progress
from cac.shapes.outlines import Shape
from cac.threads import parallel_map

_NEIGHBOURS = 5
_SIZES = ("area", "perimeter", "length", "width", "hole_area")
_SECONDS_BETWEEN_SAVES = 10


def measure_with_cache(
    comparison: Comparison, cache: PathLike, progress: Progress | None = None
) -> None:
    """Measure only the pairs that `cache` lacks, and keep them there, even if interrupted."""
    settings, keys = comparison.settings, [outline.key for outline in comparison.outlines]
    measure = f"{settings.metric} {REVISION}{' mirror' * settings.mirrors}"
    comparison.pairwise = load_distances(cache, measure, keys)
    last_saved = time.monotonic()

    def keep(done: int, total: int) -> None:
        nonlocal last_saved
        if done == total or time.monotonic() - last_saved >= _SECONDS_BETWEEN_SAVES:
            save_distances(cache, measure, keys, comparison.pairwise)
            last_saved = time.monotonic()
        if progress:
            progress(done, total)

    comparison.measure(keep)


def _rounded(values: Floats) -> list[Any]:
    return (np.round(values, 7) + 0.0).tolist()  # adding zero turns -0.0 into 0.0


def _labelled(names: Sequence[object], table: Floats) -> Iterator[list[object]]:
    rows = (
        row for start in range(0, len(table), 256) for row in _rounded(table[start : start + 256])
    )
    return ([name, *row] for name, row in zip(names, rows, strict=True))


def _write_distances(comparison: Comparison, folder: Path) -> None:
    names, distances = comparison.names, comparison.distances
    write_table(folder / "distances.csv", ["name", *names], _labelled(names, distances))
    nearest = (
        (names[index], rank, names[other], round(float(distances[index, other]), 7))
        for index, others in enumerate(comparison.neighbours(_NEIGHBOURS))
        for rank, other in enumerate(others, 1)
    )
    write_table(folder / "neighbours.csv", ["name", "rank", "neighbour", "distance"], nearest)
    columns = names, (comparison.clusters + 1).tolist(), *map(_rounded, comparison.positions.T)
    header = ["name", "cluster", "map_x", "map_y"]
    write_table(folder / "clusters.csv", header, zip(*columns, strict=True))
    save_figure(heat_map(comparison), folder / "heatmap.png")
    save_figure(dendrogram(comparison), folder / "dendrogram.png")
    save_figure(shape_map(comparison), folder / "map.png")


def _write_points(comparison: Comparison, folder: Path) -> None:
    names, modes = comparison.names, comparison.modes
    both = np.concatenate([modes.points, modes.image_points], axis=2)
    rows = (
        [name, point, *values]
        for name, table in zip(names, both, strict=True)
        for point, *values in _labelled(range(1, len(table) + 1), table)
    )
    write_table(folder / "points.csv", ["name", "point", "x", "y", "image_x", "image_y"], rows)
    in_pixels = modes.points * modes.sizes[:, None, None]
    write_tps(folder / "points.tps", names, in_pixels, comparison.scales)


def _write_modes(comparison: Comparison, folder: Path) -> None:
    modes = comparison.modes
    numbers = range(1, len(modes.mean) + 1)
    write_table(folder / "mean.csv", ["point", "x", "y"], _labelled(numbers, modes.mean))
    save_figure(mean_figure(comparison), folder / "mean.png")
    numbers = range(1, len(modes.directions) + 1)
    spreads = np.column_stack([modes.deviations, modes.shares, modes.shares.cumsum()])
    header = ["mode", "deviation", "share", "cumulative_share"]
    write_table(folder / "modes.csv", header, _labelled(numbers, spreads))
    rows = (
        [name, int(flipped), *values]
        for flipped, (name, *values) in zip(
            modes.flipped,
            _labelled(comparison.names, np.column_stack([modes.sizes, modes.scores])),
            strict=True,
        )
    )
    header = ["name", "flipped", "size", *(f"mode_{number}" for number in numbers)]
    write_table(folder / "scores.csv", header, rows)
    shown = min(comparison.settings.shape_modes, len(numbers))
    save_figure(modes_figure(modes, shown), folder / "modes.png")
    save_figure(scores_figure(comparison), folder / "scores.png")
    parallel_map(lambda k: write_mode_morph(modes, k, folder / f"mode-{k + 1}.gif"), range(shown))
    # An earlier comparison's further morphs would pass for this one's.
    for path in takewhile(Path.is_file, (folder / f"mode-{n}.gif" for n in count(shown + 1))):
        path.unlink()


def measurements(comparison: Comparison, images: Sequence[str] = ()) -> list[dict[str, object]]:
    """The rows of `measurements.csv`. Sizes are in pixels too if any shape has no scale."""
    scales, rows = comparison.scales, []
    for index, (specimen, scale) in enumerate(zip(comparison.outlines, scales, strict=True)):
        name, own = comparison.names[index], specimen.measures
        row: dict[str, object] = {"name": name, "image": images[index] if images else name}
        if any(comparison.labels):
            row["group"] = comparison.labels[index]
        numbers: dict[str, float | None] = {}
        if any(scales):
            for size in _SIZES:
                unit = "mm2" if "area" in size else "mm"
                numbers[f"{size}_{unit}"] = scale and getattr(own.scaled(scale), size)
        if not all(scales):
            numbers |= {f"{size}_px": getattr(own, size) for size in _SIZES}
        x, y = centroid(specimen.points)
        numbers |= (
            own.ratios() | {"x": x, "y": y} | ({"pixels_per_mm": scale} if any(scales) else {})
        )
        row |= {key: value and float(f"{value:.7g}") for key, value in numbers.items()}
        flags = {"ambiguous": comparison.modes.ambiguous, "outlier": comparison.outliers}
        rows.append(row | {column: int(flagged[index]) for column, flagged in flags.items()})
    return rows


def _write_measurements(comparison: Comparison, folder: Path, images: Sequence[str]) -> None:
    rows = measurements(comparison, images)
    write_table(folder / "measurements.csv", list(rows[0]), (row.values() for row in rows))
    by_letter = comparison.fourier.transpose(0, 2, 1)
    header = [f"{letter}{n + 1}" for letter in "ABCD" for n in range(by_letter.shape[2])]
    table = _labelled(comparison.names, by_letter.reshape(len(rows), -1))
    write_table(folder / "fourier.csv", ["name", *header], table)


def _write_groups(comparison: Comparison, folder: Path) -> None:
    if not (groups := comparison.groups):
        return
    points = (
        [name, *row]
        for name, mean in zip(groups.names, groups.means, strict=True)
        for row in _labelled(range(1, len(mean) + 1), mean)
    )
    write_table(folder / "group_means.csv", ["group", "point", "x", "y"], points)
    save_figure(groups_figure(comparison, groups), folder / "groups.png")
    write_group_morph(groups, folder / "groups.gif")
    if not groups.tests:
        return
    tests = (
        [" / ".join(names), *(value and float(f"{value:.5g}") for value in values)]
        for names, *values in groups.tests
    )
    header = ["groups", "distance", "r_squared", "f", "p", "p_adjusted"]
    write_table(folder / "group_tests.csv", header, tests)
    predicted = (groups.names[index] for index in groups.predicted)
    likelihood = groups.probabilities.max(axis=1).round(4).tolist()
    rows = zip(comparison.names, comparison.labels, predicted, likelihood, strict=True)
    write_table(folder / "classification.csv", ["name", "group", "predicted", "probability"], rows)


def write_comparison(
    names: Sequence[str],
    shapes: Iterable[Shape],
    folder: PathLike,
    settings: CompareSettings | None = None,
    *,
    groups: Iterable[object] | None = None,
    scales: Iterable[float | None] | float | None = None,
    images: Sequence[str] = (),
    cache: PathLike | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Write the tables and figures of `cac compare` into `folder`, and return the `Comparison`.

    `images` name each shape's file. With a `cache` file, pairs that an earlier call measured are
    not measured again.

    >>> cac.write_comparison(["apple"], [apple], "measured", scales=4).names
    ['apple']
    """
    chosen = (settings or CompareSettings()).given(CompareSettings)
    comparison = Comparison(names, shapes, groups=groups, scales=scales, **chosen)
    if cache:
        measure_with_cache(comparison, cache, progress)
    comparison.measure(progress)
    _write_points(comparison, Path(folder))
    if len(names) > 1:
        for write in (_write_distances, _write_modes, _write_groups):
            write(comparison, Path(folder))
    _write_measurements(comparison, Path(folder), images)
    return comparison
