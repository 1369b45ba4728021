"""From a coarse region to a mask and a soft edge at full resolution."""

import math

import numpy as np

from cac.arrays import Array, Box, Mask, Pixels
from cac.geometry.regions import bounding_box
from cac.imaging.morphology import label
from cac.imaging.resize import size_of
from cac.segmentation.finder.channels import as_rgb
from cac.segmentation.finder.filters import blur
from cac.segmentation.finder.histograms import colour_log_ratio
from cac.segmentation.finder.matting import enlarge_matte
from cac.segmentation.finder.perceptron import fitted_judge
from cac.segmentation.finder.pixel_cues import classify_pixels
from cac.segmentation.finder.search import PIXEL_AREA, Estimate
from cac.segmentation.finder.views import Hints, View, resample, with_margin

# A hole is kept if its area, weighted by how surely it is background, is this share of the object.
_LEAST_HOLE = 0.0007


def _without_false_holes(mask: Mask, estimate: Estimate, seeds: Hints) -> Mask:
    """A true hole is marked, or is surely background and has the colours that lie outside."""
    pieces, count = label(~mask, diagonal=False)
    kept = np.zeros(count + 1, bool)
    for rim in (pieces[0], pieces[-1], pieces[:, 0], pieces[:, -1]):
        kept[rim] = True
    kept[pieces[estimate.view.marked(seeds.background_marks)]] = True
    holes = ~(mask | kept.take(pieces))
    if holes.any():
        ratio = colour_log_ratio(estimate.view.colour, (mask | holes).astype(np.float32))
        sureness, foreignness = (
            np.bincount(pieces[holes], values, count + 1)
            for values in ((1 - 2 * estimate.belief[holes]).clip(0) ** 2, ratio[holes])
        )
        kept |= (sureness >= _LEAST_HOLE * np.count_nonzero(mask)) & (foreignness < 0)
    return mask | ~kept.take(pieces)


def to_full_resolution(
    rgb: Pixels, estimate: Estimate, mask: Mask, seeds: Hints
) -> tuple[Mask, Pixels]:
    """The mask and matte of the whole picture, from the `mask` chosen on an estimate's pixels."""
    mask = _without_false_holes(mask, estimate, seeds)
    # The belief places the edge between pixels; a little farther off, the mask alone decides.
    nearby = blur([mask], 0.8)[0]
    agreed = np.where(mask, estimate.belief.clip(0.55, 1), estimate.belief.clip(0, 0.45))
    coverage = (0.5 + 1.05 * (nearby - 0.5) + 0.4 * (agreed - 0.5)).clip(0, 1)
    x0, y0, x1, y1 = window = estimate.view.window
    matte = np.zeros(rgb.shape[:2], np.uint8)
    matte[y0:y1, x0:x1] = enlarge_matte(rgb, window, (255 * coverage).astype(np.uint8))
    if seeds.box is not None:
        x0, y0, x1, y1 = seeds.box
        matte[:y0] = matte[y1:] = matte[:, :x0] = matte[:, x1:] = 0
    for (x, y), level in ((seeds.object_marks, 255), (seeds.background_marks, 0)):
        matte[y, x] = level
    return matte >= 128, matte


def refine_region(
    image: Pixels,
    region: Array,
    *,
    window: Box | None = None,
    scribbles: tuple[Mask, Mask] | None = None,
) -> tuple[Mask, Pixels]:
    """The mask and the matte at full resolution of a coarse region, with `matte >= 128` the mask.

    `region` is a mask or a probability of any size that covers `window`, by default the whole
    image. Its outline moves by a few pixels at most. The (object, background) `scribbles` hold.
    """
    rgb = as_rgb(image)
    seeds = Hints.of(None, None, scribbles)
    window = window or (0, 0, *size_of(rgb))
    corners = np.reshape(bounding_box(region >= 0.5, margin=1), (2, 2)) / size_of(region)
    low, high = corners * np.subtract(window[2:], window[:2]) + window[:2]
    extent = int(low[0]), int(low[1]), math.ceil(high[0]), math.ceil(high[1])
    view = View(rgb, with_margin(extent, 0.06, size_of(rgb)), PIXEL_AREA)
    belief = resample(region.astype(np.float32), window, view.window, view.size)
    belief = 0.3 * belief + 0.7 * blur([belief], 2.0)[0]  # a hard edge would pass for a sure one
    estimate = Estimate(view, classify_pixels(view, belief, fitted_judge))
    return to_full_resolution(rgb, estimate, estimate.belief >= 0.5, seeds)
