"""Finding black and white in samples of more than eight bits, which seldom fill their type.

Sixteen bits that stay below 16,384, with no profile, are sensor data: white is the next power of
two above them. Floats run from 0 to 1, or to their peak if that is above 1 or below 1/16. Clearly
negative values run from the lowest to the highest. Hot, infinite and NaN pixels, and fill values
such as -9999, have no effect on the others.
"""

import numpy as np

from cac.arrays import Array, Pixels
from cac.imaging.morphology import dilate, erode

_DEEPEST_SENSOR = 2**14  # data that reaches this is taken to use all of its 16 bits
_HOT = 1e-3  # the share of the pixels that may be faults of the sensor
_STUCK = 0.03  # and the share that may be stuck at one value, in clusters or columns
_GAP = 4  # how many times as far from zero as all the data such a value is
_DIM = 1 / 16  # floats that stay below this are not shares of white
_OVERSHOOT = 0.25  # how far below zero resampling and noise may reach, as a share of white


def _peak(plane: Array) -> float:
    """The highest value, but for specks and lines that stand far above all the rest."""
    usual = max(float(np.quantile(plane, 1 - _HOT, method="lower")), float(erode(plane).max()))
    return float(plane.max(where=plane <= np.float64(usual + abs(usual)), initial=plane.min()))


def _clear_fill(finite: Array, fill: float) -> None:
    """Zero a value that marks faults or missing data, far from a picture that the others show."""
    filled = (finite == fill).any(axis=2)
    if fill > 0 and filled.mean() > _STUCK:
        return
    rest = np.abs(finite).max(axis=2)
    if filled.all() or abs(fill) / _GAP < rest[~filled].max():
        return
    # Noise has no areas that are all light or all dark, so one flat object on it is no fault.
    light, dark = erode(np.where(filled, 0, rest)).max(), dilate(rest).min()
    if light / 2 > dark:
        finite[filled] = 0


def used_range(samples: Array, bits: int) -> tuple[float, float]:
    """The values of black and white in (H, W, C) samples whose file says that they have `bits`.

    Cameras store 10, 12 or 14 bits as 16, so white is the next power of two above the data.
    """
    whole, full = samples.dtype.kind != "f", 2.0**bits - 1
    if samples.dtype.kind == "u" and bits <= 16:
        sample = samples[::8, ::8]
        if bits < 16 or np.mean(sample >= _DEEPEST_SENSOR) > 2 * _STUCK:
            return 0, full
        if samples.any() and not (samples % 257).any():  # widened from eight bits
            return 0, full
    with np.errstate(over="ignore"):
        finite = np.nan_to_num(samples.astype(np.float32), copy=False, posinf=0, neginf=0)
    for extreme in (finite.max(), finite.min()):
        _clear_fill(finite, extreme)
    black, peak = min(0, -_peak(-finite.min(axis=2))), _peak(finite.max(axis=2))
    if -black > _OVERSHOOT * peak and peak > black:
        return black, peak
    if not whole:
        return 0, peak if 0 < peak < _DIM else max(1, peak)
    used = max(16 if peak >= _DEEPEST_SENSOR else 8, int(peak).bit_length())
    return 0, min(2**used - 1, np.iinfo(samples.dtype).max)


def to_eight_bits(samples: Array, black: float, white: float) -> Pixels:
    """`samples` from `black` to `white` as 0 to 255. Others are clipped, and NaN is black."""
    with np.errstate(over="ignore"):
        scaled = (samples.astype(np.float32) - np.float32(black)) * np.float32(
            255 / (white - black)
        )
    return np.rint(np.nan_to_num(scaled, copy=False).clip(0, 255)).astype(np.uint8)
