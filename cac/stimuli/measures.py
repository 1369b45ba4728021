"""Where each object lies, and the place, size and orientation that a set of them agrees on.

Targets are a small dict of plain numbers, so that a workflow can store them between its stages.
"""

import math
import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from cac.arrays import Floats, Mask, Points, Size
from cac.errors import CacError, NoObjectError
from cac.geometry.affine import moved
from cac.imaging.resize import size_of
from cac.morphing.canvas import canvas_size
from cac.segmentation.result import Segmentation
from cac.settings.stimuli import StimulusSettings
from cac.stimuli.aligning import aligning, anchors

Measures: TypeAlias = dict[str, Any]
Targets: TypeAlias = dict[str, Any]

_DIRECTIONS = 64
_FILL = 0.9  # of the canvas at most, which leaves room for the shapes in between
ROUND = 1.05  # below this elongation, the direction of the long axis is mostly noise


class Moments(NamedTuple):
    """Where a mask lies."""

    area: float
    x: float
    y: float
    angle: float
    """Of the long axis in radians, from x towards y."""
    elongation: float
    """The long axis over the short one."""


def moments(mask: Mask) -> Moments:
    """The area, centre and principal axes of a mask."""
    rows, columns = np.count_nonzero(mask, axis=1), np.count_nonzero(mask, axis=0)
    area = int(rows.sum())
    if not area:
        raise NoObjectError("There is no object in the frame to equalise. Check 'size' and 'fit'.")
    xs, ys = np.arange(len(columns)), np.arange(len(rows))
    x, y = int(columns @ xs) / area, int(rows @ ys) / area
    # A pixel's own spread, 1/12, keeps a one-pixel line finite.
    xx = float((columns * (xs - x) ** 2).sum()) / area + 1 / 12
    yy = float((rows * (ys - y) ** 2).sum()) / area + 1 / 12
    xy = float((np.einsum("yx,x->y", mask, xs) * (ys - y)).sum()) / area
    spread = math.hypot(xx - yy, 2 * xy)
    elongation = math.sqrt((xx + yy + spread) / (xx + yy - spread))
    return Moments(area, x, y, math.atan2(2 * xy, xx - yy) / 2, elongation)


def _hull(mask: Mask) -> Points:
    """The mask's furthest pixel in each of many directions."""
    rows = np.flatnonzero(mask.any(axis=1))
    left, right = mask.argmax(axis=1), mask.shape[1] - 1 - mask[:, ::-1].argmax(axis=1)
    xs, ys = np.append(left[rows], right[rows]), np.tile(rows, 2)
    angles = np.arange(_DIRECTIONS)[:, None] * (2 * np.pi / _DIRECTIONS)
    furthest = np.unique((np.cos(angles) * xs + np.sin(angles) * ys).argmax(axis=1))
    return np.column_stack([xs[furthest], ys[furthest]])


def measure(segmentation: Segmentation) -> Measures:
    """The size, place, orientation, extent and landmarks of an object."""
    mask = segmentation.matte >= 128
    extent = {"size": size_of(mask), "hull": _hull(mask), "landmarks": segmentation.landmarks}
    return moments(mask)._asdict() | extent


def turn_towards(target: float, angle: float, elongation: float) -> float:
    """The smallest turn that lays a long axis along `target`."""
    return 0.0 if elongation < ROUND else (target - angle + math.pi / 2) % math.pi - math.pi / 2


def similarity(scale: float, turn: float, source: Sequence[float], to: Sequence[float]) -> Floats:
    """The (2, 3) matrix that scales and turns about `source`, and takes it to `to`."""
    cos, sin = scale * math.cos(turn), scale * math.sin(turn)
    (x, y), (to_x, to_y) = source, to
    return np.array([[cos, -sin, to_x - cos * x + sin * y], [sin, cos, to_y - sin * x - cos * y]])


def _turn(measures: Measures, targets: Targets) -> float:
    if "angle" not in targets:
        return 0.0
    return turn_towards(targets["angle"], measures["angle"], measures["elongation"])


def _reach(measures: Measures, targets: Targets) -> tuple[Floats, Floats]:
    """How far the turned object reaches from its centre, up and left, and down and right."""
    turning = similarity(1, _turn(measures, targets), (measures["x"], measures["y"]), (0, 0))
    hull = moved(np.array(measures["hull"], float), turning)
    return 0.5 - hull.min(axis=0), 0.5 + hull.max(axis=0)


def _largest_scale(measures: Measures, targets: Targets) -> float:
    """The scale at which the object would touch the canvas's edge."""
    before, after = _reach(measures, targets)
    span = 2 * np.maximum(before, after) if targets["centred"] else before + after
    return float((targets["canvas"] / span).min())


def _contained(measures: Measures, canvas: Sequence[int]) -> float:
    """The scale at which the whole photo fits the canvas."""
    return min(canvas[0] / measures["size"][0], canvas[1] / measures["size"][1])


def _common_area(measures: Sequence[Measures], targets: Targets, share: float | None) -> float:
    canvas = targets["canvas"]
    largest = min(item["area"] * _largest_scale(item, targets) ** 2 for item in measures)
    if share is None:
        areas = (item["area"] * _contained(item, canvas) ** 2 for item in measures)
        return min(statistics.geometric_mean(areas), largest * _FILL**2)
    if share * math.prod(canvas) > largest:
        raise CacError(
            f"'object_area' cannot be {share}: an object would not fit on the canvas. "
            f"Use at most {math.floor(largest / math.prod(canvas) * 1000) / 1000}."
        )
    return share * math.prod(canvas)


def placement_targets(
    measures: Sequence[Measures], settings: StimulusSettings, size: Size | int | None
) -> Targets:
    """One canvas for the objects, on which areas and places can be compared, and what they get."""
    wanted, canvas = settings.equalised, canvas_size([item["size"] for item in measures], size)
    targets: Targets = {"canvas": list(canvas), "centred": "position" in wanted}
    if settings.align:
        marked = [(item["landmarks"], item["size"]) for item in measures]
        return targets | anchors(marked, canvas, settings)
    if "orientation" in wanted:
        # Axes repeat after half a turn, so their angles are doubled to be averaged.
        doubled = [2 * item["angle"] for item in measures if item["elongation"] >= ROUND]
        sin, cos = (math.fsum(map(part, doubled)) for part in (math.sin, math.cos))
        targets["angle"] = math.atan2(sin, cos) / 2
    if "size" in wanted:
        targets["area"] = _common_area(measures, targets, settings.object_area)
    else:
        room = (_largest_scale(m, targets) / _contained(m, targets["canvas"]) for m in measures)
        targets["zoom"] = min(1.0, *room)
    return targets


def placement(measures: Measures, targets: Targets) -> Floats:
    """The (2, 3) similarity that takes a photo's points to the set's canvas."""
    if "anchors" in targets:
        return aligning(measures["landmarks"], targets)
    canvas, centre = np.array(targets["canvas"]), np.array([measures["x"], measures["y"]])
    contained = _contained(measures, targets["canvas"])
    if "area" in targets:
        scale = math.sqrt(targets["area"] / measures["area"])
    else:
        scale = contained * targets["zoom"]
    to = (canvas - 1) / 2
    if not targets["centred"]:
        # It stays where the photo has it, unless it would then leave the canvas.
        to = to + contained * (centre - (np.array(measures["size"]) - 1) / 2)
        before, after = _reach(measures, targets)
        to = np.clip(to, scale * before - 0.5, canvas - 0.5 - scale * after)
    return similarity(scale, _turn(measures, targets), centre.tolist(), to.tolist())
