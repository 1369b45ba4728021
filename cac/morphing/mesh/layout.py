"""Laying a mesh over outlines: fine along them, even inside and ever coarser outside.

Points are complex, in radii of the object.
"""

import math
from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Floats, Indices
from cac.geometry.complex_plane import as_real
from cac.geometry.regions import distance_to, fill_outlines
from cac.morphing.mesh.delaunay import Triangulation

_ROW_HEIGHT = math.sqrt(3) / 2
_SPLITTING_ROUNDS = 5


class Layout(NamedTuple):
    """A mesh whose first four points are the corners of its square."""

    points: Array
    triangles: Indices
    rings: list[Indices]
    """The vertices along each outline."""
    places: list[Floats]
    """Where each of those lies on the given outline: 2.5 is halfway from point 2 to point 3."""
    pins: Indices

    def given(self) -> list[Indices]:
        """The vertices at the points that each outline was given with."""
        return [ring[at % 1 == 0] for ring, at in zip(self.rings, self.places, strict=True)]


def edge_keys(first: Indices, second: Indices) -> Indices:
    """One number for each edge between two vertices, whichever way it runs."""
    return np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)


def edge_ends(keys: Indices) -> tuple[Indices, Indices]:
    """The inverse of `edge_keys`."""
    return keys >> 32, keys & 0xFFFFFFFF


def loop_keys(loops: Indices) -> Indices:
    """The keys of the edges round a ring of vertices, or round each row of triangles."""
    return edge_keys(loops, np.roll(loops, -1, axis=-1))


def lay_out(outlines: list[Array], pins: Array, cell: float, reach: float) -> Layout:
    """A Delaunay mesh of the square ±`reach`, with edges along the outlines."""
    mesh = Triangulation(reach)
    pinned = mesh.insert(pins)
    rings = [mesh.insert(outline) for outline in outlines]
    places = [np.arange(len(outline), dtype=float) for outline in outlines]
    for outline in outlines:
        steps = np.roll(outline, -1) - outline
        heights = 0.8j * steps / np.maximum(abs(steps) / (2 * cell), 1)
        for side in (1, -1):
            mesh.insert(outline + steps / 2 + side * heights, 0.94 * abs(heights))
    for turn in range(6):
        mesh.insert(pins + cell / 2 * np.exp(1j * math.tau * turn / 6), 0.4 * cell)
    mesh.insert(*_lattice(outlines, pins, cell, reach))

    for _ in range(_SPLITTING_ROUNDS):
        keys, before = np.sort(loop_keys(mesh.triangles), axis=None), len(mesh.points)
        for k, ring in enumerate(rings):
            wanted = loop_keys(ring)
            missing = np.flatnonzero(keys.take(keys.searchsorted(wanted), mode="clip") != wanted)
            if len(missing):
                ends = np.append(places[k][1:], len(outlines[k]))
                added = mesh.insert(_midpoints(mesh, wanted[missing]))
                rings[k] = np.insert(ring, missing + 1, added)
                places[k] = np.insert(places[k], missing + 1, (places[k] + ends)[missing] / 2)
        if len(mesh.points) == before:
            # An edge across a limb, with both ends fixed, would leave it no way to flatten.
            fixed = np.zeros(before, bool)
            fixed[np.concatenate([*rings, pinned])] = True
            first, second = edge_ends(keys)
            along = np.concatenate([loop_keys(ring) for ring in rings])
            chords = np.setdiff1d(keys[fixed[first] & fixed[second]], along)
            if not len(chords):
                break
            mesh.insert(_midpoints(mesh, chords), 0.2 * abs(_spans(mesh, chords)))
    return Layout(mesh.points, mesh.triangles, rings, places, pinned)


def _spans(mesh: Triangulation, keys: Indices) -> Array:
    first, second = edge_ends(keys)
    return mesh.points[second] - mesh.points[first]


def _midpoints(mesh: Triangulation, keys: Indices) -> Array:
    return mesh.points[edge_ends(keys)[0]] + _spans(mesh, keys) / 2


def _lattice(outlines: list[Array], pins: Array, cell: float, reach: float) -> tuple[Array, Floats]:
    """Points of a triangular lattice that thins out away from the object, and their clearances."""
    half = int(0.8 * reach / cell)
    cells = [as_real(points / cell) / (1, _ROW_HEIGHT) + half for points in (*outlines, pins)]
    covered = fill_outlines(cells[:-1], (2 * half + 1, 2 * half + 1))
    x, y = np.rint(np.vstack(cells)).astype(int).clip(0, 2 * half).T
    covered[y, x] = True
    spacing = 1 << np.log2(np.maximum(0.3 + 0.7 * distance_to(covered), 1)).astype(int)
    row, column = np.ogrid[-half : half + 1, -half : half + 1]
    y, x = np.nonzero((row | (column - row // 2)) & (spacing - 1) == 0)
    points = (x - half + (y - half) % 2 / 2 + 1j * _ROW_HEIGHT * (y - half)) * cell
    return points, 0.7 * cell * spacing[y, x]
