"""Line drawings as layers: strokes, and whatever ink they leave out, which shrinks into them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from cac.arrays import Floats, Mask
from cac.morphing.artwork.alignment import SPACING
from cac.morphing.artwork.centre_lines import Line, centre_lines
from cac.morphing.artwork.cuts import Boundary, parts_of
from cac.morphing.artwork.fill_layers import Colouring, fill_layers
from cac.morphing.artwork.layer import Layer, cover_at, merged
from cac.morphing.artwork.painting import coverage
from cac.morphing.artwork.paths import (
    PointCloud,
    Polyline,
    dense,
    length,
    nearest,
    rings_of,
    shrinking,
    spaced,
)
from cac.morphing.artwork.ribbons import Lettering, ribbon
from cac.morphing.artwork.sheet import Sheet
from cac.morphing.artwork.strokes import MovingStroke, match_strokes, mirror_images

_WIDEST, _LIGHT, _HAIRLINE = 0.24, 0.13, 0.04  # widths, in units of the object's size
_OFFSET = 0.0015  # of the edges of a pen's strokes, on average


class Drawing(NamedTuple):
    """An object that is made of lines."""

    sheet: Sheet
    lines: list[Line]
    fits_pen: bool
    """Whether strokes with round ends stay within its ink."""
    has_round_pen: bool


def as_drawing(sheet: Sheet) -> Drawing | None:
    """The object's centre lines, if strokes along them account for nearly all of it."""
    cover = sheet.cover
    width = 2 * cover.sum() / sum(map(length, rings_of(cover)))
    if width > _WIDEST * sheet.size or (lines := centre_lines(cover)) is None:
        return None
    if len(sheet.inks.colours) > 1 and any(
        np.sort(sheet.along(sheet.inks.shares, sheet.to_units(x.points)).mean(axis=1))[-2] > 0.05
        for x in lines
    ):
        return None
    spans = [length(line.points) + line.radius for line in lines]
    usual = float(np.quantile([x.radius for x in lines], 0.5, weights=spans, method="inverted_cdf"))
    for line in lines:
        line.radius = usual if abs(line.radius - usual) < 0.04 * usual + 0.1 else line.radius
    drawn = np.zeros_like(cover)
    for radius in {line.radius for line in lines}:
        own = [line.points for line in lines if line.radius == radius]
        np.maximum(drawn, coverage(own, 2 * radius, cover.shape), out=drawn)
    missed, spilt = (_stray(side).sum() / cover.sum() for side in (cover - drawn, drawn - cover))
    leeway = 2.5 if width < _LIGHT * sheet.size else 1  # for serifs, and thick and thin strokes
    if missed > 0.15 * leeway or spilt > 0.08 * leeway:
        return None
    # What the pen misses by too little to be drawn as a blot would make the ends jump.
    is_blot = ndimage.maximum_filter(_stray(cover - drawn), 7)
    offset = np.abs(cover - drawn)[~is_blot].sum() / cover.sum() * width / 2
    is_true = offset < max(_OFFSET * sheet.size, 0.3 * sheet.pixel * (1 + sheet.inks.is_jagged))
    fits_pen = bool(is_true and missed < 0.15 and spilt < 0.015)
    is_round = fits_pen and (2 * usual < _HAIRLINE * sheet.size or not _has_corners(cover, usual))
    units = [Line(x.nodes, sheet.to_units(x.points), x.radius / sheet.size) for x in lines]
    return Drawing(sheet, units, fits_pen, is_round)


def _stray(difference: Floats) -> Mask:
    """Where two coverages differ by more than the place of an edge."""
    return ndimage.minimum_filter(difference > 0.5, 2)


def _has_corners(cover: Floats, radius: float) -> bool:
    """Whether the ink has corners too sharp for a round pen."""
    reach, count = max(2, round(0.3 * radius)), 0
    for ring in rings_of(cover):
        z = spaced(ring, 1)[:-1]
        turns = np.angle((np.roll(z, -reach) - z) * (z - np.roll(z, reach)).conj())
        sharp = turns > 2.5 * reach / radius
        count += int(np.count_nonzero(sharp & ~np.roll(sharp, 1)))
    return count >= 2


def stroke_ways(
    a: Drawing, b: Drawing, axes: Sequence[complex]
) -> Iterator[tuple[list[Layer], bool]]:
    """Ways between two drawings, and whether each blots: strokes of a round pen, or ribbons."""
    is_round = a.fits_pen and b.fits_pen and (a.has_round_pen or b.has_round_pen)
    scales = np.array(
        [s.size * s.inks.cell.real / max(s.inks.image_size) for s in (a.sheet, b.sheet)]
    )
    for strokes, blots in match_strokes(a.lines, b.lines, axes, is_round, scales):
        yield _layers(a, b, strokes, axes, is_round), blots


def _layers(
    a: Drawing, b: Drawing, strokes: Sequence[MovingStroke], axes: Sequence[complex], is_round: bool
) -> list[Layer]:
    sheets = a.sheet, b.sheet

    def colours_of(pair: Polyline) -> Floats:
        colours = [
            sheet.inks.colours[sheet.along(sheet.inks.shares, line).sum(axis=1).argmax()]
            for sheet, line in zip(sheets, pair, strict=True)
        ]
        return np.array(colours)

    letterings = [
        Lettering(
            PointCloud(own.sheet.edge),
            PointCloud(np.concatenate([spaced(x.points, SPACING) for x in own.lines])),
        )
        for own in (() if is_round else (a, b))
    ]
    layers, centres = [], []
    for stroke in strokes:
        lines = [stroke.points] if is_round else ribbon(stroke, letterings)
        widths = 2 * np.array(stroke.radii) if is_round else None
        hidden_at = stroke.hidden_at if is_round else None
        for centre, *own in mirror_images([stroke.points, *lines], axes):
            centres.append(dense(centre))
            layers.append(Layer(own, colours_of(centres[-1]), widths, (), hidden_at))
    layers, moving = merged(layers), np.hstack(centres)
    for side, sheet in enumerate(sheets):
        missed = _stray(sheet.cover - cover_at(layers, side, sheet.to_grid, sheet.cover.shape))
        blots = sheet.rings(sheet.cover * ndimage.maximum_filter(missed, 7))
        for part in parts_of([Boundary(ring) for ring in blots], np.zeros(3)):
            at = nearest(np.array([part.outline.centre]), moving[side])[1]
            rings = [shrinking(ring.points, moving[1 - side, at[0]], side) for ring in part.rings]
            layers.append(Layer(rings, colours_of(moving[:, at])))
    papers = [
        Colouring(sheet, ndimage.maximum_filter(paper, 3)[None], sheet.inks.ground[None, :3])
        for sheet in sheets
        for paper in [np.zeros((1, 1)) if sheet.inks.paper is None else sheet.inks.paper]
    ]
    return fill_layers(papers, axes, centres) + merged(layers)
