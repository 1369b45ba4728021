"""All that is known of a pair before its outlines are matched: like parts, and landmarks.

Points are complex, in each image's pixels.
"""

import cmath
import math
import warnings
from typing import NamedTuple

import numpy as np

from cac.arrays import Array, Floats
from cac.backbone.features import load_backbone
from cac.correspondence.field import NO_PAIRS, Pairs, as_pairs
from cac.correspondence.parts import look_closer, match_parts
from cac.correspondence.pictures import is_copy, is_plain
from cac.correspondence.pins import TEMPLATE
from cac.correspondence.result import second_reflected
from cac.correspondence.rings import Pose
from cac.correspondence.stance import SLIGHT_TURN, TRUSTED, Stance, Stances
from cac.errors import CacError
from cac.imaging.holding import kept
from cac.segmentation import mirroring
from cac.segmentation.channels import split_alpha
from cac.segmentation.result import Segmentation
from cac.settings.match import MatchSettings

_REACH = 0.075  # in radii of the object: about a patch
_ENOUGH = 12  # landmarks to lead as firmly as like parts do
_CLEARLY_MIRRORED = 0.25  # the landmarks' squared misses with a reflection, over those without
_UPSIDE_DOWN = 0.75 * math.pi  # with a reflection, such a turn flips the y axis
_YIELDING = 2.0  # how far round a pin or landmark the parts give way, over their quarrel with it


class Guide(NamedTuple):
    """If `mirrored`, its points of the second object are those of its mirror image."""

    rotation: float
    mirrored: bool = False
    kinship: float = 0.0
    likeness: float = 0.0
    ties: Pairs = NO_PAIRS
    """Like points, by the backbone."""
    given: Pairs = NO_PAIRS
    """The pins and landmarks."""
    reaches: tuple[float, float] = (1.0, 1.0)
    """Over how many pixels of each image the pairs are smoothed."""
    stance: Stance | None = None
    cut_outs: bool = False
    """Whether both objects are, so that a limb which missed its partner would be half clear."""

    def carry(self, points: Array) -> Array:
        """Where points of the first object are expected in the second. It needs a `likeness`."""
        return self.ties.joined(self.given).carry(points, self.reaches[0])

    def carry_back(self, points: Array) -> Array:
        """Where points of the second object are expected in the first."""
        return self.ties.joined(self.given).reversed().carry(points, self.reaches[1])


def shared_landmarks(a: Segmentation, b: Segmentation) -> Floats:
    """(K, 2, 2): the landmarks that both objects have."""
    if a.landmarks is None or b.landmarks is None:
        return np.empty((0, 2, 2))
    if len(a.landmarks) != len(b.landmarks):
        raise CacError(
            f"One object has {len(a.landmarks)} landmarks and the other {len(b.landmarks)}. Mark "
            "the same points in both, in the same order, with NaN for any that is missing."
        )
    pairs = np.stack([a.landmarks, b.landmarks], axis=1).astype(float)
    return pairs[np.isfinite(pairs).all(axis=(1, 2))]


def stance_of_landmarks(landmarks: Floats) -> tuple[float, bool]:
    """The rotation that three or more landmarks ask for, and whether it follows a reflection."""
    fits = []
    for pairs in map(as_pairs, (landmarks, second_reflected(landmarks, 1))):
        factor, offset = pairs.similarity()
        misses = np.mean(abs(factor * pairs.first + offset - pairs.second) ** 2)
        fits.append((misses / (pairs.second.var() + 1e-9) + 0.01, float(np.angle(factor))))
    mirrored = bool(fits[1][0] < _CLEARLY_MIRRORED * fits[0][0])
    angle = fits[mirrored][1]
    return angle if abs(angle) >= SLIGHT_TURN else 0.0, mirrored


def _choose(
    stances: Stances | None, landmarks: Floats, by_outline: float, setting: str
) -> tuple[float, bool, Stance | None]:
    """The rotation, whether the object turns round, and the backbone's view of it held so."""
    if len(landmarks) > 2:
        rotation, mirrored = (
            (0.0, False) if setting == "upright" else stance_of_landmarks(landmarks)
        )
        if not stances:
            return rotation, mirrored, None
        if mirrored and abs(rotation) > _UPSIDE_DOWN and stances.upright.likeness >= TRUSTED:
            warnings.warn(
                "One object's landmarks are upside down beside the other's, though the pictures "
                "are alike as they stand. If its file counts y from the wrong edge, the result is "
                "garbled: correct the file, or move it away.",
                stacklevel=1,
            )
        return rotation, mirrored, stances.mirrored() if mirrored else stances.turned(rotation)
    if not stances:
        return by_outline, False, None
    stance = stances.best(by_outline)
    if setting == "upright" and (stance.rotation or stance.mirrored):
        return 0.0, False, None  # parts that ask for a turn would twist the object instead
    return stance.rotation, stance.mirrored, stance


def find_guide(
    objects: tuple[Segmentation, Segmentation],
    pins: Floats,
    landmarks: Floats,
    poses: tuple[Pose, Pose],
    settings: MatchSettings,
) -> Guide:
    """The guide of a pair, whose outlines alone would give it these poses."""
    a, b = objects
    given = np.vstack([pins, landmarks])
    by_outline = cmath.phase(poses[1].axis)
    needless = kept(is_plain, a) or is_plain(b) or is_copy(a, b, poses)
    backbone = None if needless else load_backbone(settings.backbone)
    stances = Stances(a, b, backbone, as_pairs(given)) if backbone else None
    rotation, mirrored, stance = _choose(stances, landmarks, by_outline, settings.rotation)
    if mirrored:
        b, given = mirroring.mirrored(b), second_reflected(given, b.mask.shape[1])

    reaches = _reach(a), _reach(b)
    ties, likeness, fixed = NO_PAIRS, 0.0, as_pairs(given)
    if backbone and stance and stance.likeness:
        ties = match_parts(stance.likenesses)
        if stance.likeness >= TRUSTED:
            ties = look_closer(ties, stance.likenesses.sides[0], (a, b), backbone)
        freedom = _freedom(ties, fixed, reaches[0])
        ties = ties.weighted(stance.likeness * freedom + 1e-9)
        likeness = stance.likeness * min(2 * float(freedom.mean()), 1)
    likeness = max(likeness, min(len(landmarks) / _ENOUGH, 1), float(len(pins) >= TEMPLATE))
    kinship = (stance or stances.upright).kinship if stances else 0.0
    cut_outs = all(split_alpha(side.image, "auto")[1] is not None for side in objects)
    return Guide(rotation, mirrored, kinship, likeness, ties, fixed, reaches, stance, cut_outs)


def _reach(source: Segmentation) -> float:
    return _REACH * math.sqrt(np.count_nonzero(source.mask) / math.pi)


def _freedom(ties: Pairs, given: Pairs, reach: float) -> Floats:
    """0..1 for each tie: how far it is from the given points, above all those that gainsay it."""
    quarrels = abs(ties.carry(given.first, reach) - given.second) / abs(ties.similarity()[0])
    distances = abs(ties.first[:, None] - given.first) / (reach + _YIELDING * quarrels)
    return 1 - np.exp(-(distances.min(axis=1, initial=np.inf) ** 4))
