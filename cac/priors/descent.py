"""The descent with the shape term (equation 1), in which the selector β picks the model."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cac.arrays import Floats
from cac.geometry.regions import bounding_box
from cac.priors.chan_vese import LevelSet
from cac.priors.occlusion import meet_outline, overruled, without_gaps
from cac.priors.outline import MaskOutline, values_at
from cac.priors.projection import Projection

# λ, in the evidence's own unit: log-probability. In the paper's unit that is proportional to the
# noise's variance, so the model counts for more as the image gets worse.
WEIGHT = 2.0
_HEAVISIDE_WIDTH = 3.0  # in cells, as are the reaches
_REACHES = ((5.0, 4.2, 3.6), (3.0, 3.0))
_OUTVOTED = 2.0  # how far other classes may thin the chosen one's projection
_SAMPLES = 128
_MOST_STEPS = 6
_STATIONARY = 0.02  # the share of the object's pixels that may still change in a step
# A model's similarity ξ is exp(−score), and its score is a sum with these weights.
_PER_DISSIMILARITY, _PER_COST, _PER_LOG_SPREAD = 0.3, 0.1, 1.2
_LATTICE = np.stack(np.meshgrid(*[np.linspace(-0.6, 0.6, 20)] * 2), axis=-1).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class DescentState:
    """The state of the descent."""

    inside: Floats
    """H(φ)."""
    outline: MaskOutline
    projections: list[Projection]
    dissimilarities: Floats
    """Υ between φ and each projection, in pixels."""
    selection: Floats
    """β: near 1 for one model, unless two explain the shape about as well."""

    @property
    def chosen(self) -> Projection:
        """The projection onto the selected model."""
        return self.projections[self.selection.argmax()]


def _select(
    outline: MaskOutline, projections: list[Projection], cell: float
) -> tuple[Floats, Floats]:
    """Each model's Υ and β.

    With many modes, the models of similar classes all come close to φ, and Υ hardly separates
    them. So a model is also judged by what it costs to get there, and by how near its mean is.
    """
    dissimilarities = np.array([projection.dissimilarity(outline) for projection in projections])
    low, high = np.reshape(bounding_box(outline.mask), (2, 2))
    lattice = _LATTICE * (high - low).max() + (low + high - 1) / 2
    own = values_at(outline.distances, lattice)
    spreads = np.array([projection.spread(lattice, own) for projection in projections])
    scores = (
        _PER_DISSIMILARITY * dissimilarities / cell
        + _PER_COST * np.array([projection.cost for projection in projections])
        + _PER_LOG_SPREAD * np.log(spreads / cell**2 + 0.1)
    )
    similarities = np.exp(scores.min() - scores)
    return dissimilarities, similarities / similarities.sum()


def _prior(estimate: DescentState, cell: float) -> Floats:
    """The projections' signed distances over the image, mixed by β.

    Limbs that the classes put in different places cancel in a mixture, so the chosen one's stay.
    """
    counted = np.where(estimate.selection >= 0.05 * estimate.selection.max(), estimate.selection, 0)
    prior = np.zeros(estimate.inside.shape, np.float32)
    for index in np.flatnonzero(counted):
        estimate.projections[index].add_to(prior, counted[index] / counted.sum())
    chosen = estimate.chosen
    return np.maximum(prior, chosen.laid_out(chosen.distances, prior.shape) - _OUTVOTED * cell)


def complete(
    evidence: Floats,
    seen: MaskOutline,
    projections: list[Projection],
    report: Callable[[DescentState], None] | None = None,
) -> DescentState:
    """Descend from the stationary outline `seen`, until stationary again."""
    cell = min(projections, key=lambda projection: projection.cost).scale
    samples = seen.samples(_SAMPLES, cell)
    level_set = LevelSet(seen.mask)
    outline, settled = seen, False
    for step in range(_MOST_STEPS + 1):
        if step < len(_REACHES):
            # Only what shows is projected: what a model drew itself says nothing new about it.
            reaches = cell * np.array(_REACHES[step])
            projections = [projection.refined(samples, seen, reaches) for projection in projections]
        inside = level_set.inside.copy()
        estimate = DescentState(inside, outline, projections, *_select(outline, projections, cell))
        if report:
            report(estimate)
        if settled or step == _MOST_STEPS:
            break
        prior = meet_outline(_prior(estimate, cell), samples, cell)
        prior = without_gaps(prior, seen, estimate.chosen)
        ranked = [projections[index] for index in np.argsort(-estimate.selection, kind="stable")]
        doubted = overruled(seen, prior, ranked, cell)
        shape = np.clip(0.5 + prior / (_HEAVISIDE_WIDTH * cell), 0, 1)
        level_set.descend(np.where(doubted, np.float32(0), evidence), 16, WEIGHT, shape)
        mask = level_set.inside > 0.5
        if not mask.any():
            break
        settled = step > 0 and np.count_nonzero(mask ^ outline.mask) <= _STATIONARY * mask.sum()
        outline = MaskOutline(mask)
    return estimate
