"""Taking a shadow off an object: a soft one at its foot, or a sharp copy of its outline.

Where the outline runs through a shadow it is soft. Each such stretch gives way to the path between
its ends that follows the strongest edges, as in Mortensen and Barrett's intelligent scissors.
SciPy's shortest paths would take longer to import than this takes to run.
"""

import heapq
import math

import numpy as np

from cac.arrays import Floats, Indices, Mask, Pixels, Points
from cac.geometry.gaussian import slopes, smoothed
from cac.geometry.regions import bounding_box, fill_outlines, trace_outlines
from cac.imaging.colour import to_grey
from cac.imaging.morphology import connected_to, dilate, erode, opened, windows_of
from cac.kernels import kernel
from cac.segmentation.plain.keying import Key, colour_distance
from cac.segmentation.plain.parts import Part, joined, parts_of

_FOOT = 0.55  # of the object's height: a shadow lies below this
_CRISP = 0.45  # of the object's contrast: what a sharp edge spans
_FLAT = 0.3  # a shadow's height over its width
_TALLEST = 0.1  # of the object's size
_DARK = 48  # levels: no shadow shows on a darker backdrop
_BRIGHT = 12  # times the contrast that noise can reach
_LIT = 120  # levels: a sharp shadow is sought only on a lighter backdrop
_DEEPEST_SHADE, _LIGHTEST_SHADE = 0.3, 0.9  # of the backdrop's level
_TINT = 0.08  # by which a shadow may dim one channel more than another
_BARE = 0.08  # the worth of a step along no edge, where that of a crisp one is 1


@kernel
def _search(
    worths: Floats, steps: Indices, start: int, goal: int, costs: Floats, before: Indices
) -> None:
    """Dijkstra's search of a flat grid, in which walls have a negative worth."""
    waiting, costs[start] = [(0.0, start)], 0
    while waiting and waiting[0][1] != goal:
        cost, at = heapq.heappop(waiting)
        for k in range(8 if cost == costs[at] else 0):
            other = at + steps[k]
            # Where no edge shows, an object meets its shadow along a level line.
            worth = (_BARE / 5 if k % 4 else _BARE) + (worths[at] + worths[other]) / 2
            total = cost + (math.sqrt(2) if k % 2 else 1) / worth
            if total < costs[other] and worths[other] >= 0:
                costs[other], before[other] = total, at
                heapq.heappush(waiting, (total, other))


def _strongest_path(strength: Floats, allowed: Mask, start: Points, end: Points) -> Points | None:
    """The smoothed path from `start` to `end`. None if the `allowed` cells do not join them."""
    x0, y0, x1, y1 = bounding_box(allowed)
    worths = np.where(allowed[y0:y1, x0:x1], np.minimum(strength[y0:y1, x0:x1], 1.2) ** 2, -1)
    worths = np.pad(worths, 1, constant_values=-1)
    width, cells = worths.shape[1], np.flatnonzero(worths >= 0)
    y, x = np.divmod(cells, width) + np.array([[y0 - 1], [x0 - 1]])
    first, last = (cells[((x - at[0]) ** 2 + (y - at[1]) ** 2).argmin()] for at in (start, end))
    costs, before = np.full(worths.size, np.inf), np.full(worths.size, -1)
    steps = np.outer([1, -1], [1, width - 1, width, width + 1]).ravel()
    _search(worths.ravel(), steps, last, first, costs, before)
    path = [first]
    while before[path[-1]] >= 0:
        path.append(before[path[-1]])
    if path[-1] != last:
        return None
    points = np.column_stack([x, y])[cells.searchsorted(path)]
    return smoothed(points, 1 + len(path) / 40, closed=False)


def _edge_strength(colours: Pixels, reach: int) -> Floats:
    """The height in levels of the step at each cell, seen past fine texture and broad slopes."""
    grey = to_grey(colours)
    # A shadow changes brightness far more than hue.
    planes = 0.6 * grey, *(1.3 * (colours[..., channel] - grey) for channel in (0, 2))
    steps = np.max([slopes(plane, 0.4 + 0.4 * reach) for plane in planes], axis=0)
    steps *= 1.5 + 1.5 * reach
    return steps - opened(steps, 2 * reach)


def _lies_flat(cut: Mask, strength: Floats, size: int) -> bool:
    """Whether what would be cut off is low, wide and smooth, unlike a leg in the shadow."""
    rows, columns = np.nonzero(opened(cut, 1 + size // 100))
    if not rows.size:
        return True
    height = np.ptp(np.quantile(rows, [0.1, 0.9]))
    wide = height < _FLAT * max(size / 4, float(np.ptp(columns)))
    texture = np.median(strength[rows, columns])
    return bool(wide and texture < 0.7 and height < _TALLEST * size * (2 if texture < 0.1 else 1))


def only_glows(part: Part, key: Key) -> bool:
    """Whether any haze is the light that a bright part spills on a dark backdrop.

    The part then has a crisp, high step all round, and the haze shows no texture.
    """
    if key.behind[part.cells][0, 0].max() > _DARK or key.level < _BRIGHT * key.tolerance:
        return False
    margin = 3 * key.reach + 1
    x0, y0, x1, y1 = part.box
    if min(x0, y0) < margin:
        return False
    near = np.s_[y0 - margin : y1 + margin, x0 - margin : x1 + margin]
    contrast = key.contrast[near]
    solid = np.pad(part.solid, margin)[: len(contrast), : contrast.shape[1]]
    edge = solid & ~erode(solid)
    inner, outer = dilate(contrast, key.reach + 1)[edge], erode(contrast, margin)[edge]
    crisp = (inner > 0.35 * key.level) & (outer < 0.35 * inner)
    rough = key.roughness[near][key.haze[near] & ~dilate(solid, margin)] > 0.06 * key.level
    return bool(crisp.mean() > 0.96 and rough.sum() < 0.1 * rough.size + 0.002 * part.area)


def without_shadow(part: Part, key: Key) -> Part:
    """The part, less what fades into the backdrop at its foot."""
    (x0, y0, x1, y1), reach = part.box, key.reach
    left, top = max(x0 - 4 * reach, 0), max(y0 - 4 * reach, 0)
    cells = np.s_[top : y1 + 4 * reach, left : x1 + 4 * reach]
    haze = opened(key.haze[cells])
    foot = y0 - top + round(_FOOT * (y1 - y0))
    if np.count_nonzero(haze[foot:]) < 0.002 * part.area or only_glows(part, key):
        return part
    if (key.contrast[part.cells][part.on_frame] > 0.4 * key.level).sum() > 0.05 * part.size:
        return part  # it runs off the image, where the outline shows no edge either
    mask = np.zeros_like(haze)
    mask[y0 - top : y1 - top, x0 - left : x1 - left] = part.mask
    strength = _edge_strength(key.colours[cells], reach) / (_CRISP * key.level)

    outline = trace_outlines(mask)[0]
    outline = np.roll(outline, -outline[:, 1].argmin(), axis=0)
    x, y = np.rint(outline).astype(int).clip(0, np.subtract(mask.shape[::-1], 1)).T
    shaded = dilate(key.haze[cells], 3 * reach + 1)[y, x] & (y > foot)
    soft = (strength[y, x] < 0.6) & (y > foot)
    gap = 2 + part.size // 16
    stretches = erode(dilate((soft | shaded)[None], gap + 3 * reach), gap)
    pieces, done = [], 0
    for _, span in windows_of(stretches):
        if shaded[span].sum() < 0.1 * part.size or soft[span].mean() < 0.2:
            continue
        near = np.zeros_like(mask)
        near[max(y[span].min() - part.size // 8, 0) :, x[span].min() : x[span].max() + 1] = True
        path = _strongest_path(strength, near & dilate(mask), outline[span][0], outline[span][-1])
        if path is None:
            continue
        cut = fill_outlines([np.concatenate([outline[span], path[::-1]])], mask.shape)
        if _lies_flat(cut, strength, part.size):
            pieces += [outline[done : span.start], path]
            done = span.stop
    body = mask & fill_outlines([np.concatenate([*pieces, outline[done:]])], mask.shape)
    if not pieces or np.count_nonzero(body) < 0.5 * part.area:
        return part
    whole = joined(parts_of(body, 0.002))
    return Part.of(whole.mask, part.shape, (left + whole.box[0], top + whole.box[1]))


def flat_shade(part: Part, key: Key) -> Mask | None:
    """Within the part's box: an evenly dimmed patch of backdrop along its edge, if it has one."""
    behind = key.behind[part.cells][0, 0]
    if behind.min() < _LIT or part.thickness < 16:
        return None
    colours, core = key.colours[part.cells], part.deeper_than(key.reach)
    band = core & ~part.deeper_than(key.reach + 2)
    rim = colours[band]
    dimming = (rim / behind).T
    shaded = (dimming[1] > _DEEPEST_SHADE) & (dimming[1] < _LIGHTEST_SHADE)
    dim = rim[shaded & (np.ptp(dimming, axis=0) < _TINT)]
    if len(dim) <= 0.12 * len(rim):
        return None
    tint, slack = np.median(dim, axis=0).astype(np.uint8), round(key.tolerance) + 4
    unlike = colour_distance(colours, tint)
    shade = connected_to(opened(part.mask & (unlike < slack)), band)
    if not 0.03 < np.count_nonzero(shade) / part.area < 0.6 or shade[band].mean() > 0.7:
        return None
    # A grey object shades off into its own darker parts, where a shadow ends at a step.
    seam = unlike[dilate(shade, key.reach + 3) & ~dilate(shade, key.reach + 2) & core]
    return shade if seam.size and (seam > slack + 12).mean() > 0.8 else None


def without_cast_shadow(part: Part, key: Key) -> Part:
    """The part, less a flat shade that is the rest of it over again, shifted."""
    if (shade := flat_shade(part, key)) is None:
        return part
    fringe = dilate(shade, key.reach + 1) & ~part.deeper_than(key.reach + 1)
    body = part.mask & ~shade & ~fringe
    body &= ~dilate(shade, 2) | dilate(opened(body, 2))
    if not body.any():
        return part
    size = 2 * len(body), 2 * body.shape[1]
    worth = np.where(part.mask, shade, np.float32(-1))
    spectrum = np.fft.rfft2(worth + 1, size) * np.fft.rfft2(body, size).conj()
    down, across = np.unravel_index(np.fft.irfft2(spectrum, size).argmax(), size)
    cast = np.roll(np.pad(body, [(0, side) for side in body.shape]), (down, across), (0, 1))
    cast = cast[: len(body), : body.shape[1]] & ~body
    if (dilate(cast)[shade].mean() < 0.92) or (
        cast & ~dilate(part.mask)
    ).sum() > 0.08 * shade.sum():
        return part
    whole = joined(parts_of(body, 0.01))
    return Part.of(whole.mask, part.shape, np.add(part.box, whole.box).tolist())
