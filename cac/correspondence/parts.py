"""Which part of one object is which part of the other, by the backbone's features.

Points are complex, in each image's pixels. Reaches and misses are in patches.
"""

from functools import partial

import numpy as np

from cac.arrays import Array, Floats
from cac.backbone.features import Backbone
from cac.correspondence.field import Pairs
from cac.correspondence.patches import Likenesses, PatchGrid, patches_through
from cac.geometry.complex_plane import squared_gaps
from cac.imaging.holding import kept
from cac.segmentation.result import Segmentation

# The best partners are neither one-to-one nor all right. Each round fits a less stiff map to
# them, and looks for partners again nearer to it: (reach of the fit, slack of the next search).
_ROUNDS = ((5.0, 6.0), (3.0, 6.0), (1.8, 4.0))
_REACH = 1.1
_STRAY = 1.5
_FARTHEST = 0.8  # in radii of the object
# The second look is at the square that holds most of the first object's rare parts.
_CLOSER_SIDE = 0.9  # in radii of the object
_CLOSER_PATCHES = 18  # along a side: more place a part no better
_CLOSER_LAYER = 8  # nor do deeper ones, once it is nearly met
_CLOSER_REACH, _CLOSER_SLACK, _CLOSER_RIM = 2.0, 2.0, 2.0
_FINEST_STEP = 4.0  # pixels


def match_parts(likenesses: Likenesses) -> Pairs:
    """Pairs of like points that lie on one smooth map. A part with no partner counts for little."""
    a, b = likenesses.sides
    pairs = _within_reach(likenesses.partners(), b)
    for reach, slack in _ROUNDS:
        robust = pairs
        for _ in range(2):
            robust = pairs.weighted(_bell(_misses(pairs, robust, reach, a, b) / reach) ** 2)
        pairs = _within_reach(likenesses.partners(robust, reach, slack), b)
    return _smoothed(pairs.weighted(_bell(_misses(pairs, robust, reach, a, b) / slack) ** 2), a, b)


def _within_reach(pairs: Pairs, second: PatchGrid) -> Pairs:
    """Less the pairs that lie far from where most lead, as a stalk at the other end does.

    They agree among themselves, but to bring them together would tear the object.
    """
    near = pairs
    for _ in range(3):
        factor, offset = near.similarity()
        gaps = abs(factor * pairs.first + offset - pairs.second) / (_FARTHEST * second.radius)
        near = pairs.weighted(_bell(gaps**4) + 1e-9)
    return near


def _misses(pairs: Pairs, fitted: Pairs, reach: float, a: PatchGrid, b: PatchGrid) -> Floats:
    """How far pairs lie from the map through `fitted`, taken whichever way is worse.

    A badge on a hat may find one on a chest with nothing near to gainsay it, but not the way back.
    """
    forth = abs(fitted.carry(pairs.first, reach * a.step) - pairs.second) / b.step
    back = abs(fitted.reversed().carry(pairs.second, reach * b.step) - pairs.first) / a.step
    return np.maximum(forth, back)


def _bell(values: Floats) -> Floats:
    return 1 / (1 + values**2)


def _smoothed(pairs: Pairs, a: PatchGrid, b: PatchGrid) -> Pairs:
    """Each patch with its partner on the fitted map, counting less if its best one is elsewhere."""
    fitted = pairs
    for _ in range(2):
        robust = pairs._replace(weights=fitted.weights)
        first = np.append(a.points, robust.reversed().carry(b.points, _REACH * b.step))
        second = np.append(robust.carry(a.points, _REACH * a.step), b.points)
        misses = abs(first - pairs.first) / a.step + abs(second - pairs.second) / b.step
        fitted = Pairs(first, second, pairs.weights * _bell(misses / _STRAY) ** 2)
    return fitted


def _closer_grid(patches: PatchGrid) -> Array:
    half = _CLOSER_SIDE * patches.radius / 2
    nearness = np.exp(-np.square(squared_gaps(patches.points / half, patches.points / half)))
    held = (nearness * patches.rarities()).sum(axis=1)
    steps = (np.arange(_CLOSER_PATCHES) + 0.5) * (2 * half / _CLOSER_PATCHES) - half
    return patches.points[held.argmax()] + steps + 1j * steps[:, None]


def _closer_patches(
    source: Segmentation, patches: PatchGrid, backbone: Backbone
) -> PatchGrid | None:
    """None if the image has too few pixels for a second look."""
    grid = _closer_grid(patches)
    if abs(grid[0, 1] - grid[0, 0]) < _FINEST_STEP:
        return None
    return patches_through(source, backbone, grid, np.asarray, _CLOSER_LAYER)


def look_closer(
    pairs: Pairs, patches: PatchGrid, objects: tuple[Segmentation, Segmentation], backbone: Backbone
) -> Pairs:
    """Finer pairs where the first object's `patches` show most, as in a face on its shoulders.

    The second object is seen bent onto the first, so like parts fall on like patches.
    """
    if (a := kept(_closer_patches, objects[0], patches, backbone)) is None:
        return pairs
    grid, carry = a.grid, partial(pairs.carry, reach=_CLOSER_REACH * patches.step)
    b = patches_through(objects[1], backbone, grid, carry, _CLOSER_LAYER)
    in_place = Pairs(grid[0], grid[0], np.ones(len(grid[0])))
    closer = Likenesses(a, b).partners(in_place, slack=_CLOSER_SLACK)
    moves = abs(closer.first - closer.second) / a.step
    closer = _smoothed(closer.weighted(_bell((moves / _CLOSER_SLACK) ** 2)), a, b)

    def depth(points: Array) -> Floats:
        offsets = (points - grid.mean()) / a.step
        inward = _CLOSER_PATCHES / 2 - np.maximum(abs(offsets.real), abs(offsets.imag))
        return (inward / _CLOSER_RIM).clip(0, 1)

    closer = closer._replace(second=carry(closer.second)).weighted(depth(closer.first))
    return pairs.weighted(1 - 0.9 * depth(pairs.first)).joined(closer)
