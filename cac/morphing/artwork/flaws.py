"""How untidy a morph looks on the way, so that the best of several can be chosen."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np
from scipy import ndimage

from cac.arrays import Floats, Mask
from cac.geometry.regions import distance_to
from cac.morphing.artwork.layer import Layer, cover_at
from cac.morphing.artwork.paths import rings_of, spaced

Way = TypeVar("Way")

_CELLS, _SIDE = 150, 172  # across the object, and across the grid
_LEVELS = np.array([0, 0.15, 0.35, 0.5, 0.65, 0.85, 1])
_INKED = 0.7  # so that a hairline between two pieces shows
_LINE = 12  # cells: half the width of the widest line
_HAIR = 1.5  # cells: half the width of a crack or a splinter
_TIDY, _PLAINER = 0.25, 0.05  # flaws: too few to look further, and what another way must save
_WEIGHTS = np.array([1.0, 2.0, 1.5, 2.0, 0.7, 0.23, 0.05, 0.5])  # the traits, flips, scraps, blot


def _edge_length(mask: Mask) -> int:
    return int(
        np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(mask[:, 1:] != mask[:, :-1])
    )


def _narrower(depth: Floats, radius: float) -> float:
    """The share of a region's edge that lies round places too narrow for a disc."""
    narrow = (depth > 0) & (distance_to(depth > radius) > 1.3 * radius + 0.5)
    return _edge_length(narrow) / max(_edge_length(depth > 0), 1)


def _turning(cover: Floats) -> float:
    """How far the edges turn, to either side."""
    total = 0.0
    for ring in rings_of(cover):
        steps = np.diff(spaced(ring, 2.5))
        total += np.abs(np.angle(steps * np.roll(steps, 1).conj())).sum()
    return total + 2 * np.pi


def _traits(cover: Floats, depth: Floats, thin: float) -> list[float]:
    """Its weight, area, thin ink, cracks and turning. Only the ratio of two values matters."""
    mask = depth > 0
    weight = np.sqrt((depth**4).sum() / (depth**2).sum().clip(1) + 1)
    narrow = np.exp([_narrower(depth, thin), _narrower(distance_to(mask), _HAIR)])
    return [weight, mask.sum() + 1, *narrow, _turning(cover)]


def flaws(layers: Sequence[Layer]) -> float:
    """How far the levels between stray from the traits of the ends, flicker and crumble."""
    middle, shape = _SIDE / 2 * (1 + 1j), (_SIDE, _SIDE)
    covers = [cover_at(layers, t, lambda z: _CELLS * z + middle, shape) for t in _LEVELS]
    masks = np.array(covers) > _INKED
    depths = np.array([distance_to(~mask) for mask in masks])
    usual = min(np.quantile(depths[i][masks[i]], 0.9) if masks[i].any() else 1 for i in (0, -1))
    traits = np.array(
        [_traits(*own, min(0.6 * usual, 4)) for own in zip(covers, depths, strict=True)]
    )
    deepest = depths.max(axis=(1, 2)) + 1e-3
    blot = max(deepest.max() / deepest[[0, -1]].max() - 1.2, 0) * (usual < _LINE)
    excess = np.log(traits / (traits[0] + np.outer(_LEVELS, traits[-1] - traits[0])))[1:-1]
    excess[:, 1] = np.abs(excess[:, 1])
    flips = np.count_nonzero(masks[1:] != masks[:-1]) / masks[[0, -1]].sum().clip(1)
    parts = np.array([ndimage.label(mask)[1] for mask in masks])
    scraps = (parts[1:-1] - parts[[0, -1]].max()).clip(0).mean()
    return float(_WEIGHTS @ [*excess.clip(0).mean(axis=0), flips, scraps, blot])


def tidiest(ways: Iterator[Way], flaws_of: Callable[[Way], float]) -> Way:
    """The way with fewest flaws. The first is the plainest, and no other is made if it will do."""
    best = next(ways)
    if (least := flaws_of(best) - _PLAINER) > _TIDY:
        for way in ways:
            if (found := flaws_of(way)) < least:
                best, least = way, found
    return best
