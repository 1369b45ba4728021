"""A folder's objects, as shapes to learn models from and to try them on."""

import sys
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cac.arrays import Mask
from cac.errors import CacError
from cac.files import PathLike
from cac.geometry.regions import bounding_box
from cac.project.specimens import Specimens
from cac.widgets.folders import folder_or_demo, folder_settings
from cac.widgets.miniature import shrunk

_SIDE = 400


class Shapes(NamedTuple):
    """For each object: its mask, its class and its name."""

    masks: list[Mask]
    labels: list[str]
    names: list[str]


def staged(mask: ArrayLike, side: int) -> Mask:
    """The shape with sides of at most `side`, and with room round it."""
    whole = np.asarray(mask, bool)
    x0, y0, x1, y1 = bounding_box(whole)
    if max(whole.shape) <= side:
        return whole
    padded = np.pad(whole[y0:y1, x0:x1], max(x1 - x0, y1 - y0) // 8)
    return shrunk(padded * np.uint8(255), side) >= 128


def folder_shapes(folder: PathLike | None = None) -> Shapes:
    """The corrected outlines of a folder's photos or masks, or of one subfolder for each class.

    With no folder they are the demo's. An image that has no outline is named and left out.
    """
    path, shapes = folder_or_demo(folder), Shapes([], [], [])
    specimens = Specimens.of_folder(path, **folder_settings(path, {}))
    for name, photo in specimens.photo_of.items():
        try:
            shapes.masks.append(staged(photo.project.segmentation(photo.names[name]).mask, _SIDE))
        except CacError as error:
            print(f"Left out: {error}", file=sys.stderr)
            continue
        shapes.labels.append(specimens.groups.get(name, path.name))
        shapes.names.append(name)
    specimens.check_enough(len(shapes.masks))
    return shapes
