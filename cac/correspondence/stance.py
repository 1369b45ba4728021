"""How the second object stands to the first: upright, turned, or facing the other way.

The backbone knows a part however it lies, but places it far better when both objects lie alike.
So the first partners only suggest stances, and each is then judged by a look of its own.
"""

import math
from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Floats
from cac.backbone.features import Backbone
from cac.correspondence.field import Pairs
from cac.correspondence.patches import Likenesses, PatchGrid, patches_of, turned_patches
from cac.geometry.complex_plane import as_complex
from cac.imaging.holding import kept
from cac.segmentation import mirroring
from cac.segmentation.result import Segmentation

SLIGHT_TURN = math.radians(25)
"""Parts follow a turn of less than this without the object turning."""
TRUSTED = 0.5
"""The likeness from which the parts decide how the object moves."""
CLOSE_KINSHIP = (0.4, 0.45)
"""A ramp to objects as alike as two faces, whose parts are surer than their outlines."""

# Ramps from no trust to full trust. Drawings in one style are all alike, and a fifth of any two
# objects' partners are mutual by chance. Only objects of one kind pass both.
_COSINE, _MUTUAL = (0.26, 0.36), (0.2, 0.28)
_ANGLES = np.radians(np.arange(-170, 181, 10))
_TILTS = _ANGLES[abs(_ANGLES) < math.radians(45)]
_AGREEING, _AGREEING_WITH_PINS = 0.35, 0.6  # in radii of the object
# The factors by which a stance must beat the upright one. A turn adds more for each half turn, and
# a mirror has less to beat if the upright partners disagree among themselves anyway.
_TURN_HANDICAP = (1.1, 0.8)
_MIRROR_HANDICAP, _UPRIGHT_CONSENSUS = (1.0, 1.35), (0.4, 0.65)
_WORTH_A_LOOK = 0.6  # the consensus for a mirror image, over that for none
_ACROSS, _CROSSING = 1.2, 0.05  # radii, and the share of partners that only a mirror explains


class Stance(NamedTuple):
    """One way to hold the second object, and how well its parts then suit the first."""

    rotation: float
    mirrored: bool
    likenesses: Likenesses
    """If `mirrored`, with the second object's mirror image."""
    likeness: float
    """0..1: how far the parts can be trusted."""
    kinship: float
    """0..1: about 0.1 for unrelated objects, 0.3 for two kinds of animal, 0.6 for two faces."""
    score: float


def _in_units(pairs: Pairs, sides: tuple[PatchGrid, PatchGrid]) -> Pairs:
    first, second = ((pairs[k] - side.points.mean()) / side.radius for k, side in enumerate(sides))
    return pairs._replace(first=first, second=second)


def _consensus(pairs: Pairs, angles: Floats, spread: float = _AGREEING) -> Floats:
    """For each angle, the share of the pairs that turning by it brings together."""
    misses = abs(np.exp(1j * angles)[:, None] * pairs.first - pairs.second)
    return (pairs.weights * np.exp(-0.5 * (misses / spread) ** 2)).sum(axis=1) / pairs.weights.sum()


class Stances:
    """The stances of a pair. `pins` are in the images' pixels, and have a vote."""

    def __init__(self, a: Segmentation, b: Segmentation, backbone: Backbone, pins: Pairs) -> None:
        self._b, self._backbone, self._pins = b, backbone, pins
        self._first = kept(patches_of, a, backbone)
        self.upright = self._judged(patches_of(b, backbone), 0.0, False)
        self._pairs = _in_units(self.upright.likenesses.partners(), self.upright.likenesses.sides)

    def _judged(self, second: PatchGrid, rotation: float, mirrored: bool) -> Stance:
        likenesses, pins = Likenesses(self._first, second), self._pins
        (cosine, mutual), angles = likenesses.summary(), rotation + _TILTS
        votes = _consensus(_in_units(likenesses.partners(), likenesses.sides), angles)
        if len(pins.first):
            if mirrored:
                pins = pins._replace(second=self._b.mask.shape[1] - 1 - pins.second.conj())
            votes *= _consensus(_in_units(pins, likenesses.sides), angles, _AGREEING_WITH_PINS)
        likeness = float(np.interp(cosine, _COSINE, (0, 1)) * np.interp(mutual, _MUTUAL, (0, 1)))
        kinship = max(cosine * mutual, 0.001)
        score = math.sqrt(kinship) * votes.max()
        if mirrored:
            straight = _consensus(self._pairs, _TILTS).max()
            score /= np.interp(straight, _UPRIGHT_CONSENSUS, _MIRROR_HANDICAP)
        elif rotation:
            score /= _TURN_HANDICAP[0] + _TURN_HANDICAP[1] * abs(rotation) / math.pi
        return Stance(rotation, mirrored, likenesses, likeness, kinship, score)

    def turned(self, angle: float) -> Stance:
        """The stance in which the object turns by this angle."""
        if abs(angle) < SLIGHT_TURN:
            return self.upright._replace(rotation=angle)
        outline: Array = as_complex(self._b.contour)
        return self._judged(turned_patches(self._b, self._backbone, outline, angle), angle, False)

    def mirrored(self) -> Stance:
        """The stance in which the second object faces the other way."""
        return self._judged(patches_of(mirroring.mirrored(self._b), self._backbone), 0.0, True)

    @property
    def may_be_mirrored(self) -> bool:
        """Whether the first partners leave it open that the objects face opposite ways."""
        flipped = self._pairs._replace(second=-self._pairs.second.conj())
        straight, opposite = (_consensus(pairs, _TILTS).max() for pairs in (self._pairs, flipped))
        far, near = (abs(pairs.first - pairs.second) for pairs in (self._pairs, flipped))
        crossing = (far > _ACROSS) & (near < _ACROSS / 2)
        share = np.average(crossing, weights=flipped.weights)
        likely = opposite > _WORTH_A_LOOK * straight or share > _CROSSING
        return bool(self.upright.likeness > 0 and likely)

    def best(self, by_outline: float) -> Stance:
        """The best stance. Among unrelated objects it is the one that the outlines ask for."""
        fallback = self.turned(by_outline)
        others = [fallback] if abs(by_outline) >= SLIGHT_TURN else []
        by_parts = float(_ANGLES[_consensus(self._pairs, _ANGLES).argmax()])
        apart = abs(math.remainder(by_parts - by_outline, math.tau))
        if self.upright.likeness > 0 and min(abs(by_parts), apart) >= SLIGHT_TURN:
            others.append(self.turned(by_parts))
        if self.may_be_mirrored:
            others.append(self.mirrored())
        best = max(others, key=lambda stance: stance.score, default=self.upright)
        if best.score <= self.upright.score:
            best = self.upright if abs(by_outline) >= SLIGHT_TURN else fallback
        return best if best.likeness >= TRUSTED else fallback
