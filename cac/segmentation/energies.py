"""The region energies of the cage paper, behind one interface.

Each has the form of equation 10: a sum over the pixels of both regions of a cost under that
region's model. Moving the contour over a pixel changes the sum by the difference of its two
costs, so that map is all that the solver needs.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from cac.arrays import Array, Floats, Mask
from cac.errors import CacError, suggestion
from cac.imaging.colour import to_grey
from cac.segmentation.mixtures import Gaussians

_SAMPLES = 1200
_GOLDEN = (5**0.5 - 1) / 2
_PIXELS_AT_ONCE = 1 << 16


class Energy(ABC):
    """Subclass this, write `cost`, and pass an instance as `energy=`.

    >>> import numpy as np
    >>> class Median(cac.Energy):
    ...     def cost(self, pixels, sample):
    ...         return abs(pixels - np.median(sample, axis=0)).sum(axis=1)
    >>> found = cac.segment(image, circle=(300, 200, 60), energy=Median())
    """

    @abstractmethod
    def cost(self, pixels: Floats, sample: Floats) -> Floats:
        """(P,) costs, such as -log P, of (P, C) pixels in the region that gave (S, C) `sample`."""

    def features(self, image: Floats) -> Floats:
        """The (H, W, C) values that `cost` is given, from a float32 image in 0..255."""
        return image

    def likelihood(self, image: Array, inside: Mask, outside: Mask) -> Floats:
        """The (H, W) map of each pixel's cost as background less its cost as object."""
        features = self.features(np.atleast_3d(image).astype(np.float32))
        pixels = features.reshape(inside.size, -1)
        ratio = np.subtract(
            self.cost(pixels, _sample(pixels, outside)), self.cost(pixels, _sample(pixels, inside))
        )
        if ratio.shape != (inside.size,) or not np.isfinite(ratio).all():
            raise CacError(f"{type(self).__name__}.cost must give one finite number a pixel.")
        return ratio.reshape(inside.shape).astype(np.float32)


class Mean(Energy):
    """The squared distance from the region's mean, as in Chan and Vese's model."""

    def cost(self, pixels: Floats, sample: Floats) -> Floats:
        offsets = (pixels - sample.mean(axis=0)) / 32
        return np.einsum("pc,pc->p", offsets, offsets) / 2


@dataclass(frozen=True)
class GaussianMixture(Energy):
    """Equations 10 and 11. One component gives the Gaussian energy of equations 8 and 9."""

    components: int = 3
    grey: bool = False

    def features(self, image: Floats) -> Floats:
        if not self.grey:
            return image
        return to_grey(image)[..., None] if image.shape[2] >= 3 else image[..., :1]

    def cost(self, pixels: Floats, sample: Floats) -> Floats:
        mixture = Gaussians.fit(sample, self.components)
        pieces = np.split(pixels, range(_PIXELS_AT_ONCE, len(pixels), _PIXELS_AT_ONCE))
        return -np.concatenate([mixture.log_density(piece) for piece in pieces])


class Histogram(Energy):
    """-log of the region's smoothed histogram, joint over each three channels."""

    def cost(self, pixels: Floats, sample: Floats) -> Floats:
        groups = (slice(first, first + 3) for first in range(0, pixels.shape[1], 3))
        return np.sum([self._joint_cost(pixels[:, g], sample[:, g]) for g in groups], axis=0)

    @staticmethod
    def _joint_cost(pixels: Floats, sample: Floats) -> Floats:
        bins = (64, 32, 24)[pixels.shape[1] - 1]
        shape = (bins,) * pixels.shape[1]

        def cells(values: Floats) -> Array:
            return np.ravel_multi_index(tuple((values.T * (bins / 256)).astype(int)), shape, "clip")

        counts = np.bincount(cells(sample), minlength=bins ** len(shape)).reshape(shape)
        for _ in shape:
            padded = np.concatenate([counts[:1], counts, counts[-1:]])
            counts = np.moveaxis(padded[:-2] + 2 * counts + padded[2:], 0, -1)
        return -np.log(0.99 * counts.ravel() / counts.sum() + 0.01 / counts.size)[cells(pixels)]


ENERGIES: dict[str, Energy] = {
    "mean": Mean(),
    "gaussian": GaussianMixture(components=1),
    "histogram": Histogram(),
    "gm": GaussianMixture(grey=True),
    "mgm": GaussianMixture(),
}


def likelihood_map(
    image: Array, inside: Mask, outside: Mask | None = None, energy: str | Energy = "mgm"
) -> Floats:
    """The (H, W) float32 log P(object) - log P(background) of an image in 0..255.

    The models are fitted to the pixels of `inside` and of `outside`, by default all the others.
    """
    if isinstance(energy, str):
        if energy not in ENERGIES:
            raise CacError(f"There is no energy '{energy}'. {suggestion(energy, ENERGIES)}")
        energy = ENERGIES[energy]
    outside = ~inside if outside is None else outside
    if not (inside.any() and outside.any()):
        return np.zeros(inside.shape, np.float32)
    return energy.likelihood(image, inside, outside)


def _sample(pixels: Floats, region: Mask) -> Floats:
    """An even choice of the region's pixels. A fixed stride could fall in step with the rows."""
    members = np.flatnonzero(region)
    if len(members) > _SAMPLES:
        members = members[(np.arange(_SAMPLES) * _GOLDEN % 1 * len(members)).astype(int)]
    return pixels[members]
