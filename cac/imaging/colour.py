"""Conversions between sRGB, linear light and grey."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from cac.arrays import Array, Floats, Pixels
from cac.settings.colours import to_rgb

LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)  # BT.709 weights of R, G and B


def to_linear(encoded: ArrayLike) -> Floats:
    """Linear light from sRGB, both in 0..1."""
    encoded = np.asarray(encoded)
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: ArrayLike) -> Floats:
    """sRGB from linear light, both in 0..1."""
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def to_grey(image: Array) -> Floats:
    """The float32 weighted sum of the first three channels, on the image's own scale."""
    red, green, blue = (image[..., channel] * LUMINANCE[channel] for channel in range(3))
    return (red + green + blue).astype(np.float32, copy=False)


def without_hidden_colours(image: Array) -> Array:
    """The image, or if any clear pixel of it has a colour, a copy in which those are all zero."""
    if image.shape[2:] not in ((2,), (4,)) or image.dtype != np.uint8:
        return image
    pixels = np.ascontiguousarray(image).view(f"<u{image.shape[2]}")
    shown = pixels >= 256 ** (image.shape[2] - 1)
    if np.count_nonzero(shown) == np.count_nonzero(pixels):
        return image
    return (pixels * shown).view(np.uint8)


def without_opaque_alpha(image: Array) -> Array:
    """RGB if the image is RGBA that is opaque everywhere, and otherwise the image itself."""
    opaque = image.shape[2:] == (4,) and image[..., 3].min() == 255
    return np.ascontiguousarray(image[..., :3]) if opaque else image


def flatten(pixels: Pixels, colour: str = "white") -> Pixels:
    """The RGB picture of RGB or RGBA pixels in front of `colour`."""
    if pixels.shape[2] == 3:
        return pixels
    front = Image.fromarray(pixels)
    flat = Image.new("RGB", front.size, to_rgb(colour))
    flat.paste(front, mask=front)
    return np.array(flat)
