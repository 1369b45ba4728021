"""Shrinking a window of a large image, and enlarging a mostly flat plane.

Pillow would first copy the whole image, and works on one thread.
"""

import math
from functools import partial

import numpy as np

from cac.arrays import Array, Box, Indices, Pixels, Size
from cac.imaging.resize import size_of
from cac.kernels import kernel
from cac.threads import parallel_ranges

_PIXELS_PER_TASK = 1_000_000
_TILE = 32


@kernel
def _average_blocks(
    rows: Pixels, window: Indices, factor: int, small: Pixels, sums: Array, start: int, stop: int
) -> None:
    channels, left, top, bottom = window[4], window[0], window[1], window[3]
    width = window[2] - left
    columns, blocks = sums[0], sums[1]
    for y in range(start, stop):
        first, last = top + y * factor, min(top + (y + 1) * factor, bottom)
        for i in range(len(columns)):
            columns[i] = blocks[i] = 0
        for source in range(first, last):
            row = rows[source][left * channels :]
            for i in range(width * channels):
                columns[i] += row[i]
        for step in range(factor):
            later = columns[step * channels :]
            for i in range(width * channels):
                blocks[i] += later[i]
        means, whole = small[y], width // factor
        for x0, x1, across in (0, whole, factor), (whole, -(-width // factor), width % factor):
            share = np.float32(1 / max(across * (last - first), 1))
            for c in range(channels):
                for x in range(x0, x1):
                    total = np.float32(blocks[np.uint64(x * factor * channels + c)])
                    means[np.uint64(x * channels + c)] = np.int32(total * share + np.float32(0.5))


def reduced(image: Pixels, factor: int, window: Box | None = None) -> Pixels:
    """The means of a window's square blocks, of which the last may be smaller."""
    x0, y0, x1, y1 = window = window or (0, 0, *size_of(image))
    if factor == 1:
        return image[y0:y1, x0:x1].copy()
    if not image.flags.c_contiguous:
        return reduced(image[y0:y1, x0:x1].copy(), factor)
    channels, rows = math.prod(image.shape[2:]), image.reshape(len(image), -1).view()
    rows.flags.writeable = False  # as Pillow's arrays are, so that the kernel compiles once
    small = np.empty((-((y0 - y1) // factor), -((x0 - x1) // factor), *image.shape[2:]), np.uint8)
    given = rows, np.array([*window, channels], np.int64), factor, small.reshape(len(small), -1)

    def average(start: int, stop: int) -> None:
        _average_blocks(*given, np.empty((2, (x1 - x0 + factor) * channels), np.int32), start, stop)

    parallel_ranges(average, len(small), 1 + _PIXELS_PER_TASK // ((x1 - x0) * factor))
    return small


@kernel
def _interpolate(
    small: Pixels, xs: Indices, ys: Indices, large: Pixels, row: Indices, start: int, stop: int
) -> None:
    """`xs` and `ys` are in 256ths of a cell."""
    for y in range(start, stop):
        above, below, down = small[ys[y] >> 8], small[(ys[y] + 255) >> 8], ys[y] & 255
        for i in range(len(above)):
            row[i] = above[i] * (256 - down) + below[i] * down
        for first in range(0, len(xs), _TILE):
            places, levels = xs[first : first + _TILE], large[y][first : first + _TILE]
            cells, unlike = row[places[0] >> 8 : (places[-1] + 511) >> 8], 0
            for i in range(len(cells)):
                unlike |= cells[i] ^ cells[0]
            if unlike:
                for i in range(len(places)):
                    at, right = np.uint64(places[i] >> 8), places[i] & 255
                    mixed = row[at] * (256 - right) + row[at + np.uint64(1)] * right
                    levels[i] = (mixed + 32768) >> 16
            else:
                flat = (cells[0] + 128) >> 8
                for i in range(len(levels)):
                    levels[i] = flat


def enlarged(plane: Pixels, size: Size) -> Pixels:
    """A plane at a size that is no smaller, read bilinearly. Flat stretches cost little."""
    if size == size_of(plane):
        return plane.copy()
    xs, ys = (
        np.rint(256 * ((np.arange(new) + 0.5) * old / new - 0.5).clip(0, old - 1)).astype(np.int32)
        for old, new in zip(size_of(plane), size, strict=True)
    )
    large = np.empty(size[::-1], np.uint8)
    fill = partial(_interpolate, np.require(plane, None, ["C", "W"]), xs, ys, large)
    parallel_ranges(
        lambda *rows: fill(np.zeros(plane.shape[1] + 1, np.int32), *rows),
        size[1],
        1 + _PIXELS_PER_TASK // size[0],
    )
    return large
