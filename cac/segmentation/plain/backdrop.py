"""The colour of a plain backdrop, which may shade smoothly from place to place."""

from dataclasses import dataclass
from functools import cache, reduce

import numpy as np
from numpy.polynomial.legendre import legvander

from cac.arrays import Floats, Mask, Pixels
from cac.imaging.morphology import rim_of

_PROBES = 48  # along each side
_BAND = 4  # probes from the frame, where the backdrop must prevail
_LEAST_SHARE = 0.45  # of that band
_MOST_NOISE = 6.5  # levels
_DEGREES = (1, 2, 2, 4, 4)  # the surface is freed by steps, so that it cannot climb the object
_FLAT = 0.6  # of that band in one very colour
_WHITE = 248
_SLOPE_COST = 1e-3


@dataclass(frozen=True, eq=False)
class Backdrop:
    """A smooth surface of colour behind the whole image."""

    colours: Pixels
    """A small RGB picture of it."""
    noise: float
    """The standard deviation of the pixels about it, in levels."""
    share: float
    """How much of the band along the frame it holds."""


@cache
def _basis(degree: int) -> Floats:
    along = legvander(np.linspace(-1, 1, _PROBES), degree)
    orders = [(i, j) for i in range(degree + 1) for j in range(degree + 1 - i)]
    return np.array([np.outer(along[:, i], along[:, j]).ravel() for i, j in orders])


def in_main_colours(sample: Pixels, count: int, tolerance: float) -> Mask:
    """Which pixels are within `tolerance` of the sample's `count` commonest colours."""
    pixels = sample.reshape(-1, 3).T.astype(np.int16, order="C")
    codes = (pixels[0] >> 4 << 8) + (pixels[1] >> 4 << 4) + (pixels[2] >> 4)
    near = np.zeros(len(codes), bool)
    for _ in range(count):
        if not near.all():
            colour = pixels[:, codes == np.bincount(codes[~near]).argmax()].mean(axis=1)
            near |= np.abs(pixels - colour.astype(np.int16)[:, None]).max(axis=0) <= tolerance
    return near.reshape(sample.shape[:-1])


def _is_inked_paper(rgb: Pixels, sample: Pixels) -> bool:
    """Whether it is one ink on white, which shows at the frame however tight the crop."""
    white = (sample.min(axis=2) > _WHITE).mean()
    corners = np.count_nonzero(rgb[[0, 0, -1, -1], [0, -1, 0, -1]].min(axis=1) > _WHITE - 10)
    if white < 0.05 or (corners < 2 and (rim_of(sample).min(axis=1) > _WHITE).mean() < 0.15):
        return False
    return bool(in_main_colours(sample, 2, 25).mean() > 0.8)


def fit_backdrop(rgb: Pixels) -> Backdrop | None:
    """The backdrop that prevails along the frame, or None if nothing plain does."""
    y, x = ((2 * np.arange(_PROBES) + 1) * side // (2 * _PROBES) for side in rgb.shape[:2])
    sample = rgb[y[:, None], x]
    fitted = _fit_surface(sample)
    doubtful = fitted is None or fitted.share < 0.85 or fitted.colours.min() < _WHITE - 40
    if doubtful and _is_inked_paper(rgb, sample):
        paper = np.median(sample[sample.min(axis=2) > _WHITE - 8], axis=0)
        return Backdrop(np.full_like(sample, paper), 0.0, 1.0)
    return fitted


def _fit_surface(sample: Pixels) -> Backdrop | None:
    probes = sample.reshape(-1, 3).T.astype(np.float64, order="C")
    steps = np.minimum(np.arange(_PROBES), np.arange(_PROBES)[::-1])
    depth = np.minimum.outer(steps, steps).ravel()
    band = depth < _BAND
    weights = 1 / (1 + depth[band])
    weights /= weights.sum()

    # Neighbours differ by the noise alone, however the backdrop shades.
    jumps = np.abs(np.diff(probes.reshape(3, _PROBES, -1), append=0)).mean(axis=0).ravel()[band]
    noise = float(np.quantile(jumps, 0.35)) / 0.85
    if noise > _MOST_NOISE:
        return None
    rim = probes[:, band]
    apart = reduce(np.maximum, (abs(c[::13, None] - c) for c in rim.astype(np.int16, order="C")))
    likeness = np.exp(-np.arange(256) / (4 + 3 * noise)).take(apart)
    surface = rim[:, ::13][:, [(likeness * weights).sum(axis=1).argmax()]]
    misses = np.abs(probes - surface).mean(axis=0)
    if (share := float(weights[misses[band] < 0.5].sum())) > _FLAT:  # ringing would bend a surface
        return Backdrop(np.full_like(sample, surface[:, 0]), 0.0, share)
    agree = band & (misses <= 3 + 6 * noise)
    for degree in _DEGREES:
        basis = _basis(degree)
        known = basis[:, agree]
        stiffness = np.diag(np.sign(np.arange(len(basis))) * _SLOPE_COST * agree.sum() + 1e-9)
        normal = np.einsum("in,jn->ij", known, known) + stiffness
        terms = np.linalg.solve(normal, np.einsum("in,cn->ic", known, probes[:, agree]))
        surface = np.einsum("ic,in->cn", terms, basis).clip(0, 255)
        misses = np.abs(probes - surface).mean(axis=0)
        spread = 1.3 * float(np.median(misses[agree]))
        if spread > _MOST_NOISE * (1 if degree > 2 else 1.5):
            return None
        agree = (band | (degree > 2)) & (misses <= 2 + 3 * max(spread, noise))
    share = float(weights[agree[band]].sum())
    if share < _LEAST_SHARE:
        return None
    colours = np.rint(surface.T).astype(np.uint8).reshape(_PROBES, _PROBES, 3)
    return Backdrop(colours, spread, share)
