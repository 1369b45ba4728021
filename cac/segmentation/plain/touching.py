"""Specimens that touch, told by the narrow neck between two broad bodies."""

import numpy as np

from cac.arrays import Indices
from cac.imaging.morphology import Pieces, dilate, label
from cac.segmentation.plain.parts import Part

_CELLS = 48  # across a part
_NECKS = (0.18, 0.3, 0.45)  # of the part's thickness
_BODY = 2.0  # times as thick as its neck
_LIKE = 1.7  # the ratio of thickness within which a body may be one more of the specimens
_LEAST_THICKNESS = 12


def bodies_of(part: Part) -> list[Part]:
    """The core of each body, if there are several that meet in short necks."""
    if part.thickness < _LEAST_THICKNESS or part.area < 0.8 * np.count_nonzero(part.solid):
        return []
    every = max(min(part.mask.shape) // _CELLS, 1)
    depth = Part(part.box, part.solid[::every, ::every], part.shape).depth
    for neck in np.multiply(_NECKS, depth.max()):
        pieces = Pieces(depth > neck)
        broad = pieces.holding(depth > _BODY * neck) if pieces.count > 1 else np.zeros(0, bool)
        if broad.sum() > 1 and label(dilate(pieces.painted(broad), round(2 * neck) + 1))[1] == 1:
            numbers = pieces.labels().repeat(every, 0).repeat(every, 1)
            numbers = numbers[: len(part.mask), : part.mask.shape[1]] * part.solid
            return [Part(part.box, numbers == k, part.shape) for k in np.flatnonzero(broad)]
    return []


def _shared_out(part: Part, cores: list[Part]) -> list[Part]:
    from skimage.segmentation import watershed

    marks: Indices = np.sum([k * core.mask for k, core in enumerate(cores, 1)], axis=0)
    depth = Part(part.box, part.solid, part.shape).depth
    owners = watershed(-depth, marks, connectivity=2, mask=part.solid) * part.mask
    return [Part.of(owners == k + 1, part.shape, part.box) for k in range(len(cores))]


def parted(specimens: list[Part]) -> dict[Part, list[Part]]:
    """The pieces of each lump, where they are like the specimens that lie free beside it."""
    if len(specimens) < 2:
        return {}
    cores = {part: bodies_of(part) for part in specimens}
    free = [part.thickness for part in specimens if not cores[part]]
    if 2 * len(free) < len(specimens):  # they are all lobed, as clover is
        return {}
    lumps = {part: _shared_out(part, own) for part, own in cores.items() if own}
    least, most = min(free) / _LIKE, max(free) * _LIKE
    return {
        lump: pieces
        for lump, pieces in lumps.items()
        if all(least < piece.thickness < most for piece in pieces)
    }
