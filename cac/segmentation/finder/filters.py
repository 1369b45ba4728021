"""Kernels on the pixel grid. Planes are float32 (C, H, W)."""

import math
from typing import TypeAlias

import numpy as np

from cac.arrays import Array, Floats, Indices, aligned_empty
from cac.kernels import kernel
from cac.kernels.fours import store_four, transposed
from cac.kernels.lanes import (
    WIDTH,
    gather_four,
    load,
    store,
    store_first,
    whole_lanes,
)

Planes: TypeAlias = Floats | list[Array]
_PIXELS_PER_BLOCK = 1024  # the running sums of one block stay in the first cache


@kernel(inline=True)
def _stand_up(plane: Floats, start: int, rows: Indices, width: int, columns: Floats) -> None:
    """Copy the 16 `rows` on from a flat index to (width, 16) columns."""
    for x in range(0, width, 4):
        store_four(columns, x * WIDTH, gather_four(plane, start + x, rows, 0))


@kernel
def _sweep(planes: Floats, gates: Floats, rows: Indices, room: Floats) -> None:
    """Each step waits for the last, so a band of rows goes side by side."""
    (count, height, width), across, columns = planes.shape, room[0], room[1]
    lines = gates.shape[1]
    for top in range(0, height, WIDTH):
        for lane in range(WIDTH):
            rows[lane] = min(top + lane, lines - 1) * width
        _stand_up(gates, 0, rows, width, across)
        for lane in range(WIDTH):
            rows[lane] = min(top + lane, height - 1) * width
        for plane in range(count):
            _stand_up(planes, plane * height * width, rows, width, columns)
            carried = load(columns, 0)
            for step in range(1, 2 * width - 1):
                at = WIDTH * (step if step < width else 2 * width - 2 - step)
                gate = load(across, at if step < width else at + WIDTH)
                carried = gate * carried + (1.0 - gate) * load(columns, at)
                store(columns, at, carried)
            for x in range(0, width, WIDTH):
                for lane in range(0, WIDTH, 4):
                    four = transposed(columns, x * WIDTH + lane)
                    for k in range(4):
                        at = plane * height * width + rows[lane + k] + x
                        store_first(planes, at, four[k], width - x)
    for plane in range(count):
        for step in range(1, 2 * height - 1):
            y = step if step < height else 2 * height - 2 - step
            other = y - 1 if step < height else y + 1
            row, before = planes[plane, y], planes[plane, other]
            share = gates[1, min(max(y, other), lines - 1)]
            for x in range(width):
                row[x] += share[x] * (before[x] - row[x])


def _with_room(planes: Planes) -> Floats:
    """A copy, beyond which lanes may read."""
    shape = len(planes), *planes[0].shape
    memory = np.empty(math.prod(shape) + WIDTH, np.float32)
    memory[-WIDTH:] = 0
    copy = memory[:-WIDTH].reshape(shape)
    if isinstance(planes, list):
        return np.stack(planes, out=copy, casting="unsafe")
    copy[:] = planes
    return copy


def spread(planes: Planes, across: Floats, down: Floats) -> Floats:
    """A recursive blur (Gastal and Oliveira's domain transform), there and back along each axis.

    `across` and `down`, (H or 1, W), hold the share carried over from the left and from above.
    """
    planes, room = _with_room(planes), aligned_empty((2, whole_lanes(across.shape[1]), WIDTH))
    _sweep(planes, _with_room([across, down]), np.empty(WIDTH, np.int32), room)
    return planes


def blur(planes: Planes, reach: float) -> Floats:
    """A blur whose weight falls by a factor of e in `reach` pixels."""
    carried = np.full((1, planes[0].shape[1]), math.exp(-1 / reach), np.float32)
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
        for k in range(len(offsets)):
            at = start + offsets[k]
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
