"""One mesh with three sets of positions: on the first object, halfway, and on the second.

It is laid out halfway, where the limbs and notches of both objects are present, and pulled
from there onto each. Points are complex, in each object's own units.
"""

import math

import numpy as np

from cac.arrays import Array, Floats, Indices
from cac.correspondence.result import Correspondence
from cac.correspondence.rings import Pose, winding
from cac.geometry.complex_plane import as_real
from cac.geometry.contours import signed_area
from cac.morphing.mesh.curves import Curve, choose_stops, perimeter
from cac.morphing.mesh.halfway import halfway_alone, halfway_outlines, halfway_pins
from cac.morphing.mesh.layout import Layout, lay_out
from cac.morphing.mesh.refining import SharedMesh, subdivided
from cac.morphing.mesh.solver import ElasticMesh
from cac.threads import parallel_map

# Cells are those of the coarse mesh; subdivision halves them.
_CELLS_ACROSS = 22  # a square of the object's area
_MOST_CELLS_ALONG = 60  # the main part
_MOST_CELLS_IN_ALL = 200  # out to the farthest part or pin
_TOLERANCE = 0.005
_SURROUND = 3.0

_OUTLINE_SPRING, _PIN_SPRING = 1e4, 3e6
_SURROUND_WEIGHT = 0.15
_PIN_STIFFENING = 8.0
_CLOSING_PULL, _CLOSING_RESISTANCE = 5000.0, 1e-5
_BOTH = 0


def build_mesh(correspondence: Correspondence, poses: tuple[Pose, Pose]) -> SharedMesh:
    """The mesh that carries each outline and pin onto its partner."""
    outlines, owners = _outlines_in_units(correspondence, poses)
    matched = owners.count(_BOTH)
    pins = np.array([pose.units(correspondence.pins[:, k]) for k, pose in enumerate(poses)])
    extent = max(abs(points).max(initial=1) for points in (*outlines, pins))
    area = sum(max(signed_area(side), 0) for ring in outlines for side in as_real(ring)) / 2
    cell = max(
        math.sqrt(area) / _CELLS_ACROSS,
        2 * abs(outlines[0] - outlines[0].mean(axis=1, keepdims=True)).max() / _MOST_CELLS_ALONG,
        2 * extent / _MOST_CELLS_IN_ALL,
    )
    reach, thickness = _SURROUND * extent, 3 * area / sum(map(perimeter, outlines))
    curves = choose_stops(outlines, pins, cell, _TOLERANCE * min(1, thickness))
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
    middle_pins = halfway_pins(pins[:, free], ends[:matched], middles[:matched])
    layout = lay_out(middles, middle_pins, cell, reach)
    pinned = np.concatenate(layout.given())[gaps.argmin(axis=0)]
    pinned[free] = layout.pins
    return _pulled_onto_both(
        layout._replace(pins=pinned),
        [curves[k] for k in kept],
        [owners[k] for k in kept],
        pins,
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
    layout: Layout, curves: list[Curve], owners: list[int], pins: Array, cell: float
) -> SharedMesh:
    mesh = ElasticMesh(layout.points, layout.triangles)
    centres = layout.points[layout.triangles].mean(axis=1)
    windings = np.array([winding(layout.points[ring], centres) for ring in layout.rings])
    depths = windings.sum(axis=0)
    only = (np.array(owners)[:, None] * (windings != 0)).max(axis=0).astype(np.int8)
    # Small triangles count for more than their area, or thin limbs would offer no resistance.
    material = np.sqrt(mesh.areas) * cell * np.where(depths > 0, 1, _SURROUND_WEIGHT)
    # A pin in even material would draw out a spike, and leave its neighbourhood behind.
    touches = np.isin(layout.triangles, layout.pins).any(axis=1)
    to_pin = abs(centres[:, None] - layout.points[layout.pins]).min(axis=1, initial=np.inf)
    material *= 1 + _PIN_STIFFENING * (np.exp(-((to_pin / (1.5 * cell)) ** 2)) + 25 * touches)

    def pulled_onto(side: int) -> Array:
        targets, springs = layout.points.copy(), np.zeros(len(layout.points))
        for ring, at, curve, owner in zip(layout.rings, layout.places, curves, owners, strict=True):
            if owner != 2 - side:
                corners = curve.at(np.append(curve.stops, 0))[side]
                targets[ring] = np.interp(at, np.arange(len(corners)), corners)
                springs[ring] = _OUTLINE_SPRING
        targets[layout.pins], springs[layout.pins] = pins[side], _PIN_SPRING
        springs[:4] = _OUTLINE_SPRING
        weights = _weights(layout.triangles, material, closes=only == 2 - side)
        points = mesh.pulled(targets, springs, weights, cell / 5)
        points[:4] = targets[:4]
        return points

    start, end = parallel_map(pulled_onto, range(2))
    order = np.argsort(depths, kind="stable")
    coarse = SharedMesh(
        stages=np.array([start, layout.points, end]),
        triangles=layout.triangles[order],
        only=only[order],
        rings=layout.rings,
        pins=layout.pins,
        border=np.arange(4),
    )
    return subdivided(coarse, list(map(Curve.bulges, curves, layout.places)))


def _weights(triangles: Indices, material: Floats, closes: Array) -> Floats:
    """Triangles that close pull themselves to a point, and their neighbours give way."""
    yielding = np.isin(triangles, triangles[closes]).any(axis=1)
    factors = np.where(closes, _CLOSING_PULL, 1), np.where(yielding, _CLOSING_RESISTANCE, 1)
    return material[:, None] * np.column_stack(factors)
