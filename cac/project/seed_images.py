"""Turning a folder's seeds and an edit into the arguments of `segment`."""

from typing import Any

import numpy as np

from cac.arrays import Size
from cac.errors import CacError
from cac.imaging.resize import size_of
from cac.io.images import read_image, read_mask
from cac.project.edits import OutlineEdit
from cac.project.seeds import SeedFiles
from cac.project.strokes import with_strokes
from cac.segmentation.segment import segment_all


def seed_arguments(seeds: SeedFiles, size: Size, edit: OutlineEdit | None = None) -> dict[str, Any]:
    """Keyword arguments for an image of this size.

    An edit's box or circle replaces the folder's, and its ready mask; its strokes are added.
    """
    edit = edit or OutlineEdit()
    scribbles = read_image(seeds.scribbles) if seeds.scribbles else None
    if scribbles is not None and size_of(scribbles) != size:
        width, height = size_of(scribbles)
        raise CacError(
            f"{seeds.scribbles}: is {width}×{height}, but its image is {size[0]}×{size[1]}. "
            "Save the scribbles at the size of the upright image."
        )
    redrawn = edit.box or edit.circle
    mask = read_mask(seeds.mask, size) if seeds.mask and not redrawn else None
    if mask is not None and seeds.piece is not None:
        mask = segment_all(mask)[seeds.piece].mask
    arguments = {
        "box": edit.box or seeds.box,
        "circle": edit.circle or seeds.circle,
        "scribbles": with_strokes(scribbles, edit.strokes, size),
        "mask": mask,
        "cage": np.array(edit.cage) if edit.cage else None,
    }
    return edit.settings() | {key: value for key, value in arguments.items() if value is not None}
