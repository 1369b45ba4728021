"""Several objects in one image: finding them in a cluttered photo, and putting them in order."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from cac.arrays import Box
from cac.errors import NoObjectError
from cac.geometry.regions import bounding_box
from cac.imaging.resize import size_of
from cac.segmentation.grid import grown
from cac.segmentation.plain.parts import parts_of
from cac.segmentation.result import Region

_LEAST_PIECE = 0.1  # of the largest
_MOST_PIECES = 24


def prominent_regions(first: Region, find: Callable[[Box], Region]) -> list[Region]:
    """A region for each separate piece that the finder saw while it chose `first`."""
    pieces = [] if first.likelihood is None else parts_of(first.likelihood > 0, _LEAST_PIECE)
    if len(pieces) < 2:
        return [first]
    size, regions = size_of(first.mask), []
    scale = np.tile(np.divide(size, pieces[0].shape[::-1]), 2)
    taken = np.zeros_like(first.mask)
    for piece in pieces[:_MOST_PIECES]:
        x0, y0, x1, y1 = np.rint(piece.box * scale).astype(int).tolist()
        with suppress(NoObjectError):
            region = find(grown((x0, y0, x1, y1), 0.08, size))
            if 2 * np.count_nonzero(region.mask & taken) < np.count_nonzero(region.mask):
                region.mask[taken], region.matte[taken] = False, 0
                taken |= region.mask
                regions.append(region)
    return regions if len(regions) > 1 else [first]


def in_reading_order(regions: list[Region]) -> list[Region]:
    """By rows from the top, and from the left in each.

    A row is the highest object left, with each that overlaps it by half the height of either.
    """
    boxes = {region: bounding_box(region.mask) for region in regions}
    waiting, ordered = sorted(regions, key=lambda region: boxes[region][1]), []
    while waiting:
        _, top, _, bottom = boxes[waiting[0]]
        row = [
            region
            for region in waiting
            if 2 * (min(bottom, boxes[region][3]) - boxes[region][1])
            >= min(bottom - top, boxes[region][3] - boxes[region][1])
        ]
        ordered += sorted(row, key=lambda region: boxes[region][0] + boxes[region][2])
        waiting = [region for region in waiting if region not in row]
    return ordered
