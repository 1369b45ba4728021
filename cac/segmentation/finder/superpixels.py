"""Small patches of like colour (SLIC, Achanta et al. 2012), and which of them touch.

scikit-image's SLIC, with its import, would slow a morph by about 5% (`benchmarks/libraries.py`).
"""

from dataclasses import dataclass

import numpy as np

from cac.arrays import Array, Floats, Indices
from cac.kernels import kernel

_SAMPLING = (3, 3, 1)  # each round moves the centres to the mean of every nth pixel
_SHORTEST_BORDER = 2


@kernel(reorder=True)
def _assign(planes: Floats, centres: Floats, reach: int, nearest: Floats, labels: Indices) -> None:
    """Planes are three of colour, then x and y in pixels; the colour is already weighted."""
    height, width = labels.shape
    for label in range(len(centres)):
        c0, c1, c2 = centres[label, 0], centres[label, 1], centres[label, 2]
        cx, cy = centres[label, 3], centres[label, 4]
        left = max(min(int(cx) - reach + 1, width - 2 * reach), 0)
        for y in range(max(int(cy) - reach + 1, 0), min(int(cy) + reach + 1, height)):
            dy = np.float32(y) - cy
            for step in range(min(2 * reach, width)):
                x = np.uint64(left + step)  # unsigned, so that the loop vectorises
                d0, d1, d2 = planes[0, y, x] - c0, planes[1, y, x] - c1, planes[2, y, x] - c2
                dx = planes[3, y, x] - cx
                distance = d0 * d0 + d1 * d1 + d2 * d2 + dx * dx + dy * dy
                if distance < nearest[y, x]:
                    nearest[y, x], labels[y, x] = distance, label


@kernel
def _add_up(labels: Indices, planes: Floats, sums: Floats, step: int) -> None:
    for i in range(0, len(labels), step):
        row = sums[np.uint64(labels[i])]
        for plane in range(len(planes)):
            row[plane] += planes[plane, np.uint64(i)]
        row[len(planes)] += 1


def _sums(labels: Indices, planes: Array, count: int, step: int = 1) -> Floats:
    """(count, C + 1): each plane's sum over each label, then the label's area."""
    flat = np.ascontiguousarray(planes, np.float32).reshape(-1, labels.size)
    sums = np.zeros((count, len(flat) + 1), np.float32)
    _add_up(labels.ravel(), flat, sums, step)
    return sums


@dataclass(frozen=True, eq=False)
class Superpixels:
    """N patches that tile an image, and the E borders between them."""

    labels: Indices  # (H, W)
    areas: Floats  # (N,)
    centres: Floats  # (2, N): x and y
    links: Indices  # (E, 2)
    lengths: Floats  # (E,)
    _border_pixels: Indices  # (2, B): flat indexes of the pixels on both sides of the borders
    _border_links: Indices  # (B,): which link each pair belongs to; E for none

    def means(self, planes: Array) -> Floats:
        """(C, N): the mean of each of (C, H, W) planes over each patch."""
        return _sums(self.labels, planes, len(self.areas)).T[:-1] / self.areas

    def border_means(self, planes: Floats) -> Floats:
        """(C, E): the mean of each plane along each border."""
        flat = planes.reshape(len(planes), -1)
        both = flat.take(self._border_pixels[0], axis=1) + flat.take(self._border_pixels[1], axis=1)
        return _sums(self._border_links, both, len(self.links) + 1).T[:-1, :-1] / (2 * self.lengths)


def find_superpixels(colour: Floats, spacing: int, tolerance: float) -> Superpixels:
    """Patches about `spacing` wide. A step of `tolerance` in colour weighs as much as that width.

    A patch may be in several parts, which keeps thin things with their own colour.
    """
    height, width = colour.shape[1:]
    ys, xs = np.arange(height, dtype=np.int32), np.arange(width, dtype=np.int32)
    rows, columns = max(round(height / spacing), 1), max(round(width / spacing), 1)
    labels = (ys * rows // height * columns)[:, None] + xs * columns // width
    planes = np.empty((5, height, width), np.float32)
    planes[:3], planes[3], planes[4] = colour * np.float32(spacing / tolerance), xs, ys[:, None]
    sums = _sums(labels, planes, rows * columns, 5)
    for step in _SAMPLING:
        nearest = np.full(labels.shape, np.inf, np.float32)
        _assign(planes, sums[:, :5] / np.maximum(sums[:, 5:], 1), 8, nearest, labels)
        sums = _sums(labels, planes, len(sums), step)
    used = sums[:, 5] > 0
    labels, sums = (np.cumsum(used, dtype=np.int32) - 1).take(labels), sums[used]

    flat, count = labels.ravel(), len(sums)
    beside = np.flatnonzero(flat[:-1] != flat[1:])
    beside = beside[beside % width != width - 1]
    below = np.flatnonzero(flat[:-width] != flat[width:])
    pixels = np.block([[beside, below], [beside + 1, below + width]])
    a, b = flat.take(pixels)
    pairs = np.minimum(a, b) * count + np.maximum(a, b)
    touching, lengths = np.unique(pairs, return_counts=True)
    long_enough = lengths >= _SHORTEST_BORDER
    kept = touching[long_enough].astype(np.int64)
    numbers = np.full(count * count, len(kept), np.int32)
    numbers[kept] = np.arange(len(kept))
    return Superpixels(
        labels,
        sums[:, 5].copy(),
        sums.T[3:5] / sums[:, 5],
        np.column_stack(np.divmod(kept, count)),
        lengths[long_enough].astype(np.float32),
        pixels,
        numbers.take(pairs),
    )
