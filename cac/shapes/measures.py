"""An object's size, and the ratios that describe its shape, as ImageJ defines them."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist

from cac.arrays import Mask, Points
from cac.geometry.contours import arc_lengths, edges, signed_area
from cac.geometry.gaussian import smoothed
from cac.geometry.regions import SPECK, trace_outlines
from cac.shapes.outlines import STAIR_SIDES

_MOST_CORNERS = 2048  # of a hull: only a smooth curve has more


class Measures(NamedTuple):
    """In pixels, or after `scaled` in millimetres."""

    area: float
    """Without its holes."""
    hole_area: float
    perimeter: float
    """Of the outer outline."""
    length: float
    width: float
    """The greatest and the least gap of a calliper round it."""
    hull_area: float
    hull_perimeter: float

    def scaled(self, pixels_per_mm: float) -> "Measures":
        """The same in millimetres."""
        powers = (1 + ("area" in name) for name in self._fields)
        return Measures(*(value / pixels_per_mm**n for value, n in zip(self, powers, strict=True)))

    def ratios(self) -> dict[str, float]:
        """The descriptors that have no unit."""
        return {
            "aspect_ratio": self.length / self.width,
            "circularity": 4 * math.pi * self.area / self.perimeter**2,
            "roundness": 4 * self.area / (math.pi * self.length**2),
            "rectangularity": self.area / (self.length * self.width),
            "solidity": min(self.area / self.hull_area, 1),
            "convexity": min(self.hull_perimeter / self.perimeter, 1),
        }


def _measures(rings: list[Points], area: float, hole_area: float) -> Measures:
    hull = ConvexHull(np.concatenate(rings))
    corners = hull.points[hull.vertices[:: -(-len(hull.vertices) // _MOST_CORNERS)]]
    length = pdist(corners).max()
    # A calliper is narrowest with one jaw flat on a side of the hull.
    sides = edges(corners) / np.hypot(*edges(corners).T)[:, None]
    width = np.ptp(sides[:, 1:] * corners[:, 0] - sides[:, :1] * corners[:, 1], axis=1).min()
    perimeter = sum(arc_lengths(ring)[-1] for ring in rings)
    values = area, hole_area, perimeter, length, width, hull.volume, hull.area
    return Measures(*map(float, values))


def polygon_measures(polygon: Points) -> Measures:
    """Of a closed polygon."""
    return _measures([polygon], abs(signed_area(polygon)), 0)


def mask_measures(mask: Mask) -> Measures:
    """Of a mask's parts but its specks. Lengths are taken without the pixel stairs."""
    rings = trace_outlines(mask)
    areas = np.array([signed_area(ring) for ring in rings])
    outer = [
        smoothed(ring, min(STAIR_SIDES, len(ring) / 16))
        for ring, area in zip(rings, areas, strict=True)
        if area >= SPECK * areas[0]
    ]
    specks = areas[(areas > 0) & (areas < SPECK * areas[0])].sum()
    return _measures(outer, np.count_nonzero(mask) - specks, abs(areas[areas < 0].sum()))
