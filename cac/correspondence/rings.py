"""An object's outlines, nested: its parts, their holes, and the parts inside those."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Floats, Indices, Points
from cac.geometry.complex_plane import as_complex, as_real
from cac.geometry.contours import centroid, moments, signed_area
from cac.geometry.regions import agreeing, bounding_box, trace_outlines
from cac.imaging.resize import fit_within, resize, size_of
from cac.kernels import kernel
from cac.segmentation.result import Segmentation

_LONGEST_TRACED = 1200
_MOST_RINGS = 24
_SMALLEST_SHARE = 0.0005  # of the largest part's area; smaller holes and specks just fade
_SMALLEST_AREA = 6.0


@dataclass(frozen=True, eq=False)
class Ring:
    """One outline, and those directly inside it."""

    points: Points
    area: float
    inner: list["Ring"]


class Pose(NamedTuple):
    """Where a shape is: `pixels = centre + axis * units`, all complex."""

    centre: complex
    axis: complex

    def units(self, points: Floats) -> Array:
        """Pixels to the shape's own units."""
        return (as_complex(points) - self.centre) / self.axis

    def pixels(self, units: Array) -> Points:
        """The inverse of `units`."""
        return as_real(self.centre + self.axis * units)


@kernel
def _add_passes(outline: Array, xs: Floats, ys: Floats, counts: Indices) -> None:
    for k in range(len(outline)):
        start, end = outline[k - 1], outline[k]
        across, down = end.real - start.real, end.imag - start.imag
        way = 1 if down > 0 else -1
        for i in range(len(counts)):
            side = across * (ys[i] - start.imag) - down * (xs[i] - start.real)
            counts[i] += way * (((start.imag > ys[i]) != (end.imag > ys[i])) & (side * down > 0))


def winding(outline: Array, points: Array) -> Indices:
    """How often a complex outline goes round each point: 1 in a part, -1 in a hole, else 0."""
    counts = np.zeros(len(points), np.int64)
    xs, ys = np.array([points.real, points.imag], float)
    _add_passes(np.array(outline, complex), xs, ys, counts)
    return counts


def pose_of(outlines: list[Points], angle: float = 0.0) -> Pose:
    """The pose in which the parts, holes filled, are centred and as spread out as a unit disc."""
    every = list(map(moments, outlines))
    parts = [part for part in every if part[0] > 0] or every
    areas, centres, inertias = map(np.array, zip(*parts, strict=True))
    centre = (areas[:, None] * centres).sum(axis=0) / areas.sum()
    inertias += areas * np.square(centres - centre).sum(axis=1)
    radius = math.sqrt(2 * inertias.sum() / areas.sum())
    return Pose(complex(*centre), radius * complex(math.cos(angle), math.sin(angle)))


def poses_of(rings: tuple[list[Ring], list[Ring]], rotation: float) -> tuple[Pose, Pose]:
    """The poses of two objects, the second turned by `rotation`."""
    first, second = ([ring.points for ring in side] for side in rings)
    return pose_of(first), pose_of(second, rotation)


def _traced(segmentation: Segmentation) -> list[Points]:
    """The outlines that matter, largest first."""
    x0, y0, x1, y1 = bounding_box(segmentation.mask, margin=2)
    mask, matte = segmentation.mask[y0:y1, x0:x1], segmentation.matte[y0:y1, x0:x1]
    levels = agreeing(matte, mask)
    small = resize(levels, fit_within(size_of(levels), _LONGEST_TRACED))
    if small.max() < 128:  # nothing but lines too thin to survive shrinking
        small = levels
    outlines = trace_outlines(small)[:_MOST_RINGS]
    least = max(_SMALLEST_SHARE * signed_area(outlines[0]), _SMALLEST_AREA)
    outlines[1:] = [ring for ring in outlines[1:] if abs(signed_area(ring)) >= least]
    scale = np.divide(size_of(levels), size_of(small))
    return [(ring + 0.5) * scale - 0.5 + (x0, y0) for ring in outlines]


def nested_rings(segmentation: Segmentation) -> list[Ring]:
    """The object's outermost rings, largest first."""
    outermost: list[Ring] = []
    for outline in _traced(segmentation):
        siblings = outermost
        point = as_complex(outline[:1])
        while around := [ring for ring in siblings if winding(as_complex(ring.points), point)[0]]:
            siblings = around[0].inner
        # Starting from a point that the shape itself picks makes the match independent of pose.
        start = int(abs(as_complex(outline - centroid(outline))).argmax())
        siblings.append(Ring(np.roll(outline, -start, 0), abs(signed_area(outline)), []))
    return outermost
