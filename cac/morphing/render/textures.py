"""Images as kernels read them, and the colours of sixteen pixels at a time."""

from typing import NamedTuple, TypeAlias

import numpy as np

from cac.arrays import Array, Box, Pixels, Points, Size
from cac.kernels import kernel
from cac.kernels.lanes import (
    WIDTH,
    Lanes,
    bit_patterns,
    clamp,
    load,
    prefetch,
    to_float,
    whole_lanes,
)

Colours: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes]  # red, green, blue and alpha, 0..255

# Reads are held this far inside a texture, so its rim is what lies beyond it.
RIM = 3
_LONGEST_READ = 6  # pixels from the centre of a footprint
_CELL = 8  # pixels


class Texture(NamedTuple):
    """A piece of the canvas, with a rim of `RIM` pixels that is transparent or repeats its edge."""

    pixels: Array
    """(H, W) int32: the four bytes of premultiplied sRGB and alpha."""
    left: int
    top: int


def plain_texture(red: int, green: int, blue: int, alpha: int) -> Texture:
    """One colour everywhere, which kernels know by its single row."""
    pixels = np.full((1, WIDTH, 4), (red, green, blue, alpha), np.uint8)
    return Texture(pixels.view(np.int32)[..., 0], 0, 0)


def channels_of(texture: Texture) -> Pixels:
    """A texture's pixels as an (H, W, 4) view."""
    return texture.pixels.view(np.uint8).reshape(*texture.pixels.shape, 4)


def repeat_edges(texture: Texture, width: int, kept: int = -1) -> None:
    """Fill all round a picture that is `width` wide with the `kept` bits of its edge pixels."""
    pixels = texture.pixels
    pixels[:, :RIM] = pixels[:, [RIM]] & kept
    pixels[:, RIM + width :] = pixels[:, [RIM + width - 1]] & kept
    pixels[:RIM], pixels[-RIM:] = pixels[RIM] & kept, pixels[-RIM - 1] & kept


def new_texture(box: Box) -> Texture:
    """A transparent texture for a box of the canvas, widened to whole lanes."""
    x0, y0, x1, y1 = box
    shape = y1 - y0 + 2 * RIM, whole_lanes(x1 - x0) + WIDTH
    return Texture(np.zeros(shape, np.int32), x0 - RIM, y0 - RIM)


def holds_any(texture: Texture, above: int, low: Points, high: Points) -> Array:
    """For boxes between (N, 2) corners on the canvas, whether a read in each may find a pixel whose
    fourth byte is `above` this."""
    pixels = texture.pixels.view(np.uint32)  # that byte is the highest
    bands = np.array([pixels[y : y + _CELL].max(axis=0) for y in range(0, len(pixels), _CELL)])
    cells = np.max([bands[:, x::_CELL] for x in range(_CELL)], axis=0) >> 24 > above
    sums = np.pad(cells.cumsum(axis=0).cumsum(axis=1), (1, 0))
    origin, limit = np.array([texture.left, texture.top]), cells.shape[::-1]
    x0, y0 = ((low - origin - _LONGEST_READ) / _CELL).clip(0, limit).astype(int).T
    x1, y1 = ((high - origin + _LONGEST_READ) / _CELL + 1).clip(0, limit).astype(int).T
    return sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0] > 0


@kernel
def _copy_in(rows: Pixels, alpha: Pixels, multiply: bool, pixels: Array, x0: int, y0: int) -> None:
    (height, width), channels = alpha.shape, rows.shape[1] // alpha.shape[1]
    for y in range(height):
        colours, alphas, row = rows[y], alpha[y], pixels[y0 + y, x0:]
        for x in range(width):
            at = np.uint64(x * channels)
            red, green, blue = colours[at], colours[at + np.uint64(1)], colours[at + np.uint64(2)]
            cover = np.int64(alphas[x])
            if multiply and cover < 255:
                red = (red * cover + 127) // 255
                green = (green * cover + 127) // 255
                blue = (blue * cover + 127) // 255
            row[x] = red | green << 8 | blue << 16 | cover << 24


def copy_in(texture: Texture, image: Pixels, alpha: Pixels, corner: Size, multiply: bool) -> None:
    """Put an image's colours and a fourth byte at a corner on the canvas, premultiplied or not."""
    image, alpha = (np.require(array, np.uint8, ["C", "W"]) for array in (image, alpha))
    x0, y0 = corner[0] - texture.left, corner[1] - texture.top
    _copy_in(image.reshape(len(image), -1), alpha, multiply, texture.pixels, x0, y0)


@kernel(inline=True)
def unpack(pixels: Lanes) -> Colours:
    """The channels of a texture's pixels."""
    return (
        to_float(pixels & 255),
        to_float((pixels >> 8) & 255),
        to_float((pixels >> 16) & 255),
        to_float(pixels >> 24),
    )


@kernel(inline=True)
def _to_byte(level: Lanes) -> Lanes:
    return bit_patterns(clamp(level, 0.0, 255.0) + 2.0**23)  # which leaves it, rounded, at the end


@kernel(inline=True)
def pack(colours: Colours) -> Lanes:
    """Pixels from channels, which are rounded and held within 0..255."""
    red, green, blue, alpha = colours
    return _to_byte(red) & 255 | _to_byte(green) << 8 | _to_byte(blue) << 16 | _to_byte(alpha) << 24


@kernel(inline=True)
def pack_opaque(red: Lanes, green: Lanes, blue: Lanes) -> Lanes:
    """`pack`, with an alpha of 255."""
    return _to_byte(red) | _to_byte(green) << 8 | _to_byte(blue) << 16 | -1 << 24


@kernel(inline=True)
def scaled(colours: Colours, weight: Lanes) -> Colours:
    """`colours * weight`."""
    return colours[0] * weight, colours[1] * weight, colours[2] * weight, colours[3] * weight


@kernel(inline=True)
def add_scaled(total: Colours, colours: Colours, weight: Lanes) -> Colours:
    """`total + colours * weight`."""
    return (
        total[0] + colours[0] * weight,
        total[1] + colours[1] * weight,
        total[2] + colours[2] * weight,
        total[3] + colours[3] * weight,
    )


@kernel(inline=True)
def still_pixels(texture: Texture, x: int, y: int) -> Lanes:
    """The pixels of a background from a point of the canvas on. Later ones are fetched ahead."""
    height, width = texture.pixels.shape
    at = (y - texture.top) * width + x - texture.left if height > 1 else 0
    prefetch(texture.pixels, at + 2 * WIDTH)
    return load(texture.pixels, at)
