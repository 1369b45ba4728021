"""Finding the object in an image, from any seeds or none."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from cac.arrays import Box, Mask, Pixels
from cac.backbone.features import Backbone, load_backbone
from cac.errors import NoObjectError
from cac.imaging.resize import fit_within, size_of
from cac.segmentation.finder.blankness import is_blank
from cac.segmentation.finder.channels import as_rgb
from cac.segmentation.finder.confidence import RIVAL, outline_cues, rate
from cac.segmentation.finder.looks import search_with
from cac.segmentation.finder.perceptron import Cues, fitted_judge, log_odds
from cac.segmentation.finder.refine import to_full_resolution
from cac.segmentation.finder.search import search
from cac.segmentation.finder.views import Hints, resample
from cac.segmentation.result import Region

_LIKELIHOOD_SIDE = 256
_SHORTEST_SIDE = 14  # a patch: the model sees nothing in a thinner image

# Once glibc has freed a block this large it keeps freed memory for reuse. Else each of the many
# small arrays of a search gets fresh pages, which takes a third of the time.
np.empty(24 << 20, np.uint8)


def find_in_rgb(rgb: Pixels, seeds: Hints, backbone: Backbone | None) -> tuple[Region, Cues]:
    """The region, and the cues from which its confidence is rated."""
    estimates = scene, _, fine = search(rgb, seeds, fitted_judge)
    if backbone is None:
        chosen = fine.main_pieces(seeds, fine.threshold(seeds))
    else:
        estimates = scene, _, fine = search_with(backbone, rgb, seeds, fine)
        chosen = fine.main_pieces(seeds, 0.5, 1 if seeds.on_object.size else RIVAL)
    mask, matte = to_full_resolution(rgb, fine, chosen, seeds)

    whole, size = (0, 0, *size_of(rgb)), fit_within(size_of(rgb), _LIKELIHOOD_SIDE)
    wide, near = (resample(each.belief, each.view.window, whole, size) for each in (scene, fine))
    seen = resample(np.ones((1, 1), np.float32), fine.view.window, whole, size) > 0
    likelihood = log_odds(np.where(seen, near, wide))
    close_window = fine.view.window if backbone else None
    region = Region(mask, matte, likelihood=likelihood, close_window=close_window)
    return region, outline_cues(estimates, chosen, seeds)


def find_object(
    image: Pixels,
    *,
    box: Box | None = None,
    circle: tuple[float, float, float] | None = None,
    scribbles: tuple[Mask, Mask] | None = None,
    backbone: str | Path = "none",
) -> Region:
    """The object that the seeds point at, or with no seed the most prominent one.

    `image` is uint8 with any number of channels, none of them alpha. The object lies within `box`,
    which lies within the image, and under the centre of `circle` (x, y, radius). `scribbles` are
    the pixels that must be object, and those that must not. Seeds combine.
    """
    rgb = as_rgb(image)
    if is_blank(rgb):
        raise NoObjectError(
            "The image shows no object: it is flat, a smooth gradient or noise. "
            "Leave it out, or give a mask."
        )
    model = load_backbone(backbone) if min(rgb.shape[:2]) >= _SHORTEST_SIDE else None
    found, cues = find_in_rgb(rgb, Hints.of(box, circle, scribbles), model)
    if not found.mask.any():
        raise NoObjectError("No object was found. Draw a box round it, or scribble on it.")
    confidence, doubt = rate(cues, "backbone" if model else "colour")
    return replace(found, confidence=confidence, doubt=doubt)
