"""The separate parts of a mask, and the measures of their shapes."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from cac.arrays import Array, Box, Floats, Mask, Points
from cac.geometry.regions import bounding_box, distance_to
from cac.imaging.morphology import Pieces, erode, filled, rim_of
from cac.lazy import once

MOST_PARTS = 2000
_EDGE_POINTS = 160
_COARSE = 64  # cells across
_TURNS = np.radians(np.arange(0, 90, 0.5))


def tightest_rectangle(points: Points, by_support: bool = False) -> tuple[Floats, Floats, Floats]:
    """Its two axes as rows, and the points' least and greatest places along each.

    `by_support` takes the one with the most points on its sides, for when corners are cut off.
    """
    cosine, sine = np.cos(_TURNS), np.sin(_TURNS)
    axes = np.array([[cosine, sine], [-sine, cosine]]).transpose(2, 0, 1)
    places = axes[..., :1] * points[:, 0] + axes[..., 1:] * points[:, 1]
    low, high = places.min(axis=2), places.max(axis=2)
    best = (high - low + 1).prod(axis=1).argmin()
    if by_support:
        depths = np.minimum(places - low[..., None], high[..., None] - places).min(axis=1)
        best = np.minimum(depths, 6).sum(axis=1).argmin()
    return axes[best], low[best], high[best]


@dataclass(frozen=True, eq=False)
class Part:
    """Some cells of a grid."""

    box: Box
    mask: Mask
    """Within the box."""
    shape: tuple[int, ...]
    """Of the whole grid."""

    @classmethod
    def of(cls, mask: Mask, shape: tuple[int, ...], corner: tuple[int, ...] = (0, 0)) -> Self:
        """The part for a mask whose top left cell lies at `corner` of the grid."""
        (x0, y0, x1, y1), (x, y) = bounding_box(mask), corner[:2]
        return cls((x + x0, y + y0, x + x1, y + y1), mask[y0:y1, x0:x1], shape)

    @property
    def cells(self) -> tuple[slice, slice]:
        """The index of the box in the grid."""
        x0, y0, x1, y1 = self.box
        return slice(y0, y1), slice(x0, x1)

    @property
    def size(self) -> int:
        """The box's longer side."""
        return max(self.mask.shape)

    @property
    def centre(self) -> Floats:
        """The box's middle."""
        return np.add(self.box[:2], self.box[2:]) / 2

    @once
    def area(self) -> int:
        """The number of cells."""
        return int(np.count_nonzero(self.mask))

    @once
    def solid(self) -> Mask:
        """The mask with its holes closed."""
        return filled(self.mask)

    @once
    def depth(self) -> Floats:
        """From each cell to the nearest that is outside."""
        return distance_to(np.pad(~self.mask, 1, constant_values=True))[1:-1, 1:-1]

    @once
    def thickness(self) -> float:
        """The width of the largest disc that fits."""
        if (every := min(self.mask.shape) // _COARSE) > 1:  # to a few per cent, if it is broad
            coarse = Part(self.box, self.mask[::every, ::every], self.shape).depth.max()
            if coarse >= _COARSE / 4:
                return every * (2 * float(coarse) - 1)
        return 2 * float(self.depth.max()) - 1

    def deeper_than(self, reach: int) -> Mask:
        """The cells with this many more on every side."""
        return erode(np.pad(self.mask, 1), reach)[1:-1, 1:-1]

    @once
    def core(self) -> Mask:
        """The cells whose colour is not mixed with what lies outside."""
        if self.thickness >= 7:
            return self.deeper_than(2)
        return self.depth >= min(3, (self.thickness + 1) / 2.5)

    @once
    def edge(self) -> Points:
        """Points spread round the part and its holes."""
        rim = self.mask & ~self.deeper_than(1)
        y, x = np.divmod(np.flatnonzero(rim), rim.shape[1])
        return np.column_stack([x, y])[:: -(-len(x) // (4 * _EDGE_POINTS))] + self.box[:2]

    @once
    def rectangle(self) -> tuple[Floats, Floats, Floats]:
        """The tightest rectangle round it."""
        return tightest_rectangle(self.edge)

    @property
    def sides(self) -> Floats:
        """That rectangle's width and length."""
        return np.sort(self.rectangle[2] - self.rectangle[1] + 1)

    @property
    def squareness(self) -> float:
        """The share of that rectangle that it fills, holes included."""
        return float(np.count_nonzero(self.solid) / self.sides.prod())

    @once
    def on_frame(self) -> Mask:
        """Its cells along the grid's frame."""
        x0, y0, x1, y1 = self.box
        frame = np.zeros_like(self.mask)
        frame[0], frame[-1] = y0 == 0, y1 == self.shape[0]
        frame[:, 0] |= x0 == 0
        frame[:, -1] |= x1 == self.shape[1]
        return frame & self.mask

    @property
    def contact(self) -> int:
        """The length along which it meets the frame."""
        return int(np.count_nonzero(rim_of(self.on_frame)))

    def median(self, plane: Array) -> Array:
        """The usual value of a plane of the grid, in the part's core."""
        every = 1 + math.isqrt(self.area // 4000)
        sample = np.s_[::every, ::every] if self.core[::every, ::every].any() else np.s_[:]
        return np.median(plane[self.cells][sample][self.core[sample]], axis=0)

    def gap(self, other: "Part") -> float:
        """The least distance between the two."""
        mine, theirs = (each.edge[:: 1 + len(each.edge) // _EDGE_POINTS] for each in (self, other))
        return float(np.hypot(*(mine[:, None] - theirs).T).min())

    def encloses(self, other: "Part") -> bool:
        """Whether the other lies in one of this part's holes."""
        (x0, y0, x1, y1), (left, top, right, bottom) = self.box, other.box
        if not (x0 < left and y0 < top and right < x1 and bottom < y1):
            return False
        return bool(self.solid[top - y0, left - x0 + other.mask[0].argmax()])


def parts_of(mask: Mask, least: float = 0) -> list[Part]:
    """The parts with at least this share of the largest's area, largest first."""
    pieces = Pieces(mask)
    if not pieces.count:
        return []
    areas, boxes, labels = pieces.areas, pieces.boxes, pieces.labels()
    order = np.argsort(-areas, kind="stable")[:MOST_PARTS]
    parts = []
    for index in order[areas[order] >= least * areas.max()].tolist():
        x0, y0, x1, y1 = boxes[index].tolist()
        parts.append(Part((x0, y0, x1, y1), labels[y0:y1, x0:x1] == index + 1, mask.shape))
    return parts


def joined(parts: list[Part]) -> Part:
    """One part that holds them all."""
    if len(parts) == 1:
        return parts[0]
    boxes = np.array([part.box for part in parts])
    (x0, y0), (x1, y1) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
    mask = np.zeros(parts[0].shape, bool)
    for part in parts:
        mask[part.cells] |= part.mask
    return Part((x0, y0, x1, y1), mask[y0:y1, x0:x1], mask.shape)
