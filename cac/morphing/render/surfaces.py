"""Giving both sides of a frame the same detail, so that their mixture reads as one surface."""

from typing import NamedTuple

import numpy as np

from cac.arrays import Array
from cac.kernels import kernel
from cac.morphing.render.lanes import (
    WIDTH,
    Lanes,
    any_lane,
    borrowed,
    clamp,
    lane_numbers,
    load,
    repeat,
    store,
    to_float,
    truncate,
    where,
)
from cac.morphing.render.painting import BLOCK_OF_PAINT, MATTE
from cac.morphing.render.raster import BLOCK_OF_MAPS
from cac.morphing.render.sampling import add_bilinear
from cac.morphing.render.textures import Colours, load_colours, whole_lanes

BASE_STEP, BASE_ZERO = 2.0, 128.0  # a difference of colours d is stored as d / STEP + ZERO
_LINEAR_WITHIN = 2.5  # cells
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


def new_knots(blocks: int) -> Array:
    """Room for the guide's four values and its x and y, at the first pixel of each block."""
    return np.zeros((6, whole_lanes(blocks)), np.float32)


@kernel
def share_detail(
    guide: DetailGuide,
    maps: Array,
    first: int,
    count: int,
    indices: Array,
    knots: Array,
    a: Array,
    b: Array,
) -> None:
    """Replace the detail of two painted objects by the guide's mixture of it."""
    guide, maps, indices, knots, a, b = borrowed((guide, maps, indices, knots, a, b))
    _read_knots(guide, maps, first, count, indices, knots)
    for block in range(count):
        at, knot = block * BLOCK_OF_PAINT, np.uint64(block)
        in_a, in_b = load(a, at + MATTE), load(b, at + MATTE)
        common = where(in_a < in_b, in_a, in_b)
        if not any_lane(common > _SOLID_FROM):
            continue
        # On a large canvas the guide is nearly linear along a block, which spares most reads.
        if block + 1 < count and 0 < _span(knots, knot) < _LINEAR_WITHIN:
            read = _between_knots(knots, knot)
        else:
            x, y = _in_cells(guide, load_colours(maps, (first + block) * BLOCK_OF_MAPS))
            read = _read(guide.cells, x, y, indices)
        solid = clamp((common - _SOLID_FROM) * (1 / (255 - _SOLID_FROM)), 0.0, 1.0)
        weight = solid * guide.strength
        to_b = read[3] * (1 / 255) * weight
        for channel in range(3):
            here = at + channel * WIDTH
            colour_a, colour_b = load(a, here), load(b, here)
            gap = colour_b - colour_a - (read[channel] - BASE_ZERO) * BASE_STEP
            store(a, here, clamp(colour_a + gap * to_b, 0.0, 255.0))
            store(b, here, clamp(colour_b - gap * (weight - to_b), 0.0, 255.0))


@kernel(inline=True)
def _in_cells(guide: DetailGuide, places: Colours) -> tuple[Lanes, Lanes]:
    (xa, ya, xb, yb), m = places, guide.to_cells
    return (
        xa * m[0, 0] + ya * m[0, 1] + xb * m[0, 2] + yb * m[0, 3] + m[0, 4],
        xa * m[1, 0] + ya * m[1, 1] + xb * m[1, 2] + yb * m[1, 3] + m[1, 4],
    )


@kernel(inline=True)
def _read(cells: Array, x: Lanes, y: Lanes, indices: Array) -> Colours:
    height, width = cells.shape
    x, y = clamp(x, 0.0, width - 2.0), clamp(y, 0.0, height - 2.0)
    column, row, zero = truncate(x), truncate(y), repeat(0.0)
    store(indices, 0, row * width + column)
    across, down = x - to_float(column), y - to_float(row)
    start = int(np.intp(0))  # a literal would compile the callee twice
    return add_bilinear((zero, zero, zero, zero), cells, indices, start, across, down, zero + 1.0)


@kernel(inline=True)
def _read_knots(
    guide: DetailGuide, maps: Array, first: int, count: int, indices: Array, knots: Array
) -> None:
    blocks, row = maps.shape[1], knots.shape[1]
    line, column = np.uint64(first // blocks), first % blocks
    for block in range(count):
        for plane in range(4):
            knots[plane, np.uint64(block)] = maps[line, np.uint64(column + block), plane, 0]
    for at in range(0, count, WIDTH):
        in_a = load(knots, at), load(knots, row + at)
        x, y = _in_cells(guide, (*in_a, load(knots, 2 * row + at), load(knots, 3 * row + at)))
        for plane, values in enumerate((*_read(guide.cells, x, y, indices), x, y)):
            store(knots, plane * row + at, values)


@kernel(inline=True)
def _span(knots: Array, knot: np.uint64) -> float:
    """How many cells lie between a knot and the next."""
    following = knot + np.uint64(1)
    return abs(knots[4, following] - knots[4, knot]) + abs(knots[5, following] - knots[5, knot])


@kernel(inline=True)
def _between_knots(knots: Array, knot: np.uint64) -> Colours:
    ways, following = lane_numbers() * (1 / WIDTH), knot + np.uint64(1)
    return (
        ways * (knots[0, following] - knots[0, knot]) + knots[0, knot],
        ways * (knots[1, following] - knots[1, knot]) + knots[1, knot],
        ways * (knots[2, following] - knots[2, knot]) + knots[2, knot],
        ways * (knots[3, following] - knots[3, knot]) + knots[3, knot],
    )
