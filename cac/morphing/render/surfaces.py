"""Giving both sides of a frame the same detail, so that their mixture reads as one surface."""

import math
from typing import NamedTuple

import numpy as np

from cac.arrays import Array
from cac.kernels import kernel
from cac.kernels.fours import load_four
from cac.kernels.lanes import (
    WIDTH,
    Lanes,
    any_lane,
    as_bits,
    clamp,
    largest,
    load,
    repeat,
    store,
    to_float,
    truncate,
    where,
)
from cac.morphing.render.painting import LINE_OF_PAINT, MATTE
from cac.morphing.render.raster import BAND, LINE_OF_MAPS, is_covered
from cac.morphing.render.sampling import bilinear
from cac.morphing.render.textures import Colours, add_scaled, scaled

BASE_STEP, BASE_ZERO = 2.0, 128.0  # a difference of colours d is stored as d / STEP + ZERO
_LINEAR_WITHIN = 1.25  # cells
_SOLID_FROM = 192.0  # of a matte; an edge's colours say too little of the surface


class DetailGuide(NamedTuple):
    """A small picture that lies over both objects, and says whose detail shows where."""

    cells: Array
    """(H, W) int32: three bytes for the second image's blurred colour less the first's, and one
    for the second's share of the detail."""
    to_cells: Array
    """(2, 5) float32: a pixel's x and y in `cells`, from its x and y in each image, and 1."""
    strength: float


PLAIN = DetailGuide(np.zeros((1, 1), np.int32), np.zeros((2, 5), np.float32), 0.0)


@kernel
def share_detail(guide: DetailGuide, maps: Array, indices: Array, a: Array, b: Array) -> None:
    """Replace the detail of two painted objects by the guide's mixture of it."""
    most = repeat(0.0)
    for at in range(MATTE, BAND * LINE_OF_PAINT, LINE_OF_PAINT):
        most = where(load(a, at) > most, load(a, at), most)
    if not any_lane(most > _SOLID_FROM):
        return
    # On a large canvas the guide is nearly linear down a tile, which spares most reads.
    gap, before = _lines_between_reads(guide, maps), (most, most, most, most)
    for knot in range(0, BAND, gap):
        read = _read(guide, maps, knot, indices)
        back = scaled(add_scaled(before, read, repeat(-1.0)), repeat(1 / gap))
        for lines in range(gap if knot else 1):
            guided = add_scaled(read, back, repeat(lines))
            _share_line(guided, guide.strength, a, b, (knot - lines) * LINE_OF_PAINT)
        before = read


@kernel(inline=True)
def _share_line(guided: Colours, strength: float, a: Array, b: Array, at: int) -> None:
    in_a, in_b = load(a, at + MATTE), load(b, at + MATTE)
    weight = (where(in_a < in_b, in_a, in_b) - _SOLID_FROM) * (strength / (255 - _SOLID_FROM))
    weight = where(weight > 0.0, weight, 0.0)
    to_b = guided[3] * weight
    for channel in range(3):
        here = at + channel * WIDTH
        colour_a, colour_b = load(a, here), load(b, here)
        gap = colour_b - colour_a - guided[channel]
        store(a, here, clamp(colour_a + gap * to_b, 0.0, 255.0))
        store(b, here, clamp(colour_b - gap * (weight - to_b), 0.0, 255.0))


@kernel(inline=True)
def _in_cells(guide: DetailGuide, maps: Array, line: int) -> tuple[Lanes, Lanes]:
    (xa, ya, xb, yb), m = load_four(maps, line * LINE_OF_MAPS), guide.to_cells
    return (
        xa * m[0, 0] + ya * m[0, 1] + xb * m[0, 2] + yb * m[0, 3] + m[0, 4],
        xa * m[1, 0] + ya * m[1, 1] + xb * m[1, 2] + yb * m[1, 3] + m[1, 4],
    )


@kernel(inline=True)
def _lines_between_reads(guide: DetailGuide, maps: Array) -> int:
    """A divisor of the 15 steps from a tile's first line to its last."""
    covered = is_covered(maps, 0)
    for line in range(1, BAND):
        covered = covered & is_covered(maps, line)
    if as_bits(covered) != (1 << WIDTH) - 1:
        return 1
    (x0, y0), (x1, y1) = _in_cells(guide, maps, 0), _in_cells(guide, maps, BAND - 1)
    span = math.sqrt(largest((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0))) / _LINEAR_WITHIN
    return 15 if span < 1 else 5 if span < 3 else 3 if span < 5 else 1


@kernel(inline=True)
def _read(guide: DetailGuide, maps: Array, line: int, indices: Array) -> Colours:
    """Along a line, the difference of blurred colours, and the second's share of the detail."""
    (x, y), (height, width) = _in_cells(guide, maps, line), guide.cells.shape
    x, y = clamp(x, 0.0, width - 2.0), clamp(y, 0.0, height - 2.0)
    column, row = truncate(x), truncate(y)
    store(indices, 0, row * width + column)
    across, down = x - to_float(column), y - to_float(row)
    red, green, blue, share = bilinear(guide.cells, indices, 0, across, down, np.float32(BASE_STEP))
    zero = BASE_ZERO * BASE_STEP
    return red - zero, green - zero, blue - zero, share * (1 / (255 * BASE_STEP))
