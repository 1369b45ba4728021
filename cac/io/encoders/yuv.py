"""RGB to limited-range BT.709 4:2:0.

swscale ignores alpha, so colours of hidden pixels would tint edges.
"""

import numpy as np

from cac.arrays import Array, Pixels
from cac.kernels import kernel


@kernel(inline=True)
def _split(row: Array, channels: int, planes: Array) -> None:
    """Called with a constant `channels`, so that the loop vectorises."""
    for x in range(len(row) // channels):
        planes[0, x], planes[1, x] = row[channels * x], row[channels * x + 1]
        planes[2, x] = row[channels * x + 2]
        planes[3, x] = row[4 * x + 3] if channels == 4 else np.uint8(255)


@kernel
def _convert(
    rows: Array, width: int, behind: Array, pair: Array, y: Array, u: Array, v: Array, a: Array
) -> None:
    """`pair` (2, 4, even width) is scratch. With no rows in `a`, alpha goes onto `behind`."""
    has_alpha, even = rows.shape[1] == 4 * width, pair.shape[2]
    for line in range(len(y)):
        planes, row = pair[line & 1], rows[min(line, len(rows) - 1)]
        if has_alpha:
            _split(row, 4, planes)
        else:
            _split(row, 3, planes)
        for channel in range(4):
            planes[channel, even - 1] = planes[channel, width - 1]
        if len(a):
            for x in range(even):
                a[line, x] = planes[3, x]
        elif has_alpha:
            for channel in range(3):
                back = np.float32(behind[channel])
                for x in range(even):
                    cover = np.float32(planes[3, x]) * np.float32(1 / 255)
                    mixed = back + (np.float32(planes[channel, x]) - back) * cover
                    planes[channel, x] = np.int32(mixed + np.float32(0.5))
        for x in range(even):
            luma = 11966 * planes[0, x] + 40254 * planes[1, x] + 4064 * planes[2, x]
            y[line, x] = np.int32(luma + (33 << 15)) >> 16
        if line & 1 == 0:
            continue
        if len(a) and has_alpha:
            _borrow_hidden_colours(pair)
        for x in range(even // 2):
            red, green, blue = _block(pair, 0, x), _block(pair, 1, x), _block(pair, 2, x)
            u[line >> 1, x] = (
                np.int32(28784 * blue - 6596 * red - 22188 * green + (257 << 17)) >> 18
            )
            v[line >> 1, x] = (
                np.int32(28784 * red - 26145 * green - 2639 * blue + (257 << 17)) >> 18
            )


@kernel(inline=True)
def _block(pair: Array, channel: int, x: int) -> np.int32:
    """The sum of four pixels. In whole numbers, LLVM would take 64 bits for each."""
    above = np.float32(pair[0, channel, 2 * x]) + np.float32(pair[0, channel, 2 * x + 1])
    below = np.float32(pair[1, channel, 2 * x]) + np.float32(pair[1, channel, 2 * x + 1])
    return np.int32(above + below)


@kernel
def _borrow_hidden_colours(pair: Array) -> None:
    """Give each partly covered block its visible colour, as hidden pixels would tint the edge."""
    for x in range(pair.shape[2] // 2):
        cover = _block(pair, 3, x)
        if 0 < cover < 4 * 255:
            for channel in range(3):
                total = 0
                for corner in range(4):
                    line, column = corner >> 1, 2 * x + (corner & 1)
                    total += np.int64(pair[line, channel, column]) * pair[line, 3, column]
                for corner in range(4):
                    pair[corner >> 1, channel, 2 * x + (corner & 1)] = (total + cover // 2) // cover


def fill_planes(pixels: Pixels, behind: tuple[int, int, int], planes: list[Pixels]) -> None:
    """Fill Y, U, V and, if there is a fourth plane, A; with three, alpha goes onto `behind`.

    The planes have even sides: an odd picture's last row and column are repeated.
    """
    height, width = pixels.shape[:2]
    rows = np.require(pixels, requirements=["C", "W"]).reshape(height, -1)
    pair = np.empty((2, 4, width + width % 2), np.uint8)
    y, u, v, a = [*planes, np.empty((0, 0), np.uint8)][:4]
    _convert(rows, width, np.array(behind), pair, y, u, v, a)
