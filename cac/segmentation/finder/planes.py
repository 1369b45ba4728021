"""The named planes that the two networks on the backbone read."""

import numpy as np

from cac.arrays import Array, Floats
from cac.segmentation.finder.filters import near_and_far_votes, passage, spread, squared_steps
from cac.segmentation.finder.histograms import colour_log_ratio
from cac.segmentation.finder.patches import norm
from cac.segmentation.finder.perceptron import Cues, probability
from cac.segmentation.finder.views import Hints, View

CELLS = 4  # along a patch's side, in the head's result
PIXELS = 8  # along a patch's side, in the edge network's


def patch_means(plane: Array, side: int) -> Floats:
    """The means over squares of this side."""
    rows = plane.reshape(len(plane) // side, side, -1).sum(axis=1, dtype=np.float32)
    return np.einsum("yxk->yx", rows.reshape(len(rows), -1, side)) / side**2


def seed_planes(view: View, seeds: Hints, by_colour: Floats, close: bool) -> Cues:
    """For each patch: where it lies against the seeds and the frame, and the colours' belief.

    `view` and `by_colour` have `CELLS` pixels to a patch's side.
    """
    outside, on_object, on_background, by_colour = (
        patch_means(plane, CELLS)
        for plane in (
            view.outside(seeds.box),
            view.marked(seeds.on_object),
            view.marked(seeds.background_marks),
            by_colour,
        )
    )
    shape = outside.shape
    points = view.to_image((np.indices(shape)[::-1].reshape(2, -1) + 0.5) * CELLS - 0.5)
    low, high = np.reshape(seeds.box or view.window, (2, 2, 1))
    x, y = np.reshape((2 * points + 1 - low - high) / (high - low), (2, *shape)).clip(-1.5, 1.5)
    rim, frame = (patch_means(side, CELLS) > 0 for side in view.rims())
    circle = np.zeros(shape)
    if seeds.circle is not None:
        *centre, radius = seeds.circle
        radii = norm(points - np.c_[centre]) / max(radius, 0.04 * min(view.image_size))
        circle = 1 / (1 + radii.reshape(shape) ** 4)
    planes = {
        "outside": outside,
        "on_object": on_object > 0,
        "on_background": on_background > 0,
        "by_colour": by_colour,
        "rim": rim,
        "frame": frame,
        "circle": circle,
        "across": np.abs(x),
        "down": y,
        "off_centre": np.maximum(np.abs(x), np.abs(y)),
        "has_box": seeds.box is not None,
        "has_circle": seeds.circle is not None,
        "has_strokes": seeds.object_marks.size > 0,
        "close": close,
    }
    return {name: np.full(shape, plane, np.float32) for name, plane in planes.items()}


def edge_planes(view: View, odds: Floats, by_colour: Floats) -> Cues:
    """For each pixel: its colour, the beliefs so far, and which side has its colour nearby."""
    colour, belief = view.colour, probability(odds)
    votes = near_and_far_votes(colour, belief)
    sources = [belief, belief > 0.9, belief < 0.1]
    guided, inner, outer = spread(sources, *passage(squared_steps(colour)))
    centred = colour - colour.mean(axis=(1, 2), keepdims=True)
    lightness, redness, yellowness = centred / (10 + 0.7 * centred.std())
    return {
        "odds": odds,
        "by_colour": 2 * by_colour - 1,
        "lightness": lightness,
        "redness": redness,
        "yellowness": yellowness,
        "shade": np.log(colour[0] + 8) - 4,
        "histogram": colour_log_ratio(colour, belief) / 3,
        "near": (votes[0] - votes[1]) / 4,
        "far": (votes[2] - votes[3]) / 4,
        "guided": 2 * guided - 1,
        "reached": np.log((inner + 1e-3) / (outer + 1e-3)) / 4,
    }
