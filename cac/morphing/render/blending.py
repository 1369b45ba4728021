"""Mixing the two sides of a frame (equation 16, and its refinements)."""

from typing import NamedTuple

import numpy as np

from cac.arrays import Array
from cac.imaging.colour import LUMINANCE
from cac.kernels import kernel
from cac.kernels.fours import load_four, store_four
from cac.kernels.lanes import (
    WIDTH,
    Lanes,
    any_lane,
    clamp,
    lesser,
    load,
    magnitude,
    prefetch,
    repeat,
    root,
    seldom,
    store,
    truncate,
    where,
    whole_lanes,
    without_alpha,
)
from cac.morphing.render.painting import LINE_OF_PAINT, MATTE, OPAQUE_FROM
from cac.morphing.render.textures import (
    Colours,
    Texture,
    pack,
    pack_opaque,
    scaled,
    still_pixels,
    unpack,
)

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


class Output(NamedTuple):
    """Where a tile's lines go. Each takes 64 bytes, of which RGB leaves the last 16 meaningless."""

    pixels: Array
    start: int
    stride: int
    lines: int
    channels: int


def linearity_at(share: float) -> float:
    """The default `linearity`: whole through the middle half of a morph, and nil at its ends.

    A sixtieth of white's light lifts black by 35 levels, which would show as a jump.
    """
    return 1 - max(4 * abs(share - 0.5) - 1, 0.0) ** 2


@kernel(inline=True)
def _mixed_level(a: Lanes, b: Lanes, share: Lanes, linearity: float) -> Lanes:
    """A mixture of light is brighter than one of levels, much as a hypotenuse outgrows a side.

    The constants are fitted. Equal levels stay exact, and others come within two of sRGB's powers.
    """
    both, gap = share * (1.0 - share), b - a
    side = magnitude(gap * (share - 0.6133 * both * (1.0 - 2.0 * share)) + a + 16.72)
    longest = root(gap * (both * (1.8891 - 1.1696 * both)) * gap + side * side)
    return (longest - side) * (0.8201 * linearity) + (gap * share + a)


@kernel
def _mix_all(a: Array, b: Array, share: float, linearity: float, mixed: Array) -> None:
    for at in range(0, len(mixed), WIDTH):
        store(mixed, at, _mixed_level(load(a, at), load(b, at), repeat(share), linearity))


def mixed_levels(a: Array, b: Array, share: float) -> Array:
    """What a frame makes of two arrays of levels, before its gain."""
    rows = np.zeros((3, whole_lanes(a.size)), np.float32)
    rows[0, : a.size], rows[1, : a.size] = a.ravel(), b.ravel()
    _mix_all(rows[0], rows[1], share, linearity_at(share), rows[2])
    return rows[2, : a.size].reshape(a.shape)


@kernel(inline=True)
def _mixed(a: Colours, b: Colours, share: Lanes, linearity: float) -> tuple[Lanes, Lanes, Lanes]:
    return (
        _mixed_level(a[0], b[0], share, linearity),
        _mixed_level(a[1], b[1], share, linearity),
        _mixed_level(a[2], b[2], share, linearity),
    )


@kernel(inline=True)
def _with_contrast(
    colour: tuple[Lanes, Lanes, Lanes], how: Mixture, common: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    gain, (red, green, blue), mean = common * (0.5 * how.gain), colour, how.mean
    mean_grey = mean[0] * _RED + mean[1] * _GREEN + mean[2] * _BLUE
    grey = red * _RED + green * _GREEN + blue * _BLUE
    return (
        red + (red - (mean[0] + mean_grey) + grey) * gain,
        green + (green - (mean[1] + mean_grey) + grey) * gain,
        blue + (blue - (mean[2] + mean_grey) + grey) * gain,
    )


@kernel(inline=True)
def _stepped(level: Lanes, step: Lanes) -> Lanes:
    """`level + step` until halfway to black or white, which it then only nears.

    Clipping would flatten a dark face to black, and shift its hue.
    """
    room = where(step < 0.0, repeat(0.0), repeat(255.0)) - level
    far = 4.0 * step * step > room * room
    return level + where(far & (step * room > 0.0), room - room * room / (4.0 * step), step)


@kernel(inline=True)
def _write(output: Output, line: int, pixels: Lanes) -> None:
    at = output.start + line * output.stride
    prefetch(output.pixels, at + 12 * WIDTH)
    store(output.pixels, at, without_alpha(pixels) if output.channels == 3 else pixels)


@kernel
def blend_opaque(paint_a: Array, paint_b: Array, how: Mixture, output: Output) -> None:
    """`blend`, for tiles with no transparency and a mixture with no excess."""
    share = repeat(how.share)
    # In two passes, as the processor cannot overlap lines whose chains of steps are longer.
    for at in range(0, output.lines * LINE_OF_PAINT, LINE_OF_PAINT):
        a, b = load_four(paint_a, at), load_four(paint_b, at)
        red, green, blue = _mixed(a, b, share, how.linearity)
        common = lesser(load(paint_a, at + MATTE), load(paint_b, at + MATTE)) * (1 / 255)
        store_four(paint_a, at, (red, green, blue, common))
    for line in range(output.lines):
        red, green, blue, common = load_four(paint_a, line * LINE_OF_PAINT)
        red, green, blue = _with_contrast((red, green, blue), how, common)
        _write(output, line, pack_opaque(red, green, blue))


@kernel
def blend(paint_a: Array, paint_b: Array, how: Mixture, output: Output) -> None:
    """Write the mixture of two painted tiles."""
    for line in range(output.lines):
        at = line * LINE_OF_PAINT
        a, b = load_four(paint_a, at), load_four(paint_b, at)
        in_a, in_b = load(paint_a, at + MATTE), load(paint_b, at + MATTE)
        share, alpha = repeat(how.share), repeat(255.0)
        if any_lane((a[3] < OPAQUE_FROM) | (b[3] < OPAQUE_FROM)):
            alpha_a, alpha_b = clamp(a[3], 1e-3, 1e3), clamp(b[3], 1e-3, 1e3)
            alpha = alpha_a * (1.0 - share) + alpha_b * share
            if not any_lane(alpha > 0.5):
                _write(output, line, truncate(repeat(0.0)))
                continue
            share, by_a, by_b = alpha_b * share / alpha, 255.0 / alpha_a, 255.0 / alpha_b
            a, b, in_a, in_b = scaled(a, by_a), scaled(b, by_b), in_a * by_a, in_b * by_b
        common = clamp(where(in_a < in_b, in_a, in_b) * (1 / 255), 0.0, 1.0)
        red, green, blue = _with_contrast(_mixed(a, b, share, how.linearity), how, common)
        if seldom(how.excess != 0):
            excess = common * how.excess
            red = _stepped(red, (b[0] - a[0]) * excess)
            green = _stepped(green, (b[1] - a[1]) * excess)
            blue = _stepped(blue, (b[2] - a[2]) * excess)
        pixels = pack((red, green, blue, alpha))
        _write(output, line, where(alpha > 0.5, pixels, 0))


@kernel(inline=True)
def erase(output: Output) -> None:
    """Write a transparent tile."""
    for line in range(output.lines):
        _write(output, line, truncate(repeat(0.0)))


@kernel
def dissolve(a: Texture, b: Texture, left: int, top: int, how: Mixture, output: Output) -> None:
    """`blend`, straight from two opaque backgrounds."""
    share = repeat(how.share)
    for line in range(output.lines):
        in_a = unpack(still_pixels(a, left, top + line))
        in_b = unpack(still_pixels(b, left, top + line))
        red, green, blue = _mixed(in_a, in_b, share, how.linearity)
        _write(output, line, pack_opaque(red, green, blue))
