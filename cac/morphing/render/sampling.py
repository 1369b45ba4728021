"""Reading a texture between its pixels.

Reads are queued and then served together. That gives the cache time to fetch their pixels, and
lets the processor take their addresses from memory, which is quicker than from a vector.
"""

from typing import NamedTuple

import numpy as np

from cac.arrays import Array, aligned_empty
from cac.kernels import kernel
from cac.kernels.fours import load_four, store_four
from cac.kernels.lanes import (
    WIDTH,
    Lanes,
    any_lane,
    gather_four,
    gather_two,
    lane_numbers,
    load,
    prefetch,
    repeat,
    store,
    to_float,
    truncate,
    weigh_bytes,
)
from cac.morphing.render.raster import BAND
from cac.morphing.render.textures import Colours, add_scaled, scaled

_WHOLE = 32760  # a weight of 1, which must fit in 16 bits with its sign


class Queue(NamedTuple):
    """Room for reads of 16 points each. The first 16 set a tile's lines, and the rest add."""

    indices: Array
    """(N, 16) int32: the flat index of the pixel above and left of each point."""
    shares: Array
    """(N, 2, 16) float32: the way on from that pixel in x and in y."""
    weights: Array
    """(N,) float32."""
    targets: Array
    """(N,) int64: the flat index of the colours that the read is for."""


def new_queue(length: int) -> Queue:
    """Room for `length` reads."""
    return Queue(
        aligned_empty((length, WIDTH), np.int32),
        aligned_empty((length, 2, WIDTH)),
        np.empty(length, np.float32),
        np.empty(length, np.int64),
    )


@kernel(inline=True)
def enqueue(
    queue: Queue, slot: int, width: int, x: Lanes, y: Lanes, weight: float, target: int
) -> None:
    """Note a read in a texture of this width, of points from 1 to its size less 3."""
    column, row = truncate(x), truncate(y)
    store(queue.indices, slot * WIDTH, row * width + column)
    store(queue.shares, slot * 2 * WIDTH, x - to_float(column))
    store(queue.shares, (slot * 2 + 1) * WIDTH, y - to_float(row))
    queue.weights[np.uint64(slot)], queue.targets[np.uint64(slot)] = weight, target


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
def _weigh_four(run: Colours, near: Lanes, far: Lanes) -> Colours:
    """The channels of four pixels, summed with two pairs of weights and so scaled by `_WHOLE`."""
    first, second = weigh_bytes(run[0], run[1], near), weigh_bytes(run[2], run[3], far)
    return (
        to_float(first[0] + second[0]),
        to_float(first[1] + second[1]),
        to_float(first[2] + second[2]),
        to_float(first[3] + second[3]),
    )


@kernel(inline=True)
def bilinear(
    pixels: Array, indices: Array, at: int, across: Lanes, down: Lanes, weight: np.float32
) -> Colours:
    """A weighted read on from the 16 pixels that `indices` has at `at`."""
    above = gather_two(pixels, 0, indices, at)
    below = gather_two(pixels, pixels.shape[1], indices, at)
    across = across * _WHOLE
    right, corner = truncate(across), truncate(across * down)
    lower = (corner << 16) - corner + truncate(down * _WHOLE)
    upper = (right << 16) - right + _WHOLE - lower
    total = _weigh_four((above[0], above[1], below[0], below[1]), upper, lower)
    return scaled(total, repeat(weight * np.float32(1 / _WHOLE)))


@kernel(inline=True)
def _run(pixels: Array, offset: int, indices: Array, slot: int, slides: bool) -> Colours:
    """Four pixels in a row, from this far beyond each of a slot's indices."""
    if not slides:
        run: Colours = gather_four(pixels, offset, indices, slot * WIDTH)
        return run
    at = indices[np.uint64(slot), 0] + offset
    return load(pixels, at), load(pixels, at + 1), load(pixels, at + 2), load(pixels, at + 3)


@kernel(inline=True)
def _bicubic(
    pixels: Array, indices: Array, slot: int, along: Colours, down: Colours, slides: bool
) -> Colours:
    before, after, beyond = truncate(along[0]), truncate(along[2]), truncate(along[3])
    near, far = (_WHOLE - before - after - beyond) << 16 | before & 0xFFFF, beyond << 16 | after
    width = pixels.shape[1]
    above = _weigh_four(_run(pixels, -width - 1, indices, slot, slides), near, far)
    level = _weigh_four(_run(pixels, -1, indices, slot, slides), near, far)
    total = add_scaled(scaled(above, down[0]), level, down[1])
    below = _weigh_four(_run(pixels, width - 1, indices, slot, slides), near, far)
    lowest = _weigh_four(_run(pixels, 2 * width - 1, indices, slot, slides), near, far)
    return add_scaled(add_scaled(total, below, down[2]), lowest, down[3])


@kernel(inline=True)
def _serve(queue: Queue, count: int, pixels: Array, sharpness: float, colours: Array) -> None:
    indices, shares, weights, targets = queue
    # The processor's own prefetching cannot follow a path that crosses rows. Two tiles on, the
    # reads will be laid out much as these are.
    ahead = 2 * (indices[BAND // 2, WIDTH - 1] - indices[BAND // 2, 0] + pixels.shape[1])
    for slot in range(count):
        at, own = slot * WIDTH, np.uint64(slot)
        prefetch(pixels, indices[own, 0] + ahead)
        prefetch(pixels, indices[own, WIDTH - 1] + ahead + pixels.shape[1])
        across, down = load(shares, 2 * at), load(shares, 2 * at + WIDTH)
        if sharpness == 0.0:
            read = bilinear(pixels, indices, at, across, down, weights[own])
        else:
            along = scaled(_cubic_weights(across, sharpness), repeat(_WHOLE))
            down = scaled(_cubic_weights(down, sharpness), repeat(weights[own]) * (1 / _WHOLE))
            # Near the ends of a morph, where these reads are made, many lines only slide.
            if any_lane(load(indices, at) != truncate(lane_numbers()) + indices[own, 0]):
                read = _bicubic(pixels, indices, slot, along, down, False)
            else:
                read = _bicubic(pixels, indices, slot, along, down, True)
        if slot >= BAND:
            read = add_scaled(read, load_four(colours, targets[own]), repeat(1.0))
        store_four(colours, targets[own], read)


@kernel
def serve(queue: Queue, count: int, pixels: Array, sharpness: float, colours: Array) -> None:
    """Make the first `count` reads: bilinear at `sharpness` 0, bicubic at 1."""
    if sharpness == 0.0:  # a loop of its own keeps its constants in registers
        _serve(queue, count, pixels, 0.0, colours)
    else:
        _serve(queue, count, pixels, sharpness, colours)
