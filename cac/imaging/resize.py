"""Changing the size of images and maps."""

import numpy as np
from PIL import Image

from cac.arrays import Array, Size


def size_of(image: Array) -> Size:
    """The (width, height) of an image or mask."""
    return image.shape[1], image.shape[0]


def fit_within(size: Size, longest: float) -> Size:
    """`size`, shrunk if need be so that its longer side is at most `longest`."""
    scale = min(1.0, longest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def resize(image: Array, size: Size, method: Image.Resampling = Image.Resampling.BILINEAR) -> Array:
    """Resample with no aliasing. Four uint8 channels are RGBA; any type but uint8 gives float32."""
    if image.dtype != np.uint8:
        image = image.astype(np.float32, copy=False)
    if size_of(image) == size:
        return image
    if image.ndim == 3 and (image.dtype != np.uint8 or image.shape[2] not in (3, 4)):
        return np.dstack([resize(plane, size, method) for plane in np.moveaxis(image, 2, 0)])
    return np.array(Image.fromarray(image).resize(size, method, reducing_gap=3.0))
