"""Aligning what is inside two objects whose outlines already agree.

Both are given in their halfway shape. The result is a flow u on a coarse grid: the first is to
be read at p - u and the second at p + u. It is zero at the outline, and everywhere if the
contents turn out to be unrelated.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cac.arrays import Floats, Indices, Mask
from cac.correspondence.interior_kernels import choose, halved, normal_terms, products, relax
from cac.geometry.regions import distance_to
from cac.imaging.bilinear import read_at
from cac.segmentation.finder.filters import blur

CELL = 4
"""Pixels of the pictures along one cell of the flow."""

_OPPONENTS = np.array([[0.3, 0.6, 0.1], [0.5, -0.5, 0], [0.2, 0.2, -0.4]], np.float32)
_DETAIL_REACH = 2.0  # pixels of each level
_FAINT = 3.0  # grey levels of detail below which it is not amplified
_SEARCH = 8  # cells between the two images
_WINDOW = 2.0  # cells
_SEARCH_STIFFNESS = (0.01, 0.03, 0.1)
_HUE_GAIN, _HUE_SAY = 2.5, 1.5
_SEARCH_PULL = 1.0
_REFINING_PULL, _FIRMEST_MARK = 1.2, 6.0
_MARK_REACH, _MARK_PULL = 1.2, 3.0
# Ramps from no trust to full trust.
_CORE = (0.15, 0.65)  # depth inside the outline, over the greatest
_RELATED = (0.43, 0.53)  # the correlation of the whole objects
_ALIKE = (0.45, 0.7)  # that of a mark
_PROMINENT = (1.6, 2.6)
_KINDRED, _KINDRED_REACH = (0.05, 0.2), 8.0  # that within so many cells, before polishing

_FEW_AGREE = 0.2  # the correlation of the whole objects before polishing


class _Level(NamedTuple):
    """Both pictures at one resolution."""

    detail: Floats
    """(2, C, H, W): each pixel's difference from its surroundings, over their contrast."""
    prominence: Floats
    """(2, H, W): the square of that contrast, over its mean in the object."""
    firmness: Floats
    """(H, W): how much each pixel counts."""


def _level(colours: Floats, inside: Floats) -> _Level:
    sums = blur([*(colours * inside), *inside], _DETAIL_REACH)
    cover = sums[-1] + 1e-6
    detail = (colours - sums[:-1] / cover) * inside
    both = detail.reshape(2, -1, *detail.shape[1:])
    energy = blur(np.square(both).sum(axis=1), 2 * _DETAIL_REACH) / cover
    energy += _FAINT**2
    usual = (energy * inside).sum(axis=(1, 2), keepdims=True) / max(inside.sum(), 1)
    prominence = energy / (usual + 1e-6)
    firmness = np.clip(prominence.mean(axis=0), 1, _FIRMEST_MARK)
    return _Level(both / np.sqrt(energy)[:, None], prominence, firmness)


def _pulled(flow: Floats, towards: Floats, weight: Floats, free: Mask) -> Floats:
    return relax(flow, np.array([weight, 0 * weight, weight]), weight * towards, free)


def steps_within(radius: int) -> Indices:
    """The (K, 2) whole steps in a disc."""
    steps = np.mgrid[-radius : radius + 1, -radius : radius + 1].reshape(2, -1).T
    return steps[np.hypot(*steps.T) <= radius + 0.5]


def _search(detail: Floats, hues: Floats, free: Mask) -> Floats:
    """Try every whole-cell offset, and settle on those that neighbours agree with.

    Hue alone is a second witness, for marks that are darker than one object and lighter than the
    other. It only ever speaks for an offset, so objects of different colours still match.
    """
    steps = steps_within(_SEARCH)
    scores = blur(products(detail, steps), _WINDOW)
    scores += _HUE_SAY * np.maximum(blur(products(hues, steps), _WINDOW), 0)
    offsets = steps.astype(np.float32) / 2
    flow = np.zeros((2, *free.shape), np.float32)
    for stiffness in _SEARCH_STIFFNESS:
        chosen, score = choose(scores, offsets, flow, stiffness)
        flow = _pulled(flow, chosen, _SEARCH_PULL * np.square(np.maximum(score, 0)), free)
    return flow


@lru_cache(4)
def _pixels(height: int, width: int, scale: int) -> tuple[Floats, Floats]:
    """Each pixel's place, and that in cells of so many pixels."""
    pixels = np.array(np.indices((height, width), np.float32)[::-1])
    return pixels, (pixels + 0.5) / scale - 0.5


def _brought_together(detail: Floats, flow: Floats) -> tuple[Floats, Floats]:
    scale = detail.shape[-1] // flow.shape[-1]
    pixels, in_cells = _pixels(*detail.shape[2:], scale)
    moves = read_at(scale * flow, in_cells)
    return read_at(detail[0], pixels - moves), read_at(detail[1], pixels + moves)


def _refine(level: _Level, flow: Floats, free: Mask) -> Floats:
    """One Gauss-Newton step on the difference in detail, trusted less where that is large."""
    terms = normal_terms(*_brought_together(level.detail, flow))
    sums = terms[:5]
    sums *= level.firmness / (1 + 2 * blur(terms[5:], 1.5))
    scale = sums.shape[-1] // flow.shape[-1]
    while sums.shape[1:] != free.shape:
        sums = halved(sums)
    xx, xy, yy, x, y = _REFINING_PULL * scale * blur(sums, 0.7)
    loads = xx * flow[0] + xy * flow[1] - x / scale, xy * flow[0] + yy * flow[1] - y / scale
    return relax(flow, np.array([xx, xy, yy]), np.array(loads), free)


def _refined(level: _Level, flow: Floats, free: Mask, steps: int) -> Floats:
    for _ in range(steps):
        flow = _refine(level, flow, free)
    return flow


def _ramp(value: Floats, limits: tuple[float, float]) -> Floats:
    return np.clip((value - limits[0]) / (limits[1] - limits[0]), 0, 1)


def _agreement(first: Floats, second: Floats) -> Floats:
    """(2, H, W): summed over any region, the first over the second is the correlation there."""
    return np.array([2 * (first * second).sum(axis=0), (first**2 + second**2).sum(axis=0) + 1e-3])


def _core_correlation(agreement: Floats, inside: Mask) -> Floats:
    """That of the whole objects. The rim counts for little, as two masks seldom cut alike."""
    depth = distance_to(~inside)
    return np.divide(*(_ramp(depth / depth.max(), _CORE) * agreement).sum(axis=(1, 2)))


def _marks_alone(level: _Level, flow: Floats, free: Mask) -> Floats:
    """The flow that keeps only marks which stand out in both objects and look alike, as eyes do.

    An even texture has no such marks, however well patches of it can be made to agree.
    """
    alike, total = blur(halved(_agreement(*_brought_together(level.detail, flow))), _MARK_REACH)
    prominence = np.minimum(*_brought_together(level.prominence[:, None], flow))
    trust = _ramp(alike / total, _ALIKE) * _ramp(halved(prominence)[0], _PROMINENT)
    kept = np.zeros_like(flow)
    for _ in range(2 * bool(trust.any())):
        kept = _pulled(kept, flow, _MARK_PULL * trust, free)
    return kept


def _pyramid(pictures: Floats, inside: Mask, count: int) -> list[tuple[Floats, Floats]]:
    """The opponent colours and the cover at `count` resolutions, the finest first."""
    colours = np.einsum("oc,pchw->pohw", _OPPONENTS, pictures).reshape(6, *inside.shape)
    levels = [(colours, inside[None].astype(np.float32))]
    for _ in range(count - 1):
        levels.append((halved(levels[-1][0]), np.floor(halved(levels[-1][1]))))
    return levels


def _searched(colours: Floats, cover: Floats) -> Floats:
    level, free = _level(colours, cover), cover[0] > 0
    hues = _level(_HUE_GAIN * colours[[1, 2, 4, 5]], cover).detail
    return _refine(level, _search(level.detail, hues, free), free)


def middle_level(pictures: Floats, inside: Mask) -> tuple[_Level, Mask]:
    """The pictures' detail at half their size, and where it is known."""
    colours, cover = _pyramid(pictures, inside, 2)[1]
    return _level(colours, cover), cover[0] > 0


def interior_flow(pictures: Floats, inside: Mask) -> tuple[Floats, float]:
    """The (2, H / CELL, W / CELL) flow, in cells, between (2, 3, H, W) sRGB pictures in 0..255.

    With it comes how far they are related, 0..1. If they are not, only their marks move.
    """
    fine, middle, coarse = _pyramid(pictures, inside, 3)
    free = coarse[1][0] > 0
    if not free.any():
        return np.zeros((2, *free.shape)), 0.0
    flow = _searched(*coarse)

    # Any two pictures can be bent to agree at the scale that was fitted. Only related ones then
    # agree at the next finer scale too.
    level = _level(*middle)
    agreement = _agreement(*_brought_together(level.detail, flow))
    related = _ramp(_core_correlation(agreement, middle[1][0] > 0), _RELATED)
    flow = _refined(level, flow, free, 3)
    if related < 1:
        return related * flow + (1 - related) * _marks_alone(level, flow, free), float(related)
    return _refined(_level(*fine), flow, free, 2), 1.0


def polishing_flow(pictures: Floats, inside: Mask) -> Floats:
    """The same flow for objects whose parts already meet, from pictures that are twice as fine.

    Where details agree it moves them by a cell or two. If few do, small marks are searched for too,
    as the backbone may pass over them; among many, a search would take a brow for an eye.
    """
    fine, middle, coarse, coarsest = _pyramid(pictures, inside, 4)
    free, searched = coarse[1][0] > 0, coarsest[1][0] > 0
    start = np.zeros((2, *free.shape), np.float32)
    if not searched.any():
        return start
    level = _level(*coarse)
    agreement = _agreement(*level.detail)
    if _core_correlation(agreement, free) < _FEW_AGREE:
        marks = _marks_alone(level, _refined(level, _searched(*coarsest), searched, 3), searched)
        start = 2 * read_at(marks, np.indices(free.shape)[::-1] / 2 - 0.25) * free
        agreement = _agreement(*_brought_together(level.detail, start))
    flow = start
    for planes in middle, fine:
        flow = _refined(_level(*planes), flow, free, 3)
    return start + _ramp(np.divide(*blur(agreement, _KINDRED_REACH)), _KINDRED) * (flow - start)
