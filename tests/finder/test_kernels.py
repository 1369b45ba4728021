"""Each kernel against a slow reference."""

from collections import defaultdict
from itertools import combinations, product

import numpy as np
import pytest
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra, maximum_flow, minimum_spanning_tree
from skimage import data

from cac.segmentation.finder import patch_cues, pixel_cues
from cac.segmentation.finder.filters import spread, vote
from cac.segmentation.finder.find import find_object
from cac.segmentation.finder.graphs import denoise_total_variation, gather, likeness, path_lengths
from cac.segmentation.finder.merging import RegionTree
from cac.segmentation.finder.perceptron import Perceptron, load_perceptrons, save_perceptrons
from cac.segmentation.finder.superpixels import find_superpixels
from cac.segmentation.finder.views import opponent_colours, resample
from tests.finder.scenes import RED, disc, paint


@pytest.fixture(params=range(4))
def random(request):
    return np.random.default_rng(request.param)


def grid_links(rows, columns):
    cells = np.arange(rows * columns).reshape(rows, columns)
    pairs = [(cells[:, :-1], cells[:, 1:]), (cells[:-1], cells[1:])]
    return np.unique(np.vstack([np.stack(pair, -1).reshape(-1, 2) for pair in pairs]), axis=0)


def test_spread_is_the_recursion(random):
    plane, across, down = random.random((3, *random.integers(1, 40, 2)), np.float32)
    expected = plane.astype(float)
    for lines, gates in ((expected.T, across.T), (expected, down)):
        for i in range(1, len(lines)):
            lines[i] += gates[i] * (lines[i - 1] - lines[i])
        for i in reversed(range(len(lines) - 1)):
            lines[i] += gates[i + 1] * (lines[i + 1] - lines[i])
    np.testing.assert_allclose(spread([plane], across, down)[0], expected, atol=1e-5)


def test_votes_come_from_pixels_of_like_colour():
    stripes = np.tile(np.arange(60) // 2 % 2, (50, 1)).astype(np.float32)
    for_object, against = vote(np.array([30 * stripes] * 3), stripes, 5, 16)
    assert np.array_equal(for_object > 1e-3, stripes == 1)
    assert np.array_equal(against > 1e-3, stripes == 0)


def test_likeness_and_gather(random):
    traits, weights = random.random((6, 21)), random.random((2, 21))
    expected = (1 + np.square(traits[:, None] - traits[..., None]).sum(axis=0)) ** -3 - np.eye(21)
    np.testing.assert_allclose(gather(likeness(traits), weights), weights @ expected, rtol=1e-4)


def test_path_lengths_are_dijkstras(random):
    links = grid_links(3, 4)
    costs = random.uniform(0.2, 1, len(links))
    sources = np.arange(12) == [[random.integers(12)]]

    def shortest(weights):
        graph = np.zeros((12, 12))
        graph[tuple(links.T)] = weights
        return dijkstra(graph, directed=False, indices=np.flatnonzero(sources))

    dearest = np.min([np.where(np.isfinite(shortest(costs <= c)), c, 9) for c in (0, *costs)], 0)
    np.testing.assert_allclose(
        path_lengths(links, costs, sources, summed=True), shortest(costs), 1e-5
    )
    np.testing.assert_allclose(path_lengths(links, costs, sources, summed=False), dearest, 1e-5)


def test_levelled_odds_give_the_minimum_cut(random):
    links = grid_links(3, 4)
    capacities, odds, masses = (
        random.random(17),
        random.normal(0, 2, 12),
        random.uniform(0.5, 2, 12),
    )
    choices = np.array(list(product([False, True], repeat=12)))
    costs = (choices[:, links[:, 0]] != choices[:, links[:, 1]]) @ capacities - choices @ (
        odds * masses
    )
    assert np.array_equal(
        denoise_total_variation(links, capacities, odds, masses, 300) > 0, choices[costs.argmin()]
    )


def test_the_tree_is_average_linkage(random):
    links = grid_links(4, 4)
    boundaries, lengths = random.uniform(0.1, 1, (2, len(links))).astype(np.float32)

    def between(a, b):
        return np.isin(links, a).any(axis=1) & np.isin(links, b).any(axis=1)

    def wall(pair):
        shared = between(*pair)
        return np.average(boundaries[shared], weights=lengths[shared]) if shared.any() else np.inf

    tree = RegionTree(links, boundaries, lengths, 16)
    members = tree.sums(np.eye(16))
    groups = [[node] for node in range(16)]
    for region in range(16, 31):
        a, b = min(combinations(groups, 2), key=wall)
        groups = [group for group in groups if group not in (a, b)] + [a + b]
        assert np.flatnonzero(members[:, region]).tolist() == sorted(a + b)
        assert tree.levels[region] == pytest.approx(wall((a, b)), rel=1e-4)
        around = between(a + b, np.setdiff1d(range(16), a + b))
        assert tree.boundary_sums[region] == pytest.approx(
            (boundaries * lengths)[around].sum(), abs=1e-4
        )
    values = random.random((1, 31))
    np.testing.assert_allclose(tree.sums_above(values)[0], members @ values[0], rtol=1e-5)
    np.testing.assert_allclose(tree.peaks_above(values)[0], (members * values).max(axis=1), 1e-5)


def test_superpixels_keep_to_one_side_of_an_edge():
    ball = disc(120, 90, 50)
    graph = find_superpixels(opponent_colours(paint((ball, RED)).transpose(2, 0, 1)), 9, 8)
    inside = graph.means(ball)[0]
    np.testing.assert_allclose(inside, ndimage.mean(ball, graph.labels, range(len(inside))))
    assert np.minimum(inside, 1 - inside).max() < 0.05
    crossing = np.ptp(inside[graph.links], axis=1) > 0.5
    np.testing.assert_allclose(graph.border_means(ball[None])[0, crossing], 0.5, atol=0.1)


def test_resampling_keeps_a_ramp_in_place():
    ramp = np.tile(10 + 2 * (np.arange(20, dtype=np.float32) + 0.5), (5, 1))  # x, from 10 to 50
    seen = resample(ramp, (10, 0, 50, 10), (20, 2, 60, 8), (40, 3))
    np.testing.assert_allclose(seen[1, :29], 20.5 + np.arange(29), rtol=1e-5)
    assert not seen[:, 30:].any()


def test_a_stored_perceptron_is_the_plain_product_in_any_order_of_cues(random, tmp_path):
    cues, hidden = random.random((30, 2000), np.float32), random.random((16, 31), np.float32) - 0.5
    output = random.random(17, np.float32)
    expected = output[:-1] @ np.maximum(hidden[:, :-1] @ cues + hidden[:, -1:], 0) + output[-1]
    perceptron = Perceptron({"one": hidden[:, :1], "rest": hidden[:, 1:-1]}, hidden[:, -1], output)
    save_perceptrons(tmp_path / "weights.npz", {"step": perceptron})
    found = load_perceptrons(tmp_path / "weights.npz")["step"]({"rest": cues[1:], "one": cues[0]})
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.fixture(scope="module")
def shipped_calls():
    """The arguments and results of both graph kernels in real searches, with their own sweeps."""
    calls = defaultdict(list)

    def recording(function):
        def record(*arguments, **keywords):
            calls[function].append((arguments, keywords, function(*arguments, **keywords)))
            return calls[function][-1][2]

        return record

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(patch_cues, "path_lengths", recording(path_lengths))
        for module in patch_cues, pixel_cues:
            patch.setattr(module, "denoise_total_variation", recording(denoise_total_variation))
        for photo in data.coffee(), data.astronaut():
            find_object(photo)
    return calls


def test_the_shipped_sweeps_find_nearly_every_shortest_path(shipped_calls):
    shares = []
    for (links, costs, sources), keywords, found in shipped_calls[path_lengths]:
        count, used = sources.shape[1], sources.any(axis=1)
        graph = coo_array((costs.astype(float), links.T.astype(np.int32)), (count, count)).tocsr()
        if keywords["summed"]:
            between = dijkstra(graph, directed=False)
        else:
            between = minimum_spanning_tree(graph).toarray()
            between = np.where(between + between.T > 0, between + between.T, np.inf)
            np.fill_diagonal(between, 0)
            for via in range(count):
                between = np.minimum(between, np.maximum(between[via], between[:, via, None]))
        exact = np.array([between[each].min(axis=0) for each in sources[used]]).clip(0, 4)
        excess = found[used].clip(0, 4) - exact
        assert count > 200
        assert excess.min() > -1e-4
        shares.append(np.mean(excess < 0.02))
    assert np.mean(shares) > 0.95
    assert min(shares) > 0.8


def test_the_shipped_sweeps_go_most_of_the_way_to_the_minimum_cut(shipped_calls):
    for (links, capacities, odds, masses, _), _, found in shipped_calls[denoise_total_variation]:
        # The maximum flow from node n to node n + 1, in thousandths.
        nodes, n = np.arange(len(odds)), len(odds)
        starts = np.concatenate([*links.T, np.where(odds > 0, n, nodes)])
        ends = np.concatenate([*links.T[::-1], np.where(odds > 0, nodes, n + 1)])
        sizes = np.concatenate([capacities, capacities, np.abs(odds) * masses]) * 1000
        graph = coo_array(
            (sizes.astype(np.int32), np.int32([starts, ends])), (n + 2, n + 2)
        ).tocsr()
        least = maximum_flow(graph, n, n + 1).flow_value

        def cost(chosen, starts=starts, ends=ends, sizes=sizes):
            side = np.append(chosen, [True, False])
            return sizes[side[starts] & ~side[ends]].sum()

        converged = denoise_total_variation(links, capacities, odds, masses, 600)
        assert least <= cost(converged > 0) < 1.03 * least
        assert cost(found > 0) - least < 0.5 * (cost(odds > 0) - least)
