"""Reading a model's grid from the image, and the image from a model's grid.

A *state* is a float64 vector: the pose, then the coefficients of the modes in standard
deviations. The pose puts the grid's centre at (X, Y) in the image, with cells of exp(LOG_SCALE)
pixels, turned clockwise by ANGLE, after its x is multiplied by FLIP (1 or -1).
"""

import math

from cac.arrays import Floats
from cac.imaging.bilinear import locate, read_cell
from cac.kernels import kernel

GRID = 96
CENTRE = (GRID - 1) / 2
FLIP, X, Y, LOG_SCALE, ANGLE, FIRST_MODE = range(6)


@kernel(inline=True)
def pose_terms(state: Floats) -> tuple[float, float, float]:
    """The scale, and the cosine and sine of the angle."""
    return math.exp(state[LOG_SCALE]), math.cos(state[ANGLE]), math.sin(state[ANGLE])


@kernel(inline=True)
def distance_at(distances: Floats, x: float, y: float) -> float:
    """A signed distance function between its cells, continued outside its grid."""
    column, right, beyond_x = locate(x, distances.shape[1])
    row, down, beyond_y = locate(y, distances.shape[0])
    value = read_cell(distances, column, row, right, down)
    if beyond_x != 0.0 or beyond_y != 0.0:
        value -= math.sqrt(beyond_x * beyond_x + beyond_y * beyond_y)
    return value


@kernel(reorder=True)
def combine(field: Floats, weights: Floats, distances: Floats) -> None:
    """Fill `distances` with the sum of the (GRID, GRID, K) field's layers times `weights`."""
    for row in range(GRID):
        for column in range(GRID):
            total = weights[0] - weights[0]
            for layer in range(len(weights)):
                total += field[row, column, layer] * weights[layer]
            distances[row, column] = total


@kernel
def resample(distances: Floats, to_source: Floats, gain: float, result: Floats) -> None:
    """Add `gain` times `distances` to `result`, whose cells the (2, 3) affine map takes there."""
    (a, b, c), (d, e, f) = to_source[0], to_source[1]
    for y in range(result.shape[0]):
        for x in range(result.shape[1]):
            result[y, x] += gain * distance_at(distances, a * x + b * y + c, d * x + e * y + f)


@kernel
def mean_along_outline(first: Floats, to_second: Floats, second: Floats) -> float:
    """Half of Υ: the mean of |second| along the zero level of `first`; infinite if it has none.

    Each side of a cell that the level crosses counts by the slope across it, which sums to length.
    """
    (a, b, c), (d, e, f) = to_second[0], to_second[1]
    height, width = first.shape
    total, length = 0.0, 0.0
    for row in range(height):
        for column in range(width):
            here = first[row, column]
            for down in range(2):
                other = first[min(row + down, height - 1), min(column + 1 - down, width - 1)]
                if (here > 0) != (other > 0):
                    share = here / (here - other)
                    x, y = column + share * (1 - down), row + share * down
                    value = distance_at(second, a * x + b * y + c, d * x + e * y + f)
                    total += abs((here - other) * value)
                    length += abs(here - other)
    return total / length if length else math.inf


@kernel
def distances_at(distances: Floats, points: Floats, values: Floats) -> None:
    """Fill `values` with the signed distance at each point."""
    for i in range(len(points)):
        values[i] = distance_at(distances, points[i, 0], points[i, 1])
