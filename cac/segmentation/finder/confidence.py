"""How far an outline can be trusted: from how decided the looks were, and how well they agree."""

from functools import cache
from pathlib import Path

import numpy as np

from cac.arrays import Floats, Mask
from cac.imaging.morphology import erode, label
from cac.segmentation.finder.perceptron import Cues, probability
from cac.segmentation.finder.search import Estimate
from cac.segmentation.finder.views import Hints
from cac.segmentation.result import DOUBTFUL_BELOW

CONFIDENCE_FILE = Path(__file__).with_name("confidence.npz")
RIVAL = 0.3  # of the largest piece: what a second must measure to be an object in its own right
_CONTACT = 0.025  # of the root of the area: half the width of a mere touch
_AMONG_RIVALS = 0.9 * DOUBTFUL_BELOW
_SEVERAL = "It seems to hold more than one object. Draw a box round one, or set 'objects' to 'all'."
_UNSURE = "It is unclear what belongs to the object. If it is wrong, add a box or strokes."


def _disagreement(estimate: Estimate, fine: Estimate, mask: Mask) -> float:
    """The log of the shortfall in Dice of a mask on `fine`'s pixels, were the estimate true."""
    total = estimate.belief.sum() * estimate.view.pixel_size.prod() / fine.view.pixel_size.prod()
    dice = 2 * estimate.seen_from(fine.view)[mask].sum() / (np.count_nonzero(mask) + total)
    return np.log(1.01 - min(dice, 1))


def _indecision(belief: Floats) -> float:
    return np.log((belief * (1 - belief)).sum() / (belief.sum() + 1) + 0.01)


def _rival(mask: Mask) -> float:
    """The second largest piece over the largest. Two that barely touch count as two."""
    cores = erode(mask, round(_CONTACT * np.sqrt(np.count_nonzero(mask))))
    *_, second, largest = np.sort([0, 0, *np.bincount(label(cores, diagonal=False)[0][cores])])
    return second / max(largest, 1)


def outline_cues(estimates: tuple[Estimate, ...], mask: Mask, seeds: Hints) -> Cues:
    """For the one outline, a `mask` on the pixels of the last and finest estimate: is it right?"""
    fine = estimates[-1]
    length = sum(np.count_nonzero(np.diff(mask, axis=axis)) for axis in (0, 1))
    rim = sum(np.count_nonzero(side) for side in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))
    seeded = [seeds.box is not None, seeds.on_object.size > 0]
    cues = {
        "disagreement": [_disagreement(each, fine, mask) for each in estimates],
        "indecision": [_indecision(each.belief) for each in estimates],
        "raggedness": np.log((length + 1) / np.sqrt(np.count_nonzero(mask))),
        "on rim": np.sqrt(rim / (rim + length)),
        "seeded": seeded,
        "rival": 0 if any(seeded) else _rival(mask),
    }
    return {name: np.array(values, float, ndmin=1) for name, values in cues.items()}


@cache
def _weights() -> dict[str, Floats]:
    with np.load(CONFIDENCE_FILE) as stored:
        return dict(stored)


def rate(cues: Cues, finder: str) -> tuple[float, str]:
    """The confidence in an outline of the `backbone` or `colour` finder, and why it is low."""
    odds = sum(_weights()[f"{finder}/{name}"] @ values for name, values in cues.items())
    confidence = float(probability(odds + _weights()[f"{finder}/bias"]))
    if cues["rival"] < RIVAL:
        return confidence, _UNSURE if confidence < DOUBTFUL_BELOW else ""
    return min(confidence, _AMONG_RIVALS), _SEVERAL
