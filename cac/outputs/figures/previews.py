"""Small pictures that show at a glance whether an outline, a match or a morph is right."""

import math
from collections.abc import Sequence
from colorsys import hsv_to_rgb
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from cac.arrays import Pixels, Points
from cac.geometry.contours import arc_lengths, signed_area
from cac.geometry.regions import trace_outlines
from cac.imaging.lines import draw_lines
from cac.imaging.planes import preview_pixels
from cac.imaging.resize import fit_within, resize, size_of
from cac.morphing.layers.image_layers import in_colour
from cac.morphing.morph import Morph
from cac.segmentation.result import Segmentation
from cac.threads import parallel_map

_OUTLINE, _DOUBTFUL, _SHADOW = (0, 230, 118), (255, 145, 0), (0, 0, 0, 150)
_SQUARE = 8
_FINE = 200  # points of a ring, a third of which draw it as well
_SIDE_IN_LINES = 25
_GAP = 4
_MATCH_DOTS = 24
_PREVIEW_SIDE = 360


def on_checks(pixels: Pixels) -> Pixels:
    """RGB, with a chequerboard showing through whatever is transparent."""
    if pixels.shape[2] == 3:
        return pixels
    rows, columns = (np.arange(length) // _SQUARE for length in pixels.shape[:2])
    board = Image.fromarray(np.where((rows[:, None] + columns) % 2, np.uint8(228), np.uint8(250)))
    front, board = Image.fromarray(pixels), board.convert("RGB")
    board.paste(front, mask=front)
    return np.array(board)


def _draw_rings(
    picture: Pixels, rings: list[Points], colour: tuple[int, ...], width: float
) -> None:
    draw_lines(picture, [np.vstack([ring, ring[:1]]) for ring in rings], colour, width)


def _draw_dot(picture: Pixels, point: Points, colour: tuple[int, ...], radius: float) -> None:
    draw_lines(picture, [point[None]], (0, 0, 0), 2 * radius)
    draw_lines(picture, [point[None]], colour, 2 * radius - 2)


def _side_by_side(pictures: Sequence[Pixels]) -> Pixels:
    gap = np.full((len(pictures[0]), _GAP, 3), 255, np.uint8)
    return np.hstack([part for picture in pictures for part in (gap, picture)][1:])


def overlay(segmentation: Segmentation, longest: int = 640) -> Pixels:
    """The photo, dimmed round the object's outline: green, or orange if it is doubtful."""
    size = fit_within(size_of(segmentation.image), longest)
    photo = on_checks(in_colour(preview_pixels(segmentation.image, size)))
    matte = preview_pixels(segmentation.matte, size)
    rings = trace_outlines(matte) if matte.max() >= 128 else []
    areas = np.array([signed_area(ring) for ring in rings] or [1]).clip(0)
    usual = (areas**2).sum() / areas.sum()  # specks count for little
    # Still clear in a thumbnail, unless that would bury the objects.
    width = max(min(math.sqrt(usual) / _SIDE_IN_LINES, max(2, max(size) / 180)), 1)
    picture = photo >> np.dstack([matte < 128] * 3).view(np.uint8)
    rings = [ring[:: 1 + 2 * (len(ring) > _FINE)] for ring in rings]
    _draw_rings(picture, rings, _SHADOW, width + min(width, 2))
    _draw_rings(picture, rings, _DOUBTFUL if segmentation.doubtful else _OUTLINE, width)
    return picture


def landmark_overlay(image: Pixels, points: Points, doubtful: bool, longest: int) -> Pixels:
    """The part of the photo that holds the landmarks: green, or orange if they are doubtful."""
    points, limit = points[np.isfinite(points).all(axis=1)], np.array(size_of(image))
    margin = max(0.08 * np.ptp(points, axis=0).max(), 0.03 * limit.max())
    low = np.clip(points.min(axis=0) - margin, 0, limit - 1).astype(int)
    high = np.clip(points.max(axis=0) + margin, low + 1, limit).astype(int)
    scale = longest / (high - low).max()
    width, height = np.maximum(np.rint((high - low) * scale), 1).astype(int).tolist()
    part = resize(image[low[1] : high[1], low[0] : high[0]], (width, height))
    picture = np.array(on_checks(in_colour(part)))
    for point in (points - low + 0.5) * scale - 0.5:
        _draw_dot(
            picture, point, _DOUBTFUL if doubtful else _OUTLINE, 2.5 if len(points) > 40 else 4
        )
    return picture


def numbered(
    picture: Pixels, outlines: Sequence[Points], numbers: Sequence[str], doubtful: Sequence[bool]
) -> Pixels:
    """An overlay with a number on each of its outlines, and a dot on each one's first point."""
    sizes = [float(np.clip(0.4 * np.ptp(outline, axis=0).min(), 12, 44)) for outline in outlines]
    marks = list(zip(outlines, numbers, doubtful, sizes, strict=True))
    if any(numbers):
        pen = ImageDraw.Draw(written := Image.fromarray(picture))
        for outline, number, in_doubt, size in marks:
            edge: dict[str, Any] = {"stroke_width": max(round(size / 9), 1), "stroke_fill": "black"}
            centre, colour = tuple(outline.mean(axis=0)), _DOUBTFUL if in_doubt else "white"
            pen.text(centre, number, colour, anchor="mm", font_size=size, **edge)
        picture = np.asarray(written)
    picture = picture.copy()
    for outline, _, in_doubt, size in marks:
        _draw_dot(picture, outline[0], _DOUBTFUL if in_doubt else (255, 40, 40), 2 + size / 7)
    return picture


def preview_of(morph: Morph) -> Morph:
    """The morph on the small canvas that both its strip and its match are drawn from."""
    size = fit_within(morph.size, _PREVIEW_SIDE)
    return morph if size == morph.size else morph.resized(size)


def strip(morph: Morph, count: int = 7, longest: int = 240) -> Pixels:
    """`count` evenly spaced frames in a row, each at most `longest` pixels a side."""
    small, size = preview_of(morph), fit_within(morph.size, longest)
    levels = np.linspace(0, 1, count).tolist()
    return _side_by_side(parallel_map(lambda t: on_checks(resize(small.frame(t), size)), levels))


def match_picture(morph: Morph) -> Pixels:
    """Both objects, with dots of one colour on points of their outlines that become each other."""
    small = preview_of(morph)
    ends = small.outlines(0), small.outlines(1)
    along = arc_lengths(ends[0][0])[:-1] + arc_lengths(ends[1][0])[:-1]
    chosen = np.searchsorted(along, np.arange(_MATCH_DOTS) * along[-1] / _MATCH_DOTS)
    pictures = []
    for level, rings in enumerate(ends):
        picture = on_checks(small.frame(level))
        _draw_rings(picture, rings, _SHADOW, 1.5)
        for dot, point in enumerate(rings[0][chosen]):
            colour = tuple(round(255 * part) for part in hsv_to_rgb(dot / _MATCH_DOTS, 0.9, 1))
            _draw_dot(picture, point, colour, 4.5)
        pictures.append(picture)
    return _side_by_side(pictures)
