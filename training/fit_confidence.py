"""Fit the weights that rate an outline, for the finder with the backbone and without.

Run `python -m training.fit_confidence` after fitting either finder. It needs outlines of photos
that the finder has not seen, so it takes every other held-out photo.
"""

from typing import Any

import numpy as np
from sklearn.linear_model import Ridge

from benchmarks.object_sets import SEEDS, Case, read_cases
from cac.arrays import Floats
from cac.backbone.features import Backbone, load_backbone
from cac.segmentation.finder.confidence import CONFIDENCE_FILE, RIVAL
from cac.segmentation.finder.find import find_in_rgb
from cac.segmentation.finder.views import Hints

_GOOD_DICE, _STEEPNESS = 90, 2.5


def fit(cases: list[Case], backbone: Backbone | None, flagged: float) -> dict[str, Floats]:
    """A regression of the log shortfall in Dice, set to flag this share of good outlines."""
    seen, scores = [], []
    for case in cases:
        for kind in SEEDS[case.folder.name]:
            seeds = Hints.of(*map(case.seed(kind).get, ("box", "circle", "scribbles")))
            region, cues = find_in_rgb(case.image, seeds, backbone)
            seen.append(cues)
            scores.append(case.dice(region.mask))
    names, dice = list(seen[0]), np.array(scores)
    table = np.array([np.concatenate([cues[name] for name in names]) for cues in seen])
    spread = table.std(axis=0) + 0.05
    weights = Ridge(10).fit(table / spread, -np.log(103 - dice)).coef_ * _STEEPNESS / spread
    alone = np.array([cues["rival"].item() < RIVAL for cues in seen])
    bias = -np.quantile(np.where(alone, table @ weights, -1e3)[dice > _GOOD_DICE], flagged)
    ends = np.cumsum([len(seen[0][name]) for name in names])
    return dict(zip(names, np.split(weights, ends[:-1]), strict=True)) | {"bias": bias}


def main() -> None:
    """Rewrite the package's `confidence.npz`."""
    cases = [case for name in SEEDS for case in read_cases(name, "held out")[::2]]
    fitted = {
        "backbone": fit(cases, load_backbone("dinov2"), 0.09),
        # It has seen none of ECSSD. It errs so often that catching it costs many false alarms.
        "colour": fit(cases + read_cases("ecssd", "tuning"), None, 0.18),
    }
    named: dict[str, Any] = {
        f"{finder}/{name}": each[name] for finder, each in fitted.items() for name in each
    }
    np.savez(CONFIDENCE_FILE, **named)


if __name__ == "__main__":
    main()
