"""Ranking a set's objects by how typical they are, whatever their order."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cac.arrays import Floats, Size
from cac.geometry.regions import bounding_box
from cac.imaging.resize import resize, size_of
from cac.morphing.layers.image_layers import in_colour
from cac.segmentation.result import Segmentation, check_segmentation

_THUMBNAIL = (16, 16)


class Likeness(NamedTuple):
    """Enough of an object to choose by, without keeping it."""

    fingerprint: str
    size: Size
    thumbnail: Floats
    marked: int
    """How many of its landmarks are there."""


def fingerprint(source: Segmentation) -> str:
    """A name for an object's pixels."""
    digest = hashlib.sha256(np.ascontiguousarray(source.image).data)
    digest.update(np.ascontiguousarray(source.matte).data)
    return digest.hexdigest()[:16]


def likeness(source: Segmentation) -> Likeness:
    """What `most_typical` compares."""
    x0, y0, x1, y1 = bounding_box(check_segmentation(source, "each object").mask)
    colours, cover = (
        resize(layer[y0:y1, x0:x1], _THUMBNAIL) for layer in (source.image, source.matte)
    )
    thumbnail = np.dstack([in_colour(colours)[..., :3] / 255, np.full(_THUMBNAIL, 2)])
    thumbnail *= cover[..., None] / 255
    marked = 0 if source.landmarks is None else int(np.isfinite(source.landmarks[:, 0]).sum())
    return Likeness(fingerprint(source), size_of(source.image), thumbnail, marked)


def most_typical(objects: Sequence[Likeness]) -> list[int]:
    """Their indices: the best marked first, then the nearest to the mean, whatever their order."""
    ordered = sorted(objects, key=lambda item: item.fingerprint)
    mean = np.mean([item.thumbnail for item in ordered], axis=0)
    keys = [
        (-item.marked, round(float(np.square(item.thumbnail - mean).sum()), 6), item.fingerprint)
        for item in objects
    ]
    return sorted(range(len(objects)), key=keys.__getitem__)
