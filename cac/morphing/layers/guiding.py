"""Choosing whose detail shows where, for two surfaces that have nothing in common.

Mixed plainly they look like a double exposure. So only their blurred colours are mixed, and each
place takes its detail from one image: the stronger detail comes earlier and stays longer. This is
image fusion by selection (Burt and Kolczynski 1993) in two bands, spread over time.
"""

import math
from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Floats, Mask, Pixels
from cac.geometry.regions import distance_to
from cac.imaging.bilinear import read_at
from cac.morphing.layers.fill import blur_known
from cac.morphing.render.surfaces import BASE_STEP, BASE_ZERO, DetailGuide

CELLS_ACROSS = 80  # a square of the area of the object's box
# Blurs, as shares of the object's size.
_BASE, _DETAIL, _PATCH, _NEIGHBOURHOOD = 0.028, 0.018, 0.016, 0.06
_RIM = 1.5  # cells, in which the old background may show
_NOISE = 30.0  # a squared detail that counts for nothing
_LEVELLING = 0.7  # how much of its advantage the more detailed image gives up
_DECISIVE = 0.7  # a log ratio of squared details
_SWITCH = 0.3  # of the morph: how long each place takes to change its detail
_UNRELATED, _MATCHED = 0.3, 0.6  # likenesses, or correlations of detail


def unrelatedness(likeness: Floats | float) -> Floats:
    """1 for surfaces that are clearly unrelated, down to 0 for those that match."""
    return np.clip((_MATCHED - likeness) / (_MATCHED - _UNRELATED), 0, 1)


def mapped(places: Floats, to_cells: Floats) -> Floats:
    """The (N, 2) cells of pixels that read the two images at (N, 4) places."""
    return np.einsum("nk,ik->ni", places, to_cells[:, :4]) + to_cells[:, 4]


class DetailPlan(NamedTuple):
    """When each cell of a grid over the object changes from one image's detail to the other's."""

    bases: Pixels
    """(H, W, 4): the guide's cells, but for the share."""
    starts: Floats
    unmatched: Floats
    to_cells: Floats
    strength: float

    def guide(self, share: float) -> DetailGuide:
        """The guide for a frame in which the second image has this share."""
        cells = self.bases.copy()
        cells[..., 3] = 255 * self._shares(share) + 0.5
        return DetailGuide(cells.view(np.int32)[..., 0], self.to_cells, self.strength)

    def _shares(self, share: Floats | float) -> Floats:
        way = np.clip((share - self.starts) / _SWITCH, 0, 1)
        return share + self.unmatched * (way * way * (3 - 2 * way) - share)

    def shared(self, a: Pixels, b: Pixels, places: Floats, shares: Floats) -> tuple[Pixels, Pixels]:
        """What frames with (S,) shares make of (N, 3) colours from (N, 4) places: (S, N, 3)."""
        cells = mapped(places, self.to_cells).T
        bases = (read_at(np.moveaxis(self.bases, 2, 0)[:3], cells).T - BASE_ZERO) * BASE_STEP
        gaps = self.strength * (b - bases - a)
        to_b = read_at(self._shares(shares[:, None, None]), cells)[..., None]
        return _to_bytes(a + gaps * to_b), _to_bytes(b - gaps * (1 - to_b))


def plan_detail(
    a: Pixels, b: Pixels, inside: Mask, to_cells: Floats, strength: float
) -> DetailPlan | None:
    """The plan for (H, W, 3) colours at matching points, or None if they are alike."""
    inside = distance_to(~inside) > _RIM
    size = math.sqrt(np.count_nonzero(inside))
    if size < 1 / _NEIGHBOURHOOD:
        return None

    def blurred(planes: Array | list[Array], share: float) -> Floats:
        return blur_known(blur_known(planes, inside, share * size), inside, share * size)

    colours = np.moveaxis(np.dstack([a, b]), 2, 0).astype(np.float32)
    # Two faces are laid out alike, even where nothing has matched their parts.
    one, other = np.split(colours[:, inside] - colours[:, inside].mean(axis=1, keepdims=True), 2)
    power = math.sqrt((one**2).mean() * (other**2).mean()) + 1
    strength *= float(unrelatedness((one * other).mean() / power))
    if not strength:
        return None
    first, second = np.split(colours - blurred(colours, _DETAIL), 2)
    products = [(first**2).sum(axis=0), (second**2).sum(axis=0), (first * second).sum(axis=0)]
    wide = blurred(products, _NEIGHBOURHOOD) + _NOISE
    unmatched = unrelatedness(wide[2] / np.sqrt(wide[0] * wide[1]))
    energies = np.log(blurred(products[:2], _PATCH) + _NOISE)
    lead = energies[0] - energies[1]
    lead = np.tanh((lead - _LEVELLING * np.median(lead[inside])) / (2 * _DECISIVE))
    bases = blurred(colours[3:] - colours[:3], _BASE) / BASE_STEP + BASE_ZERO
    cells = np.ascontiguousarray(_to_bytes(np.dstack([*bases, bases[0]])))
    return DetailPlan(cells, (1 - _SWITCH) * (1 + lead) / 2, unmatched, to_cells, strength)


def _to_bytes(levels: Floats) -> Pixels:
    return (levels + 0.5).clip(0, 255).astype(np.uint8)
