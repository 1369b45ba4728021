"""Reading a texture between its pixels.

Reads are queued and then served together. That gives the cache time to fetch their pixels, and
lets the processor take their addresses from memory, which is quicker than from a vector.
"""

from typing import NamedTuple

import numpy as np

from cac.arrays import Array, aligned_empty
from cac.kernels import kernel
from cac.morphing.render.lanes import (
    WIDTH,
    Lanes,
    any_lane,
    clamp,
    gather_four,
    gather_two,
    lane_numbers,
    load,
    prefetch,
    repeat,
    store,
    to_float,
    truncate,
)
from cac.morphing.render.textures import (
    Colours,
    add_scaled,
    load_colours,
    scaled,
    store_colours,
    unpack,
)

_ROWS_AHEAD = 4


class Queue(NamedTuple):
    """Room for reads of sixteen points each."""

    indices: Array
    """(N, 16) int32: the flat index of the pixel above and left of each point."""
    shares: Array
    """(N, 3, 16) float32: the way on from that pixel in x and in y, and the read's weight."""
    targets: Array
    """(N,) int64: the flat index of the colours to which the read is added."""


def new_queue(length: int) -> Queue:
    """Room for `length` reads."""
    return Queue(
        aligned_empty((length, WIDTH), np.int32),
        aligned_empty((length, 3, WIDTH)),
        np.empty(length, np.int64),
    )


@kernel(inline=True)
def enqueue(
    queue: Queue, slot: int, pixels: Array, x: Lanes, y: Lanes, weight: float, target: int
) -> None:
    """Note a read of points in the texture's own coordinates."""
    height, width = pixels.shape
    x, y = clamp(x, 1.0, width - 3.0), clamp(y, 1.0, height - 3.0)
    column, row = truncate(x), truncate(y)
    store(queue.indices, slot * WIDTH, row * width + column)
    store(queue.shares, slot * 3 * WIDTH, x - to_float(column))
    store(queue.shares, (slot * 3 + 1) * WIDTH, y - to_float(row))
    store(queue.shares, (slot * 3 + 2) * WIDTH, repeat(weight))
    queue.targets[np.uint64(slot)] = target


@kernel(inline=True)
def _cubic_weights(way: Lanes, sharpness: float) -> Colours:
    """From bilinear weights at sharpness 0 to Catmull and Rom's at 1."""
    rest = 1.0 - way
    bulge = way * rest * (0.5 * sharpness)
    lean = 3.0 * way
    return (
        (way - 1.0) * bulge,
        rest + (2.0 - lean) * bulge,
        way + (lean - 1.0) * bulge,
        (0.0 - way) * bulge,
    )


@kernel(inline=True)
def _weigh_four(run: Colours, weights: Colours) -> Colours:
    total = add_scaled(scaled(unpack(run[0]), weights[0]), unpack(run[1]), weights[1])
    return add_scaled(add_scaled(total, unpack(run[2]), weights[2]), unpack(run[3]), weights[3])


@kernel(inline=True)
def add_bilinear(
    total: Colours,
    pixels: Array,
    indices: Array,
    at: int,
    across: Lanes,
    down: Lanes,
    weight: Lanes,
) -> Colours:
    """`total`, plus a weighted read on from the 16 pixels that `indices` has at `at`."""
    above = gather_two(pixels, 0, indices, at)
    below = gather_two(pixels, pixels.shape[1], indices, at)
    lower = weight * down
    upper = weight - lower
    total = add_scaled(total, unpack(above[0]), upper - upper * across)
    total = add_scaled(total, unpack(above[1]), upper * across)
    total = add_scaled(total, unpack(below[0]), lower - lower * across)
    return add_scaled(total, unpack(below[1]), lower * across)


@kernel
def serve(queue: Queue, count: int, pixels: Array, sharpness: float, colours: Array) -> None:
    """Add the first `count` reads to `colours`: bilinear at `sharpness` 0, bicubic at 1."""
    indices, shares, targets = queue
    width = pixels.shape[1]
    for slot in range(count):
        at, target = slot * WIDTH, targets[np.uint64(slot)]
        first = indices[np.uint64(slot), 0]
        # The processor's own prefetching cannot follow a path that crosses rows.
        prefetch(pixels, first + _ROWS_AHEAD * width)
        prefetch(pixels, indices[np.uint64(slot), WIDTH // 2] + _ROWS_AHEAD * width)
        across, down = load(shares, 3 * at), load(shares, 3 * at + WIDTH)
        weight = load(shares, 3 * at + 2 * WIDTH)
        total = load_colours(colours, target)
        if sharpness == 0.0:
            total = add_bilinear(total, pixels, indices, at, across, down, weight)
        else:
            along = _cubic_weights(across, sharpness)
            offset = -width - 1
            # Near the ends of a morph, where these reads are made, most blocks only slide.
            slides = not any_lane(load(indices, at) != truncate(lane_numbers()) + first)
            for share in scaled(_cubic_weights(down, sharpness), weight):
                if slides:
                    start = first + offset
                    run = (
                        load(pixels, start),
                        load(pixels, start + 1),
                        load(pixels, start + 2),
                        load(pixels, start + 3),
                    )
                else:
                    run = gather_four(pixels, offset, indices, at)
                total = add_scaled(total, _weigh_four(run, along), share)
                offset += width
        store_colours(colours, target, total)
