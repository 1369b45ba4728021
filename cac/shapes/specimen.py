"""All that a comparison keeps of one object, so that its image need not stay in memory."""

from dataclasses import dataclass

import numpy as np

from cac.arrays import Box, Pixels, Points
from cac.geometry.regions import bounding_box
from cac.imaging.planes import preview_pixels
from cac.imaging.resize import fit_within, size_of
from cac.segmentation.channels import split_alpha
from cac.segmentation.finder.channels import as_rgb
from cac.segmentation.result import Segmentation
from cac.shapes.measures import Measures, mask_measures, polygon_measures
from cac.shapes.outlines import Outline, Shape, as_mask, as_outline

BACKDROP = 128
_LONGEST = 256
_FLAT = 2.0  # the standard deviation, in levels, under which a surface shows nothing


@dataclass(frozen=True, eq=False)
class Specimen(Outline):
    """An outline with its object's size and looks."""

    measures: Measures
    landmarks: Points | None = None
    picture: Pixels | None = None
    """A small RGB picture of the object on `BACKDROP`, unless it is a flat silhouette."""
    box: Box = (0, 0, 0, 0)
    """The part of the image that `picture` covers."""


def _picture(found: Segmentation, box: Box) -> Pixels | None:
    window = np.s_[box[1] : box[3], box[0] : box[2]]
    size = fit_within(size_of(found.mask[window]), _LONGEST)
    rgb = as_rgb(split_alpha(preview_pixels(found.image[window], size), "auto")[0])
    cover = preview_pixels(found.mask[window] * np.uint8(255), size)
    inner = rgb[::2, ::2][cover[::2, ::2] > 252]
    if not len(inner) or inner.T.copy().std(axis=1).max() < _FLAT:
        return None
    return (rgb ^ BACKDROP) * np.dstack([cover >= 128] * 3) ^ BACKDROP  # a fifth of `where`'s time


def as_specimen(shape: Shape, compare_by: str = "outline") -> Specimen:
    """As `as_outline`, with whatever more the shape can tell."""
    if isinstance(shape, Specimen):
        return shape
    outline, mask = as_outline(shape, compare_by), as_mask(shape)
    measures = polygon_measures(outline.points) if mask is None else mask_measures(mask)
    if not isinstance(shape, Segmentation):
        return Specimen(outline.points, outline.traced, measures)
    box = bounding_box(shape.mask)
    picture = _picture(shape, box)
    return Specimen(outline.points, outline.traced, measures, shape.landmarks, picture, box)
