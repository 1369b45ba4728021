"""Four sets of lanes at once: the channels of pixels, or neighbouring rows of a matrix."""

from typing import TypeAlias

import numpy as np

from cac.arrays import Array
from cac.kernels import kernel
from cac.kernels.lanes import WIDTH, Lanes, bit_patterns, gather_four, load, store

Four: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes]
WHOLE = 1.5 * 2**23  # added to a float32, it leaves the nearest whole number in the low bits
_ROWS = WIDTH * np.arange(WIDTH, dtype=np.int32)


@kernel(inline=True)
def load_four(array: Array, at: int) -> Four:
    """Four sets of lanes in a row."""
    return (
        load(array, at),
        load(array, at + WIDTH),
        load(array, at + 2 * WIDTH),
        load(array, at + 3 * WIDTH),
    )


@kernel(inline=True)
def store_four(array: Array, at: int, four: Four) -> None:
    """Write four sets of lanes in a row."""
    store(array, at, four[0])
    store(array, at + WIDTH, four[1])
    store(array, at + 2 * WIDTH, four[2])
    store(array, at + 3 * WIDTH, four[3])


@kernel(inline=True)
def transposed(array: Array, at: int) -> Four:
    """Four columns from a flat index of an (N, 16) array, each with 16 rows."""
    four: Four = gather_four(array, at, _ROWS, 0)
    return four


@kernel(inline=True)
def as_bytes(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> Lanes:
    """Floats, rounded to the bytes of an int32. A byte may be signed or not, but must fit."""
    low = bit_patterns(a + WHOLE) & 255 | (bit_patterns(b + WHOLE) & 255) << 8
    return low | (bit_patterns(c + WHOLE) & 255) << 16 | bit_patterns(d + WHOLE) << 24
