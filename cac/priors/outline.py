"""A shape as its signed distance function φ and the points of its zero level."""

import numpy as np

from cac.arrays import Floats, Mask, Points
from cac.geometry.regions import signed_distance, trace_outlines
from cac.lazy import once
from cac.priors.fields import distances_at

_SPECK = 0.04  # outlines shorter than this share of the longest are noise


def values_at(distances: Floats, points: Points) -> Floats:
    """A float32 signed distance function, read between its cells."""
    values = np.empty(len(points))
    distances_at(distances, np.ascontiguousarray(points), values)
    return values


def zero_level(distances: Floats) -> list[Points]:
    """The outlines of the part above zero, if there is one, to a fraction of a cell."""
    coverage = np.clip(128 + 64 * distances, 0, 255).astype(np.uint8)
    return trace_outlines(coverage) if coverage.max() >= 128 else []


def diameter(points: Points) -> float:
    """Twice the distance from the centre of the points' box to the furthest of them."""
    x, y = points.T
    return 2 * float(np.hypot(x - (x.min() + x.max()) / 2, y - (y.min() + y.max()) / 2).max())


class MaskOutline:
    """The outline of a mask that is not empty, with all its pieces and holes."""

    def __init__(self, mask: Mask) -> None:
        self.mask = mask

    @once
    def distances(self) -> Floats:
        """φ: positive inside."""
        return signed_distance(self.mask)

    @once
    def is_cut_by_frame(self) -> bool:
        """Whether it reaches the edge of its grid."""
        return bool(self.mask[[0, -1]].any() or self.mask[:, [0, -1]].any())

    @once
    def _traced(self) -> Floats:
        """Rows of x, y and the inward normal. The frame's edge is not the object's."""
        rings = trace_outlines(self.mask)
        longest = max(map(len, rings))
        wrapped = [np.concatenate([r[-2:], r, r[:2]]) for r in rings if len(r) >= _SPECK * longest]
        points = np.concatenate([ring[2:-2] for ring in wrapped])
        along = np.concatenate([ring[4:] - ring[:-4] for ring in wrapped])
        rows = np.hstack([points, along[:, ::-1] * (-1, 1) / (np.hypot(*along.T)[:, None] + 1e-9)])
        if not self.is_cut_by_frame:
            return rows
        within = ((points >= 0) & (points <= np.subtract(self.mask.shape[::-1], 1))).all(axis=1)
        return rows[within] if np.count_nonzero(within) > 0.2 * len(rows) else rows

    @property
    def points(self) -> Points:
        """Points along it, about a pixel apart."""
        return self._traced[:, :2]

    @once
    def diameter(self) -> float:
        """Its size in pixels."""
        return max(diameter(self.points), 1.0)

    def samples(self, count: int, offset: float = 0.0) -> Floats:
        """(count, 5) even samples: x, y, the inward normal and φ.

        They lie `offset` to alternate sides of the outline, so a fit to them has φ's slope too.
        """
        chosen = self._traced[np.arange(count) * len(self._traced) // count]
        normals = chosen[:, 2:]
        points = chosen[:, :2] + normals * (offset * (-1) ** np.arange(count))[:, None]
        return np.column_stack([points, normals, values_at(self.distances, points)])
