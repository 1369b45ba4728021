"""Images with transparency: alpha is the object, and seeds choose among its parts."""

from dataclasses import replace

import numpy as np

from cac.arrays import Indices, Mask, Pixels, blank_plane
from cac.errors import NoObjectError
from cac.imaging.morphology import dilate, label
from cac.segmentation.plain.parts import Part
from cac.segmentation.result import Region
from cac.segmentation.seeds import Seeds

_PHOTO = 0.97  # an image this solid is a photo with trimmed corners or a trimmed border
_HELD = 0.75  # a box that holds this much of a part means all of it
_FRINGE = 4  # pixels of soft edge that stay with a chosen part


def cutout_region(alpha: Pixels, seeds: Seeds) -> Region | None:
    """The object, where alpha settles it. None where it must be sought in the solid pixels."""
    solid = solid_pixels(alpha)
    if np.count_nonzero(solid) >= _PHOTO * solid.size:
        return None
    chosen = _chosen_parts(solid, seeds) if seeds else solid
    if chosen is None:
        return None
    if np.array_equal(chosen, solid):
        return Region(solid, alpha.copy())
    return part_region(Part.of(chosen, chosen.shape), solid, alpha)


def part_region(part: Part, solid: Mask, alpha: Pixels) -> Region:
    """One part of the `solid` pixels, with its share of their soft edge."""
    mask, matte = (blank_plane(solid.shape, kind, part.mask.size) for kind in (bool, np.uint8))
    mask[part.cells] = part.mask
    x0, y0, x1, y1 = part.box
    near = np.s_[max(y0 - _FRINGE, 0) : y1 + _FRINGE, max(x0 - _FRINGE, 0) : x1 + _FRINGE]
    matte[near] = alpha[near] * (mask[near] | (dilate(mask[near], _FRINGE) & ~solid[near]))
    return Region(mask, matte)


def within_alpha(region: Region, alpha: Pixels | None) -> Region:
    """The region, less what is transparent."""
    if alpha is None:
        return region
    matte = np.minimum(region.matte, alpha)
    return replace(region, mask=region.mask & solid_pixels(alpha), matte=matte)


def solid_pixels(alpha: Pixels) -> Mask:
    """The pixels at least half as opaque as the most opaque, which may itself be translucent."""
    if not (most := int(alpha.max())):
        raise NoObjectError("The image is wholly transparent. Check how it was saved.")
    return alpha > most // 2


def _chosen_parts(solid: Mask, seeds: Seeds) -> Mask | None:
    """The parts that the seeds choose. None if they mean something within a part."""
    labels, count = label(solid)

    def areas(where: Mask | tuple[slice, slice]) -> Indices:
        counts = np.bincount(labels[where].ravel(), minlength=count + 1)
        counts[0] = 0
        return counts

    marked = seeds.on_object(solid.shape)
    wanted = areas(marked if marked.any() else solid) > 0
    chosen = wanted[labels]
    if seeds.box:
        x0, y0, x1, y1 = seeds.box
        window = slice(y0, y1), slice(x0, x1)
        held = areas(window) > _HELD * areas(solid)
        if solid[window].mean() >= _PHOTO and not held.any():
            return None
        whole = held[labels]
        if marked.any() or not held.any():  # the box cuts off what it holds of a larger part
            whole[window] |= chosen[window]
        chosen = whole
    if seeds.scribbles:
        green, red = (areas(strokes) > 0 for strokes in seeds.scribbles)
        remaining = chosen & ~red[labels]
        if (green & red).any() or (chosen.any() and not remaining.any()):
            return None
        chosen = remaining
    if not chosen.any():
        raise NoObjectError("The seed lies where the image is transparent. Put it on the object.")
    return chosen


def flattened(colour: Pixels, alpha: Pixels) -> Pixels:
    """The image with its clear pixels painted as the rim of the rest, so they do not stand out."""
    solid = solid_pixels(alpha)
    rows = np.flatnonzero(solid.any(axis=1))
    first, last = solid.argmax(axis=1)[rows], -1 - solid[:, ::-1].argmax(axis=1)[rows]
    rim = np.concatenate([colour[rows, first], colour[rows, last]])
    flat = colour.copy()
    flat[~solid] = np.median(rim, axis=0)
    return flat
