"""The loops of interior alignment. Planes are float32 (C, H, W), and a flow is x then y."""

import numpy as np

from cac.arrays import Floats, Indices, Mask
from cac.kernels import kernel
from cac.kernels.lanes import WIDTH, load, repeat, store

_OVER_RELAXATION = 1.75


@kernel
def _relax(pulls: Floats, free: Mask, sweeps: int, flow: Floats) -> None:
    height, width = free.shape
    for sweep in range(2 * sweeps):  # red cells, then black, so that no step waits for the last
        for y in range(1, height - 1):
            for x in range(1 + (y + sweep) % 2, width - 1, 2):
                if not free[y, x]:
                    continue
                xx, xy, yy = pulls[0, y, x] + 4, pulls[1, y, x], pulls[2, y, x] + 4
                u = pulls[3, y, x] + flow[0, y, x - 1] + flow[0, y, x + 1]
                v = pulls[4, y, x] + flow[1, y, x - 1] + flow[1, y, x + 1]
                u += flow[0, y - 1, x] + flow[0, y + 1, x]
                v += flow[1, y - 1, x] + flow[1, y + 1, x]
                scale = 1 / (xx * yy - xy * xy)
                flow[0, y, x] += _OVER_RELAXATION * ((yy * u - xy * v) * scale - flow[0, y, x])
                flow[1, y, x] += _OVER_RELAXATION * ((xx * v - xy * u) * scale - flow[1, y, x])


def relax(flow: Floats, springs: Floats, loads: Floats, free: Mask, sweeps: int = 20) -> Floats:
    """The flow of a membrane that is held at zero outside `free`, starting from `flow`.

    It minimises |∇u|² + uᵀSu - 2 loads·u, where the planes of `springs` are S's xx, xy and yy.
    """
    flow = np.array(flow, np.float32, order="C")
    _relax(np.concatenate([springs, loads], dtype=np.float32), free, sweeps, flow)
    return flow


@kernel
def _halve(rows: Floats, halved: Floats) -> None:
    for y in range(len(halved)):
        upper, lower, row = rows[2 * y], rows[2 * y + 1], halved[y]
        for x in range(len(row)):
            left, right = upper[2 * x] + lower[2 * x], upper[2 * x + 1] + lower[2 * x + 1]
            row[x] = (left + right) * np.float32(0.25)


def halved(planes: Floats) -> Floats:
    """The means of 2×2 blocks. Both sides are even."""
    count, height, width = planes.shape
    means = np.empty((count * height // 2, width // 2), np.float32)
    _halve(np.ascontiguousarray(planes, np.float32).reshape(-1, width), means)
    return means.reshape(count, height // 2, -1)


@kernel
def _sum_terms(first: Floats, second: Floats, terms: Floats) -> None:
    (count, _, width), size = first.shape, terms.size // 6
    last = size - width - WIDTH
    for at in range(width, size - width, WIDTH):
        at = min(at, last)
        xx = xy = yy = x = y = misfit = repeat(0.0)
        for here in range(at, count * size, size):
            right = load(first, here + 1) + load(second, here + 1)
            below = load(first, here + width) + load(second, here + width)
            across = (right - load(first, here - 1) - load(second, here - 1)) * 0.5
            down = (below - load(first, here - width) - load(second, here - width)) * 0.5
            gap = load(second, here) - load(first, here)
            xx, xy, yy = xx + across * across, xy + across * down, yy + down * down
            x, y, misfit = x + across * gap, y + down * gap, misfit + gap * gap
        for k, term in enumerate((xx, xy, yy, x, y, misfit)):
            store(terms, k * size + at, term)


def normal_terms(first: Floats, second: Floats) -> Floats:
    """(6, H, W): with the slopes x and y of two pictures' mean, and their difference d, the sums
    over channels of 4xx, 4xy, 4yy, 2xd, 2yd and dd. They are zero on the rim."""
    terms = np.zeros((6, *first.shape[1:]), np.float32)
    if first[0, 1:-1].size >= WIDTH:
        _sum_terms(first, second, terms)
        terms[..., [0, -1]] = 0
    return terms


@kernel
def _add_products(first: Floats, second: Floats, starts: Indices, sums: Floats) -> None:
    for k in range(len(starts)):
        for c in range(len(first)):
            a, b, total = first[c][starts[k, 0] :], second[c][starts[k, 1] :], sums[k]
            for i in range(len(total)):
                total[i] += a[i] * b[i]


def products(pair: Floats, steps: Indices) -> Floats:
    """(K, H, W): the dot product of (2, C, H, W) pictures, read (K, 2) whole steps apart."""
    height, margin = pair.shape[2], int(np.abs(steps).max()) // 2 + 1
    padded = np.pad(pair, [(0, 0), (0, 0), (margin, margin), (margin, margin)])
    width = padded.shape[3]
    corners = margin + np.stack([-(steps // 2), (steps + 1) // 2], axis=1)
    sums = np.zeros((len(steps), height, width), np.float32)
    first, second = padded.reshape(2, pair.shape[1], -1)
    starts = np.ascontiguousarray(corners[..., 0] + width * corners[..., 1])
    _add_products(first, second, starts, sums.reshape(len(steps), -1))
    return sums[..., : pair.shape[3]]


@kernel(reorder=True)
def _choose(scores: Floats, offsets: Floats, flow: Floats, stiffness: float, best: Floats) -> None:
    weight, u, v = np.float32(stiffness), flow[0], flow[1]
    best_u, best_v, best_score, best_total = best[0], best[1], best[2], best[3]
    for k in range(len(scores)):
        x, y, score = offsets[k, 0], offsets[k, 1], scores[k]
        for i in range(len(score)):
            total = score[i] - weight * ((x - u[i]) * (x - u[i]) + (y - v[i]) * (y - v[i]))
            better = total > best_total[i]
            best_u[i] = x if better else best_u[i]
            best_v[i] = y if better else best_v[i]
            best_score[i] = score[i] if better else best_score[i]
            best_total[i] = total if better else best_total[i]


def choose(
    scores: Floats, offsets: Floats, flow: Floats, stiffness: float
) -> tuple[Floats, Floats]:
    """For each cell, the one of (K, 2) `offsets` that scores well near `flow`, and its score."""
    best = np.full((4, flow[0].size), -np.inf, np.float32)
    _choose(scores.reshape(len(scores), -1), offsets, flow.reshape(2, -1), stiffness, best)
    return best[:2].reshape(flow.shape), best[2].reshape(flow.shape[1:])
