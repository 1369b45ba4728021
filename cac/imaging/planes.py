"""RGB pixels as (3, H, W) float32 planes at any size, and back.

Pillow's filters give the same within a level, but take three times as long
(`benchmarks/libraries.py`).
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PIL import Image

from cac.arrays import Array, Box, Floats, Indices, Pixels, Size
from cac.imaging.resize import resize, size_of
from cac.imaging.windows import reduced
from cac.kernels import kernel
from cac.kernels.fours import WHOLE, as_bytes
from cac.kernels.lanes import (
    WIDTH,
    Lanes,
    at_least_lanes,
    clamp,
    gather_four,
    load,
    repeat,
    store,
    store_first,
    whole_lanes,
    without_alpha,
)
from cac.threads import parallel_ranges

_FOR_ANALYSIS, _FOR_SHOWING = 1.4, 3.0  # the shrinking that is left to the filter
_PIXELS_PER_TASK = 100_000


class Filter(NamedTuple):
    """The weight of a pixel by its distance, which is below `reach`."""

    reach: int
    weight: Callable[[Floats], Floats]
    in_pillow: Image.Resampling


BILINEAR = Filter(1, lambda x: 1 - x, Image.Resampling.BILINEAR)
HAMMING = Filter(
    1, lambda x: np.sinc(x) * (0.54 + 0.46 * np.cos(np.pi * x)), Image.Resampling.HAMMING
)
BICUBIC = Filter(
    2,
    lambda x: np.where(x < 1, (1.5 * x - 2.5) * x * x + 1, (0.5 - 0.5 * x) * (x - 2) ** 2),
    Image.Resampling.BICUBIC,
)


def _taps(low: float, high: float, count: int, limit: int, method: Filter) -> tuple[Array, Array]:
    """For `count` cells from `low` to `high`, padded to whole lanes: the first pixel that each
    reads, and the (taps, cells) weights from there on. No read reaches `limit`."""
    step = (high - low) / count
    stretch = max(step, 1)
    taps = min(math.ceil(2 * method.reach * stretch), limit)
    centres = low - 0.5 + step * (np.minimum(np.arange(whole_lanes(count)), count - 1) + 0.5)
    firsts = np.minimum(np.maximum(np.floor(centres - method.reach * stretch) + 1, 0), limit - taps)
    far = abs(firsts - centres + np.arange(taps)[:, None]) / stretch
    weights = method.weight(far) * (far < method.reach)
    return firsts.astype(np.int32), (weights / weights.sum(axis=0)).astype(np.float32)


@kernel(inline=True)
def _level(value: Lanes) -> Lanes:
    return clamp(value, 0.0, 255.0) + WHOLE - WHOLE


@kernel
def _filter(
    rows: Pixels,
    corner: tuple[int, int],
    ys: tuple[Indices, Floats],
    xs: tuple[Indices, Floats],
    line: Floats,
    planes: Floats,
) -> None:
    """Down into a `line`, and then across it."""
    (tops, downs), (starts, acrosses), (_, height, width) = ys, xs, planes.shape
    (left, start), length, size = corner, len(line) - 1, height * width
    for y in range(height):
        for i in range(length):
            line[i] = 0
        for tap in range(len(downs)):
            row, weight = rows[tops[start + y] + tap][left:], downs[tap, start + y]
            for i in range(length):
                line[i] += weight * np.float32(row[i])
        for x in range(0, width, WIDTH):
            red = green = blue = repeat(0.0)
            for tap in range(len(acrosses)):
                r, g, b, _ = gather_four(line, 3 * tap, starts, x)
                share = load(acrosses, tap * len(starts) + x)
                red, green, blue = red + r * share, green + g * share, blue + b * share
            at = y * width + x
            store_first(planes, at, _level(red), width - x)
            store_first(planes, at + size, _level(green), width - x)
            store_first(planes, at + 2 * size, _level(blue), width - x)


def _resampler(
    rgb: Pixels, window: Box, size: Size, method: Filter, reach: int, left_to_filter: float
) -> Callable[[int, int], Floats]:
    """What makes the planes of the rows from a start to a stop.

    Whole blocks are averaged first, while the filter is left with enough shrinking not to alias.
    It may `reach` beyond the window.
    """
    scales = np.subtract(window[2:], window[:2]) / size
    factor = max(int(scales.min() / left_to_filter), 1)
    margins = factor * np.ceil(reach * np.maximum(scales, 1) / factor).astype(int)
    low, high = np.maximum(window[:2] - margins, 0), np.minimum(window[2:] + margins, size_of(rgb))
    (x0, y0), (x1, y1) = ((np.reshape(window, (2, 2)) - low) / factor).tolist()
    (left, top), (right, bottom) = low.tolist(), high.tolist()
    if factor == 1 and rgb.flags.c_contiguous and rgb.flags.writeable:
        small, width = rgb[top:bottom], right - left  # whole rows, which need no copy
    else:
        small = reduced(rgb, factor, (left, top, right, bottom))
        left, width = 0, small.shape[1]
    height = len(small)
    starts, acrosses = _taps(x0, x1, size[0], width, method)
    ys, xs = _taps(y0, y1, size[1], height, method), (3 * starts, acrosses)

    def rows(start: int, stop: int) -> Floats:
        planes = np.empty((3, stop - start, size[0]), np.float32)
        line = np.zeros(3 * width + 1, np.float32)
        _filter(small.reshape(height, -1), (3 * left, start), ys, xs, line, planes)
        return planes

    return rows


def resampled(
    rgb: Pixels, window: Box, size: Size, method: Filter, *, cropped: bool = False
) -> Floats:
    """A window at `size`, in whole levels. If `cropped`, no pixel round it has a say."""
    reach = 0 if cropped else method.reach
    return _resampler(rgb, window, size, method, reach, _FOR_ANALYSIS)(0, size[1])


@kernel
def _interleave(planes: Floats, pixels: Pixels) -> None:
    size = planes.size // 3
    for at in range(0, size, WIDTH):
        at = min(at, size - WIDTH)
        red, green, blue = load(planes, at), load(planes, at + size), load(planes, at + 2 * size)
        red, green = clamp(red, 0.0, 255.0), clamp(green, 0.0, 255.0)
        store(pixels, 3 * at, without_alpha(as_bytes(red, green, clamp(blue, 0.0, 255.0), red)))


def interleaved(planes: Floats) -> Pixels:
    """The nearest (H, W, 3) pixels."""
    pixels = np.empty(max(planes.size, 3 * WIDTH) + WIDTH, np.uint8)
    _interleave(at_least_lanes(planes.reshape(3, -1)), pixels)
    return pixels[: planes.size].reshape(*planes.shape[1:], 3)


def stretched(image: Pixels, size: Size, method: Filter = BILINEAR) -> Pixels:
    """A whole image at `size`: as `resize`, but quicker if it is RGB."""
    if image.shape[2:] != (3,):
        return resize(image, size, method.in_pillow)
    if size_of(image) == size:
        return image
    rows = _resampler(image, (0, 0, *size_of(image)), size, method, 0, _FOR_SHOWING)
    pixels = np.empty((*size[::-1], 3), np.uint8)

    def fill(start: int, stop: int) -> None:
        pixels[start:stop] = interleaved(rows(start, stop))

    parallel_ranges(fill, size[1], 1 + _PIXELS_PER_TASK // size[0])
    return pixels


def preview_pixels(image: Pixels, size: Size) -> Pixels:
    """As `resize`, but by whole blocks as far as they go, which is quicker and a little coarser."""
    if image.shape[2:] not in ((), (3,)):
        return resize(image, size)
    factor = max((image.shape[1] + 1) // size[0], 1) if size[0] > 1 else 1
    if image.ndim == 3 and size != tuple(-(-side // factor) for side in size_of(image)):
        return interleaved(resampled(image, (0, 0, *size_of(image)), size, BILINEAR))
    if size_of(small := reduced(image, factor)) == size:
        return small
    box = 0, 0, image.shape[1] / factor, image.shape[0] / factor
    return np.array(Image.fromarray(small).resize(size, Image.Resampling.BILINEAR, box))
