"""Names for array types, and their allocation for vector instructions.

Points are (x, y) in pixels of the upright image, with pixel centres on integers.
"""

import math
import mmap
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Points: TypeAlias = Floats  # (N, 2)
Mask: TypeAlias = NDArray[np.bool_]  # (H, W)
Pixels: TypeAlias = NDArray[np.uint8]  # (H, W), (H, W, 3) or (H, W, 4); sRGB, straight alpha
Size: TypeAlias = tuple[int, int]  # (width, height)
Box: TypeAlias = tuple[int, int, int, int]  # (x0, y0, x1, y1), end excluded

_CACHE_LINE = 64  # bytes


def aligned_empty(shape: tuple[int, ...], dtype: type = np.float32) -> Array:
    """An uninitialised array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:size].view(dtype).reshape(shape)


def blank_plane(shape: tuple[int, ...], kind: type, used: int) -> Array:
    """(H, W) zero bytes, of which about `used` will be set. Rows that stay blank take no memory.

    `np.zeros` fills reused memory, so a scan's hundreds of objects would each take its whole size.
    """
    size = shape[0] * shape[1]
    if size < max(16 * used, 1 << 18):
        return np.zeros(shape[:2], kind)
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), kind).reshape(shape[:2])
