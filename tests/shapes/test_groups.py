"""The statistics of groups against slow references."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.covariance import OAS
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import calinski_harabasz_score

from cac.shapes.comparison import Comparison
from tests.shapes.drawn import blob, flower


def compared(labels, effect=0.0):
    """Noisy ovals, stretched by `effect` for each step of their label."""
    random = np.random.default_rng(0)
    shapes = [
        (flower(1, 0.3, count=24) + blob(seed, roughness=0.1) * 0.3)
        * (2 + effect * (label or 0) + random.normal(0, 0.05), 1)
        for seed, label in enumerate(labels)
    ]
    return Comparison(list(map(str, range(len(labels)))), shapes, groups=labels, outline_points=48)


def test_the_permutation_test_is_the_exact_one_of_goodalls_f():
    comparison = compared([0] * 4 + [1] * 5, effect=0.05)
    (test,), points = comparison.groups.tests, comparison.modes.points.reshape(9, -1)
    every = [
        calinski_harabasz_score(points, np.isin(range(9), c)) for c in combinations(range(9), 4)
    ]
    assert test.f == pytest.approx(every[0])
    assert test.p == pytest.approx(np.mean(np.array(every) >= every[0] - 1e-9))
    assert test.explained == pytest.approx(test.f / (test.f + 7))
    assert test.distance == pytest.approx(np.linalg.norm(points[:4].mean(0) - points[4:].mean(0)))


def test_groups_that_differ_are_told_apart_and_each_pair_is_tested():
    groups = compared([0, 1, 2] * 8, effect=0.6).groups
    assert [test.groups for test in groups.tests] == [("0", "1", "2"), *combinations("012", 2)]
    assert max(test.p_adjusted for test in groups.tests) < 0.01
    assert groups.accuracy == 1


def test_labels_that_mean_nothing_are_not_learnt():
    comparison = compared([0, 1] * 12)
    groups, features = comparison.groups, comparison.fourier.reshape(24, -1)
    assert groups.tests[0].p > 0.05
    assert groups.accuracy < 0.7
    for held in range(24):
        model = LinearDiscriminantAnalysis("lsqr", priors=[0.5, 0.5], covariance_estimator=OAS())
        model.fit(np.delete(features, held, 0), np.delete(groups.indices, held))
        assert groups.probabilities[held] == pytest.approx(model.predict_proba(features[[held]])[0])


def test_a_specimen_with_no_group_is_assigned_and_a_tiny_group_is_not_tested():
    groups = compared([0] * 5 + [1] * 5 + [None, 2], effect=0.6).groups
    assert (groups.names, groups.tested.tolist()) == (["0", "1", "2"], [0, 1])
    assert groups.predicted[-2:].tolist() == [0, 1]
    assert groups.confusion.tolist() == [[5, 0], [0, 5]]
    assert compared([0, 0, 0, None]).groups is None
    assert compared([0, 0, 0, 1]).groups.tests == []
