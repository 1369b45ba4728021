"""Control stimuli: an object made symmetrical, or scrambled past recognition."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Array, Floats, Indices, Pixels, Points
from cac.correspondence.field import Pairs
from cac.correspondence.pins import TEMPLATE
from cac.errors import CacError
from cac.geometry.complex_plane import as_complex
from cac.geometry.regions import bounding_box
from cac.imaging.bilinear import read_at
from cac.imaging.colour import without_opaque_alpha
from cac.imaging.resize import fit_within, resize, size_of
from cac.morphing.mixing import PictureSum
from cac.morphing.morph import Morph
from cac.morphing.morph_space import carried, outlined
from cac.segmentation.channels import as_pixels
from cac.segmentation.mirroring import mirrored
from cac.segmentation.result import Segmentation, check_segmentation
from cac.settings.stimuli import ControlSettings
from cac.threads import parallel_map

_TWIN_REACH = 0.1  # of the landmarks' spread
_TWIN_SLIDES = (0, -0.5, 0.5, -1, 1)  # of that reach
_TWIN_ROUNDS = 4
_CLIPPING_ROUNDS, _MOMENTUM = 12, 0.8
# Stojanoski and Cusack (2014): 6 × 6 waves move a picture by 80 of its 1000 pixels in 20 steps.
_WAVES, _DISTANCE, _STEPS = 6, 0.08, 20
_LONGEST_FLOW, _LARGEST_DOUBLED = 512, 3_000_000


def _twins(landmarks: Points, landed: Points, across: Points) -> Points:
    """For each landmark, its partner among those of the mirror image, `across`, or NaN.

    A match says where each `landed`, but can slip by one where they crowd, as round a pupil. So
    pairing also starts from the whole template, slid sideways, and the closest pairing wins.
    """
    from scipy.optimize import linear_sum_assignment

    known = np.flatnonzero(np.isfinite(landmarks[:, 0]))
    own, others = as_complex(landmarks[known]), as_complex(across[known])
    spread = landmarks[known].std(axis=0).max()
    reach = _TWIN_REACH * spread

    def paired(guess: Array) -> tuple[float, Indices, Indices]:
        for _ in range(_TWIN_ROUNDS):
            gaps = np.square(abs(guess[:, None] - others))
            costs = np.minimum(gaps + gaps.T, 4 * reach**2)
            rows, twins = linear_sum_assignment(costs)
            sure = np.flatnonzero((twins[twins] == rows) & (gaps[rows, twins] < reach**2))
            if len(sure) < TEMPLATE:
                break
            guess = Pairs(own[sure], others[twins[sure]], np.ones(len(sure))).carry(own, spread)
        return costs[rows, twins].sum(), sure, twins[sure]

    guesses = [as_complex(landed[known])]
    if len(known) >= TEMPLATE:
        factor, offset = Pairs(own, guesses[0], np.ones(len(own))).similarity()
        guesses += [factor * own + offset + slide * reach for slide in _TWIN_SLIDES]
    _, sure, twins = min(map(paired, guesses), key=lambda pairing: pairing[0])
    found = np.full_like(landmarks, np.nan)
    found[known[sure]] = across[known[twins]]
    return found


def symmetrised(source: Segmentation, **settings: Any) -> Segmentation:
    """The mean of an object and its mirror image, as a `Segmentation` in the middle of its picture.

    Landmarks are paired left with right by a first match, and then met.

    >>> mask = cac.symmetrised(pear).mask
    >>> bool((mask == mask[:, ::-1]).all())
    True
    """
    twin, marks = mirrored(check_segmentation(source, "source")), source.landmarks
    settings |= {"rotation": "upright", "artwork": False}
    morph = Morph(source, replace(twin, landmarks=None), **settings)
    if marks is not None and twin.landmarks is not None:
        paired = _twins(marks, carried(morph, marks), twin.landmarks)
        morph = Morph(source, replace(twin, landmarks=paired), **settings)
    half, total = morph.frame(0.5, appearance=0), PictureSum(morph.size)
    if half.shape[2] == 3:
        half = np.pad(half, [(0, 0), (0, 0), (0, 1)], constant_values=255)
    for side in half, half[:, ::-1].copy():
        total.add(side, 0.5)
    image, matte = total.pixels(), morph.matte(0.5).astype(int)
    matte = image[..., 3] if np.array_equal(half[..., 3], matte) else (matte + matte[:, ::-1]) // 2
    if marks is not None:
        marks = morph.placements[0].to_canvas((marks + carried(morph, marks)) / 2)
    like = len(source.cage), source.cage_ratio
    return outlined(without_opaque_alpha(image), matte.astype(np.uint8), marks, *like)


def _random(seed: int, level: float) -> np.random.Generator:
    ControlSettings.parse({"scramble_seed": seed, "scramble_levels": level})
    return np.random.default_rng(seed)


def phase_scrambled(image: ArrayLike, level: float = 1.0, seed: int = 0) -> Pixels:
    """An opaque picture with its own amplitude spectrum, and phases `level` of the way to random.

    All channels are shifted alike, which keeps the colours.

    >>> cac.phase_scrambled(image, level=0.5, seed=7).shape
    (400, 600, 3)
    """
    from scipy import fft

    pixels, random = without_opaque_alpha(as_pixels(image)), _random(seed, level)
    planes = np.moveaxis(np.atleast_3d(pixels), 2, 0)
    if len(planes) in (2, 4):
        raise CacError("A transparent picture has no phases to scramble. Put it on a background.")
    # The phases of real noise have the symmetry that keeps the result real.
    noise = fft.rfft2(random.standard_normal(planes.shape[1:], np.float32))
    turns = np.exp(1j * level * np.where(abs(noise.imag) > 1e-6 * abs(noise), np.angle(noise), 0))
    distinct = planes[:1] if (planes == planes[0]).all() else planes
    scrambled = parallel_map(lambda plane: _with_turned_phases(plane, turns), distinct)
    return np.dstack(scrambled * (len(planes) // len(distinct))).reshape(pixels.shape)


def _with_turned_phases(plane: Pixels, turns: Array) -> Pixels:
    """Clipping at black and white changes the amplitudes, so they are restored in rounds.

    Momentum halves the rounds, as in the fast Griffin-Lim algorithm.
    """
    from scipy import fft

    transform, earlier = fft.rfft2(plane.astype(np.float32)), None
    amplitudes, transform = abs(transform), transform * turns
    for _ in range(_CLIPPING_ROUNDS):
        free = fft.irfft2(transform, plane.shape)
        levels = free.clip(0, 255)
        if abs(levels - free).mean() < 0.05:
            break
        clipped = fft.rfft2(levels)
        transform = clipped.copy() if earlier is None else clipped + _MOMENTUM * (clipped - earlier)
        transform *= amplitudes / np.maximum(abs(transform), 1e-9)
        earlier = clipped
    return np.rint(levels).astype(np.uint8)


def diffeomorphic_map(
    size: tuple[int, int], extent: float, level: float, random: np.random.Generator
) -> Floats:
    """(2, H, W): where each pixel is read, after a flow whose longest wave spans `extent`."""
    small = fit_within(size, _LONGEST_FLOW)
    zoom = small[0] / size[0]
    turns = [
        np.outer(np.arange(1, _WAVES + 1), np.arange(side)) * (2 * np.pi / (extent * zoom))
        for side in small
    ]
    phases = random.uniform(0, 2 * np.pi, (2, 2, _WAVES, _WAVES, 1))
    heights = random.uniform(0, 1, (_WAVES, _WAVES))
    across, down = np.cos(turns[0][:, None] + phases[0]), np.cos(turns[1] + phases[1])
    flow = np.einsum("pijy,pijx->pyx", down * heights[..., None], across)
    flow *= level * _DISTANCE * extent * zoom / _STEPS / np.sqrt(np.square(heights).sum() / 4)
    start = places = np.indices(small[::-1], np.float32)[::-1]
    for _ in range(_STEPS):
        places = places + read_at(flow, places)
    moves = np.array([resize(plane, size) for plane in places - start]) / zoom
    return np.indices(size[::-1], np.float32)[::-1] + moves


def diffeomorphic(source: Segmentation | ArrayLike, level: float = 1.0, seed: int = 0) -> Pixels:
    """A picture, smoothly warped `level` of the way to being past recognition.

    For a segmentation the warp is scaled to its object. One seed's levels lie along one path.

    >>> cac.diffeomorphic(apple, level=0.5).shape
    (400, 600, 3)
    """
    if isinstance(source, Segmentation):
        x0, y0, x1, y1 = bounding_box(source.mask)
        pixels, extent = source.image, max(x1 - x0, y1 - y0)
    else:
        pixels = as_pixels(source)
        extent = max(size_of(pixels))
    (width, height), random = size_of(pixels), _random(seed, level)
    fine = 2 if level and width * height < _LARGEST_DOUBLED else 1  # squeezed details would alias
    places = diffeomorphic_map((fine * width, fine * height), fine * extent, level, random)
    planes = np.moveaxis(np.atleast_3d(pixels), 2, 0).astype(np.float32)
    has_alpha = len(planes) in (2, 4)
    if has_alpha:
        planes[:-1] *= planes[-1]
    warped = read_at(np.pad(planes, [(0, 0), (0, 1), (0, 1)], "edge"), (places + 0.5) / fine - 0.5)
    if fine == 2:
        warped = np.mean([warped[:, y::2, x::2] for y in (0, 1) for x in (0, 1)], axis=0)
    if has_alpha:
        warped[:-1] /= np.maximum(warped[-1], 1e-3)
    return np.rint(np.moveaxis(warped, 0, 2)).clip(0, 255).astype(np.uint8).reshape(pixels.shape)
