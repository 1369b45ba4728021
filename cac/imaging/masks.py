"""The one rule for a mask's object: all that is neither its background nor a line round its edge.

Levels are (H, W, C), in any type of number. A tone is one value of all the channels.
"""

import numpy as np

from cac.arrays import Array, Mask
from cac.errors import CacError, NoObjectError
from cac.imaging.morphology import dilate, rim_of

# How far JPEG ringing and scanner noise may move a pixel from its tone, as a share of the contrast.
NOISE = 0.12
_SAME_TONE = 0.25  # of the contrast
_CLEAR_VOTE, _DARK_VOTE = 0.75, 0.55  # shares of the rim that make any tone, or black, the ground
_LEAST_LEAD = 0.15  # by which one tone must otherwise win
_WIDEST_FRAME, _HAIRLINE = 0.06, 0.01  # of the image's side
_LEAST_FRAMED = 0.002  # of the image: anything less inside a frame is specks
_VOID_REACH = 0.015  # of the image's side
_MOST_STEPS = 16  # more flat levels than this may be a smooth ramp


def distance(levels: Array, tone: Array) -> Array:
    """How far each pixel is from `tone`, in its most different channel."""
    apart = np.maximum(levels, tone) - np.minimum(levels, tone)
    return np.maximum.reduce(np.moveaxis(apart, -1, 0).copy())


def flat_share(values: Array, part: Mask) -> float:
    """How much of `part` lies in areas of one value, as labels do and edges and noise do not."""
    here = values[:-1, :-1]
    flat = part[:-1, :-1] & (here == values[1:, :-1]) & (here == values[:-1, 1:])
    return np.count_nonzero(flat) / max(1, np.count_nonzero(part))


def _sides(levels: Array) -> list[Array]:
    """Views whose first row is the top, bottom, left and right edge."""
    across = levels.swapaxes(0, 1)
    return [levels, levels[::-1], across, across[::-1]]


def _contrast(levels: Array) -> float:
    return float(levels.max()) - float(levels.min())


def _commonest(samples: Array) -> Array:
    order = samples[np.lexsort(samples.T)]
    starts = np.flatnonzero(np.append(True, (order[1:] != order[:-1]).any(axis=1)))
    return order[starts[np.diff(starts, append=len(order)).argmax()]]


def _tones(line: Array, tolerance: float) -> list[Array]:
    """The two main tones of a line of pixels, the darker first, or its only one."""
    first = _commonest(line)
    others = line[distance(line, first) > tolerance]
    return sorted([first, _commonest(others)] if len(others) else [first], key=np.sum)


def _rim_share(levels: Array, tone: Array, tolerance: float) -> float:
    """A tightly cropped object can hold most of the area, and much of the edge, but few corners."""
    edge = rim_of(levels)
    corners = levels[[0, 0, -1, -1], [0, -1, 0, -1]]
    return sum(float(np.mean(distance(part, tone) <= tolerance)) for part in (edge, corners)) / 2


def background_of(levels: Array) -> Array | None:
    """The tone that surrounds the rest, or None if the mask does not show which that is."""
    tolerance = _SAME_TONE * _contrast(levels)
    tones = _tones(rim_of(levels), tolerance)
    shares = [_rim_share(levels, tone, tolerance) for tone in tones]
    if max(shares) >= _CLEAR_VOTE or shares[0] >= _DARK_VOTE:
        return tones[int(np.argmax(shares))]
    # An object is more common in the middle than elsewhere, and its ground less.
    height, width = levels.shape[:2]
    for index, tone in enumerate(tones):
        area = distance(levels, tone) <= tolerance
        middle = area[height // 4 : height - height // 4, width // 4 : width - width // 4]
        shares[index] -= middle.mean() - area.mean()
    return tones[int(np.argmax(shares))] if np.ptp(shares) >= _LEAST_LEAD else None


def _line_width(side: Array, tone: Array, tolerance: float) -> int:
    """The width of a line of `tone` along this side, which may be ragged or aslant, or else 0."""
    widest, ends = (
        max(2, int(_WIDEST_FRAME * len(side))),
        max(2, int(_WIDEST_FRAME * side.shape[1])),
    )
    if len(side) < 8 * widest or side.shape[1] < 8 * ends:
        return 0
    other = distance(side[: widest + 1, ends:-ends], tone) > tolerance
    depths = other.argmax(axis=0)[other.any(axis=0)]
    if np.count_nonzero(depths) < max(other.shape[1] / 4, len(depths) / 2):
        return 0
    # Where an object meets the line, a few columns run deeper.
    return int(min(depths.max(), 2 * np.quantile(depths, 0.75)))


def inside_frame(levels: Array) -> tuple[slice, slice]:
    """The part of a mask within a drawn frame or a scanner's edge, if it has one."""
    height, width = levels.shape[:2]
    tolerance = _SAME_TONE * _contrast(levels)
    tones = [tone for side in _sides(levels) for tone in _tones(side[0], tolerance)]
    for tone in {tone.tobytes(): tone for tone in tones}.values():
        lines = [_line_width(side, tone, tolerance) for side in _sides(levels)]
        if not any(lines):
            continue
        top, bottom, left, right = (line + bool(line) for line in lines)  # and its soft edge
        window = slice(top, height - bottom), slice(left, width - right)
        inner = levels[window]
        ground = background_of(inner)
        if ground is None or distance(ground, tone) <= tolerance:
            continue
        # With no ground all round an object, the line was the margin of a larger one.
        found = _unlike(inner, ground)
        faint = _contrast(inner) <= tolerance and flat_share(inner[..., 0], found) < 0.5
        if (
            faint
            or found.mean() < _LEAST_FRAMED
            or _rim_share(inner, ground, tolerance) < _CLEAR_VOTE
        ):
            continue
        joined = any(
            line and side[0].any() for line, side in zip(lines, _sides(found), strict=True)
        )
        if not joined or all(lines) or max(lines) <= max(2, _HAIRLINE * min(height, width)):
            return window
    return slice(0, height), slice(0, width)


def _least_label(apart: Array, farthest: float, on_zero: bool) -> float:
    """The distance from the ground of the nearest class. Soft edges and noise are no class."""
    if apart.dtype.kind != "f" and NOISE * farthest < 1:
        return 1
    almost = (apart > (1 - NOISE) * farthest) & (apart < farthest)
    lossy = almost.any() and flat_share(apart, almost) < 0.5
    # Only numbered labels lie within the noise of their ground, and they count from zero.
    for low, high in [(0, NOISE)] * on_zero + [(NOISE, 0.5)]:
        band = (apart > low * farthest) & (apart < high * farthest)
        shading = lossy and rim_of(band).mean() > 1 - _CLEAR_VOTE
        if band.any() and not shading and flat_share(apart, band) >= 0.5:
            steps = np.unique(apart[band])
            touching = apart[dilate(apart == 0, 1)].max()
            if len(steps) > _MOST_STEPS and touching <= NOISE * farthest:
                break
            return float(np.quantile(apart[band], 0.25) if low else steps[0])
    return farthest


def _without_void(levels: Array, apart: Array, found: Mask) -> Mask:
    """A thin white edge round labels marks unlabelled pixels. Each goes to the nearer side."""
    brightest = levels.max()
    void = found & (distance(levels, brightest) <= _SAME_TONE * brightest) & (apart == apart.max())
    labelled = found & ~void
    if brightest < 224 or not 0 < np.count_nonzero(void) < np.count_nonzero(labelled):
        return found
    reach = max(6, int(_VOID_REACH * max(found.shape)))
    if flat_share(apart, labelled) < 0.75 or np.mean(dilate(labelled, reach)[void]) < 0.9:
        return found
    if np.mean(dilate(void, 1)[found & dilate(~found, 1)]) < 0.5:  # a small class, and no edge
        return found
    from scipy.ndimage import distance_transform_edt

    return labelled | (void & (distance_transform_edt(~labelled) < distance_transform_edt(found)))


def _unlike(levels: Array, ground: Array) -> Mask:
    apart = distance(levels, ground)
    if not (farthest := float(apart.max())):
        return apart > 0
    found = apart >= _least_label(apart, farthest, not ground.any()) / 2
    return found if ground.any() else _without_void(levels, apart, found)


def mask_object(levels: Array, background: Array | None = None) -> Mask:
    """The object in a mask, whose `background` tone is found unless it is given."""
    if not levels.any():
        raise NoObjectError("the mask is empty. Mark the object in white.")
    if levels.dtype.kind == "i":
        levels = levels.astype(np.int64)  # so that no difference overflows
    if background is not None:
        return _unlike(levels, background)
    if (levels[0] == levels[0, 0]).all() and (levels == levels[0]).all():
        return np.ones(levels.shape[:2], bool)
    window = inside_frame(levels)
    if (background := background_of(levels[window])) is None:
        raise CacError(
            "The mask is ambiguous: its dark and its light part both reach much of its edge, so "
            "either could be the object. Save it with a transparent background."
        )
    found = np.zeros(levels.shape[:2], bool)
    found[window] = _unlike(levels[window], background)
    return found
