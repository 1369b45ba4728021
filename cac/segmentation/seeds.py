"""Checking what the user says about where the object is."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Array, Box, Mask, Pixels, Points, Size
from cac.errors import CacError, NoObjectError
from cac.geometry.regions import bounding_box
from cac.imaging.resize import size_of
from cac.segmentation.channels import as_pixels

Circle = tuple[float, float, float]
Scribbles = tuple[Mask, Mask]

_POINT = 2  # a box no larger than this points at the object, and cannot hold it
_INK = 48  # by how much green or red leads the other two channels in a stroke


@dataclass(frozen=True, eq=False)
class Seeds:
    """Seeds that lie in the image and agree with each other."""

    box: Box | None = None
    circle: Circle | None = None
    scribbles: Scribbles | None = None
    """The object's strokes and the background's. One of them may be empty."""

    def __bool__(self) -> bool:
        return any(seed is not None for seed in (self.box, self.circle, self.scribbles))

    def on_object(self, shape: tuple[int, ...]) -> Mask:
        """The pixels under the circle and the object's strokes."""
        marked = self.scribbles[0].copy() if self.scribbles else np.zeros(shape[:2], bool)
        if self.circle:
            x, y, radius = self.circle
            rows, columns = np.ogrid[: shape[0], : shape[1]]
            marked |= (columns - x) ** 2 <= radius**2 - (rows - y) ** 2
            marked[round(y), round(x)] = True
        return marked


def check_seeds(image: Pixels, box: Any = None, circle: Any = None, scribbles: Any = None) -> Seeds:
    """The seeds, cut to the frame. A seed that cannot be meant raises a `CacError`."""
    size = size_of(image)
    box = None if box is None else _check_box(box, size)
    circle = None if circle is None else _check_circle(circle, size)
    scribbles = None if scribbles is None else _check_scribbles(scribbles, image)
    if box and max(box[2] - box[0], box[3] - box[1]) <= _POINT:
        box, circle = None, circle or (float(box[0]), float(box[1]), 0.5)
    if box and circle and not all(box[i] - 1 < circle[i] < box[i + 2] for i in (0, 1)):
        raise CacError(
            f"The circle's centre ({circle[0]:g}, {circle[1]:g}) is outside the box {box}. "
            "Put the circle on the object and the box round it, or give only one."
        )
    if box and scribbles and scribbles[0].any():
        x0, y0, x1, y1 = bounding_box(scribbles[0])
        box = min(box[0], x0), min(box[1], y0), max(box[2], x1), max(box[3], y1)
    return Seeds(box, circle, scribbles)


def check_mask(mask: ArrayLike, size: Size) -> Mask:
    """A copy of a mask, as bool. Numbers count as the object from half of the largest."""
    levels = np.asarray(mask)
    if levels.ndim != 2 or levels.dtype.kind not in "buif":
        raise CacError(
            f"The mask must be an (H, W) bool array, but has shape {levels.shape} and type "
            f"{levels.dtype}. Read a file with cac.read_mask."
        )
    _check_size("mask", levels, size)
    if levels.dtype.kind == "f" and not np.isfinite(levels).all():
        raise CacError("The mask holds NaN or infinity. Give a bool array.")
    if levels.max() <= 0:
        raise NoObjectError("The mask is empty. Mark the object in white.")
    return np.array(levels if levels.dtype == bool else levels >= levels.max() / 2, order="C")


def check_landmarks(landmarks: ArrayLike, size: Size) -> Points | None:
    """A float copy, with both coordinates of a missing point NaN. None if all are missing."""
    try:
        points = np.array(landmarks, np.float64)
    except (TypeError, ValueError):
        points = np.empty(0)
    if points.ndim != 2 or points.shape[1] != 2 or np.isinf(points).any():
        raise CacError(
            "The landmarks must be a (K, 2) array of x and y in pixels, with NaN for those "
            "missing. Read a file with cac.read_landmarks."
        )
    missing = np.isnan(points).any(axis=1)
    points[missing] = np.nan
    if 2 * np.count_nonzero(((points < -1) | (points > size)).any(axis=1)) > (~missing).sum():
        raise CacError(
            f"Most landmarks lie outside the {size[0]}×{size[1]} image, so they were marked on an "
            "image of another size. Scale them, or mark them again."
        )
    return None if missing.all() else points


def _check_size(name: str, layer: Array, size: Size) -> None:
    if size_of(layer) != size:
        raise CacError(
            f"The {name} is {layer.shape[1]}×{layer.shape[0]}, but the image is "
            f"{size[0]}×{size[1]}. Make it at the size of the upright image."
        )


def _numbers(name: str, value: Any, form: str) -> list[float]:
    try:
        numbers = np.asarray(value, np.float64)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape != (form.count(",") + 1,) or not np.isfinite(numbers).all():
        raise CacError(f"The {name} must be the numbers {form} in pixels, but is {value!r}.")
    return numbers.tolist()


def _check_box(box: Any, size: Size) -> Box:
    x0, y0, x1, y1 = _numbers("box", box, "(x0, y0, x1, y1)")
    shown = f"The box ({x0:g}, {y0:g}, {x1:g}, {y1:g})"
    if x1 <= x0 or y1 <= y0:
        raise CacError(
            f"{shown} is empty. Give its left, top, right and bottom, so that x0 < x1 and y0 < y1."
        )
    if x1 <= 0 or y1 <= 0 or x0 >= size[0] or y0 >= size[1]:
        raise CacError(
            f"{shown} is outside the {size[0]}×{size[1]} image. Put it round the object."
        )
    if min(x0, y0) >= 0 and max(x1, y1) <= 1 and x1 - x0 < 1:
        raise CacError(f"{shown} seems to be in fractions of the image. Give it in pixels.")
    return (
        max(math.floor(x0), 0),
        max(math.floor(y0), 0),
        min(math.ceil(x1), size[0]),
        min(math.ceil(y1), size[1]),
    )


def _check_circle(circle: Any, size: Size) -> Circle:
    x, y, radius = _numbers("circle", circle, "(x, y, radius)")
    shown = f"The circle ({x:g}, {y:g}, {radius:g})"
    if radius < 0:
        raise CacError(f"{shown} has a negative radius. Give x, y and then the radius.")
    near_x, near_y = min(max(x, 0.0), size[0] - 1.0), min(max(y, 0.0), size[1] - 1.0)
    radius -= math.hypot(x - near_x, y - near_y)
    if radius < -1:
        raise CacError(f"{shown} is outside the {size[0]}×{size[1]} image. Put it on the object.")
    return near_x, near_y, min(max(radius, 0.5), math.hypot(*size))


def _check_scribbles(scribbles: Any, image: Pixels) -> Scribbles | None:
    if isinstance(scribbles, tuple) and len(scribbles) == 2:
        green, red = (np.ascontiguousarray(strokes, bool) for strokes in scribbles)
        if green.ndim != 2 or green.shape != red.shape or (green & red).any():
            raise CacError("A pair of scribbles must be two (H, W) masks that do not overlap.")
        _check_size("scribble layer", green, size_of(image))
    else:
        green, red = _read_strokes(scribbles, image)
    return (green, red) if green.any() or red.any() else None


def _read_strokes(scribbles: Any, image: Pixels) -> Scribbles:
    """Green and red strokes on a clear layer, a plain one, or a copy of the photo."""
    if np.ndim(scribbles) != 3 or np.shape(scribbles)[2] not in (3, 4):
        raise CacError(
            "The scribbles must be an (H, W, 4) array, green on the object and red on the "
            f"background, but have shape {np.shape(scribbles)}."
        )
    layer = as_pixels(scribbles)
    _check_size("scribble layer", layer, size_of(image))
    if layer.shape[2] == 4 and layer[..., 3].min() == 0:
        drawn = layer[..., 3] > layer[..., 3].max() // 2
    else:
        drawn = _painted(layer[..., :3], np.atleast_3d(image))
    r, g, b = layer[drawn][:, :3].astype(np.int16).T
    green, red = np.zeros((2, *drawn.shape), bool)
    green[drawn], red[drawn] = g - np.maximum(r, b) > _INK, r - np.maximum(g, b) > _INK
    if drawn.any() and not (green.any() or red.any()):
        raise CacError(
            "The scribbles are neither green nor red. Draw green on the object and red on the "
            "background."
        )
    return green, red


def _painted(layer: Pixels, image: Pixels) -> Mask:
    """Where an opaque layer differs from what was painted on: the photo, or else plain grey."""
    photo = image[..., : 3 if image.shape[2] >= 3 else 1]
    changed = (np.maximum(layer, photo) - np.minimum(layer, photo)).max(axis=2) > _INK
    coloured = np.ptp(layer, axis=2) > _INK
    return changed if changed.sum() < coloured.sum() else coloured
