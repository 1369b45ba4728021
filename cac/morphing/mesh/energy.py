"""The strain energy of a deformed mesh, which grows without bound as a triangle flattens.

A triangle whose principal stretches are σ pays `stretch · σ² + squash · 2 / σ` for each. Its map
is `z ↦ similar · z + skew · conj(z)`, so the stretches are `|similar| ± |skew|`.
"""

import math

from cac.arrays import Array, Floats, Indices
from cac.kernels import kernel


@kernel(inline=True)
def _length(z: complex) -> float:
    return math.sqrt(z.real * z.real + z.imag * z.imag)


@kernel(inline=True)
def _linear_map(
    points: Array, triangles: Indices, gradients: Array, k: int
) -> tuple[complex, complex]:
    similar, skew = 0j, 0j
    for i in range(3):
        similar += points[triangles[k, i]] * gradients[k, i].conjugate()
        skew += points[triangles[k, i]] * gradients[k, i]
    return similar, skew


@kernel
def strain_energy(points: Array, triangles: Indices, gradients: Array, weights: Floats) -> float:
    """The total. `gradients` (T, 3) is half that of each corner's barycentric coordinate."""
    total = 0.0
    for k in range(len(triangles)):
        similar, skew = _linear_map(points, triangles, gradients, k)
        most, least = _length(similar) + _length(skew), _length(similar) - _length(skew)
        if not least > 0:
            return math.inf
        total += weights[k, 0] * (most * most + least * least)
        total += weights[k, 1] * 2 * (most + least) / (most * least)
    return total


@kernel(reorder=True)
def add_derivatives(
    points: Array,
    triangles: Indices,
    gradients: Array,
    weights: Floats,
    slots: Indices,
    gradient: Array,
    blocks: Floats,
    modes: Array,
) -> None:
    """Add the gradient and the Hessian, whose negative eigenvalue is dropped. `modes` is (4, 3)."""
    for k in range(len(triangles)):
        similar, skew = _linear_map(points, triangles, gradients, k)
        size, shear = _length(similar), _length(skew)
        most, least = size + shear, size - shear
        turn, axis = similar * (1 / size), skew * (1 / shear) if shear > 1e-12 else 1 + 0j
        stretch, squash = 2 * weights[k, 0], 2 * weights[k, 1]
        pull_most = stretch * most - squash / (most * most)
        pull_least = stretch * least - squash / (least * least)
        along = math.sqrt(stretch + 2 * squash / (most * most * most))
        across = math.sqrt(stretch + 2 * squash / (least * least * least))
        twist = 1j * math.sqrt(max((pull_most + pull_least) / size, 0.0))
        flip = 1j * math.sqrt(2 * stretch + 4 * squash * size / (most * most * least * least))
        for i in range(3):
            grow, lean = turn * gradients[k, i], axis * gradients[k, i].conjugate()
            gradient[triangles[k, i]] += pull_most * (grow + lean) + pull_least * (grow - lean)
            modes[0, i], modes[1, i] = along * (grow + lean), across * (grow - lean)
            modes[2, i], modes[3, i] = twist * grow, flip * lean
        for i in range(3):
            for j in range(3):
                slot = slots[k, i, j]
                if slot >= 0:
                    xx, xy, yx, yy = 0.0, 0.0, 0.0, 0.0
                    for mode in range(4):
                        row, column = modes[mode, i], modes[mode, j]
                        xx, xy = xx + row.real * column.real, xy + row.real * column.imag
                        yx, yy = yx + row.imag * column.real, yy + row.imag * column.imag
                    blocks[slot, 0] += xx
                    blocks[slot, 1] += xy
                    blocks[slot, 2] += yx
                    blocks[slot, 3] += yy
