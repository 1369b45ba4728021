"""One image in another shape, with its own colours."""

from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from cac.arrays import Pixels
from cac.geometry.cages import contour_of
from cac.geometry.contours import as_points
from cac.imaging.colour import without_opaque_alpha
from cac.imaging.resize import size_of
from cac.morphing.morph import Morph
from cac.segmentation.result import Segmentation, check_segmentation


def warp(
    source: Segmentation, to: Segmentation | ArrayLike, amount: float = 1.0, **settings: Any
) -> Pixels:
    """The image of `source`, bent `amount` of the way into another object's shape, or to a cage.

    A cage has as many vertices as the source's, and moves every pixel by its mean value
    coordinates. The result has the source's size unless `size` is given.

    >>> cac.warp(apple, pear).shape
    (400, 600, 3)
    >>> wider = cac.warp(apple, apple.cage * (1.2, 1))
    """
    check_segmentation(source, "source")
    if not isinstance(to, Segmentation):
        cage = as_points(to, "The moved cage", exactly=len(source.cage))
        to = replace(source, cage=cage, contour=contour_of(cage, source.cage_ratio))
        settings |= {"method": "cage", "shift": 0}
    settings["size"] = settings.get("size") or size_of(source.image)
    return bent(Morph(source, to, **settings), amount)


def bent(morph: Morph, amount: float) -> Pixels:
    """A morph's first image, `amount` of the way into the shape of its second."""
    return without_opaque_alpha(morph.frame(amount, appearance=0))


def shown(source: Segmentation, **settings: Any) -> Pixels:
    """An object as the end of a morph with these settings shows it."""
    return Morph(source, source, **settings).frame(0)
