"""Masks for the photos of products, fruit and people, which come with none."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from platformdirs import user_cache_path
from scipy import ndimage

import cac
from benchmarks.datasets import DATA
from cac.arrays import Box, Pixels
from cac.imaging.resize import fit_within, resize, size_of
from cac.io.images import read_image

_LONGEST_SIDE = 480
_WITHOUT_SHADOW = ("apple1", "banana1", "eagle1", "eagle3", "pear3")
_HARD = ("mango", "rc_car_03", "red_apple", "wolf_plushie_03")  # these count four times
_BOXES = {  # in hundredths of the width and height
    "apple_on_tree": (19, 29, 88, 92),
    "bear_plushie_02": (22, 10, 77, 79),
    "colorful_sneaker_01": (17, 24, 87, 79),
    "duck_toy_00": (25, 21, 79, 75),
    "duck_toy_02": (21, 26, 75, 74),
    "fancy_boot_02": (23, 3, 84, 89),
    "grey_sloth_plushie_02": (15, 12, 91, 86),
    "mango": (24, 23, 77, 92),
    "monster_toy_03": (33, 29, 75, 78),
    "persimmon": (37, 40, 84, 82),
    "rc_car_03": (18, 8, 76, 93),
    "red_apple": (10, 11, 88, 95),
    "shiny_sneaker_02": (23, 22, 86, 61),
    "wolf_plushie_03": (14, 31, 77, 85),
}


def _labelled(path: Path, seeds: Callable[[Pixels], dict[str, Any]]) -> tuple[Pixels, Pixels]:
    """A photo, scaled down, with its mask as 0 and 255, model-labelled by the energy `sam`.

    Making the mask needs the extra `learned`; it is then kept in the user's cache.
    """
    photo = read_image(path)
    photo = resize(photo, fit_within(size_of(photo), _LONGEST_SIDE), Image.Resampling.LANCZOS)
    label = user_cache_path("cac", ensure_exists=True) / f"label-{path.stem}.png"
    if not label.exists():
        found = cac.segment(photo, energy="sam", backbone="none", **seeds(photo))
        Image.fromarray(found.mask).save(label)
    with Image.open(label) as mask:
        return photo, np.array(mask.convert("L"))


def _box(hundredths: Box, photo: Pixels) -> dict[str, Any]:
    return {"box": (np.multiply(hundredths, size_of(photo) * 2) / 100).round()}


def _head_and_shirt(photo: Pixels) -> dict[str, Any]:
    y, x = np.indices(photo.shape[:2]) / len(photo)
    on = (abs(x - 0.5) < 0.01) & (y > 0.3) | (abs(x - 0.5) < 0.27) & (abs(y - 0.97) < 0.01)
    return {"scribbles": (on, (abs(x - 0.5) > 0.45) & (abs(y - 0.3) < 0.2))}


def labelled_products() -> list[tuple[Pixels, Pixels]]:
    """The photos of products, with their masks."""
    labelled = []
    for name, box in _BOXES.items():
        pair = _labelled(DATA / "photos" / f"{name}.jpg", partial(_box, box))
        labelled += [pair] * (4 if name in _HARD else 1)
    return labelled


def labelled_portraits() -> list[tuple[Pixels, Pixels]]:
    """Every third portrait, with a mask of the head and the shirt."""
    paths = sorted((DATA / "portraits").glob("*.jpg"))[::3]
    return [_labelled(path, _head_and_shirt) for path in paths]


def objects_on_paper() -> list[tuple[Pixels, Pixels]]:
    """Some of the cage paper's objects, with whatever is not white as the mask."""
    photos = [
        read_image(DATA / "paper-objects" / f"{name}.png")[..., :3] for name in _WITHOUT_SHADOW
    ]
    masks = [ndimage.binary_fill_holes(photo.min(axis=2) < 248) for photo in photos]
    # The outermost pixels are mostly paper, unless they are dark.
    return [
        (photo, np.uint8(255) * (ndimage.binary_erosion(mask) | (photo.min(axis=2) < 140)))
        for photo, mask in zip(photos, masks, strict=True)
    ]
