"""A true matte for hair and fur, wherever the background beside the object is smooth.

There each pixel is a mix of a known background and the nearby solid colour of the object.
"""

import math
from functools import partial
from typing import Any

import numpy as np

from cac.arrays import Floats, Mask, Pixels
from cac.geometry.regions import bounding_box
from cac.imaging.morphology import Pieces, connected_to, dilate, erode, filled, frame_of, opened
from cac.imaging.planes import interleaved, stretched
from cac.imaging.resize import size_of
from cac.imaging.windows import enlarged, reduced
from cac.kernels import kernel
from cac.segmentation.finder.filters import blur
from cac.segmentation.grid import grown
from cac.segmentation.plain.keying import channels_at, colour_distance
from cac.segmentation.seeds import Seeds
from cac.threads import parallel_ranges

_SIDE = 720  # cells, at most
_COARSE = 6  # cells along one of the background's
_ROWS_PER_TASK = 256
_MOST_NOISE = 3.0  # levels, in a smooth background
_LEAST_SMOOTH = 0.6  # of the surroundings
# As shares of the object's size: how far strands reach out of the mask, and how much hair may
# lie between a gap and the outside.
_LOOSE, _DEEP = 0.12, 0.07
_VEIL = 0.03  # of that size: this depth of hair is solid
_MOST_LOST = 0.09  # of the object: more is no gap in hair, but a pattern in the background's colour
_FAR, _WISPY = 0.1, 0.006  # of that size, and the share of what lies so far that may be strands
_HAIRY = 0.8  # levels: the mean contrast that loose strands give their surroundings


def _spread(colours: Pixels, known: Mask | Floats, reach: float) -> Floats:
    """(3, H, W): the colours of the nearest known cells."""
    weight = known + np.float32(1e-25)
    planes = blur([*(colours[..., c] * weight for c in range(3)), weight], reach)
    return planes[:3] / planes[3]


def _background(colours: Pixels, mask: Mask) -> tuple[Pixels, Floats, float] | None:
    """Its colour behind each cell, 0..1 for how smooth it is near there, and its noise."""
    samples = np.ascontiguousarray(colours[_COARSE // 2 :: _COARSE, _COARSE // 2 :: _COARSE])
    covered = dilate(mask[_COARSE // 2 :: _COARSE, _COARSE // 2 :: _COARSE])
    around = dilate(covered, 8) & ~covered
    if min(covered.shape) < 8 or not around.any():
        return None
    jumps = colour_distance(dilate(samples), erode(samples))
    smooth = ~covered & (jumps < 4 * _MOST_NOISE)
    if np.count_nonzero(smooth & around) < _LEAST_SMOOTH * np.count_nonzero(around):
        return None
    noise = float(np.median(jumps[smooth & around])) / 3
    smooth &= jumps <= 3 + 5 * noise
    for reach in (6, 1.5):  # the second time without what only the first shows to be hair
        behind = interleaved(_spread(samples, smooth, reach))
        smooth &= colour_distance(samples, behind) < 12 + 3 * noise
    agreeing = colour_distance(samples, interleaved(_spread(samples, smooth, 4))) < 5 + 3 * noise
    if agreeing[around].mean() < _LEAST_SMOOTH + 0.15:
        return None
    share = blur([smooth & around, around + np.float32(1e-9)], 7)
    trust = ((share[0] / share[1] - 0.15) / 0.15).clip(0, 1)
    trust = enlarged((255 * trust).astype(np.uint8), size_of(mask)) * np.float32(1 / 255)
    return stretched(behind, size_of(mask)), trust, noise


@kernel
def _accumulate(costs: Floats, depths: Floats) -> None:
    """The least sum of costs on a way in from the cells whose depth starts at 0."""
    height, width = depths.shape
    for sweep in range(4):
        dy, dx = 1 - sweep % 2 * 2, 1 - (sweep + 1) // 2 % 2 * 2
        first = 1 if dx > 0 else 0
        for y in range(1 if dy > 0 else height - 2, height if dy > 0 else -1, dy):
            row, cost = depths[y, first:], costs[y, first:]
            above, aslant = depths[y - dy, first:], depths[y - dy, 1 - first :]
            for x in range(width - 1):  # no cell waits for another here
                row[x] = min(row[x], above[x] + cost[x], aslant[x] + np.float32(1.4) * cost[x])
            last = depths[y, 0 if dx > 0 else width - 1]
            for step in range(width - 1):
                at = np.uint64(step if dx > 0 else width - 2 - step)
                last += cost[at]
                if last < row[at]:
                    row[at] = last
                else:
                    last = row[at]


def _depth(costs: Floats, start: Mask) -> Floats:
    depths = ~start * np.float32(1e6)
    _accumulate(np.ascontiguousarray(costs, np.float32), depths)
    return depths


@kernel(inline=True)
def _least_cover(level: Any, behind: Any) -> Any:
    """No colour can give this level with less cover."""
    room = np.float32(260) - behind if level > behind else behind + np.float32(5)
    return abs(level - behind) / room


@kernel(reorder=True)
def _compare(colours: Pixels, behind: Pixels, covers: Floats, tints: Pixels) -> None:
    """Each cell's least cover, and how much more saturated it is than the background."""
    for i in range(len(covers)):
        (r, g, b), (red, green, blue) = channels_at(colours, i), channels_at(behind, i)
        covers[i] = max(_least_cover(r, red), _least_cover(g, green), _least_cover(b, blue))
        tint = max(r, g, b) - min(r, g, b) - (max(red, green, blue) - min(red, green, blue))
        tints[i] = np.int32(max(tint, np.float32(0)))


@kernel(reorder=True)
def _unmix(
    image: Pixels,
    sides: Pixels,
    limits: tuple[Pixels, ...],
    noise: float,
    matte: Pixels,
    start: int,
    stop: int,
) -> None:
    """`sides` holds each cell's solid colour and background. `limits` are each pixel's least and
    greatest cover, and the trust in what colour says."""
    factor = limits[0].shape[0] // sides.shape[1]
    for y in range(start, stop):
        leasts, mosts, trusts, row = limits[0][y], limits[1][y], limits[2][y], y // factor
        for x in range(matte.shape[1]):
            trust = trusts[x]
            if trust == 0 or (mosts[x] == 0 and matte[y, x] == 0):
                continue
            least, most, column = leasts[x], mosts[x], np.uint32(x) // np.uint32(factor)
            along, length, cover = 0.0, 1.0, 0.0
            for c in range(3):
                level, behind = float(image[y, x, c]), float(sides[1, row, column, c])
                span = float(sides[0, row, column, c]) - behind
                along, length = along + (level - behind) * span, length + span * span
                cover = max(cover, _least_cover(level, behind))
            blind = noise / math.sqrt(length / 3)
            cover = (max(along / length, 0.9 * cover * (along > 0)) - blind) / (0.92 - blind)
            cover = min(max(255 * cover, float(least)), float(most))
            matte[y, x] = int(matte[y, x] + (cover - matte[y, x]) * (trust / 255) + 0.5)


def _gaps(alike: Mask, flat: Mask, walls: Mask, strands: Mask, glare: Mask, outside: Mask) -> Mask:
    """The patches of the background's colour that strands wall in, and that lead to no glare."""
    pieces = Pieces(alike := opened(alike))
    labels, count = pieces.labels(), pieces.count
    rim = alike & ~erode(alike) & ~dilate(outside, 2)
    lengths, walled, crossed, glaring = (
        np.bincount(labels[rim & cells], minlength=count + 1)
        for cells in (rim, dilate(walls, 4), dilate(strands, 4), dilate(glare, 5))
    )
    shut = (walled > 0.6 * lengths) & (crossed > 0.12 * lengths)
    flats, areas = (np.bincount(labels[c], minlength=count + 1) for c in (flat & alike, alike))
    shut &= 5 * flats > areas
    return pieces.painted(shut & (glaring < 0.25 * lengths))


def _survey(
    colours: Pixels, coarse: Pixels, furry: bool
) -> tuple[Pixels, list[Floats], float] | None:
    """The `sides`, the `limits` in 0..1 and the `noise` of `_unmix`, from a reduced window."""
    mask = coarse >= 128
    if not mask.any() or (found := _background(colours, mask)) is None:
        return None
    behind, trust, noise = found
    size = math.sqrt(np.count_nonzero(mask)) * 1.4
    contrast, tolerance = colour_distance(colours, behind), 4 + 3 * noise
    coat = dilate(mask, 2 if furry else 1)
    if furry:  # the mask holds the strands and much between them, so start from the body
        level = np.quantile(contrast[mask], 0.7)
        lacy = dilate(contrast - opened(contrast, 2) > 0.2 * level, 3)
        mask = filled(opened(mask & ((contrast > 0.6 * level) | ~lacy), 2))
    covers, tint = np.empty(mask.shape, np.float32), np.empty(mask.shape, np.uint8)
    _compare(colours.ravel(), behind.ravel(), covers.reshape(-1), tint.reshape(-1))

    # A strand is thin, unlike a shadow, and leads back to the object.
    ridges = contrast - opened(contrast, 1 + round(0.006 * size))
    thin, bold = dilate(ridges > 0.7 * tolerance), (ridges > 20 + tolerance) & (contrast > 45)
    far = ~dilate(mask, round(_FAR * size))
    if not furry and np.count_nonzero(thin & far) > _WISPY * np.count_nonzero(far):
        return None  # the background has wisps of its own, as clouds have
    steps = (12 - np.uint8(11) * thin) * np.float32(1 / (_LOOSE * size))
    trail = _depth(steps, mask)
    loose = thin * (3 - 3 * trail).clip(0, 1)
    if (onward := bold & (trail > 1)).any():  # a wire or a twig goes on
        loose *= mask | (_depth(steps, onward) > 1.1)

    # Skin is as pale as a veil of hair, but has more colour. Glare and a white shirt lie beyond
    # the background's tone, where no mix with dark hair can.
    lighter = colours[..., 1] > behind[..., 1]
    beyond = lighter != (2 * np.count_nonzero(lighter & bold) > np.count_nonzero(bold))
    glare = opened(mask & beyond & (contrast > 0.7 * tolerance))
    pale = opened(mask & (contrast < 60) & (tint < 15))
    cloth = connected_to(pale, frame_of(mask.shape) | opened(glare, 3))
    costs = np.minimum(np.maximum(1.4 * covers, tint * np.float32(1 / 40)), 1) ** 2
    inward = _depth(costs + 0.15, ~mask) / size
    seen = bold & erode(mask) & (inward < 0.02) & dilate(opened(contrast < tolerance + 6, 2), 3)
    strands = loose * (~dilate(mask, 2) | seen) * np.minimum(contrast, 40)
    hairy = np.minimum(blur([strands], 0.03 * size)[0] / _HAIRY, 1)
    within = inward < _DEEP * np.minimum(2 * hairy, 1)
    gaps = _gaps(
        mask & within & (contrast < tolerance + 4),
        dilate(contrast) < tolerance,
        contrast > 55,
        bold,
        glare,
        ~mask,
    )
    depth = _depth(costs + 0.06, (~mask & (contrast < 2 * tolerance)) | gaps)
    solidity = mask * depth / (1.5 + _VEIL * size * hairy)
    weights = ((solidity > 1) & ~cloth)[::2, ::2] * np.square(np.square(covers[::2, ::2] + 0.05))
    solid = stretched(interleaved(_spread(colours[::2, ::2], weights, 1.25)), size_of(mask))

    least = np.maximum(2 * solidity - 1, (erode(mask) * opened(tint) - np.float32(20)) / 15).clip(
        0, 1
    )
    most = np.maximum(np.maximum(loose, coat), coarse / np.float32(255))
    most[erode(gaps) & ~thin] = 0
    # Away from strands the mask's edge is right.
    among = dilate((bold & (hairy > 0.5)) | gaps, round(0.012 * size))
    among |= (hairy > 0.5) & ~dilate(cloth, 2)
    among = (among & ~dilate(glare, round(0.007 * size))) | ~dilate(mask & cloth, 2) & ~mask
    trust *= ((colour_distance(solid, behind) - np.float32(25 + 3 * noise)) / 25).clip(0, 1)
    trust = np.maximum(trust * blur([among], 1)[0], dilate(gaps, 2)) * (least < 1)
    return np.array([solid, behind]), [least, most, trust], 0.6 * tolerance


def with_strands(rgb: Pixels, matte: Pixels, seeds: Seeds, furry: bool = False) -> Pixels:
    """The matte with loose strands added, and the gaps between strands opened. The seeds hold.

    A `furry` matte is known to take in fine strands already.
    """
    x0, y0, x1, y1 = grown(bounding_box(matte), _LOOSE + 0.03, size_of(matte))
    factor = math.ceil(max(x1 - x0, y1 - y0) / _SIDE)
    colours, coarse = (reduced(each, factor, (x0, y0, x1, y1)) for each in (rgb, matte))
    if (found := _survey(colours, coarse, furry)) is None:
        return matte
    sides, shares, noise = found
    full = coarse.shape[1] * factor, coarse.shape[0] * factor
    limits = tuple(enlarged((255 * share).astype(np.uint8), full) for share in shares)
    image, window = rgb[y0:y1, x0:x1].copy(), matte[y0:y1, x0:x1].copy()
    unmix = partial(_unmix, image, sides, limits, noise, window)
    parallel_ranges(unmix, len(window), _ROWS_PER_TASK)
    body = erode(coarse >= 128, 2)
    lost = np.count_nonzero(window[::factor, ::factor][body] < 128)
    if lost > _MOST_LOST * body.sum() and not furry:
        return matte
    fine = matte.copy()
    left, top, right, bottom = seeds.box or (x0, y0, x1, y1)
    left, top, right, bottom = max(left, x0), max(top, y0), min(right, x1), min(bottom, y1)
    fine[top:bottom, left:right] = window[top - y0 : bottom - y0, left - x0 : right - x0]
    for strokes in seeds.scribbles or ():
        np.copyto(fine, matte, where=strokes)
    return fine
