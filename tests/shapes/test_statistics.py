from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import smacof
from sklearn.metrics import adjusted_rand_score, silhouette_score

from cac.errors import CacError
from cac.geometry.contours import resample, signed_area
from cac.shapes.comparison import Comparison
from cac.shapes.distances import shape_distances
from cac.shapes.matching import match_outlines
from cac.shapes.modes import shape_modes
from cac.shapes.order import shortest_chain, similar_order
from cac.shapes.scaling import classical_scaling, least_stress, silhouette_width
from tests.shapes.drawn import blob, families, flower, mask_of, moved


def compared(shapes, **settings):
    return Comparison([str(index) for index in range(len(shapes))], shapes, **settings)


@pytest.mark.parametrize("flip", [1, -1])
def test_a_similar_copy_is_matched_point_for_point(flip):
    copy = moved(blob(2, 10) * (flip, 1), 2, 40, (7, 3), start=5)
    fixed, laid = match_outlines(blob(2, 10), copy)
    assert abs(fixed - laid).max() < 1e-3


def test_tips_are_matched_to_tips_where_equal_steps_would_miss():
    def star(long_arm):
        radii = np.array([long_arm, 0.4, 1.2, 0.4, 1, 0.4, 0.8, 0.4])
        return radii[:, None] * flower(0, 0, count=8)

    short, long = star(1.4), star(2.2)
    points = shape_modes([short, long], 400, mirror=False).image_points
    for tip in range(0, 8, 2):
        index = np.linalg.norm(points[0] - short[tip], axis=1).argmin()
        assert np.linalg.norm(points[1, index] - long[tip]) < 0.15


def test_the_first_mode_recovers_the_one_thing_that_varies():
    stretches = np.linspace(1.3, 1.9, 11)
    shapes = [flower(3, 0.2, stretch) for stretch in stretches]
    modes = shape_modes([mask_of(moved(shape, turn), 240) for turn, shape in enumerate(shapes)])
    assert modes.shares[0] > 0.9
    assert abs(np.corrcoef(modes.scores[:, 0], stretches)[0, 1]) > 0.99
    assert shape_distances([modes.mean, *shapes], "procrustes")[0, 1:].argmin() == 5


def test_modes_are_the_principal_components_of_procrustes_aligned_points():
    modes = shape_modes(families()[0], 64)
    flat = modes.points.reshape(12, -1)
    assert abs(modes.points.mean(axis=1)).max() < 1e-12
    assert np.linalg.norm(flat, axis=1) == pytest.approx(1)
    torques = (modes.points @ [1, 1j]).conj() @ (modes.mean @ [1, 1j])
    assert abs(torques.imag).max() < 1e-6
    assert modes.deviations**2 == pytest.approx(np.linalg.eigvalsh(np.cov(flat.T))[:-12:-1])
    assert modes.outline(modes.scores[3] / modes.deviations) == pytest.approx(modes.points[3])
    with pytest.raises(CacError, match="only 11 modes"):
        modes.outline([0] * 12)


def test_points_lie_on_their_outlines_and_the_mean_stays_upright():
    shape = blob(2, 10)
    shapes = [moved(shape, -0.2, 30), moved(shape, 0.2, 50), shape * (-1, 1)]
    modes = shape_modes(shapes, 300)
    assert modes.flipped.tolist() == [False, False, True]
    assert not shape_modes(shapes, mirror=False).flipped.any()
    assert modes.sizes[1] / modes.sizes[0] == pytest.approx(5 / 3, rel=1e-3)
    for points, outline in zip(modes.image_points, shapes, strict=True):
        gaps = np.linalg.norm(points[:, None] - resample(outline, 4000), axis=2).min(axis=1)
        assert gaps.max() < 2e-3 * np.ptp(outline)
    extent = np.ptp(modes.mean, axis=0) / np.ptp(shape, axis=0)
    assert extent[0] == pytest.approx(extent[1], rel=0.02)
    assert signed_area(modes.mean) > 0


@pytest.mark.parametrize("rerank", [False, True])
def test_clusters_tree_and_map_find_the_families(rerank):
    shapes, labels = families()
    comparison = compared(shapes, rerank=rerank)
    assert adjusted_rand_score(labels, comparison.clusters) == 1
    assert comparison.clusters[comparison.order].tolist() == [0] * 4 + [1] * 4 + [2] * 4
    assert (labels[comparison.neighbours(3)] == labels[:, None]).all()
    measured = comparison.distances[np.triu_indices(12, 1)]
    assert np.corrcoef(pdist(comparison.positions), measured)[0, 1] > 0.95
    assert len(set(compared(shapes, clusters=5).clusters)) == 5


def test_a_large_map_keeps_families_together():
    shapes, labels = families(30)
    positions = compared(shapes, metric="procrustes").positions
    nearest = np.linalg.norm(positions[:, None] - positions, axis=2).argsort(axis=1)[:, :10]
    assert (labels[nearest] == labels[:, None]).all()


def test_a_comparison_refuses_what_it_cannot_do():
    with pytest.raises(CacError, match="at least one"):
        compared([])
    with pytest.raises(CacError, match="only 2 shapes"):
        compared([blob(0), blob(1)], clusters=3)
    with pytest.raises(CacError, match="3 names for 2"):
        Comparison("abc", [blob(0), blob(1)])
    with pytest.raises(CacError, match="blank: The mask is empty"):
        Comparison(["good", "blank"], [blob(0), np.zeros((5, 5), bool)])


def test_similar_order_sorts_a_shuffled_series():
    depths = np.random.default_rng(0).permutation(np.linspace(0.1, 0.6, 8))
    steps = np.diff(depths[similar_order(flower(4, depth) for depth in depths)])
    assert (steps > 0).all() or (steps < 0).all()


@pytest.mark.parametrize("count", range(8))
def test_the_chain_is_about_as_short_as_the_best(count):
    points = np.random.default_rng(count).random((count, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=2)

    def cost(order):
        return (distances[list(order[:-1]), list(order[1:])] ** 2).sum()

    chain = shortest_chain(distances)
    assert sorted(chain) == list(range(count))
    assert cost(chain) <= 1.05 * min(map(cost, permutations(range(count))))


def test_the_map_and_the_silhouette_are_scikit_learns():
    points = np.random.default_rng(0).normal(size=(30, 5))
    distances, labels = squareform(pdist(points)), np.arange(30) % 4
    labels[0] = 4  # a cluster of one
    wanted = silhouette_score(distances, labels, metric="precomputed")
    assert silhouette_width(distances, labels) == pytest.approx(wanted)
    start = classical_scaling(distances)
    places = smacof(distances, init=start, n_init=1, eps=1e-7)[0]
    assert np.allclose(least_stress(distances, start), places, atol=0.02)
