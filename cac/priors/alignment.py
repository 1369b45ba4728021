"""Bringing training shapes onto one grid, in one pose."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cac.arrays import Floats, Mask, Size
from cac.geometry.regions import bounding_box
from cac.imaging.resize import fit_within, resize, size_of
from cac.priors.fields import ANGLE, GRID, LOG_SCALE, X, Y, resample
from cac.priors.model import FEW, Frame, ShapeModel
from cac.priors.outline import MaskOutline
from cac.priors.projection import grid_map, image_map, mapped
from cac.priors.search import search
from cac.settings.models import FitSettings
from cac.threads import parallel_map

_LONGEST = 128  # pixels of a shape that are kept: more than its grid can hold
_FILL = 0.86  # the share of the grid's side that a class spans
_JURY = 40  # shapes among which the most typical is sought
# Shapes that came in one frame stay as they are, unless moving one gains this much Dice overlap.
_WORTH_MOVING = 0.15
_MOST_MOVED = 0.3  # the share of exceptions that a common frame or angle may have
_UPRIGHT = math.radians(25)


class TrainingShape:
    """A mask, cropped and shrunk, that remembers where it was."""

    def __init__(self, mask: Mask) -> None:
        self.size: Size = size_of(mask)
        self.box = x0, y0, x1, y1 = bounding_box(mask)
        crop = mask[y0:y1, x0:x1]
        cover = resize(crop, fit_within(size_of(crop), _LONGEST))
        self._zoom = max(cover.shape) / max(crop.shape)
        self._margin = (max(cover.shape) * 9 // 8 + 4 - np.array(size_of(cover))) // 2
        padding = [(side, side) for side in self._margin[::-1]]
        self.outline = MaskOutline(np.pad(cover >= cover.max() / 2, padding))

    def pose_of(self, frame: Frame) -> Floats:
        """The state that `frame`, which refers to the whole mask, has in the crop."""
        x, y = (np.array([frame.x, frame.y]) - self.box[:2] + 0.5) * self._zoom - 0.5 + self._margin
        return np.array([1.0, x, y, math.log(frame.scale * self._zoom), 0.0])

    def centred(self) -> Floats:
        """The state that centres it by its moments."""
        y, x = np.nonzero(self.outline.mask)
        radius = math.sqrt(x.var() + y.var() + 1)
        return np.array([1.0, x.mean(), y.mean(), math.log(radius * 5 / GRID), 0.0])

    def on_grid(self, state: Floats) -> Floats:
        """Its signed distances on the grid that `state` lays over it."""
        distances = np.zeros((GRID, GRID), np.float32)
        resample(self.outline.distances, image_map(state), math.exp(-state[LOG_SCALE]), distances)
        return distances


@dataclass(frozen=True, eq=False)
class Aligned:
    """Shapes in one pose."""

    distances: Floats
    """(n, GRID, GRID)"""
    frame: Frame | None
    upright: bool
    """Whether they mostly came at one angle."""


def _overlap(first: Floats, second: Floats) -> float:
    inside = first > 0, second > 0
    return 2 * np.count_nonzero(inside[0] & inside[1]) / max(int(np.count_nonzero(inside)), 1)


def _common_frame(shapes: Sequence[TrainingShape], spare: float) -> Frame | None:
    """A frame round all the shapes but a share `spare`, if their masks have one size."""
    if len({shape.size for shape in shapes}) > 1:
        return None
    boxes = np.array([shape.box for shape in shapes])
    low, high = np.quantile(boxes[:, :2], spare, 0), np.quantile(boxes[:, 2:], 1 - spare, 0)
    x, y = (low + high - 1) / 2
    return Frame(*shapes[0].size, float(x), float(y), float((high - low).max() / (_FILL * GRID)))


def _most_typical(shapes: Sequence[TrainingShape], states: Floats) -> Floats:
    jury = range(0, len(shapes), math.ceil(len(shapes) / _JURY))
    grids = [shapes[i].on_grid(states[i]) for i in jury]
    return max(grids, key=lambda grid: sum(_overlap(grid, other) for other in grids))


def _filling_grid(shapes: Sequence[TrainingShape], states: Floats) -> Floats:
    """The states, all moved and resized alike so that the shapes fill the grid."""
    points = [
        mapped(grid_map(s), shape.outline.points) for shape, s in zip(shapes, states, strict=True)
    ]
    low = np.quantile([p.min(axis=0) for p in points], 0.05, axis=0)
    high = np.quantile([p.max(axis=0) for p in points], 0.95, axis=0)
    for state in states:
        state[[X, Y]] = mapped(image_map(state), (low + high)[None] / 2)[0]
    states[:, LOG_SCALE] += math.log((high - low).max() / (_FILL * GRID))
    return states


def _register_all(
    shapes: Sequence[TrainingShape],
    template: Floats,
    given: Floats,
    settings: FitSettings,
    margin: float,
) -> tuple[Floats, Mask]:
    """Each shape's state on `template`, and whether it beat the given one by `margin`."""
    model = ShapeModel("", template[..., None])

    def register(index: int) -> tuple[Floats, bool]:
        shape = shapes[index]
        needed = _overlap(shape.on_grid(given[index]), template) + margin
        if needed < 0.95:
            state = search([model], shape.outline, shape.size, settings)[0].state
            if _overlap(shape.on_grid(state), template) > needed:
                return state, True
        return given[index], False

    states, moved = zip(*parallel_map(register, range(len(shapes))), strict=True)
    return np.array(states), np.array(moved)


def _mostly_upright(states: Floats) -> bool:
    turned = np.cos(states[:, ANGLE]) < math.cos(_UPRIGHT)
    return bool(len(states) >= FEW and turned.mean() < _MOST_MOVED)


def align(shapes: Sequence[TrainingShape], settings: FitSettings) -> Aligned:
    """The shapes' signed distances, with position, scale and rotation taken out."""

    def on_grid(states: Floats) -> Floats:
        return np.array([shape.on_grid(s) for shape, s in zip(shapes, states, strict=True)])

    def settle(given: Floats, margin: float) -> tuple[Floats, Mask]:
        states, _ = _register_all(shapes, _most_typical(shapes, given), given, settings, margin)
        return _register_all(shapes, np.median(on_grid(states), axis=0), given, settings, margin)

    if frame := _common_frame(shapes, 0.1 if settings.align else 0.0):
        states = np.array([shape.pose_of(frame) for shape in shapes])
        if not settings.align:
            return Aligned(on_grid(states), frame, upright=True)
        states, moved = settle(states, _WORTH_MOVING)
        if moved.mean() < _MOST_MOVED:
            return Aligned(on_grid(states), frame, _mostly_upright(states))
    states, _ = settle(np.array([shape.centred() for shape in shapes]), 0.0)
    return Aligned(on_grid(_filling_grid(shapes, states)), None, _mostly_upright(states))
