"""Gaussian mixtures (equation 11), fitted by expectation-maximisation.

scikit-learn's takes longer to import than a segmentation takes to run.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cac.arrays import Floats

NOISE = 3.0  # levels of 255; without it, a flat colour would have infinite density
_ITERATIONS = 5
_PIXELS_A_COMPONENT = 100  # fewer are overfitted, and then the rest of their region looks foreign


@dataclass(frozen=True, eq=False)
class Gaussians:
    """K Gaussians over C channels."""

    weights: Floats
    means: Floats
    covariances: Floats

    @classmethod
    def fit(cls, sample: Floats, components: int) -> Self:
        """Fit (S, C) pixels. The start comes from splitting them, so nothing is random."""
        values = np.ascontiguousarray(sample.T, np.float64)
        labels = _split(values, min(components, len(sample) // _PIXELS_A_COMPONENT))
        mixture = cls._from_shares(values, 1.0 * (labels == np.unique(labels)[:, None]))
        for _ in range(_ITERATIONS if components > 1 else 0):
            logs = mixture._component_logs(values)
            shares = np.exp(logs - logs.max(axis=0))
            mixture = cls._from_shares(values, shares / shares.sum(axis=0))
        return mixture

    @classmethod
    def _from_shares(cls, values: Floats, shares: Floats) -> Self:
        totals = shares.sum(axis=1) + 1e-9
        means = np.einsum("ks,cs->kc", shares, values) / totals[:, None]
        offsets = values - means[..., None]
        scatter = np.einsum("kcs,kds->kcd", offsets * shares[:, None], offsets)
        covariances = scatter / totals[:, None, None] + NOISE**2 * np.eye(len(values))
        return cls(totals / totals.sum(), means, covariances)

    def _component_logs(self, values: Floats) -> Floats:
        """(K, P) logs of each weighted density at (C, P) values, in their precision."""
        roots = np.linalg.cholesky(2 * self.covariances)
        spreads = np.log(np.sqrt(np.pi) * roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        offsets = values - self.means[..., None].astype(values.dtype)
        whitened = np.einsum("kdc,kcp->kdp", np.linalg.inv(roots).astype(values.dtype), offsets)
        peaks = (np.log(self.weights) - spreads).astype(values.dtype)
        return peaks[:, None] - np.einsum("kdp,kdp->kp", whitened, whitened)

    def log_density(self, pixels: Floats) -> Floats:
        """log P at each of (P, C) pixels."""
        logs = self._component_logs(np.ascontiguousarray(pixels.T, np.float32))
        peak = logs.max(axis=0)
        # The floor avoids denormal numbers, which are slow.
        return peak + np.log(np.exp(np.maximum(logs - peak, -30)).sum(axis=0))


def _split(values: Floats, count: int) -> Floats:
    """Labels from cutting the most scattered group at the mean of its widest channel."""
    labels = np.zeros(values.shape[1])
    scatters = [values.var(axis=1) * len(labels)]
    for label in range(1, count):
        group, channel = np.unravel_index(np.argmax(scatters), (label, len(values)))
        if not scatters[group][channel] > 1e-6:
            break
        members = labels == group
        labels[members & (values[channel] > values[channel, members].mean())] = label
        scatters.append(scatters[group])
        for changed in (int(group), label):
            part = values[:, labels == changed]
            scatters[changed] = part.var(axis=1) * part.shape[1]
    return labels
