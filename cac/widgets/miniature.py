"""Small copies of large photos, for results that must follow the pointer.

They only ever give a first sketch. What is saved, and what a tool shows in the end, comes from
the photo itself.
"""

import math
from dataclasses import replace

import numpy as np

from cac.arrays import Pixels, Points, Size
from cac.geometry.regions import agreeing, bounding_box, trace_outlines
from cac.imaging.planes import stretched
from cac.imaging.resize import fit_within, size_of
from cac.imaging.windows import reduced
from cac.morphing.canvas import Placement
from cac.segmentation.result import Segmentation

_TRACED_SIDE = 1200
_ROOM = 0.1


def shrinking(image: Pixels, longest: int) -> Placement:
    """How points of `image` lie on a copy with sides of at most `longest`."""
    return Placement(size_of(image), (0, 0, *fit_within(size_of(image), longest)))


def shrunk(image: Pixels, longest: int) -> Pixels:
    """`image`, with sides of at most `longest`."""
    return stretched(image, fit_within(size_of(image), longest))


def shrunk_segmentation(found: Segmentation, longest: int) -> Segmentation:
    """The same object, in an image with sides of at most `longest`."""
    place, matte = shrinking(found.image, longest), shrunk(found.matte, longest)
    return replace(
        found,
        image=shrunk(found.image, longest),
        mask=matte >= max(1, matte.max() // 2),
        matte=matte,
        cage=place.to_canvas(found.cage),
        contour=place.to_canvas(found.contour),
    )


def outlines_of(found: Segmentation) -> list[Points]:
    """The edges of the object's pixels, with no more points than a screen can show."""
    x0, y0, x1, y1 = bounding_box(found.mask, margin=2)
    factor = math.ceil(max(x1 - x0, y1 - y0) / _TRACED_SIDE)
    coverage = agreeing(found.matte[y0:y1, x0:x1], found.mask[y0:y1, x0:x1])
    rings = trace_outlines(reduced(coverage, factor))
    return [(ring + 0.5) * factor - 0.5 + (x0, y0) for ring in rings]


def focus_on(outlines: list[Points], size: Size) -> list[float]:
    """The part of an image for a small stage to show: these outlines, with room round them."""
    points = np.vstack(outlines)
    room = _ROOM * np.ptp(points, axis=0).max()
    corners = np.array([points.min(axis=0) - room, points.max(axis=0) + room])
    return corners.clip(0, size).round().ravel().tolist()
