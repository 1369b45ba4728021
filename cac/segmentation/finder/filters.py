"""Kernels on the pixel grid. Planes are float32 (C, H, W)."""

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Array, Floats, Indices
from cac.kernels import kernel

_PIXELS_PER_BLOCK = 1024  # the running sums of one block stay in the first cache


@kernel(reorder=True)
def _sweep(planes: Floats, across: Floats, down: Floats) -> None:
    height, width = down.shape
    for plane in planes:
        # Each step waits for the last, so four rows go side by side. The top ones may repeat.
        for y in range(height - 1, -1, -4):
            y1, y2, y3 = max(y - 1, 0), max(y - 2, 0), max(y - 3, 0)
            a, b, c, d = plane[y, 0], plane[y1, 0], plane[y2, 0], plane[y3, 0]
            for step in range(1, 2 * width - 1):
                x = np.uint64(step if step < width else 2 * width - 2 - step)
                gate = x if step < width else x + np.uint64(1)
                a = plane[y, x] + across[y, gate] * (a - plane[y, x])
                b = plane[y1, x] + across[y1, gate] * (b - plane[y1, x])
                c = plane[y2, x] + across[y2, gate] * (c - plane[y2, x])
                d = plane[y3, x] + across[y3, gate] * (d - plane[y3, x])
                plane[y, x], plane[y1, x], plane[y2, x], plane[y3, x] = a, b, c, d
        for step in range(1, 2 * height - 1):
            y = step if step < height else 2 * height - 2 - step
            row, before = plane[y], plane[y - 1 if step < height else y + 1]
            share = down[y if step < height else y + 1]
            for column in range(width):
                row[column] += share[column] * (before[column] - row[column])


def spread(planes: ArrayLike, across: Floats, down: Floats) -> Floats:
    """A recursive blur (Gastal and Oliveira's domain transform), there and back along each axis.

    `across` and `down` (H, W) hold the share carried over from the pixel on the left and above.
    """
    planes = np.array(planes, np.float32, order="C")
    _sweep(planes, across, down)
    return planes


def blur(planes: Floats | list[Array], reach: float) -> Floats:
    """A blur whose weight falls by a factor of e in `reach` pixels."""
    carried = np.full(planes[0].shape, np.exp(-1 / reach), np.float32)
    return spread(planes, carried, carried)


def gradients(planes: Floats) -> tuple[Floats, Floats]:
    """The central differences along x and y, zero on the rim."""
    both, flat, width = np.empty((2, *planes.shape), np.float32), planes.ravel(), planes.shape[-1]
    for result, step in zip(both.reshape(2, -1), (1, width), strict=True):
        np.subtract(flat[2 * step :], flat[: -2 * step], out=result[step:-step])
    across, down = both
    across[..., [0, -1]] = down[..., [0, -1], :] = 0
    return across, down


def squared_steps(colour: Floats) -> Floats:
    """(2, H, W): the squared distance in colour from the pixel on the left, and the one above."""
    steps = np.zeros((2, *colour.shape[1:]), np.float32)
    steps[0, :, 1:] = np.square(np.diff(colour, axis=2)).sum(axis=0)
    steps[1, 1:] = np.square(np.diff(colour, axis=1)).sum(axis=0)
    return steps


def passage(steps: Floats, reach: float = 10) -> Floats:
    """What `spread` carries over `squared_steps`. An edge stops it; a gentle slope does not."""
    return np.exp(np.maximum(-1 / reach - 0.015 * steps, -5))


@kernel(reorder=True)
def _vote(planes: Floats, offsets: Indices, margin: int, for_object: Floats, total: Floats) -> None:
    one = np.float32(1)
    for start in range(margin, len(total) - margin, _PIXELS_PER_BLOCK):
        stop = min(start + _PIXELS_PER_BLOCK, len(total) - margin)
        own0, own1, own2 = planes[0][start:], planes[1][start:], planes[2][start:]
        votes, weights = for_object[start:], total[start:]
        for offset in offsets:
            at = start + offset
            other0, other1, other2 = planes[0][at:], planes[1][at:], planes[2][at:]
            belief = planes[3][at:]
            for i in range(stop - start):
                d0, d1, d2 = own0[i] - other0[i], own1[i] - other1[i], own2[i] - other2[i]
                far = one + d0 * d0 + d1 * d1 + d2 * d2
                weight = one / (far * far)
                votes[i] += weight * belief[i]
                weights[i] += weight


def vote(colour: Floats, belief: Floats, radius: int, count: int) -> tuple[Floats, Floats]:
    """How like each pixel the object and the background are, among `count` pixels round it.

    Colours count as alike within a distance of about 1.
    """
    turn = np.arange(count // 2)
    spiral = radius * ((turn + 1) / len(turn)) ** 0.75 * np.exp(2.4j * turn)  # the golden angle
    padded = np.pad(np.concatenate([colour, belief[None]]), [(0, 0), *[(radius,) * 2] * 2], "edge")
    offsets = (spiral.imag.round() * padded.shape[2] + spiral.real.round()).astype(np.int64)
    sums = np.zeros((2, *padded.shape[1:]), np.float32)
    offsets = np.concatenate([offsets, -offsets])
    _vote(padded.reshape(4, -1), offsets, int(offsets.max()), *sums.reshape(2, -1))
    for_object, total = sums[:, radius:-radius, radius:-radius] / np.float32(count)
    return for_object, np.maximum(total - for_object, 0)


def near_and_far_votes(colour: Floats, belief: Floats) -> list[Floats]:
    """The logs of the votes for object and background from close by, and then from farther."""
    votes = *vote(colour / 12, belief, 5, 16), *vote(colour / 8, belief, 18, 40)
    return [np.log(each + 1e-4) for each in votes]
