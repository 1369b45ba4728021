import numpy as np
import pytest

from cac.correspondence.turning import shift_scores, turning_function
from tests.correspondence.drawings import FLAG, star, turned


def sampled_directions(polygon, count=200_000):
    steps = np.diff(np.vstack([polygon, polygon[:1]]), axis=0) @ [1, 1j]
    turns = np.angle(steps[1:] / steps[:-1])
    passed = (np.arange(count)[:, None] + 0.5) / count > np.cumsum(abs(steps))[:-1] / abs(
        steps
    ).sum()
    return (passed * turns).sum(axis=1)


def test_a_square_turns_by_a_quarter_at_each_quarter():
    breaks, angles = turning_function(np.array([(0.0, 0), (3, 0), (3, 3), (0, 3)]))
    assert breaks == pytest.approx([0, 0.25, 0.5, 0.75, 1])
    assert angles == pytest.approx(np.arange(4) * np.pi / 2)


@pytest.mark.parametrize("seed", range(3))
def test_the_distance_is_that_of_a_fine_sampling(seed):
    rng = np.random.default_rng(seed)
    first, second = star(rng.uniform(30, 100, 9)), star(rng.uniform(30, 100, 14))
    expected = (sampled_directions(first) - sampled_directions(second)).std()
    assert shift_scores(first, second)[0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("shift", range(len(FLAG)))
def test_the_search_finds_a_similar_cage_at_any_shift(shift):
    scores = shift_scores(FLAG.astype(float), np.roll(turned(FLAG, 130, 0.4), shift, axis=0))
    assert scores[shift] < 1e-6
    assert np.delete(scores, shift).min() > 0.3
