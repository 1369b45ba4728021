"""Writing single pictures."""

import numpy as np
from imagecodecs import jpeg8_encode

from cac.arrays import Array, Pixels
from cac.files import PathLike, write_file
from cac.imaging.colour import flatten
from cac.io.encoders.png import encode_png


def encode_jpeg(pixels: Pixels, quality: int = 85, flatten_onto: str = "white") -> bytes:
    """The JPEG file of RGB or RGBA pixels, with full-resolution colour so thin lines keep it."""
    rgb = np.ascontiguousarray(flatten(pixels, flatten_onto))
    return bytes(jpeg8_encode(rgb, quality, subsampling="444"))  # Pillow would hold the GIL


def write_jpeg(path: PathLike, pixels: Pixels) -> None:
    """Write a preview."""
    write_file(path, encode_jpeg(pixels))


def write_png(path: PathLike, image: Array) -> None:
    """Write grey, RGB or RGBA pixels exactly, or a bool mask as white on black."""
    write_file(path, encode_png(image))


def write_picture(
    path: PathLike, pixels: Pixels, quality: int = 92, flatten_onto: str = "white"
) -> None:
    """Write a PNG or a JPEG, as the suffix says. The last two arguments are for a JPEG."""
    is_png = str(path).lower().endswith(".png")
    write_file(path, encode_png(pixels) if is_png else encode_jpeg(pixels, quality, flatten_onto))
