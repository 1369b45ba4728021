"""Between regions on a grid and their outlines.

The tracing, filling and distance transform of scikit-image and SciPy take several times as long
(`benchmarks/libraries.py`).
"""

import math

import numpy as np

from cac.arrays import Array, Box, Floats, Indices, Mask, Pixels, Points
from cac.errors import NoObjectError
from cac.geometry.contours import signed_area
from cac.kernels import kernel

SPECK = 0.04  # a part with less than this share of the largest's area is not part of the outline


def bounding_box(mask: Array, margin: int = 0) -> Box:
    """The smallest box round the non-zero cells, grown by `margin` within the grid."""
    rows = np.flatnonzero(mask.any(axis=1))
    if not len(rows):
        raise NoObjectError("The mask is empty. Mark the object in white.")
    columns = np.flatnonzero(mask[rows[0] : rows[-1] + 1].any(axis=0))
    return (
        max(int(columns[0]) - margin, 0),
        max(int(rows[0]) - margin, 0),
        min(int(columns[-1]) + 1 + margin, mask.shape[1]),
        min(int(rows[-1]) + 1 + margin, mask.shape[0]),
    )


def agreeing(matte: Pixels, mask: Mask) -> Pixels:
    """The matte, held at 128 or more inside the mask and below that outside it."""
    least = mask * np.uint8(128)
    return np.maximum(np.minimum(matte, least | 127), least)


@kernel
def _follow_borders(levels: Array, seen: Mask, points: Points, ends: Indices) -> int:
    """Walk each border between cells above and below 127.5, keeping the high side on the right."""
    count, rings = 0, 0
    for row in range(1, levels.shape[0] - 1):
        for column in range(1, levels.shape[1] - 1):
            if levels[row, column] < 128 or levels[row - 1, column] >= 128 or seen[row, column]:
                continue
            x, y, dx, dy = column, row, 1, 0  # the cell, and the way along its top side
            while True:
                if dx == 1:
                    if seen[y, x]:
                        break
                    seen[y, x] = True
                high, low = float(levels[y, x]), float(levels[y - dx, x + dy])
                reach = (high - 127.5) / (high - low)
                points[count, 0], points[count, 1] = x + reach * dy, y - reach * dx
                count += 1
                if levels[y + dy - dx, x + dx + dy] >= 128:  # diagonal neighbours are joined
                    x, y, dx, dy = x + dx + dy, y + dy - dx, dy, -dx
                elif levels[y + dy, x + dx] >= 128:
                    x, y = x + dx, y + dy
                else:
                    dx, dy = -dy, dx
            ends[rings] = count
            rings += 1
    return rings


def trace_outlines(region: Array) -> list[Points]:
    """Every outline of a bool mask or a uint8 coverage, to a fraction of a cell, largest first.

    Outer outlines have positive area and holes negative. No two cross.
    """
    inside = region if region.dtype == np.bool_ else region >= 128
    x0, y0, x1, y1 = bounding_box(inside, margin=1)
    window = region[y0:y1, x0:x1]
    levels = np.pad(window * np.uint8(255) if region.dtype == np.bool_ else window, 1)
    high = levels >= 128
    sides = np.count_nonzero(high[1:] != high[:-1]) + np.count_nonzero(high[:, 1:] != high[:, :-1])
    points, ends = np.empty((sides, 2)), np.empty(sides // 4, np.int64)
    rings = _follow_borders(np.ascontiguousarray(levels), np.zeros(high.shape, bool), points, ends)
    outlines = np.split(points + np.array([x0 - 1, y0 - 1]), ends[: rings - 1])
    return sorted(outlines, key=lambda outline: -abs(signed_area(outline)))


@kernel
def _add_windings(polygon: Points, steps: Array, spans: Indices) -> None:
    """`spans` has each row's first step, and the place beyond its last."""
    height, width = steps.shape
    for i in range(len(polygon)):
        xa, ya, xb, yb = polygon[i - 1, 0], polygon[i - 1, 1], polygon[i, 0], polygon[i, 1]
        for y in range(max(math.ceil(min(ya, yb)), 0), min(math.ceil(max(ya, yb)), height)):
            x = max(math.ceil(xa + (y - ya) * (xb - xa) / (yb - ya)), 0)
            if x < width:
                steps[y, x] += 1 if yb < ya else -1
            spans[y, 0], spans[y, 1] = min(spans[y, 0], x), max(spans[y, 1], min(x + 1, width))


@kernel
def _sum_windings(steps: Array, spans: Indices) -> None:
    for y in range(len(steps)):
        row, total = steps[y][spans[y, 0] : spans[y, 1]], 0
        for x in range(len(row)):
            total += row[x]
            row[x] = total != 0


def fill_outlines(outlines: list[Points], shape: tuple[int, ...]) -> Mask:
    """The cells of an (H, W) grid whose centres the outlines enclose; holes wind the other way."""
    steps, spans = np.zeros(shape[:2], np.int8), np.tile([shape[1], 0], (shape[0], 1))
    for outline in outlines:
        _add_windings(np.ascontiguousarray(outline, np.float64), steps, spans)
    _sum_windings(steps, spans)
    return steps.view(bool)


@kernel
def _distance_transform(target: Mask, distances: Floats, sites: Indices, starts: Floats) -> None:
    """Felzenszwalb and Huttenlocher's lower envelope of parabolas, after two vertical sweeps."""
    height, width = target.shape
    far = np.float32(4 * (height + width))
    for x in range(width):
        distances[0, x] = 0 if target[0, x] else far
    for y in range(1, height):
        for x in range(width):
            distances[y, x] = 0 if target[y, x] else distances[y - 1, x] + 1
    for y in range(height - 2, -1, -1):
        for x in range(width):
            distances[y, x] = min(distances[y, x], distances[y + 1, x] + 1)
    heights = starts[width + 1 :]
    for y in range(height):
        row = distances[y]
        heights[0] = np.float64(row[0]) ** 2
        top, sites[0], starts[0] = 0, 0, -math.inf
        for x in range(1, width):
            if row[x] >= far or row[x - 1] + row[x] + row[min(x + 1, width - 1)] == 0:
                continue  # no other cell is nearest to this column
            heights[x] = np.float64(row[x]) ** 2 + x * x
            while True:
                start = (heights[x] - heights[sites[top]]) / (2 * (x - sites[top]))
                if start > starts[top]:
                    break
                top -= 1
            top += 1
            sites[top], starts[top] = x, start
        starts[top + 1] = math.inf
        top = 0
        for x in range(width):
            if row[x] == 0:
                continue
            while starts[top + 1] < x:
                top += 1
            row[x] = math.sqrt(heights[sites[top]] + x * (x - 2 * sites[top]))


def distance_to(target: Mask) -> Floats:
    """The exact float32 distance from each cell to the nearest true one."""
    width = target.shape[1]
    distances = np.empty(target.shape, np.float32)
    _distance_transform(
        np.require(target, bool, ["C", "W"]),
        distances,
        np.empty(width, np.int64),
        np.empty(2 * width + 1),
    )
    return distances


def signed_distance(mask: Mask) -> Floats:
    """The float32 distance to the mask's edge, positive inside."""
    return np.where(mask, distance_to(~mask) - 0.5, 0.5 - distance_to(mask))
