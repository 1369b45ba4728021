"""From an image and optional seeds to a mask and a cage."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Pixels, Points
from cac.errors import CacError, NoObjectError
from cac.geometry.cages import contour_of
from cac.geometry.regions import bounding_box, fill_outlines
from cac.imaging.resize import resize, size_of
from cac.segmentation.active_contour import drive_contour
from cac.segmentation.channels import as_pixels, split_alpha
from cac.segmentation.cutouts import cutout_region, flattened, within_alpha
from cac.segmentation.editing import check_cage, paint_strokes, soft_edge, with_cage
from cac.segmentation.energies import ENERGIES, Energy
from cac.segmentation.fitting import fit_cage
from cac.segmentation.grid import Grid, grown
from cac.segmentation.learned import learned_region
from cac.segmentation.regions import every_region, one_region
from cac.segmentation.result import Callback, Region, Segmentation
from cac.segmentation.seeds import Seeds, check_landmarks, check_mask, check_seeds
from cac.segmentation.several import in_reading_order
from cac.segmentation.watching import Watcher
from cac.settings.segment import SegmentSettings

_SHOWN_CELLS = 256


def segment(
    image: ArrayLike,
    *,
    box: ArrayLike | None = None,
    circle: ArrayLike | None = None,
    scribbles: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    cage: ArrayLike | None = None,
    landmarks: ArrayLike | None = None,
    callback: Callback | None = None,
    **settings: Any,
) -> Segmentation:
    """Outline the object in an (H, W) or (H, W, channels) image, as a `Segmentation`.

    With no seed, alpha is the object if there is any, and else the object is sought. Seeds combine:

    - `box`: (x0, y0, x1, y1) round the object, end excluded. Up to 2×2 pixels, it is a point on it.
    - `circle`: (x, y, radius) on the object. The radius is a hint, and may be 0.
    - `scribbles`: a layer or a copy of the photo, painted green on the object and red on the
      background, or those two as a tuple of masks. They always hold.
    - `mask`: the object itself, taken as it is.
    - `cage`: a corrected cage, as for `with_cage`.

    `landmarks` are (K, 2) points that the result carries along. `callback` is given a `Step` at
    each iteration. `energy` may also be an `Energy`.

    >>> cac.segment(image, box=(120, 20, 480, 380), vertices=20).cage.shape
    (20, 2)
    """
    own_energy = settings.pop("energy") if isinstance(settings.get("energy"), Energy) else None
    chosen = SegmentSettings.parse(settings)
    ratio = chosen.cage_ratio
    pixels = as_pixels(image)
    seeds = check_seeds(pixels, box, circle, scribbles)
    marked = None if landmarks is None else check_landmarks(landmarks, size_of(pixels))
    if callback is not None and not callable(callback):
        raise CacError(f"The callback must be a function of one step, but is {callback!r}.")
    watcher = None if callback is None else Watcher(callback, ratio)
    edited = None if cage is None else check_cage(cage, ratio)
    if edited is not None:
        chosen = chosen.model_copy(update={"vertices": len(edited)})

    colour, alpha = split_alpha(pixels, chosen.last_channel)
    fitted = None
    if mask is not None:
        given = check_mask(mask, size_of(pixels))
        region = Region(given, given * (np.uint8(255) if alpha is None else alpha))
    else:
        try:
            energy = own_energy or ENERGIES.get(chosen.energy)
            region, fitted = _find(colour, alpha, seeds, energy, chosen, watcher)
        except NoObjectError:
            if edited is None:
                raise
            drawn = fill_outlines([contour_of(edited, ratio)], pixels.shape)
            region, fitted = Region(drawn, soft_edge(drawn)), edited
    paint_strokes(region.mask, region.matte, seeds.scribbles)
    if not region.mask.any():
        raise NoObjectError("The seeds leave no pixel of the object. Put them on it.")
    if fitted is None:
        fitted = _fit(region, chosen, watcher)
    result = replace(_outlined(pixels, region, fitted, chosen), landmarks=marked)
    if edited is not None:
        result = with_cage(result, edited)
        paint_strokes(result.mask, result.matte, seeds.scribbles)
    return result


def segment_all(image: ArrayLike, **settings: Any) -> list[Segmentation]:
    """A `Segmentation` for each object in an image, by rows and from the left in each.

    On a plain or clear backdrop these are the separate things with at least 1.5% of the largest's
    area, but for rulers, labels and fixtures. In a cluttered photo they are those that stand out.

    >>> len(cac.segment_all(cac.read_image("demo/icons/1-menu.svg")))
    3
    """
    own_energy = settings.pop("energy") if isinstance(settings.get("energy"), Energy) else None
    chosen = SegmentSettings.parse(settings)
    pixels = as_pixels(image)
    colour, alpha = split_alpha(pixels, chosen.last_channel)
    regions = in_reading_order(every_region(colour, alpha, chosen.backbone))
    if own_energy or chosen.energy != "auto":
        boxes = [grown(bounding_box(region.mask), 0.05, size_of(pixels)) for region in regions]
        energy = {"energy": own_energy} if own_energy else {}
        return [segment(pixels, box=box, **settings, **energy) for box in boxes]
    return [_outlined(pixels, region, _fit(region, chosen, None), chosen) for region in regions]


def _outlined(
    pixels: Pixels, region: Region, cage: Points, settings: SegmentSettings
) -> Segmentation:
    return Segmentation(
        pixels,
        region.mask,
        region.matte,
        cage,
        contour_of(cage, settings.cage_ratio),
        float(region.confidence),
        settings.cage_ratio,
        region.close_window,
        region.doubt,
    )


def _find(
    colour: Pixels,
    alpha: Pixels | None,
    seeds: Seeds,
    energy: Energy | None,
    settings: SegmentSettings,
    watcher: Watcher | None,
) -> tuple[Region, Points | None]:
    """The object's region, and its cage if an energy drove one there."""
    if energy is None and settings.energy != "sam":
        return one_region(colour, alpha, seeds, settings.backbone), None
    if alpha is not None and (region := cutout_region(alpha, seeds)):
        return region, None
    flat = np.ascontiguousarray(colour) if alpha is None else flattened(colour, alpha)
    if energy is None:
        guess = one_region(colour, alpha, seeds, settings.backbone).mask
        return within_alpha(learned_region(flat, seeds, guess), alpha), None
    if not (seeds.box or seeds.circle or (seeds.scribbles and seeds.scribbles[0].any())):
        # The paper's energies need to be told where to start.
        found = bounding_box(one_region(colour, alpha, seeds, "none").mask)
        seeds = replace(seeds, box=grown(found, 0.05, size_of(colour)))
    region, cage = drive_contour(flat, seeds, energy, settings, watcher)
    return within_alpha(region, alpha), cage


def _fit(region: Region, settings: SegmentSettings, watcher: Watcher | None) -> Points:
    """The cage of a known region."""
    watch = None
    if watcher:
        window = region.window or (0, 0, *size_of(region.mask))
        likelihood = region.likelihood
        if likelihood is None:
            likelihood = resize(region.mask, Grid.over(window, _SHOWN_CELLS).size) * 2 - 1
        watch = partial(watcher.show, likelihood=likelihood, grid=Grid(window, size_of(likelihood)))
    return fit_cage(region.mask, settings.vertices, settings.cage_ratio, settings.smoothing, watch)
