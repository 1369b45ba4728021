"""Gradient descent on a cage (equations 7, 12 and 13), with the gradient along the contour.

The energy is minus the sum of a likelihood map L over the contour's inside. Its gradient is
the integral of -L times the normal along the contour, carried to the cage by the fixed matrix.
"""

import math

import numpy as np

from cac.arrays import Floats, Points
from cac.geometry.cages import contour_matrix, contour_of, fitting_matrix
from cac.imaging.bilinear import bilinear
from cac.kernels import kernel
from cac.segmentation.stepping import find_tangles, multiply, untangle, workspace
from cac.settings.segment import CAGE_RATIO

_BEYOND = -1.0  # the map's value past its border, which keeps the contour in the frame
_EVENING = 0.25


def energy_gradient(cage: Points, likelihood: Floats, ratio: float = CAGE_RATIO) -> Points:
    """The (N, 2) derivative of the energy by each vertex, for a cage in the map's coordinates."""
    contour = contour_of(cage, ratio)
    gradient = np.empty_like(contour)
    _contour_gradient(contour, np.ascontiguousarray(likelihood, np.float32), gradient)
    return np.einsum("mn,mc->nc", contour_matrix(len(cage), ratio), gradient)


def descend(
    cage: Points, likelihood: Floats, ratio: float, *, stiffness: float, pace: float, steps: int
) -> None:
    """Move a simple `cage` down the gradient, its contour by about `pace` times the map a step.

    The fitting matrix holds the transposed contour matrix, so it turns the contour's gradient
    into the cage's, and preconditions it.
    """
    work = workspace(len(cage), ratio)
    fitting = fitting_matrix(len(cage), ratio, stiffness)
    likelihood = np.ascontiguousarray(likelihood, np.float32)
    gradient, goal = np.empty((2, *work.contour.shape))
    wanted = np.empty_like(cage)
    find_tangles(cage, work)
    for _ in range(steps):
        length = _contour_gradient(work.contour, likelihood, gradient)
        _step(
            work.contour, gradient, min(pace, length / len(cage) / 2), len(goal) // len(cage), goal
        )
        multiply(fitting, goal, wanted)
        # Holding a vertex back would lock a fold in place; straightening lets the fold close.
        if not untangle(wanted, work):
            break
        cage[:] = wanted


@kernel(inline=True)
def _cell(likelihood: Floats, column: int, row: int) -> float:
    if 0 <= row < likelihood.shape[0] and 0 <= column < likelihood.shape[1]:
        return likelihood[row, column]
    return _BEYOND


@kernel
def _contour_gradient(contour: Points, likelihood: Floats, gradient: Points) -> float:
    """Fill in the energy's derivative by each contour point, and return the contour's length."""
    count, length = len(contour), 0.0
    for m in range(count):
        gradient[m, 0], gradient[m, 1] = 0.0, 0.0
    for m in range(count):
        dx, dy = contour[m, 0] - contour[m - 1, 0], contour[m, 1] - contour[m - 1, 1]
        edge = math.sqrt(dx * dx + dy * dy)
        length += edge
        samples = int(edge) + 1
        for sample in range(samples):
            part = (sample + 0.5) / samples
            x, y = contour[m - 1, 0] + part * dx, contour[m - 1, 1] + part * dy
            column, row = math.floor(x), math.floor(y)
            a, b = _cell(likelihood, column, row), _cell(likelihood, column + 1, row)
            c, d = _cell(likelihood, column, row + 1), _cell(likelihood, column + 1, row + 1)
            value = bilinear(a, b, c, d, x - column, y - row) / samples
            gradient[m - 1, 0] -= (1 - part) * value * dy
            gradient[m - 1, 1] += (1 - part) * value * dx
            gradient[m, 0] -= part * value * dy
            gradient[m, 1] += part * value * dx
    return length


@kernel
def _step(contour: Points, gradient: Points, pace: float, span: int, goal: Points) -> None:
    """Go down the gradient, and slide along the contour so that the vertices stay spread out."""
    count = len(contour)
    for m in range(count):
        ahead, behind = (m + span) % count, m - span
        ax, ay = contour[ahead, 0] - contour[m, 0], contour[ahead, 1] - contour[m, 1]
        bx, by = contour[m, 0] - contour[behind, 0], contour[m, 1] - contour[behind, 1]
        tx = contour[(m + 1) % count, 0] - contour[m - 1, 0]
        ty = contour[(m + 1) % count, 1] - contour[m - 1, 1]
        uneven = math.sqrt(ax * ax + ay * ay) - math.sqrt(bx * bx + by * by)
        chord = math.sqrt(tx * tx + ty * ty) + 1e-12
        # Per unit of length, or crowded points would stand still and sparse ones overshoot.
        rate, slide = 2 * pace / chord, _EVENING * uneven / (2 * chord)
        goal[m, 0] = contour[m, 0] - rate * gradient[m, 0] + slide * tx
        goal[m, 1] = contour[m, 1] - rate * gradient[m, 1] + slide * ty
