"""The mesh that both objects share, and small changes to it that cannot fold it."""

from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Indices
from cac.morphing.mesh.layout import edge_ends, loop_keys
from cac.morphing.mesh.solver import safe_shares

_KEPT_AREA = 0.3
_SMOOTHING = 0.6
_MOVING_STEPS = 3
_HOLDING_REACH = 0.12  # in radii of the object


class SharedMesh(NamedTuple):
    """A mesh of a square, whose corners are its first four vertices."""

    stages: Array
    """(3, V) complex: the vertices in the first object, halfway, and in the second."""
    triangles: Indices
    only: Array
    """(T,): 1 or 2 inside a hole or part that only the first or the second object has, else 0."""
    rings: list[Indices]
    """The vertices along each outline."""
    pins: Indices
    """The vertices at the pins, then those at the landmarks."""
    border: Indices
    """The vertices round the square."""


def subdivided(mesh: SharedMesh, bulges: list[Array]) -> SharedMesh:
    """Split each triangle in four, and move the new points of the outlines out by `bulges`.

    The rest are averaged with their neighbours, as in Loop's subdivision. All stages get the
    same averages, which rounds off the facets and leaves an affine map as it is.
    """
    count = mesh.stages.shape[1]
    keys, sides = np.unique(loop_keys(mesh.triangles), return_inverse=True)
    first, second = edge_ends(keys)
    stages = np.hstack([mesh.stages, (mesh.stages[:, first] + mesh.stages[:, second]) / 2])
    six = np.hstack([mesh.triangles, count + sides.reshape(-1, 3)])
    triangles = six[:, [0, 3, 5, 1, 4, 3, 2, 5, 4, 3, 4, 5]].reshape(-1, 3)

    def with_midpoints(loop: Indices) -> Indices:
        found = keys.searchsorted(loop_keys(loop)).clip(max=len(keys) - 1)
        # Where an outline touches itself, the mesh may lack one of its edges.
        between = np.where(keys[found] == loop_keys(loop), count + found, loop)
        return np.column_stack([loop, between]).ravel()

    *rings, border = loops = [with_midpoints(loop) for loop in (*mesh.rings, mesh.border)]
    here, neighbour = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    degrees = np.bincount(here)
    sums = [
        np.bincount(here, s.real[neighbour]) + 1j * np.bincount(here, s.imag[neighbour])
        for s in stages
    ]
    steps = _SMOOTHING * (np.array(sums) / degrees - stages)
    steps[:, np.concatenate([*loops, mesh.pins])] = 0
    stages += steps * safe_shares(stages, steps, triangles, _KEPT_AREA)

    steps[:] = 0
    for ring, bulge in zip(rings, bulges, strict=True):
        steps[:, ring[1::2]] = bulge
    steps[:, :count] = 0
    stages += steps * safe_shares(stages, steps, triangles, _KEPT_AREA)
    return SharedMesh(stages, triangles, np.repeat(mesh.only, 4), rings, mesh.pins, border)


def moved_ends(mesh: SharedMesh, start: Array, end: Array) -> SharedMesh:
    """The mesh with its ends moved towards these, but held at pins and at outlines that close."""
    stages = mesh.stages.copy()
    closing = np.zeros(stages.shape[1], bool)
    closing[mesh.triangles[mesh.only != 0]] = True
    held = np.concatenate([mesh.pins, *(ring[::2] for ring in mesh.rings if closing[ring[0]])])
    freedom = np.ones(stages.shape[1])
    for point in stages[1, held]:
        freedom = np.minimum(freedom, abs(stages[1] - point) / _HOLDING_REACH)
    freedom[closing] = freedom[mesh.border] = 0
    moves = np.array([start - stages[0], end - stages[2]]) * freedom**2 * (3 - 2 * freedom)
    targets = stages + np.array([moves[0], moves.mean(axis=0), moves[1]])
    for left in range(_MOVING_STEPS, 0, -1):
        steps = (targets - stages) / left
        stages += steps * safe_shares(stages, steps, mesh.triangles, _KEPT_AREA**0.5)
    return mesh._replace(stages=stages)
