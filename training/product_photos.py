"""Masks for the photos of products and fruit, which come with none."""

import numpy as np
from PIL import Image
from platformdirs import user_cache_path
from scipy import ndimage

import cac
from benchmarks.datasets import DATA
from cac.arrays import Pixels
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


def labelled_products() -> list[tuple[Pixels, Pixels]]:
    """Each photo, scaled down, with its mask as 0 and 255, model-labelled by the energy `sam`.

    Making the masks needs the extra `learned`; they are then kept in the user's cache.
    """
    labelled = []
    for name, box in _BOXES.items():
        photo = read_image(DATA / "photos" / f"{name}.jpg")
        photo = resize(photo, fit_within(size_of(photo), _LONGEST_SIDE), Image.Resampling.LANCZOS)
        path = user_cache_path("cac", ensure_exists=True) / f"label-{name}.png"
        if not path.exists():
            corners = (np.multiply(box, size_of(photo) * 2) / 100).round()
            Image.fromarray(cac.segment(photo, box=corners, energy="sam").mask).save(path)
        with Image.open(path) as mask:
            labelled += [(photo, np.array(mask.convert("L")))] * (4 if name in _HARD else 1)
    return labelled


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
