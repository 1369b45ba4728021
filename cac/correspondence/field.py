"""A smooth map through noisy pairs of points, by moving least squares. Points are complex."""

from typing import NamedTuple, Self

import numpy as np

from cac.arrays import Array, Floats
from cac.geometry.complex_plane import as_complex
from cac.kernels import kernel

# Where the pairs nearby lie along a line, the map's slope across it stays that of the whole.
_RIDGE = 0.05
_SCALE = 30.0


@kernel(reorder=True)
def _local_fits(points: Array, pairs: Floats, fits: Array) -> None:
    """`pairs` has rows of x, y, the two values to fit, and the weight. The reach is 1."""
    xs, ys, us, vs, weights = pairs[0], pairs[1], pairs[2], pairs[3], pairs[4]
    for k in range(len(points)):
        total = x = y = u = v = xx = xy = yy = xu = xv = yu = yv = np.float32(0)
        here, three = points[k], np.float32(3)
        # Scaling all weights alike changes nothing, and keeps far ones within float32.
        height = np.float32(_SCALE) + here.real * here.real + here.imag * here.imag
        for i in range(len(xs)):
            dx, dy = xs[i] - here.real, ys[i] - here.imag
            # A bell with long tails, so that far from all pairs the nearest still lead.
            bell = height / (three + dx * dx + dy * dy)
            w = weights[i] * (bell * bell) * (bell * bell)
            total, x, y, u, v = total + w, x + w * dx, y + w * dy, u + w * us[i], v + w * vs[i]
            xx, xy, yy = xx + w * dx * dx, xy + w * dx * dy, yy + w * dy * dy
            xu, xv = xu + w * dx * us[i], xv + w * dx * vs[i]
            yu, yv = yu + w * dy * us[i], yv + w * dy * vs[i]
        share = 1 / np.float64(total)
        mx, my, mean = x * share, y * share, complex(u * share, v * share)
        ridge = _RIDGE * (1 + mx * mx + my * my)
        a, b = xx * share - mx * mx + ridge, xy * share - mx * my
        c = yy * share - my * my + ridge
        along_x = complex(xu * share, xv * share) - mx * mean
        along_y = complex(yu * share, yv * share) - my * mean
        lean = (c * mx - b * my) * along_x + (a * my - b * mx) * along_y
        fits[k] = mean - lean / (a * c - b * b)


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
        here, there = ((self.weights * side).sum() / self.weights.sum() for side in self[:2])
        offsets = self.first - here
        weighted = self.weights * offsets.conj()
        spread, product = (weighted * offsets).real.sum(), (weighted * (self.second - there)).sum()
        factor = product / spread if abs(product) > 1e-12 else 1
        return complex(factor), complex(there - factor * here)

    def carry(self, points: Array, reach: float) -> Array:
        """Where points go, each by the affine map that fits the pairs within about `reach`."""
        factor, offset = self.similarity()
        rest, centre = self.second - factor * self.first - offset, self.first.mean()
        places, weights = (self.first - centre) / reach, self.weights / self.weights.max()
        fits = np.empty(points.size, complex)
        rows = np.array([places.real, places.imag, rest.real, rest.imag, weights], np.float32)
        _local_fits(((points.ravel() - centre) / reach).astype(np.complex64), rows, fits)
        return factor * points + offset + fits.reshape(points.shape)


def as_pairs(points: Floats) -> Pairs:
    """(K, 2, 2) points, all counting alike."""
    first, second = as_complex(points).T
    return Pairs(first, second, np.ones(len(points)))


NO_PAIRS = Pairs(np.empty(0, complex), np.empty(0, complex), np.empty(0))
