"""Gauss-Newton steps that bring a model's pose and modes onto the outline seen in an image."""

import math

import numpy as np

from cac.arrays import Floats
from cac.imaging.bilinear import bilinear, locate
from cac.kernels import kernel
from cac.priors.fields import (
    ANGLE,
    CENTRE,
    FIRST_MODE,
    FLIP,
    GRID,
    LOG_SCALE,
    X,
    Y,
    distance_at,
    pose_terms,
)

_POSE = FIRST_MODE - X  # the free numbers of a pose
# An edge inside the model may be an occluder's, so missing it costs less than one outside.
_CUT = 0.5


@kernel(inline=True, reorder=True)
def _read(
    field: Floats, weights: Floats, u: float, v: float, values: Floats
) -> tuple[float, float, float]:
    """The model's distance at (u, v) and its gradient; `values` gets each mode's value there."""
    column, right, beyond_u = locate(u, GRID)
    row, down, beyond_v = locate(v, GRID)
    a, b = field[row, column, 0], field[row, column + 1, 0]
    c, d = field[row + 1, column, 0], field[row + 1, column + 1, 0]
    across, along = np.float32(right), np.float32(down)
    for mode in range(len(weights)):
        weight = weights[mode]
        ma, mb = field[row, column, mode + 1], field[row, column + 1, mode + 1]
        mc, md = field[row + 1, column, mode + 1], field[row + 1, column + 1, mode + 1]
        a, b, c, d = a + weight * ma, b + weight * mb, c + weight * mc, d + weight * md
        values[mode] = bilinear(ma, mb, mc, md, across, along)  # type: ignore[arg-type]
    value = bilinear(a, b, c, d, right, down)
    if beyond_u != 0.0 or beyond_v != 0.0:
        value -= math.sqrt(beyond_u * beyond_u + beyond_v * beyond_v)
    return value, b - a + down * (d - c - b + a), c - a + right * (d - c - b + a)


@kernel(reorder=True)
def _normal_equations(jacobian: Floats, used: int, system: Floats) -> None:
    for i in range(len(system)):
        for j in range(i + 1):
            total = np.float32(0)
            for s in range(used):
                total += jacobian[i, s] * jacobian[j, s]
            system[i, j] = total


@kernel(reorder=True)
def _solve(system: Floats, count: int) -> None:
    """Solve in place by Cholesky: rows hold the lower triangle, and row `count` the right side."""
    for i in range(count + 1):
        for j in range(min(i + 1, count)):
            total = system[i, j]
            for k in range(j):
                total -= system[i, k] * system[j, k]
            system[i, j] = math.sqrt(max(total, 1e-12)) if i == j else total / system[j, j]
    for i in range(count - 1, -1, -1):
        for k in range(i + 1, count):
            system[count, i] -= system[k, i] * system[count, k]
        system[count, i] /= system[i, i]


@kernel(reorder=True)
def _compare(
    field: Floats,
    samples: Floats,
    state: Floats,
    weights: Floats,
    reach: float,
    jacobian: Floats,
    values: Floats,
) -> tuple[float, int]:
    """The share of the samples that the model misses by about `reach` pixels or more.

    A sample counts only while it faces the way the model's outline does, which an edge made by
    an occluder seldom does. Each that counts fills a column of `jacobian`; their count is returned.
    """
    scale, cosine, sine = pose_terms(state)
    shrink, missed, used = 1.0 / scale, 0.0, 0
    flip, x, y = state[FLIP], state[X], state[Y]
    for s in range(len(samples)):
        dx, dy = (samples[s, 0] - x) * shrink, (samples[s, 1] - y) * shrink
        u, v = flip * (cosine * dx + sine * dy), cosine * dy - sine * dx
        value, along_u, along_v = _read(field, weights, CENTRE + u, CENTRE + v, values)
        gx, gy = cosine * flip * along_u - sine * along_v, sine * flip * along_u + cosine * along_v
        facing = (gx * samples[s, 2] + gy * samples[s, 3]) / math.sqrt(gx * gx + gy * gy + 0.01)
        trust = min(max(1.6 * facing - 0.2, 0.0), 1.0)
        error = (scale * value - samples[s, 4]) / reach
        near = 1.0 / (1.0 + error * error)
        missed += (1.0 - trust * near) * (_CUT if value > 0.0 else 1.0)
        if trust == 0.0:
            continue
        gain = math.sqrt(2.0 * trust * (_CUT if error > 1.0 else 1.0) / len(samples)) * near
        jacobian[len(jacobian) - 1, used] = -gain * error
        gain *= scale / reach
        jacobian[0, used], jacobian[1, used] = -gain * gx * shrink, -gain * gy * shrink
        jacobian[2, used] = gain * (value - gx * dx - gy * dy)
        jacobian[3, used] = gain * (gx * dy - gy * dx)
        for mode in range(len(weights)):
            jacobian[_POSE + mode, used] = gain * values[mode]
        used += 1
    return missed / len(samples), used


@kernel
def _unseen(
    field: Floats,
    landmarks: Floats,
    seen: Floats,
    state: Floats,
    weights: Floats,
    reach: float,
    values: Floats,
) -> float:
    """The share of the model's outline that is far from any outline in the image."""
    scale, cosine, sine = pose_terms(state)
    unseen = 0.0
    for i in range(len(landmarks)):
        u, v = landmarks[i, 0], landmarks[i, 1]
        for _ in range(2 if len(weights) else 0):  # follow the modes from the mean's outline
            value, along_u, along_v = _read(field, weights, u, v, values)
            step = value / max(along_u * along_u + along_v * along_v, 0.5)
            u, v = u - step * along_u, v - step * along_v
        u, v = state[FLIP] * (u - CENTRE) * scale, (v - CENTRE) * scale
        x, y = state[X] + cosine * u - sine * v, state[Y] + sine * u + cosine * v
        error = distance_at(seen, x, y) / reach
        unseen += error * error / (1.0 + error * error)
    return unseen / len(landmarks)


@kernel
def register(
    field: Floats,
    landmarks: Floats,
    samples: Floats,
    seen: Floats,
    states: Floats,
    order: int,
    reaches: Floats,
    stiffness: Floats,
    max_angle: float,
    shares: Floats,
) -> None:
    """Take one step for each of `reaches`, from each of `states`, with the first `order` modes.

    `samples` rows are x, y, the inward normal and the signed distance that `seen` has there.
    `stiffness` is how hard position, then scale and angle, resist a step, and how hard the modes
    pull to the mean. `shares` gets the missed share of the samples and the unseen share of the
    model's outline.
    """
    count = _POSE + order
    weights, values = np.empty(order, np.float32), np.empty(order, np.float32)
    jacobian = np.empty((count + 1, len(samples)), np.float32)
    system = np.empty((count + 1, count + 1))
    for index in range(len(states)):
        state = states[index]
        for step in range(len(reaches) + 1):
            reach = reaches[min(step, len(reaches) - 1)]
            for mode in range(order):
                weights[mode] = state[FIRST_MODE + mode]
            shares[index, 0], used = _compare(
                field, samples, state, weights, reach, jacobian, values
            )
            if step == len(reaches):
                break
            _normal_equations(jacobian, used, system)
            radius = math.exp(state[LOG_SCALE]) * GRID / 4
            for i in range(_POSE):
                system[i, i] += stiffness[i // 2] * ((1.0 if i < 2 else radius) / reach) ** 2
            for i in range(_POSE, count):
                system[i, i] += stiffness[2]
                system[count, i] -= stiffness[2] * state[X + i]
            _solve(system, count)
            for i in range(count):
                state[X + i] += system[count, i]
            state[ANGLE] = min(max(state[ANGLE], -max_angle), max_angle)
        shares[index, 1] = _unseen(field, landmarks, seen, state, weights, reaches[-1], values)
