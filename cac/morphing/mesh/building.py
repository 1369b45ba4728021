"""One mesh with three sets of positions: on the first object, halfway, and on the second.

It is laid out halfway, where the limbs and notches of both objects are present, and pulled
from there onto each. Points are complex, in each object's own units.
"""

import math
from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Floats, Indices
from cac.correspondence.pins import TEMPLATE
from cac.correspondence.result import Correspondence
from cac.correspondence.rings import Pose, winding
from cac.geometry.complex_plane import as_real
from cac.geometry.contours import signed_area
from cac.morphing.mesh.curves import Curve, choose_stops, perimeter
from cac.morphing.mesh.halfway import halfway_alone, halfway_outlines, halfway_pins
from cac.morphing.mesh.layout import Layout, lay_out
from cac.morphing.mesh.locating import barycentric
from cac.morphing.mesh.refining import SharedMesh, subdivided
from cac.morphing.mesh.solver import ElasticMesh, Tethers
from cac.threads import parallel_map

# Cells are those of the coarse mesh; subdivision halves them.
_CELLS_ACROSS = 22  # a square of the object's area
_MOST_CELLS_ALONG = 60  # the main part
_MOST_CELLS_IN_ALL = 200  # out to the farthest part or pin
_TOLERANCE = 0.005
_SURROUND = 3.0

_OUTLINE_SPRING, _PIN_SPRING = 1e4, 3e6
_LANDMARK_SPRING, _TIE_SPRING = 500.0, 15.0
_SURROUND_WEIGHT = 0.15
_PIN_STIFFENING = 8.0
_CLOSING_PULL, _CLOSING_RESISTANCE = 5000.0, 1e-5
_BOTH = 0


class _Pulls(NamedTuple):
    """What pulls on the mesh besides its outlines. Points are (2, K)."""

    pins: Array
    landmarks: Array
    ties: Array
    tie_weights: Floats


def build_mesh(
    correspondence: Correspondence, poses: tuple[Pose, Pose], coarseness: float = 1
) -> tuple[SharedMesh, SharedMesh]:
    """The mesh that carries each outline, part and pin onto its partner.

    Where outlines give way it leaves them, so a second mesh, good for nothing else, keeps to them.
    """
    outlines, owners = _outlines_in_units(correspondence, poses)
    matched = owners.count(_BOTH)
    pins, landmarks, ties = (
        np.array([pose.units(pairs[:, k]) for k, pose in enumerate(poses)])
        for pairs in (correspondence.pins, correspondence.landmarks, correspondence.ties)
    )
    extent = max(abs(points).max(initial=1) for points in (*outlines, pins, landmarks))
    area = sum(max(signed_area(side), 0) for ring in outlines for side in as_real(ring)) / 2
    cell = coarseness * max(
        math.sqrt(area) / _CELLS_ACROSS,
        2 * abs(outlines[0] - outlines[0].mean(axis=1, keepdims=True)).max() / _MOST_CELLS_ALONG,
        2 * extent / _MOST_CELLS_IN_ALL,
    )
    reach, thickness = _SURROUND * extent, 3 * area / sum(map(perimeter, outlines))
    curves = choose_stops(outlines, pins, cell, coarseness * _TOLERANCE * min(1, thickness))
    ends = [curve.at(curve.stops) for curve in curves]

    middles = halfway_outlines(ends[:matched], cell, reach)
    kept = list(range(matched))
    for k in range(matched, len(curves)):
        side = owners[k] - 1
        smaller = halfway_alone(ends[k][side], ends[0][side], middles)
        if smaller is not None:  # else it fades
            middles.append(smaller)
            kept.append(k)

    gaps = abs(np.hstack(ends[:matched])[:, :, None] - pins[:, None]).sum(axis=0)
    free = gaps.min(axis=0) > 1e-9
    middle_pins = pins[:, free].mean(axis=0)
    if len(correspondence.pins) < TEMPLATE:
        middle_pins = halfway_pins(pins[:, free], ends[:matched], middles[:matched])
    layout = lay_out(middles, np.append(middle_pins, landmarks.mean(axis=0)), cell, reach)
    pinned = np.concatenate(layout.given())[gaps.argmin(axis=0)]
    pinned[free] = layout.pins[: len(middle_pins)]
    layout = layout._replace(pins=np.append(pinned, layout.pins[len(middle_pins) :]))
    firmness = [match.firmness for match in correspondence.outlines]
    firmness += [np.ones(outline.T.shape) for outline in outlines[matched:]]
    return _pulled_onto_both(
        layout,
        [(curves[k], owners[k], firmness[k]) for k in kept],
        _Pulls(pins, landmarks, ties, correspondence.tie_weights),
        cell,
    )


def _outlines_in_units(
    correspondence: Correspondence, poses: tuple[Pose, Pose]
) -> tuple[list[Array], list[int]]:
    """Each outline as (2, N) points, and who has it: both objects, or only the first or second."""
    outlines = [
        np.array([poses[0].units(match.in_a), poses[1].units(match.in_b)])
        for match in correspondence.outlines
    ]
    owners = [_BOTH] * len(outlines)
    for side, alone in enumerate((correspondence.only_in_a, correspondence.only_in_b)):
        outlines += [np.outer(np.arange(2) == side, poses[side].units(points)) for points in alone]
        owners += [side + 1] * len(alone)
    return outlines, owners


def _pulled_onto_both(
    layout: Layout, outlines: list[tuple[Curve, int, Floats]], pulls: _Pulls, cell: float
) -> tuple[SharedMesh, SharedMesh]:
    """Each of `outlines` comes with its owner, and the firmness of its points."""
    curves, owners, firmness = zip(*outlines, strict=True)
    pinned, marked = np.split(layout.pins, [pulls.pins.shape[1]])
    mesh = ElasticMesh(layout.points, layout.triangles)
    centres = layout.points[layout.triangles].mean(axis=1)
    windings = np.array([winding(layout.points[ring], centres) for ring in layout.rings])
    depths = windings.sum(axis=0)
    only = (np.array(owners)[:, None] * (windings != 0)).max(axis=0).astype(np.int8)
    # Small triangles count for more than their area, or thin limbs would offer no resistance.
    material = np.sqrt(mesh.areas) * cell * np.where(depths > 0, 1, _SURROUND_WEIGHT)
    # A pin in even material would draw out a spike, and leave its neighbourhood behind.
    touches = np.isin(layout.triangles, pinned).any(axis=1)
    to_pin = abs(centres[:, None] - layout.points[pinned]).min(axis=1, initial=np.inf)
    material *= 1 + _PIN_STIFFENING * (np.exp(-((to_pin / (1.5 * cell)) ** 2)) + 25 * touches)
    tied = barycentric(pulls.ties.mean(axis=0), layout.points, layout.triangles)
    holds = np.ones((2, len(layout.points)))
    for ring, at, curve, values in zip(layout.rings, layout.places, curves, firmness, strict=True):
        holds[:, ring] = [curve.read(side, at) for side in values.T]

    def pulled_onto(side: int) -> tuple[Array, Array]:
        targets, springs = layout.points.copy(), np.zeros(len(layout.points))
        for ring, at, curve, owner in zip(layout.rings, layout.places, curves, owners, strict=True):
            if owner != 2 - side:
                corners = curve.at(np.append(curve.stops, 0))[side]
                targets[ring] = np.interp(at, np.arange(len(corners)), corners)
                springs[ring] = _OUTLINE_SPRING * holds[side, ring] ** 3
        on_outlines = targets.copy()
        for vertices, points, spring in (
            (marked, pulls.landmarks, _LANDMARK_SPRING),
            (pinned, pulls.pins, _PIN_SPRING),
        ):
            # Points that coincide halfway share a vertex, which goes to their mean.
            targets[vertices] = 0
            np.add.at(targets, vertices, points[side] / np.bincount(vertices)[vertices])
            springs[vertices] = spring
        springs[:4] = _OUTLINE_SPRING
        weights = _weights(layout.triangles, material, closes=only == 2 - side)
        tethers = Tethers(*tied, pulls.ties[side], _TIE_SPRING * pulls.tie_weights)
        points = mesh.pulled(targets, springs, weights, cell / 5, tethers)
        points[:4] = targets[:4]
        return points, np.where(holds[side] < 1, on_outlines, points)

    start, end = np.array(parallel_map(pulled_onto, range(2)))
    order = np.argsort(depths, kind="stable")
    coarse = SharedMesh(
        stages=np.array([start[0], layout.points, end[0]]),
        triangles=layout.triangles[order],
        only=only[order],
        rings=layout.rings,
        pins=layout.pins,
        border=np.arange(4),
    )
    bulges = list(map(Curve.bulges, curves, layout.places))
    fine = subdivided(coarse, bulges)
    outlined = fine.stages.copy()
    for ring, fine_ring in zip(layout.rings, fine.rings, strict=True):
        left = np.array([end[1, ring] - end[0, ring] for end in (start, end)])
        outlined[::2, fine_ring[::2]] += left
        outlined[::2, fine_ring[1::2]] += (left + np.roll(left, -1, axis=1)) / 2
    return fine, fine._replace(stages=outlined)


def _weights(triangles: Indices, material: Floats, closes: Array) -> Floats:
    """Triangles that close pull themselves to a point, and their neighbours give way."""
    yielding = np.isin(triangles, triangles[closes]).any(axis=1)
    factors = np.where(closes, _CLOSING_PULL, 1), np.where(yielding, _CLOSING_RESISTANCE, 1)
    return material[:, None] * np.column_stack(factors)
