"""A glance at a sample of pixels, which turns photos away before their inks are looked for."""

import numpy as np

from cac.arrays import Floats, Mask, Pixels
from cac.geometry.regions import bounding_box

EXACT = 4  # levels: on an ink
MOST_INKS, SAMPLES = 8, 40_000


def premultiplied(image: Pixels) -> Floats:
    """RGBA, 0..255."""
    pixels = np.full((*image.shape[:-1], 4), 255, np.float32)
    pixels[..., : image.shape[-1]] = image
    pixels[..., :3] *= pixels[..., 3:] / 255
    return pixels


def colour_gap(pixels: Floats, other: Floats) -> Floats:
    """The difference in the most different channel."""
    red, green, blue, alpha = np.moveaxis(np.abs(pixels - other), -1, 0)
    return np.maximum(np.maximum(red, green), np.maximum(blue, alpha))


def commonest(pixels: Floats) -> Floats:
    """Those of (N, 4) pixels that have about the commonest colour."""
    bins = ((pixels[:, :3] // 8) @ np.array([1024, 32, 1])).astype(np.intp)
    return pixels[bins == np.bincount(bins).argmax()]


def ground_of(image: Pixels, mask: Mask) -> tuple[Floats, bool]:
    """The colour round the object, and whether that is plain."""
    stride = max(1, round(np.sqrt(mask.size / SAMPLES)))
    around = premultiplied(image[::stride, ::stride][~mask[::stride, ::stride]])
    if not len(around):
        return np.zeros(4, np.float32), True
    ground = np.median(around, axis=0)
    share = np.mean(colour_gap(around, ground) <= EXACT)
    return ground, bool(ground[3] in (0, 255) and share > 0.8)


def may_be_flat(image: Pixels, mask: Mask) -> bool:
    """Whether the ground is plain, and a few colours fill much of the object's inside."""
    if not ground_of(image, mask)[1]:
        return False
    x0, y0, x1, y1 = bounding_box(mask)
    stride = max(3, max(x1 - x0, y1 - y0) // 48)
    pixels, inside = image[y0:y1:stride, x0:x1:stride], mask[y0:y1:stride, x0:x1:stride]
    across = inside[:, :-2] & inside[:, 1:-1] & inside[:, 2:]
    deep = across[:-2] & across[1:-1] & across[2:]
    left = premultiplied(pixels[1:-1, 1:-1][deep])
    for _ in range(MOST_INKS + 1):
        if len(left) <= 0.4 * deep.sum() + 0.2 * inside.sum():
            return True
        left = left[colour_gap(left, np.median(commonest(left), axis=0)) > EXACT]
    return False
