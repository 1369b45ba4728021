"""Drawing smooth lines and dots. Pillow's have hard edges, and hold the GIL."""

import math

import numpy as np

from cac.arrays import Array, Pixels, Points
from cac.kernels import kernel


@kernel
def _draw(points: Points, radius: float, colour: Array, covers: Pixels, picture: Pixels) -> None:
    """`covers` has how much of each pixel is drawn so far, so that joints are no darker."""
    (height, width), reach = covers.shape, radius + 0.5
    for k in range(len(points) - 1):
        x0, y0, x1, y1 = points[k, 0], points[k, 1], points[k + 1, 0], points[k + 1, 1]
        dx, dy = x1 - x0, y1 - y0
        by_length = 1 / (dx * dx + dy * dy + 1e-12)
        left, right = math.ceil(min(x0, x1) - reach), math.ceil(max(x0, x1) + reach)
        top, bottom = math.ceil(min(y0, y1) - reach), math.ceil(max(y0, y1) + reach)
        for y in range(max(top, 0), min(bottom, height)):
            for x in range(max(left, 0), min(right, width)):
                along = min(max(((x - x0) * dx + (y - y0) * dy) * by_length, 0.0), 1.0)
                gap = math.sqrt((x - x0 - along * dx) ** 2 + (y - y0 - along * dy) ** 2)
                cover, before = int(min(reach - gap, 1.0) * colour[3]), covers[y, x]
                if cover > before:
                    share, covers[y, x] = (cover - before) / (255 - before), cover
                    for c in range(3):
                        picture[y, x, c] += share * (colour[c] - picture[y, x, c]) + 0.5


def draw_lines(picture: Pixels, lines: list[Points], colour: tuple[int, ...], width: float) -> None:
    """Draw on RGB pixels, with round ends, in an RGB or RGBA colour. One point makes a dot."""
    covers, rgba = np.zeros(picture.shape[:2], np.uint8), np.array([*colour, 255], float)
    for points in lines:
        _draw(np.vstack([points[:1], points], dtype=float), width / 2, rgba, covers, picture)
