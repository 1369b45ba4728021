"""Changing how an object looks: its grey levels, in grey, through an oval, or as a silhouette."""

from collections.abc import Sequence

import numpy as np

from cac.arrays import Floats, Mask, Pixels, Size
from cac.geometry.regions import bounding_box
from cac.imaging.colour import flatten, to_grey, without_hidden_colours
from cac.settings.colours import to_rgb
from cac.stimuli.grey_levels import with_statistics
from cac.stimuli.measures import Targets

TONES = frozenset({"luminance", "contrast", "histogram", "spectrum"})
_CLOSE_ENOUGH = 0.2  # grey levels
_MOST_GAIN = 8.0  # a flat object has only noise to raise
_SAMPLES = 60_000
_ROUNDS = 25


def in_grey(image: Pixels) -> Pixels:
    """The image with equal red, green and blue."""
    grey = image.copy()
    grey[..., :3] = np.rint(to_grey(image))[..., None]
    return grey


def silhouette(matte: Pixels, colour: str) -> Pixels:
    """RGBA: one flat colour, wholly there or not, except for a smooth edge."""
    height, width = matte.shape
    inside = matte >= 128
    around = np.pad(inside, 1, mode="edge")
    edge = np.zeros_like(inside)
    for y, x in ((0, 1), (1, 0), (1, 2), (2, 1)):
        edge |= around[y : y + height, x : x + width] != inside
    flat = np.empty((height, width, 4), np.uint8)
    flat[..., :3] = to_rgb(colour)
    flat[..., 3] = np.where(edge, matte, inside * np.uint8(255))
    return flat


def oval_cover(size: Size, oval: Sequence[float]) -> Floats:
    """(H, W): the share of each pixel within an oval of this centre, width and height."""
    x, y, width, height = oval
    rows, columns = np.ogrid[: size[1], : size[0]]
    across, down = (columns - x) / (width / 2), (rows - y) / (height / 2)
    radius = np.hypot(across, down)
    slope = np.hypot(across / (width / 2), down / (height / 2)) + 1e-12
    return np.where(radius < 0.5, 1, np.clip(0.5 - (radius - 1) * radius / slope, 0, 1))


def through(picture: Pixels, cover: Floats, background: str) -> Pixels:
    """The picture where `cover` is 1. Elsewhere RGBA is clear, and RGB shows the colour."""
    alpha = np.rint(cover * (picture[..., 3] if picture.shape[2] == 4 else 255)).astype(np.uint8)
    masked = without_hidden_colours(np.dstack([picture[..., :3], alpha]))
    return masked if picture.shape[2] == 4 else flatten(masked, background)


def tone(image: Pixels, mask: Mask) -> tuple[float, float]:
    """The mean and the standard deviation of the grey levels under `mask`."""
    grey = to_grey(image[mask])
    return float(grey.mean(dtype=np.float64)), float(grey.std(dtype=np.float64))


def _toned(colours: Pixels, cover: Floats, gain: float, offset: float) -> Floats:
    """Grey levels become `gain * grey + offset`. All channels move alike, which keeps the hue."""
    shift = (to_grey(colours) * np.float32(gain - 1) + np.float32(offset)) * cover
    return np.clip(colours + shift[..., None], 0, 255)


def with_tone(image: Pixels, matte: Pixels, targets: Targets, scale: float = 1.0) -> Pixels:
    """The image, with the object's grey levels brought to whatever `targets` hold of them.

    `scale` is the image's size over that of the set's canvas.
    """
    if not targets.keys() & TONES or not (mask := matte >= 128).any():
        return image
    if targets.keys() & {"histogram", "spectrum"}:
        image = with_statistics(image, matte, targets, scale)
    if "histogram" in targets or not targets.keys() & {"luminance", "contrast"}:
        return image
    mean, deviation = tone(image, mask)
    luminance, contrast = targets.get("luminance", mean), targets.get("contrast", deviation)
    if max(abs(luminance - mean), abs(contrast - deviation)) <= _CLOSE_ENOUGH:
        return image

    # Without alpha, a pixel at the edge is partly background, which must stay as it is.
    cover = matte / np.float32(255) if image.shape[2] == 3 else (matte > 0).astype(np.float32)
    inside = np.flatnonzero(mask)
    if len(inside) > _SAMPLES:
        inside = inside[np.random.default_rng(0).integers(len(inside), size=_SAMPLES)]
    colours, covers = image.reshape(-1, image.shape[2])[inside, :3], cover.ravel()[inside]
    # The sample is asked for the change that the whole object needs, which cancels its own error.
    start = to_grey(colours).astype(np.float64)
    luminance, contrast = luminance + start.mean() - mean, contrast + start.std() - deviation

    # Clipping at black and white takes back part of each change, so it is made again.
    gain, centre, grey = 1.0, mean, start
    for _ in range(_ROUNDS):
        if max(abs(luminance - grey.mean()), abs(contrast - grey.std())) < _CLOSE_ENOUGH / 4:
            break
        gain = float(np.clip(gain * contrast / max(grey.std(), 1e-3), 0, _MOST_GAIN))
        centre += luminance - grey.mean()
        grey = to_grey(_toned(colours, covers, gain, centre - gain * mean)).astype(np.float64)

    x0, y0, x1, y1 = bounding_box(matte)
    result, window = image.copy(), np.s_[y0:y1, x0:x1]
    toned = _toned(image[window][..., :3], cover[window], gain, centre - gain * mean)
    result[window][..., :3] = np.rint(toned)
    return result
