"""From the inks of two objects to the layers that move between them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain

import numpy as np

from cac.morphing.artwork.alignment import SPACING
from cac.morphing.artwork.fill_layers import Colouring, fill_layers
from cac.morphing.artwork.flaws import flaws, tidiest
from cac.morphing.artwork.inks import Inks
from cac.morphing.artwork.layer import Layer, Motion
from cac.morphing.artwork.paths import vertices_of
from cac.morphing.artwork.sheet import Sheet, turn_between
from cac.morphing.artwork.stroke_layers import as_drawing, stroke_ways

_BLOT = 0.6  # as a flaw
# In a series, each object is in two pairs.
_sheet_of, _drawing_of = lru_cache(4)(Sheet), lru_cache(4)(as_drawing)


def plan_morph(a: Inks, b: Inks, may_turn: bool) -> Motion:
    """The morph between two flat objects."""
    sheets = _sheet_of(a), _sheet_of(b)
    first = _drawing_of(sheets[0])
    turn = turn_between(*sheets) if may_turn else 0
    # A turn loses a symmetry that both have. It is worth that only for lines, such as + into ×.
    if _shared_axes(sheets) and not (first and abs(turn) < 1.6):
        turn = 0
    if turn and all(map(_has_room_to_turn, sheets)):
        sheets = sheets[0], Sheet(b, turn)
    else:
        turn = 0
    axes, second = _shared_axes(sheets), first and _drawing_of(sheets[1])
    ways = stroke_ways(first, second, axes) if first and second else iter(())
    if not (first and second and first.has_round_pen and second.has_round_pen):
        ways = chain([(fill_layers([_colouring(sheet) for sheet in sheets], axes), False)], ways)
    layers, _ = tidiest(ways, lambda way: flaws(way[0]) + _BLOT * way[1]) if second else next(ways)
    pivots = np.array([sheet.to_image(sheet.edge.mean(keepdims=True)) for sheet in sheets])
    return Motion([_in_images(layer, sheets) for layer in layers], turn, pivots)


def _shared_axes(sheets: Sequence[Sheet]) -> list[complex]:
    return [axis for axis in sheets[0].axes if axis in sheets[1].axes]


def _has_room_to_turn(sheet: Sheet) -> bool:
    edge, (width, height) = sheet.to_image(sheet.edge), sheet.inks.image_size
    x, y = edge.mean().real, edge.mean().imag
    return bool(np.abs(edge - edge.mean()).max() + 1 < min(x, y, width - 1 - x, height - 1 - y))


def _colouring(sheet: Sheet) -> Colouring:
    inks = sheet.inks
    if inks.paper is None:
        return Colouring(sheet, inks.shares, inks.colours)
    shares = np.vstack([inks.shares, inks.paper[None]])
    return Colouring(sheet, shares, np.vstack([inks.colours, inks.ground[:3]]))


def _in_images(layer: Layer, sheets: Sequence[Sheet]) -> Layer:
    lines = []
    for a, b in layer.lines:
        keep = vertices_of(a, SPACING / 10) | vertices_of(b, SPACING / 10)
        lines.append(np.array([sheets[0].to_image(a[keep]), sheets[1].to_image(b[keep])]))
    scales = [sheet.size * sheet.inks.cell.real * sheet.inks.weight for sheet in sheets]
    widths = None if layer.widths is None else layer.widths * scales
    details = [_in_images(detail, sheets) for detail in layer.details]
    return replace(layer, lines=lines, widths=widths, details=details)
