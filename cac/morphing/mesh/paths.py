"""How position, size, rotation and shape each change with time. Points are complex."""

import math
from dataclasses import dataclass

import numpy as np

from cac.arrays import Array, Size
from cac.correspondence.rings import Pose
from cac.lazy import once
from cac.morphing.mesh.refining import SharedMesh
from cac.morphing.mesh.solver import ElasticMesh, doubled_areas

# A caricature's springs slacken near the triangles that it would squash.
_LEAST_AREA = 0.15
_TROUBLE_SAMPLES, _TROUBLE_REACH = 200, 0.5
_WEAKEST_SPRING, _FIRMEST_SPRING = 0.01, 30.0
_DETOURS = np.linspace(-0.6, 0.6, 49)  # in radii of the object
_DETOUR_COST = 0.002  # the share of the object's area that a detour of one radius must save
# An object turns round just after halfway, so that the frame which is used most shows it in full.
_TURNING_ROUND = (0.5, 0.8)
_NARROWEST = 0.3


def pose_at(poses: tuple[Pose, Pose], rotation: float, t: float) -> Pose:
    """The pose between two others: it moves, grows and turns at a steady rate.

    Beyond the smaller end the size decays instead, so that it never reaches zero.
    """
    first, second = poses
    sizes = abs(first.axis), abs(second.axis)
    size, least = (1 - t) * sizes[0] + t * sizes[1], min(sizes)
    if size < least:
        size = least * least / (2 * least - size)
    axis = size * complex(math.cos(t * rotation), math.sin(t * rotation))
    return Pose((1 - t) * first.centre + t * second.centre, axis)


def width_at(t: float) -> float:
    """The width of an object that turns round, from 1 to -1. It is never seen edge on."""
    cosine = math.cos(np.interp(t, _TURNING_ROUND, (0, math.pi)))
    return math.copysign(math.sqrt(1 - (1 - _NARROWEST**2) * (1 - cosine**2)), cosine)


def arch(t: float) -> float:
    """A parabola that is 0 at both ends and 1 halfway; 0 beyond them."""
    return max(4 * t * (1 - t), 0)


def between(stages: Array, t: float) -> Array:
    """Points on the parabolas through their (3, V) places at the start, halfway and at the end."""
    start, middle, end = stages
    return (1 - t - arch(t) / 2) * start + arch(t) * middle + (t - arch(t) / 2) * end


def detour(outlines: dict[float, Array], radius: float, size: Size) -> complex:
    """How far to move a turning object halfway, so that least of it swings off the canvas.

    `outlines` holds its outline on the canvas at some times.
    """
    steps = []
    for turn, length in zip((1, -1j), size, strict=True):
        shown = np.zeros(len(_DETOURS))
        for t, outline in outlines.items():
            along, across = (outline * turn).real, (outline * turn).imag
            moved = (along + arch(t) * radius * _DETOURS[:, None]).clip(0, length - 1)
            shown += (moved * (np.roll(across, -1) - np.roll(across, 1))).sum(axis=1) / 2
        steps.append(
            radius * _DETOURS[(shown / shown.max() - _DETOUR_COST * abs(_DETOURS)).argmax()]
        )
    return complex(*steps)


@dataclass(eq=False)
class ShapePath:
    """The change of shape alone, in the objects' own units."""

    mesh: SharedMesh

    def at(self, t: float) -> Array:
        """The vertices at time `t`."""
        start, _, end = self.mesh.stages
        if t < 0:
            return start - t * (self._before - start)
        if t > 1:
            return end + (t - 1) * (self._after - end)
        return between(self.mesh.stages, t)

    @once
    def _before(self) -> Array:
        return self._caricature(self.mesh.stages[0], self.mesh.stages[2])

    @once
    def _after(self) -> Array:
        return self._caricature(self.mesh.stages[2], self.mesh.stages[0])

    def _caricature(self, points: Array, other: Array) -> Array:
        """As far again from `other`, except where that would turn the mesh inside out."""
        targets, triangles = 2 * points - other, self.mesh.triangles
        areas = doubled_areas(points, triangles)
        squashed = triangles[doubled_areas(targets, triangles) < _LEAST_AREA * areas, 0]
        if not len(squashed):
            return targets
        trouble = points[np.sort(squashed)[:: 1 + len(squashed) // _TROUBLE_SAMPLES]]
        clear = np.minimum(abs(points[:, None] - trouble).min(axis=1) / _TROUBLE_REACH, 1)
        springs = _WEAKEST_SPRING * (_FIRMEST_SPRING / _WEAKEST_SPRING) ** clear
        springs[self.mesh.border] = _FIRMEST_SPRING
        usual = np.median(areas) / 2
        weights = np.repeat(np.sqrt(areas / 2 * usual)[:, None], 2, axis=1)
        mesh = ElasticMesh(points, triangles)
        return mesh.pulled(targets, springs, weights, math.sqrt(usual))
