"""Mixing the two sides of a frame (equation 16, and its refinements)."""

from typing import NamedTuple

import numpy as np

from cac.arrays import Array
from cac.imaging.colour import LUMINANCE
from cac.kernels import kernel
from cac.morphing.render.lanes import (
    WIDTH,
    Lanes,
    any_lane,
    clamp,
    load,
    mix,
    repeat,
    root,
    store,
    truncate,
    where,
    without_alpha,
)
from cac.morphing.render.painting import BLOCK_OF_PAINT, MATTE, OPAQUE_FROM
from cac.morphing.render.textures import Texture, load_colours, pack, scaled, still_pixels, unpack

_RED, _GREEN, _BLUE = LUMINANCE.tolist()


class Mixture(NamedTuple):
    """How two sides are mixed."""

    share: float = 0.0
    """The second side's weight, 0..1."""
    linearity: float = 0.0
    """0 mixes the sRGB levels themselves, and 1 mixes their light."""
    excess: float = 0.0
    """How far the object's colours go on past an end, in steps from the first to the second."""
    gain: float = 0.0
    """The share of the object's departure from `mean` that is added to it. Hue and saturation get
    half of it: the whole would turn greys into the mean's opposite colour."""
    mean: tuple[float, float, float] = (0.0, 0.0, 0.0)


def linearity_at(share: Array | float) -> Array:
    """The default `linearity`: whole through the middle half of a morph, and nil at its ends.

    A sixtieth of white's light lifts black by 35 levels, which would show as a jump.
    """
    return 1 - np.maximum(4 * np.abs(share - 0.5) - 1, 0) ** 2


# The root of linear light, plus a constant that mixing keeps, is almost straight in sRGB. So two
# short polynomials replace the powers: every level survives the round trip, and a mixture is
# within two levels of the exact one.
@kernel(inline=True)
def _to_light(level: Lanes) -> Lanes:
    rooted = ((-8.110369e-9 * level + 6.340439e-6) * level + 2.702751e-3) * level + 3.191709e-2
    return rooted * rooted


@kernel(inline=True)
def _to_level(light: Lanes) -> Lanes:
    rooted = root(light)
    return (
        ((-55.86103 * rooted + 176.6054) * rooted - 227.4425) * rooted + 373.1856
    ) * rooted - 11.4179


@kernel(inline=True)
def _mixed(a: Lanes, b: Lanes, share: Lanes, linearity: float) -> Lanes:
    if linearity == 0.0:
        return mix(a, b, share)
    of_light = _to_level(_to_light(a) * (1.0 - share) + _to_light(b) * share)
    return of_light if linearity == 1.0 else mix(mix(a, b, share), of_light, repeat(linearity))


@kernel(inline=True)
def _stepped(level: Lanes, step: Lanes) -> Lanes:
    """`level + step` until halfway to black or white, which it then only nears.

    Clipping would flatten a dark face to black, and shift its hue.
    """
    room = where(step < 0.0, repeat(0.0), repeat(255.0)) - level
    far = 4.0 * step * step > room * room
    return level + where(far & (step * room > 0.0), room - room * room / (4.0 * step), step)


@kernel(inline=True)
def _write(row: Array, block: int, channels: int, pixels: Lanes) -> None:
    store(row, block * channels * WIDTH, without_alpha(pixels) if channels == 3 else pixels)


@kernel
def blend(
    paint_a: Array, paint_b: Array, first: int, count: int, how: Mixture, channels: int, row: Array
) -> None:
    """Write `count` blocks from the block `first` of a row of bytes, and up to 16 bytes beyond."""
    for block in range(count):
        at = block * BLOCK_OF_PAINT
        a, b = load_colours(paint_a, at), load_colours(paint_b, at)
        in_a, in_b = load(paint_a, at + MATTE), load(paint_b, at + MATTE)
        share, alpha = repeat(how.share), repeat(255.0)
        if any_lane((a[3] < OPAQUE_FROM) | (b[3] < OPAQUE_FROM)):
            alpha_a, alpha_b = clamp(a[3], 1e-3, 1e3), clamp(b[3], 1e-3, 1e3)
            alpha = alpha_a * (1.0 - share) + alpha_b * share
            if not any_lane(alpha > 0.5):
                _write(row, first + block, channels, truncate(repeat(0.0)))
                continue
            share, by_a, by_b = alpha_b * share / alpha, 255.0 / alpha_a, 255.0 / alpha_b
            a, b, in_a, in_b = scaled(a, by_a), scaled(b, by_b), in_a * by_a, in_b * by_b
        red = _mixed(a[0], b[0], share, how.linearity)
        green = _mixed(a[1], b[1], share, how.linearity)
        blue = _mixed(a[2], b[2], share, how.linearity)
        common = clamp(where(in_a < in_b, in_a, in_b) * (1 / 255), 0.0, 1.0)
        gain = common * (0.5 * how.gain)
        off_red, off_green, off_blue = red - how.mean[0], green - how.mean[1], blue - how.mean[2]
        grey = off_red * _RED + off_green * _GREEN + off_blue * _BLUE
        red, green = red + (off_red + grey) * gain, green + (off_green + grey) * gain
        blue = blue + (off_blue + grey) * gain
        if how.excess:
            excess = common * how.excess
            red = _stepped(red, (b[0] - a[0]) * excess)
            green = _stepped(green, (b[1] - a[1]) * excess)
            blue = _stepped(blue, (b[2] - a[2]) * excess)
        pixels = pack((red, green, blue, alpha))
        _write(row, first + block, channels, where(alpha > 0.5, pixels, 0))


@kernel
def dissolve(
    a: Texture, b: Texture, y: int, first: int, count: int, how: Mixture, channels: int, row: Array
) -> None:
    """`blend`, straight from two backgrounds that have the same alpha, 0 or 255."""
    share = repeat(how.share)
    for block in range(first, first + count):
        in_a, in_b = (
            unpack(still_pixels(a, block * WIDTH, y)),
            unpack(still_pixels(b, block * WIDTH, y)),
        )
        red = _mixed(in_a[0], in_b[0], share, how.linearity)
        green = _mixed(in_a[1], in_b[1], share, how.linearity)
        blue = _mixed(in_a[2], in_b[2], share, how.linearity)
        _write(row, block, channels, pack((red, green, blue, in_a[3])))
