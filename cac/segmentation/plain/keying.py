"""Which pixels are not backdrop, allowing for compression, blur and soft shadows."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from cac.arrays import Box, Mask, Pixels, blank_plane
from cac.imaging.morphology import connected_to, dilate, erode, opened
from cac.imaging.planes import stretched
from cac.imaging.resize import size_of
from cac.imaging.windows import enlarged, reduced
from cac.kernels import kernel
from cac.segmentation.plain.backdrop import Backdrop
from cac.threads import parallel_ranges

_MOST_CELLS = 1_000_000
_ROWS_PER_TASK = 256
_HUE_WEIGHT = 0.16  # JPEG keeps hue far worse than brightness
_BLOCK = 8  # JPEG's ringing reaches this far from an edge
_MOST_RINGING = 0.07
_FAINTEST_EDGE = 5  # levels above the noise
_DEEPEST_HAZE = 0.6  # of the object's contrast
_RED, _GREEN, _BLUE = np.array([0.299, 0.587, 0.114], np.float32)


@dataclass(frozen=True, eq=False)
class Key:
    """An image against its backdrop, on cells of `factor` pixels a side."""

    factor: int
    colours: Pixels
    behind: Pixels
    """The backdrop's colour in each cell."""
    contrast: Pixels
    """How far each cell is from that colour."""
    roughness: Pixels
    """How far colours range among each cell's neighbours."""
    tolerance: float
    """The contrast that noise can reach."""
    level: float
    """The usual contrast of the objects, beside their edges."""
    reach: int
    """How many cells an edge is blurred to each side."""
    ringing: float
    """The share of an edge's contrast that compression leaves beside it."""
    mask: Mask
    """What differs from the backdrop and is set off from it by an edge."""
    haze: Mask
    """What differs but fades into it: a soft shadow, a glow, or a part too pale to show an edge."""


@kernel(reorder=True, inline=True)
def _product(r: Any, g: Any, b: Any, red: Any, green: Any, blue: Any) -> Any:
    """The inner product of two differences of colour, in single precision if they are."""
    one = _RED * r + _GREEN * g + _BLUE * b
    other = _RED * red + _GREEN * green + _BLUE * blue
    hue = (r - one) * (red - other) + (g - one) * (green - other) + (b - one) * (blue - other)
    return one * other + np.float32(_HUE_WEIGHT) * hue


@kernel(inline=True)
def channels_at(rgb: Pixels, i: int) -> tuple[Any, Any, Any]:
    """One pixel of a flat array, as float32."""
    return np.float32(rgb[3 * i]), np.float32(rgb[3 * i + 1]), np.float32(rgb[3 * i + 2])


@kernel(reorder=True)
def _measure(first: Pixels, second: Pixels, distances: Pixels) -> None:
    for i in range(len(distances)):
        one, other = channels_at(first, i), channels_at(second, i)
        r, g, b = one[0] - other[0], one[1] - other[1], one[2] - other[2]
        distances[i] = np.int32(
            min(np.sqrt(_product(r, g, b, r, g, b)), np.float32(255)) + np.float32(0.5)
        )


def _all_over(colour: Pixels, shape: tuple[int, ...]) -> Pixels:
    """By whole rows, as NumPy is slow to broadcast three bytes."""
    row = np.tile(colour, math.prod(shape[1:-1]))
    return np.tile(row, shape[0]).reshape(shape) if len(shape) > 1 else colour


def colour_distance(first: Pixels, second: Pixels) -> Pixels:
    """Between RGB arrays, in levels of grey. The second may be one colour."""
    distances = np.empty(first.shape[:-1], np.uint8)
    if second.shape != first.shape:
        second = _all_over(second, first.shape)
    one, other = (np.require(each, requirements=["C", "W"]).ravel() for each in (first, second))
    _measure(one, other, distances.reshape(-1))
    return distances


def _share(levels: Pixels, share: float, floor: float = 0) -> Pixels:
    """`floor + share * levels`, without leaving bytes."""
    return _looked_up(levels, (floor + share * np.arange(256)).clip(0, 255).astype(np.uint8))


@kernel
def _look_up(levels: Pixels, table: Pixels, values: Pixels) -> None:
    for i in range(len(levels)):
        values[i] = table[levels[i]]


def _looked_up(levels: Pixels, table: Pixels) -> Pixels:
    """`table[levels]`, which would first widen every index."""
    values = np.empty(levels.shape, np.uint8)
    _look_up(levels.ravel(), table, values.reshape(-1))
    return values


def _edge_qualities(contrast: Pixels, nearby: Pixels, tolerance: float) -> tuple[int, float, float]:
    """Of the strong edges: how far they are blurred, their contrast, and the ringing beside them.

    The ringing is a share of the contrast.
    """
    strong = (contrast > nearby // 2) & (nearby > 2 * tolerance)
    edge = strong & dilate(erode(~dilate(strong)), 3) & dilate(~strong)
    if not edge.any():
        return 1, 255.0, 0.0
    peak = dilate(contrast)
    heights, rises = nearby[edge].astype(np.float32), (peak - erode(contrast))[edge]
    level = float(np.sum(heights**2) / heights.sum())
    blur = float(np.quantile(heights / np.maximum(rises, 1), 0.3))
    reach = min(round(1.1 * blur), _BLOCK // 2)
    beside = dilate(strong, reach + 4) & ~dilate(strong, reach + 1) & (nearby > level / 2)
    ringing = float(np.quantile(peak[beside] / nearby[beside], 0.6)) if beside.any() else 0.0
    return reach, level, min(ringing, _MOST_RINGING)


def key_out(rgb: Pixels, backdrop: Backdrop) -> Key:
    """Set an image against its backdrop."""
    factor = math.ceil(math.sqrt(rgb.shape[0] * rgb.shape[1] / _MOST_CELLS))
    colours = reduced(rgb, factor)
    if (backdrop.colours == (corner := backdrop.colours[0, 0])).all():
        behind = _all_over(corner, colours.shape)
    else:
        behind = stretched(backdrop.colours, size_of(colours))
    contrast = colour_distance(colours, behind)
    tolerance = 3 + 3.5 * backdrop.noise
    nearby = dilate(contrast, _BLOCK)
    reach, level, ringing = _edge_qualities(contrast, nearby, tolerance)
    peak, trough = dilate(contrast, reach), erode(contrast, reach)
    # Ringing and noise spoil single pixels, so a faint difference counts only if it is broad.
    sharp = contrast > np.maximum(peak // 2, _share(nearby, 0.03 + 3.5 * ringing, tolerance))
    differs = sharp | (opened(contrast) > _share(nearby, 0.6 * ringing, 0.75 * tolerance))

    roughness = colour_distance(dilate(colours), erode(colours))
    span = dilate(contrast, 3 * reach + 1) - erode(contrast, 3 * reach + 1)
    step = np.minimum(_share(peak, 0.65 / reach), _share(span, 0.5 / reach))
    steep = roughness > np.maximum(step, int(tolerance + _FAINTEST_EDGE))
    gentle = ~differs | (~steep & (contrast < _DEEPEST_HAZE * level))
    haze = differs & connected_to(opened(gentle), erode(~differs, reach + 1))

    # The outer half of a blurred edge is backdrop.
    mask = differs & ~haze
    foot = contrast <= dilate(contrast, reach + 1) // 2 + trough // 2
    foot &= ~sharp | (trough > tolerance)
    for _ in range(2 * reach):
        mask &= ~(foot & dilate(~mask))
    return Key(
        factor, colours, behind, contrast, roughness, tolerance, level, reach, ringing, mask, haze
    )


def without_ringing(key: Key) -> Key:
    """The key of a drawing, where small faint patches beside a strong edge come from JPEG."""
    faint = key.mask & (key.contrast < dilate(key.contrast, _BLOCK) // 6)
    return replace(key, mask=key.mask & (~faint | dilate(opened(faint, 2), 2)))


@kernel(reorder=True)
def _cover(
    image: Pixels, behind: Pixels, factor: int, rough: Pixels, matte: Pixels, start: int, stop: int
) -> None:
    """Place each pixel of the rough edge between what lies outside and the object's full colour.

    That is the colour nearby that stands out most, so a thin line keeps its width.
    """
    height, width = rough.shape
    for y in range(start, stop):
        line = rough[y]
        for x in range(width):
            if np.uint8(line[x] + 1) < 2:  # 0 or 255
                continue
            model = behind[y // factor, x // factor]
            reds, greens, blues, count = int(model[0]), int(model[1]), int(model[2]), 1
            rows = range(y - min(2, y // factor) * factor, min(y + 2 * factor + 1, height), factor)
            left, right = x - min(2, x // factor) * factor, min(x + 2 * factor + 1, width)
            for v in rows:
                for u in range(left, right, factor):
                    i, j = np.uint64(v), np.uint64(u)  # unsigned, so that no index is wrapped
                    clear = rough[i, j] == 0  # a branch would often be mispredicted
                    reds, greens = reds + clear * image[i, j, 0], greens + clear * image[i, j, 1]
                    blues, count = blues + clear * image[i, j, 2], count + clear
            red, green, blue = reds / count, greens / count, blues / count
            own = image[y, x, 0] - red, image[y, x, 1] - green, image[y, x, 2] - blue
            most, along, step = 0.0, 0.0, 1 + factor // 3
            for v in range(max(y - factor - 1, 0), min(y + factor + 2, height), step):
                for u in range(max(x - factor - 1, 0), min(x + factor + 2, width), step):
                    i, j = np.uint64(v), np.uint64(u)
                    if rough[i, j] < 128:
                        continue
                    r, g, b = image[i, j, 0] - red, image[i, j, 1] - green, image[i, j, 2] - blue
                    square = _product(r, g, b, r, g, b)
                    if square > most:
                        most, along = square, _product(r, g, b, own[0], own[1], own[2])
            # An edge too faint to measure stays where it was.
            share = (1.16 * along - 0.07 * most + 16 * rough[y, x] / 255) / (most + 16)
            matte[y, x] = int(min(max(share, 0.0), 1.0) * 255 + 0.5)


def matte_of(rgb: Pixels, key: Key, chosen: Mask, window: Box) -> Pixels:
    """The matte of the whole image, for the `chosen` cells of a `window` of the key."""
    x0, y0, x1, y1 = window
    cells, factor = (slice(y0, y1), slice(x0, x1)), key.factor
    levels = np.array([0, 60, 195, 255], np.uint8)
    inner, outer = erode(chosen), dilate(chosen)
    rough = _looked_up(outer.view(np.uint8) + chosen + inner, levels)
    # Colour cannot place an edge that runs through the object's pale parts, or against another.
    contrast = key.contrast[cells]
    pale = inner & (contrast <= dilate(contrast, 2) // 2)
    rough[chosen & dilate(pale)] = 255
    rough[~chosen & dilate(key.mask[cells] & ~outer & (contrast > _DEEPEST_HAZE * key.level))] = 0
    matte = blank_plane(rgb.shape, np.uint8, chosen.size * factor**2)
    pixels = slice(y0 * factor, y1 * factor), slice(x0 * factor, x1 * factor)
    image = np.array(rgb[pixels])
    rough = enlarged(rough, ((x1 - x0) * factor, (y1 - y0) * factor)) if factor > 1 else rough
    rough = np.array(rough[: image.shape[0], : image.shape[1]])
    fitted = rough.copy()
    cover = partial(_cover, image, np.array(key.behind[cells]), factor, rough, fitted)
    parallel_ranges(cover, len(rough), _ROWS_PER_TASK)
    matte[pixels] = fitted
    return matte
