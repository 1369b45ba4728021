"""The tones of a mask: which is its background, and which pixels are unlike that.

Levels are (H, W, C), in any type of number. A tone is one value of all the channels.
"""

import numpy as np

from cac.arrays import Array, Mask
from cac.imaging.morphology import dilate, rim_of

# How far JPEG ringing and scanner noise may move a pixel from its tone, as a share of the contrast.
NOISE = 0.12
SAME_TONE = 0.25  # of the contrast
CLEAR_VOTE, _DARK_VOTE = 0.75, 0.55  # shares of the rim that make any tone, or black, the ground
_LEAST_LEAD = 0.15  # by which one tone must otherwise win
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
    return int(np.count_nonzero(flat)) / max(1, int(np.count_nonzero(part)))


def contrast_of(levels: Array) -> float:
    return float(levels.max()) - float(levels.min())


def _commonest(samples: Array) -> Array:
    order = samples[np.lexsort(samples.T)]
    starts = np.flatnonzero(np.append(True, (order[1:] != order[:-1]).any(axis=1)))
    return order[starts[np.diff(starts, append=len(order)).argmax()]]


def main_tones(line: Array, tolerance: float) -> list[Array]:
    """The two main tones of a line of pixels, the darker first, or its only one."""
    first = _commonest(line)
    others = line[distance(line, first) > tolerance]
    return sorted([first, _commonest(others)] if len(others) else [first], key=np.sum)


def corners_of(plane: Array) -> Array:
    return plane[[0, 0, -1, -1], [0, -1, 0, -1]]


def rim_share(levels: Array, tone: Array, tolerance: float) -> float:
    """A tightly cropped object can hold most of the area, and much of the edge, but few corners."""
    parts = rim_of(levels), corners_of(levels)
    return sum(float(np.mean(distance(part, tone) <= tolerance)) for part in parts) / 2


def background_of(levels: Array) -> Array | None:
    """The tone that surrounds the rest, or None if the mask does not show which that is."""
    tolerance = SAME_TONE * contrast_of(levels)
    tones = main_tones(rim_of(levels), tolerance)
    shares = [rim_share(levels, tone, tolerance) for tone in tones]
    if max(shares) >= CLEAR_VOTE or shares[0] >= _DARK_VOTE:
        return tones[int(np.argmax(shares))]
    # An object is more common in the middle than elsewhere, and its ground less.
    height, width = levels.shape[:2]
    for index, tone in enumerate(tones):
        area = distance(levels, tone) <= tolerance
        middle = area[height // 4 : height - height // 4, width // 4 : width - width // 4]
        shares[index] -= middle.mean() - area.mean()
    return tones[int(np.argmax(shares))] if np.ptp(shares) >= _LEAST_LEAD else None


def _least_label(apart: Array, farthest: float, on_zero: bool) -> float:
    """The distance from the ground of the nearest class. Soft edges and noise are no class."""
    if apart.dtype.kind != "f" and NOISE * farthest < 1:
        return 1
    almost = (apart > (1 - NOISE) * farthest) & (apart < farthest)
    lossy = almost.any() and flat_share(apart, almost) < 0.5
    # Only numbered labels lie within the noise of their ground, and they count from zero.
    for low, high in [(0, NOISE)] * on_zero + [(NOISE, 0.5)]:
        band = (apart > low * farthest) & (apart < high * farthest)
        shading = lossy and rim_of(band).mean() > 1 - CLEAR_VOTE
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
    void = found & (distance(levels, brightest) <= SAME_TONE * brightest) & (apart == apart.max())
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


def unlike(levels: Array, ground: Array) -> Mask:
    apart = distance(levels, ground)
    if not (farthest := float(apart.max())):
        return apart > 0
    found = apart >= _least_label(apart, farthest, not ground.any()) / 2
    return found if ground.any() else _without_void(levels, apart, found)
