"""The one close look at an object that the finder and matching share."""

from cac.backbone.features import Backbone, PatchFeatures
from cac.geometry.regions import bounding_box
from cac.imaging.resize import size_of
from cac.segmentation.channels import split_alpha
from cac.segmentation.finder.channels import as_rgb
from cac.segmentation.finder.views import with_margin
from cac.segmentation.result import Segmentation

_MARGIN = 0.1
_LEAST_FILL = 0.35  # of the finder's window, by the object's box; else the look is too coarse


def close_up(segmentation: Segmentation, backbone: Backbone) -> PatchFeatures:
    """The last layer's features of a window that holds the object and a margin, within the image.

    It is the finder's own where that still suits the mask, so its features are not made again.
    """
    x0, y0, x1, y1 = box = bounding_box(segmentation.mask)
    left, top, right, bottom = window = segmentation.close_window or (0, 0, 0, 0)
    holds = left <= x0 and top <= y0 and x1 <= right and y1 <= bottom
    if not holds or (x1 - x0) * (y1 - y0) < _LEAST_FILL * (right - left) * (bottom - top):
        window = with_margin(box, _MARGIN, size_of(segmentation.mask))
    image = segmentation.image
    colour, alpha = split_alpha(image, "auto")
    return backbone.last_layer(as_rgb(colour) if alpha is None else image, window)
