"""Recognising flat artwork, and separating it into its inks."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from PIL import Image
from scipy import ndimage

from cac.arrays import Floats, Indices, Mask, Pixels, Size
from cac.geometry.regions import bounding_box
from cac.imaging.colour import to_grey
from cac.imaging.resize import resize, size_of
from cac.morphing.artwork.flatness import (
    EXACT,
    MOST_INKS,
    SAMPLES,
    colour_gap,
    commonest,
    ground_of,
    premultiplied,
)
from cac.morphing.artwork.paths import Polyline, rings_of
from cac.morphing.layers.image_layers import in_colour
from cac.segmentation.result import Segmentation

_SIDES = 256, 768  # the object is traced at its own size, within these
_MOST_FORCED = 12
_FAINTEST, _RINGING = 0.08, 0.2  # of a cell, and of the ink nearby: less is noise, not a line
_SAME, _NOISE = 14, 26  # levels: nearly on an ink, and JPEG's ripple at an edge


@dataclass(frozen=True, eq=False)
class Inks:
    """An object as flat colours, on a grid that just holds it."""

    ground: Floats
    """RGBA, 0..255: what lies round the object."""
    colours: Floats
    """(K, 3), 0..255."""
    shares: Floats
    """(K, H, W): how much of each cell each colour covers."""
    paper: Floats | None
    """(H, W): the object's cells in the colour of the ground, such as the inside of an outline."""
    corner: complex
    cell: complex
    """The image's point at the first cell, and the width and height of a cell in its pixels."""
    image_size: Size
    is_jagged: bool
    """Whether edges are drawn in whole pixels."""
    weight: float
    """The true width of its lines over that in `shares`, where hairlines are made a cell wide."""

    def to_image(self, points: Polyline) -> Polyline:
        """From the grid to the image's pixels."""
        return self.corner + points.real * self.cell.real + 1j * points.imag * self.cell.imag


def read_inks(source: Segmentation, forced: bool) -> Inks | None:
    """The object's inks, or None if it is not clearly flat artwork.

    `forced` reduces any object to flat colours.
    """
    image, mask = in_colour(source.image), source.mask
    ground, is_plain = ground_of(image, mask)
    x0, y0, x1, y1 = bounding_box(mask, 3)
    side = max(x1 - x0, y1 - y0)
    scale = float(np.clip(side, *_SIDES)) / side
    size = max(1, round((x1 - x0) * scale)), max(1, round((y1 - y0) * scale))
    window, matte = image[y0:y1, x0:x1], source.matte[y0:y1, x0:x1]
    if scale < 1:
        window, matte = resize(window, size, Image.Resampling.BOX), resize(matte, size)
    pixels, near = premultiplied(window), ndimage.maximum_filter(matte, 5) > 0
    palette = _palette(
        pixels, matte > matte.max() // 2, ground, _MOST_FORCED if forced else MOST_INKS + 1
    )
    shares, misses = _unmixed(pixels, palette)
    if not forced and not (
        _is_flat(pixels, palette, shares, misses) and _is_alone(image, source.matte, ground)
    ):
        return None
    is_lossy = np.count_nonzero(misses > EXACT) > np.count_nonzero(misses) / 4
    if is_lossy and ground[3] and len(palette) > 2:
        _mend_seams(pixels, palette, shares)
    inked = shares[1:] * near
    if not is_plain or len(palette) == 1:
        palette = palette if len(palette) > 1 else np.vstack([ground, ground])
        inked = np.stack([_nearest(pixels, palette[1:]) == k for k in range(len(palette) - 1)])
        inked = (inked * (matte / 255)).astype(np.float32)
    cover = inked.sum(axis=0)
    # Boxes that lie on the pixel grid have hard edges too, but no stairs to smooth.
    stairs = np.count_nonzero(np.diff(np.diff(cover > 0.5, axis=0), axis=1))
    is_hard = scale >= 1 and np.count_nonzero(abs(cover - 0.5) < 0.4) < 0.1 * side
    is_jagged = bool(is_hard and stairs > 40)
    paper = (matte / np.float32(255) - cover).clip(0, 1)
    has_paper = ground[3] and ndimage.minimum_filter(paper > 0.9, 5).any()
    inked = inked * _hairline_gain(cover)
    weight = float(cover.sum() / max(inked.sum(), 1e-9))
    layers = np.stack([resize(plane, size, Image.Resampling.BICUBIC) for plane in (*inked, paper)])
    layers = np.pad(layers.clip(0, 1), [(0, 0), (2, 2), (2, 2)])
    if not rings_of(layers[:-1].sum(axis=0)):
        return None
    cell = complex((x1 - x0) / size[0], (y1 - y0) / size[1])
    corner = complex(x0 - 0.5, y0 - 0.5) - 1.5 * cell
    colours = palette[1:, :3] * 255 / np.maximum(palette[1:, 3:], 1)
    paper = layers[-1] if has_paper else None
    return Inks(
        ground, colours, layers[:-1], paper, corner, cell, size_of(image), is_jagged, weight
    )


def _hairline_gain(cover: Floats) -> Floats | int:
    """What makes lines solid that fill no cell, which tracing would break or lose."""
    peaks = ndimage.maximum_filter(cover, 3)
    is_faint = (peaks > _FAINTEST + _RINGING * ndimage.maximum_filter(cover, 9)) & (peaks < 0.9)
    return 1 / np.where(is_faint, peaks, 1) if cover[is_faint].sum() > 0.05 * cover.sum() else 1


def _nearest(pixels: Floats, palette: Floats) -> Indices:
    return np.argmin([((pixels - colour) ** 2).sum(axis=-1) for colour in palette], axis=0)


def _is_level(pixels: Floats) -> Mask:
    """The pixels that are like their four neighbours."""
    across, down = colour_gap(pixels[:, 1:], pixels[:, :-1]), colour_gap(pixels[1:], pixels[:-1])
    level = np.zeros(pixels.shape[:2], bool)
    steps = np.maximum.reduce(
        [across[1:-1, 1:], across[1:-1, :-1], down[1:, 1:-1], down[:-1, 1:-1]]
    )
    level[1:-1, 1:-1] = steps <= EXACT
    return level


def _palette(pixels: Floats, inside: Mask, ground: Floats, most: int) -> Floats:
    """The ground, then the colours of level areas, then those of lines too thin to have any."""
    palette = [ground]
    left = pixels[_is_level(pixels) & inside]
    left = left[:: len(left) // SAMPLES + 1]
    least = max(4, len(left) // 2000)
    while (
        len(palette) <= most and len(left := left[colour_gap(left, palette[-1]) > _SAME]) >= least
    ):
        if len(alike := commonest(left)) < least:
            break
        palette.append(np.median(alike, axis=0))
    left = pixels[inside]
    left = left[:: len(left) // SAMPLES + 1]
    least = max(4, len(left) // 50)
    while len(palette) <= most:
        left = left[_mixtures(left, np.array(palette))[2] > 2 * _NOISE]
        if len(left) < least:
            break
        strength = colour_gap(left, ground)
        colour = np.median(left[strength >= np.quantile(strength, 0.9)], axis=0)
        palette.append(colour * 255 / max(colour[3], 1) if not ground[3] else colour)
    return np.array(palette, np.float32)


def _mixtures(pixels: Floats, palette: Floats) -> tuple[Indices, Floats, Floats]:
    """For (N, 4) pixels: the two colours that mix to each, the second's share, and the miss."""
    pairs, shares = np.zeros((len(pixels), 2), np.intp), np.zeros(len(pixels), np.float32)
    misses = colour_gap(pixels, palette[0])
    for first, second in combinations(range(len(palette)), 2):
        step = palette[second] - palette[first]
        share = (((pixels - palette[first]) * step).sum(axis=1) / (step @ step + 1e-9)).clip(0, 1)
        miss = colour_gap(pixels, palette[first] + share[:, None] * step)
        better = miss < misses
        pairs[better], shares[better], misses[better] = (first, second), share[better], miss[better]
    return pairs, shares, misses


def _unmixed(pixels: Floats, palette: Floats) -> tuple[Floats, Floats]:
    """Each colour's (K, H, W) share of the pixels, and how far each pixel is from that mixture."""
    gaps = np.stack([colour_gap(pixels, colour) for colour in palette])
    pure = gaps <= _SAME
    # A grey ink is also what the edge of a black one looks like, so only nearby inks may mix.
    solid = ndimage.minimum_filter(pure, (1, 2, 2))
    is_thin = solid.sum(axis=(1, 2)) < 0.2 * pure.sum(axis=(1, 2))
    present = ndimage.maximum_filter(solid, (1, 7, 7)) | is_thin[:, None, None]
    present[:, ~present[1:].any(axis=0)] = True
    present[0] |= present.sum(axis=0) < 2
    shares = (solid & (gaps <= EXACT)).astype(np.float32)
    misses = np.zeros(pixels.shape[:2], np.float32)
    rows, columns = np.nonzero(~shares.any(axis=0))
    choices = (present[:, rows, columns].T * 2 ** np.arange(len(palette))).sum(axis=1)
    for choice in np.unique(choices):
        inks = np.flatnonzero(choice >> np.arange(len(palette)) & 1)
        y, x = rows[choices == choice], columns[choices == choice]
        pairs, share, misses[y, x] = _mixtures(pixels[y, x], palette[inks])
        shares[inks[pairs[:, 1]], y, x] = share
        shares[inks[pairs[:, 0]], y, x] = 1 - share
    return shares, misses


def _mend_seams(pixels: Floats, palette: Floats, shares: Floats) -> None:
    """JPEG greys the edge between two inks, which then passes for one of them with the ground."""
    y, x = np.nonzero((shares[0] > 0) & ~ndimage.maximum_filter(shares[0] > 0.75, 7))
    pairs, share, misses = _mixtures(pixels[y, x], palette[1:])
    fits = misses < 3 * _NOISE
    y, x, pairs, share = y[fits], x[fits], pairs[fits] + 1, share[fits]
    shares[:, y, x] = 0
    shares[pairs[:, 1], y, x] = share
    shares[pairs[:, 0], y, x] = 1 - share


def _is_flat(pixels: Floats, palette: Floats, shares: Floats, misses: Floats) -> bool:
    """Whether a few solid colours, with no gradient, texture or shading, are all there is."""
    if not 1 < len(palette) <= MOST_INKS + 1 or palette[1:, 3].min() < 250:
        return False
    inked = shares[0] < 0.5
    labels = shares.argmax(axis=0)
    off = colour_gap(pixels, palette[labels])
    greyer = np.abs(to_grey(pixels - palette[labels]))  # JPEG smears hue far more than lightness
    inner, deep = (
        inked & (ndimage.minimum_filter(labels, side) == ndimage.maximum_filter(labels, side))
        for side in (5, 15)
    )
    blurred = ndimage.minimum_filter(
        (off > 2 * _NOISE) | (greyer > _NOISE), max(5, max(size_of(pixels)) // 80)
    )
    return bool(
        np.count_nonzero(off[deep] > EXACT) <= 0.1 * deep.sum() + 0.01 * inked.sum()
        and np.count_nonzero(greyer[inner] > _SAME) <= 0.1 * inner.sum()
        and np.count_nonzero(misses > 2 * _NOISE) <= 0.03 * inked.sum()
        and blurred.sum() <= 0.001 * inked.sum()
        and not _is_shaded(labels, palette)
    )


def _is_shaded(labels: Indices, palette: Floats) -> bool:
    """Whether an ink lies beside a tone of itself, as a highlight or a shadow does."""
    # Logos are often of two tones, or of three like faces. Then the tones must be very close.
    areas = np.bincount(labels.ravel(), minlength=len(palette))[1:]
    is_logo = len(areas) < 3 or (len(areas) == 3 and areas.min() > 0.2 * areas.sum())
    chromas = palette[:, :3] - palette[:, :3].mean(axis=1, keepdims=True)
    hues = chromas / np.maximum(np.linalg.norm(chromas, axis=1, keepdims=True), 30)
    for first, second in combinations(range(1, len(palette)), 2):
        gap = colour_gap(palette[first], palette[second])
        if gap < 32 or (not is_logo and (gap < 64 or hues[first] @ hues[second] > 0.96)):
            beside = ndimage.maximum_filter(labels == first, 3) & (labels == second)
            if beside.sum() > 0.1 * max(labels.shape):
                return True
    return False


def _is_alone(image: Pixels, matte: Pixels, ground: Floats) -> bool:
    """Whether the image holds nothing but the object."""
    stride = max(1, max(matte.shape) // _SIDES[1])
    marked = colour_gap(premultiplied(image[::stride, ::stride]), ground) > _NOISE
    near = ndimage.maximum_filter(matte[::stride, ::stride], 7) > 0
    return bool(np.count_nonzero(marked & ~near) <= 0.002 * marked.sum())
