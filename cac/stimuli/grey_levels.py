"""Giving an object's grey levels a histogram and a spectrum, after Willenbockel et al. (2010)."""

from collections.abc import Sequence

import numpy as np

from cac.arrays import Array, Floats, Mask, Pixels
from cac.geometry.regions import bounding_box
from cac.imaging.colour import to_grey
from cac.stimuli.measures import Targets

_BANDS_PER_OCTAVE, _BANDS = 4, 48  # downwards from one cycle a pixel
_STEPS_PER_BAND = 64  # in which a gain passes to the next
_LEVELS = np.arange(256)
_ROUNDS = 12
_CLOSE_SPECTRUM = 0.02  # the RMS of the logarithm of each band's ratio
_MOST_GAIN = 8.0  # a smooth object has only noise to raise


def histogram(grey: Floats) -> Floats:
    """The share of these grey levels that round to each of 0..255."""
    return np.bincount(np.rint(grey).astype(int).clip(0, 255), minlength=256) / len(grey)


def rescaled(shares: Floats, mean: float | None, deviation: float | None) -> Floats:
    """A histogram, stretched and shifted to this mean and standard deviation as far as they fit."""
    if mean is None and deviation is None:
        return shares
    start = _ranked_levels(shares, 20_000) + np.resize(np.linspace(-0.49, 0.49, 16), 20_000)
    mean = start.mean() if mean is None else mean
    deviation = start.std() if deviation is None else deviation
    gain, centre, levels = 1.0, start.mean(), start
    for _ in range(50):  # clipping takes back part of each change
        gain = min(gain * deviation / max(levels.std(), 1e-3), _MOST_GAIN)
        centre += mean - levels.mean()
        levels = np.clip(gain * (start - start.mean()) + centre, 0, 255)
    return histogram(levels)


def _ranked_levels(shares: Sequence[float] | Floats, count: int) -> Array:
    """`count` levels in rising order that have this histogram."""
    ends = np.rint(np.cumsum(shares) / np.sum(shares) * count).astype(int)
    return np.repeat(_LEVELS, np.diff(ends, prepend=0))


class _Spectra:
    """Fourier transforms of the levels under one mask, less their mean, with zeros all round."""

    def __init__(self, mask: Mask, scale: float) -> None:
        x0, y0, x1, y1 = bounding_box(mask)
        width, height = (32 * (side * 9 // 256 + 1) for side in (x1 - x0, y1 - y0))
        self._mask = np.zeros((height, width), bool)
        self._mask[: y1 - y0, : x1 - x0] = mask[y0:y1, x0:x1]
        frequencies = scale * np.hypot(np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width))
        places = (-_BANDS_PER_OCTAVE * np.log2(np.maximum(frequencies, 1e-9))).clip(0, _BANDS)
        self._bands, self._steps = (np.rint(places * k).astype(int) for k in (1, _STEPS_PER_BAND))
        self._counts = np.bincount(self._bands.ravel(), minlength=_BANDS + 1)[:_BANDS]
        self._unit = np.sqrt(mask.sum()) * scale

    def of(self, grey: Floats) -> Array:
        from scipy import fft  # a third of NumPy's time, but slow to import

        plane = np.zeros(self._mask.shape, np.float32)
        plane[self._mask] = grey - grey.mean()
        return fft.rfft2(plane)

    def amplitudes(self, transform: Array) -> Floats:
        """The mean in each band of frequencies, or NaN."""
        sums = np.bincount(self._bands.ravel(), abs(transform).ravel(), _BANDS + 1)[:_BANDS]
        return np.where(self._counts, sums / np.maximum(self._counts, 1) / self._unit, np.nan)

    def filtered(self, transform: Array, gains: Floats) -> Floats:
        """The levels, less their mean, with each band multiplied by its gain."""
        from scipy import fft

        places = np.arange(_BANDS * _STEPS_PER_BAND + 1) / _STEPS_PER_BAND
        smooth = np.interp(places, np.arange(_BANDS), gains).astype(np.float32)
        grey = fft.irfft2(transform * smooth.take(self._steps), self._mask.shape)[self._mask]
        return grey - grey.mean()


def spectrum(grey: Floats, mask: Mask) -> Floats:
    """The mean amplitude in each quarter octave of the levels under `mask`, or NaN."""
    spectra = _Spectra(mask, 1.0)
    return spectra.amplitudes(spectra.of(grey))


def _with_histogram(grey: Floats, levels: Array) -> Floats:
    # Levels with their places in the low bits sort several times as fast as a stable argsort.
    keys = (grey * np.float32(2**16)).astype(np.int64) << 32
    keys |= np.arange(len(grey))
    keys.sort()
    matched = np.empty_like(grey)
    matched[keys & (2**32 - 1)] = levels
    return matched


def _with_spectrum(
    grey: Floats, spectra: _Spectra, wanted: Floats, levels: Array | None, any_contrast: bool
) -> Floats:
    """Filtering spills over the outline and spoils the histogram, so the steps take turns."""
    mean, so_far = grey.mean(), np.zeros(_BANDS)
    for _ in range(_ROUNDS):
        transform = spectra.of(grey)
        lacking = np.log(np.maximum(wanted, 1e-3) / np.maximum(spectra.amplitudes(transform), 1e-3))
        if not len(known := np.flatnonzero(np.isfinite(lacking))):
            break
        lacking -= lacking[known].mean() * any_contrast
        lacking = np.interp(np.arange(_BANDS), known, lacking[known])
        lacking = np.minimum(lacking, np.log(_MOST_GAIN) - so_far)
        if np.sqrt(np.square(lacking[known]).mean()) < _CLOSE_SPECTRUM:
            break
        so_far += lacking
        grey = mean + spectra.filtered(transform, np.exp(lacking))
        grey = grey.clip(0, 255) if levels is None else _with_histogram(grey, levels)
    return grey


def _recoloured(colours: Pixels, grey: Floats) -> Floats:
    """(N, 3) colours at other grey levels, with their hue, and less vivid only if they must be."""
    tint = np.ascontiguousarray(colours.T) - to_grey(colours)
    room = np.minimum((255 - grey) / (tint.max(axis=0) + 1e-3), grey / (1e-3 - tint.min(axis=0)))
    return np.rint(grey + tint * room.clip(0, 1)).clip(0, 255).T


def with_statistics(image: Pixels, matte: Pixels, targets: Targets, scale: float) -> Pixels:
    """The image, with the `histogram` and `spectrum` of `targets` under its matte."""
    from scipy.ndimage import uniform_filter

    x0, y0, x1, y1 = bounding_box(matte)
    result = image.copy()
    window, matte = result[y0:y1, x0:x1, :3], matte[y0:y1, x0:x1]
    mask, plane = matte >= 128, to_grey(window)
    grey = before = plane[mask]
    levels = None
    if "histogram" in targets:
        levels = _ranked_levels(targets["histogram"], len(grey))
        # Equal pixels are ranked by their surroundings, so a flat patch is not split by rows.
        grey = _with_histogram(grey + (uniform_filter(plane, 5)[mask] - grey) / 512, levels)
    if "spectrum" in targets:
        wanted, free = np.array(targets["spectrum"], float), {"histogram", "contrast"} & {*targets}
        grey = _with_spectrum(grey, _Spectra(mask, scale), wanted, levels, bool(free))
    if abs(grey - before).max() <= 0.51:
        return image

    # The faint rim takes the change of the pixels next to it, as far as it shows the object.
    rim, change = (matte > 0) & ~mask, np.zeros_like(plane)
    change[mask] = grey - before
    near = uniform_filter(change, 5)[rim] / (uniform_filter(mask * np.float32(1), 5)[rim] + 1e-3)
    cover = matte[rim] / 255 if image.shape[2] == 3 else 1
    window[rim] = _recoloured(window[rim], (plane[rim] + near * cover).clip(0, 255))
    window[mask] = _recoloured(window[mask], grey)
    return result
