"""Painting stored strokes as the scribbles that `segment` takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from cac.arrays import Pixels, Size
from cac.project.edits import Stroke
from cac.segmentation.seeds import Scribbles

_GREEN, _RED = (0, 255, 0, 255), (255, 0, 0, 255)


def _painted(layer: Image.Image, strokes: Sequence[Stroke], green: Any, red: Any) -> Image.Image:
    pen = ImageDraw.Draw(layer)
    for stroke in strokes:
        ink = green if stroke.on_object else red
        pen.line(stroke.points, ink, width=max(1, round(2 * stroke.radius)))
        for point in stroke.points:
            pen.circle(point, stroke.radius, ink)
    return layer


def stroke_masks(strokes: Sequence[Stroke], size: Size) -> Scribbles:
    """The pixels under the object's strokes and the background's. Later strokes lie on top."""
    layer = _painted(Image.new("L", size), strokes, 1, 2)
    x0, y0, x1, y1 = window = layer.getbbox() or (0, 0, 1, 1)
    inks, (green, red) = np.asarray(layer.crop(window)), np.zeros((2, *size[::-1]), bool)
    green[y0:y1, x0:x1], red[y0:y1, x0:x1] = inks == 1, inks == 2
    return green, red


def with_strokes(
    scribbles: Pixels | None, strokes: Sequence[Stroke], size: Size
) -> Pixels | Scribbles | None:
    """An image's own scribbles, if it has any, with these strokes over them."""
    if not strokes:
        return scribbles
    if scribbles is None:
        return stroke_masks(strokes, size)
    return np.array(_painted(Image.fromarray(scribbles).convert("RGBA"), strokes, _GREEN, _RED))
