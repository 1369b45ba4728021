"""Reducing a value in every frame to a few keyframes, with a CSS easing curve between each two."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from cac.arrays import Array, Floats

LINEAR = (0.0, 0.0, 1.0, 1.0)
_ALONG = np.linspace(0, 1, 200)
_INNER = 3 * np.array([_ALONG * (1 - _ALONG) ** 2, _ALONG**2 * (1 - _ALONG)])


class Keyframe(NamedTuple):
    """A value, and the way on to the next."""

    frame: int
    value: Array
    easing: tuple[float, ...] = LINEAR
    """x1, y1, x2 and y2, each within 0..1."""


def _eased(curve: Sequence[float] | Floats, times: Floats) -> Floats:
    x, y = np.reshape(curve, (2, 2)).T @ _INNER + _ALONG**3
    return np.interp(times, x, y)


@lru_cache(maxsize=64)
def _fitted_easing(times: tuple[float, ...], progress: tuple[float, ...]) -> tuple[float, ...]:
    """Cached, since the many parts of a drawing move at one pace."""

    def misses(curve: Floats) -> Floats:
        return _eased(curve, np.array(times)) - progress

    found = least_squares(
        misses,
        (1 / 3, 1 / 3, 2 / 3, 2 / 3),
        bounds=(0, 1),
        max_nfev=40,
    )
    return tuple(found.x.round(3).tolist())


def keyframes(
    frames: Sequence[int], values: Array, stops: Sequence[int], tolerance: float
) -> list[Keyframe]:
    """Keyframes that come within `tolerance` of (F, ...) `values`. Just one if they are constant.

    `stops` are the indices at which the motion may turn back, start or end.
    """
    flat = values.reshape(len(values), -1)
    if np.abs(flat - flat[0]).max() <= tolerance / 2:
        return [Keyframe(frames[0], values[0])]

    def between(first: int, last: int) -> list[Keyframe]:
        offsets, way = flat[first : last + 1] - flat[first], flat[last] - flat[first]
        times = (np.array(frames[first : last + 1]) - frames[first]) / (
            frames[last] - frames[first]
        )
        if np.abs(offsets - times[:, None] * way).max() <= tolerance:
            return [Keyframe(frames[first], values[first])]
        progress = (offsets * way.conj()).real.sum(axis=1) / ((np.abs(way) ** 2).sum() + 1e-12)
        misses = np.abs(offsets - progress.clip(0, 1)[:, None] * way).max(axis=1)
        if misses.max() <= tolerance:
            easing = _fitted_easing(tuple(times), tuple(progress.round(4)))
            misses = np.abs(offsets - _eased(easing, times)[:, None] * way).max(axis=1)
            if misses.max() <= tolerance:
                return [Keyframe(frames[first], values[first], easing)]
        middle = first + 1 + int(misses[1:-1].argmax())
        return between(first, middle) + between(middle, last)

    found = [key for span in pairwise(stops) for key in between(*span)]
    return [*found, Keyframe(frames[-1], values[-1])]
