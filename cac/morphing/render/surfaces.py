"""Giving both sides of a frame the same detail, so that their mixture reads as one surface."""

from typing import NamedTuple

import numpy as np

from cac.arrays import Array
from cac.kernels import kernel
from cac.morphing.render.lanes import (
    WIDTH,
    any_lane,
    clamp,
    load,
    repeat,
    store,
    to_float,
    truncate,
    where,
)
from cac.morphing.render.painting import BLOCK_OF_PAINT, MATTE
from cac.morphing.render.raster import BLOCK_OF_MAPS, map_at
from cac.morphing.render.sampling import add_bilinear

BASE_STEP, BASE_ZERO = 2.0, 128.0  # a difference of colours d is stored as d / STEP + ZERO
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
def share_detail(
    guide: DetailGuide, maps: Array, first: int, count: int, indices: Array, a: Array, b: Array
) -> None:
    """Replace the detail of two painted objects by the guide's mixture of it."""
    cells, m, strength = guide
    height, width = cells.shape
    zero, start = repeat(0.0), int(np.intp(0))  # a literal would compile the callees twice
    for block in range(count):
        at, in_maps = block * BLOCK_OF_PAINT, (first + block) * BLOCK_OF_MAPS
        in_a, in_b = load(a, at + MATTE), load(b, at + MATTE)
        common = where(in_a < in_b, in_a, in_b)
        if not any_lane(common > _SOLID_FROM):
            continue
        (xa, ya), (xb, yb) = map_at(maps, in_maps, start), map_at(maps, in_maps, start + 1)
        x = xa * m[0, 0] + ya * m[0, 1] + xb * m[0, 2] + yb * m[0, 3] + m[0, 4]
        y = xa * m[1, 0] + ya * m[1, 1] + xb * m[1, 2] + yb * m[1, 3] + m[1, 4]
        x, y = clamp(x, 0.0, width - 2.0), clamp(y, 0.0, height - 2.0)
        column, row = truncate(x), truncate(y)
        store(indices, start, row * width + column)
        across, down = x - to_float(column), y - to_float(row)
        read = add_bilinear(
            (zero, zero, zero, zero), cells, indices, start, across, down, zero + 1.0
        )
        weight = clamp((common - _SOLID_FROM) * (1 / (255 - _SOLID_FROM)), 0.0, 1.0) * strength
        to_b = read[3] * (1 / 255) * weight
        for channel in range(3):
            here = at + channel * WIDTH
            colour_a, colour_b = load(a, here), load(b, here)
            gap = colour_b - colour_a - (read[channel] - BASE_ZERO) * BASE_STEP
            store(a, here, clamp(colour_a + gap * to_b, 0.0, 255.0))
            store(b, here, clamp(colour_b - gap * (weight - to_b), 0.0, 255.0))
