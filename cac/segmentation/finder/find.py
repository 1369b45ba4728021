"""Finding the object in an image, from any seeds or none."""

from pathlib import Path

import numpy as np
from PIL import Image

from cac.arrays import Box, Mask, Pixels
from cac.backbone.features import Backbone, load_backbone
from cac.errors import NoObjectError
from cac.imaging.resize import fit_within
from cac.segmentation.finder.blankness import is_blank
from cac.segmentation.finder.channels import as_rgb
from cac.segmentation.finder.looks import search_with
from cac.segmentation.finder.refine import to_full_resolution
from cac.segmentation.finder.search import Estimate, search
from cac.segmentation.finder.views import Hints, resample
from cac.segmentation.finder.weighing import Cues, Judge, fitted_judge, log_odds, probability
from cac.segmentation.result import Region

_LIKELIHOOD_SIDE = 256

# Once glibc has freed a block this large it keeps freed memory for reuse. Else each of the many
# small arrays of a search gets fresh pages, which takes a third of the time.
np.empty(24 << 20, np.uint8)


def _outline_cues(
    scene: Estimate, close: Estimate, fine: Estimate, mask: Mask, seeds: Hints
) -> Cues:
    """For the one outline: is it right?"""
    area = np.count_nonzero(mask)
    beliefs = [scene.seen_from(fine.view), close.seen_from(fine.view), fine.belief]
    totals = [
        each.belief.sum() * each.view.pixel_size.prod() / fine.view.pixel_size.prod()
        for each in (scene, close, fine)
    ]
    overlaps = np.array(
        [
            2 * belief[mask].sum() / (area + total)
            for belief, total in zip(beliefs, totals, strict=True)
        ]
    )
    outline = np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(
        mask[:, 1:] != mask[:, :-1]
    )
    rim = sum(np.count_nonzero(side) for side in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))
    cues = {
        "disagreement": np.log(1.01 - overlaps.clip(0, 1)),
        "indecision": np.log(
            [
                (each.belief * (1 - each.belief)).sum() / (each.belief.sum() + 1) + 0.01
                for each in (scene, close)
            ]
        ),
        "raggedness": np.log([(outline + 1) / np.sqrt(area)]),
        "on rim": np.sqrt([rim / (rim + outline)]),
        "seeded": np.array([seeds.box is not None, seeds.on_object.size > 0]),
    }
    return {name: values[:, None] for name, values in cues.items()}


def find_in_rgb(
    rgb: Pixels, seeds: Hints, judge: Judge, backbone: Backbone | None = None
) -> Region:
    """`find_object` for an RGB image, with `judge` weighing the cues."""
    picture = Image.fromarray(rgb)
    scene, close, fine = search(picture, seeds, judge)
    level = fine.threshold(seeds)
    if backbone:
        (scene, close, fine), level = search_with(backbone, rgb, picture, seeds, fine), 0.5
    chosen = fine.main_pieces(seeds, level)
    mask, matte = to_full_resolution(rgb, picture, fine, chosen, seeds)
    confidence = probability(
        judge("outline", _outline_cues(scene, close, fine, chosen, seeds), mask)
    )

    whole, size = (0, 0, *picture.size), fit_within(picture.size, _LIKELIHOOD_SIDE)
    wide, near = (resample(each.belief, each.view.window, whole, size) for each in (scene, fine))
    seen = resample(np.ones((1, 1), np.float32), fine.view.window, whole, size) > 0
    likelihood = log_odds(np.where(seen, near, wide))
    close_window = fine.view.window if backbone else None
    return Region(mask, matte, float(confidence[0]), likelihood, close_window=close_window)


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
    the pixels that must be object, and those that must not. Hints combine.
    """
    rgb = as_rgb(image)
    if is_blank(rgb):
        raise NoObjectError(
            "The image shows no object: it is flat, a smooth gradient or noise. "
            "Leave it out, or give a mask."
        )
    found = find_in_rgb(
        rgb, Hints.of(box, circle, scribbles), fitted_judge, load_backbone(backbone)
    )
    if not found.mask.any():
        raise NoObjectError("No object was found. Draw a box round it, or scribble on it.")
    return found
