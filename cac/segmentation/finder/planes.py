"""The named planes that the two networks on the backbone read."""

import numpy as np

from cac.arrays import Floats
from cac.segmentation.finder.filters import spread, squared_steps, vote
from cac.segmentation.finder.histograms import colour_log_ratio
from cac.segmentation.finder.patches import norm
from cac.segmentation.finder.views import Hints, View
from cac.segmentation.finder.weighing import Cues, probability

CELLS = 4  # along a patch's side, in the head's result
PIXELS = 8  # along a patch's side, in the edge network's


def patch_means(plane: Floats, side: int) -> Floats:
    """The means over squares of this side."""
    return plane.reshape(len(plane) // side, side, -1, side).mean(axis=(1, 3), dtype=np.float32)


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
    rim, frame = np.zeros((2, *shape))
    sides = np.s_[:, 0], np.s_[0], np.s_[:, -1], np.s_[-1]
    for side, edge, end in zip(sides, view.window, (0, 0, *view.image_size), strict=True):
        (frame if edge == end else rim)[side] = 1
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
    near, far = vote(colour / 12, belief, 5, 16), vote(colour / 8, belief, 18, 40)
    # Light from the sure parts of each side. A sharp edge stops it; a gentle slope does not.
    carried = np.exp(np.maximum(-0.1 - 0.015 * squared_steps(colour), -5))
    guided, inner, outer = spread([belief, belief > 0.9, belief < 0.1], *carried)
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
        "near": np.log((near[0] + 1e-4) / (near[1] + 1e-4)) / 4,
        "far": np.log((far[0] + 1e-4) / (far[1] + 1e-4)) / 4,
        "guided": 2 * guided - 1,
        "reached": np.log((inner + 1e-3) / (outer + 1e-3)) / 4,
    }
