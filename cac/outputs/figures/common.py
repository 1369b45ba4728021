"""What the figures of a comparison share. They never touch pyplot, so they need no display."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from PIL import Image
from scipy.spatial import KDTree

from cac.arrays import Floats, Indices, Pixels, Points
from cac.files import PathLike
from cac.io.stills import write_png
from cac.shapes.comparison import Comparison

DPI = 130
INK, FAINT = "#24303c", "#8a949e"
_LONGEST_LABEL = 28
_MOST_NAMES_ON_A_MAP = 60
_THUMBNAIL_POINTS = 250
_PALETTE = np.vstack([colormaps["tab10"](range(10)), colormaps["tab20b"](range(0, 20, 2))])


def new_figure(width: float, height: float) -> Figure:
    """A white figure, in inches."""
    return Figure((width, height), DPI, facecolor="white")


def add_axes(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Bare axes, placed in inches from the top left corner."""
    across, down = figure.get_size_inches()
    place = left / across, 1 - (top + height) / down, width / across, height / down
    axes = figure.add_axes(place, xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
    axes.tick_params(labelsize=9, colors=INK)
    axes.patch.set_visible(False)
    return axes


def page(figure: Figure, title: str) -> Axes:
    """Axes over the whole figure, in inches with y down, under a title."""
    width, height = figure.get_size_inches()
    axes = add_axes(figure, 0, 0, width, height)
    axes.set(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    write(axes, 0.25, 0.3, title, size=12)
    return axes


def write(axes: Axes, x: float, y: float, text: str, **style: Any) -> None:
    """Draw text as it is: `$` starts no formula."""
    plain = {"size": 9, "color": INK, "va": "center", "parse_math": False, "usetex": False}
    axes.text(x, y, text, fontdict=plain | style)


def label(name: str) -> str:
    """A name on one line, with the middle left out of a long one."""
    name, half = " ".join(name.split()), _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}"


def label_width(names: Sequence[str]) -> float:
    """Inches that hold any of these names."""
    return 0.2 + 0.085 * max(len(label(name)) for name in names)


def palette(numbers: Indices) -> Floats:
    """RGBA for each number, and grey for -1. They repeat, but never between neighbours."""
    return np.where(numbers[:, None] < 0, to_rgba(FAINT), _PALETTE[numbers % len(_PALETTE)])


def shape_colours(comparison: Comparison) -> Floats:
    """(n, 4): the colour of each shape's group, or with no groups of its cluster."""
    return palette(comparison.groups.indices if comparison.groups else comparison.clusters)


def add_key(figure: Figure, comparison: Comparison) -> Figure:
    """Say in the top right corner what the colours stand for."""
    if groups := comparison.groups:
        named = groups.names[: len(_PALETTE)]
        patches = [Patch(color=colour) for colour in palette(np.arange(len(named)))]
        key = figure.legend(patches, [""] * len(named), loc="upper right", fontsize=9)
        for text, name in zip(key.get_texts(), named, strict=True):
            text.set(text=label(name), parse_math=False)
    return figure


def colouring(comparison: Comparison) -> str:
    """What the colours stand for, to go in a title."""
    return f"Colours are {'groups' if comparison.groups else 'clusters'}"


def draw_shapes(
    axes: Axes, comparison: Comparison, indices: Indices, centres: Points, size: float
) -> None:
    """Draw these silhouettes in their colours, each within a square of side `size`."""
    polygons = []
    for index, centre in zip(indices, centres, strict=True):
        points = comparison.outlines[index].points
        points = points[:: max(1, len(points) // _THUMBNAIL_POINTS)]
        low, high = points.min(axis=0), points.max(axis=0)
        polygons.append(centre + (points - (low + high) / 2) * (size / (high - low).max()))
    colours = shape_colours(comparison)[indices]
    drawn = PolyCollection(polygons, facecolors=colours, edgecolors=colours, linewidths=0.3)
    axes.add_collection(drawn, autolim=False)


def _spread(places: Points, gap: float, low: Floats, high: Floats) -> Points:
    """Nudge points until they are about `gap` apart, within a box."""
    places = places + np.random.default_rng(0).normal(0, gap / 100, places.shape)
    for _ in range(300):
        pairs = KDTree(places).query_pairs(0.95 * gap, output_type="ndarray")
        if not len(pairs):
            break
        apart = places[pairs[:, 0]] - places[pairs[:, 1]]
        lengths = np.hypot(*apart.T)[:, None] + 1e-12
        moves = np.zeros_like(places)
        np.add.at(moves, pairs[:, 0], apart * (gap / lengths - 1) / 2)
        np.add.at(moves, pairs[:, 1], -apart * (gap / lengths - 1) / 2)
        moves *= np.minimum(1, gap / 2 / (np.hypot(*moves.T) + 1e-12))[:, None]
        places = (places + moves).clip(low, high)
    return places


def scatter_shapes(comparison: Comparison, positions: Floats, title: str) -> tuple[Figure, Axes]:
    """Every silhouette near its position, with y up. Returns the figure and the data's axes.

    Silhouettes are moved just enough to be seen; in a small collection a dot marks the true place.
    """
    count = len(positions)
    named = count <= _MOST_NAMES_ON_A_MAP
    width = float(np.clip(0.5 * np.sqrt(count), 10, 24))
    gap = min(0.9, 0.5 * width / np.sqrt(count))
    low, high = positions.min(axis=0), positions.max(axis=0)
    scale = (width - 2 * gap) / ((high - low).max() or 1)
    height = max((high - low)[1] * scale + 2 * gap, 0.6 * width)
    figure, corner, room = (
        new_figure(width + 1.3, height + 1.3),
        (1, 0.6),
        np.array([width, height]),
    )
    axes = add_axes(figure, *corner, width, height)
    limits = (low + high) / 2 + np.outer([-0.5, 0.5], room / scale)
    axes.set(xlim=limits[:, 0], ylim=limits[:, 1])
    sheet = page(figure, title)
    true = corner + room / 2 + (positions - (low + high) / 2) * (scale, -scale)
    shown = _spread(true, gap, np.add(corner, gap / 2), corner + room - gap / 2)
    size = gap * (0.62 if named else 0.85)
    draw_shapes(sheet, comparison, np.arange(count), shown, size)
    if named:
        for name, here, there in zip(comparison.names, shown, true, strict=True):
            write(sheet, here[0], here[1] + size / 2 + 0.08, label(name), size=7, ha="center")
            sheet.plot(
                *np.transpose([there, here]), color=INK, lw=0.4, marker=".", markevery=2, ms=3
            )
    return add_key(figure, comparison), axes


def figure_pixels(figure: Figure) -> Pixels:
    """The RGB picture of a figure."""
    canvas = FigureCanvasAgg(figure)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        canvas.draw()
    picture = Image.fromarray(np.asarray(canvas.buffer_rgba()))
    return np.frombuffer(picture.tobytes("raw", "RGB"), np.uint8).reshape(picture.height, -1, 3)


def save_figure(figure: Figure, path: PathLike) -> None:
    """Write a figure as a PNG."""
    write_png(path, figure_pixels(figure))
