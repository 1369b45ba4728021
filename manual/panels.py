"""Rows of captioned panels, which every figure of the manual is made of."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from cac.arrays import Pixels, Points
from cac.outputs.figures.common import figure_pixels
from manual import DOCS

BLUE, ORANGE, GREEN, GREY = "#2f6fde", "#f08a12", "#1f9d63", "#555555"
_WIDTH, _GAP, _CAPTION, _DPI = 840, 6, 26, 100


def panels(
    *rows: Sequence[str], aspect: float = 1, page: int = _WIDTH
) -> tuple[Figure, list[Axes]]:
    """A figure `page` pixels wide, with a panel under each caption. `aspect` is height/width."""
    columns = max(map(len, rows))
    width = (page - _GAP * (columns - 1)) / columns
    bottoms = np.cumsum([width * aspect + (_CAPTION if any(row) else _GAP) for row in rows])
    height = round(bottoms[-1])
    figure, axes = Figure((page / _DPI, height / _DPI), _DPI), []
    for row, bottom in zip(rows, bottoms, strict=True):
        for column, caption in enumerate(row):
            corner = column * (width + _GAP) / page, 1 - bottom / height
            panel = figure.add_axes((*corner, width / page, width * aspect / height))
            panel.set_title(caption, fontsize=10, color="#222222", loc="left", pad=5)
            panel.set_aspect("equal")
            panel.set_axis_off()
            axes.append(panel)
    return figure, axes


def show(panel: Axes, picture: Pixels) -> None:
    """Fill the panel with a picture, whose pixels become its coordinates."""
    panel.imshow(picture, cmap="gray", vmin=0, vmax=255)
    panel.autoscale(False)


def ring(panel: Axes, points: Points, *marks: str, **style: object) -> None:
    """Draw a closed line."""
    panel.plot(*np.vstack([points, points[:1]]).T, *marks, **style)


def pictures(*rows: Sequence[tuple[str, Pixels]], page: int = _WIDTH) -> Figure:
    """A figure of pictures that have one size, each with its caption."""
    height, width = rows[0][0][1].shape[:2]
    captions = ([caption for caption, _ in row] for row in rows)
    figure, axes = panels(*captions, aspect=height / width, page=page)
    for panel, (_, picture) in zip(axes, (tile for row in rows for tile in row), strict=True):
        show(panel, picture)
    return figure


def as_image(figure: Figure) -> Image.Image:
    """The figure's pixels."""
    return Image.fromarray(figure_pixels(figure))


def save(name: str, image: Image.Image, quality: int = 80, **options: object) -> None:
    """Write one of the manual's pictures."""
    image.save(DOCS / "images" / f"{name}.webp", quality=quality, method=6, **options)
