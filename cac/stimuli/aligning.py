"""Aligning objects by their landmarks: Procrustes fits, without reflection. Points are complex."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cac.arrays import Array, Floats, Points, Size
from cac.errors import CacError
from cac.geometry.complex_plane import as_complex, as_real
from cac.morphing.canvas import place
from cac.settings.stimuli import StimulusSettings

_ROUNDS = 5


def _chosen(landmarks: Points | None, numbers: Sequence[int]) -> Array:
    if landmarks is None:
        raise CacError(
            "'align' needs landmarks, and an object has none. Mark one image, and carry its "
            "points to the rest with 'cac landmarks'."
        )
    if max(numbers) >= len(landmarks):
        raise CacError(
            f"'align' needs landmark {max(numbers)}, but an object's are numbered from 0 to "
            f"{len(landmarks) - 1}."
        )
    points = as_complex(landmarks[list(numbers)])
    if len(np.unique(points[np.isfinite(points)])) < 2:
        raise CacError(
            "An object lacks the landmarks that 'align' names. Mark them, or use others."
        )
    return points


def _fit(points: Array, to: Array) -> tuple[complex, complex]:
    """The factor and the offset that take the points that both have nearest to each other."""
    both = np.isfinite(points + to)
    points, to = points[both], to[both]
    if len(np.unique(points)) < 2 or len(np.unique(to)) < 2:
        raise CacError("'align' needs two different places that every object has landmarks for.")
    centred = points - points.mean()
    factor = (centred.conj() * to).sum() / np.square(abs(centred)).sum()
    return factor, to.mean() - factor * points.mean()


def _mean(shapes: list[Array]) -> Array:
    return np.asarray(np.ma.masked_invalid(shapes).mean(axis=0).filled(np.nan))


def _numbers(settings: StimulusSettings, count: int) -> list[int]:
    return [number for number in settings.align if number != "all"] or list(range(count))


def check_alignable(landmarks: Points | None, settings: StimulusSettings) -> None:
    """Refuse an object that lacks the landmarks to be aligned by."""
    _chosen(landmarks, _numbers(settings, 0 if landmarks is None else len(landmarks)))


def anchors(
    objects: Sequence[tuple[Points | None, Size]], canvas: Size, settings: StimulusSettings
) -> dict[str, Any]:
    """The numbers of the landmarks to align, and where they go, for images of these sizes."""
    count = max(len(() if marks is None else marks) for marks, _ in objects)
    numbers = _numbers(settings, count)
    shapes = [
        as_complex(place(size, canvas).to_canvas(as_real(_chosen(marks, numbers))))
        for marks, size in objects
    ]
    mean = shapes[0]
    for _ in range(_ROUNDS):
        fits = [_fit(shape, mean) for shape in shapes]
        mean = _mean([f * shape + offset for (f, offset), shape in zip(fits, shapes, strict=True)])
    # The mean shape is then given the objects' mean place, size and direction.
    mean -= np.nanmean(mean)
    factors, offsets = np.transpose([_fit(mean, shape) for shape in shapes])
    direction = np.exp(1j * np.angle((factors / abs(factors)).sum()))
    mean = offsets.mean() + abs(factors).mean() * direction * mean
    places = np.reshape(settings.align_to, (-1, 2)) if settings.align_to else as_real(mean)
    known = np.isfinite(places).all(axis=1)
    return {"anchored": np.array(numbers)[known].tolist(), "anchors": places[known].tolist()}


def aligning(landmarks: Points | None, targets: dict[str, Any]) -> Floats:
    """The (2, 3) similarity that takes an object's landmarks to the set's `anchors`."""
    to = as_complex(np.array(targets["anchors"]))
    factor, offset = _fit(_chosen(landmarks, targets["anchored"]), to)
    return as_real(np.array([factor, 1j * factor, offset])).T
