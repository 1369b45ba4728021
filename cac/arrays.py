"""Names for array types, and their allocation for vector instructions.

Points are (x, y) in pixels of the upright image, with pixel centres on integers.
"""

import math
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
