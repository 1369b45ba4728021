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


@kernel
def _hold_back(
    stages: Array, steps: Array, triangles: Indices, keep: float, shares: Floats, rounds: Indices
) -> None:
    """`rounds` has the last one in which each vertex was held back, or 0."""
    now, changed = 0, True
    while changed:
        now, changed = now + 1, False
        for k in range(len(triangles)):
            a, b, c = triangles[k, 0], triangles[k, 1], triangles[k, 2]
            if max(rounds[a], rounds[b], rounds[c]) < now - 1:
                continue
            for stage in range(len(stages)):
                at, by = stages[stage], steps[stage]
                side, other, first = at[b] - at[a], at[c] - at[a], shares[a] * by[a]
                moved = (side + shares[b] * by[b] - first).conjugate() * (
                    other + shares[c] * by[c] - first
                )
                if moved.imag < keep * (side.conjugate() * other).imag:
                    for vertex in a, b, c:
                        if shares[vertex] > 0:
                            rounds[vertex], changed = now, True
        for vertex in range(len(shares)):
            if rounds[vertex] == now:
                shares[vertex] = shares[vertex] / 2 if shares[vertex] > 0.1 else 0


def safe_shares(stages: Array, steps: Array, triangles: Indices, keep: float) -> Floats:
    """How much of its (S, V) steps each vertex may take, the same share in all S stages.

    Every triangle retains `keep` of its area. Only vertices near trouble are held back.
    """
    shares, rounds = np.ones(stages.shape[1]), np.zeros(stages.shape[1], np.int64)
    stages, steps = np.ascontiguousarray(stages), np.ascontiguousarray(steps)
    _hold_back(stages, steps, np.ascontiguousarray(triangles, np.int64), keep, shares, rounds)
    return shares


class Tethers(NamedTuple):
    """Springs that pull on points inside triangles."""

    owners: Indices
    shares: Floats
    """(K, 3): each point's share of its triangle's corners."""
    targets: Array
    springs: Floats


_NO_TETHERS = Tethers(np.empty(0, int), np.empty((0, 3)), np.empty(0, complex), np.empty(0))


@kernel
def _spring_energy(
    points: Array,
    targets: Array,
    stiffness: Floats,
    corners: Indices,
    tethers: Tethers,
    gradient: Array,
) -> float:
    """That of the springs on the vertices and of the tethers. It also fills in its gradient."""
    total = 0.0
    for vertex in range(len(points)):
        slack = points[vertex] - targets[vertex]
        total += stiffness[vertex] * (slack.real**2 + slack.imag**2)
        gradient[vertex] = 2 * stiffness[vertex] * slack
    for k in range(len(corners)):
        slack = -tethers.targets[k]
        for i in range(3):
            slack += tethers.shares[k, i] * points[corners[k, i]]
        total += tethers.springs[k] * (slack.real**2 + slack.imag**2)
        for i in range(3):
            gradient[corners[k, i]] += 2 * tethers.springs[k] * tethers.shares[k, i] * slack
    return total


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

        def energy(points: Array, stiffness: Floats, gradient: Array) -> float:
            pulls = _spring_energy(points, targets, stiffness, corners, tethers, gradient)
            return strain_energy(points, *material) + pulls

        gradient, spare = np.empty((2, len(points)), complex)
        tension = _FIRST_TENSION * np.median(springs[springs > 0])
        for _ in range(_MOST_STEPS):
            stiffness = np.minimum(springs, tension)
            ceiling = energy(points, stiffness, gradient) * (1 + _ROUNDING)
            blocks.fill(0)
            blocks[:, 0] = coupling
            blocks[pattern.diagonal, 0] += 2 * stiffness
            blocks[:, 3] = blocks[:, 0]
            add_derivatives(points, *material, pattern.slots, gradient, blocks, modes)
            step = pattern.solve(blocks, -gradient)
            share = _room(points, step, self.triangles)
            while not energy(points + share * step, stiffness, spare) <= ceiling:
                if (share := share / 2) < _LEAST_SHARE:
                    return points
            points = points + share * step
            if tension >= springs.max() and share > 0.5 and abs(step).max() < tolerance:
                break
            tension *= 1 + _TIGHTENING * share
        return points
