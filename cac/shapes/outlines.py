"""The one closed outline that stands for a mask, a segmentation or a polygon."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Mask, Points
from cac.errors import CacError, naming
from cac.geometry.contours import (
    arc_lengths,
    as_points,
    centroid,
    edges,
    points_along,
    resample,
    signed_area,
)
from cac.geometry.gaussian import smoothed
from cac.geometry.regions import SPECK, trace_outlines
from cac.lazy import once
from cac.limits import MAX_IMAGES
from cac.segmentation.result import Segmentation
from cac.segmentation.silhouette import silhouette

# A traced outline is blurred by this many pixel sides, or this share of them, to undo the stairs.
STAIR_SIDES, _STAIR_SHARE = 1.5, 1 / 500
_MOST_TRACED_POINTS = 2048
_TIED = 1e-9


@dataclass(frozen=True, eq=False)
class Outline:
    """A closed polygon of positive area, in the pixels of its image."""

    points: Points
    traced: bool
    """Whether it follows a mask, so that its vertices mean nothing by themselves."""

    @once
    def key(self) -> bytes:
        """A digest of the content."""
        return hashlib.sha256(self.points.tobytes() + bytes([self.traced])).digest()


Shape: TypeAlias = Outline | Segmentation | ArrayLike
Kept = TypeVar("Kept")


def mirrored(polygon: Points) -> Points:
    """The polygon flipped top to bottom, with the same first vertex and sign of area."""
    return np.roll(polygon[::-1], 1, axis=0) * (1, -1)


def _traced(mask: Mask) -> Outline:
    largest, *others = trace_outlines(mask)
    if any(signed_area(part) >= SPECK * signed_area(largest) for part in others):
        largest = silhouette(mask)
    deviation = max(STAIR_SIDES, _STAIR_SHARE * len(largest))
    points = smoothed(largest, min(deviation, len(largest) / 16))
    if len(points) > _MOST_TRACED_POINTS:
        points = resample(from_farthest(points), _MOST_TRACED_POINTS)
    return Outline(np.ascontiguousarray(points), traced=True)


def _given(points: ArrayLike) -> Outline:
    polygon = as_points(points, "An outline", at_least=3)
    extent = np.ptp(polygon, axis=0).max()
    polygon = polygon[np.hypot(*edges(polygon).T) > _TIED * extent]
    if len(polygon) < 3 or abs(signed_area(polygon)) <= _TIED * extent**2:
        raise CacError("The outline encloses no area. Give its points in order round the shape.")
    if signed_area(polygon) < 0:
        polygon = np.roll(polygon[::-1], 1, axis=0)
    return Outline(polygon, traced=False)


def as_mask(shape: Shape) -> Mask | None:
    """The pixels of a segmentation or an (H, W) mask, and None for an outline or (N, 2) points."""
    if isinstance(shape, Outline | Segmentation):
        return shape.mask if isinstance(shape, Segmentation) else None
    wanted = "A shape is an (H, W) mask, (N, 2) points or the result of cac.segment"
    try:
        array = np.asarray(shape)
    except ValueError:
        raise CacError(f"{wanted}, but the rows of this one differ in length.") from None
    if array.ndim != 2 or array.dtype.kind not in "biuf" or not array.size:
        raise CacError(f"{wanted}, but this is {array.dtype} of shape {array.shape}.")
    if array.dtype == np.bool_:
        return array
    return None if array.shape[1] == 2 else array > max(array.max() / 2, 0)


def as_outline(shape: Shape, compare_by: str = "outline") -> Outline:
    """The outline of a segmentation, an (H, W) mask, or (N, 2) points in either direction."""
    if isinstance(shape, Outline):
        return shape
    if isinstance(shape, Segmentation):
        return _given(shape.cage) if compare_by == "cage" else _traced(shape.mask)
    if (mask := as_mask(shape)) is None:
        return _given(shape)
    if compare_by == "cage":
        raise CacError("A mask has no cage. Pass cac.segment(image, mask=mask) instead.")
    return _traced(mask)


def each_of(
    shapes: Iterable[Shape], convert: Callable[[Shape], Kept], names: Sequence[str] = ()
) -> list[Kept]:
    """What `convert` keeps of each shape, taken one at a time. Errors give its name or index."""
    kept: list[Kept] = []
    for index, shape in enumerate(shapes):
        if index == MAX_IMAGES:
            raise CacError(f"At most {MAX_IMAGES:,} shapes can be compared. Split the collection.")
        with naming(names[index] if index < len(names) else f"shape {index}"):
            kept.append(convert(shape))
    return kept


def as_outlines(
    shapes: Iterable[Shape], compare_by: str = "outline", names: Sequence[str] = ()
) -> list[Outline]:
    """The outline of each shape."""
    return each_of(shapes, lambda shape: as_outline(shape, compare_by), names)


def _start(polygon: Points) -> int:
    """The vertex farthest from the centre. Ties go by the outline on either side of it."""
    centre = centroid(polygon)
    radii = np.hypot(*(polygon - centre).T)
    tied = np.flatnonzero(radii >= radii.max() * (1 - _TIED))
    if len(tied) == 1:
        return int(tied[0])
    lengths, offsets = arc_lengths(polygon), np.array([0.07, 0.19, 0.37])
    around = lengths[tied, None, None] / lengths[-1] + np.stack([offsets, -offsets], axis=-1)
    reach = np.linalg.norm(points_along(polygon, around) - centre, axis=-1)
    return int(tied[(reach.sum(axis=(1, 2)) + 1e-3 * reach[..., 0].sum(axis=1)).argmax()])


def from_farthest(polygon: Points) -> Points:
    """The same polygon, starting at a vertex that its shape alone picks."""
    return np.roll(polygon, -_start(polygon), axis=0)


def standard_pose(polygon: Points) -> Points:
    """The polygon with its centre at the origin, starting from its farthest vertex at (1, 0).

    Similar polygons have one standard pose, so whatever is sampled from it is unchanged by
    position, scale, rotation and start vertex.
    """
    plane = from_farthest(polygon) - centroid(polygon)
    turned = (plane[:, 0] + 1j * plane[:, 1]) / complex(*plane[0])
    return np.column_stack([turned.real, turned.imag])


def standard_side(polygon: Points) -> Points:
    """A polygon in standard pose or its mirror image, whichever the other would give too."""
    x, y = points_along(polygon, np.arange(64) / 64).T
    return polygon if (y * (y * y + x)).sum() >= 0 else mirrored(polygon)
