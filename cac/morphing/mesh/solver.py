"""Deforming a triangle mesh towards targets without ever folding it. Points are complex."""

import math
from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Floats, Indices
from cac.kernels import kernel
from cac.morphing.mesh.cholesky import BlockPattern
from cac.morphing.mesh.energy import add_derivatives, strain_energy

_MOST_STEPS = 50
_KEPT_AREA = 0.15  # by every triangle, in one step
# Springs start slack and tighten as fast as the mesh follows, or each step would stop short at
# the first triangle that they crush.
_FIRST_TENSION, _TIGHTENING = 0.003, 7.0
_LEAST_SHARE, _ROUNDING = 1e-6, 1e-9


def doubled_areas(points: Array, triangles: Indices) -> Floats:
    """Twice the signed area of each triangle, for (..., V) points."""
    first, second, third = (points.take(corner, axis=-1) for corner in triangles.T)
    return ((second - first).conj() * (third - first)).imag


@kernel
def _room(points: Array, step: Array, triangles: Indices) -> float:
    """The largest share of `step`, up to all, that leaves every triangle the least area allowed."""
    share = 1.0
    for k in range(len(triangles)):
        first, second, third = triangles[k, 0], triangles[k, 1], triangles[k, 2]
        side, other = (points[second] - points[first]).conjugate(), points[third] - points[first]
        side_step, other_step = (step[second] - step[first]).conjugate(), step[third] - step[first]
        spare = (1 - _KEPT_AREA) * (side * other).imag
        linear, square = (side * other_step + side_step * other).imag, (side_step * other_step).imag
        discriminant = linear * linear - 4 * square * spare
        rate = math.sqrt(discriminant) - linear if discriminant > 0 else 0.0
        if rate * share > 2 * spare:
            share = 2 * spare / rate
    return share


def safe_shares(stages: Array, steps: Array, triangles: Indices, keep: float) -> Floats:
    """How much of its (S, V) steps each vertex may take, the same share in all S stages.

    Every triangle retains `keep` of its area. Only vertices near trouble are held back.
    """
    shares = np.ones(stages.shape[1])
    least = keep * doubled_areas(stages, triangles)
    suspects = np.arange(len(triangles))
    while len(suspects):
        areas = doubled_areas(stages + shares * steps, triangles[suspects])
        held = np.zeros(len(shares), bool)
        held[triangles[suspects[(areas < least[:, suspects]).any(axis=0)]]] = True
        held &= shares > 0
        shares[held] = np.where(shares[held] > 0.1, shares[held] / 2, 0)
        first, second, third = held[triangles.T]
        suspects = np.flatnonzero(first | second | third)
    return shares


class Tethers(NamedTuple):
    """Springs that pull on points inside triangles."""

    owners: Indices
    shares: Floats
    """(K, 3): each point's share of its triangle's corners."""
    targets: Array
    springs: Floats


_NO_TETHERS = Tethers(np.empty(0, int), np.empty((0, 3)), np.empty(0, complex), np.empty(0))


class ElasticMesh:
    """A mesh at rest, which springs can pull out of shape."""

    def __init__(self, points: Array, triangles: Indices) -> None:
        self.points, self.triangles = points, np.ascontiguousarray(triangles, np.int64)
        self.areas = doubled_areas(points, triangles) / 2
        corners = points[triangles]
        facing = np.roll(corners, 1, axis=1) - np.roll(corners, -1, axis=1)
        self._gradients = np.ascontiguousarray(1j * facing / (4 * self.areas[:, None]))
        self._pattern = BlockPattern(triangles, len(points))

    def pulled(
        self,
        targets: Array,
        springs: Floats,
        weights: Floats,
        tolerance: float,
        tethers: Tethers = _NO_TETHERS,
    ) -> Array:
        """Where the vertices settle when `springs` pull them to `targets` (Newton's method).

        `weights` is (T, 2): each triangle's resistance to stretching and to squashing. It stops
        once no vertex moves by more than `tolerance`.
        """
        points, pattern = self.points, self._pattern
        material = self.triangles, self._gradients, np.ascontiguousarray(weights)
        blocks, modes = np.empty((pattern.size, 4)), np.empty((4, 3), complex)

        corners, slots = self.triangles[tethers.owners], pattern.slots[tethers.owners]
        products = tethers.shares[:, :, None] * tethers.shares[:, None]
        coupling = 2 * np.bincount(
            slots[slots >= 0], (tethers.springs[:, None, None] * products)[slots >= 0], pattern.size
        )

        def slack(points: Array) -> Array:
            return np.einsum("ij,ij->i", points[corners], tethers.shares) - tethers.targets

        def energy(points: Array, stiffness: Floats) -> float:
            pulls = (stiffness * abs(points - targets) ** 2).sum()
            pulls += (tethers.springs * abs(slack(points)) ** 2).sum()
            return strain_energy(points, *material) + pulls

        tension = _FIRST_TENSION * np.median(springs[springs > 0])
        for _ in range(_MOST_STEPS):
            stiffness = np.minimum(springs, tension)
            gradient = 2 * stiffness * (points - targets)
            tugs = 2 * (tethers.springs * slack(points))[:, None] * tethers.shares
            np.add.at(gradient, corners.ravel(), tugs.ravel())
            blocks.fill(0)
            blocks[:, 0] = coupling
            blocks[pattern.diagonal, 0] += 2 * stiffness
            blocks[:, 3] = blocks[:, 0]
            add_derivatives(points, *material, pattern.slots, gradient, blocks, modes)
            step = pattern.solve(blocks, -gradient)
            share = _room(points, step, self.triangles)
            ceiling = energy(points, stiffness) * (1 + _ROUNDING)
            while not energy(points + share * step, stiffness) <= ceiling:
                if (share := share / 2) < _LEAST_SHARE:
                    return points
            points = points + share * step
            if tension >= springs.max() and share > 0.5 and abs(step).max() < tolerance:
                break
            tension *= 1 + _TIGHTENING * share
        return points
