"""The search with the backbone: a look at the scene, one close up, and then the exact edge.

`training/networks.py` defines the two networks that this runs.
"""

import math
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from cac.arrays import Box, Floats, Pixels, Size
from cac.backbone.features import CLOSE_UP_PATCHES, Backbone
from cac.imaging.resize import size_of
from cac.networks import open_network
from cac.segmentation.finder.filters import passage, spread, squared_steps
from cac.segmentation.finder.perceptron import Cues, probability
from cac.segmentation.finder.planes import CELLS, PIXELS, edge_planes, seed_planes
from cac.segmentation.finder.search import LESSER_PIECE, Estimate
from cac.segmentation.finder.views import Hints, View, resample, with_margin

SCENE_PATCHES = 400
_SCENE_SHARE = 0.3  # of the odds that the edge network starts from
_LEAST_BELIEF, _MARGIN = 0.25, 0.1  # of what the close look takes in
_WIDER_MARGIN, _SNAP = 0.35, 0.08  # of the window's mean side
_STROKE_REACH, _FAINTEST_PULL, _PULL = 20, 2e-3, 4

_opening = threading.Lock()


def network_file(name: str) -> Path:
    """Where the graph of the `head` or of the `edge` network ships."""
    return Path(__file__).with_name(f"{name}.onnx")


@cache
def _session(name: str) -> Any:
    return open_network(network_file(name))


def _run(network: str, inputs: Cues) -> list[Floats]:
    """A network's outputs. It takes its inputs by name."""
    with _opening:
        session = _session(network)
    wanted = (each.name for each in session.get_inputs())
    return session.run(None, {name: np.asarray(inputs[name], np.float32) for name in wanted})


@dataclass(frozen=True, eq=False)
class Look:
    """What the head makes of one window."""

    view: View
    odds: Floats
    hidden: Floats
    """The head's last units for each patch, which the edge network reads too."""

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.view, probability(self.odds))


def finer(size: Size, factor: int) -> Size:
    """`size`, with each cell cut into `factor` along a side."""
    return size[0] * factor, size[1] * factor


def combined_odds(view: View, scene: Box, scene_odds: Floats, close_odds: Floats) -> Floats:
    """The odds of both looks, on a view of the close one's window."""
    wide = resample(scene_odds, scene, view.window, view.size)
    near = resample(close_odds, view.window, view.window, view.size)
    return near + _SCENE_SHARE * (wide - near)


def _union(a: Box, b: Box) -> Box:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


def _with_red_strokes(window: Box, seeds: Hints, size: Size) -> Box:
    """The window and the red strokes just outside it, which the close look must heed too."""
    low, high = np.reshape(with_margin(window, 2 * _MARGIN, size), (2, 2, 1))
    marks = seeds.background_marks
    x, y = marks[:, ((marks >= low) & (marks < high)).all(axis=0)].tolist()
    return _union(window, (min(x), min(y), max(x) + 1, max(y) + 1)) if x else window


def _snapped(window: Box, size: Size) -> Box:
    """The window, grown to a coarse grid. The next stroke then mostly finds its features kept."""
    x0, y0, x1, y1 = window
    step = 2 ** max(round(math.log2(_SNAP * math.sqrt((x1 - x0) * (y1 - y0)))), 0)
    right, bottom = min(x1 + -x1 % step, size[0]), min(y1 + -y1 % step, size[1])
    return x0 - x0 % step, y0 - y0 % step, right, bottom


def _pull_of_strokes(view: View, odds: Floats, seeds: Hints) -> Floats | float:
    """A stroke that the odds defy takes the like colours round it, up to the nearest edges.

    Any other takes nothing, or one on a white wall would eat into a white object.
    """
    defied = [
        view.marked(seeds.object_marks) & (odds < 0),
        view.marked(seeds.background_marks) & (odds > 0),
    ]
    if not np.any(defied):
        return 0.0
    reached = spread(defied, *passage(squared_steps(view.colour), _STROKE_REACH))
    green, red = _PULL * np.log1p(reached / _FAINTEST_PULL)
    return green - red


def search_with(
    backbone: Backbone, rgb: Pixels, seeds: Hints, by_colour: Estimate
) -> tuple[Estimate, Estimate, Estimate]:
    """Three estimates, each closer and finer than the last."""

    def look(window: Box, patches: int) -> Look:
        seen = backbone.features(rgb, window, patches)
        view = View(rgb, window, finer(seen.size, CELLS))
        planes = seed_planes(view, seeds, by_colour.seen_from(view), patches > SCENE_PATCHES)
        layers = {f"layer{n}": tokens for n, tokens in seen.tokens.items()}
        return Look(view, *_run("head", planes | layers | {"attention": seen.attention}))

    def close_up(window: Box) -> tuple[Estimate, Estimate]:
        close = look(window, CLOSE_UP_PATCHES)
        view = View(rgb, window, finer(close.view.size, PIXELS // CELLS))
        odds = combined_odds(view, scene.view.window, scene.odds, close.odds)
        odds += _pull_of_strokes(view, odds, seeds)
        planes = edge_planes(view, odds, by_colour.seen_from(view))
        (odds,) = _run("edge", planes | {"hidden": close.hidden})
        return close.estimate, Estimate(view, probability(odds))

    size = size_of(rgb)
    scene = look(with_margin(seeds.box or (0, 0, *size), 0.4, size), SCENE_PATCHES)
    is_stroked = seeds.object_marks.size + seeds.background_marks.size > 0
    margin = _MARGIN - is_stroked * _SNAP / 2  # snapping adds that much
    window = scene.estimate.window(seeds, _LEAST_BELIEF, margin, LESSER_PIECE)
    window = _with_red_strokes(_union(window, seeds.box or window), seeds, size)
    if is_stroked:
        window = _snapped(window, size)
    close, fine = close_up(window)
    # The scene's look misses thin parts, so the object may run out of the window.
    if seeds.box is None and (fine.main_pieces(seeds, 0.5) & fine.view.rims()[0]).any():
        close, fine = close_up(_union(window, fine.window(seeds, 0.5, _WIDER_MARGIN)))
    return scene.estimate, close, fine
