"""The heat map, dendrogram and map of a comparison, readable with two shapes or thousands."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator

from cac.arrays import Indices
from cac.imaging.resize import resize
from cac.outputs.figures.common import (
    FAINT,
    add_axes,
    add_key,
    colouring,
    draw_shapes,
    label,
    label_width,
    new_figure,
    page,
    scatter_shapes,
    shape_colours,
    write,
)
from cac.shapes.comparison import Comparison

_MOST_WITH_NUMBERS, _MOST_WITH_NAMES, _MOST_CELLS = 16, 60, 1400
_MOST_DRAWN_SINGLY = 300
_MOST_BRANCHES, _SHAPES_A_BRANCH = 100, 20
_ROW = 0.32


def _measure(comparison: Comparison) -> str:
    settings = comparison.settings
    return f"{'reranked ' * settings.rerank}{settings.metric} distance"


def _write_cells(axes: Axes, comparison: Comparison) -> None:
    ordered = comparison.distances[np.ix_(comparison.order, comparison.order)]
    for (row, column), value in np.ndenumerate(ordered):
        colour = "white" if value <= ordered.max() / 2 else "black"
        write(axes, column, row, f"{value:.2f}", ha="center", color=colour)


def heat_map(comparison: Comparison) -> Figure:
    """The matrix in the tree's order, with silhouettes and their colours along two sides."""
    order, count = comparison.order, len(comparison.names)
    named = count <= _MOST_WITH_NAMES
    side = float(np.clip(0.55 * count, 4.5, 12))
    thumbnails = min(count, _MOST_WITH_NAMES)
    size = min(0.9 * side / thumbnails, 0.45)
    margin = 0.3 + size + (label_width(comparison.names) if named else 0.1)
    left, top = margin, margin + 0.5
    figure = new_figure(max(left + side + 1.2, 7), top + side + 0.3)
    sheet = page(figure, f"{_measure(comparison).capitalize()} between {count:,} shapes")
    axes = add_axes(figure, left, top, side, side)
    cells = comparison.distances[np.ix_(order, order)]
    cells = resize(cells, (min(count, _MOST_CELLS),) * 2)
    scale = Normalize(0, cells.max() or 1)
    image: ScalarMappable
    if count <= _MOST_DRAWN_SINGLY:  # several times as quick as enlarging a picture
        image = axes.pcolormesh(*[np.arange(count)] * 2, cells, cmap="viridis", norm=scale)
        axes.invert_yaxis()
    else:
        image = axes.imshow(cells, "viridis", scale, interpolation="nearest")
    figure.colorbar(image, add_axes(figure, left + side + 0.2, top, 0.18, min(side, 4.5)))
    if count <= _MOST_WITH_NUMBERS:
        _write_cells(axes, comparison)
    colours = shape_colours(comparison)[order]
    for strip, place in (
        (colours[:, None], (left - 0.1, top, 0.07, side)),
        (colours[None], (left, top - 0.1, side, 0.07)),
    ):
        add_axes(figure, *place).imshow(strip, aspect="auto", interpolation="nearest")
    shares = (np.arange(thumbnails) + 0.5) / thumbnails
    shown, edge = order[(shares * count).astype(int)], np.full(thumbnails, -0.15 - size / 2)
    for offsets in ([edge, shares * side], [shares * side, edge]):
        draw_shapes(
            sheet, comparison, shown, np.column_stack(offsets) + np.array([left, top]), size
        )
    for index, along in zip(shown, shares * side, strict=True) if named else ():
        name = label(comparison.names[index])
        write(sheet, left - size - 0.22, top + along, name, ha="right")
        write(sheet, left + along, top - size - 0.22, name, ha="center", va="bottom", rotation=90)
    return add_key(figure, comparison)


def _branches(comparison: Comparison, rows: int) -> tuple[list[Indices], LineCollection]:
    """The members of the tree's top `rows` branches, and the lines that join their rows."""
    count, tree = len(comparison.names), comparison.tree
    members = {leaf: [leaf] for leaf in range(count)}
    for node, (first, second, *_) in enumerate(tree[: count - rows].astype(int), count):
        members[node] = members.pop(first) + members.pop(second)
    place = np.argsort(comparison.order)
    nodes = sorted(members, key=lambda node: place[members[node][0]])
    tips = {node: (0.0, row + 0.5) for row, node in enumerate(nodes)}
    lines = []
    for node, (first, second, height, _) in enumerate(tree[count - rows :], 2 * count - rows):
        a, b = tips[int(first)], tips[int(second)]
        lines.append([a, (height, a[1]), (height, b[1]), b])
        tips[node] = height, (a[1] + b[1]) / 2
    return [np.array(members[node]) for node in nodes], LineCollection(lines, colors=FAINT, lw=1)


def dendrogram(comparison: Comparison) -> Figure:
    """The tree. In a large collection each of its top branches shows a row of its members."""
    count = len(comparison.names)
    rows = min(count, _MOST_BRANCHES)
    branches, lines = _branches(comparison, rows)
    names = [
        label(comparison.names[comparison.typical(members)])
        + (f" and {len(members) - 1:,} more" if len(members) > 1 else "")
        for members in branches
    ]
    across = min(max(map(len, branches)), _SHAPES_A_BRANCH)
    left, top, tree_width = 0.3, 0.95, 5.5
    key = 0.3 + (0.5 + label_width(comparison.groups.names) if comparison.groups else 0)
    shapes_left = left + tree_width + 0.1
    names_left = shapes_left + across * _ROW + 0.1
    figure = new_figure(names_left + key + 0.085 * max(map(len, names)), top + rows * _ROW + 0.3)
    sheet = page(figure, f"Average linkage by {_measure(comparison)}")
    axes = add_axes(figure, left, top, tree_width, rows * _ROW)
    axes.add_collection(lines)
    axes.set(xlim=(1.02 * comparison.tree[-1, 2] or 1, 0), ylim=(rows, 0))
    axes.xaxis.set_major_locator(AutoLocator())
    axes.xaxis.tick_top()
    shown, centres = [], []
    for row, (members, name) in enumerate(zip(branches, names, strict=True)):
        slots, y = min(len(members), across), top + (row + 0.5) * _ROW
        centres += [(shapes_left + (slot + 0.5) * _ROW, y) for slot in range(slots)]
        shown += [members[slot * len(members) // slots] for slot in range(slots)]
        write(sheet, shapes_left + slots * _ROW + 0.1, y, name)
    draw_shapes(sheet, comparison, np.array(shown), np.array(centres), 0.88 * _ROW)
    return add_key(figure, comparison)


def shape_map(comparison: Comparison) -> Figure:
    """The silhouettes, placed so that similar ones lie together."""
    title = f"Map of {_measure(comparison)}, by {comparison.map_method}. {colouring(comparison)}."
    return scatter_shapes(comparison, comparison.positions, title)[0]
