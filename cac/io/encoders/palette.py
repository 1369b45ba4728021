"""Reducing frames to one palette, so that a colour looks the same in every frame.

Pillow's dither is slower (`benchmarks/libraries.py`), and its diffused error flickers.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import Image

from cac.arrays import Array, Pixels
from cac.kernels import kernel

TRANSPARENT = 255  # the index after the last colour
_SAMPLES_A_FRAME = 1024
_FLAT_SHARE = 0.02  # a colour that fills this much of a frame is kept exactly
_FLAT_COLOURS = 96
_CELLS = 64  # along each side of the colour cube


def _bayer(order: int) -> Array:
    """The thresholds of an ordered dither, which unlike diffused error stays still over time."""
    ranks = np.zeros((1, 1))
    for _ in range(order):
        ranks = np.block([[4 * ranks, 4 * ranks + 2], [4 * ranks + 3, 4 * ranks + 1]])
    return (ranks + 0.5) / ranks.size


@kernel
def _fill_nearest(channels: Array, nearest: Array) -> None:
    """For each cell of the cube, which colour of `channels` (3, N) is nearest its centre."""
    for cell in range(len(nearest)):
        red, green, blue = (cell >> 12) * 4 + 2, (cell >> 6 & 63) * 4 + 2, (cell & 63) * 4 + 2
        best = np.int32(2**31 - 1)
        for index in range(channels.shape[1]):
            r, g, b = (
                channels[0, index] - red,
                channels[1, index] - green,
                channels[2, index] - blue,
            )
            best = min(best, np.int32((r * r + g * g + b * b) * 256 + index))
        nearest[cell] = best & 255


@kernel(inline=True)
def _cell(red: Any, green: Any, blue: Any) -> int:
    red, green, blue = min(max(red, 0), 255), min(max(green, 0), 255), min(max(blue, 0), 255)
    return (red >> 2) << 12 | (green >> 2) << 6 | blue >> 2


@kernel
def _dither(pixels: Array, channels: Array, nearest: Array, thresholds: Array, out: Array) -> None:
    """Mix each pixel's nearest colour with the one on its far side, in the ratio that fits best."""
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            if pixels.shape[2] == 4 and pixels[y, x, 3] < 128:
                out[y, x] = TRANSPARENT
                continue
            red, green = np.int64(pixels[y, x, 0]), np.int64(pixels[y, x, 1])
            blue = np.int64(pixels[y, x, 2])
            near = nearest[_cell(red, green, blue)]
            r, g, b = red - channels[0, near], green - channels[1, near], blue - channels[2, near]
            far = nearest[_cell(red + 2 * r, green + 2 * g, blue + 2 * b)]
            along, length = 0, 0
            for channel in range(3):
                step = channels[channel, far] - channels[channel, near]
                along += step * (pixels[y, x, channel] - channels[channel, near])
                length += step * step
            out[y, x] = far if along > thresholds[y & 7, x & 7] * length else near


def _census(pixels: Pixels) -> Counter[bytes]:
    """How often each colour occurs in a sample of the visible pixels."""
    rows = pixels.reshape(-1, pixels.shape[2])
    chosen = rows[np.random.default_rng(0).integers(len(rows), size=_SAMPLES_A_FRAME)]
    visible = chosen[chosen[:, 3] >= 128] if rows.shape[1] == 4 else chosen
    colours = visible[:, :3].tobytes()
    return Counter(colours[start : start + 3] for start in range(0, len(colours), 3))


def _flat_colours(censuses: list[Counter[bytes]]) -> list[bytes]:
    """The colours that fill large areas, the largest first."""
    areas: Counter[bytes] = Counter()
    for census in censuses:
        large = _FLAT_SHARE * census.total()
        areas.update({colour: count for colour, count in census.items() if count > large})
    return [colour for colour, _ in areas.most_common(_FLAT_COLOURS)]


def _spanning_colours(censuses: list[Counter[bytes]], count: int) -> bytes:
    """At most `count` colours that come near all of these.

    A colour counts once a frame, which stops a plain background from taking most of them.
    """
    colours = b"".join(colour for census in censuses for colour in census) or bytes(3)
    swatch = Image.frombytes("RGB", (len(colours) // 3, 1), colours)
    settled = 1 + swatch.width // 25  # k-means stops when fewer pixels than this change colour
    return bytes(swatch.quantize(count, Image.Quantize.MAXCOVERAGE, settled).getpalette() or [])


class Palette:
    """Up to 255 colours chosen for a sample of frames."""

    def __init__(self, frames: Iterable[Pixels]) -> None:
        censuses = [_census(frame) for frame in frames]
        flat = _flat_colours(censuses)
        colours = b"".join(flat) + _spanning_colours(censuses, TRANSPARENT - len(flat))
        self.colours: Pixels = np.frombuffer(colours, np.uint8).reshape(-1, 3)
        self._channels = np.ascontiguousarray(self.colours.T, np.int32)
        self._thresholds = _bayer(3)
        self._nearest = np.empty(_CELLS**3, np.uint8)
        _fill_nearest(self._channels, self._nearest)
        for index in reversed(range(len(flat))):
            self._nearest.reshape((_CELLS,) * 3)[tuple(self.colours[index] >> 2)] = index

    def indices(self, pixels: Pixels) -> Pixels:
        """(H, W): each pixel's place in the palette, or `TRANSPARENT` if it mostly is."""
        out = np.empty(pixels.shape[:2], np.uint8)
        pixels = np.require(pixels, requirements=["C", "W"])
        _dither(pixels, self._channels, self._nearest, self._thresholds, out)
        return out
