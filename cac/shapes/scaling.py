"""What a small collection needs of its distances alone: a map, and how clear its clusters are.

Importing scikit-learn for these would add a fifth to a comparison.
"""

import numpy as np
from scipy.spatial.distance import cdist

from cac.arrays import Floats, Indices, Points

_MOST_STEPS, _SETTLED = 300, 1e-7


def classical_scaling(distances: Floats) -> Points:
    """The two leading axes of the doubly centred squares, by subspace iteration."""
    inner = -0.5 * distances**2
    inner -= inner.mean(axis=0)
    inner -= inner.mean(axis=1)[:, None]
    basis = np.random.default_rng(0).normal(size=(len(inner), 8))
    for _ in range(12):
        basis = np.linalg.qr(inner @ basis)[0]
    values, vectors = np.linalg.eigh(basis.T @ inner @ basis)
    return (basis @ vectors * np.sqrt(values.clip(0)))[:, :-3:-1]


def least_stress(distances: Floats, places: Points) -> Points:
    """The places, moved to keep the distances best (de Leeuw's majorisation, SMACOF)."""
    before = np.inf
    for _ in range(_MOST_STEPS):
        gaps = cdist(places, places)
        stress = np.square(gaps - distances).sum()
        if before - stress < _SETTLED * np.square(gaps).sum():
            break
        pulls = distances / np.maximum(gaps, 1e-5)
        before, places = stress, (pulls.sum(axis=1)[:, None] * places - pulls @ places) / len(gaps)
    return places


def silhouette_width(distances: Floats, labels: Indices) -> float:
    """Rousseeuw's mean silhouette of clusters that are numbered from 0."""
    members = labels[:, None] == np.arange(labels.max() + 1)
    sums, sizes = distances @ members, members.sum(axis=0)
    own = sums[members] / np.maximum(sizes[labels] - 1, 1)
    nearest = np.where(members, np.inf, sums / sizes).min(axis=1)
    widths = (nearest - own) / np.maximum(np.maximum(own, nearest), 1e-300)
    return float((widths * (sizes[labels] > 1)).mean())
