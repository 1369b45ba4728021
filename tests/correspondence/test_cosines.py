import numpy as np
import pytest

from cac.correspondence.cosines import Cosines, Directions


def unit_vectors(count, seed):
    vectors = np.random.default_rng(seed).normal(0.3, 1, (count, 384)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (16, 32), (41, 75)])
def test_cosines_are_those_of_floats_whatever_the_lengths(rows, columns):
    own, others, chosen = unit_vectors(2 * rows, 0), unit_vectors(columns, 1), 2 * np.arange(rows)
    cosines = Cosines(Directions.of(40 * own), chosen, Directions.of(others / 7))
    found = cosines.at(np.arange(rows)[:, None], np.arange(columns))
    assert abs(found - own[chosen] @ others.T).max() < 0.005


def test_the_best_partner_is_alike_and_near():
    rng = np.random.default_rng(2)
    own, others, among = unit_vectors(37, 3), unit_vectors(90, 4), np.arange(5, 90, 2)
    places, expected = rng.uniform(0, 4, (len(among), 2)), rng.uniform(0, 4, (37, 2))
    best = Cosines(Directions.of(own), np.arange(37), Directions.of(others)).best(
        among, places, expected
    )
    squares = np.square(expected[:, None] - places).sum(axis=2)
    scores = own @ others[among].T - 0.1 * np.log1p(squares)
    assert (scores[np.arange(37), best] > scores.max(axis=1) - 0.01).all()
