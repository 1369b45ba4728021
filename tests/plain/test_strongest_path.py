import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

from cac.segmentation.plain.shadows import _BARE, _search, _strongest_path


@pytest.mark.parametrize("seed", range(5))
def test_the_path_costs_what_scipys_shortest_does(seed):
    rng = np.random.default_rng(seed)
    worths = np.where(rng.random((9, 12)) < 0.15, -1, rng.random((9, 12)))
    worths[0, 0] = worths[-1, -1] = 0.5
    worths = np.pad(worths, 1, constant_values=-1)
    cells, flat, width = np.argwhere(worths >= 0), worths[worths >= 0], worths.shape[1]
    gaps = cells[:, None] - cells
    bare = np.where(gaps[..., 0] == 0, _BARE, _BARE / 5)
    lengths = np.linalg.norm(gaps, axis=2) * (abs(gaps).max(axis=2) == 1)
    wanted = dijkstra(lengths / (bare + (flat[:, None] + flat) / 2), indices=0)[-1]

    start, goal = np.flatnonzero(worths >= 0)[[0, -1]]
    steps = np.outer([1, -1], [1, width - 1, width, width + 1]).ravel()
    costs, before = np.full(worths.size, np.inf), np.full(worths.size, -1)
    _search(worths.ravel(), steps, start, goal, costs, before)
    assert costs[goal] == pytest.approx(wanted)


def test_the_path_follows_an_edge_unless_a_wall_parts_its_ends():
    y, x = np.indices((40, 60))
    strength = (abs(np.hypot(x - 30, y - 35) - 25) < 1).astype(np.float32)
    ends = np.array([5.0, 35]), np.array([55.0, 35])
    path = _strongest_path(strength, x >= 0, *ends)
    assert abs(np.hypot(*(path - (30, 35)).T) - 25).max() < 1.5
    assert _strongest_path(strength, x != 30, *ends) is None
