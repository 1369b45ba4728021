"""The outlines and pins halfway through a morph, where the mesh is laid out.

Points are complex, in each object's own units, so that only the change of shape is left.
"""

import numpy as np

from cac.arrays import Array
from cac.correspondence.rings import winding
from cac.geometry.complex_plane import as_complex, as_real
from cac.geometry.contours import centroid, signed_area
from cac.geometry.coordinates import deform
from cac.morphing.mesh.layout import lay_out
from cac.morphing.mesh.solver import ElasticMesh

_PARTING_SPRING = 30.0
_CARRYING_STEPS, _FARTHEST_CARRIED = 3, 1.0
_HALFWAY_SIZES = (0.38, 0.25, 0.7)  # of a hole or part that closes: the first that fits


def _cross(first: Array, second: Array) -> bool:
    """Whether any edge of one closed outline crosses an edge of the other, or of itself."""

    def straddled(edges: Array, points: Array) -> Array:
        ends, closed = np.roll(edges, -1)[:, None], np.append(points, points[0])
        x, y = closed.real - edges.real[:, None], closed.imag - edges.imag[:, None]
        sides = (ends - edges[:, None]).real * y - (ends - edges[:, None]).imag * x
        return sides[:, :-1] * sides[:, 1:] < -1e-24

    return bool((straddled(first, second) & straddled(second, first).T).any())


def _depth(outlines: list[Array], points: Array) -> Array:
    """1 where the outlines cover a point, and 0 where they do not."""
    return sum((winding(outline, points) for outline in outlines), np.zeros(len(points), int))


def _fits(outline: Array, others: list[Array]) -> bool:
    """Whether a part lies clear of the others, or a hole within them, around none of them."""
    is_hole = signed_area(as_real(outline)) < 0
    return (
        _depth(others, outline[:1])[0] == is_hole
        and not winding(outline, np.array([other[0] for other in others], complex)).any()
        and not any(_cross(outline, other) for other in (outline, *others))
    )


def halfway_outlines(outlines: list[Array], cell: float, reach: float) -> list[Array]:
    """The means of (2, N) matched outlines, with limbs that would overlap there held apart."""
    middles = [outline.mean(axis=0) for outline in outlines]
    if all(_fits(middle, middles[:k]) for k, middle in enumerate(middles)):
        return middles
    # A mesh that cannot fold, pulled from the first object towards the mean, keeps them apart.
    layout = lay_out([outline[0] for outline in outlines], np.empty(0, complex), 2 * cell, reach)
    targets, springs = layout.points.copy(), np.zeros(len(layout.points))
    for ring, middle in zip(layout.given(), middles, strict=True):
        targets[ring], springs[ring] = middle, _PARTING_SPRING
    springs[:4] = _PARTING_SPRING
    weights = np.full((len(layout.triangles), 2), cell**2 / 4)
    moved = ElasticMesh(layout.points, layout.triangles).pulled(
        targets, springs, weights, cell / 10
    )
    return [moved[ring] for ring in layout.given()]


def _carried(points: Array, before: Array, after: Array) -> Array:
    """Where points go as an outline changes, by mean value coordinates in small steps."""
    cages, carried = as_real(np.linspace(before, after, _CARRYING_STEPS + 1)), as_real(points)
    for step in range(_CARRYING_STEPS):
        carried = deform(carried, cages[step], cages[step + 1])
    # Outside a thin outline the coordinates can throw a point any distance.
    moves = as_complex(carried) - points
    return points + moves / np.maximum(abs(moves) / _FARTHEST_CARRIED, 1)


def halfway_alone(outline: Array, main: Array, others: list[Array]) -> Array | None:
    """A hole or part that only one object has, made smaller, or None if there is no room.

    `main` is that object's main outline, and `others` are the halfway outlines, the main first.
    """
    centre = as_complex(centroid(as_real(outline)))
    carried = _carried(np.append(outline, centre), main, others[0])
    is_hole = signed_area(as_real(outline)) < 0
    places = [(carried[:-1], carried[-1]), (outline - centre + carried[-1], carried[-1])]
    places.insert(len(places) if is_hole else 0, (outline, centre))
    for size in _HALFWAY_SIZES:
        for shape, middle in places:
            smaller = middle + size * (shape - middle)
            if (signed_area(as_real(smaller)) < 0) == is_hole and _fits(smaller, others):
                return smaller
    return None


def halfway_pins(pins: Array, outlines: list[Array], middles: list[Array]) -> Array:
    """Where (2, K) pins are halfway. They go straight, unless that takes them over an outline."""
    halfway = pins.mean(axis=0)
    wanted = _depth([outline[0] for outline in outlines], pins[0])
    carried = [_carried(pins[side], outlines[0][side], middles[0]) for side in range(2)]
    for other in ((carried[0] + carried[1]) / 2, *carried):
        astray = _depth(middles, halfway) != wanted
        halfway[astray] = other[astray]
    return halfway
