"""A smooth map through noisy pairs of points, by moving least squares. Points are complex."""

from typing import NamedTuple, Self

import numpy as np

from cac.arrays import Array, Floats
from cac.geometry.complex_plane import as_complex
from cac.kernels import kernel

# Where the pairs nearby lie along a line, the map's slope across it stays that of the whole.
_RIDGE = 0.05


@kernel(reorder=True)
def _local_fits(points: Array, pairs: Floats, fits: Array) -> None:
    """`pairs` has rows of x, y, the two values to fit, and the weight. The reach is 1."""
    xs, ys, us, vs, weights = pairs[0], pairs[1], pairs[2], pairs[3], pairs[4]
    for k in range(len(points)):
        total = x = y = u = v = xx = xy = yy = xu = xv = yu = yv = 0.0
        for i in range(len(xs)):
            dx, dy = xs[i] - points[k].real, ys[i] - points[k].imag
            # A bell with long tails, so that far from all pairs the nearest still lead.
            bell = 3 / (3 + dx * dx + dy * dy)
            w = weights[i] * (bell * bell) * (bell * bell)
            total, x, y, u, v = total + w, x + w * dx, y + w * dy, u + w * us[i], v + w * vs[i]
            xx, xy, yy = xx + w * dx * dx, xy + w * dx * dy, yy + w * dy * dy
            xu, xv = xu + w * dx * us[i], xv + w * dx * vs[i]
            yu, yv = yu + w * dy * us[i], yv + w * dy * vs[i]
        x, y, mean = x / total, y / total, complex(u, v) / total
        ridge = _RIDGE * (1 + x * x + y * y)
        xx, xy, yy = xx / total - x * x + ridge, xy / total - x * y, yy / total - y * y + ridge
        along_x, along_y = complex(xu, xv) / total - x * mean, complex(yu, yv) / total - y * mean
        lean = (yy * x - xy * y) * along_x + (xx * y - xy * x) * along_y
        fits[k] = mean - lean / (xx * yy - xy * xy)


class Pairs(NamedTuple):
    """Points of the first object, their partners in the second, and how much each pair counts."""

    first: Array
    second: Array
    weights: Floats

    def reversed(self) -> Self:
        """From the second object to the first."""
        return self._replace(first=self.second, second=self.first)

    def weighted(self, factors: Floats | float) -> Self:
        """The same pairs, counting so many times as much."""
        return self._replace(weights=self.weights * factors)

    def joined(self, other: "Pairs") -> "Pairs":
        """These pairs, then the other's."""
        return Pairs(*map(np.append, self, other))

    def similarity(self) -> tuple[complex, complex]:
        """The factor and the offset that fit all the pairs best. One pair gives only an offset."""
        here, there = (np.average(side, weights=self.weights) for side in self[:2])
        spread = (self.weights * abs(self.first - here) ** 2).sum()
        product = (self.weights * (self.first - here).conj() * (self.second - there)).sum()
        factor = product / spread if abs(product) > 1e-12 else 1
        return complex(factor), complex(there - factor * here)

    def carry(self, points: Array, reach: float) -> Array:
        """Where points go, each by the affine map that fits the pairs within about `reach`."""
        factor, offset = self.similarity()
        rest, places = self.second - factor * self.first - offset, self.first / reach
        fits = np.empty(points.size, complex)
        rows = np.array([places.real, places.imag, rest.real, rest.imag, self.weights])
        _local_fits(points.ravel().astype(complex) / reach, rows, fits)
        return factor * points + offset + fits.reshape(points.shape)


def as_pairs(points: Floats) -> Pairs:
    """(K, 2, 2) points, all counting alike."""
    first, second = as_complex(points).T
    return Pairs(first, second, np.ones(len(points)))


NO_PAIRS = Pairs(np.empty(0, complex), np.empty(0, complex), np.empty(0))
