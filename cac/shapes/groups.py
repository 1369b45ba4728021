"""Whether groups of specimens differ in shape, and how well shape tells a specimen's group.

SciPy's statistics and scikit-learn are slow to load, so they are imported only where needed.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from cac.arrays import Floats, Indices, Points
from cac.lazy import once
from cac.shapes.modes import ShapeModes

PERMUTATIONS = 999
LEAST_MEMBERS = 3  # so that two are left to learn from
_MOST_LEFT_OUT_SINGLY, _FOLDS = 500, 10
_MOST_PAIRED = 10  # groups whose every pair is tested
_BATCH_CELLS = 2**22


class GroupTest(NamedTuple):
    """A permutation test of whether some groups have one mean shape."""

    groups: tuple[str, ...]
    distance: float | None
    """The Procrustes distance between the means, of a pair."""
    explained: float
    """R²: the share of the variance in shape that lies between the groups."""
    f: float
    """Goodall's F."""
    p: float
    p_adjusted: float
    """For the number of pairs, after Benjamini and Hochberg."""


class Groups:
    """The specimens that have a group, which is None for the others."""

    def __init__(self, labels: Sequence[str | None], modes: ShapeModes, features: Floats) -> None:
        self.names = list(dict.fromkeys(label for label in labels if label is not None))
        places = {name: place for place, name in enumerate(self.names)}
        self.indices = np.array([-1 if label is None else places[label] for label in labels])
        """(n,): each specimen's place in `names`, or -1."""
        self.counts = np.bincount(self.indices[self.indices >= 0], minlength=len(self.names))
        self.tested = np.flatnonzero(self.counts >= LEAST_MEMBERS)
        """The groups that are large enough for statistics, if two are and the shapes vary."""
        if len(self.tested) < 2 or not len(modes.directions):
            self.tested = self.tested[:0]
        self._modes, self._features = modes, features

    @once
    def means(self) -> Points:
        """(groups, P, 2)"""
        points = self._modes.points
        return np.array([points[self.indices == g].mean(axis=0) for g in range(len(self.names))])

    def _test(self, groups: Sequence[int]) -> GroupTest:
        from scipy import stats
        from sklearn.metrics import calinski_harabasz_score

        chosen = np.isin(self.indices, groups)
        labels, scores = self.indices[chosen], self._modes.scores[chosen]
        scores = scores - scores.mean(axis=0)

        def between(*members: Indices, axis: int) -> Floats:
            """The sum of squares between groups, which ranks permutations as F does."""
            sums = (scores[each.astype(int)].sum(axis=-2) for each in members)
            squares = np.array([np.square(total).sum(axis=-1) for total in sums])
            return (squares.T / [each.shape[axis] for each in members]).sum(axis=-1)

        samples = [np.flatnonzero(labels == group) for group in groups]
        result = stats.permutation_test(
            samples,
            between,
            vectorized=True,
            n_resamples=PERMUTATIONS,
            batch=max(_BATCH_CELLS // scores.size, 1),
            alternative="greater",
            random_state=np.random.default_rng(0),
        )
        apart = float(np.linalg.norm(self.means[groups[0]] - self.means[groups[1]]))
        return GroupTest(
            tuple(self.names[group] for group in groups),
            apart if len(groups) == 2 else None,
            float(result.statistic / (np.square(scores).sum() or 1)),
            float(calinski_harabasz_score(scores, labels)),
            *[float(result.pvalue)] * 2,
        )

    @once
    def tests(self) -> list[GroupTest]:
        """All the `tested` groups together, and then each pair of them."""
        from scipy import stats

        groups = self.tested.tolist()
        tests = [self._test(groups)] if groups else []
        if 2 < len(groups) <= _MOST_PAIRED:
            pairs = [self._test(pair) for pair in combinations(groups, 2)]
            adjusted = stats.false_discovery_control([test.p for test in pairs]).tolist()
            tests += [t._replace(p_adjusted=p) for t, p in zip(pairs, adjusted, strict=True)]
        return tests

    @once
    def probabilities(self) -> Floats:
        """(n, tested): by a linear discriminant that never saw the specimen. NaN if there is none.

        Every group is taken as equally likely: sample sizes say little of a specimen's origin.
        """
        from sklearn.covariance import OAS
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
        from sklearn.model_selection import PredefinedSplit, cross_val_predict

        found = np.full((len(self.indices), len(self.tested)), np.nan)
        if not len(self.tested):
            return found
        known = np.isin(self.indices, self.tested)
        features, labels = self._features[known], self.indices[known]
        priors = np.full(len(self.tested), 1 / len(self.tested))
        model = LinearDiscriminantAnalysis("lsqr", priors=priors, covariance_estimator=OAS())
        # Dealt out by group, so that no fold takes all of a small one.
        turns = np.argsort(np.argsort(labels, kind="stable")) % self.folds
        # The last bits would otherwise follow the core count.
        with threadpool_limits(1):
            found[known] = cross_val_predict(
                model, features, labels, cv=PredefinedSplit(turns), method="predict_proba"
            )
            if not known.all():
                found[~known] = model.fit(features, labels).predict_proba(self._features[~known])
        return found

    @property
    def folds(self) -> int:
        """One for each specimen of the `tested` groups, unless there are very many."""
        count = int(self.counts[self.tested].sum())
        return count if count <= _MOST_LEFT_OUT_SINGLY else _FOLDS

    @once
    def predicted(self) -> Indices:
        """(n,): each specimen's likeliest group, or -1."""
        if not len(self.tested):
            return np.full(len(self.indices), -1)
        return self.tested[self.probabilities.argmax(axis=1)]

    @once
    def confusion(self) -> Indices:
        """(tested, tested): how many of each row's group were put in each column's."""
        from sklearn.metrics import confusion_matrix

        return confusion_matrix(self.indices, self.predicted, labels=self.tested)

    @property
    def accuracy(self) -> float:
        """The share of the `tested` groups' specimens that were put in their own."""
        return float(self.confusion.trace() / self.confusion.sum())
