"""Kernels on graphs. `links` is (E, 2): the two nodes that each link joins.

SciPy's csgraph has no minimax paths, and scikit-image denoises only grids.
"""

import numpy as np

from cac.arrays import Floats, Indices, Mask
from cac.kernels import kernel

_UNREACHED = 1e3
_PATH_SWEEPS = 4  # nodes are in reading order, so each sweep follows a path through one more turn


@kernel(reorder=True)
def _fill_likeness(traits: Floats, likeness: Floats) -> None:
    one = np.float32(1)
    for i in range(len(likeness)):
        row = likeness[i]
        for j in range(len(row)):
            row[j] = one
        for t in range(0, len(traits), 4):
            a, b, c, d = traits[t], traits[t + 1], traits[t + 2], traits[t + 3]
            own_a, own_b, own_c, own_d = a[i], b[i], c[i], d[i]
            for j in range(len(row)):
                da, db, dc, dd = a[j] - own_a, b[j] - own_b, c[j] - own_c, d[j] - own_d
                row[j] += da * da + db * db + dc * dc + dd * dd
        for j in range(len(row)):
            row[j] = one / (row[j] * row[j] * row[j])
        row[i] = 0


def likeness(*traits: Floats) -> Floats:
    """(N, N): (1 + d²)⁻³ for the distance d between nodes' traits (T, N); 0 on the diagonal."""
    padding = np.zeros((-sum(map(len, traits)) % 4, traits[0].shape[1]))  # the kernel takes fours
    stacked = np.ascontiguousarray(np.vstack([*traits, padding]), np.float32)
    result = np.empty((stacked.shape[1],) * 2, np.float32)
    _fill_likeness(stacked, result)
    return result


@kernel(reorder=True)
def _gather(ties: Floats, weights: Floats, sums: Floats) -> None:
    for i in range(len(ties)):
        for k in range(len(weights)):
            total = np.float32(0)
            for j in range(len(ties)):
                total += ties[i, j] * weights[k, j]
            sums[k, i] = total


def gather(ties: Floats, weights: Floats) -> Floats:
    """(k, N): for each node, the sums of (k, N) weights over the nodes, by its (N, N) ties."""
    sums = np.empty(weights.shape, np.float32)
    _gather(ties, np.ascontiguousarray(weights, np.float32), sums)
    return sums


@kernel(reorder=True)
def _relax_paths(links: Indices, costs: Floats, lengths: Floats, summed: bool) -> None:
    for sweep in range(_PATH_SWEEPS):
        for step in range(len(links)):
            link = len(links) - 1 - step if sweep % 2 else step
            a, b, cost = lengths[links[link, 0]], lengths[links[link, 1]], costs[link]
            added, least = (cost, np.float32(0)) if summed else (np.float32(0), cost)
            for j in range(len(a)):
                to_a, to_b = a[j], b[j]
                through = (to_a if to_a < to_b else to_b) + added
                through = through if through > least else least
                a[j] = to_a if to_a < through else through
                b[j] = to_b if to_b < through else through


def path_lengths(links: Indices, costs: Floats, sources: Mask, *, summed: bool) -> Floats:
    """(S, N): the cheapest path to each node from each of S sets, given as a bool (S, N).

    A path costs the sum of its links, or with `summed` off its dearest link.
    """
    lengths = np.where(sources.T, np.float32(0), np.float32(_UNREACHED)).copy(order="C")
    _relax_paths(links, costs.astype(np.float32), lengths, summed)
    return lengths.T


@kernel
def _balance_flows(
    links: Indices, capacities: Floats, give: Floats, levels: Floats, flows: Floats, sweeps: int
) -> None:
    for _ in range(sweeps):
        for link in range(len(links)):
            a, b = links[link, 0], links[link, 1]
            flow = flows[link] + np.float32(1.6) * (levels[a] - levels[b]) / (give[a] + give[b])
            flow = min(max(flow, -capacities[link]), capacities[link])
            levels[a] -= (flow - flows[link]) * give[a]
            levels[b] += (flow - flows[link]) * give[b]
            flows[link] = flow


def denoise_total_variation(
    links: Indices, capacities: Floats, odds: Floats, masses: Floats, sweeps: int
) -> Floats:
    """Log odds u that minimise Σ mass (u − odds)² / 2 + Σ capacity |u_a − u_b|.

    Where u > 0 is the minimum cut for these odds (Chambolle 2005), and |u| says how firmly.
    The flows are found by over-relaxed coordinate ascent on the dual. A few sweeps go only
    most of the way, which serves as a cue, since the weights are fitted on that.
    """
    levels, flows = odds.astype(np.float32), np.zeros(len(links), np.float32)
    give = (1 / masses).astype(np.float32)
    _balance_flows(links, capacities.astype(np.float32), give, levels, flows, sweeps)
    return levels
